//! Holds each math function to its error limit, on edge values and seeded arguments, on every back end.
//!
//! `WEFTCL_MATH_SAMPLES` sets the number of seeded arguments. With `--nocapture` each test prints its largest error.

mod formats;
mod functions;

use std::error::Error;
use std::f64::consts::FRAC_PI_2;

use fastrand::Rng;
use libtest_mimic::{Arguments, Trial};
use weftcl_runtime::{Backend, Buffer, Device, Grid, Program, Queue};

use formats::Format;
use functions::Function;

type Result<T, E = Box<dyn Error>> = std::result::Result<T, E>;

const DEFAULT_SAMPLES: usize = 2000;

/// What the `f64` references may be off by, in ulps of a double.
const REFERENCE_ERROR: f64 = 1.0;

const KERNEL: &str = "
    #pragma OPENCL EXTENSION cl_khr_fp16 : enable
    kernel void evaluate(global const double2 *arguments, global double *results) {
        T x = arguments[get_global_id(0)].x, y = arguments[get_global_id(0)].y, second;
        int n = convert_int_sat(y), whole;
        results[get_global_id(0)] = EXPRESSION;
    }";

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Precise,
    HalfPrefixed,
    Relaxed,
}

struct Test {
    function: &'static Function,
    format: Format,
    mode: Mode,
    samples: usize,
}

impl Test {
    fn argument(&self, random: &mut Rng) -> f64 {
        let Function { range, .. } = self.function;
        let kind = if self.mode == Mode::Relaxed { 0 } else { random.u8(..5) };
        self.format.round(match kind {
            0 => range.start + random.f64() * (range.end - range.start),
            1 => self.format.with_bits(random.u64(..)),
            2 => (random.f64() * 16.0 - 8.0).exp2(),
            3 => -(random.f64() * 16.0 - 8.0).exp2(),
            _ => {
                let landmark = f64::from(random.i8(..)) * if random.bool() { 0.5 } else { FRAC_PI_2 };
                landmark + f64::from(random.i8(-4..=4)) * self.format.ulp(landmark)
            }
        })
    }

    fn arguments(&self) -> Vec<[f64; 2]> {
        let edges = if self.mode == Mode::Relaxed { Vec::new() } else { self.format.edges() };
        let mut arguments: Vec<_> = edges.iter().flat_map(|&x| edges.iter().map(move |&y| [x, y])).collect();
        let random = &mut Rng::with_seed(1);
        arguments.extend((0..self.samples).map(|index| {
            let x = self.argument(random);
            // Powers are hardest where x^y is near the ends of the type's range.
            let extreme = (random.f64() * 2.4 - 1.2) * f64::from(self.format.bias()) / x.abs().log2();
            let is_extreme = self.mode != Mode::Relaxed && index % 3 == 0;
            [x, if is_extreme { self.format.round(extreme) } else { self.argument(random) }]
        }));
        arguments
    }

    fn evaluate(&self, backend: Backend, arguments: &[[f64; 2]]) -> Result<Vec<f64>> {
        let device = Device::with_backend(backend);
        let source =
            format!("#define T {}\n#define EXPRESSION {}{KERNEL}", self.format.name(), self.function.expression);
        let options = if self.mode == Mode::Relaxed { "-cl-fast-relaxed-math" } else { "" };
        let kernel = Program::build(&device, &source, options).map_err(|error| error.message)?.kernel("evaluate")?;
        let (inputs, results) = (Buffer::from_slice(arguments)?, Buffer::zeroed(arguments.len() * size_of::<f64>())?);
        let queue = Queue::new(&device);
        queue.run(kernel.launch(&Grid::new(&[arguments.len()]), &[(&inputs).into(), (&results).into()])?)?;
        Ok(queue.read(&results)?)
    }

    fn limit(&self) -> f64 {
        match self.format {
            _ if self.function.limit == 0.0 => 0.0,
            // No function's limit for half is lower.
            Format::Half => 1.0,
            Format::Float => self.function.limit,
            Format::Double => self.function.limit + REFERENCE_ERROR,
        }
    }

    fn error(&self, [x, y]: [f64; 2], actual: f64) -> f64 {
        // The host's `pow` treats signalling NaNs differently.
        let quiet = |value: f64| if value.is_nan() { f64::NAN.copysign(value) } else { value };
        let exact = (self.function.reference)(quiet(x), quiet(y));
        let is_subnormal = |value: f64| value != 0.0 && value.abs() < self.format.least_normal();
        if self.mode != Mode::Precise && [x, y, exact].into_iter().any(is_subnormal) {
            return 0.0;
        }
        self.format.error(actual, if self.limit() == 0.0 { self.format.round(exact) } else { exact })
    }

    fn run(&self, prints: bool) -> Result<()> {
        let arguments = self.arguments();
        let mut worst = 0_f64;
        for backend in Backend::available() {
            for (&argument, actual) in arguments.iter().zip(self.evaluate(backend, &arguments)?) {
                let error = self.error(argument, actual);
                if error > self.limit() {
                    let exact = (self.function.reference)(argument[0], argument[1]);
                    return Err(
                        format!("{backend}: {argument:?} gives {actual:?}, {error:.2} ulp from {exact:?}").into()
                    );
                }
                worst = worst.max(error);
            }
        }
        if prints {
            println!("{} {}: {worst:.2} ulp", self.format.name(), self.function.expression);
        }
        Ok(())
    }
}

fn main() -> Result<()> {
    let arguments = Arguments::from_args();
    let prints = arguments.nocapture;
    let samples = std::env::var("WEFTCL_MATH_SAMPLES").map_or(Ok(DEFAULT_SAMPLES), |text| text.parse())?;
    let groups = [
        ("half", Format::Half, Mode::Precise, functions::PRECISE),
        ("float", Format::Float, Mode::Precise, functions::PRECISE),
        ("double", Format::Double, Mode::Precise, functions::PRECISE),
        ("float", Format::Float, Mode::HalfPrefixed, functions::HALF_PREFIXED),
        ("relaxed", Format::Float, Mode::Relaxed, functions::RELAXED),
    ];
    let trials = groups.into_iter().flat_map(|(group, format, mode, functions)| {
        functions.iter().map(move |function| {
            let test = Test { function, format, mode, samples };
            Trial::test(format!("{group}::{}", function.expression), move || Ok(test.run(prints)?))
        })
    });
    libtest_mimic::run(&arguments, trials.collect()).exit()
}
