int first(int x) {
    int y = x + 1
    return y;
}

int second(int x) {
	flaot y = 2;
    if (x > ) {
        x = (x + 1;
    } else {
        x = x[1;
    }
    for (int i = 0, i < 3; i++) x++;
    int list[] = { 1, 2 3 };
    if (x) x = * ; else x = 2;
    do x = ; while (x);
    return x }

kernel void third(global flaot *out) { *out = 1; }
struct Pair { int a b; int c; } pair;
unknown fourth(void) { }
int global;
}
void last(void) {
