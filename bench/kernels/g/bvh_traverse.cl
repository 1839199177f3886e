// The distance to the nearest leaf box along each ray, through a bounding volume hierarchy in heap order.
typedef struct { float3 low, high; } Box;
typedef struct { float3 origin, direction; } Ray;

float enter(Box box, float3 origin, float3 inverse) {
    float3 a = (box.low - origin) * inverse, b = (box.high - origin) * inverse;
    float3 near = fmin(a, b), far = fmax(a, b);
    float in = fmax(fmax(near.x, near.y), near.z), out = fmin(fmin(far.x, far.y), far.z);
    return in <= out && out > 0.0f ? in : MAXFLOAT;
}

__kernel void bvh_traverse(__global const Box *nodes, int leaves, __global const Ray *rays, __global float *depth) {
    size_t pixel = get_global_id(1) * get_global_size(0) + get_global_id(0);
    Ray ray = rays[pixel];
    float3 inverse = 1.0f / ray.direction;
    float nearest = 1000.0f;
    int stack[32], top = 0;
    stack[top++] = 0;
    while (top > 0) {
        int node = stack[--top];
        float t = enter(nodes[node], ray.origin, inverse);
        if (t >= nearest) continue;
        if (node >= leaves - 1) {
            nearest = t;
        } else {
            stack[top++] = 2 * node + 2;
            stack[top++] = 2 * node + 1;
        }
    }
    depth[pixel] = nearest;
}
