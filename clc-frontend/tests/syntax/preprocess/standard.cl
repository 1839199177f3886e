// Rescanning: a name met within its own expansion stays as it is for ever.
#define ping (pong + 1)
#define pong (ping * 2)
#define same(x) x
ping pong same(ping) same(same)(3)
// A call may take its arguments from beyond the expansion that named it.
#define triple(x) 3 * x
#define alias triple
#define open triple(
alias(4) alias
  (5) alias + open 6)
#define times(a) a * next
#define next(a) times(a)
times(2)(9)
// Pasting, with empty operands, and with operands that are not expanded first.
#define glue(a, b) a ## b
#define join(a, b) glue(a, b)
#define three(a, b, c) a ## b ## c
#define WIDTH 4
glue(float, WIDTH) join(float, WIDTH) glue(, 4) glue(x, ) glue(,) glue(<<, =) glue(1e, 2f) glue(a b, c d)
three(1, , 3) three(, , 3) three(, 2, ) three(, , )
#define repeat(x, y) x ## x y
repeat(a,b)
// Stringizing.
#define text(x) #x
#define show(x) text(x)
#define nothing
#define hashes # ## #
text(  a   +  "b\n" '"'  ) text(WIDTH) show(WIDTH) text() show(a nothing+b) show(a/**/b) show(x hashes y) text(a
b)
// Variadic arguments.
#define third(a, b, c, ...) c
#define count(...) third(__VA_ARGS__, 2, 1, 0)
#define all(...) #__VA_ARGS__
count((1, 2)) count(1, 2) all(a,b , c) all()
// Tokens that meet do not merge.
#define minus -
#define negate(x) -x
-minus negate(-1) same(1)same(2) same(+)+
// Splices, digraphs and trigraphs.
#define SPLI\
CED 17 /* a comment
  of two lines */ + 1
SPLICED // this comment takes the next line too \
gone
%:define digraphs <: :> <% %>
digraphs ??( ??) "??!"
#
#line 700 "other \"name\".cl"
__LINE__ __FILE__
# 20
__LINE__
