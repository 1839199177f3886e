//! Drops the masks from accesses to local and private memory, for CPUs on which masked ones are slow or missing.
//!
//! That memory is one thread's, with mapped bytes on both sides. So if any lane is active the whole vector may be
//! read, and the inactive lanes may be written back as they were.

use weftcl_ir::{Builder, Function, Op, Space, Type};

use super::layout::CELL_BYTES;

/// Returns whether anything changed.
pub(super) fn unmask(function: &mut Function) -> bool {
    let (mut dummy, mut changed) = (None, false);
    for block in function.blocks.keys() {
        let insts = std::mem::take(&mut function.blocks[block].insts);
        let mut out = Builder::at(function, block);
        for inst in insts {
            let (op, args) = (out.function.op(inst), out.function.values[inst].args.clone());
            if let (Op::MaskedLoad(access) | Op::MaskedStore(access), &[mut address, .., mask]) = (op, args.as_slice())
                && matches!(access.space, Space::Local | Space::Private)
            {
                changed = true;
                let (any, dummy) =
                    (out.push(Op::Any, Type::BOOL, &[mask]), *dummy.get_or_insert_with(|| out.slot(CELL_BYTES, 64)));
                address = out.select(any, address, dummy);
                let (op, args) = if let &[_, value, _] = args.as_slice() {
                    let old = out.load(out.ty(value), access, address);
                    (Op::Store(access), smallvec::smallvec![address, out.select(mask, value, old)])
                } else {
                    (Op::Load(access), smallvec::smallvec![address])
                };
                (out.function.values[inst].op, out.function.values[inst].args) = (op, args);
            }
            out.function.blocks[block].insts.push(inst);
        }
    }
    changed
}
