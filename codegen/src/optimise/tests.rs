//! Runs the files in `tests/optimise`. Each has a module whose last function is a kernel, a line `; expect`, and the
//! code that should come of it; `UPDATE_EXPECTED=1` rewrites that part. The interpreter must find that both do the same.
//!
//! A `; stage: gang` or `; stage: legal` line asks for [`tidy`] instead of [`optimise`], `; quick` for the quick
//! tier, and `; aliased` for one buffer behind all pointers.

use std::path::Path;

use weftcl_ir::abi::{NdRange, Printer};
use weftcl_ir::{Interpreter, Type, parse, verify};

use super::*;

const MARKER: &str = "; expect\n";
const RANGE: NdRange = NdRange { dimensions: 1, offset: [0; 3], global: [8, 1, 1], local: [4, 1, 1] };
const BUFFER_WORDS: usize = 512;

struct Silent;

impl Printer for Silent {
    unsafe fn print(&self, _: *const u8, _: *const u64) -> i32 {
        0
    }
}

pub fn with_interpreter<R>(module: &Module, work: impl FnOnce(&Interpreter<'_>) -> R) -> R {
    let mut globals: Vec<Vec<u8>> = module.globals.values().map(|data| data.initial.clone().unwrap()).collect();
    let mut addresses = SecondaryMap::new();
    for ((global, data), bytes) in module.globals.iter().zip(&mut globals) {
        bytes.resize(data.size as usize, 0);
        addresses[global] = bytes.as_mut_ptr() as u64;
    }
    work(&Interpreter { module, addresses: &addresses, local_memory: 0..0, has_fma: true, printer: &Silent })
}

/// What a kernel leaves in its buffers, which start with small numbers, when its other arguments are `number`.
fn run(module: &Module, kernel: Func, number: u64, is_aliased: bool) -> Vec<Vec<u32>> {
    let mut random = fastrand::Rng::with_seed(number);
    let mut buffers: Vec<Vec<u32>> = Vec::new();
    let arguments = module.functions[kernel].params.iter().map(|&ty| {
        if ty == Type::ADDRESS && (buffers.is_empty() || !is_aliased) {
            buffers.push((0..BUFFER_WORDS).map(|_| random.u32(..16)).collect());
        }
        let bits = if ty == Type::ADDRESS { buffers.last_mut().unwrap().as_mut_ptr() as u64 } else { number };
        Lanes::from_elem(bits, ty.lanes.into())
    });
    let arguments: Vec<Lanes> = arguments.collect();
    with_interpreter(module, |interpreter| {
        for group in 0..RANGE.group_counts()[0] {
            // SAFETY: the test files stay within their buffers.
            unsafe { interpreter.run_group(kernel, &arguments, &RANGE, [group, 0, 0]) };
        }
    });
    buffers
}

fn transform(source: &str) -> String {
    let has = |directive: &str| source.lines().any(|line| line == directive);
    let module = parse(source).unwrap();
    verify(&module).unwrap();
    let (kernel, function) = module.functions.last().unwrap();
    let class = |index: usize| ParamFact::Allocation { class: if has("; aliased") { 0 } else { index as u32 } };
    let facts = Facts {
        params: (0..function.params.len()).map(class).collect(),
        query_range: Box::new(|query, _| match query {
            Query::LocalSize => 4..=4,
            Query::LocalId => 0..=3,
            _ => 0..=1 << 20,
        }),
        has_fma: true,
        full_effort: !has("; quick"),
    };
    let stage = [("; stage: gang", Stage::Gang), ("; stage: legal", Stage::Legal)].into_iter().find(|way| has(way.0));
    let functions = match stage {
        Some((_, stage)) => [tidy(function, stage)].into_iter().collect(),
        None => optimise(&module, kernel, &facts),
    };
    let result = Module { functions, ..module.clone() };
    verify(&result).unwrap();
    for number in [0, 1, 2, 7, 12] {
        let [before, after] = [(&module, kernel), (&result, Func::new(0))]
            .map(|(module, kernel)| run(module, kernel, number, has("; aliased")));
        assert!(before == after, "results differ for {number}:\n{result}");
    }
    result.functions.values().map(|function| format!("{function:#}")).collect()
}

#[test]
fn files_give_their_expected_code() {
    for entry in std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/optimise")).unwrap() {
        let path = entry.unwrap().path();
        println!("{}", path.display());
        let text = std::fs::read_to_string(&path).unwrap();
        let (source, expected) = text.split_once(MARKER).unwrap_or((&text, ""));
        let actual = transform(source);
        if std::env::var_os("UPDATE_EXPECTED").is_some() {
            std::fs::write(&path, [source, MARKER, &actual].concat()).unwrap();
        } else {
            assert!(actual == expected, "unexpected code:\n{actual}");
        }
    }
}
