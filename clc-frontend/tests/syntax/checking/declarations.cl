struct Open;
struct Broken { int bits : 3; image2d_t image; global int member; struct Open open; int rest[]; int after; };
void (*callback)(void);
void variadic(int first, ...);
int array_result(void)[2];
void variables(int count, global int value, void);
void locals(int count, struct Broken broken) {
    register int fast;
    int varying[count];
    int negative[-1];
    char huge[1L << 40][1L << 40];
    struct Open open;
    void nothing;
    image2d_t image;
    sampler_t samplers[2];
    int restrict plain;
    read_only int readable;
    int odd __attribute__((aligned(3)));
    typedef float five __attribute__((ext_vector_type(5)));
    varying[0] = open.member + broken.bits;
    _Static_assert(sizeof(int) == 8, "int is too small");
}
