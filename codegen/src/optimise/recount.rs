//! Gives a loop such as `for (i = x - 1; i <= x + 1; i++)` a second counter that starts at zero, so that its constant
//! number of trips can be seen and it can be unrolled.

use smallvec::SmallVec;
use weftcl_ir::flow::{Flow, Loop, Loops};
use weftcl_ir::{BinaryOp, Builder, Function, Op, Predicate, Terminator, Type, Value};

use super::edit::preheader;
use super::trips::{exits, latches};

/// A loop with more trips is not unrolled anyway.
const MAX_DISTANCE: u64 = 64;
const MAX_DEPTH: u32 = 6;

/// Gives whether any loop was changed.
pub fn recount(function: &mut Function, flow: &Flow, loops: &Loops) -> bool {
    loops.all.keys().filter(|&current| recount_loop(function, flow, loops, current).is_some()).count() > 0
}

fn recount_loop(function: &mut Function, flow: &Flow, loops: &Loops, current: Loop) -> Option<()> {
    let header = loops.all[current].header;
    let (before, &[latch]) = (preheader(function, flow, header)?, latches(flow, header)) else { return None };
    let (Terminator::Branch(test, _), Terminator::Jump(back)) =
        (&function.blocks[header].terminator, &function.blocks[latch].terminator)
    else {
        return None;
    };
    let (Op::Compare(predicate), &[counter, bound]) = (function.op(*test), function.args(*test)) else { return None };
    let index = function.blocks[header].params.iter().position(|&param| param == counter)?;
    let (start, scalar) = (function.blocks[before].terminator.edges()[0].args[index], function.ty(counter).scalar);
    let (largest, is_inclusive) = match predicate {
        Predicate::SLt | Predicate::SLe => (scalar.ones() >> 1, predicate == Predicate::SLe),
        Predicate::ULt | Predicate::ULe => (scalar.ones(), predicate == Predicate::ULe),
        _ => return None,
    };
    // An inclusive bound at the largest number is never passed, and then only another exit ends the loop.
    let is_sole_exit = exits(function, loops, current).eq([(header, 1)]);
    if !is_sole_exit || function.as_constant(start).is_some() || distance(function, counter, back.args[index])? != 1 {
        return None;
    }
    let distance = distance(function, start, bound).filter(|distance| (1..=MAX_DISTANCE).contains(distance))?;
    let trips = distance + u64::from(is_inclusive);

    // If the bound has wrapped there are no trips. Ranges mostly show that it has not.
    let mut out = Builder::at(function, before);
    let order = if largest == scalar.ones() { Predicate::ULe } else { Predicate::SLe };
    let fits = out.compare_with(order, start, largest - distance);
    let [none_done, all_done] = [0, trips].map(|count| out.constant(Type::I32, count));
    let first = out.select(fits, none_done, all_done);
    let done = out.function.add_param(header, Type::I32);
    out.block = latch;
    let next = out.binary_with(BinaryOp::Add, done, 1);
    out.block = header;
    let goes_on = out.compare(Predicate::SLt, done, all_done);
    if let Terminator::Branch(test, _) = &mut function.blocks[header].terminator {
        *test = goes_on;
    }
    for (block, arg) in [(before, first), (latch, next)] {
        function.blocks[block].terminator.edges_mut()[0].args.push(arg);
    }
    Some(())
}

/// `to - from`, wrapped, if that is a constant.
fn distance(function: &Function, from: Value, to: Value) -> Option<u64> {
    let mut sum = Sum::default();
    sum.add(function, to, 1, MAX_DEPTH);
    sum.add(function, from, u64::MAX, MAX_DEPTH);
    let ones = function.ty(to).scalar.ones();
    sum.terms.iter().all(|(_, factor)| factor & ones == 0).then_some(sum.constant & ones)
}

#[derive(Default)]
struct Sum {
    terms: SmallVec<[(Value, u64); 8]>,
    constant: u64,
}

impl Sum {
    fn add(&mut self, function: &Function, value: Value, factor: u64, depth: u32) {
        let constant = function.args(value).get(1).and_then(|&operand| function.as_constant(operand));
        match (function.op(value), function.args(value), constant) {
            (Op::Const(bits), ..) => self.constant = self.constant.wrapping_add(bits.wrapping_mul(factor)),
            (Op::Binary(op @ (BinaryOp::Add | BinaryOp::Sub)), &[x, y], _) if depth > 0 => {
                self.add(function, x, factor, depth - 1);
                self.add(function, y, if op == BinaryOp::Sub { factor.wrapping_neg() } else { factor }, depth - 1);
            }
            (Op::Binary(BinaryOp::Mul), &[x, _], Some(bits)) if depth > 0 => {
                self.add(function, x, factor.wrapping_mul(bits), depth - 1)
            }
            (Op::Binary(BinaryOp::Shl), &[x, _], Some(count)) if depth > 0 => {
                self.add(function, x, factor << (count % u64::from(function.ty(x).scalar.bits())), depth - 1);
            }
            _ => match self.terms.iter_mut().find(|(term, _)| *term == value) {
                Some((_, total)) => *total = total.wrapping_add(factor),
                None => self.terms.push((value, factor)),
            },
        }
    }
}
