//! Runs the instructions that need only their own frame and memory. Lanes left unspecified become zero.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicU32, AtomicU64, fence};

use super::Interpreter;
use super::frame::Frame;
use crate::{Access, Conversion, Inst, Op, Scalar, Value, eval};

/// # Safety
/// The instruction's memory accesses, or its call, are valid.
#[inline]
pub unsafe fn execute(interpreter: &Interpreter<'_>, frame: &mut Frame<'_>, value: Value, inst: &Inst) {
    if inst.op.is_pure() {
        for lane in 0..inst.ty.lanes.into() {
            let bits = pure_lane(frame, inst, lane, interpreter.has_fma);
            frame.set_lane(value, lane, bits);
        }
        return;
    }
    let (args, kind) = (&inst.args[..], inst.ty.scalar);
    let operand = |index: usize| frame.scalar(args[index]);
    // SAFETY: the caller vouches for every address.
    let result = unsafe {
        match inst.op {
            Op::Load(access) | Op::MaskedLoad(access) | Op::Gather { access, .. } => {
                for lane in 0..inst.ty.lanes.into() {
                    let address = lane_address(frame, inst, element_bytes(access, kind), lane);
                    frame.set_lane(value, lane, address.map_or(0, |address| read(address, access, kind)));
                }
                return;
            }
            Op::Store(access) | Op::MaskedStore(access) | Op::Scatter { access, .. } => {
                let data = args[if matches!(inst.op, Op::Scatter { .. }) { 2 } else { 1 }];
                let bytes = element_bytes(access, frame.function().ty(data).scalar);
                for (lane, &bits) in frame.lanes(data).iter().enumerate() {
                    if let Some(address) = lane_address(frame, inst, bytes, lane) {
                        write(address, bytes, bits);
                    }
                }
                return;
            }
            Op::Copy { .. } => {
                return std::ptr::copy(operand(1) as *const u8, operand(0) as *mut u8, operand(2) as usize);
            }
            Op::Clear(_) => return (operand(0) as *mut u8).write_bytes(0, operand(1) as usize),
            Op::Atomic(op, _) => update(operand(0), kind, |old| Some(eval::atomic(op, kind, old, operand(1)))),
            Op::CompareSwap(_) => update(operand(0), kind, |old| (old == operand(1)).then_some(operand(2))),
            Op::Fence => return fence(SeqCst),
            Op::Printf => {
                u64::from(interpreter.printer.print(operand(0) as *const u8, operand(1) as *const u64) as u32)
            }
            Op::CallAddress => {
                // In the C conventions of both targets, six integers travel in registers, so extra ones do no harm.
                type Callee = unsafe extern "C" fn(u64, u64, u64, u64, u64, u64) -> u64;
                let callee = std::mem::transmute::<*const (), Callee>(operand(0) as *const ());
                let word = |index: usize| if index < args.len() { operand(index) } else { 0 };
                callee(word(1), word(2), word(3), word(4), word(5), word(6))
            }
            // A call's results are already where `CallResult` looks for them.
            Op::CallResult(_) | Op::Unlikely => return,
            other => unreachable!("{other:?} needs the work-item"),
        }
    };
    if !inst.ty.is_void() {
        frame.set_lane(value, 0, result);
    }
}

#[inline(always)]
fn pure_lane(frame: &Frame<'_>, inst: &Inst, lane: usize, has_fma: bool) -> u64 {
    let (args, kind) = (&inst.args[..], inst.ty.scalar);
    let operand = |index: usize| frame.lane(args[index], lane);
    let first = || frame.function().ty(args[0]);
    let joined = |index: usize| {
        let lanes = usize::from(first().lanes);
        frame.lane(args[index / lanes], index % lanes)
    };
    match inst.op {
        Op::Unary(op) => eval::unary(op, kind, operand(0)),
        Op::Binary(op) => eval::binary(op, kind, operand(0), operand(1)),
        Op::Compare(predicate) => eval::compare(predicate, first().scalar, operand(0), operand(1)).into(),
        Op::Convert(Conversion::Bitcast) => eval::bitcast_lane(first().scalar, kind, lane, joined),
        Op::Convert(conversion) => eval::convert(conversion, first().scalar, kind, operand(0)),
        Op::Fma => eval::fma(kind, operand(0), operand(1), operand(2)),
        Op::MulAdd => eval::mul_add(kind, has_fma, operand(0), operand(1), operand(2)),
        Op::Select => {
            let condition = if first().is_vector() { operand(0) } else { frame.scalar(args[0]) };
            operand(if condition != 0 { 1 } else { 2 })
        }
        Op::Splat => frame.scalar(args[0]),
        Op::Build => frame.scalar(args[lane]),
        Op::Extract(index) => frame.lane(args[0], index.into()),
        Op::Insert(index) if lane == index.into() => frame.scalar(args[1]),
        Op::Insert(_) => operand(0),
        Op::Shuffle(list) => joined(frame.function().lane_list(list)[lane] as usize),
        Op::Any => frame.lanes(args[0]).contains(&1).into(),
        Op::All => (!frame.lanes(args[0]).contains(&0)).into(),
        Op::MaskBits => frame.lanes(args[0]).iter().rev().fold(0, |bits, bit| bits << 1 | bit),
        Op::Permute => joined((operand(1) % u64::from(inst.ty.lanes)) as usize),
        Op::Half(index) => joined(usize::from(index * inst.ty.lanes) + lane),
        Op::Concat => joined(lane),
        other => unreachable!("{other:?} is a leaf or needs the work-item"),
    }
}

fn element_bytes(access: Access, kind: Scalar) -> u32 {
    access.extension.map_or(kind.bytes(), |extension| extension.bytes())
}

/// Where a lane of a load or store lies, unless it is masked off.
fn lane_address(frame: &Frame<'_>, inst: &Inst, bytes: u32, lane: usize) -> Option<u64> {
    let args = &inst.args[..];
    if !matches!(inst.op, Op::Load(_) | Op::Store(_)) && frame.lane(args[args.len() - 1], lane) == 0 {
        return None;
    }
    let offset = match inst.op {
        Op::Gather { scale, .. } | Op::Scatter { scale, .. } => {
            frame.function().ty(args[1]).scalar.signed(frame.lane(args[1], lane)).wrapping_mul(scale.into())
        }
        _ => lane as i64 * i64::from(bytes),
    };
    Some(frame.scalar(args[0]).wrapping_add_signed(offset))
}

unsafe fn read(address: u64, access: Access, kind: Scalar) -> u64 {
    // SAFETY: the caller vouches for the address.
    let (bits, stored) = unsafe {
        match element_bytes(access, kind) {
            1 => ((address as *const u8).read().into(), Scalar::I8),
            2 => ((address as *const u16).read_unaligned().into(), Scalar::I16),
            4 => ((address as *const u32).read_unaligned().into(), Scalar::I32),
            _ => ((address as *const u64).read_unaligned(), Scalar::I64),
        }
    };
    let is_signed = access.extension.is_some_and(|extension| extension.is_signed());
    if is_signed { eval::convert(Conversion::SignExtend, stored, kind, bits) } else { bits }
}

unsafe fn write(address: u64, bytes: u32, bits: u64) {
    // SAFETY: the caller vouches for the address.
    unsafe {
        match bytes {
            1 => (address as *mut u8).write(bits as u8),
            2 => (address as *mut u16).write_unaligned(bits as u16),
            4 => (address as *mut u32).write_unaligned(bits as u32),
            _ => (address as *mut u64).write_unaligned(bits),
        }
    }
}

/// Atomically stores what `change` makes of the old value, if anything, and gives the old value.
unsafe fn update(address: u64, kind: Scalar, change: impl Fn(u64) -> Option<u64>) -> u64 {
    if kind == Scalar::I64 {
        // SAFETY: the caller vouches for the address, which atomics need aligned.
        let cell = unsafe { AtomicU64::from_ptr(address as *mut u64) };
        return cell.fetch_update(SeqCst, SeqCst, change).unwrap_or_else(|old| old);
    }
    // SAFETY: as above.
    let cell = unsafe { AtomicU32::from_ptr(address as *mut u32) };
    cell.fetch_update(SeqCst, SeqCst, |old| change(old.into()).map(|new| new as u32)).unwrap_or_else(|old| old).into()
}
