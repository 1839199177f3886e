//! Kernels, and the checks that turn one with a grid and arguments into a command.

use std::sync::Arc;

use ir::abi::{NdRange, Printer};
use smallvec::SmallVec;

use crate::command::KernelLaunch;
use crate::memory::bytes_of;
use crate::printf::PrintBuffer;
use crate::{
    ArgumentKind, Buffer, Command, ErrorKind, Image, ImageAccess, KernelInfo, MAX_GROUP_SIZE, Plain, PrintSink, Result,
    Sampler, Space,
};

/// What is passed for a kernel's parameter. References to buffers, images and [`Plain`] values convert to it.
#[derive(Clone, Copy)]
pub enum Argument<'a> {
    /// A scalar, vector or struct.
    Bytes(&'a [u8]),
    /// A global or constant pointer to the start of a buffer.
    Buffer(&'a Buffer),
    /// A global or constant pointer to anywhere, or null, and the buffer to keep alive for it.
    Pointer(*const u8, Option<&'a Buffer>),
    /// A pointer to this many bytes of local memory.
    Local(usize),
    /// An image.
    Image(&'a Image),
    /// A sampler.
    Sampler(Sampler),
}

impl<'a> From<&'a Buffer> for Argument<'a> {
    fn from(buffer: &'a Buffer) -> Self {
        Self::Buffer(buffer)
    }
}

impl<'a> From<&'a Image> for Argument<'a> {
    fn from(image: &'a Image) -> Self {
        Self::Image(image)
    }
}

impl<'a, T: Plain> From<&'a T> for Argument<'a> {
    fn from(value: &'a T) -> Self {
        Self::Bytes(bytes_of(std::slice::from_ref(value)))
    }
}

/// The work-items of a launch, with one to three dimensions.
#[derive(Clone, Copy, Debug)]
pub struct Grid<'a> {
    /// How many there are.
    pub global: &'a [usize],
    /// How many are in a work-group, or `None` to leave that to the kernel.
    pub local: Option<&'a [usize]>,
    /// The first global id, or `None` for zeros.
    pub offset: Option<&'a [usize]>,
}

impl<'a> Grid<'a> {
    /// A grid with the default local size and no offset.
    pub fn new(global: &'a [usize]) -> Self {
        Self { global, local: None, offset: None }
    }

    /// Sets the local size.
    #[must_use]
    pub fn local(self, local: &'a [usize]) -> Self {
        Self { local: Some(local), ..self }
    }

    /// Sets the first global id.
    #[must_use]
    pub fn offset(self, offset: &'a [usize]) -> Self {
        Self { offset: Some(offset), ..self }
    }
}

fn padded(sizes: &[usize], rest: u64) -> [u64; 3] {
    std::array::from_fn(|dimension| sizes.get(dimension).map_or(rest, |&size| size as u64))
}

/// A kernel of an executable program, which it keeps alive. It holds no arguments, so threads can share it.
#[derive(Clone)]
pub struct Kernel {
    code: Arc<codegen::Kernel>,
    groups_may_synchronise: bool,
    sink: Option<PrintSink>,
}

impl Kernel {
    pub(crate) fn new(code: Arc<codegen::Kernel>, groups_may_synchronise: bool) -> Self {
        Self { code, groups_may_synchronise, sink: None }
    }

    /// The same kernel, with its `printf` text sent to `sink` in place of standard output.
    #[must_use]
    pub fn printing_to(self, sink: PrintSink) -> Self {
        Self { sink: Some(sink), ..self }
    }

    /// Its name in the source.
    pub fn name(&self) -> &str {
        self.code.name()
    }

    /// Its parameters and attributes.
    pub fn info(&self) -> &KernelInfo {
        self.code.info()
    }

    /// The local memory that its own variables take.
    pub fn local_bytes(&self) -> u64 {
        self.code.local_bytes()
    }

    /// The private memory that a work-item takes.
    pub fn private_bytes(&self) -> u64 {
        self.code.private_bytes()
    }

    /// The most work-items in one of its groups.
    pub fn max_group_size(&self) -> u64 {
        self.code.max_group_size()
    }

    /// The local size that a launch of `grid` has.
    pub fn local_size(&self, grid: &Grid<'_>) -> Result<[u64; 3]> {
        self.range(grid).map(|range| range.local)
    }

    /// The command that runs the kernel. The arguments are copied now. An empty grid runs nothing.
    pub fn launch(&self, grid: &Grid<'_>, arguments: &[Argument<'_>]) -> Result<Command> {
        let range = self.range(grid)?;
        let parameters = &self.info().arguments;
        if arguments.len() != parameters.len() {
            let message = format!("{} takes {} arguments, not {}", self.name(), parameters.len(), arguments.len());
            return Err(ErrorKind::Argument.because(message));
        }
        let mut buffers = SmallVec::new();
        let mut lowered = SmallVec::<[_; 8]>::with_capacity(arguments.len());
        for (index, &argument) in arguments.iter().enumerate() {
            self.check_argument(index, argument)?;
            let (argument, buffer) = lower(argument);
            lowered.push(argument);
            buffers.extend(buffer.cloned());
        }
        if range.global.contains(&0) {
            return Ok(Command::nothing());
        }
        let output = self.code.prints().then(|| Arc::new(PrintBuffer::new(self.sink.clone())));
        let launch = self.code.prepare(range, &lowered, output.clone().map(|output| output as Arc<dyn Printer>))?;
        Ok(Command::launch(KernelLaunch { launch, output, in_order: self.groups_may_synchronise, _buffers: buffers }))
    }

    /// Checks that `argument` suits the parameter at `index`.
    pub fn check_argument(&self, index: usize, argument: Argument<'_>) -> Result<()> {
        let refuse =
            |kind: ErrorKind, reason: &str| Err(kind.because(format!("argument {index} of {} {reason}", self.name())));
        let Some(parameter) = self.info().arguments.get(index) else {
            return refuse(ErrorKind::Argument, "does not exist");
        };
        let sized = |size: u64, bytes: &[u8]| match bytes.len() {
            given if given as u64 == size => Ok(()),
            given => {
                refuse(ErrorKind::ArgumentSize, &format!("takes {size} bytes ({}), not {given}", parameter.type_name))
            }
        };
        match (parameter.kind, argument) {
            (ArgumentKind::Value { size }, Argument::Bytes(bytes)) => sized(size.into(), bytes),
            (ArgumentKind::Aggregate { size, .. }, Argument::Bytes(bytes)) => sized(size, bytes),
            (ArgumentKind::Pointer(Space::Local), Argument::Local(_)) => Ok(()),
            (ArgumentKind::Pointer(space), Argument::Buffer(_) | Argument::Pointer(..)) if space != Space::Local => {
                Ok(())
            }
            (ArgumentKind::Image(_, ImageAccess::WriteOnly | ImageAccess::ReadWrite), Argument::Image(image))
                if !image.format().is_writable() =>
            {
                refuse(ErrorKind::Argument, "is written, and kernels can only read the image's format")
            }
            (ArgumentKind::Image(kind, _), Argument::Image(image)) if image.kind() == kind => Ok(()),
            (ArgumentKind::Sampler, Argument::Sampler(_)) => Ok(()),
            _ => refuse(ErrorKind::Argument, &format!("was given something other than its {}", parameter.type_name)),
        }
    }

    fn range(&self, grid: &Grid<'_>) -> Result<NdRange> {
        let dimensions = grid.global.len();
        let agrees = |sizes: Option<&[usize]>| sizes.is_none_or(|sizes| sizes.len() == dimensions);
        if !(1..=3).contains(&dimensions) || !agrees(grid.local) || !agrees(grid.offset) {
            return Err(ErrorKind::Dimensions.because("a grid has one, two or three dimensions throughout"));
        }
        let (global, offset) = (padded(grid.global, 1), padded(grid.offset.unwrap_or_default(), 0));
        if global.into_iter().try_fold(1, u64::checked_mul).is_none() {
            return Err(
                ErrorKind::GlobalSize.because(format!("a global size of {global:?} is 2^64 work-items or more"))
            );
        }
        if (0..3).any(|dimension| offset[dimension].checked_add(global[dimension]).is_none()) {
            return Err(ErrorKind::GlobalOffset.because(format!("global ids overflow from an offset of {offset:?}")));
        }
        let required = self.info().required_local_size.map(|size| size.map(u64::from));
        let given = grid.local.map(|local| padded(local, 1));
        let local = given.or(required).unwrap_or_else(|| self.code.default_local_size(global.map(|size| size.max(1))));
        let refuse = |kind: ErrorKind, reason: String| {
            Err(kind.because(format!("{} cannot have a local size of {local:?}: {reason}", self.name())))
        };
        if let Some(required) = required.filter(|&required| required != local) {
            return refuse(ErrorKind::GroupSize, format!("it requires {required:?}"));
        }
        if local.iter().any(|&size| size > MAX_GROUP_SIZE.into()) {
            return refuse(ErrorKind::ItemSize, format!("the most in any dimension is {MAX_GROUP_SIZE}"));
        }
        if !(1..=self.max_group_size()).contains(&local.iter().product()) {
            return refuse(ErrorKind::GroupSize, format!("its groups have 1 to {} work-items", self.max_group_size()));
        }
        if self.info().uniform_groups && (0..3).any(|dimension| !global[dimension].is_multiple_of(local[dimension])) {
            return refuse(ErrorKind::GroupSize, format!("that does not divide the global size {global:?}"));
        }
        Ok(NdRange { dimensions: dimensions as u32, offset, global, local })
    }
}

/// What the code generator takes, and the buffer that must outlive the launch.
fn lower(argument: Argument<'_>) -> (codegen::Argument<'_>, Option<&Buffer>) {
    use codegen::Argument as Lowered;
    match argument {
        Argument::Bytes(bytes) => (Lowered::Bytes(bytes), None),
        Argument::Buffer(buffer) => {
            (Lowered::Buffer { address: buffer.address() as u64, size: buffer.size() as u64 }, Some(buffer))
        }
        Argument::Pointer(address, _) if address.is_null() => (Lowered::Buffer { address: 0, size: 0 }, None),
        Argument::Pointer(address, buffer) => (Lowered::Pointer(address as u64), buffer),
        Argument::Local(bytes) => (Lowered::Local(bytes as u64), None),
        Argument::Image(image) => (Lowered::Image(image.descriptor()), Some(image.buffer())),
        Argument::Sampler(sampler) => (Lowered::Sampler(sampler.bits()), None),
    }
}
