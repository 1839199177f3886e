// One work-group for each row.
__kernel void softmax(__global const float *logits, __global float *out, int columns, __local float *shared) {
    const int lid = get_local_id(0), size = get_local_size(0);
    logits += get_group_id(0) * columns;
    out += get_group_id(0) * columns;

    float largest = -INFINITY;
    for (int i = lid; i < columns; i += size) largest = fmax(largest, logits[i]);
    shared[lid] = largest;
    for (int s = size / 2; s > 0; s /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lid < s) shared[lid] = fmax(shared[lid], shared[lid + s]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    largest = shared[0];
    barrier(CLK_LOCAL_MEM_FENCE);

    float sum = 0.0f;
    for (int i = lid; i < columns; i += size) {
        out[i] = exp(logits[i] - largest);
        sum += out[i];
    }
    shared[lid] = sum;
    for (int s = size / 2; s > 0; s /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lid < s) shared[lid] += shared[lid + s];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = lid; i < columns; i += size) out[i] /= shared[0];
}
