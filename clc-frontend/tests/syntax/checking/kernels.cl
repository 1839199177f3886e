struct Flags { bool is_set; };
kernel int returns(void) { return 0; }
static kernel void hidden(void) {}
kernel void parameters(int *own, global int *global *nested, bool flag, size_t size, event_t event, struct Flags flags) {}
__attribute__((reqd_work_group_size(1, 0, 1))) kernel void empty_group(void) {}
__attribute__((work_group_size_hint(1, 2))) kernel void flat_hint(void) {}
kernel void images(read_write image2d_t image) {}
kernel void handles(image2d_t image, sampler_t sampler) { image = image; sampler = 0; &image; }
