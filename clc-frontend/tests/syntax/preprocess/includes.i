#line 2 "headers/once.h"
int from_once;
#line 3 "headers/nested/beside.h"
constant char *where = "headers/nested/beside.h" ;
#line 2 "given/inner.h"
int from_given_inner;
#line 12 "main.cl"
int found;
