struct Fixed { const int value; };
void scalars(float real, int *pointer, const int fixed, struct Fixed record) {
    int array[2];
    real % 2;
    ~real;
    1 << real;
    pointer + pointer;
    pointer[real];
    real[1];
    *real;
    &(fixed + 1);
    fixed++;
    array = pointer;
    record = record;
    1 = 2;
    pointer = 5;
    (float)pointer;
    record ? 1 : 2;
    real ? record : 2;
    sizeof(struct Unknown);
}
void vectors(float4 reals, int4 integers, char2 bytes) {
    reals + integers;
    reals * 2.0;
    bytes + 1;
    integers = reals;
    (int4)reals;
    (float4)(1, 2);
    (float4)(bytes, bytes);
    bytes.z;
    reals.xs0;
    reals.xxxxx;
    reals.xx = 0;
    &reals.x;
    reals++;
    if (integers) {}
    bytes ? 1 : 2;
    as_long(reals);
}
