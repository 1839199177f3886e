//! The vector instructions by job, each with its AVX2 (VEX) and its AVX-512 (EVEX) encoding at full register width.
//!
//! `INVALID` marks what an instruction set lacks, so these tables also answer which operations are supported.

use iced_x86::Code::{self, *};

/// For AVX2, then for AVX-512.
pub type Opcode = [Code; 2];

/// One operation on vectors of 32-bit lanes, vectors of 64-bit lanes, one `F32` and one `F64`.
pub type Family = [Opcode; 4];

const fn family(narrow: Opcode, wide: Opcode, single: Opcode, double: Opcode) -> Family {
    [narrow, wide, single, double]
}

const fn vectors(narrow: Opcode, wide: Opcode) -> Family {
    [narrow, wide, [INVALID; 2], [INVALID; 2]]
}

// Floats.

pub const FADD: Family = family(
    [VEX_Vaddps_ymm_ymm_ymmm256, EVEX_Vaddps_zmm_k1z_zmm_zmmm512b32_er],
    [VEX_Vaddpd_ymm_ymm_ymmm256, EVEX_Vaddpd_zmm_k1z_zmm_zmmm512b64_er],
    [VEX_Vaddss_xmm_xmm_xmmm32, EVEX_Vaddss_xmm_k1z_xmm_xmmm32_er],
    [VEX_Vaddsd_xmm_xmm_xmmm64, EVEX_Vaddsd_xmm_k1z_xmm_xmmm64_er],
);
pub const FSUB: Family = family(
    [VEX_Vsubps_ymm_ymm_ymmm256, EVEX_Vsubps_zmm_k1z_zmm_zmmm512b32_er],
    [VEX_Vsubpd_ymm_ymm_ymmm256, EVEX_Vsubpd_zmm_k1z_zmm_zmmm512b64_er],
    [VEX_Vsubss_xmm_xmm_xmmm32, EVEX_Vsubss_xmm_k1z_xmm_xmmm32_er],
    [VEX_Vsubsd_xmm_xmm_xmmm64, EVEX_Vsubsd_xmm_k1z_xmm_xmmm64_er],
);
pub const FMUL: Family = family(
    [VEX_Vmulps_ymm_ymm_ymmm256, EVEX_Vmulps_zmm_k1z_zmm_zmmm512b32_er],
    [VEX_Vmulpd_ymm_ymm_ymmm256, EVEX_Vmulpd_zmm_k1z_zmm_zmmm512b64_er],
    [VEX_Vmulss_xmm_xmm_xmmm32, EVEX_Vmulss_xmm_k1z_xmm_xmmm32_er],
    [VEX_Vmulsd_xmm_xmm_xmmm64, EVEX_Vmulsd_xmm_k1z_xmm_xmmm64_er],
);
pub const FDIV: Family = family(
    [VEX_Vdivps_ymm_ymm_ymmm256, EVEX_Vdivps_zmm_k1z_zmm_zmmm512b32_er],
    [VEX_Vdivpd_ymm_ymm_ymmm256, EVEX_Vdivpd_zmm_k1z_zmm_zmmm512b64_er],
    [VEX_Vdivss_xmm_xmm_xmmm32, EVEX_Vdivss_xmm_k1z_xmm_xmmm32_er],
    [VEX_Vdivsd_xmm_xmm_xmmm64, EVEX_Vdivsd_xmm_k1z_xmm_xmmm64_er],
);
pub const FMIN: Family = family(
    [VEX_Vminps_ymm_ymm_ymmm256, EVEX_Vminps_zmm_k1z_zmm_zmmm512b32_sae],
    [VEX_Vminpd_ymm_ymm_ymmm256, EVEX_Vminpd_zmm_k1z_zmm_zmmm512b64_sae],
    [VEX_Vminss_xmm_xmm_xmmm32, EVEX_Vminss_xmm_k1z_xmm_xmmm32_sae],
    [VEX_Vminsd_xmm_xmm_xmmm64, EVEX_Vminsd_xmm_k1z_xmm_xmmm64_sae],
);
pub const FMAX: Family = family(
    [VEX_Vmaxps_ymm_ymm_ymmm256, EVEX_Vmaxps_zmm_k1z_zmm_zmmm512b32_sae],
    [VEX_Vmaxpd_ymm_ymm_ymmm256, EVEX_Vmaxpd_zmm_k1z_zmm_zmmm512b64_sae],
    [VEX_Vmaxss_xmm_xmm_xmmm32, EVEX_Vmaxss_xmm_k1z_xmm_xmmm32_sae],
    [VEX_Vmaxsd_xmm_xmm_xmmm64, EVEX_Vmaxsd_xmm_k1z_xmm_xmmm64_sae],
);
pub const SQRT: Family = family(
    [VEX_Vsqrtps_ymm_ymmm256, EVEX_Vsqrtps_zmm_k1z_zmmm512b32_er],
    [VEX_Vsqrtpd_ymm_ymmm256, EVEX_Vsqrtpd_zmm_k1z_zmmm512b64_er],
    [VEX_Vsqrtss_xmm_xmm_xmmm32, EVEX_Vsqrtss_xmm_k1z_xmm_xmmm32_er],
    [VEX_Vsqrtsd_xmm_xmm_xmmm64, EVEX_Vsqrtsd_xmm_k1z_xmm_xmmm64_er],
);
pub const ROUND: Family = family(
    [VEX_Vroundps_ymm_ymmm256_imm8, EVEX_Vrndscaleps_zmm_k1z_zmmm512b32_imm8_sae],
    [VEX_Vroundpd_ymm_ymmm256_imm8, EVEX_Vrndscalepd_zmm_k1z_zmmm512b64_imm8_sae],
    [VEX_Vroundss_xmm_xmm_xmmm32_imm8, EVEX_Vrndscaless_xmm_k1z_xmm_xmmm32_imm8_sae],
    [VEX_Vroundsd_xmm_xmm_xmmm64_imm8, EVEX_Vrndscalesd_xmm_k1z_xmm_xmmm64_imm8_sae],
);
pub const RSQRT_ESTIMATE: Family = family(
    [VEX_Vrsqrtps_ymm_ymmm256, EVEX_Vrsqrt14ps_zmm_k1z_zmmm512b32],
    [INVALID, EVEX_Vrsqrt14pd_zmm_k1z_zmmm512b64],
    [VEX_Vrsqrtss_xmm_xmm_xmmm32, EVEX_Vrsqrt14ss_xmm_k1z_xmm_xmmm32],
    [INVALID, EVEX_Vrsqrt14sd_xmm_k1z_xmm_xmmm64],
);
pub const RECIP_ESTIMATE: Family = family(
    [VEX_Vrcpps_ymm_ymmm256, EVEX_Vrcp14ps_zmm_k1z_zmmm512b32],
    [INVALID, EVEX_Vrcp14pd_zmm_k1z_zmmm512b64],
    [VEX_Vrcpss_xmm_xmm_xmmm32, EVEX_Vrcp14ss_xmm_k1z_xmm_xmmm32],
    [INVALID, EVEX_Vrcp14sd_xmm_k1z_xmm_xmmm64],
);
pub const FCOMPARE: Family = family(
    [VEX_Vcmpps_ymm_ymm_ymmm256_imm8, EVEX_Vcmpps_kr_k1_zmm_zmmm512b32_imm8_sae],
    [VEX_Vcmppd_ymm_ymm_ymmm256_imm8, EVEX_Vcmppd_kr_k1_zmm_zmmm512b64_imm8_sae],
    [VEX_Vcmpss_xmm_xmm_xmmm32_imm8, EVEX_Vcmpss_kr_k1_xmm_xmmm32_imm8_sae],
    [VEX_Vcmpsd_xmm_xmm_xmmm64_imm8, EVEX_Vcmpsd_kr_k1_xmm_xmmm64_imm8_sae],
);
pub const FLAGS_OF_F32: Opcode = [VEX_Vucomiss_xmm_xmmm32, EVEX_Vucomiss_xmm_xmmm32_sae];
pub const FLAGS_OF_F64: Opcode = [VEX_Vucomisd_xmm_xmmm64, EVEX_Vucomisd_xmm_xmmm64_sae];
/// By whether the product is negated, whether the addend is, and which of the three sources the addend is.
pub static FMA: [[[Family; 3]; 2]; 2] = [
    [
        [
            family(
                [VEX_Vfmadd231ps_ymm_ymm_ymmm256, EVEX_Vfmadd231ps_zmm_k1z_zmm_zmmm512b32_er],
                [VEX_Vfmadd231pd_ymm_ymm_ymmm256, EVEX_Vfmadd231pd_zmm_k1z_zmm_zmmm512b64_er],
                [VEX_Vfmadd231ss_xmm_xmm_xmmm32, EVEX_Vfmadd231ss_xmm_k1z_xmm_xmmm32_er],
                [VEX_Vfmadd231sd_xmm_xmm_xmmm64, EVEX_Vfmadd231sd_xmm_k1z_xmm_xmmm64_er],
            ),
            family(
                [VEX_Vfmadd132ps_ymm_ymm_ymmm256, EVEX_Vfmadd132ps_zmm_k1z_zmm_zmmm512b32_er],
                [VEX_Vfmadd132pd_ymm_ymm_ymmm256, EVEX_Vfmadd132pd_zmm_k1z_zmm_zmmm512b64_er],
                [VEX_Vfmadd132ss_xmm_xmm_xmmm32, EVEX_Vfmadd132ss_xmm_k1z_xmm_xmmm32_er],
                [VEX_Vfmadd132sd_xmm_xmm_xmmm64, EVEX_Vfmadd132sd_xmm_k1z_xmm_xmmm64_er],
            ),
            family(
                [VEX_Vfmadd213ps_ymm_ymm_ymmm256, EVEX_Vfmadd213ps_zmm_k1z_zmm_zmmm512b32_er],
                [VEX_Vfmadd213pd_ymm_ymm_ymmm256, EVEX_Vfmadd213pd_zmm_k1z_zmm_zmmm512b64_er],
                [VEX_Vfmadd213ss_xmm_xmm_xmmm32, EVEX_Vfmadd213ss_xmm_k1z_xmm_xmmm32_er],
                [VEX_Vfmadd213sd_xmm_xmm_xmmm64, EVEX_Vfmadd213sd_xmm_k1z_xmm_xmmm64_er],
            ),
        ],
        [
            family(
                [VEX_Vfmsub231ps_ymm_ymm_ymmm256, EVEX_Vfmsub231ps_zmm_k1z_zmm_zmmm512b32_er],
                [VEX_Vfmsub231pd_ymm_ymm_ymmm256, EVEX_Vfmsub231pd_zmm_k1z_zmm_zmmm512b64_er],
                [VEX_Vfmsub231ss_xmm_xmm_xmmm32, EVEX_Vfmsub231ss_xmm_k1z_xmm_xmmm32_er],
                [VEX_Vfmsub231sd_xmm_xmm_xmmm64, EVEX_Vfmsub231sd_xmm_k1z_xmm_xmmm64_er],
            ),
            family(
                [VEX_Vfmsub132ps_ymm_ymm_ymmm256, EVEX_Vfmsub132ps_zmm_k1z_zmm_zmmm512b32_er],
                [VEX_Vfmsub132pd_ymm_ymm_ymmm256, EVEX_Vfmsub132pd_zmm_k1z_zmm_zmmm512b64_er],
                [VEX_Vfmsub132ss_xmm_xmm_xmmm32, EVEX_Vfmsub132ss_xmm_k1z_xmm_xmmm32_er],
                [VEX_Vfmsub132sd_xmm_xmm_xmmm64, EVEX_Vfmsub132sd_xmm_k1z_xmm_xmmm64_er],
            ),
            family(
                [VEX_Vfmsub213ps_ymm_ymm_ymmm256, EVEX_Vfmsub213ps_zmm_k1z_zmm_zmmm512b32_er],
                [VEX_Vfmsub213pd_ymm_ymm_ymmm256, EVEX_Vfmsub213pd_zmm_k1z_zmm_zmmm512b64_er],
                [VEX_Vfmsub213ss_xmm_xmm_xmmm32, EVEX_Vfmsub213ss_xmm_k1z_xmm_xmmm32_er],
                [VEX_Vfmsub213sd_xmm_xmm_xmmm64, EVEX_Vfmsub213sd_xmm_k1z_xmm_xmmm64_er],
            ),
        ],
    ],
    [
        [
            family(
                [VEX_Vfnmadd231ps_ymm_ymm_ymmm256, EVEX_Vfnmadd231ps_zmm_k1z_zmm_zmmm512b32_er],
                [VEX_Vfnmadd231pd_ymm_ymm_ymmm256, EVEX_Vfnmadd231pd_zmm_k1z_zmm_zmmm512b64_er],
                [VEX_Vfnmadd231ss_xmm_xmm_xmmm32, EVEX_Vfnmadd231ss_xmm_k1z_xmm_xmmm32_er],
                [VEX_Vfnmadd231sd_xmm_xmm_xmmm64, EVEX_Vfnmadd231sd_xmm_k1z_xmm_xmmm64_er],
            ),
            family(
                [VEX_Vfnmadd132ps_ymm_ymm_ymmm256, EVEX_Vfnmadd132ps_zmm_k1z_zmm_zmmm512b32_er],
                [VEX_Vfnmadd132pd_ymm_ymm_ymmm256, EVEX_Vfnmadd132pd_zmm_k1z_zmm_zmmm512b64_er],
                [VEX_Vfnmadd132ss_xmm_xmm_xmmm32, EVEX_Vfnmadd132ss_xmm_k1z_xmm_xmmm32_er],
                [VEX_Vfnmadd132sd_xmm_xmm_xmmm64, EVEX_Vfnmadd132sd_xmm_k1z_xmm_xmmm64_er],
            ),
            family(
                [VEX_Vfnmadd213ps_ymm_ymm_ymmm256, EVEX_Vfnmadd213ps_zmm_k1z_zmm_zmmm512b32_er],
                [VEX_Vfnmadd213pd_ymm_ymm_ymmm256, EVEX_Vfnmadd213pd_zmm_k1z_zmm_zmmm512b64_er],
                [VEX_Vfnmadd213ss_xmm_xmm_xmmm32, EVEX_Vfnmadd213ss_xmm_k1z_xmm_xmmm32_er],
                [VEX_Vfnmadd213sd_xmm_xmm_xmmm64, EVEX_Vfnmadd213sd_xmm_k1z_xmm_xmmm64_er],
            ),
        ],
        [
            family(
                [VEX_Vfnmsub231ps_ymm_ymm_ymmm256, EVEX_Vfnmsub231ps_zmm_k1z_zmm_zmmm512b32_er],
                [VEX_Vfnmsub231pd_ymm_ymm_ymmm256, EVEX_Vfnmsub231pd_zmm_k1z_zmm_zmmm512b64_er],
                [VEX_Vfnmsub231ss_xmm_xmm_xmmm32, EVEX_Vfnmsub231ss_xmm_k1z_xmm_xmmm32_er],
                [VEX_Vfnmsub231sd_xmm_xmm_xmmm64, EVEX_Vfnmsub231sd_xmm_k1z_xmm_xmmm64_er],
            ),
            family(
                [VEX_Vfnmsub132ps_ymm_ymm_ymmm256, EVEX_Vfnmsub132ps_zmm_k1z_zmm_zmmm512b32_er],
                [VEX_Vfnmsub132pd_ymm_ymm_ymmm256, EVEX_Vfnmsub132pd_zmm_k1z_zmm_zmmm512b64_er],
                [VEX_Vfnmsub132ss_xmm_xmm_xmmm32, EVEX_Vfnmsub132ss_xmm_k1z_xmm_xmmm32_er],
                [VEX_Vfnmsub132sd_xmm_xmm_xmmm64, EVEX_Vfnmsub132sd_xmm_k1z_xmm_xmmm64_er],
            ),
            family(
                [VEX_Vfnmsub213ps_ymm_ymm_ymmm256, EVEX_Vfnmsub213ps_zmm_k1z_zmm_zmmm512b32_er],
                [VEX_Vfnmsub213pd_ymm_ymm_ymmm256, EVEX_Vfnmsub213pd_zmm_k1z_zmm_zmmm512b64_er],
                [VEX_Vfnmsub213ss_xmm_xmm_xmmm32, EVEX_Vfnmsub213ss_xmm_k1z_xmm_xmmm32_er],
                [VEX_Vfnmsub213sd_xmm_xmm_xmmm64, EVEX_Vfnmsub213sd_xmm_k1z_xmm_xmmm64_er],
            ),
        ],
    ],
];

// Bits. The scalar forms work on a whole XMM register.

pub const AND: Family = family(
    [VEX_Vpand_ymm_ymm_ymmm256, EVEX_Vpandd_zmm_k1z_zmm_zmmm512b32],
    [VEX_Vpand_ymm_ymm_ymmm256, EVEX_Vpandq_zmm_k1z_zmm_zmmm512b64],
    [VEX_Vpand_xmm_xmm_xmmm128, EVEX_Vpandd_xmm_k1z_xmm_xmmm128b32],
    [VEX_Vpand_xmm_xmm_xmmm128, EVEX_Vpandq_xmm_k1z_xmm_xmmm128b64],
);
pub const AND_NOT: Family = family(
    [VEX_Vpandn_ymm_ymm_ymmm256, EVEX_Vpandnd_zmm_k1z_zmm_zmmm512b32],
    [VEX_Vpandn_ymm_ymm_ymmm256, EVEX_Vpandnq_zmm_k1z_zmm_zmmm512b64],
    [VEX_Vpandn_xmm_xmm_xmmm128, EVEX_Vpandnd_xmm_k1z_xmm_xmmm128b32],
    [VEX_Vpandn_xmm_xmm_xmmm128, EVEX_Vpandnq_xmm_k1z_xmm_xmmm128b64],
);
pub const OR: Family = family(
    [VEX_Vpor_ymm_ymm_ymmm256, EVEX_Vpord_zmm_k1z_zmm_zmmm512b32],
    [VEX_Vpor_ymm_ymm_ymmm256, EVEX_Vporq_zmm_k1z_zmm_zmmm512b64],
    [VEX_Vpor_xmm_xmm_xmmm128, EVEX_Vpord_xmm_k1z_xmm_xmmm128b32],
    [VEX_Vpor_xmm_xmm_xmmm128, EVEX_Vporq_xmm_k1z_xmm_xmmm128b64],
);
pub const XOR: Family = family(
    [VEX_Vpxor_ymm_ymm_ymmm256, EVEX_Vpxord_zmm_k1z_zmm_zmmm512b32],
    [VEX_Vpxor_ymm_ymm_ymmm256, EVEX_Vpxorq_zmm_k1z_zmm_zmmm512b64],
    [VEX_Vpxor_xmm_xmm_xmmm128, EVEX_Vpxord_xmm_k1z_xmm_xmmm128b32],
    [VEX_Vpxor_xmm_xmm_xmmm128, EVEX_Vpxorq_xmm_k1z_xmm_xmmm128b64],
);
pub const BLEND: Family = family(
    [VEX_Vblendvps_ymm_ymm_ymmm256_ymm, EVEX_Vblendmps_zmm_k1z_zmm_zmmm512b32],
    [VEX_Vblendvpd_ymm_ymm_ymmm256_ymm, EVEX_Vblendmpd_zmm_k1z_zmm_zmmm512b64],
    [VEX_Vblendvps_xmm_xmm_xmmm128_xmm, EVEX_Vblendmps_xmm_k1z_xmm_xmmm128b32],
    [VEX_Vblendvpd_xmm_xmm_xmmm128_xmm, EVEX_Vblendmpd_xmm_k1z_xmm_xmmm128b64],
);
pub const TERNARY: Family = vectors(
    [INVALID, EVEX_Vpternlogd_zmm_k1z_zmm_zmmm512b32_imm8],
    [INVALID, EVEX_Vpternlogq_zmm_k1z_zmm_zmmm512b64_imm8],
);

// Integers.

pub const ADD: Family = vectors(
    [VEX_Vpaddd_ymm_ymm_ymmm256, EVEX_Vpaddd_zmm_k1z_zmm_zmmm512b32],
    [VEX_Vpaddq_ymm_ymm_ymmm256, EVEX_Vpaddq_zmm_k1z_zmm_zmmm512b64],
);
pub const SUB: Family = vectors(
    [VEX_Vpsubd_ymm_ymm_ymmm256, EVEX_Vpsubd_zmm_k1z_zmm_zmmm512b32],
    [VEX_Vpsubq_ymm_ymm_ymmm256, EVEX_Vpsubq_zmm_k1z_zmm_zmmm512b64],
);
pub const MUL: Family = vectors(
    [VEX_Vpmulld_ymm_ymm_ymmm256, EVEX_Vpmulld_zmm_k1z_zmm_zmmm512b32],
    [INVALID, EVEX_Vpmullq_zmm_k1z_zmm_zmmm512b64],
);
pub const SMIN: Family = vectors(
    [VEX_Vpminsd_ymm_ymm_ymmm256, EVEX_Vpminsd_zmm_k1z_zmm_zmmm512b32],
    [INVALID, EVEX_Vpminsq_zmm_k1z_zmm_zmmm512b64],
);
pub const SMAX: Family = vectors(
    [VEX_Vpmaxsd_ymm_ymm_ymmm256, EVEX_Vpmaxsd_zmm_k1z_zmm_zmmm512b32],
    [INVALID, EVEX_Vpmaxsq_zmm_k1z_zmm_zmmm512b64],
);
pub const UMIN: Family = vectors(
    [VEX_Vpminud_ymm_ymm_ymmm256, EVEX_Vpminud_zmm_k1z_zmm_zmmm512b32],
    [INVALID, EVEX_Vpminuq_zmm_k1z_zmm_zmmm512b64],
);
pub const UMAX: Family = vectors(
    [VEX_Vpmaxud_ymm_ymm_ymmm256, EVEX_Vpmaxud_zmm_k1z_zmm_zmmm512b32],
    [INVALID, EVEX_Vpmaxuq_zmm_k1z_zmm_zmmm512b64],
);
pub const ABS: Family =
    vectors([VEX_Vpabsd_ymm_ymmm256, EVEX_Vpabsd_zmm_k1z_zmmm512b32], [INVALID, EVEX_Vpabsq_zmm_k1z_zmmm512b64]);
pub const SHL: Family = vectors(
    [VEX_Vpsllvd_ymm_ymm_ymmm256, EVEX_Vpsllvd_zmm_k1z_zmm_zmmm512b32],
    [VEX_Vpsllvq_ymm_ymm_ymmm256, EVEX_Vpsllvq_zmm_k1z_zmm_zmmm512b64],
);
pub const LSHR: Family = vectors(
    [VEX_Vpsrlvd_ymm_ymm_ymmm256, EVEX_Vpsrlvd_zmm_k1z_zmm_zmmm512b32],
    [VEX_Vpsrlvq_ymm_ymm_ymmm256, EVEX_Vpsrlvq_zmm_k1z_zmm_zmmm512b64],
);
pub const ASHR: Family = vectors(
    [VEX_Vpsravd_ymm_ymm_ymmm256, EVEX_Vpsravd_zmm_k1z_zmm_zmmm512b32],
    [INVALID, EVEX_Vpsravq_zmm_k1z_zmm_zmmm512b64],
);
pub const SHL_BY: Family = vectors(
    [VEX_Vpslld_ymm_ymm_imm8, EVEX_Vpslld_zmm_k1z_zmmm512b32_imm8],
    [VEX_Vpsllq_ymm_ymm_imm8, EVEX_Vpsllq_zmm_k1z_zmmm512b64_imm8],
);
pub const LSHR_BY: Family = vectors(
    [VEX_Vpsrld_ymm_ymm_imm8, EVEX_Vpsrld_zmm_k1z_zmmm512b32_imm8],
    [VEX_Vpsrlq_ymm_ymm_imm8, EVEX_Vpsrlq_zmm_k1z_zmmm512b64_imm8],
);
pub const ASHR_BY: Family = vectors(
    [VEX_Vpsrad_ymm_ymm_imm8, EVEX_Vpsrad_zmm_k1z_zmmm512b32_imm8],
    [INVALID, EVEX_Vpsraq_zmm_k1z_zmmm512b64_imm8],
);
pub const ROTATE: Family =
    vectors([INVALID, EVEX_Vprolvd_zmm_k1z_zmm_zmmm512b32], [INVALID, EVEX_Vprolvq_zmm_k1z_zmm_zmmm512b64]);
pub const ROTATE_BY: Family =
    vectors([INVALID, EVEX_Vprold_zmm_k1z_zmmm512b32_imm8], [INVALID, EVEX_Vprolq_zmm_k1z_zmmm512b64_imm8]);
pub const LEADING_ZEROS: Family =
    vectors([INVALID, EVEX_Vplzcntd_zmm_k1z_zmmm512b32], [INVALID, EVEX_Vplzcntq_zmm_k1z_zmmm512b64]);
pub const POP_COUNT: Family =
    vectors([INVALID, EVEX_Vpopcntd_zmm_k1z_zmmm512b32], [INVALID, EVEX_Vpopcntq_zmm_k1z_zmmm512b64]);
pub const MUL_EVEN_UNSIGNED: Family =
    vectors([INVALID, INVALID], [VEX_Vpmuludq_ymm_ymm_ymmm256, EVEX_Vpmuludq_zmm_k1z_zmm_zmmm512b64]);
pub const MUL_EVEN_SIGNED: Family =
    vectors([INVALID, INVALID], [VEX_Vpmuldq_ymm_ymm_ymmm256, EVEX_Vpmuldq_zmm_k1z_zmm_zmmm512b64]);
pub const EQUAL: Family = vectors([VEX_Vpcmpeqd_ymm_ymm_ymmm256, INVALID], [VEX_Vpcmpeqq_ymm_ymm_ymmm256, INVALID]);
pub const GREATER: Family = vectors([VEX_Vpcmpgtd_ymm_ymm_ymmm256, INVALID], [VEX_Vpcmpgtq_ymm_ymm_ymmm256, INVALID]);
pub const COMPARE_SIGNED: Family =
    vectors([INVALID, EVEX_Vpcmpd_kr_k1_zmm_zmmm512b32_imm8], [INVALID, EVEX_Vpcmpq_kr_k1_zmm_zmmm512b64_imm8]);
pub const COMPARE_UNSIGNED: Family =
    vectors([INVALID, EVEX_Vpcmpud_kr_k1_zmm_zmmm512b32_imm8], [INVALID, EVEX_Vpcmpuq_kr_k1_zmm_zmmm512b64_imm8]);
pub const TEST_ANY: Family =
    vectors([INVALID, EVEX_Vptestmd_kr_k1_zmm_zmmm512b32], [INVALID, EVEX_Vptestmq_kr_k1_zmm_zmmm512b64]);
pub const TEST_NONE: Family =
    vectors([INVALID, EVEX_Vptestnmd_kr_k1_zmm_zmmm512b32], [INVALID, EVEX_Vptestnmq_kr_k1_zmm_zmmm512b64]);
pub const MASK_TO_LANES: Family = vectors([INVALID, EVEX_Vpmovm2d_zmm_kr], [INVALID, EVEX_Vpmovm2q_zmm_kr]);

// Memory.

pub const LOAD: Family = family(
    [VEX_Vmovups_ymm_ymmm256, EVEX_Vmovups_zmm_k1z_zmmm512],
    [VEX_Vmovupd_ymm_ymmm256, EVEX_Vmovupd_zmm_k1z_zmmm512],
    [VEX_Vmovss_xmm_m32, EVEX_Vmovss_xmm_k1z_m32],
    [VEX_Vmovsd_xmm_m64, EVEX_Vmovsd_xmm_k1z_m64],
);
pub const STORE: Family = family(
    [VEX_Vmovups_ymmm256_ymm, EVEX_Vmovups_zmmm512_k1z_zmm],
    [VEX_Vmovupd_ymmm256_ymm, EVEX_Vmovupd_zmmm512_k1z_zmm],
    [VEX_Vmovss_m32_xmm, EVEX_Vmovss_m32_k1_xmm],
    [VEX_Vmovsd_m64_xmm, EVEX_Vmovsd_m64_k1_xmm],
);
pub const MASKED_LOAD: Family = vectors(
    [VEX_Vpmaskmovd_ymm_ymm_m256, EVEX_Vmovups_zmm_k1z_zmmm512],
    [VEX_Vpmaskmovq_ymm_ymm_m256, EVEX_Vmovupd_zmm_k1z_zmmm512],
);
pub const MASKED_STORE: Family = vectors(
    [VEX_Vpmaskmovd_m256_ymm_ymm, EVEX_Vmovups_zmmm512_k1z_zmm],
    [VEX_Vpmaskmovq_m256_ymm_ymm, EVEX_Vmovupd_zmmm512_k1z_zmm],
);
pub const LOAD_XMM: Opcode = [VEX_Vmovups_xmm_xmmm128, EVEX_Vmovups_xmm_k1z_xmmm128];
pub const LOAD_YMM: Opcode = [VEX_Vmovups_ymm_ymmm256, EVEX_Vmovups_ymm_k1z_ymmm256];
pub const STORE_XMM: Opcode = [VEX_Vmovups_xmmm128_xmm, EVEX_Vmovups_xmmm128_k1z_xmm];
pub const STORE_YMM: Opcode = [VEX_Vmovups_ymmm256_ymm, EVEX_Vmovups_ymmm256_k1z_ymm];
pub const WIDEN_U8: Opcode = [VEX_Vpmovzxbd_ymm_xmmm64, EVEX_Vpmovzxbd_zmm_k1z_xmmm128];
pub const WIDEN_S8: Opcode = [VEX_Vpmovsxbd_ymm_xmmm64, EVEX_Vpmovsxbd_zmm_k1z_xmmm128];
pub const WIDEN_U16: Opcode = [VEX_Vpmovzxwd_ymm_xmmm128, EVEX_Vpmovzxwd_zmm_k1z_ymmm256];
pub const WIDEN_S16: Opcode = [VEX_Vpmovsxwd_ymm_xmmm128, EVEX_Vpmovsxwd_zmm_k1z_ymmm256];
pub const WIDEN_U32: Opcode = [VEX_Vpmovzxdq_ymm_xmmm128, EVEX_Vpmovzxdq_zmm_k1z_ymmm256];
pub const WIDEN_S32: Opcode = [VEX_Vpmovsxdq_ymm_xmmm128, EVEX_Vpmovsxdq_zmm_k1z_ymmm256];
pub const NARROW_TO_8: Opcode = [INVALID, EVEX_Vpmovdb_xmmm128_k1z_zmm];
pub const NARROW_TO_16: Opcode = [INVALID, EVEX_Vpmovdw_ymmm256_k1z_zmm];
pub const NARROW_TO_32: Opcode = [INVALID, EVEX_Vpmovqd_ymmm256_k1z_zmm];
pub const GATHER_BY_32: Family = vectors(
    [VEX_Vpgatherdd_ymm_vm32y_ymm, EVEX_Vpgatherdd_zmm_k1_vm32z],
    [VEX_Vpgatherdq_ymm_vm32x_ymm, EVEX_Vpgatherdq_zmm_k1_vm32y],
);
pub const GATHER_BY_64: Family = vectors(
    [VEX_Vpgatherqd_xmm_vm64y_xmm, EVEX_Vpgatherqd_ymm_k1_vm64z],
    [VEX_Vpgatherqq_ymm_vm64y_ymm, EVEX_Vpgatherqq_zmm_k1_vm64z],
);
pub const GATHER_HALF_BY_32: Opcode = [VEX_Vpgatherdd_xmm_vm32x_xmm, EVEX_Vpgatherdd_ymm_k1_vm32y];
pub const SCATTER_BY_32: Family =
    vectors([INVALID, EVEX_Vpscatterdd_vm32z_k1_zmm], [INVALID, EVEX_Vpscatterdq_vm32y_k1_zmm]);
pub const SCATTER_BY_64: Family =
    vectors([INVALID, EVEX_Vpscatterqd_vm64z_k1_ymm], [INVALID, EVEX_Vpscatterqq_vm64z_k1_zmm]);
pub const SCATTER_HALF_BY_32: Opcode = [INVALID, EVEX_Vpscatterdd_vm32y_k1_ymm];

// Conversions. A family goes by the float type.

pub const FROM_S32: Family = family(
    [VEX_Vcvtdq2ps_ymm_ymmm256, EVEX_Vcvtdq2ps_zmm_k1z_zmmm512b32_er],
    [VEX_Vcvtdq2pd_ymm_xmmm128, EVEX_Vcvtdq2pd_zmm_k1z_ymmm256b32_er],
    [VEX_Vcvtsi2ss_xmm_xmm_rm32, EVEX_Vcvtsi2ss_xmm_xmm_rm32_er],
    [VEX_Vcvtsi2sd_xmm_xmm_rm32, EVEX_Vcvtsi2sd_xmm_xmm_rm32_er],
);
pub const FROM_U32: Family = family(
    [INVALID, EVEX_Vcvtudq2ps_zmm_k1z_zmmm512b32_er],
    [INVALID, EVEX_Vcvtudq2pd_zmm_k1z_ymmm256b32_er],
    [INVALID, EVEX_Vcvtusi2ss_xmm_xmm_rm32_er],
    [INVALID, EVEX_Vcvtusi2sd_xmm_xmm_rm32_er],
);
pub const FROM_S64: Family = family(
    [INVALID, EVEX_Vcvtqq2ps_ymm_k1z_zmmm512b64_er],
    [INVALID, EVEX_Vcvtqq2pd_zmm_k1z_zmmm512b64_er],
    [VEX_Vcvtsi2ss_xmm_xmm_rm64, EVEX_Vcvtsi2ss_xmm_xmm_rm64_er],
    [VEX_Vcvtsi2sd_xmm_xmm_rm64, EVEX_Vcvtsi2sd_xmm_xmm_rm64_er],
);
pub const FROM_U64: Family = family(
    [INVALID, EVEX_Vcvtuqq2ps_ymm_k1z_zmmm512b64_er],
    [INVALID, EVEX_Vcvtuqq2pd_zmm_k1z_zmmm512b64_er],
    [INVALID, EVEX_Vcvtusi2ss_xmm_xmm_rm64_er],
    [INVALID, EVEX_Vcvtusi2sd_xmm_xmm_rm64_er],
);
pub const TO_S32: Family = family(
    [VEX_Vcvttps2dq_ymm_ymmm256, EVEX_Vcvttps2dq_zmm_k1z_zmmm512b32_sae],
    [VEX_Vcvttpd2dq_xmm_ymmm256, EVEX_Vcvttpd2dq_ymm_k1z_zmmm512b64_sae],
    [VEX_Vcvttss2si_r32_xmmm32, EVEX_Vcvttss2si_r32_xmmm32_sae],
    [VEX_Vcvttsd2si_r32_xmmm64, EVEX_Vcvttsd2si_r32_xmmm64_sae],
);
pub const TO_U32: Family = family(
    [INVALID, EVEX_Vcvttps2udq_zmm_k1z_zmmm512b32_sae],
    [INVALID, EVEX_Vcvttpd2udq_ymm_k1z_zmmm512b64_sae],
    [INVALID, EVEX_Vcvttss2usi_r32_xmmm32_sae],
    [INVALID, EVEX_Vcvttsd2usi_r32_xmmm64_sae],
);
pub const TO_S64: Family = family(
    [INVALID, EVEX_Vcvttps2qq_zmm_k1z_ymmm256b32_sae],
    [INVALID, EVEX_Vcvttpd2qq_zmm_k1z_zmmm512b64_sae],
    [VEX_Vcvttss2si_r64_xmmm32, EVEX_Vcvttss2si_r64_xmmm32_sae],
    [VEX_Vcvttsd2si_r64_xmmm64, EVEX_Vcvttsd2si_r64_xmmm64_sae],
);
pub const TO_U64: Family = family(
    [INVALID, EVEX_Vcvttps2uqq_zmm_k1z_ymmm256b32_sae],
    [INVALID, EVEX_Vcvttpd2uqq_zmm_k1z_zmmm512b64_sae],
    [INVALID, EVEX_Vcvttss2usi_r64_xmmm32_sae],
    [INVALID, EVEX_Vcvttsd2usi_r64_xmmm64_sae],
);
/// From a float type to the other.
pub const RESIZE: Family = family(
    [VEX_Vcvtps2pd_ymm_xmmm128, EVEX_Vcvtps2pd_zmm_k1z_ymmm256b32_sae],
    [VEX_Vcvtpd2ps_xmm_ymmm256, EVEX_Vcvtpd2ps_ymm_k1z_zmmm512b64_er],
    [VEX_Vcvtss2sd_xmm_xmm_xmmm32, EVEX_Vcvtss2sd_xmm_k1z_xmm_xmmm32_sae],
    [VEX_Vcvtsd2ss_xmm_xmm_xmmm64, EVEX_Vcvtsd2ss_xmm_k1z_xmm_xmmm64_er],
);
pub const FROM_F16: Opcode = [VEX_Vcvtph2ps_ymm_xmmm128, EVEX_Vcvtph2ps_zmm_k1z_ymmm256_sae];
pub const FROM_ONE_F16: Opcode = [VEX_Vcvtph2ps_xmm_xmmm64, EVEX_Vcvtph2ps_xmm_k1z_xmmm64];
pub const TO_F16: Opcode = [VEX_Vcvtps2ph_xmmm128_ymm_imm8, EVEX_Vcvtps2ph_ymmm256_k1z_zmm_imm8_sae];
pub const TO_ONE_F16: Opcode = [VEX_Vcvtps2ph_xmmm64_xmm_imm8, EVEX_Vcvtps2ph_xmmm64_k1z_xmm_imm8];
pub const FROM_DWORD: Opcode = [VEX_Vmovd_xmm_rm32, EVEX_Vmovd_xmm_rm32];
pub const FROM_QWORD: Opcode = [VEX_Vmovq_xmm_rm64, EVEX_Vmovq_xmm_rm64];
pub const TO_DWORD: Opcode = [VEX_Vmovd_rm32_xmm, EVEX_Vmovd_rm32_xmm];
pub const TO_QWORD: Opcode = [VEX_Vmovq_rm64_xmm, EVEX_Vmovq_rm64_xmm];
pub const EXTRACT_DWORD: Opcode = [VEX_Vpextrd_rm32_xmm_imm8, EVEX_Vpextrd_rm32_xmm_imm8];
pub const EXTRACT_QWORD: Opcode = [VEX_Vpextrq_rm64_xmm_imm8, EVEX_Vpextrq_rm64_xmm_imm8];

// Moving lanes.

pub const BROADCAST: Family = vectors(
    [VEX_Vpbroadcastd_ymm_xmmm32, EVEX_Vpbroadcastd_zmm_k1z_xmmm32],
    [VEX_Vpbroadcastq_ymm_xmmm64, EVEX_Vpbroadcastq_zmm_k1z_xmmm64],
);
pub const BROADCAST_GENERAL: Family =
    vectors([INVALID, EVEX_Vpbroadcastd_zmm_k1z_r32], [INVALID, EVEX_Vpbroadcastq_zmm_k1z_r64]);
pub const PERMUTE: Family = vectors(
    [VEX_Vpermd_ymm_ymm_ymmm256, EVEX_Vpermd_zmm_k1z_zmm_zmmm512b32],
    [INVALID, EVEX_Vpermq_zmm_k1z_zmm_zmmm512b64],
);
pub const PERMUTE_QWORDS_BY: Opcode = [VEX_Vpermq_ymm_ymmm256_imm8, EVEX_Vpermq_zmm_k1z_zmmm512b64_imm8];
pub const SHUFFLE_BYTES: Opcode = [VEX_Vpshufb_ymm_ymm_ymmm256, EVEX_Vpshufb_zmm_k1z_zmm_zmmm512];
pub const SHUFFLE_DWORDS: Opcode = [VEX_Vpshufd_ymm_ymmm256_imm8, EVEX_Vpshufd_zmm_k1z_zmmm512b32_imm8];
pub const SHUFFLE_XMM: Opcode = [VEX_Vpshufd_xmm_xmmm128_imm8, EVEX_Vpshufd_xmm_k1z_xmmm128b32_imm8];
pub const SHUFFLE_PAIRS: Opcode = [VEX_Vshufps_ymm_ymm_ymmm256_imm8, EVEX_Vshufps_zmm_k1z_zmm_zmmm512b32_imm8];
pub const INTERLEAVE_LOW: Opcode = [VEX_Vpunpckldq_ymm_ymm_ymmm256, EVEX_Vpunpckldq_zmm_k1z_zmm_zmmm512b32];
pub const INTERLEAVE_HIGH: Opcode = [VEX_Vpunpckhdq_ymm_ymm_ymmm256, EVEX_Vpunpckhdq_zmm_k1z_zmm_zmmm512b32];
pub const EXTRACT_XMM: Opcode = [VEX_Vextracti128_xmmm128_ymm_imm8, EVEX_Vextracti32x4_xmmm128_k1z_zmm_imm8];
pub const EXTRACT_HALF: Opcode = [VEX_Vextracti128_xmmm128_ymm_imm8, EVEX_Vextracti64x4_ymmm256_k1z_zmm_imm8];
pub const INSERT_HALF: Opcode = [VEX_Vinserti128_ymm_ymm_xmmm128_imm8, EVEX_Vinserti64x4_zmm_k1z_zmm_ymmm256_imm8];
pub const INSERT_DWORD: Opcode = [VEX_Vpinsrd_xmm_xmm_rm32_imm8, EVEX_Vpinsrd_xmm_xmm_rm32_imm8];
pub const INSERT_QWORD: Opcode = [VEX_Vpinsrq_xmm_xmm_rm64_imm8, EVEX_Vpinsrq_xmm_xmm_rm64_imm8];
pub const INSERT_F32: Opcode = [VEX_Vinsertps_xmm_xmm_xmmm32_imm8, EVEX_Vinsertps_xmm_xmm_xmmm32_imm8];
pub const JOIN_QWORDS: Opcode = [VEX_Vpunpcklqdq_xmm_xmm_xmmm128, EVEX_Vpunpcklqdq_xmm_k1z_xmm_xmmm128b64];
pub const JOIN_XMMS: Opcode = [VEX_Vinserti128_ymm_ymm_xmmm128_imm8, EVEX_Vinserti32x4_ymm_k1z_ymm_xmmm128_imm8];
