int first(int value) { return missing + missing + value; }
void second(void) { undeclared(1); undeclared(2); int twice; float twice; }
int first(int value) { return 0; }
float first(int value);
constant int second = 1;
typedef int Count;
typedef int Count;
typedef long Count;
struct Pair { int left, left; };
union Pair *other;
enum { ONE, ONE };
static void third(void);
void fourth(void);
static void fourth(void);
void main(void) {}
void fifth(struct Pair pair) { pair.right = 1; fifth = 0; pair(); }
