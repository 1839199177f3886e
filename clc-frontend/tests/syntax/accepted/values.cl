#define CHECK(condition) _Static_assert(condition, #condition)
#define IS(value, type) CHECK(__builtin_types_compatible_p(typeof(value), type))

CHECK(1 + 2 * 3 == 7 && 10 - 4 - 3 == 3 && 24 / 4 / 2 == 3 && 1 << 2 + 1 == 8 && (1 | 2 ^ 3 & 6) == 1);
CHECK((1 || 0 && 0) && (2 < 3 == 1) && -2 * -3 == 6 && !0 + 1 == 2 && (char)255 + 1 == 0);
CHECK((1 ? 2 : 0 ? 3 : 4) == 2 && (0 ? 2 : 0 ? 3 : 4) == 4 && (1 ? 0 ? 5 : 6 : 7) == 6 && (0 || 1 ? 8 : 9) == 8);
CHECK(sizeof(int) - 1 == 3 && sizeof -1L == 8);

IS(2147483647, int); IS(2147483648, long); IS(0x80000000, uint); IS(0x100000000, long); IS(4294967296u, ulong);
IS(0x8000000000000000, ulong); IS(1ull, ulong); IS(1LU, ulong); IS('a', int); IS(1., double); IS(.5f, float); IS(1e0h, half);
CHECK(017 == 15 && 0b101 == 5 && 0XfF == 255 && 0x1e == 30 && 0 == 00);
CHECK('\n' == 10 && '\x41' == 65 && '\377' == -1 && '\'' == 39 && 'ab' == 0x6162 && L'\u00e9' == 0xe9);
CHECK(sizeof("a\0\1234" "\u00e9") == 7);

CHECK(0x1.8p1 == 3 && 0x.8p0f == 0.5 && 09.5 == 9.5 && 0x1p-1074 > 0 && 0x1p-1075 == 0 && 0x1.8p-149f == 0x1p-148);
CHECK(0x1.000001p0f == 1 && 0x1.000003p0f == 0x1.000004p0 && 0x1.00000100000000000000000000000000000001p0f > 1);
CHECK(1.00000005960464477539062500001f > 1 && 0.1h == 0x1.998p-4 && 65519.0h == 65504 && 3e-8h == 0x1p-24);
CHECK(DBL_MAX == 1.7976931348623157e308 && FLT_MAX == 3.4028235e38f && HALF_MAX == 65504 && M_PI_F == 0x1.921fb6p1f);

CHECK(sizeof(int *[2][3]) == 48 && sizeof(int (*)[3]) == 8 && sizeof(*(int (*)[2][3])0) == 24);
CHECK(sizeof((*(int (*)[2][3])0)[0]) == 12);

#define TWO 2
#pragma pack(push, TWO)
struct Two { char c; long l; };
#pragma pack(1)
struct One { char c; long l; };
#pragma pack(pop)
struct Natural { char c; long l; };
typedef struct { char c; long l; } __attribute__((__packed__)) Packed;
CHECK(sizeof(struct Two) == 10 && sizeof(struct One) == 9 && sizeof(struct Natural) == 16 && sizeof(Packed) == 9);
