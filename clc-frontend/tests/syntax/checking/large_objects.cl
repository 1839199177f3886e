// These cost nothing here: what a device cannot hold is reported when the program is linked.
constant char table[1L << 40] = {1, [1L << 39] = 0};
kernel void run(global char *result) {
    local char shared[1L << 38];
    char own[1L << 38] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, [1L << 37] = 1};
    *result = table[*result] + shared[*result] + own[*result];
}
