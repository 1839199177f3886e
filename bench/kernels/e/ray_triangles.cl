// The nearest triangle along each ray from the origin, by the test of Moller and Trumbore.
__kernel void ray_triangles(__global const float *directions, __global const float4 *vertices, int triangles,
                            __global int *nearest) {
    int ray = get_global_id(0), best = -1;
    float3 d = vload3(ray, directions);
    float best_t = MAXFLOAT;
    for (int i = 0; i < triangles; i++) {
        float3 corner = vertices[3 * i].xyz;
        float3 e1 = vertices[3 * i + 1].xyz - corner, e2 = vertices[3 * i + 2].xyz - corner;
        float3 p = cross(d, e2);
        float determinant = dot(e1, p);
        if (fabs(determinant) < 1e-8f) continue;
        float inverse = 1.0f / determinant, u = dot(-corner, p) * inverse;
        if (u < 0.0f || u > 1.0f) continue;
        float3 q = cross(-corner, e1);
        float v = dot(d, q) * inverse;
        if (v < 0.0f || u + v > 1.0f) continue;
        float t = dot(e2, q) * inverse;
        if (t > 0.0f && t < best_t) best_t = t, best = i;
    }
    nearest[ray] = best;
}
