// Colours a pixel by how soon its point escapes, with the count smoothed between iterations.
kernel void mandelbrot(global uchar4 *pixels, int limit) {
    int column = get_global_id(0), row = get_global_id(1);
    int width = get_global_size(0), height = get_global_size(1);
    float2 point = (float2)(column - 0.68f * width, row - 0.5f * height) * (2.4f / height);

    float2 z = 0;
    int count = 0;
    while (count < limit && dot(z, z) < 256) {
        z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + point;
        count++;
    }

    float3 colour = 0;
    if (count < limit) {
        float smooth = count + 4 - log2(log2(dot(z, z)));
        colour = 0.5f + 0.5f * cos(3 + 0.15f * smooth + (float3)(0, 0.6f, 1));
    }
    pixels[row * width + column] = convert_uchar4_sat_rte((float4)(colour, 1) * 255);
}
