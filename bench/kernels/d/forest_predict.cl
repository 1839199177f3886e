typedef struct {
    int feature;  // negative in a leaf
    float value;  // the threshold, or a leaf's score
    int left, right;
} TreeNode;

__kernel void forest_predict(__global const TreeNode *nodes, __global const int *roots, int trees,
                             __global const float *samples, int features, __global float *probability, int count) {
    int id = get_global_id(0);
    if (id >= count) return;
    __global const float *row = samples + (size_t)id * features;
    float score = 0.0f;
    for (int t = 0; t < trees; t++) {
        TreeNode node = nodes[roots[t]];
        while (node.feature >= 0) node = nodes[row[node.feature] < node.value ? node.left : node.right];
        score += node.value;
    }
    probability[id] = 1.0f / (1.0f + exp(-score));
}
