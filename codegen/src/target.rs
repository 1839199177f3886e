//! The choice of back end, and the facts about it that the shared stages use.

use std::fmt;
use std::str::FromStr;

/// What runs kernels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Backend {
    /// The slow reference: unoptimised IR, one work-item at a time.
    Interpreter,
    Cranelift,
    Avx2,
    Avx512,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BackendError {
    #[error("WEFTCL_BACKEND={0:?} names no back end; use cranelift, avx2, avx512 or interpreter")]
    Unknown(String),
    #[error("WEFTCL_BACKEND={0} needs instructions that this CPU lacks; the best it can run is {best}", best = Backend::best())]
    Unsupported(Backend),
}

impl Backend {
    /// Slowest first.
    pub const ALL: [Self; 4] = [Self::Interpreter, Self::Cranelift, Self::Avx2, Self::Avx512];

    /// The one that `WEFTCL_BACKEND` names, or the best for this CPU if that is unset or empty.
    pub fn from_environment() -> Result<Self, BackendError> {
        match std::env::var_os("WEFTCL_BACKEND") {
            Some(name) if !name.is_empty() => name.to_string_lossy().parse(),
            _ => Ok(Self::best()),
        }
    }

    /// Those that this CPU can run, slowest first.
    pub fn available() -> impl Iterator<Item = Self> {
        Self::ALL.into_iter().filter(|backend| backend.is_available())
    }

    pub fn best() -> Self {
        Self::available().last().unwrap_or(Self::Cranelift)
    }

    pub const fn name(self) -> &'static str {
        match self {
            Self::Interpreter => "interpreter",
            Self::Cranelift => "cranelift",
            Self::Avx2 => "avx2",
            Self::Avx512 => "avx512",
        }
    }

    /// How many 32-bit lanes a vector register has.
    pub const fn lanes(self) -> u8 {
        match self {
            Self::Interpreter | Self::Cranelift => 4,
            Self::Avx2 => 8,
            Self::Avx512 => 16,
        }
    }

    pub const fn vector_registers(self) -> u32 {
        if matches!(self, Self::Avx512) || cfg!(target_arch = "aarch64") { 32 } else { 16 }
    }

    /// Whether masks have registers of their own, which also makes masked instructions as cheap as plain ones.
    pub const fn has_mask_registers(self) -> bool {
        matches!(self, Self::Avx512)
    }

    /// Whether this CPU multiplies and adds with one rounding. The back ends agree, so their results do.
    pub fn has_fma() -> bool {
        #[cfg(target_arch = "x86_64")]
        return is_x86_feature_detected!("fma");
        #[cfg(not(target_arch = "x86_64"))]
        return true;
    }

    fn is_available(self) -> bool {
        match self {
            Self::Interpreter | Self::Cranelift => true,
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => {
                is_x86_feature_detected!("avx2")
                    && is_x86_feature_detected!("fma")
                    && is_x86_feature_detected!("f16c")
                    && is_x86_feature_detected!("bmi1")
                    && is_x86_feature_detected!("bmi2")
                    && is_x86_feature_detected!("lzcnt")
                    && is_x86_feature_detected!("popcnt")
            }
            #[cfg(target_arch = "x86_64")]
            Self::Avx512 => {
                Self::Avx2.is_available()
                    && is_x86_feature_detected!("avx512f")
                    && is_x86_feature_detected!("avx512bw")
                    && is_x86_feature_detected!("avx512cd")
                    && is_x86_feature_detected!("avx512dq")
                    && is_x86_feature_detected!("avx512vl")
            }
            #[cfg(not(target_arch = "x86_64"))]
            Self::Avx2 | Self::Avx512 => false,
        }
    }
}

impl FromStr for Backend {
    type Err = BackendError;

    fn from_str(name: &str) -> Result<Self, BackendError> {
        match Self::ALL.into_iter().find(|backend| backend.name() == name) {
            Some(backend) if backend.is_available() => Ok(backend),
            Some(backend) => Err(BackendError::Unsupported(backend)),
            None => Err(BackendError::Unknown(name.to_owned())),
        }
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}
