//! Programs: compiling, linking, and finding kernels. Every error in the source is reported here; machine code is
//! made later, when a kernel is launched.

use std::collections::HashMap;
use std::sync::Arc;

use builtins::Builtins;
use clc_frontend::{OptionError, Options, Output};
use codegen::{Backend, BuildError, Executable};
use ir::{Module, Op};

use crate::error::contain;
use crate::{Device, ErrorKind, Header, Kernel, Result};

/// What logs call the source.
const SOURCE_NAME: &str = "program.cl";

/// How far a program has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProgramKind {
    /// One compiled source.
    Object = 0,
    /// Objects gathered for a later link.
    Library = 1,
    /// Linked, with kernels to launch.
    Executable = 2,
}

/// One source, in a form that compiles again without its headers.
pub(crate) struct Unit {
    pub(crate) options: String,
    pub(crate) preprocessed: Vec<u8>,
    /// Kept by objects, so that linking need not compile them again.
    pub(crate) module: Option<Module>,
}

/// A program's sources in the form that can be stored and linked.
#[derive(Clone)]
pub struct Binary {
    pub(crate) kind: ProgramKind,
    pub(crate) units: Vec<Arc<Unit>>,
}

impl Binary {
    /// How far its program had come.
    pub fn kind(&self) -> ProgramKind {
        self.kind
    }
}

/// The result of a successful compilation or link. It runs on any partition of the device that it was built for.
pub struct Program {
    binary: Binary,
    log: String,
    kernels: Vec<Kernel>,
    indices: HashMap<String, usize>,
    variable_bytes: u64,
}

impl Program {
    /// Compiles and links one source. An error's message is the build log.
    pub fn build(device: &Device, source: impl AsRef<[u8]>, options: &str) -> Result<Self> {
        on_compiler_stack(|| {
            let (unit, module, log) = compile_source(source.as_ref(), &[], options)?;
            Self::executable(device, vec![Arc::new(unit)], vec![module], log)
        })
    }

    /// Compiles one source to an object.
    pub fn compile(source: impl AsRef<[u8]>, headers: &[Header<'_>], options: &str) -> Result<Self> {
        on_compiler_stack(|| {
            let (unit, module, log) = compile_source(source.as_ref(), headers, options)?;
            Ok(Self::unlinked(ProgramKind::Object, vec![Arc::new(Unit { module: Some(module), ..unit })], log))
        })
    }

    /// Links binaries into an executable, or with `-create-library` into a library.
    pub fn link(device: &Device, inputs: &[&Binary], options: &str) -> Result<Self> {
        let options = Options::parse_link(options).map_err(bad_options)?;
        let units: Vec<_> = inputs.iter().flat_map(|input| input.units.iter().cloned()).collect();
        on_compiler_stack(|| {
            let modules = units.iter().map(|unit| unit.module()).collect::<Result<Vec<_>>>()?;
            if options.create_library {
                link_modules(modules, "")?;
                Ok(Self::unlinked(ProgramKind::Library, units, String::new()))
            } else {
                Self::executable(device, units, modules, String::new())
            }
        })
    }

    /// Checks the options of [`Self::build`] and [`Self::compile`].
    pub fn check_options(options: &str) -> Result<()> {
        compile_options(options).map(drop)
    }

    fn unlinked(kind: ProgramKind, units: Vec<Arc<Unit>>, log: String) -> Self {
        Self { binary: Binary { kind, units }, log, kernels: Vec::new(), indices: HashMap::new(), variable_bytes: 0 }
    }

    fn executable(device: &Device, units: Vec<Arc<Unit>>, modules: Vec<Module>, log: String) -> Result<Self> {
        let mut module = link_modules(modules, &log)?;
        builtins::resolve(&mut module);
        let (files, synchronises) = (module.files.clone(), groups_may_synchronise(&module));
        let executable = Executable::new(module, device.backend(), device.settings().tiering).map_err(|errors| {
            let lines = errors.iter().map(|error| describe(error, &files));
            ErrorKind::Build.because(lines.fold(log.clone(), |log, line| log + &line))
        })?;
        let kernels: Vec<_> = executable.kernels().iter().map(|code| Kernel::new(code.clone(), synchronises)).collect();
        let indices = kernels.iter().map(|kernel| kernel.name().to_owned()).zip(0..).collect();
        let binary = Binary { kind: ProgramKind::Executable, units };
        Ok(Self { binary, log, kernels, indices, variable_bytes: executable.variable_bytes() })
    }

    /// What to store, or to link with others.
    pub fn binary(&self) -> &Binary {
        &self.binary
    }

    /// The compiler's warnings.
    pub fn log(&self) -> &str {
        &self.log
    }

    /// An executable's kernels, in source order.
    pub fn kernels(&self) -> &[Kernel] {
        &self.kernels
    }

    /// The kernel of this name.
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let kernel = self.indices.get(name).map(|&index| self.kernels[index].clone());
        kernel.ok_or_else(|| ErrorKind::KernelName.because(format!("the program has no kernel named {name:?}")))
    }

    /// The size of its program-scope variables.
    pub fn variable_bytes(&self) -> u64 {
        self.variable_bytes
    }
}

impl Unit {
    fn module(&self) -> Result<Module> {
        if let Some(module) = &self.module {
            return Ok(module.clone());
        }
        let output =
            clc_frontend::compile_preprocessed(&self.preprocessed, &compile_options(&self.options)?, &Builtins);
        output.module.ok_or_else(|| ErrorKind::Build.because(output.log))
    }
}

fn on_compiler_stack(work: impl FnOnce() -> Result<Program>) -> Result<Program> {
    codegen::on_compiler_stack(|| contain(work))
        .map_err(|error| ErrorKind::OutOfMemory.because(format!("there is no memory for the compiler: {error}")))?
}

fn bad_options(error: OptionError) -> crate::Error {
    ErrorKind::Options.because(format!("error: {error}\n"))
}

fn compile_options(text: &str) -> Result<Options> {
    let mut options = Options::parse_compile(text).map_err(bad_options)?;
    options.has_fma = Backend::has_fma();
    Ok(options)
}

fn compile_source(source: &[u8], headers: &[Header<'_>], options: &str) -> Result<(Unit, Module, String)> {
    match clc_frontend::compile(SOURCE_NAME, source, headers, &compile_options(options)?, &Builtins) {
        Output { module: Some(module), log, preprocessed } => {
            Ok((Unit { options: options.to_owned(), preprocessed, module: None }, module, log))
        }
        Output { log, .. } => Err(ErrorKind::Build.because(log)),
    }
}

fn link_modules(modules: Vec<Module>, log: &str) -> Result<Module> {
    ir::link(modules).map_err(|error| ErrorKind::Build.because(format!("{log}error: {error}\n")))
}

fn describe(BuildError { span, message }: &BuildError, files: &[String]) -> String {
    match files.get(usize::from(span.file)) {
        Some(file) if span.line != 0 => format!("{file}:{}:{}: error: {message}\n", span.line, span.column),
        _ => format!("error: {message}\n"),
    }
}

/// Whether a work-group could wait for an earlier one, which takes an atomic or a volatile read.
fn groups_may_synchronise(module: &Module) -> bool {
    let mut instructions = module.functions.values().flat_map(|function| function.values.values());
    instructions.any(|instruction| match instruction.op {
        Op::Atomic(_, access) | Op::CompareSwap(access) => access.space != ir::Space::Local,
        Op::Load(access) => access.volatile && access.space != ir::Space::Local,
        _ => false,
    })
}
