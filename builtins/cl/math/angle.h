// Writes an angle as a whole number of steps, each a half or a quarter of a turn, and a rest of at most half a step.
//
// Ordinary angles subtract pi in three parts. Huge ones are multiplied, in integers, by those digits of 1 / (2 pi)
// that affect the fraction of a turn (Payne and Hanek).

// Up to here the step count is found well enough, and three parts of pi leave a small relative error in the rest.
#define HUGE_ANGLE TWO_TO(REAL_BITS == 32 ? 18 : 40)

// The size of a step, as the number of bits that count the steps of one turn.
#define HALF_TURNS 1
#define QUARTER_TURNS 2

typedef struct {
    real rest;
    // Its two lowest bits are those of the number of steps.
    word steps;
} Angle;

static constant ulong TURNS_PER_RADIAN[] = {TURNS_PER_RADIAN_WORDS};

// 64 digits of the table, starting `shift` digits into word `index`.
HELPER ulong turn_digits(uint index, uint shift) {
    return TURNS_PER_RADIAN[index] << shift | TURNS_PER_RADIAN[index + 1] >> 1 >> (63 - shift);
}

// The bits of an Angle's two fields. Returning the struct would give every caller a variable in memory.
HELPER NEVER_INLINE PASTE(word, 2) reduce_huge_angle(real size, int step_bits, bool adds_quarter_turn) {
    ulong bits = AS(ulong, (double)size);
    ulong mantissa = (bits & ((1UL << 52) - 1)) | 1UL << 52;
    // Earlier digits give whole turns.
    uint first_digit = (uint)(bits >> 52) - (1023 + 52) + 64;
    uint index = first_digit / 64, shift = first_digit % 64;
    ulong middle_digits = turn_digits(index + 1, shift);

    // The fraction of a turn, in 128 bits. No double is nearer than 2^-64 of a turn to a multiple of pi / 2.
    ulong carried = __ir_mul_hi(mantissa, turn_digits(index + 2, shift));
    ulong low = mantissa * middle_digits + carried;
    ulong high = mantissa * turn_digits(index, shift) + __ir_mul_hi(mantissa, middle_digits) + (low < carried);
    high += adds_quarter_turn ? 1UL << 62 : 0;
    ulong steps = (high + (1UL << (63 - step_bits))) >> (64 - step_bits);
    high -= steps << (64 - step_bits);

    // Three exact pieces, summed with the rounding error kept.
    double top = (double)(long)(high & ~0x7ffUL) * 0x1p-64;
    double middle = (double)(long)((high & 0x7ff) << 42 | low >> 22) * 0x1p-106;
    double bottom = (double)(long)(low & 0x3fffff) * 0x1p-128;
    double turns = top + middle;
    double error = (top - turns) + middle + bottom;
    double rest = __ir_fma(turns, TURN_HIGH, turns * TURN_LOW + error * TURN_HIGH);
    return (PASTE(word, 2))(TO_WORD(size < INFINITE ? (real)rest : NOT_A_NUMBER), (word)steps);
}

// Reduces size, or size + pi / 2, where size is not negative or huge.
HELPER Angle reduce_ordinary_angle(real size, int step_bits, bool adds_quarter_turn) {
    real step = step_bits == HALF_TURNS ? 1.0f : 0.5f;
    real per_radian = INVERSE_PI / step;
    real lead = 0.5f / step;
    real rounded = adds_quarter_turn ? MAD(size, per_radian, lead) + ROUNDER : MAD(size, per_radian, ROUNDER);
    real count = adds_quarter_turn ? (rounded - ROUNDER) - lead : rounded - ROUNDER;
    real rest = FMA(count, -PI_HIGH * step, size);
    Angle angle = {MAD(count, -PI_LOW * step, FMA(count, -PI_MIDDLE * step, rest)), TO_WORD(rounded)};
    return angle;
}

HELPER Angle reduce_angle(real size, int step_bits, bool adds_quarter_turn) {
    Angle angle = reduce_ordinary_angle(size, step_bits, adds_quarter_turn);
    if (RARELY(size > HUGE_ANGLE)) {
        PASTE(word, 2) fields = reduce_huge_angle(size, step_bits, adds_quarter_turn);
        angle.rest = TO_REAL(fields.x);
        angle.steps = fields.y;
    }
    return angle;
}
