__kernel void rotate_image(__read_only image2d_t src, __write_only image2d_t dst, float sine, float cosine) {
    const sampler_t sampler = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;
    int2 at = {get_global_id(0), get_global_id(1)};
    if (at.x >= get_image_width(dst) || at.y >= get_image_height(dst)) return;
    float2 centre = 0.5f * convert_float2(get_image_dim(src));
    float2 d = convert_float2(at) + 0.5f - centre;
    float2 from = centre + (float2)(d.x * cosine - d.y * sine, d.x * sine + d.y * cosine);
    write_imagef(dst, at, read_imagef(src, sampler, from));
}
