//! A launch's arguments and sizes, captured as the 64-bit words that compiled code reads.

use std::sync::Arc;

use smallvec::SmallVec;
use weftcl_ir::abi::{ImageDescriptor, NdRange, Printer};
use weftcl_ir::{ArgumentKind, Query};

use super::LaunchError;
use crate::{Kernel, MAX_LOCAL_BYTES};

/// The alignment of the widest vector type.
const LOCAL_ALIGN: u64 = 128;

#[derive(Clone, Copy, Debug)]
pub enum Argument<'a> {
    /// A scalar, vector, struct or union.
    Bytes(&'a [u8]),
    /// A pointer through which the kernel reaches `size` bytes from `address`. Null is two zeros.
    Buffer {
        address: u64,
        size: u64,
    },
    /// A pointer into memory of unknown extent.
    Pointer(u64),
    /// This many bytes of local memory.
    Local(u64),
    Image(ImageDescriptor),
    Sampler(u32),
}

/// Where things lie among the words.
pub(crate) mod word {
    use super::Query;

    pub const DIMENSIONS: usize = 12;
    /// The address of an `Arc<dyn Printer>`.
    pub const PRINTER: usize = 13;
    /// From here on, a word for each lane of each parameter. One for local memory holds its offset in the arena.
    pub const PARAMS: usize = 14;

    /// For the queries that have one answer in a whole launch.
    pub fn of_query(query: Query, dimension: u8) -> Option<usize> {
        let first = match query {
            Query::GlobalOffset => 0,
            Query::GlobalSize => 3,
            Query::EnqueuedLocalSize => 6,
            Query::GroupCount => 9,
            Query::Dimensions => return Some(DIMENSIONS),
            Query::GlobalId | Query::LocalId | Query::GroupId | Query::LocalSize => return None,
        };
        Some(first + usize::from(dimension))
    }
}

pub(crate) struct Captured {
    pub words: SmallVec<[u64; 28]>,
    /// Boxed so that a word can point at it.
    #[allow(clippy::redundant_allocation)]
    pub printer: Option<Box<Arc<dyn Printer>>>,
    /// The structs and image descriptors that words point at.
    _pointees: Vec<Box<[u64]>>,
}

impl Captured {
    pub fn new(
        kernel: &Kernel,
        range: &NdRange,
        arguments: &[Argument<'_>],
        printer: Option<Arc<dyn Printer>>,
    ) -> Result<Self, LaunchError> {
        let printer = printer.map(Box::new);
        let mut words = SmallVec::new();
        for sizes in [range.offset, range.global, range.local, range.group_counts()] {
            words.extend_from_slice(&sizes);
        }
        words.push(range.dimensions.into());
        words.push(printer.as_deref().map_or(0, |printer| std::ptr::from_ref(printer) as u64));

        let mut pointees = Vec::new();
        let mut keep = |pointee: Box<[u64]>| pointees.push_mut(pointee).as_ptr() as u64;
        let mut local_end = kernel.local_bytes();
        let mut local_bytes = local_end;
        let params = kernel.function().params.iter().zip(&kernel.info().arguments);
        for ((ty, info), argument) in params.zip(arguments) {
            match *argument {
                Argument::Bytes(bytes) if matches!(info.kind, ArgumentKind::Aggregate { .. }) => {
                    words.push(keep(bytes.chunks(8).map(little_endian).collect()));
                }
                Argument::Bytes(bytes) => {
                    words.extend(bytes.chunks(ty.scalar.bytes() as usize).take(ty.lanes.into()).map(little_endian));
                }
                Argument::Buffer { address, .. } | Argument::Pointer(address) => words.push(address),
                Argument::Local(size) => {
                    local_bytes = local_bytes.saturating_add(size);
                    if local_bytes > MAX_LOCAL_BYTES {
                        return Err(LaunchError::OutOfResources(format!(
                            "argument '{}' takes kernel '{}' past the {MAX_LOCAL_BYTES} bytes of local memory",
                            info.name,
                            kernel.name()
                        )));
                    }
                    let offset = local_end.next_multiple_of(LOCAL_ALIGN);
                    local_end = offset + size;
                    words.push(offset);
                }
                Argument::Image(image) => {
                    // SAFETY: the descriptor is integers without padding, and `transmute` checks its size.
                    let image: [u64; 6] = unsafe { std::mem::transmute(image) };
                    words.push(keep(image.into()));
                }
                Argument::Sampler(bits) => words.push(bits.into()),
            }
        }
        Ok(Self { words, printer, _pointees: pointees })
    }
}

fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
}
