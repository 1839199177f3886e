#line 4 "main.cl"
      f ( 1, 2 )     g ( ) printf ( "a" ) printf ( "b" , 1, 2 ) 1 "" 1 , x1 2 "some"
0           1



KEPT

1



before
#line 15
       #pragma unroll 4
#line 15
                        after
#pragma OPENCL FP_CONTRACT N

     a

  b
#pragma nounroll

  c
1                       0                         1                                 1
