// Semi-Lagrangian advection of smoke in an image, with diffusion from the four neighbours.
__constant sampler_t smooth = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
__constant sampler_t exact = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

__kernel void advect_smoke(__read_only image2d_t smoke, __global const float2 *velocity, __global float *out, float dt,
                           float diffusion) {
    int2 p = (int2)(get_global_id(0), get_global_id(1));
    int index = p.y * get_image_width(smoke) + p.x;
    float carried = read_imagef(smoke, smooth, convert_float2(p) + 0.5f - dt * velocity[index]).x;
    float around = read_imagef(smoke, exact, p + (int2)(1, 0)).x + read_imagef(smoke, exact, p - (int2)(1, 0)).x +
                   read_imagef(smoke, exact, p + (int2)(0, 1)).x + read_imagef(smoke, exact, p - (int2)(0, 1)).x;
    out[index] = mix(carried, 0.25f * around, diffusion);
}
