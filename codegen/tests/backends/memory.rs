//! Accesses beside pages that fault, and atomics under contention.

use std::sync::atomic::{AtomicU64, Ordering};

use fastrand::Rng;
use memmap2::MmapMut;
use weftcl_ir::{AtomicOp, BinaryOp, Builder, Function, Op, Predicate, Scalar, Type, Value};

use crate::harness::*;

/// A multiple of every page size.
const PAGE: usize = 1 << 16;
/// How much is in use at each end of the open page.
const MARGIN: usize = 256;

/// One open page between two that fault.
struct Guarded(MmapMut);

impl Guarded {
    fn new() -> Self {
        let mut pages = MmapMut::map_anon(3 * PAGE).unwrap();
        for guard in [0, 2 * PAGE] {
            // SAFETY: the range lies in the mapping, and `open` never lends it out.
            assert_eq!(unsafe { libc::mprotect(pages.as_mut_ptr().add(guard).cast(), PAGE, libc::PROT_NONE) }, 0);
        }
        Self(pages)
    }

    fn open(&mut self) -> &mut [u8] {
        &mut self.0[PAGE..2 * PAGE]
    }

    /// Runs on the same contents each time, and gives the output and both ends of the page.
    fn observe(&mut self, run: impl FnOnce(u64)) -> Vec<u8> {
        let ends = [0..MARGIN, PAGE - MARGIN..PAGE];
        let mut rng = Rng::with_seed(2);
        let mut data: Vec<u8> = std::iter::repeat_with(|| rng.u8(..)).take(MARGIN).collect();
        ends.iter().for_each(|end| rng.fill(&mut self.open()[end.clone()]));
        run(data.as_mut_ptr() as u64);
        ends.into_iter().for_each(|end| data.extend(&self.open()[end]));
        data
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Shape {
    Whole,
    Masked,
    /// With indices of this kind, and whether the mask is the constant true.
    Indexed(Scalar, bool),
}

/// Moves a vector between the first parameter and the last. The second points to indices; the third is the mask.
fn mover(ty: Type, shape: Shape, stores: bool) -> Function {
    define(|mut builder| {
        let [base, indices, mask_bits, data] = [0, 1, 2, 3].map(|index| builder.param(index));
        let mask = match shape {
            Shape::Whole | Shape::Indexed(_, true) => builder.constant(ty.mask(), 1),
            _ => mask_from_bits(&mut builder, mask_bits, ty.lanes),
        };
        let mut args = vec![base];
        if let Shape::Indexed(kind, _) = shape {
            args.push(builder.load(ty.with_scalar(kind), GLOBAL, indices));
        }
        let old = builder.load(ty, GLOBAL, data);
        args.extend(stores.then_some(old));
        args.extend((shape != Shape::Whole).then_some(mask));
        let (access, scale) = (GLOBAL, ty.scalar.bytes() as u8);
        let ops = match shape {
            Shape::Whole => [Op::Load(access), Op::Store(access)],
            Shape::Masked => [Op::MaskedLoad(access), Op::MaskedStore(access)],
            Shape::Indexed(..) => [Op::Gather { access, scale }, Op::Scatter { access, scale }],
        };
        let loaded = builder.push(ops[usize::from(stores)], if stores { Type::VOID } else { ty }, &args);
        if !stores {
            let merged = builder.select(mask, loaded, old);
            builder.store(GLOBAL, data, merged);
        }
        builder.ret(&[base]);
    })
}

fn mask_from_bits(builder: &mut Builder<'_>, bits: Value, lanes: u8) -> Value {
    let spread = builder.splat(bits, lanes);
    let weights = builder.function.constant_lanes(builder.ty(spread), (0..lanes).map(|lane| 1 << lane));
    let own = builder.binary(BinaryOp::And, spread, weights);
    builder.compare_with(Predicate::Ne, own, 0)
}

fn check_beside_guards(machine: Machine, ty: Type, shape: Shape, stores: bool) {
    let function = mover(ty, shape, stores);
    let compiled = machine.compile(&function);
    let (mut memory, mut rng) = (Guarded::new(), Rng::with_seed(3));
    let (lanes, size) = (i64::from(ty.lanes), i64::from(ty.scalar.bytes()));
    let open = memory.open().as_ptr() as i64;
    let is_full = matches!(shape, Shape::Whole | Shape::Indexed(_, true));
    for round in 0..48 {
        let outside = if shape == Shape::Whole { 0 } else { rng.i64(0..=lanes) * i64::from(round % 3 != 0) };
        let base = if round % 2 == 0 { open - outside * size } else { open + PAGE as i64 - (lanes - outside) * size };
        let is_open = |index: i64| (open..open + PAGE as i64).contains(&(base + index * size));
        let (indices, index_kind): (Vec<i64>, _) = match shape {
            Shape::Indexed(kind, _) => {
                let candidates = std::iter::repeat_with(|| rng.i64(-4..lanes + 4));
                (candidates.filter(|&index| !is_full || is_open(index)).take(lanes as usize).collect(), kind)
            }
            _ => ((0..lanes).collect(), Scalar::I32),
        };
        let allowed = indices.iter().rev().fold(0, |bits, &index| bits << 1 | u64::from(is_open(index)));
        let mask = if round % 4 < 2 { allowed } else { allowed & rng.u64(..) };
        let index_bytes = to_bytes(index_kind, &indices.iter().map(|&index| index as u64).collect::<Vec<_>>());
        let arguments = |data| [base as u64, index_bytes.as_ptr() as u64, mask, data];
        // SAFETY: the lanes in the mask lie in the open page, and the data has room for a vector.
        let expected = memory.observe(|data| _ = unsafe { interpret(&function, arguments(data)) });
        // SAFETY: as above.
        let found = memory.observe(|data| _ = unsafe { compiled.run(arguments(data)) });
        assert!(found == expected, "{machine:?}, mask {mask:#x}, indices {indices:?}:\n{function}");
    }
}

#[test]
fn only_active_lanes_touch_memory() {
    let indexed = [Scalar::I32, Scalar::I64].map(|kind| [false, true].map(|is_full| Shape::Indexed(kind, is_full)));
    for machine in Machine::all() {
        for ty in stored_kinds().map(|kind| Type::new(kind, machine.lanes())) {
            for &shape in [Shape::Whole, Shape::Masked].iter().chain(indexed.as_flattened()) {
                [false, true].into_iter().for_each(|stores| check_beside_guards(machine, ty, shape, stores));
            }
        }
    }
}

#[test]
fn slots_are_aligned() {
    let function = define(|mut builder| {
        builder.slot(4, 4);
        let aligned = builder.slot(5000, 64);
        builder.ret(&[aligned]);
    });
    for machine in Machine::all() {
        // SAFETY: the function accesses nothing.
        assert_eq!(unsafe { machine.compile(&function).run([0; 4]) } % 64, 0, "{machine:?}");
    }
}

#[test]
fn atomics_lose_no_update() {
    const ROUNDS: u64 = 100_001;
    let function = define(|mut builder| {
        let old = builder.push(Op::Atomic(AtomicOp::Xor, GLOBAL), Type::I64, &[builder.param(0), builder.param(1)]);
        builder.ret(&[old]);
    });
    for machine in Machine::all() {
        let (compiled, word) = (machine.compile(&function), AtomicU64::new(0));
        // Each thread toggles its own bit, so it knows what that bit must have been.
        let toggle = |bit: u64| {
            for round in 0..ROUNDS {
                // SAFETY: the address is that of an atomic word.
                let old = unsafe { compiled.run([word.as_ptr() as u64, bit, 0, 0]) };
                assert_eq!(old & bit != 0, round % 2 == 1, "{machine:?}");
            }
        };
        std::thread::scope(|scope| {
            scope.spawn(|| toggle(1));
            toggle(1 << 40);
        });
        assert_eq!(word.load(Ordering::Relaxed), 1 << 40 | 1, "{machine:?}");
    }
}
