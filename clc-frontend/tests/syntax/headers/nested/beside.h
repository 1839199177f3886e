#ifndef BESIDE_H
#define BESIDE_H
constant char *where = __FILE__;
#endif
