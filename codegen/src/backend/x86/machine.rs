//! Machine code over virtual registers: what selection makes, allocation completes and encoding reads.
//!
//! It is in SSA form, with block parameters and no critical edges. A constant is a virtual register that no
//! instruction defines: the allocator makes it where it is needed, or has it read from the constant pool. Nothing that
//! the allocator inserts changes the flags.

use std::ops::Range;

use iced_x86::{Code, OpKind};
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    General,
    Vector,
    Mask,
}

/// The part of a register that an operand names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum View {
    Byte,
    Word,
    Dword,
    Qword,
    Xmm,
    Ymm,
    Zmm,
    Mask,
}

impl View {
    pub const fn class(self) -> Class {
        match self {
            Self::Byte | Self::Word | Self::Dword | Self::Qword => Class::General,
            Self::Xmm | Self::Ymm | Self::Zmm => Class::Vector,
            Self::Mask => Class::Mask,
        }
    }
}

/// A view of a virtual register. The bits above the view in which it was defined are unspecified.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reg {
    pub number: u32,
    pub view: View,
}

impl Reg {
    pub const fn viewed(self, view: View) -> Self {
        Self { number: self.number, view }
    }

    pub const fn index(self) -> usize {
        self.number as usize
    }
}

impl From<Reg> for View {
    fn from(reg: Reg) -> Self {
        reg.view
    }
}

/// The numbers of the general registers that instructions or the C ABI single out.
pub mod general {
    pub const RAX: u8 = 0;
    pub const RDX: u8 = 2;
    pub const RSP: u8 = 4;
    pub const ARGUMENTS: [u8; 6] = [7, 6, 2, 1, 8, 9];
    pub const CALLER_SAVED: [u8; 9] = [0, 1, 2, 6, 7, 8, 9, 10, 11];
    pub const CALLEE_SAVED: [u8; 6] = [3, 5, 12, 13, 14, 15];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Def,
    /// A result that shares its register with no source.
    EarlyDef,
    /// The source that the first operand, a result, overwrites. It is not encoded.
    Tied,
    Use,
    /// A source that may as well be in memory.
    UseAnywhere,
    Base,
    Index,
    /// The lanes to work on.
    Mask,
    /// Where a gather or scatter keeps the copy of its mask that it consumes. Without a `Mask`, all lanes take part.
    Scratch,
    /// An implicit source in this general register.
    FixedUse(u8),
    /// An implicit result in this general register.
    FixedDef(u8),
}

impl Role {
    pub const fn is_source(self) -> bool {
        !matches!(self, Self::Def | Self::EarlyDef | Self::Scratch | Self::FixedDef(_))
    }
}

/// Where a value is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    /// By its number within its class.
    Register(u8),
    /// At this offset from the stack pointer.
    Frame(u32),
    /// An index into [`Machine::constants`].
    Constant(u32),
}

#[derive(Clone, Copy, Debug)]
pub struct Operand {
    pub reg: Reg,
    pub role: Role,
    /// Set by allocation: nothing after this instruction needs the value.
    pub is_last: bool,
    /// Set by allocation.
    pub place: Place,
}

/// `base + index * scale + displacement`, where the base is the stack pointer unless given.
#[derive(Clone, Copy, Debug)]
pub struct Address {
    pub base: Option<Reg>,
    pub index: Option<Reg>,
    pub scale: u8,
    pub displacement: i32,
}

impl Address {
    pub const fn frame(displacement: i32) -> Self {
        Self { base: None, index: None, scale: 1, displacement }
    }

    pub const fn at(base: Reg, displacement: i32) -> Self {
        Self { base: Some(base), ..Self::frame(displacement) }
    }
}

/// The operand that x86 lets be a register or memory.
#[derive(Clone, Copy, Debug)]
pub enum Source {
    Register(Reg),
    /// A register, its spill slot or its entry in the constant pool.
    Anywhere(Reg),
    Memory(Address),
    /// One element in memory, for every lane.
    Broadcast(Address),
}

/// The rest of an explicit memory operand, whose registers are `Base` and `Index` operands.
#[derive(Clone, Copy, Debug)]
pub struct Memory {
    /// How many encoded operands come before it.
    pub position: u8,
    pub scale: u8,
    pub is_broadcast: bool,
    pub displacement: i32,
}

/// A state of the flags, numbered as in the encoding of `jcc`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Condition {
    Below = 2,
    AboveOrEqual = 3,
    Equal = 4,
    NotEqual = 5,
    BelowOrEqual = 6,
    Above = 7,
    Less = 12,
    GreaterOrEqual = 13,
    LessOrEqual = 14,
    Greater = 15,
}

impl Condition {
    pub const fn inverse(self) -> Self {
        match self {
            Self::Below => Self::AboveOrEqual,
            Self::AboveOrEqual => Self::Below,
            Self::Equal => Self::NotEqual,
            Self::NotEqual => Self::Equal,
            Self::BelowOrEqual => Self::Above,
            Self::Above => Self::BelowOrEqual,
            Self::Less => Self::GreaterOrEqual,
            Self::GreaterOrEqual => Self::Less,
            Self::LessOrEqual => Self::Greater,
            Self::Greater => Self::LessOrEqual,
        }
    }

    pub const fn inverted_if(self, invert: bool) -> Self {
        if invert { self.inverse() } else { self }
    }

    /// The same question after comparing the operands the other way round.
    pub const fn swapped(self) -> Self {
        match self {
            Self::Below => Self::Above,
            Self::AboveOrEqual => Self::BelowOrEqual,
            Self::BelowOrEqual => Self::AboveOrEqual,
            Self::Above => Self::Below,
            Self::Less => Self::Greater,
            Self::GreaterOrEqual => Self::LessOrEqual,
            Self::LessOrEqual => Self::GreaterOrEqual,
            Self::Greater => Self::Less,
            Self::Equal | Self::NotEqual => self,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Plain(Code),
    /// Defines the function's parameters.
    Entry,
    /// Calls with what the call area holds, leaves the result there, and changes no register.
    Call,
    Jump,
    /// To the block's first successor if the condition holds, else to its second.
    Branch(Condition),
    Return,
}

/// The bytes at the bottom of the frame that hold a call's target, which its result replaces, and its arguments.
pub const CALL_AREA: u32 = 64;

/// What ties an instruction to its place, apart from its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ordering {
    Free,
    /// It stays in order with other effects and with loads.
    Effect,
    /// It stays right after the instruction before it.
    ReadsFlags,
}

/// How the sources that follow an instruction's result may change places.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symmetry {
    None,
    Commutative,
    /// The first two may, if the instruction changes to the other of these.
    Reversible([Code; 2]),
    /// There is a form for the addend in each of the three places.
    Fma([Code; 3]),
    /// The immediate is a truth table.
    Ternary,
}

/// Operands are listed in Intel's order.
#[derive(Clone, Debug)]
pub struct Inst {
    pub kind: Kind,
    pub operands: SmallVec<[Operand; 4]>,
    pub memory: Option<Memory>,
    pub immediate: Option<(OpKind, i32)>,
    /// Lanes outside the mask become zero.
    pub is_zeroing: bool,
    pub is_locked: bool,
    pub symmetry: Symmetry,
    pub ordering: Ordering,
}

impl Inst {
    pub fn of(kind: Kind) -> Self {
        Self {
            kind,
            operands: SmallVec::new(),
            memory: None,
            immediate: None,
            is_zeroing: false,
            is_locked: false,
            symmetry: Symmetry::None,
            ordering: match kind {
                Kind::Plain(_) => Ordering::Free,
                Kind::Branch(_) => Ordering::ReadsFlags,
                Kind::Entry | Kind::Call | Kind::Jump | Kind::Return => Ordering::Effect,
            },
        }
    }

    pub fn new(code: Code) -> Self {
        Self::of(Kind::Plain(code))
    }

    pub fn with(mut self, role: Role, reg: Reg) -> Self {
        self.operands.push(Operand { reg, role, is_last: false, place: Place::Register(0) });
        self
    }

    pub fn def(self, result: Reg) -> Self {
        self.with(Role::Def, result)
    }

    /// A result that starts as `input`.
    pub fn update(self, result: Reg, input: Reg) -> Self {
        self.def(result).with(Role::Tied, input)
    }

    pub fn read(self, reg: Reg) -> Self {
        self.with(Role::Use, reg)
    }

    pub fn read_anywhere(self, reg: Reg) -> Self {
        self.with(Role::UseAnywhere, reg)
    }

    pub fn source(self, source: Source) -> Self {
        match source {
            Source::Register(reg) => self.read(reg),
            Source::Anywhere(reg) => self.read_anywhere(reg),
            Source::Memory(address) => self.address(address),
            Source::Broadcast(address) => self.with_memory(address, true),
        }
    }

    pub fn address(self, address: Address) -> Self {
        self.with_memory(address, false)
    }

    fn with_memory(mut self, Address { base, index, scale, displacement }: Address, is_broadcast: bool) -> Self {
        let is_encoded = |operand: &&Operand| matches!(operand.role, Role::Def | Role::EarlyDef | Role::Use);
        let position = self.operands.iter().filter(is_encoded).count() as u8;
        self.memory = Some(Memory { position, scale, is_broadcast, displacement });
        if let Some(base) = base {
            self = self.with(Role::Base, base.viewed(View::Qword));
        }
        match index {
            Some(index) if index.view.class() == Class::General => self.with(Role::Index, index.viewed(View::Qword)),
            Some(index) => self.with(Role::Index, index),
            None => self,
        }
    }

    pub fn byte(self, byte: u8) -> Self {
        self.immediate(OpKind::Immediate8, byte.into())
    }

    pub fn immediate(mut self, kind: OpKind, number: i32) -> Self {
        self.immediate = Some((kind, number));
        self
    }

    pub fn masked(self, mask: Reg) -> Self {
        self.with(Role::Mask, mask)
    }

    /// Lanes outside the mask come from `kept`.
    pub fn merged(self, mask: Reg, kept: Reg) -> Self {
        self.with(Role::Tied, kept).masked(mask)
    }

    pub fn zero_masked(mut self, mask: Reg) -> Self {
        self.is_zeroing = true;
        self.masked(mask)
    }

    pub fn locked(mut self, is_locked: bool) -> Self {
        self.is_locked = is_locked;
        self
    }

    pub fn reading_flags(mut self) -> Self {
        self.ordering = Ordering::ReadsFlags;
        self
    }

    pub fn reads_memory(&self) -> bool {
        self.memory.is_some() && !matches!(self.kind, Kind::Plain(Code::Lea_r32_m | Code::Lea_r64_m))
    }

    pub fn symmetric(mut self, symmetry: Symmetry) -> Self {
        self.symmetry = symmetry;
        self
    }

    /// The operands that [`Self::swap_sources`] may be given.
    pub fn symmetric_sources(&self) -> Range<usize> {
        let sources = if matches!(self.symmetry, Symmetry::Commutative | Symmetry::Reversible(_)) { 2 } else { 3 };
        // Under a mask, the overwritten source also supplies the lanes outside it.
        let is_merging = self.operands[1].role == Role::Tied && !self.is_zeroing && self.operand(Role::Mask).is_some();
        1 + usize::from(is_merging)..1 + sources - usize::from(self.memory.is_some())
    }

    /// Exchanges the values of two operands, and keeps the result the same.
    pub fn swap_sources(&mut self, first: usize, second: usize) {
        let roles = [first, second].map(|position| self.operands[position].role);
        self.operands.swap(first, second);
        [self.operands[first].role, self.operands[second].role] = roles;
        let swapped = |position| {
            [(first, second), (second, first)].iter().find(|pair| pair.0 == position).map_or(position, |pair| pair.1)
        };
        match (self.symmetry, &mut self.kind, &mut self.immediate) {
            (Symmetry::Fma(forms), Kind::Plain(code), _) => {
                let addend = forms.iter().position(|form| form == code).unwrap_or(0);
                *code = forms[swapped(1 + addend) - 1];
            }
            (Symmetry::Reversible(forms), Kind::Plain(code), _) if first != second => {
                *code = forms[usize::from(*code == forms[0])];
            }
            (Symmetry::Ternary, _, Some((_, table))) => {
                // The first source gives the highest bit of a row's number.
                let old_row =
                    |row: i32| (1..=3).map(|source| (row >> (3 - source) & 1) << (3 - swapped(source))).sum::<i32>();
                *table = (0..8).map(|row| (*table >> old_row(row) & 1) << row).sum();
            }
            _ => {}
        }
    }

    pub fn operand(&self, role: Role) -> Option<&Operand> {
        self.operands.iter().find(|operand| operand.role == role)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    /// The last is a jump, branch or return.
    pub insts: Range<usize>,
    pub params: Vec<Reg>,
    /// For the parameters of the only successor.
    pub arguments: Vec<Reg>,
    pub successors: SmallVec<[usize; 2]>,
    pub predecessors: SmallVec<[usize; 2]>,
    /// How many loops it is in.
    pub depth: u32,
    /// If a later block or itself jumps to it, the block after its loop. Loops nest, even those with several entries.
    pub loop_end: Option<usize>,
    pub is_cold: bool,
    /// It only splits an edge.
    pub is_edge: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Constant {
    /// `Qword`, `Mask`, `Xmm` for one float, or a full vector.
    pub view: View,
    /// The lanes, or just one if they are all equal.
    pub words: SmallVec<[u32; 2]>,
}

#[derive(Clone, Copy, Debug)]
pub struct RegData {
    /// All of it that matters.
    pub view: View,
    /// An index into [`Machine::constants`].
    pub constant: Option<u32>,
}

/// A copy that allocation inserts.
#[derive(Clone, Copy, Debug)]
pub struct Move {
    /// The instruction that it precedes.
    pub before: u32,
    pub view: View,
    pub from: Place,
    pub to: Place,
}

#[derive(Default)]
pub struct Machine {
    /// A block comes after its dominators. Loops are contiguous.
    pub blocks: Vec<Block>,
    pub insts: Vec<Inst>,
    pub regs: Vec<RegData>,
    pub constants: Vec<Constant>,
    /// The call area, the slots and, after allocation, the spills.
    pub frame_bytes: u32,
    pub has_calls: bool,
    /// In the order in which they run.
    pub moves: Vec<Move>,
}

impl Machine {
    pub fn add_reg(&mut self, view: View) -> Reg {
        self.regs.push(RegData { view, constant: None });
        Reg { number: self.regs.len() as u32 - 1, view }
    }

    /// The instructions of the loop that a block heads.
    pub fn loop_positions(&self, header: usize) -> Range<usize> {
        let last = self.blocks[header].loop_end.map_or(header, |end| end - 1);
        self.blocks[header].insts.start..self.blocks[last].insts.end
    }

    /// Makes room in the frame, and gives its offset.
    pub fn reserve(&mut self, bytes: u32, align: u32) -> u32 {
        let offset = self.frame_bytes.next_multiple_of(align);
        self.frame_bytes = offset + bytes;
        offset
    }
}
