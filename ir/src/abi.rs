//! Layouts and limits that kernels and their host agree on.

/// The most work-items in a group.
pub const MAX_GROUP_SIZE: u32 = 4096;

/// The allocation size up to which 32-bit offsets serve: see [`crate::BinaryOp::PtrOffset`].
pub const SMALL_ALLOCATION: u64 = 1 << 30;

/// The work-items of a launch. Unused dimensions have offset 0 and sizes 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NdRange {
    pub dimensions: u32,
    pub offset: [u64; 3],
    pub global: [u64; 3],
    /// Need not divide `global`: the last group of a dimension is then smaller.
    pub local: [u64; 3],
}

impl NdRange {
    /// Whether every group has the size `local`.
    pub fn is_uniform(&self) -> bool {
        self.global.iter().zip(self.local).all(|(global, local)| global.is_multiple_of(local))
    }

    pub fn group_counts(&self) -> [u64; 3] {
        std::array::from_fn(|dimension| self.global[dimension].div_ceil(self.local[dimension]))
    }
}

/// What an image argument points to. Sizes that the image does not have are 1.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageDescriptor {
    /// A `cl_channel_order`. Kernels are compiled for one value of this field and the next.
    pub channel_order: u32,
    /// A `cl_channel_type`.
    pub channel_type: u32,
    pub data: u64,
    pub width: u32,
    pub height: u32,
    pub depth: u32,
    pub array_size: u32,
    pub row_pitch: u64,
    /// Between the slices of a 3D image, or the layers of an array.
    pub slice_pitch: u64,
}

/// The bits of a sampler: at most one from each group.
pub mod sampler {
    pub const NORMALIZED_COORDS: u32 = 0x1;

    pub const ADDRESS_CLAMP_TO_EDGE: u32 = 0x2;
    pub const ADDRESS_CLAMP: u32 = 0x4;
    pub const ADDRESS_REPEAT: u32 = 0x6;
    pub const ADDRESS_MIRRORED_REPEAT: u32 = 0x8;

    pub const FILTER_NEAREST: u32 = 0x10;
    pub const FILTER_LINEAR: u32 = 0x20;
}

/// The header of one argument of [`crate::Op::Printf`].
///
/// The arguments are a run of 64-bit words: for each, this header and then a word per lane with the lane's bits
/// zero-extended. A zero word ends the run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PrintArgument {
    pub lanes: u8,
    pub lane_bytes: u8,
    pub is_float: bool,
}

impl PrintArgument {
    pub const fn to_word(self) -> u64 {
        self.lanes as u64 | (self.lane_bytes as u64) << 8 | (self.is_float as u64) << 16
    }

    pub const fn from_word(word: u64) -> Self {
        Self { lanes: word as u8, lane_bytes: (word >> 8) as u8, is_float: word >> 16 & 1 != 0 }
    }
}

/// Receives a launch's [`crate::Op::Printf`] instructions, from any thread.
pub trait Printer: Send + Sync {
    /// Returns what the instruction gives.
    ///
    /// # Safety
    /// `format` and any string among the arguments end in a zero byte; `arguments` is laid out as
    /// [`PrintArgument`] says.
    unsafe fn print(&self, format: *const u8, arguments: *const u64) -> i32;
}
