// options: -cl-std=CL3.0 -cl-fast-relaxed-math -D XM2S(x)=#x -D COEFF=DIG(9)DIG(29) -DFLAG -DEMPTY= -DGONE -UGONE -U cl_khr_fp16
#define DIG(x) x,
XM2S(a) COEFF FLAG EMPTY GONE
__OPENCL_VERSION__ __OPENCL_C_VERSION__ CL_VERSION_1_2 __FAST_RELAXED_MATH__ __ENDIAN_LITTLE__ __clang__
cl_khr_fp64 cl_khr_fp16 cl_khr_subgroups __opencl_c_images __opencl_c_pipes FP_FAST_FMAF
M_PI M_PI_2_F M_SQRT1_2_H FLT_MAX INT_MIN NULL ATOMIC_VAR_INIT(3)
CLK_R CLK_ABGR CLK_SNORM_INT8 CLK_FLOAT CLK_FILTER_LINEAR CLK_GLOBAL_MEM_FENCE CLK_NONSENSE
kernel_exec(8, float4)
#define M_PI 3
M_PI
