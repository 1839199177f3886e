#include "check.h"

TEST(promotions) {
    uchar byte = HIDE((uchar)200);
    char small = HIDE((char)-3);
    CHECK(byte + byte == 400 && HAS_TYPE(int, byte + byte));
    CHECK(-byte == -200 && ~byte == -201 && HAS_TYPE(int, +byte));
    CHECK(small < byte && small > 1u && small < 1L);
    CHECK(HAS_TYPE(long, 1u + 1L) && HAS_TYPE(ulong, 1UL + 1) && HAS_TYPE(float, 1UL + 1.0f));
    CHECK((ulong)small == 0xfffffffffffffffd && (ushort)small == 0xfffd && (long)HIDE(0xffffffffu) == 0xffffffff);
    byte += 100;
    CHECK(byte == 44);
    small /= 2u;
    CHECK(small == -2);
}

TEST(widening_after_masks_and_shifts) {
    int ones = HIDE(-1);
    CHECK((long)(ones & INT_MAX) == INT_MAX && (long)(ones & (INT_MIN + 1)) == INT_MIN + 1);
    CHECK((long)(int)((uint)ones >> 1) == INT_MAX && (long)(int)((uint)ones >> HIDE(32)) == -1);
    CHECK((long)(int)(HIDE(ULONG_MAX) >> 32) == -1 && (long)(int)(HIDE(ULONG_MAX) >> 33) == INT_MAX);
}

TEST(division) {
    CHECK(HIDE(-7) / 2 == -3 && HIDE(-7) % 2 == -1 && HIDE(7) % -2 == 1);
    CHECK(HIDE(-7) / 2u == 0x7ffffffc && HIDE(-7L) / HIDE(2u) == -3);
    CHECK(HIDE(INT_MAX) + 1 == INT_MIN);
}

TEST(shifts) {
    CHECK(HIDE(1) << HIDE(33) == 2 && 1 << 33 == 2 && HIDE(1L) << 33 == 0x200000000);
    CHECK(HIDE(-8) >> 1 == -4 && HIDE(-8u) >> 29 == 7 && HIDE(1) << HIDE(-1L) == INT_MIN);
    CHECK(HIDE((uchar)1) << 9 == 512 && HAS_TYPE(int, 1 << 1L));
    uchar byte = HIDE((uchar)0x81);
    byte <<= 8;
    CHECK(byte == 0);
}

TEST(steps) {
    int count = HIDE(5);
    CHECK(count++ == 5 && count == 6 && ++count == 7 && count-- == 7 && --count == 5);
    uchar byte = HIDE((uchar)255);
    CHECK(++byte == 0 && byte-- == 0 && byte == 255);
    float real = HIDE(0.5f);
    CHECK(++real == 1.5f);
}

static bool negated(bool truth) { return !truth; }

TEST(booleans) {
    bool flags[3] = {HIDE(256), HIDE(0.25f), HIDE(0L)};
    CHECK(flags[0] == 1 && flags[1] == 1 && flags[2] == 0 && sizeof flags == 3);
    CHECK(flags[0] + flags[1] == 2 && (float)flags[0] == 1 && negated(flags[2]) && !negated(HIDE(2)));
    flags[0]++;
    flags[2]--;
    CHECK(flags[0] == 1 && flags[2] == 1);
    CHECK((bool)HIDE(NAN) && !(bool)HIDE(-0.0f) && (bool)tallies);
}

enum colour { RED, GREEN = 5, BLUE };
enum sign { MINUS = -1 };
enum wide { SMALL = 1, LARGE = 0x100000000, LARGER };
enum __attribute__((packed)) tiny { ONE = 1 };

TEST(enumerations) {
    enum colour colour = HIDE(BLUE);
    CHECK(colour == 6 && HAS_TYPE(uint, colour) && HAS_TYPE(int, BLUE) && HAS_TYPE(int, enum sign));
    CHECK(LARGER == 0x100000001 && sizeof LARGE == 8 && sizeof SMALL == 4 && sizeof(enum tiny) == 1);
}
