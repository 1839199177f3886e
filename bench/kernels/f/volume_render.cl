// Casts a ray per pixel through a cube of bytes, compositing front to back until it is nearly opaque.
__kernel void volume_render(__global const uchar *volume, __constant float4 *transfer, __global float4 *picture,
                            int side, int width, int height) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    float3 direction = (float3)((x - width / 2) / 1024.0f, (y - height / 2) / 1024.0f, 1.0f);
    float3 position = (float3)(side * 0.5f, side * 0.5f, 0.0f) + 40.0f * (float3)(direction.xy, 0.0f);
    float4 colour = 0.0f;
    while (position.z < side && colour.w < 0.95f) {
        int3 voxel = clamp(convert_int3(position), 0, side - 1);
        float4 found = transfer[volume[(voxel.z * side + voxel.y) * side + voxel.x]];
        colour += (1.0f - colour.w) * found;
        position += direction;
    }
    picture[y * width + x] = colour;
}
