#define TWICE(x) ((x) + / (x))
#define FOUR_TIMES(x) TWICE(TWICE(x))
int quadruple(int x) { return FOUR_TIMES(x); }
