#define OVERLOAD __attribute__((overloadable))
OVERLOAD void pick(float value);
OVERLOAD void pick(double value);
OVERLOAD int pick(double value);
void plain(int value, global int *pointer);
void caller(int2 pair, int *own) {
    pick(1);
    pick(pair);
    plain(1);
    plain(pair, 0);
    plain(1, own);
    printf(own);
    vec_step(own);
    __ir_fence();
}
