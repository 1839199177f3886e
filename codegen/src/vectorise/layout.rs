//! Where compiled code keeps things in its thread's arena, as offsets from the start.

use weftcl_ir::{Access, Space};

use crate::MAX_LOCAL_BYTES;

/// Local memory comes first, with room for the padding between its parts.
pub(crate) const LOCAL_REGION_BYTES: u64 = 2 * MAX_LOCAL_BYTES;

/// Room for one value of the widest type.
pub(super) const CELL_BYTES: u64 = 128;

/// Holds the number of bytes in use, which tells private addresses from global ones.
pub(super) const ARENA_SIZE: u64 = LOCAL_REGION_BYTES + 3 * 1024;
/// Stands in for the address of an access that an idle lane would make.
pub(super) const DUMMY: u64 = ARENA_SIZE + CELL_BYTES;
/// Vectors that are being worked through lane by lane.
pub(super) const LANE_CELLS: u64 = ARENA_SIZE + 2 * CELL_BYTES;
/// The arguments and then the results of a call. Private memory and values that outlive barriers follow.
pub(super) const CALL_CELLS: u64 = LANE_CELLS + 7 * CELL_BYTES;

/// The most registers that a constant table is loaded into, to be permuted.
pub(super) const TABLE_VECTORS: u64 = 4;

pub(super) const ARENA: Access = Access::new(Space::Private);
