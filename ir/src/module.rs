//! Modules: functions, global variables, and what a host needs to know about kernels.

use cranelift_entity::{PrimaryMap, entity_impl};
use serde::{Deserialize, Serialize};

use crate::{Function, Space, Span};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Func(u32);
entity_impl!(Func, "fn");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Global(u32);
entity_impl!(Global, "global");

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Module {
    pub functions: PrimaryMap<Func, Function>,
    pub globals: PrimaryMap<Global, GlobalData>,
    /// The names of source files, for [`Span`].
    pub files: Vec<String>,
}

impl Module {
    /// The defined kernels, in source order.
    pub fn kernels(&self) -> impl Iterator<Item = (Func, &Function)> {
        self.functions.iter().filter(|(_, function)| function.kernel.is_some() && function.is_defined())
    }
}

/// How a name is matched between modules. Declarations are `External`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Linkage {
    /// At most one module defines it.
    #[default]
    External,
    /// Several modules may define it. An `External` definition wins, else the first.
    Weak,
    /// Not matched by name.
    Internal,
}

/// A variable outside functions: one for the program in `Global` and `Constant` space, and one for each work-group
/// in `Local` space.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GlobalData {
    pub name: String,
    pub linkage: Linkage,
    pub space: Space,
    pub size: u64,
    pub align: u32,
    /// The first bytes; the rest are zero, or anything in `Local` space. `None` in a declaration.
    pub initial: Option<Vec<u8>>,
    pub relocations: Vec<Relocation>,
    pub span: Span,
}

/// The eight bytes at `offset` start as the address of `target` plus `addend`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Relocation {
    pub offset: u64,
    pub target: Global,
    pub addend: i64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct KernelInfo {
    /// One for each parameter.
    pub arguments: Vec<ArgumentInfo>,
    pub required_local_size: Option<[u32; 3]>,
    /// The source's attributes, as the host reports them.
    pub attributes: String,
    /// Whether the global size must be a multiple of the local size.
    pub uniform_groups: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ArgumentInfo {
    pub name: String,
    /// As the host reports it.
    pub type_name: String,
    pub kind: ArgumentKind,
    pub is_const: bool,
    pub is_restrict: bool,
    pub is_volatile: bool,
}

/// What the host passes, and what the parameter then holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ArgumentKind {
    /// A scalar or vector of `size` bytes, of which the parameter's type takes the first.
    Value { size: u32 },
    /// A struct or union. The parameter is the address of bytes that the kernel must not change.
    Aggregate { size: u64, align: u32 },
    /// An address in `Global`, `Constant` or `Local` space.
    Pointer(Space),
    /// The address of an [`crate::abi::ImageDescriptor`] in `Constant` space.
    Image(ImageKind, ImageAccess),
    /// An `I32` of the bits in [`crate::abi::sampler`].
    Sampler,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ImageKind {
    Image1d,
    Image1dBuffer,
    Image1dArray,
    Image2d,
    Image2dArray,
    Image2dDepth,
    Image2dArrayDepth,
    Image3d,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ImageAccess {
    ReadOnly,
    WriteOnly,
    ReadWrite,
}
