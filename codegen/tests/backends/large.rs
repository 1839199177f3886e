//! Functions beyond the reach of the random ones: values that live across hundreds of blocks, frames of several
//! pages, and loops whose many parameters change places.

use fastrand::Rng;
use weftcl_ir::BinaryOp::*;
use weftcl_ir::{Builder, Edge, Op, Predicate, Scalar, Type, Value};

use crate::harness::*;

/// Continues in a new block with parameters like `values`, which they then are. Gives the edge that leads there.
fn pass_on(builder: &mut Builder<'_>, values: &mut [Value]) -> Edge {
    let edge = Edge::new(builder.function.add_block(), values);
    values.iter_mut().for_each(|value| *value = builder.function.add_param(edge.block, builder.ty(*value)));
    edge
}

fn mix(builder: &mut Builder<'_>, rng: &mut Rng, values: &[Value]) -> Value {
    let [x, y] = [(); 2].map(|()| values[rng.usize(..values.len())]);
    let scaled = builder.binary_with(Mul, x, rng.u64(..50) | 1);
    builder.binary(Add, scaled, y)
}

fn body(mut builder: Builder<'_>, mut rng: Rng, ty: Type, live: usize, branches: usize) {
    let memory = builder.param(0);
    let address = |builder: &mut Builder<'_>, index: usize| builder.offset(memory, (index * 64) as i64);
    let mut carried = vec![builder.constant(Type::I32, 3)];
    for index in 0..live {
        let from = address(&mut builder, index);
        carried.push(builder.load(ty, GLOBAL, from));
    }
    let invariants = carried[1..=live / 4].to_vec();
    let head = pass_on(&mut builder, &mut carried);
    builder.jump(head.clone());
    builder.block = head.block;
    let values = &mut carried[1..];
    for _ in 0..branches {
        let changed = rng.usize(..live);
        let low = builder.compare_with(Predicate::SLt, values[changed], 0);
        let taken = if ty.is_vector() { builder.extract(low, 0) } else { low };
        let (arm, before) = (builder.function.add_block(), [values, &invariants[..]].concat());
        let skip = pass_on(&mut builder, &mut values[changed..=changed]);
        builder.branch(taken, arm, skip.clone());
        builder.block = arm;
        if rng.u8(..4) == 0 {
            builder.push(Op::Unlikely, Type::VOID, &[]);
        }
        let mixed = mix(&mut builder, &mut rng, &before);
        builder.jump(Edge::new(skip.block, &[mixed]));
        builder.block = skip.block;
    }
    rng.shuffle(values);
    carried[0] = builder.binary_with(Sub, carried[0], 1);
    let (again, exit) = (builder.compare_with(Predicate::Ne, carried[0], 0), builder.function.add_block());
    builder.branch(again, Edge::new(head.block, &carried), exit);
    builder.block = exit;
    for (index, &value) in carried[1..].iter().enumerate() {
        let to = address(&mut builder, index);
        builder.store(GLOBAL, to, value);
    }
    builder.ret(&[memory]);
}

#[test]
fn large_functions_match_the_interpreter() {
    for machine in Machine::all() {
        for (seed, (live, branches)) in (0..).zip([(12, 150), (40, 4), (40, 100), (300, 10), (300, 400)]) {
            for ty in [Type::I64, Type::new(Scalar::I32, machine.lanes())] {
                let function = define(|builder| body(builder, Rng::with_seed(seed), ty, live, branches));
                let compiled = machine.compile(&function);
                let mut rng = Rng::with_seed(seed);
                let mut expected: Vec<u64> = (0..8 * live).map(|_| rng.u64(..)).collect();
                let mut found = expected.clone();
                // SAFETY: the function touches 64 bytes at most for each live value.
                unsafe {
                    interpret(&function, [expected.as_mut_ptr() as u64, 0, 0, 0]);
                    compiled.run([found.as_mut_ptr() as u64, 0, 0, 0]);
                }
                assert!(found == expected, "{machine:?} differs with {live} of {ty} and {branches} branches");
            }
        }
    }
}
