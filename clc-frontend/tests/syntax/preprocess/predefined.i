#line 3 "main.cl"
"a"     9 , 29 , 1       GONE
300                300                  120            1                     1                 __clang__
1           cl_khr_fp16 cl_khr_subgroups 1                 __opencl_c_pipes FP_FAST_FMAF
3.141592653589793 1.5707963267948966f 0.7071067811865476h 0x1.fffffep127f ( - 2147483647 - 1 ) ( ( void * ) 0 ) ( 3 )
4272  4291     4304           4318      32                2                    CLK_NONSENSE
__kernel __attribute__ ( ( work_group_size_hint ( 8 , 1 , 1 ) ) ) __attribute__ ( ( vec_type_hint ( float4 ) ) )

3
