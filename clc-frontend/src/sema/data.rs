//! The initial bytes of a global, from the pieces of its initialiser.

use std::collections::BTreeMap;

use ir::{Global, Relocation};

use super::initializer::{Content, Piece};
use super::operand::Operand;
use super::{Checked, Sema};
use crate::ast::Location;
use crate::limits;

const ADDRESS_BYTES: u64 = 8;

/// Bytes past the end are zero.
#[derive(Default)]
struct Data {
    bytes: Vec<u8>,
    relocations: BTreeMap<u64, Relocation>,
}

impl Data {
    fn clear(&mut self, offset: u64, size: u64) {
        let [start, end] = [offset, offset + size].map(|at| (at as usize).min(self.bytes.len()));
        self.bytes[start..end].fill(0);
        if !self.relocations.is_empty() {
            let overlapping = offset.saturating_sub(ADDRESS_BYTES - 1)..offset + size;
            self.relocations.extract_if(overlapping, |_, _| true).for_each(drop);
        }
    }

    /// Writes into cleared bytes, and fails rather than grow past `room`.
    fn write(&mut self, offset: u64, bytes: &[u8], room: u64) -> Option<()> {
        if bytes.iter().any(|&byte| byte != 0) {
            let end = Some(offset + bytes.len() as u64).filter(|&end| end <= room)? as usize;
            self.bytes.resize(self.bytes.len().max(end), 0);
            self.bytes[offset as usize..end].copy_from_slice(bytes);
        }
        Some(())
    }
}

impl Sema<'_> {
    pub fn not_constant<T>(&mut self, location: Location) -> Checked<T> {
        self.error(location, "the initializer is not a compile-time constant")
    }

    pub fn set_initial_data(&mut self, global: Global, pieces: &[Piece]) -> Checked<()> {
        let mut data = Data::default();
        for &Piece { offset, content } in pieces {
            match content {
                Content::Zeros(size) => data.clear(offset, size),
                Content::Value(operand) => self.write_constant(&mut data, offset, operand)?,
            }
        }
        self.initial_bytes += data.bytes.len() as u64;
        let global = &mut self.module.globals[global];
        global.initial = Some(data.bytes);
        global.relocations = data.relocations.into_values().collect();
        Ok(())
    }

    fn write_constant(&mut self, data: &mut Data, offset: u64, operand: Operand) -> Checked<()> {
        let (size, room) = (self.types.size(operand.ty), limits::INITIAL_BYTES - self.initial_bytes);
        data.clear(offset, size);
        let written = match self.address_constant(operand.value) {
            Some((target, _)) if self.module.globals[target].space == ir::Space::Local => {
                return self.not_constant(operand.location);
            }
            Some((source, start)) if operand.ty.is_aggregate() && self.globals[source].is_fixed => {
                let source = &self.module.globals[source];
                for relocation in source.relocations.iter().filter(|inner| inner.offset.wrapping_sub(start) < size) {
                    let offset = offset + relocation.offset.wrapping_sub(start);
                    data.relocations.insert(offset, Relocation { offset, ..*relocation });
                }
                let bytes = source.initial.as_deref().and_then(|bytes| bytes.get(start as usize..)).unwrap_or_default();
                data.write(offset, &bytes[..bytes.len().min(size as usize)], room)
            }
            _ if operand.ty.is_aggregate() => return self.not_constant(operand.location),
            Some((target, addend)) => {
                data.relocations.insert(offset, Relocation { offset, target, addend: addend as i64 });
                Some(())
            }
            None if self.code.is_constant(operand.value) => {
                let ty = operand.ty.ir();
                let width = ty.scalar.bytes().max(1) as usize;
                (0..ty.lanes.into()).try_for_each(|lane| {
                    let bytes = self.code.lane(operand.value, lane).to_le_bytes();
                    data.write(offset + (lane * width) as u64, &bytes[..width], room)
                })
            }
            None => return self.not_constant(operand.location),
        };
        written.map_or_else(
            || self.error(operand.location, format!("initializers fill more than {} bytes", limits::INITIAL_BYTES)),
            Ok,
        )
    }
}
