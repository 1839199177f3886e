//! A linked program made ready to launch: its last errors found and its variables given memory.
//!
//! No machine code is made here. That waits for a kernel's first launch, which knows much more.

use std::sync::Arc;

use cranelift_entity::SecondaryMap;
use memmap2::MmapRaw;
use weftcl_ir::abi::SMALL_ALLOCATION;
use weftcl_ir::{Global, GlobalData, Module, Space, Span};

use crate::usage::Survey;
use crate::{Backend, Kernel};

/// The most local memory of one work-group.
pub const MAX_LOCAL_BYTES: u64 = 1 << 20;
/// The most private memory of one work-item, along its deepest chain of calls.
pub const MAX_PRIVATE_BYTES: u64 = 16 << 20;
/// The most memory in one program's global and constant variables.
pub const MAX_VARIABLE_BYTES: u64 = SMALL_ALLOCATION;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct BuildError {
    pub span: Span,
    pub message: String,
}

/// How much compiling a launch gets. The results of race-free kernels do not depend on it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tiering {
    /// Quick code first, and tuned code once a kernel has run long enough to repay it.
    #[default]
    Adaptive,
    /// Only quick code.
    Quick,
    /// Tuned code from the first launch.
    Tuned,
    /// Tuned code with a gang shape that the seed picks, good or bad. For testing the compiler.
    Shuffled(u64),
}

/// What the kernels of a program share.
pub(crate) struct Program {
    pub module: Module,
    pub backend: Backend,
    pub tiering: Tiering,
    /// Of the variables in global and constant memory.
    pub addresses: SecondaryMap<Global, u64>,
    storage: Option<MmapRaw>,
}

pub struct Executable {
    program: Arc<Program>,
    kernels: Vec<Arc<Kernel>>,
}

impl Executable {
    /// Fails for recursion, undefined symbols and exceeded limits in what the kernels reach.
    pub fn new(module: Module, backend: Backend, tiering: Tiering) -> Result<Self, Vec<BuildError>> {
        let mut survey = Survey::new(&module);
        let usages: Vec<_> = module.kernels().map(|(func, _)| (func, survey.kernel(func))).collect();
        survey.finish()?;
        let mut program = Program { module, backend, tiering, addresses: SecondaryMap::new(), storage: None };
        program.allocate_variables().map_err(|error| vec![error])?;
        let program = Arc::new(program);
        let kernels = usages.into_iter().map(|(func, usage)| Arc::new(Kernel::new(program.clone(), func, usage)));
        Ok(Self { kernels: kernels.collect(), program })
    }

    /// In source order.
    pub fn kernels(&self) -> &[Arc<Kernel>] {
        &self.kernels
    }

    /// The size of the program's variables in global memory.
    pub fn variable_bytes(&self) -> u64 {
        let variables = self.program.module.globals.values();
        variables.filter(|variable| variable.space == Space::Global).map(|variable| variable.size).sum()
    }
}

impl Program {
    fn allocate_variables(&mut self) -> Result<(), BuildError> {
        let stored =
            |(_, variable): &(Global, &GlobalData)| variable.space != Space::Local && variable.initial.is_some();
        let variables = || self.module.globals.iter().filter(stored);
        // Room for each variable's alignment wherever the mapping lands.
        let mut total = 0u64;
        for (_, variable) in variables() {
            total = total.saturating_add(variable.size).saturating_add(variable.align.into());
            if total > MAX_VARIABLE_BYTES {
                let message = format!(
                    "'{}' takes the program's variables past the limit of {MAX_VARIABLE_BYTES} bytes",
                    variable.name
                );
                return Err(BuildError { span: variable.span, message });
            }
        }
        if total == 0 {
            return Ok(());
        }
        // Small tables are read a whole vector at a time.
        let mut storage = memmap2::MmapMut::map_anon(total as usize + 128).map_err(|error| BuildError {
            span: Span::default(),
            message: format!("no memory for the program's {total} bytes of variables: {error}"),
        })?;
        let start = storage.as_ptr() as u64;
        let mut next = start;
        for (global, variable) in variables() {
            self.addresses[global] = next.next_multiple_of(variable.align.max(1).into());
            next = self.addresses[global] + variable.size;
        }
        for (global, variable) in variables() {
            let bytes = &mut storage[(self.addresses[global] - start) as usize..][..variable.size as usize];
            let initial = variable.initial.as_deref().unwrap_or_default();
            bytes[..initial.len()].copy_from_slice(initial);
            for relocation in &variable.relocations {
                let address = self.addresses[relocation.target].wrapping_add_signed(relocation.addend);
                bytes[relocation.offset as usize..][..8].copy_from_slice(&address.to_le_bytes());
            }
        }
        self.storage = Some(storage.into());
        Ok(())
    }
}
