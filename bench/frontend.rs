//! How fast OpenCL C becomes IR: preprocessing, parsing, checking and lowering together, on one thread.
//!
//! `cargo bench --bench frontend [SHAPE...]` prints lines a second for sources of several shapes and two sizes.

use std::time::{Duration, Instant};

use weftcl_builtins::Builtins;
use weftcl_clc_frontend::{Options, compile};

const STACK_BYTES: usize = 256 << 20;
const SIZES: [usize; 2] = [20_000, 200_000];

/// A source: its start, a part that is repeated with a new number for each `@`, and its end.
struct Shape {
    name: &'static str,
    parts: [String; 3],
}

impl Shape {
    fn source(&self, lines: usize) -> String {
        let [start, repeated, end] = &self.parts;
        let copies = (0..lines / repeated.lines().count()).map(|copy| repeated.replace('@', &copy.to_string()));
        [start.clone(), copies.collect(), end.clone()].concat()
    }
}

/// The yardstick's files that declare nothing but a kernel.
fn kernels() -> String {
    const KERNEL: &str = "__kernel void ";
    let folder =
        std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/kernels/yardstick")).expect("the kernels exist");
    let mut paths: Vec<_> = folder.map(|entry| entry.expect("the folder is readable").path()).collect();
    paths.sort();
    let texts = paths.iter().map(|path| std::fs::read_to_string(path).expect("the kernel is text"));
    let is_other_item =
        |line: &str| !line.is_empty() && !line.starts_with([' ', '}', '#', '/']) && !line.starts_with(KERNEL);
    texts.filter(|text| !text.lines().any(is_other_item)).collect::<String>().replace(KERNEL, "__kernel void copy@_")
}

fn shapes() -> Vec<Shape> {
    let shape = |name, parts: [&str; 3]| Shape { name, parts: parts.map(str::to_owned) };
    let hash_macros = "#define MIX(x, y, z) ((z) ^ ((x) & ((y) ^ (z))))\n\
        #define STEP(f, a, b, c, d, x, k, s) { a += k; a += x; a += f(b, c, d); a = rotate(a, s); a += b; }\n";
    let hash = "void hash@(uint *state, const uint *words) {\n  uint a = state[0], b = state[1];\n\
        uint c = state[2], d = state[3];\n\n  STEP(MIX, a, b, c, d, words[0], @u, 7u);\n\
        STEP(MIX, d, a, b, c, words[1], 0xe8c7b756u, 12u);\n\n  state[0] += a;\n  state[3] += d;\n}\n";
    let header = "// The record numbered @, and the constants that go with it.\n#ifndef RECORD_@\n#define RECORD_@ @\n\
        typedef struct record@ {\n  uint words[16];\n  float4 weight;\n} record@_t;\n\
        enum { KIND_@ = RECORD_@ };\nfloat measure@(global const record@_t *record, int count);\n#endif\n";
    let statement = "  float t@ = in[@] * sum + 0.5f;\n  if (t@ > 1.0f) sum -= t@;\n";
    vec![
        shape("kernels", ["", &kernels(), ""]),
        shape("macros", [hash_macros, hash, ""]),
        shape("declarations", ["", header, ""]),
        shape(
            "one_function",
            ["kernel void k(global float *in) {\n  float sum = 0;\n", statement, "  *in = sum;\n}\n"],
        ),
        shape("table", ["constant uint table[] = {\n", "  0x@, 0x1@, 0x2@, 0x3@,\n", "};\n"]),
    ]
}

/// The best time of several compilations.
fn time(source: &str) -> Duration {
    let started = Instant::now();
    let mut times = Vec::new();
    while times.len() < 3 || started.elapsed() < Duration::from_millis(300) {
        let start = Instant::now();
        let output = compile("bench.cl", source.as_bytes(), &[], &Options::default(), &Builtins);
        times.push(start.elapsed());
        assert!(output.module.is_some(), "{}", output.log);
    }
    times.into_iter().min().expect("there was a compilation")
}

fn report() {
    let chosen: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    println!("{:14}{:>16}{:>16}{:>12}", "lines a second", SIZES[0], SIZES[1], "time ratio");
    for shape in shapes().iter().filter(|shape| chosen.is_empty() || chosen.iter().any(|name| name == shape.name)) {
        let [small, large] = SIZES.map(|lines| {
            let source = shape.source(lines);
            source.lines().count() as f64 / time(&source).as_secs_f64()
        });
        let ratio = small / large * SIZES[1] as f64 / SIZES[0] as f64;
        println!("{:14}{small:16.0}{large:16.0}{ratio:12.1}", shape.name);
    }
    println!(
        "saxpy.cl alone takes {:.1} microseconds",
        time(include_str!("kernels/yardstick/saxpy.cl")).as_secs_f64() * 1e6
    );
}

fn main() {
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(report).expect("a thread starts");
    thread.join().expect("the benchmark finishes");
}
