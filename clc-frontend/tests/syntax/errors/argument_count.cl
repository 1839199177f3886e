#define ADD(a, b) a + b
constant int sum = ADD(1, 2, 3);
