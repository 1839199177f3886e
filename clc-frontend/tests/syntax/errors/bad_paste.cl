#define GLUE(a, b) a ## b
constant int sum = 1 GLUE(+, /) 2;
