int compute(void);
constant int called = compute();
constant int divided = 1 / 0;
constant int outside[2] = {[2] = 1};
constant struct { int x; } point = {.y = 1};
constant int copied[2] = 5;
constant char sparse[1L << 40] = {[1L << 39] = 1};
constant char ranged[1L << 40] = {[0 ... 1L << 39] = 1};
constant struct {} empties[] = {1};
kernel void run(int value) {
    local int shared;
    constant int from_argument = value;
    local int *constant address = &shared;
    int scalar = {.x = 1};
}
