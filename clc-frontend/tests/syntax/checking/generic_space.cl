// options: -cl-std=CL3.0
local int at_program_scope;
atomic_int counter;
void helper(int *any, constant int *table) {
    global int *named = any;
    any = table;
    named = (global int *)any;
    to_global(table);
    counter = 1;
    counter + 1;
}
kernel void takes_generic(int *pointer) {}
