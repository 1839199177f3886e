// Work-items that exchange values through local memory. Results are compared with the interpreter's.

//! launch scan global=128 local=64
//! buffer int[128] random
//! local 256
//! launch scan global=60 local=30
//! buffer int[60] random
//! local 120
//! launch scan global=1024 local=512
//! buffer int[1024] random
//! local 2048
kernel void scan(global int *data, local int *seats) {
    int me = get_local_id(0);
    seats[me] = data[get_global_id(0)];
    for (int distance = 1; distance < get_local_size(0); distance *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        int left = me >= distance ? seats[me - distance] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me % 5)
            seats[me] += left;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    data[get_global_id(0)] = seats[me] + seats[3] + ((local short *)seats)[me];
}

//! launch turn global=16,16 local=8,8
//! buffer float[256] random=-9..9
//! launch turn global=10,10 local=5,5
//! buffer float[100] random=-9..9
kernel void turn(global float *data) {
    local float tile[8][9];
    int x = get_local_id(0), y = get_local_id(1), at = get_global_id(1) * get_global_size(0) + get_global_id(0);
    tile[y][x] = data[at];
    barrier(CLK_LOCAL_MEM_FENCE);
    data[at] = tile[x][y];
}

// The exit's arguments are this iteration's, although the back edge is written first.
//! launch leave_after_latch global=6,2 local=3,2
//! buffer int[12] random
//! buffer int 3
kernel void leave_after_latch(global int *data, global const int *count) {
    int at = get_global_id(1) * 6 + get_global_id(0), sum = data[at];
    for (int step = 0; step < *count; step++)
        if (at + step < 7)
            sum += data[at] * step;
    barrier(CLK_GLOBAL_MEM_FENCE);
    data[at] = sum;
}

//! launch count global=192 local=96
//! buffer uint[192] random
//! buffer uint[9]
kernel void count(global const uint *in, global uint *totals) {
    local uint bins[8], highest;
    uint me = get_local_id(0), x = in[get_global_id(0)];
    if (me < 8)
        bins[me] = highest = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&bins[x % 8]);
    if (x & 64)
        atomic_max(&highest, x), atomic_add(&bins[0], x >> 20);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me < 8)
        atomic_add(&totals[me], bins[me]), atomic_max(&totals[8], highest);
}

// In lockstep, the holder of the lock would wait for the lanes that wait for it.
//! launch lock global=100
//! buffer int 0 -> 0
//! buffer int 0 -> 4950
kernel void lock(global int *taken, global volatile int *sum) {
    while (atomic_cmpxchg(taken, 0, 1))
        ;
    *sum += get_global_id(0);
    atomic_xchg(taken, 0);
}

// The exit depends on the read only through a flag.
//! launch relay global=40 local=40
//! buffer int 0 -> 40
kernel void relay(global volatile int *turn) {
    bool is_mine = false;
    for (int tries = 0; !is_mine; tries++)
        if (*turn == get_global_id(0) || tries < 0)
            is_mine = printf("") >= -1;
    *turn += 1;
}

//! launch mark global=70
//! buffer uint[70] random
//! buffer uint[12] 0 0 0 0 0xffffffff 0xffffffff 0xffffffff 0xffffffff 0 0 0 0
//! buffer ulong[2]
kernel void mark(global const uint *in, global uint *marks, global ulong *wide) {
    uint x = in[get_global_id(0)];
    atomic_or(&marks[x % 4], 1u << (x >> 27));
    atomic_and(&marks[4 + x % 4], ~(1u << (x >> 27)));
    atomic_xor(&marks[8 + x % 4], x);
    atom_xor(&wide[x & 1], (ulong)x << 20);
}
