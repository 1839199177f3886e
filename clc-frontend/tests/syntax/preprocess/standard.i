#line 5 "main.cl"
( ( ping * 2 ) + 1 ) ( ( pong + 1 ) * 2 ) ( ( ping * 2 ) + 1 ) same (3)




3 *   4  3 *
   5  triple + 3 * 6


      2 * 9 * next





floatWIDTH         float4                    4       x            <<=         1e2f              a bc   d
13                      3          2

aa       b





"a + \"b\\n\" '\"'"        "WIDTH"     "4"         ""     "a +b"            "a b"        "x ## y"         "a b"





1             2           "a,b , c"    ""



- -    -      -1       1      2       + +




17 + 1


[ ] { }  [ ] "|"
#line 700 "other \"name\".cl"
700      "other \"name\".cl"
#line 20
20
