//! Pins the instructions that common patterns become. Whether they are right is for `tests/backends` to judge.
//!
//! `tests/x86.ir` holds legal IR, with `xW` for a full vector of 32-bit lanes. After each function, a line for each
//! instruction set lists the mnemonics of its innermost loop, or of all of it. Moves appear by what they do.

use super::isa::Isa;
use super::machine::{Kind, Machine, Move, Place};
use super::{allocate, assemble, encode, schedule, select};

fn describe(copy: &Move) -> &'static str {
    match (copy.from, copy.to) {
        (Place::Constant(_), _) => "CONSTANT",
        (Place::Frame(_), _) => "RELOAD",
        (_, Place::Frame(_)) => "SPILL",
        _ => "COPY",
    }
}

fn hottest_instructions(machine: &Machine) -> String {
    let warm = || machine.blocks.iter().filter(|block| !block.is_cold);
    let depth = warm().map(|block| block.depth).max();
    let mut names = Vec::new();
    for index in warm().filter(|block| Some(block.depth) == depth).flat_map(|block| block.insts.clone()) {
        names.extend(machine.moves.iter().filter(|copy| copy.before as usize == index).map(describe).map(String::from));
        if let Kind::Plain(code) = machine.insts[index].kind {
            names.push(format!("{:?}", code.mnemonic()).to_lowercase());
        }
    }
    names.join(" ")
}

#[test]
fn patterns_become_the_expected_instructions() {
    let mut faults = Vec::new();
    for case in include_str!("../../../tests/x86.ir").split("\n\n") {
        for (isa, prefix) in [(Isa::Avx2, "; avx2: "), (Isa::Avx512, "; avx512: ")] {
            let expected = case.lines().find_map(|line| line.strip_prefix(prefix)).expect("each case has both lines");
            let module = weftcl_ir::parse(&case.replace("xW", &format!("x{}", isa.lanes()))).unwrap();
            let function = module.functions.values().next().unwrap();
            weftcl_ir::verify_function(function).unwrap();
            let mut machine = select::select(function, isa).unwrap();
            schedule::schedule(&mut machine, isa);
            allocate::allocate(&mut machine, isa);
            assemble::assemble(&machine, &encode::encode(&machine, isa).unwrap());
            let found = hottest_instructions(&machine);
            if found != expected {
                faults.push(format!("{}\n{prefix}{found}", function.name));
            }
        }
    }
    assert!(faults.is_empty(), "these differ:\n{}", faults.join("\n"));
}
