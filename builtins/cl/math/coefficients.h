// Constants and minimax polynomials. Written by builtins/coefficients/derive.py: edit that, not this.

// The binary digits of 1 / (2 pi), with the point after the first word.
#define TURNS_PER_RADIAN_WORDS \
    0x0000000000000000UL, 0x28be60db9391054aUL, 0x7f09d5f47d4d3770UL, 0x36d8a5664f10e410UL, \
    0x7f9458eaf7aef158UL, 0x6dc91b8e909374b8UL, 0x01924bba82746487UL, 0x3f877ac72c4a69cfUL, \
    0xba208d7d4baed121UL, 0x3a671c09ad17df90UL, 0x4e64758e60d4ce7dUL, 0x272117e2ef7e4a0eUL, \
    0xc7fe25fff7816603UL, 0xfbcbc462d6829b47UL, 0xdb4d9fb3c9f2c26dUL, 0xd3d18fd9a797fa8bUL, \
    0x5d49eeb1faf97c5eUL, 0xcf41ce7de294a4baUL, 0x9afed7ec47e35742UL, 0x1580cc11bf1edaeaUL
#define TURN_HIGH (0x1.921fb54442d18p+2)
#define TURN_LOW (0x1.1a62633145c07p-52)

#if REAL_BITS == 32

#define PI (0x1.921fb6p+1f)
#define INVERSE_PI (0x1.45f306p-2f)
#define TAN_EIGHTH_PI (0x1.a8279ap-2f)
#define SQRT_HALF (0x1.6a09e6p-1f)
#define LN_2 (0x1.62e43p-1f)
#define LOG2_E (0x1.715476p+0f)
#define LOG2_10 (0x1.a934fp+1f)
#define LOG10_E (0x1.bcb7b2p-2f)
#define LOG10_2 (0x1.344136p-2f)
#define ERF_LIMIT (0x1.f5a88ap+1f)
#define ERFC_LIMIT (0x1.44p+3f)
#define GAMMA_LIMIT (0x1.6p+5f)
#define STIRLING_START (0x1p+2f)
#define STIRLING_CONSTANT (0x1.acfe3ap-2f)
#define PI_HIGH (0x1.921fb6p+1f)
#define PI_MIDDLE (-0x1.777a5cp-24f)
#define PI_LOW (-0x1.ee59dap-49f)
#define LOG2_E_HIGH (0x1.715476p+0f)
#define LOG2_E_LOW (0x1.4ae0cp-26f)
#define LN_2_SHORT (0x1.62e4p-1f)
#define LN_2_REST (0x1.7f7d1cp-20f)
#define LOG10_2_SHORT (0x1.344p-2f)
#define LOG10_2_REST (0x1.3509f8p-18f)

// (e^x - 1) / x, on [-0.347, 0.347]. Adds at most 1.20 ulp.
#define EXP_TAIL(x) MAD(MAD(MAD(MAD(0x1.0edba2p-7f, \
    x, 0x1.573ccap-5f), \
    x, 0x1.555ce8p-3f), \
    x, 0x1.fffdbep-2f), \
    x, 0x1.ffffeep-1f)

// (2^x - 1) / x, on [-0.5, 0.5]. Adds at most 1.08 ulp.
#define EXP2_TAIL(x) MAD(MAD(MAD(MAD(0x1.5ab43cp-10f, \
    x, 0x1.3cecccp-7f), \
    x, 0x1.c6baa2p-5f), \
    x, 0x1.ebf9b4p-3f), \
    x, 0x1.62e424p-1f)

// (10^x - 1) / x, on [-0.151, 0.151]. Adds at most 0.04 ulp.
#define EXP10_TAIL(x) MAD(MAD(MAD(MAD(MAD(0x1.a21ba4p-3f, \
    x, 0x1.15606cp-1f), \
    x, 0x1.2bdf08p+0f), \
    x, 0x1.046fa8p+1f), \
    x, 0x1.535244p+1f), \
    x, 0x1.26bb1cp+1f)

// (e^x - 1 - x) / x^2, on [-0.347, 0.347]. Adds at most 0.24 ulp.
#define EXPM1_TAIL(x) MAD(MAD(MAD(MAD(0x1.6bd5e4p-10f, \
    x, 0x1.1223e2p-7f), \
    x, 0x1.5556bcp-5f), \
    x, 0x1.5554b6p-3f), \
    x, 0x1.fffffep-2f)

// (sinh r - its first term) / r^3 of x = r^2, on [0, 0.12]. Adds at most 0.22 ulp.
#define SINH_TAIL(x) MAD(0x1.122798p-7f, \
    x, 0x1.5554bp-3f)

// (cosh r - 1) / r^2 of x = r^2, on [0, 0.12]. Adds at most 0.00 ulp.
#define COSH_TAIL(x) MAD(MAD(0x1.6d4f3cp-10f, \
    x, 0x1.5554e6p-5f), \
    x, 0x1p-1f)

// (tanh r - its first term) / r^3 of x = r^2, on [0, 0.03]. Adds at most 0.93 ulp.
#define TANH_TAIL(x) MAD(0x1.0c815cp-3f, \
    x, -0x1.554feep-2f)

// (2 atanh r - its first term) / r^3 of x = r^2, on [0, 0.04]. Adds at most 0.05 ulp.
#define LOG_TAIL(x) MAD(MAD(0x1.36eeb6p-2f, \
    x, 0x1.992a9ap-2f), \
    x, 0x1.5555b4p-1f)

// (2 atanh r / ln 2 - its first term) / r^3 of x = r^2, on [0, 0.0294]. Adds at most 0.01 ulp.
#define LOG2_TAIL(x) MAD(MAD(0x1.b93ec2p-2f, \
    x, 0x1.274cap-1f), \
    x, 0x1.ec70d2p-1f)

// ((1 - x)^(-2/3) - 1) / x, on [-0.104, 0.104]. Adds at most 0.35 ulp.
#define CBRT_TAIL(x) MAD(MAD(MAD(MAD(0x1.b8de16p-2f, \
    x, 0x1.d5c2fep-2f), \
    x, 0x1.f9a11ap-2f), \
    x, 0x1.1c6f1ap-1f), \
    x, 0x1.555558p-1f)

// (sin r - its first term) / r^3 of x = r^2, on [0, 2.51]. Adds at most 0.12 ulp.
#define SIN_TAIL(x) MAD(MAD(MAD(0x1.5d9d2cp-19f, \
    x, -0x1.9f6e88p-13f), \
    x, 0x1.110ed2p-7f), \
    x, -0x1.55554cp-3f)

// (sin r - its first term) / r^3 of x = r^2, on [0, 0.636]. Adds at most 0.07 ulp.
#define QUADRANT_SIN_TAIL(x) MAD(MAD(-0x1.9914b8p-13f, \
    x, 0x1.1106b8p-7f), \
    x, -0x1.555544p-3f)

// (cos r - 1) / r^2 of x = r^2, on [0, 0.636]. Adds at most 0.74 ulp.
#define QUADRANT_COS_TAIL(x) MAD(MAD(-0x1.641354p-10f, \
    x, 0x1.553d2ap-5f), \
    x, -0x1.ffffacp-2f)

// tan r / r of x = r^2, on [0, 0.636]. Adds at most 0.40 ulp.
#define TAN_NUMERATOR(x) MAD(-0x1.88626ap-4f, \
    x, 0x1p+0f)
#define TAN_DENOMINATOR(x) MAD(MAD(0x1.3e5742p-7f, \
    x, -0x1.b76e14p-2f), \
    x, 0x1p+0f)

// sin(pi r) / r of x = r^2, on [0, 0.25]. Adds at most 0.49 ulp.
#define SINPI(x) MAD(MAD(MAD(MAD(0x1.4701cep-4f, \
    x, -0x1.32e972p-1f), \
    x, 0x1.466f3ep+1f), \
    x, -0x1.4abbfp+2f), \
    x, 0x1.921fb6p+1f)

// (tan(pi r) - its first term) / r^3 of x = r^2, on [0, 0.0625]. Adds at most 0.30 ulp.
#define TANPI_TAIL(x) MAD(MAD(MAD(MAD(MAD(0x1.a9c242p+14f, \
    x, 0x1.cb4ed6p+9f), \
    x, 0x1.6c17c2p+9f), \
    x, 0x1.42a3acp+7f), \
    x, 0x1.468df8p+5f), \
    x, 0x1.4abb5cp+3f)

// (asin r - its first term) / r^3 of x = r^2, on [0, 0.25]. Adds at most 0.08 ulp.
#define ASIN_TAIL(x) MAD(MAD(MAD(MAD(0x1.595c6ep-5f, \
    x, 0x1.8c3e44p-6f), \
    x, 0x1.747bb8p-5f), \
    x, 0x1.330204p-4f), \
    x, 0x1.5555c8p-3f)

// (atan r - its first term) / r^3 of x = r^2, on [0, 0.172]. Adds at most 0.35 ulp.
#define ATAN_TAIL(x) MAD(MAD(MAD(0x1.49e638p-4f, \
    x, -0x1.1c37eap-3f), \
    x, 0x1.9924d8p-3f), \
    x, -0x1.555454p-2f)

// erf r / r of x = r^2, on [0, 15.4]. Adds at most 0.90 ulp.
#define ERF_NUMERATOR(x) MAD(MAD(MAD(MAD(MAD(0x1.133eaap-19f, \
    x, 0x1.2aba52p-12f), \
    x, 0x1.ed6c36p-9f), \
    x, 0x1.b0173ep-5f), \
    x, 0x1.85e43ep-3f), \
    x, 0x1.20dd74p+0f)
#define ERF_DENOMINATOR(x) MAD(MAD(MAD(MAD(MAD(0x1.3f985cp-15f, \
    x, 0x1.30b25ep-10f), \
    x, 0x1.ea7046p-7f), \
    x, 0x1.d357d2p-4f), \
    x, 0x1.010caap-1f), \
    x, 0x1p+0f)

// erfc(x) e^(x^2), on [0, 10.1]. Adds at most 3.03 ulp.
#define ERFC_NUMERATOR(x) MAD(MAD(MAD(MAD(0x1.bcf5ecp-20f, \
    x, 0x1.50bcfap-4f), \
    x, 0x1.bc209p-2f), \
    x, 0x1.ee8b42p-1f), \
    x, 0x1p+0f)
#define ERFC_DENOMINATOR(x) MAD(MAD(MAD(MAD(0x1.2aa272p-3f, \
    x, 0x1.88d74ap-1f), \
    x, 0x1.cc063ep+0f), \
    x, 0x1.0c114ap+1f), \
    x, 0x1p+0f)

// gamma(1 + x) e^x / (1 + x)^(x + 1/2), on [0, 44]. Adds at most 0.08 ulp.
#define GAMMA_NUMERATOR(x) MAD(MAD(MAD(0x1.a3f928p-2f, \
    x, 0x1.9a72dp+0f), \
    x, 0x1.162a5ap+1f), \
    x, 0x1p+0f)
#define GAMMA_DENOMINATOR(x) MAD(MAD(MAD(0x1.c76f4ep-2f, \
    x, 0x1.b39e14p+0f), \
    x, 0x1.200c8ep+1f), \
    x, 0x1p+0f)

// lgamma(1 + x) / (x (x - 1)), on [0, 3]. Adds at most 2.26 ulp.
#define LGAMMA_NUMERATOR(x) MAD(MAD(MAD(0x1.21b4cap-10f, \
    x, 0x1.9bc39cp-4f), \
    x, 0x1.1870e8p-1f), \
    x, 0x1.2788cep-1f)
#define LGAMMA_DENOMINATOR(x) MAD(MAD(MAD(0x1.3d3e02p-5f, \
    x, 0x1.f46736p-2f), \
    x, 0x1.5fb1dcp+0f), \
    x, 0x1p+0f)

// (lgamma(1 / r) - Stirling's first terms) / r of x = r^2, on [0, 0.0625]. Adds at most 0.15 ulp.
#define STIRLING_TAIL(x) MAD(-0x1.62cb0ep-9f, \
    x, 0x1.5553bap-4f)

// (2^x - 1) / x, on [0, 1]. Adds at most 1.00 ulp.
#define QUICK_EXP2_TAIL(x) MAD(MAD(MAD(MAD(0x1.ee514p-10f, \
    x, 0x1.260344p-7f), \
    x, 0x1.c969b8p-5f), \
    x, 0x1.ebd524p-3f), \
    x, 0x1.62e4e2p-1f)

// 2 atanh r / ln 2 / r of x = r^2, on [0, 0.0294]. Adds at most 0.51 ulp.
#define QUICK_LOG2(x) MAD(MAD(0x1.329b52p-1f, \
    x, 0x1.ec46a4p-1f), \
    x, 0x1.71548p+1f)

// sin(pi r) / r of x = r^2, on [0, 0.25]. Adds at most 16.09 ulp.
#define QUICK_SINPI(x) MAD(MAD(MAD(-0x1.1dcff8p-1f, \
    x, 0x1.4592dep+1f), \
    x, -0x1.4ab612p+2f), \
    x, 0x1.921f9cp+1f)

// (cos(pi r) - 1) / r^2 of x = r^2, on [0, 0.25]. Adds at most 0.91 ulp.
#define QUICK_COSPI_TAIL(x) MAD(MAD(MAD(0x1.c29376p-3f, \
    x, -0x1.55020cp+0f), \
    x, 0x1.03bd9ap+2f), \
    x, -0x1.3bd3bp+2f)

// atan r / r of x = r^2, on [0, 1]. Adds at most 590.29 ulp.
#define QUICK_ATAN(x) MAD(MAD(MAD(MAD(0x1.96fbp-6f, \
    x, -0x1.816c78p-4f), \
    x, 0x1.7e984ep-3f), \
    x, -0x1.541a1p-2f), \
    x, 0x1p+0f)

// acos(x) / sqrt(1 - x), on [0, 1]. Adds at most 95.01 ulp.
#define QUICK_ACOS(x) MAD(MAD(MAD(MAD(0x1.1977d4p-7f, \
    x, -0x1.23f618p-5f), \
    x, 0x1.5a7fe8p-4f), \
    x, -0x1.b67f9p-3f), \
    x, 0x1.921f2p+0f)

#else

#define PI (0x1.921fb54442d18p+1)
#define INVERSE_PI (0x1.45f306dc9c883p-2)
#define TAN_EIGHTH_PI (0x1.a827999fcef32p-2)
#define SQRT_HALF (0x1.6a09e667f3bcdp-1)
#define LN_2 (0x1.62e42fefa39efp-1)
#define LOG2_E (0x1.71547652b82fep+0)
#define LOG2_10 (0x1.a934f0979a371p+1)
#define LOG10_E (0x1.bcb7b1526e50ep-2)
#define LOG10_2 (0x1.34413509f79ffp-2)
#define ERF_LIMIT (0x1.7afb48dc96627p+2)
#define ERFC_LIMIT (0x1.b4p+4)
#define GAMMA_LIMIT (0x1.74p+7)
#define STIRLING_START (0x1p+2)
#define STIRLING_CONSTANT (0x1.acfe390c97d69p-2)
#define PI_HIGH (0x1.921fb54442d18p+1)
#define PI_MIDDLE (0x1.1a62633145c07p-53)
#define PI_LOW (-0x1.f1976b7ed8fbcp-109)
#define LOG2_E_HIGH (0x1.71547652b82fep+0)
#define LOG2_E_LOW (0x1.777d0ffda0d24p-56)
#define LN_2_SHORT (0x1.62e42fefa3p-1)
#define LN_2_REST (0x1.3de6af278ece6p-42)
#define LOG10_2_SHORT (0x1.34413509f7p-2)
#define LOG10_2_REST (0x1.3fde623e2566bp-43)
#define LOG2_THREE_HALVES_SHORT (0x1.2b803473f7p-1)
#define LOG2_THREE_HALVES_REST (0x1.5a1e7e802c483p-42)

// (e^x - 1) / x, on [-0.347, 0.347]. Adds at most 1.68 ulp.
#define EXP_TAIL(x) MAD(MAD(MAD(MAD(MAD(MAD(MAD(MAD(MAD(0x1.26c66809effd5p-22, \
    x, 0x1.72f41c60990ecp-19), \
    x, 0x1.a01be50b22fcbp-16), \
    x, 0x1.a01980c1d3a79p-13), \
    x, 0x1.6c16c08dc3877p-10), \
    x, 0x1.1111112aa0d52p-7), \
    x, 0x1.55555555a37d8p-5), \
    x, 0x1.555555554d7c7p-3), \
    x, 0x1.ffffffffffdd4p-2), \
    x, 0x1.0000000000012p+0)

// (2^x - 1) / x, on [-0.5, 0.5]. Adds at most 1.57 ulp.
#define EXP2_TAIL(x) MAD(MAD(MAD(MAD(MAD(MAD(MAD(MAD(MAD(0x1.e2f9c6a70dc7cp-28, \
    x, 0x1.b66daaf79917ap-24), \
    x, 0x1.62c1be5ea486ap-20), \
    x, 0x1.ffcb5dd726646p-17), \
    x, 0x1.430912332ad07p-13), \
    x, 0x1.5d87fe995e9c7p-10), \
    x, 0x1.3b2ab6fbed11dp-7), \
    x, 0x1.c6b08d703f97fp-5), \
    x, 0x1.ebfbdff82c379p-3), \
    x, 0x1.62e42fefa3a08p-1)

// (10^x - 1) / x, on [-0.151, 0.151]. Adds at most 1.56 ulp.
#define EXP10_TAIL(x) MAD(MAD(MAD(MAD(MAD(MAD(MAD(MAD(MAD(0x1.2d800dfcbb58ep-10, \
    x, 0x1.498ea3cbbd5abp-8), \
    x, 0x1.4118256891942p-6), \
    x, 0x1.16e4896350c1bp-4), \
    x, 0x1.a7ed6f819f34ep-3), \
    x, 0x1.1429ffebaed54p-1), \
    x, 0x1.2bd760a01e344p+0), \
    x, 0x1.0470591ddccd8p+1), \
    x, 0x1.53524c73ce8f8p+1), \
    x, 0x1.26bb1bbb5552ap+1)

// (e^x - 1 - x) / x^2, on [-0.347, 0.347]. Adds at most 0.22 ulp.
#define EXPM1_TAIL(x) MAD(MAD(MAD(MAD(MAD(MAD(MAD(MAD(MAD(0x1.ae4914f3a59aap-26, \
    x, 0x1.28a01ab8cb26p-22), \
    x, 0x1.71de92363d8aap-19), \
    x, 0x1.a019a96b58eap-16), \
    x, 0x1.a01a01790586fp-13), \
    x, 0x1.6c16c17e2ac22p-10), \
    x, 0x1.1111111115a1dp-7), \
    x, 0x1.55555555524cap-5), \
    x, 0x1.5555555555559p-3), \
    x, 0x1.0000000000005p-1)

// (sinh r - its first term) / r^3 of x = r^2, on [0, 0.12]. Adds at most 0.00 ulp.
#define SINH_TAIL(x) MAD(MAD(MAD(MAD(0x1.af601c7718c3bp-26, \
    x, 0x1.71ddf79e16f39p-19), \
    x, 0x1.a01a01b0250c2p-13), \
    x, 0x1.111111110f624p-7), \
    x, 0x1.5555555555559p-3)

// (cosh r - 1) / r^2 of x = r^2, on [0, 0.12]. Adds at most 0.03 ulp.
#define COSH_TAIL(x) MAD(MAD(MAD(MAD(0x1.28af860cfa9d2p-22, \
    x, 0x1.a019978076a3ep-16), \
    x, 0x1.6c16c185430a5p-10), \
    x, 0x1.5555555550254p-5), \
    x, 0x1.000000000000bp-1)

// (tanh r - its first term) / r^3 of x = r^2, on [0, 0.03]. Adds at most 0.04 ulp.
#define TANH_TAIL(x) MAD(MAD(MAD(MAD(MAD(0x1.c382c6adb5398p-9, \
    x, -0x1.223c6f36186e1p-7), \
    x, 0x1.664ec9c88a924p-6), \
    x, -0x1.ba1ba116b2b37p-5), \
    x, 0x1.11111110e0961p-3), \
    x, -0x1.55555555554bcp-2)

// (2 atanh r - its first term) / r^3 of x = r^2, on [0, 0.04]. Adds at most 0.13 ulp.
#define LOG_TAIL(x) MAD(MAD(MAD(MAD(MAD(MAD(0x1.3ab91d2a2b0fp-3, \
    x, 0x1.385387b3f7807p-3), \
    x, 0x1.7474d9447e106p-3), \
    x, 0x1.c71c01a43c8c9p-3), \
    x, 0x1.249249b1b5369p-2), \
    x, 0x1.99999998f16e3p-2), \
    x, 0x1.5555555555773p-1)

// (2 atanh r / ln 2 - its first term) / r^3 of x = r^2, on [0, 0.0107]. Adds at most 0.00 ulp.
#define LOG2_TAIL(x) MAD(MAD(MAD(MAD(MAD(0x1.d55857b50374p-3, \
    x, 0x1.0c7f1f0ca4b1cp-2), \
    x, 0x1.484b459b7971cp-2), \
    x, 0x1.a617627a0fc51p-2), \
    x, 0x1.2776c50f0358cp-1), \
    x, 0x1.ec709dc3a03e8p-1)

// ((1 - x)^(-2/3) - 1) / x, on [-0.104, 0.104]. Adds at most 0.14 ulp.
#define CBRT_TAIL(x) MAD(MAD(MAD(MAD(MAD(MAD(MAD(MAD(MAD(MAD(MAD(0x1.52f9331aeab3bp-2, \
    x, 0x1.5c124c5edfa1fp-2), \
    x, 0x1.5af9b47e90459p-2), \
    x, 0x1.66f633f9f7016p-2), \
    x, 0x1.74ee4c7a2a6f6p-2), \
    x, 0x1.85251afdfb46p-2), \
    x, 0x1.9899e3347148fp-2), \
    x, 0x1.b0a2f0b0e318ep-2), \
    x, 0x1.cf8a021b89244p-2), \
    x, 0x1.f9add3c0dcae6p-2), \
    x, 0x1.1c71c71c71c41p-1), \
    x, 0x1.5555555555547p-1)

// (sin r - its first term) / r^3 of x = r^2, on [0, 2.47]. Adds at most 0.01 ulp.
#define SIN_TAIL(x) MAD(MAD(MAD(MAD(MAD(MAD(MAD(0x1.883281bdc6d92p-49, \
    x, -0x1.ae43835e23cd1p-41), \
    x, 0x1.6123cd04531d9p-33), \
    x, -0x1.ae6454d46cd33p-26), \
    x, 0x1.71de3a52a0a85p-19), \
    x, -0x1.a01a01a014d6fp-13), \
    x, 0x1.11111111110c8p-7), \
    x, -0x1.5555555555555p-3)

// (sin r - its first term) / r^3 of x = r^2, on [0, 0.617]. Adds at most 0.03 ulp.
#define QUADRANT_SIN_TAIL(x) MAD(MAD(MAD(MAD(MAD(0x1.5d8b55acf9008p-33, \
    x, -0x1.ae5e4b8431831p-26), \
    x, 0x1.71de35552ba6cp-19), \
    x, -0x1.a01a019be921bp-13), \
    x, 0x1.111111110f73p-7), \
    x, -0x1.5555555555548p-3)

// (cos r - 1) / r^2 of x = r^2, on [0, 0.617]. Adds at most 0.55 ulp.
#define QUADRANT_COS_TAIL(x) MAD(MAD(MAD(MAD(MAD(0x1.1b8b0a79cc2a6p-29, \
    x, -0x1.27df442656f27p-22), \
    x, 0x1.a019f817fb75ap-16), \
    x, -0x1.6c16c1640553fp-10), \
    x, 0x1.555555554f057p-5), \
    x, -0x1.fffffffffff96p-2)

// tan r / r of x = r^2, on [0, 0.617]. Adds at most 0.25 ulp.
#define TAN_NUMERATOR(x) MAD(MAD(MAD(-0x1.f626145e7f0fep-18, \
    x, 0x1.6fc3688825bedp-9), \
    x, -0x1.06b8fb45251cp-3), \
    x, 0x1p+0)
#define TAN_DENOMINATOR(x) MAD(MAD(MAD(-0x1.b51d74a058cb8p-13, \
    x, 0x1.7e799f07f7679p-6), \
    x, -0x1.d8b1d2f7e7e12p-2), \
    x, 0x1p+0)

// sin(pi r) / r of x = r^2, on [0, 0.25]. Adds at most 0.36 ulp.
#define SINPI(x) MAD(MAD(MAD(MAD(MAD(MAD(MAD(MAD(0x1.9d1b83a33d365p-21, \
    x, -0x1.6f7976f3ec56fp-16), \
    x, 0x1.e8f35e9cb8805p-12), \
    x, -0x1.e3074ddd1b579p-8), \
    x, 0x1.5078348519091p-4), \
    x, -0x1.32d2cce627542p-1), \
    x, 0x1.466bc6775aa6ep+1), \
    x, -0x1.4abbce625be52p+2), \
    x, 0x1.921fb54442d18p+1)

// (tan(pi r) - its first term) / r^3 of x = r^2, on [0, 0.0625]. Adds at most 0.12 ulp.
#define TANPI_TAIL(x) MAD(MAD(MAD(MAD(MAD(MAD(MAD(MAD(MAD(MAD(MAD(MAD(MAD(0x1.45024acd8c655p+32, \
    x, -0x1.1b42ea9dd68e6p+30), \
    x, 0x1.c9aef005ead38p+27), \
    x, -0x1.b52b94e778e06p+22), \
    x, 0x1.cb0eda8579735p+21), \
    x, 0x1.2f2403496a134p+19), \
    x, 0x1.48baa22d9eabbp+17), \
    x, 0x1.45b568c0fcc8bp+15), \
    x, 0x1.45f6c7a9a52f7p+13), \
    x, 0x1.45f307c3c772ap+11), \
    x, 0x1.45f473ef7d774p+9), \
    x, 0x1.45fff9b059be6p+7), \
    x, 0x1.466bc6776335ap+5), \
    x, 0x1.4abbce625bdf2p+3)

// (asin r - its first term) / r^3 of x = r^2, on [0, 0.25]. Adds at most 0.13 ulp.
#define ASIN_TAIL(x) MAD(MAD(MAD(MAD(MAD(MAD(MAD(MAD(MAD(MAD(MAD(0x1.057173a51ee06p-5, \
    x, -0x1.09de8f8ae5b25p-6), \
    x, 0x1.3ffbadd9af465p-6), \
    x, 0x1.abc5861106565p-8), \
    x, 0x1.8ec4119c0a7b6p-7), \
    x, 0x1.c6fd9a04eb0d2p-7), \
    x, 0x1.1c6be38147247p-6), \
    x, 0x1.6e89f423c0c28p-6), \
    x, 0x1.f1c72c3a004c1p-6), \
    x, 0x1.6db6db4277cb5p-5), \
    x, 0x1.333333336e837p-4), \
    x, 0x1.555555555539p-3)

// (atan r - its first term) / r^3 of x = r^2, on [0, 0.172]. Adds at most 0.32 ulp.
#define ATAN_TAIL(x) MAD(MAD(MAD(MAD(MAD(MAD(MAD(MAD(MAD(0x1.5c506d7148d97p-6, \
    x, -0x1.6518217248687p-5), \
    x, 0x1.d254f44b2471fp-5), \
    x, -0x1.10052e554fed4p-4), \
    x, 0x1.3afc354d5281p-4), \
    x, -0x1.745bc32ef45f4p-4), \
    x, 0x1.c71c65cf8b22p-4), \
    x, -0x1.249249057cff8p-3), \
    x, 0x1.999999994974cp-3), \
    x, -0x1.5555555555318p-2)

// erf r / r of x = r^2, on [0, 35.1]. Adds at most 0.51 ulp.
#define ERF_NUMERATOR(x) MAD(MAD(MAD(MAD(MAD(MAD(MAD(MAD(MAD(MAD(MAD(MAD(0x1.237a1ecb7aa75p-56, \
    x, 0x1.92824b4734b16p-46), \
    x, 0x1.d5ba77e013526p-39), \
    x, 0x1.796695942dbe9p-33), \
    x, 0x1.cfc181c10d205p-28), \
    x, 0x1.6b1c7a4079c2ap-23), \
    x, 0x1.0558b2b460b56p-18), \
    x, 0x1.dcbd36c9b1709p-15), \
    x, 0x1.c02494550e76ep-11), \
    x, 0x1.c2dd7d4e05f12p-8), \
    x, 0x1.0eb3cc6176a0cp-4), \
    x, 0x1.c28a901c8f3a7p-3), \
    x, 0x1.20dd750429b6dp+0)
#define ERF_DENOMINATOR(x) MAD(MAD(MAD(MAD(MAD(MAD(MAD(MAD(MAD(MAD(MAD(MAD(0x1.00463bf1ec93cp-50, \
    x, 0x1.76710eaf7a412p-42), \
    x, 0x1.bfeea408047e9p-36), \
    x, 0x1.348a13a434e4ap-30), \
    x, 0x1.2d5f0db915e21p-25), \
    x, 0x1.bf6e617c5dfcp-21), \
    x, 0x1.039234cfadf7cp-16), \
    x, 0x1.d9731e0e02977p-13), \
    x, 0x1.4fc270191e24cp-9), \
    x, 0x1.67e61fa2aea46p-6), \
    x, 0x1.13cd247bbb062p-3), \
    x, 0x1.0e7cb3a0b3585p-1), \
    x, 0x1p+0)

// erfc(x) e^(x^2), on [0, 27.2]. Adds at most 0.75 ulp.
#define ERFC_NUMERATOR(x) MAD(MAD(MAD(MAD(MAD(MAD(MAD(MAD(MAD(0x1.0509f2871f079p-14, \
    x, 0x1.36935aa8ecde2p-10), \
    x, 0x1.69c39fb454de7p-7), \
    x, 0x1.0adfa78d1cc28p-4), \
    x, 0x1.10beb0e0e710ap-2), \
    x, 0x1.8f1cf706e8c04p-1), \
    x, 0x1.a22ac80d660b5p+0), \
    x, 0x1.2fbe45066ac77p+1), \
    x, 0x1.18562ad1782c7p+1), \
    x, 0x1p+0)
#define ERFC_DENOMINATOR(x) MAD(MAD(MAD(MAD(MAD(MAD(MAD(MAD(MAD(MAD(0x1.ceade8633e5d5p-14, \
    x, 0x1.133d8ed9a9739p-9), \
    x, 0x1.4182411c608b3p-6), \
    x, 0x1.dd52657b3ebbcp-4), \
    x, 0x1.ed63e1756d04dp-2), \
    x, 0x1.7037c9b045fb5p+0), \
    x, 0x1.8f92131060554p+1), \
    x, 0x1.35decd841cb45p+2), \
    x, 0x1.47859d93a3f82p+2), \
    x, 0x1.a8c4e5538d069p+1), \
    x, 0x1p+0)

// gamma(1 + x) e^x / (1 + x)^(x + 1/2), on [0, 186]. Adds at most 1.72 ulp.
#define GAMMA_NUMERATOR(x) MAD(MAD(MAD(MAD(MAD(MAD(MAD(0x1.967419c6d2c28p-6, \
    x, 0x1.2326287af0dadp-2), \
    x, 0x1.6f04cc8af24dbp+0), \
    x, 0x1.052230467f8b3p+2), \
    x, 0x1.c134806b5d8d1p+2), \
    x, 0x1.cfc98fb0c5183p+2), \
    x, 0x1.088a6966a3943p+2), \
    x, 0x1p+0)
#define GAMMA_DENOMINATOR(x) MAD(MAD(MAD(MAD(MAD(MAD(MAD(0x1.b8c6015ad6da7p-6, \
    x, 0x1.396ff1265196cp-2), \
    x, 0x1.88076b103039dp+0), \
    x, 0x1.14740c66db78p+2), \
    x, 0x1.d6979c18d0b5cp+2), \
    x, 0x1.dfc455d595935p+2), \
    x, 0x1.0d7b835f82fe5p+2), \
    x, 0x1p+0)

// lgamma(1 + x) / (x (x - 1)), on [0, 3]. Adds at most 0.44 ulp.
#define LGAMMA_NUMERATOR(x) MAD(MAD(MAD(MAD(MAD(MAD(MAD(MAD(-0x1.8110532cef7bep-26, \
    x, 0x1.ef521912a655ap-19), \
    x, 0x1.f60c41342ad2cp-11), \
    x, 0x1.951bf1ac3075ep-6), \
    x, 0x1.c44065655aae1p-3), \
    x, 0x1.c53fa432e83eep-1), \
    x, 0x1.bc55f0429c895p+0), \
    x, 0x1.9f61ed8f85b8ep+0), \
    x, 0x1.2788cfc6fb619p-1)
#define LGAMMA_DENOMINATOR(x) MAD(MAD(MAD(MAD(MAD(MAD(MAD(0x1.191db4685845dp-12, \
    x, 0x1.6b7d9d675fa5ep-7), \
    x, 0x1.2cdc6863e52adp-3), \
    x, 0x1.bd26b265ff4cbp-1), \
    x, 0x1.4df8f37054014p+1), \
    x, 0x1.07354656d213ep+2), \
    x, 0x1.9e338413d5cb7p+1), \
    x, 0x1p+0)

// (lgamma(1 / r) - Stirling's first terms) / r of x = r^2, on [0, 0.0625]. Adds at most 0.65 ulp.
#define STIRLING_TAIL(x) MAD(MAD(MAD(MAD(MAD(MAD(0x1.4abb6e2a5ac8ep-9, \
    x, -0x1.a39a0fda1fe65p-10), \
    x, 0x1.b13ef02152bfdp-11), \
    x, -0x1.37d87e2af19c6p-11), \
    x, 0x1.a019103157612p-11), \
    x, -0x1.6c16c0f1a5ae4p-9), \
    x, 0x1.55555555528abp-4)

#endif
