float box(float3 p, float3 half_size) {
    float3 q = fabs(p) - half_size;
    return length(fmax(q, 0.0f)) + fmin(fmax(q.x, fmax(q.y, q.z)), 0.0f);
}

float torus(float3 p, float major, float minor) { return length((float2)(length(p.xz) - major, p.y)) - minor; }

float scene(float3 p) {
    float solids = fmin(box(p - (float3)(-1.2f, 0.0f, 4.0f), (float3)(0.6f)),
                        torus(p - (float3)(1.0f, -0.5f, 4.0f), 0.8f, 0.25f));
    return fmin(solids, p.y + 1.0f);
}

// The depth of a scene of signed distances, by sphere tracing.
__kernel void ray_march(__global float *depth, int max_steps) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    int2 size = (int2)(get_global_size(0), get_global_size(1));
    float3 direction = normalize((float3)(convert_float2(at) / convert_float2(size) - 0.5f, 1.0f));
    float t = 0.0f;
    for (int i = 0; i < max_steps; i++) {
        float d = scene(t * direction);
        if (d < 1e-4f || t > 20.0f) break;
        t += d;
    }
    depth[at.y * size.x + at.x] = fmin(t, 20.0f);
}
