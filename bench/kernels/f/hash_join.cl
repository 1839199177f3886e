// The probe side of a hash join: looks keys up in an open-addressed table.
typedef struct { uint key; int row; } Slot;

uint scramble(uint key) {
    key = (key ^ (key >> 16)) * 0x85ebca6bu;
    key = (key ^ (key >> 13)) * 0xc2b2ae35u;
    return key ^ (key >> 16);
}

__kernel void hash_join(__global const Slot *table, uint capacity, __global const uint *keys, __global int *rows) {
    size_t id = get_global_id(0);
    uint key = keys[id], slot = scramble(key) % capacity;
    while (table[slot].row >= 0 && table[slot].key != key)
        slot = (slot + 1) % capacity;
    rows[id] = table[slot].row;
}
