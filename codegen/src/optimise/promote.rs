//! Turns slots that are only loaded and stored at constant offsets into SSA values.
//!
//! A slot is cut into pieces at the ends of its stores, so that a store replaces whole pieces and a load reads its bytes
//! out of any. Parameters are placed as in Cytron et al., "Efficiently Computing Static Single Assignment Form", for
//! the pieces that some block reads before it writes them (Briggs et al.'s semi-pruned form).

use std::ops::Range;

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;
use weftcl_ir::flow::Flow;
use weftcl_ir::{Block, Builder, Function, Op, Scalar, Type, Value};

use super::edit::Substitution;
use super::fields::assemble;
use super::slots::{SlotAccess, SlotUses};

struct Piece {
    offset: i64,
    ty: Type,
    writers: SmallVec<[Block; 2]>,
    crosses_blocks: bool,
}

/// The pieces that a load or store overlaps.
#[derive(Clone)]
struct Cover {
    offset: i32,
    pieces: Range<u32>,
}

/// Gives whether any slot was promoted. The control flow stays as it is; dead code is left behind.
pub fn promote(function: &mut Function, flow: &Flow) -> bool {
    if function.slots.is_empty() {
        return false;
    }
    let SlotUses { mut accesses, escapes, .. } = SlotUses::of(function, flow);
    accesses.sort_by_key(|access| access.place.slot);
    let (mut pieces, mut covers) = (Vec::new(), SecondaryMap::new());
    for accesses in accesses.chunk_by(|a, b| a.place.slot == b.place.slot) {
        if !escapes[accesses[0].place.slot] {
            cut(accesses, &mut pieces, &mut covers);
        }
    }
    if covers.is_empty() {
        return false;
    }
    let params = place_params(function, flow, &pieces);
    let current = pieces.iter().map(|piece| function.leaf(Op::Undef, piece.ty)).collect();
    let (pieces, covers, params) = (&pieces[..], &covers, &params);
    Renamer { function, flow, pieces, covers, params, current, undo: Vec::new(), loaded: Substitution::default() }
        .rename(Function::ENTRY);
    true
}

fn extent(access: &SlotAccess) -> Range<i64> {
    let start = access.place.offset.unwrap_or_default().into();
    start..start + i64::from(access.ty.bytes())
}

/// Adds the pieces of one slot, given its accesses in flow order, unless it must stay in memory.
fn cut(accesses: &[SlotAccess], pieces: &mut Vec<Piece>, covers: &mut SecondaryMap<Value, Option<Cover>>) {
    let (first, model) = (pieces.len(), &accesses[0]);
    let piece = |offset, ty| Piece { offset, ty, writers: SmallVec::new(), crosses_blocks: false };
    if accesses.iter().any(|access| access.place.offset.is_none() || access.ty.is_void()) {
        return;
    } else if accesses.iter().all(|access| access.place == model.place && access.ty == model.ty) {
        pieces.push(piece(extent(model).start, model.ty));
    } else if accesses.iter().any(|access| access.ty.is_vector()) {
        return;
    } else {
        let stores = accesses.iter().filter(|access| access.is_write).map(extent);
        let mut ends: Vec<(i64, i32)> = stores.flat_map(|bytes| [(bytes.start, 1), (bytes.end, -1)]).collect();
        ends.sort_unstable();
        let mut open_stores = 0;
        for pair in ends.windows(2) {
            open_stores += pair[0].1;
            let (mut start, end) = (pair[0].0, pair[1].0);
            while open_stores > 0 && start < end {
                let bytes = 1 << (end - start).ilog2();
                pieces.push(piece(start, Type::new(Scalar::int_of_bytes(bytes).unwrap_or(Scalar::I64), 1)));
                start += i64::from(bytes);
            }
        }
    }
    let own = &mut pieces[first..];
    for access in accesses {
        let bytes = extent(access);
        let start = own.partition_point(|piece| piece.offset + i64::from(piece.ty.bytes()) <= bytes.start);
        let end = own.partition_point(|piece| piece.offset < bytes.end);
        for piece in &mut own[start..end] {
            let is_written_here = piece.writers.last() == Some(&access.block);
            if access.is_write && !is_written_here {
                piece.writers.push(access.block);
            }
            piece.crosses_blocks |= !access.is_write && !is_written_here;
            // Integers may be mere copies, so a float access says more.
            if piece.offset == bytes.start && piece.ty.bytes() == access.ty.bytes() && access.ty.scalar.is_float() {
                piece.ty = access.ty;
            }
        }
        covers[access.inst] =
            Some(Cover { offset: bytes.start as i32, pieces: (first + start) as u32..(first + end) as u32 });
    }
}

type Params = SecondaryMap<Block, Vec<(usize, Value)>>;

/// Gives each piece a parameter in the iterated dominance frontier of its writers.
fn place_params(function: &mut Function, flow: &Flow, pieces: &[Piece]) -> Params {
    let mut frontiers = SecondaryMap::<Block, SmallVec<[Block; 2]>>::new();
    for &join in &flow.order {
        for &from in flow.predecessors(join) {
            let mut runner = Some(from);
            while let Some(block) =
                runner.filter(|&block| Some(block) != flow.dominator(join) && frontiers[block].last() != Some(&join))
            {
                frontiers[block].push(join);
                runner = flow.dominator(block);
            }
        }
    }
    let (mut params, mut work) = (Params::new(), Vec::new());
    for (index, piece) in pieces.iter().enumerate().filter(|(_, piece)| piece.crosses_blocks) {
        work.extend_from_slice(&piece.writers);
        while let Some(block) = work.pop() {
            for &join in &frontiers[block] {
                if params[join].last().is_none_or(|&(last, _)| last != index) {
                    params[join].push((index, function.add_param(join, piece.ty)));
                    work.push(join);
                }
            }
        }
    }
    params
}

struct Renamer<'a> {
    function: &'a mut Function,
    flow: &'a Flow,
    pieces: &'a [Piece],
    covers: &'a SecondaryMap<Value, Option<Cover>>,
    params: &'a Params,
    current: Vec<Value>,
    undo: Vec<(usize, Value)>,
    loaded: Substitution,
}

impl Renamer<'_> {
    fn rename(&mut self, block: Block) {
        let mark = self.undo.len();
        for &(piece, param) in &self.params[block] {
            self.undo.push((piece, std::mem::replace(&mut self.current[piece], param)));
        }
        let insts = std::mem::take(&mut self.function.blocks[block].insts);
        self.function.blocks[block].insts.reserve(insts.len());
        for value in insts {
            self.rename_inst(block, value);
        }
        let terminator = &mut self.function.blocks[block].terminator;
        terminator.map_operands(|operand| self.loaded.resolve(operand));
        for edge in terminator.edges_mut() {
            edge.args.extend(self.params[edge.block].iter().map(|&(piece, _)| self.current[piece]));
        }
        self.flow.children(block).iter().for_each(|&child| self.rename(child));
        for (piece, value) in self.undo.drain(mark..).rev() {
            self.current[piece] = value;
        }
    }

    fn rename_inst(&mut self, block: Block, value: Value) {
        let inst = &mut self.function.values[value];
        inst.args.iter_mut().for_each(|operand| *operand = self.loaded.resolve(*operand));
        let Some(Cover { offset, pieces }) = &self.covers[value] else {
            return self.function.blocks[block].insts.push(value);
        };
        let (ty, span, stored) = (inst.ty, inst.span, inst.args.get(1).copied());
        let mut builder = Builder { function: self.function, block, span };
        let pieces = (pieces.start as usize..pieces.end as usize).map(|index| (index, &self.pieces[index]));
        let distance = |piece: &Piece| piece.offset - i64::from(*offset);
        let Some(stored) = stored else {
            let parts = pieces.map(|(index, piece)| (self.current[index], distance(piece)));
            return self.loaded.set(value, assemble(&mut builder, ty, parts));
        };
        for (index, piece) in pieces {
            let part = assemble(&mut builder, piece.ty, [(stored, -distance(piece))]);
            self.undo.push((index, std::mem::replace(&mut self.current[index], part)));
        }
    }
}
