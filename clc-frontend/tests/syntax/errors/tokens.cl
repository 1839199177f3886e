constant int numbers[] = { 08, 1.2.3, 12abc, 0x, 0x1.8, 1f, 99999999999999999999, 1lul };
constant int characters[] = { '', '\x100', '\u12' };
constant float large = 1e39f;
constant int stray = 1 @ + 2 “;
short double clash;
static extern int storage;
global constant int spaces;
constant char *open = "never closed;
/* nor is this
