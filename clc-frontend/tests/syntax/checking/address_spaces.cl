int implicit;
global int shared;
constant int uninitialized;
void helper(global int *buffer, constant int *table) {
    local int scratch;
    global int automatic;
    int *own = buffer;
    local int *cast = (local int *)buffer;
    table[0] = buffer == table;
    table[0] = 1;
    *(1 ? buffer : table);
}
kernel void outer(void) {
    local int initialized = 1;
    { local int nested; }
}
global int result(void);
