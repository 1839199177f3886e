//! The `weftcl` command: runs programs on the driver, describes the device, and checks kernel files.

mod launch;

use std::error::Error;
use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use weftcl_runtime::{Backend, Device, Program, VERSION};

/// An OpenCL driver for CPUs.
#[derive(Parser)]
#[command(name = "weftcl", version, after_help = ENVIRONMENT)]
struct Arguments {
    #[command(subcommand)]
    action: Action,
}

const ENVIRONMENT: &str = "Environment:
  WEFTCL_BACKEND      cranelift, avx2, avx512 or interpreter [default: the best for this CPU]
  WEFTCL_THREADS      How many threads work at once [default: as affinity and CPU quota allow]
  WEFTCL_DEVICE_TYPE  cpu, or gpu for programs that accept nothing else
  WEFTCL_LOG          errors, to explain failed calls on standard error
  WEFTCL_LIBRARY      The path of libweftcl.so [default: beside this command, or in ../lib]";

#[derive(Subcommand)]
enum Action {
    /// Run a program with weftcl as its only OpenCL driver, and exit as it does
    Run {
        /// The program and its arguments
        #[arg(required = true, trailing_var_arg = true)]
        command: Vec<OsString>,
    },
    /// Show the device and the back end chosen for it
    Info {
        /// Only list the compiling back ends that this CPU can run, one a line
        #[arg(long)]
        backends: bool,
    },
    /// Build an OpenCL C file, and show its log and its kernels
    Build {
        file: PathBuf,
        /// Build options, such as -DWIDTH=4 or -cl-std=CL3.0
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        options: Vec<String>,
    },
}

type Outcome = Result<ExitCode, Box<dyn Error>>;

fn main() -> ExitCode {
    perform(Arguments::parse().action).unwrap_or_else(|error| {
        eprintln!("weftcl: {error}");
        ExitCode::FAILURE
    })
}

fn perform(action: Action) -> Outcome {
    // Bad settings are explained here, because most programs would only say that they found no device.
    let device = Device::from_environment()?;
    match action {
        Action::Run { command } => launch::run(&command),
        Action::Info { backends: true } => print(&compiling_backends().join("\n")),
        Action::Info { backends: false } => print(&describe(&device)),
        Action::Build { file, options } => build(&device, &file, &options),
    }
}

/// A reader that stops early, as `head` does, is no error.
fn print(text: &str) -> Outcome {
    match writeln!(std::io::stdout(), "{text}") {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(ExitCode::SUCCESS),
    }
}

fn compiling_backends() -> Vec<&'static str> {
    Backend::available().filter(|&backend| backend != Backend::Interpreter).map(Backend::name).collect()
}

fn describe(device: &Device) -> String {
    let library = launch::find_library().map_or_else(|error| error, |path| path.display().to_string());
    let rows = [
        ("Platform", format!("weftcl {VERSION}")),
        ("Device", device.name().to_owned()),
        ("Compute units", device.compute_units().to_string()),
        ("Memory", format!("{} MiB", device.memory_bytes() >> 20)),
        ("Back end", device.backend().to_string()),
        ("Available", compiling_backends().join(", ")),
        ("Library", library),
    ];
    rows.map(|(label, value)| format!("{label:15}{value}")).join("\n")
}

fn build(device: &Device, file: &Path, options: &[String]) -> Outcome {
    let text = std::fs::read(file).map_err(|error| format!("cannot read {}: {error}", file.display()))?;
    let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let beside = format!("-I{}", folder.display());
    let words: Vec<_> = [&beside].into_iter().chain(options).map(|word| escape(word)).collect();
    let options = words.join(" ");
    Program::check_options(&options)?;

    // The line directive puts the file's name in the log.
    let name = file.to_string_lossy().replace('\\', "\\\\").replace('"', "\\\"").replace(['\n', '\r'], " ");
    match Program::build(device, [format!("#line 1 \"{name}\"\n").as_bytes(), &text].concat(), &options) {
        Ok(program) => {
            eprint!("{}", program.log());
            let signatures = program.kernels().iter().map(|kernel| {
                let arguments = kernel.info().arguments.iter().map(|it| format!("{} {}", it.type_name, it.name));
                format!("{}({})", kernel.name(), arguments.collect::<Vec<_>>().join(", "))
            });
            print(&signatures.collect::<Vec<_>>().join("\n"))
        }
        Err(log) => {
            eprintln!("{}", log.to_string().trim_end());
            Ok(ExitCode::FAILURE)
        }
    }
}

/// Keeps a shell's word in one piece within an OpenCL option string.
fn escape(word: &str) -> String {
    format!("\"{}\"", word.replace('"', "\\\""))
}
