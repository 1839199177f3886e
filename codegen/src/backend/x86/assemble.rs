//! Joins encoded blocks: chooses their final order, skips the empty ones, aligns loops and adds the branches.
//!
//! Branches start short and grow until all reach, as in Szymanski, "Assembling Code for Machines with Span-Dependent
//! Instructions". The rounds are bounded, to keep the time linear.

use smallvec::SmallVec;

use super::encode::Encoded;
use super::machine::{Condition, Kind, Machine};

const LOOP_ALIGNMENT: usize = 32;
const POOL_ALIGNMENT: usize = 64;

/// After so many rounds of growth, all branches become long.
const MAX_ROUNDS: usize = 8;

/// The recommended instructions that do nothing, by length.
const NOPS: [&[u8]; 9] = [
    &[],
    &[0x90],
    &[0x66, 0x90],
    &[0x0f, 0x1f, 0x00],
    &[0x0f, 0x1f, 0x40, 0x00],
    &[0x0f, 0x1f, 0x44, 0x00, 0x00],
    &[0x66, 0x0f, 0x1f, 0x44, 0x00, 0x00],
    &[0x0f, 0x1f, 0x80, 0x00, 0x00, 0x00, 0x00],
    &[0x0f, 0x1f, 0x84, 0x00, 0x00, 0x00, 0x00, 0x00],
];

const BREAKPOINT: u8 = 0xcc;

struct Branch {
    condition: Option<Condition>,
    target: usize,
    is_long: bool,
}

impl Branch {
    fn length(&self) -> usize {
        if self.is_long { 5 + usize::from(self.condition.is_some()) } else { 2 }
    }

    fn write(&self, code: &mut Vec<u8>, target: usize) {
        let distance = (target as i32 - (code.len() + self.length()) as i32).to_le_bytes();
        match (self.condition, self.is_long) {
            (None, false) => code.push(0xeb),
            (None, true) => code.push(0xe9),
            (Some(condition), false) => code.push(0x70 | condition as u8),
            (Some(condition), true) => code.extend([0x0f, 0x80 | condition as u8]),
        }
        code.extend(&distance[..if self.is_long { 4 } else { 1 }]);
    }
}

/// A block in its final place.
struct Piece {
    block: usize,
    is_aligned: bool,
    branches: SmallVec<[Branch; 2]>,
}

pub fn assemble(machine: &Machine, encoded: &Encoded) -> Vec<u8> {
    let mut pieces = arrange(machine, encoded);
    let (starts, end) = relax(&mut pieces, encoded);
    let pool_start = end.next_multiple_of(POOL_ALIGNMENT);
    let mut code = Vec::with_capacity(pool_start + encoded.pool.len());
    for piece in &pieces {
        let (start, body) = (starts[piece.block], encoded.blocks[piece.block].clone());
        while code.len() < start {
            code.extend(NOPS[(start - code.len()).min(NOPS.len() - 1)]);
        }
        code.extend(&encoded.bytes[body.clone()]);
        let first = encoded.pool_references.partition_point(|&reference| reference < body.start);
        for &reference in encoded.pool_references[first..].iter().take_while(|&&reference| reference < body.end) {
            let moved = reference - body.start + start;
            if let Some(bytes) = code[moved..].first_chunk_mut() {
                *bytes = (i32::from_le_bytes(*bytes) + (pool_start + reference - moved) as i32).to_le_bytes();
            }
        }
        for branch in &piece.branches {
            branch.write(&mut code, starts[branch.target]);
        }
    }
    code.resize(pool_start, BREAKPOINT);
    code.extend(&encoded.pool);
    code
}

/// For each block, the first one with something to do that a jump to it arrives at.
fn destinations(machine: &Machine, encoded: &Encoded) -> Vec<usize> {
    let mut destinations: Vec<usize> = (0..machine.blocks.len()).collect();
    // Loop headers stay, so that no chain of empty blocks is a cycle.
    for (index, block) in machine.blocks.iter().enumerate().skip(1).rev() {
        if let [next] = block.successors[..]
            && encoded.blocks[index].is_empty()
            && block.loop_end.is_none()
        {
            destinations[index] = destinations[next];
        }
    }
    destinations
}

fn arrange(machine: &Machine, encoded: &Encoded) -> Vec<Piece> {
    let blocks = &machine.blocks;
    let destinations = destinations(machine, encoded);
    let successors = |index: usize| blocks[index].successors.iter().map(|&successor| destinations[successor]);
    let mut order: Vec<usize> = (0..blocks.len()).filter(|&index| destinations[index] == index).collect();

    // The copies on an edge stay in line if it closes a loop or leads to the next block. Others would be jumped over.
    let mut is_aside = vec![false; blocks.len()];
    let mut next_block = None;
    for &index in order.iter().rev() {
        if blocks[index].is_edge {
            is_aside[index] = successors(index).all(|target| target > index && Some(target) != next_block);
        } else if !blocks[index].is_cold {
            next_block = Some(index);
        }
    }
    order.sort_by_key(|&index| (blocks[index].is_cold, is_aside[index]));

    let mut is_aligned = vec![false; blocks.len()];
    for (position, header) in order.clone().into_iter().enumerate() {
        let Some(end) = blocks[header].loop_end.filter(|_| !blocks[header].is_cold) else { continue };
        let is_inside = |index: &usize| (header..end).contains(index) && blocks[*index].depth >= blocks[header].depth;
        if blocks[header + 1..end].iter().any(|block| block.loop_end.is_some() && !block.is_cold) {
            continue;
        }
        // An innermost loop that tests at its top takes one branch a round, not two, with the test at its bottom.
        let length = order[position..].iter().take_while(|index| is_inside(index)).count();
        let body = &mut order[position..position + length];
        if length > 1 && !successors(header).all(|next| is_inside(&next)) && successors(body[length - 1]).eq([header]) {
            body.rotate_left(1);
        }
        is_aligned[body[0]] = true;
    }

    let piece = |(position, &block): (usize, &usize)| {
        let next = order.get(position + 1).copied();
        let targets: SmallVec<[usize; 2]> = successors(block).collect();
        let mut branches = SmallVec::new();
        let mut add = |condition, target| branches.push(Branch { condition, target, is_long: false });
        let otherwise = match (machine.insts[blocks[block].insts.end - 1].kind, &targets[..]) {
            (Kind::Branch(condition), &[first, second]) => {
                let swaps = Some(first) == next || (Some(second) != next && blocks[second].depth > blocks[first].depth);
                add(Some(condition.inverted_if(swaps)), if swaps { second } else { first });
                Some(if swaps { first } else { second })
            }
            _ => targets.first().copied(),
        };
        if let Some(target) = otherwise.filter(|&target| Some(target) != next) {
            add(None, target);
        }
        Piece { block, is_aligned: is_aligned[block], branches }
    };
    order.iter().enumerate().map(piece).collect()
}

/// Settles the length of each branch. Gives each block's start, and the end of the last.
fn relax(pieces: &mut [Piece], encoded: &Encoded) -> (Vec<usize>, usize) {
    let mut starts = vec![0; encoded.blocks.len()];
    let mut round = 0;
    loop {
        let mut end: usize = 0;
        for piece in &*pieces {
            starts[piece.block] = if piece.is_aligned { end.next_multiple_of(LOOP_ALIGNMENT) } else { end };
            end = starts[piece.block] + encoded.blocks[piece.block].len();
            end += piece.branches.iter().map(Branch::length).sum::<usize>();
        }
        round += 1;
        let mut has_grown = false;
        for piece in &mut *pieces {
            let mut after = starts[piece.block] + encoded.blocks[piece.block].len();
            for branch in &mut piece.branches {
                after += branch.length();
                let reaches = i8::try_from(starts[branch.target] as i64 - after as i64).is_ok();
                if !branch.is_long && (!reaches || round > MAX_ROUNDS) {
                    (branch.is_long, has_grown) = (true, true);
                }
            }
        }
        if !has_grown {
            return (starts, end);
        }
    }
}
