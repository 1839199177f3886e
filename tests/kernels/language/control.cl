#include "check.h"

TEST(short_circuits) {
    int is_odd = get_global_id(0) % 2, count = 0;
    int both = is_odd && ++count, either = is_odd || (count += 2);
    CHECK(both == is_odd && either == 1 && count == 2 - is_odd);
    count = 0;
    if (!(is_odd && count++) || count++)
        count += 10;
    CHECK(count == 10 + is_odd);
    count = 0;
    CHECK((0 && count++) == 0 && (1 || count++) == 1 && sizeof(count++) == 4 && (1 ? 2 : count++) == 2 && count == 0);
    CHECK((is_odd ? count++, 1 : 2.5) == 2.5 - 1.5 * is_odd && count == is_odd && (is_odd ?: 7) == 7 - 6 * is_odd);
}

TEST(loops) {
    int limit = get_global_id(0), sum = 0, step = 0;
    for (int index = 0;; index++) {
        if (index >= limit)
            break;
        if (index % 2)
            continue;
        sum += index;
    }
    CHECK(sum == ((limit + 1) / 2) * ((limit + 1) / 2 - 1));
    do {
        if (step == 2)
            continue;
        sum++;
    } while (++step < limit);
    CHECK(step == max(limit, 1));
    while (step > 3)
        step -= 3;
    CHECK(step == (max(limit, 1) - 1) % 3 + 1);
}

static int classify(long value) {
    int result = 0;
    switch (value) {
    case -5:
        return 50;
    case 1:
    case 2:
    case 3:
        result = 1;
    default:
        result += 10;
        break;
    case 10 ... 19:
        switch ((uchar)value) {
        case 12:
            result = 5;
            break;
        case 268:
            result = 6;
        }
        result += 100;
    case 0x100000000:
        result += 1000;
        break;
    case 30:;
    }
    return result;
}

TEST(switches) {
    int value = (int)get_global_id(0) - 6;
    int expected = value == -5 ? 50 : value >= 1 && value <= 3 ? 11 : value == 12 ? 1105 : value / 10 == 1 ? 1100 : 10;
    CHECK(classify(value) == (value == 30 ? 0 : expected) && classify(HIDE(0x100000000)) == 1000 && classify(0) == 10);
}

TEST(switch_into_loop) {
    int count = get_global_id(0) + 1, rounds = (count + 2) / 3, done = 0;
    switch (count % 3) {
    case 0:
        do {
            done++;
        case 2:
            done++;
        case 1:
            done++;
        } while (--rounds > 0);
    }
    CHECK(done == count);
}

TEST(gotos) {
    int remaining = get_global_id(0), trips = 0;
    if (remaining % 2)
        goto middle;
top:
    if (remaining == 0)
        goto out;
    remaining--;
middle:
    remaining--;
    trips++;
    goto top;
out:
    CHECK(trips == (get_global_id(0) + 1) / 2);
}

static int first_multiple(int factor) {
    for (int number = 10;; number++)
        factor += ({ if (number % factor == 0) return number; 0; });
}

TEST(statement_expressions) {
    int value = HIDE(3);
    CHECK(({ int doubled = 2 * value; doubled + 1; }) == 7 && first_multiple(HIDE(7)) == 14);
}
