//! Turns allocated instructions into bytes with iced-x86, one block at a time, and builds the frame and the pool.
//!
//! The frame is aligned to 64 bytes and addressed from the stack pointer, whose old value it keeps, so no register is
//! lost to a frame pointer. The pool follows the code. It holds the constants, and the routine through which calls go:
//! that saves every register in use, so a call costs the code around it nothing.

use std::ops::Range;

use iced_x86::Code::{self, *};
use iced_x86::{Encoder, IcedError, Instruction, MemoryOperand, OpKind, Register};

use super::CompileError;
use super::isa::Isa;
use super::machine::general::{ARGUMENTS, CALLEE_SAVED, CALLER_SAVED, RSP};
use super::machine::{Class, Constant, Inst, Kind, Machine, Move, Place, Role, View};
use super::opcodes;

const PAGE: u32 = 4096;

pub struct Encoded {
    pub bytes: Vec<u8>,
    /// Where in `bytes` each block is. Jumps and branches are left out.
    pub blocks: Vec<Range<usize>>,
    /// Where in `bytes` the 32-bit displacements are that were encoded as if the pool too began at byte 0. Ascending.
    pub pool_references: Vec<usize>,
    pub pool: Vec<u8>,
}

pub fn encode(machine: &Machine, isa: Isa) -> Result<Encoded, CompileError> {
    Writer::new(machine, isa).function().map_err(|error| CompileError(format!("cannot encode for x86: {error}")))
}

fn register(view: View, number: u8) -> Register {
    let first = match view {
        // AH, CH, DH and BH come between BL and SPL.
        View::Byte if number >= 4 => Register::AH,
        View::Byte => Register::AL,
        View::Word => Register::AX,
        View::Dword => Register::EAX,
        View::Qword => Register::RAX,
        View::Xmm => Register::XMM0,
        View::Ymm => Register::YMM0,
        View::Zmm => Register::ZMM0,
        View::Mask => Register::K0,
    };
    first + u32::from(number)
}

fn frame(offset: u32) -> MemoryOperand {
    MemoryOperand::with_base_displ(Register::RSP, offset.into())
}

fn set_memory(instruction: &mut Instruction, position: u32, base: Register, displacement: i64) {
    instruction.set_op_kind(position, OpKind::Memory);
    instruction.set_memory_base(base);
    instruction.set_memory_displacement64(displacement as u64);
    // A size of 1 asks for the shortest displacement that fits.
    instruction.set_memory_displ_size(if base == Register::RIP { 8 } else { (displacement != 0).into() });
}

struct Writer<'m> {
    machine: &'m Machine,
    isa: Isa,
    encoder: Encoder,
    length: usize,
    pool: Vec<u8>,
    /// By constant.
    pool_offsets: Vec<Option<u32>>,
    pool_references: Vec<usize>,
    /// By class, a bit for each register.
    used: [u32; 3],
    /// A multiple of 64. Its last 8 bytes keep the old stack pointer.
    frame_bytes: u32,
}

impl<'m> Writer<'m> {
    fn new(machine: &'m Machine, isa: Isa) -> Self {
        let operands = machine.insts.iter().flat_map(|inst| &inst.operands);
        let places = operands.map(|operand| (operand.reg.view, operand.place));
        let mut used = [0; 3];
        for (view, place) in places.chain(machine.moves.iter().map(|copy| (copy.view, copy.to))) {
            if let Place::Register(number) = place {
                used[view.class() as usize] |= 1 << number;
            }
        }
        let mut encoder = Encoder::new(64);
        encoder.set_buffer(Vec::with_capacity(8 * machine.insts.len()));
        Self {
            machine,
            isa,
            encoder,
            length: 0,
            pool: Vec::new(),
            pool_offsets: vec![None; machine.constants.len()],
            pool_references: Vec::new(),
            used,
            frame_bytes: if machine.frame_bytes == 0 { 0 } else { (machine.frame_bytes + 8).next_multiple_of(64) },
        }
    }

    fn function(mut self) -> Result<Encoded, IcedError> {
        let machine = self.machine;
        let mut bytes_before = 0;
        if machine.has_calls {
            self.call_routine()?;
            self.pool = self.encoder.take_buffer();
            self.length = 0;
        }
        self.prologue()?;
        let mut moves = machine.moves.iter().peekable();
        let mut blocks = Vec::with_capacity(machine.blocks.len());
        for block in &machine.blocks {
            for index in block.insts.clone() {
                while let Some(&Move { view, from, to, .. }) = moves.next_if(|copy| copy.before as usize == index) {
                    self.copy(view, from, to)?;
                }
                self.inst(&machine.insts[index])?;
            }
            blocks.push(bytes_before..self.length);
            bytes_before = self.length;
        }
        Ok(Encoded {
            bytes: self.encoder.take_buffer(),
            blocks,
            pool_references: self.pool_references,
            pool: self.pool,
        })
    }

    fn write(&mut self, instruction: &Instruction) -> Result<(), IcedError> {
        let length = self.encoder.encode(instruction, self.length as u64)?;
        if instruction.memory_base() == Register::RIP {
            self.pool_references.push(self.length + self.encoder.get_constant_offsets().displacement_offset());
        }
        self.length += length;
        Ok(())
    }

    fn is_used(&self, class: Class, number: u8) -> bool {
        self.used[class as usize] >> number & 1 == 1
    }

    fn callee_saved(&self) -> impl DoubleEndedIterator<Item = Register> + use<> {
        let used = self.used[Class::General as usize];
        CALLEE_SAVED
            .into_iter()
            .filter(move |number| used >> number & 1 == 1)
            .map(|number| register(View::Qword, number))
    }

    fn prologue(&mut self) -> Result<(), IcedError> {
        for saved in self.callee_saved() {
            self.write(&Instruction::with1(Push_r64, saved)?)?;
        }
        if self.frame_bytes == 0 {
            return Ok(());
        }
        self.write(&Instruction::with2(Mov_r64_rm64, Register::RAX, Register::RSP)?)?;
        self.write(&Instruction::with2(And_rm64_imm8, Register::RSP, -64)?)?;
        // Touching the stack at least once a page, with the call routine's own needs, never skips a guard page.
        let mut rest = self.frame_bytes;
        while rest > 0 {
            let step = rest.min(PAGE - 64);
            rest -= step;
            self.write(&Instruction::with2(Sub_rm64_imm32, Register::RSP, step)?)?;
            if self.frame_bytes >= PAGE {
                self.write(&Instruction::with2(Mov_rm64_r64, frame(0), Register::RAX)?)?;
            }
        }
        self.write(&Instruction::with2(Mov_rm64_r64, frame(self.frame_bytes - 8), Register::RAX)?)
    }

    fn epilogue(&mut self) -> Result<(), IcedError> {
        if self.frame_bytes > 0 {
            self.write(&Instruction::with2(Mov_r64_rm64, Register::RSP, frame(self.frame_bytes - 8))?)?;
        }
        for saved in self.callee_saved().rev() {
            self.write(&Instruction::with1(Pop_r64, saved)?)?;
        }
        if self.used[Class::Vector as usize] != 0 {
            self.write(&Instruction::with(VEX_Vzeroupper))?;
        }
        self.write(&Instruction::with(Retnq))
    }

    fn call_routine(&mut self) -> Result<(), IcedError> {
        let vectors = (0..self.isa.vector_registers()).map(|number| (self.isa.full(), number));
        let others = (0..8).map(|number| (View::Mask, number)).chain(CALLER_SAVED.map(|number| (View::Qword, number)));
        let mut saves = Vec::new();
        let mut bytes = 0;
        for (view, number) in vectors.chain(others).filter(|&(view, number)| self.is_used(view.class(), number)) {
            saves.push((view, Place::Register(number), Place::Frame(bytes)));
            bytes += if view.class() == Class::Vector { 64 } else { 8 };
        }
        // The return address completes the multiple of 64, and above it lies the caller's call area.
        let call_area = (bytes + 8).next_multiple_of(64);
        self.write(&Instruction::with2(Sub_rm64_imm32, Register::RSP, call_area - 8)?)?;
        for &(view, held, saved) in &saves {
            self.copy(view, held, saved)?;
        }
        for (number, index) in ARGUMENTS.into_iter().zip(1..) {
            self.copy(View::Qword, Place::Frame(call_area + 8 * index), Place::Register(number))?;
        }
        self.write(&Instruction::with(VEX_Vzeroupper))?;
        self.write(&Instruction::with1(Call_rm64, frame(call_area))?)?;
        self.write(&Instruction::with2(Mov_rm64_r64, frame(call_area), Register::RAX)?)?;
        for &(view, held, saved) in &saves {
            self.copy(view, saved, held)?;
        }
        self.write(&Instruction::with2(Add_rm64_imm32, Register::RSP, call_area - 8)?)?;
        self.write(&Instruction::with(Retnq))
    }

    fn inst(&mut self, inst: &Inst) -> Result<(), IcedError> {
        match inst.kind {
            Kind::Plain(code) => self.plain(code, inst),
            Kind::Call => {
                self.write(&Instruction::with_branch(Call_rel32_64, 0)?)?;
                self.pool_references.push(self.length - 4);
                Ok(())
            }
            Kind::Return => self.epilogue(),
            Kind::Entry | Kind::Jump | Kind::Branch(_) => Ok(()),
        }
    }

    fn plain(&mut self, code: Code, inst: &Inst) -> Result<(), IcedError> {
        let mut instruction = Instruction::with(code);
        let mut position = 0;
        let memory_position = inst.memory.map(|memory| {
            set_memory(
                &mut instruction,
                memory.position.into(),
                register(View::Qword, RSP),
                memory.displacement.into(),
            );
            instruction.set_memory_index_scale(memory.scale.into());
            instruction.set_is_broadcast(memory.is_broadcast);
            u32::from(memory.position)
        });
        let mut next_position = || {
            position += 1 + u32::from(memory_position == Some(position));
            position - 1
        };
        let scratch = inst.operand(Role::Scratch);
        for operand in &inst.operands {
            let view = operand.reg.view;
            let held =
                if let Place::Register(number) = operand.place { register(view, number) } else { Register::None };
            match operand.role {
                Role::Tied | Role::FixedUse(_) | Role::FixedDef(_) => {}
                Role::Mask if scratch.is_some() => {}
                Role::Mask | Role::Scratch if view == View::Mask => instruction.set_op_mask(held),
                Role::Base => instruction.set_memory_base(held),
                Role::Index => instruction.set_memory_index(held),
                _ => self.set_operand(&mut instruction, next_position(), view, operand.place),
            }
        }
        if let Some((kind, number)) = inst.immediate {
            let position = next_position();
            instruction.set_op_kind(position, kind);
            instruction.try_set_immediate_i32(position, number)?;
        }
        instruction.set_zeroing_masking(inst.is_zeroing);
        instruction.set_has_lock_prefix(inst.is_locked);
        if let Some(scratch) = scratch {
            match inst.operand(Role::Mask) {
                Some(mask) => self.copy(scratch.reg.view, mask.place, scratch.place)?,
                None => self.fill(scratch.reg.view, scratch.place, true)?,
            }
            // A gather merges into its result, and would wait for whatever last wrote that.
            if let Some(result) = inst.operand(Role::EarlyDef) {
                self.fill(result.reg.view, result.place, false)?;
            }
        }
        self.write(&instruction)
    }

    fn set_operand(&mut self, instruction: &mut Instruction, position: u32, view: View, place: Place) {
        match place {
            Place::Register(number) => instruction.set_op_register(position, register(view, number)),
            Place::Frame(offset) => set_memory(instruction, position, Register::RSP, offset.into()),
            Place::Constant(index) => {
                set_memory(instruction, position, Register::RIP, self.pool_offset(index).into());
                instruction.set_is_broadcast(self.is_broadcast(&self.machine.constants[index as usize]));
            }
        }
    }

    /// Whether the pool holds only one lane of a vector.
    fn is_broadcast(&self, constant: &Constant) -> bool {
        constant.view == View::Zmm && constant.words.len() <= 2
    }

    fn pool_offset(&mut self, index: u32) -> u32 {
        *self.pool_offsets[index as usize].get_or_insert_with(|| {
            let Constant { view, words } = &self.machine.constants[index as usize];
            let count = if *view == View::Ymm { 8 } else { words.len() };
            let offset = self.pool.len().next_multiple_of(4 * count);
            self.pool.resize(offset, 0);
            self.pool.extend(words.iter().cycle().take(count).flat_map(|word| word.to_le_bytes()));
            offset as u32
        })
    }

    fn write_places(&mut self, code: Code, view: View, places: &[Place]) -> Result<(), IcedError> {
        let mut instruction = Instruction::with(code);
        for (&place, position) in places.iter().zip(0..) {
            self.set_operand(&mut instruction, position, view, place);
        }
        self.write(&instruction)
    }

    fn copy(&mut self, view: View, from: Place, to: Place) -> Result<(), IcedError> {
        if let (Place::Constant(index), Place::Register(number)) = (from, to) {
            return self.materialise(index, number);
        }
        let view = if view.class() == Class::General { View::Qword } else { view };
        let [load, store] = match view {
            View::Xmm => [opcodes::LOAD_XMM, opcodes::STORE_XMM].map(|opcode| self.isa.code(opcode)),
            View::Ymm => [opcodes::LOAD_YMM, opcodes::STORE_YMM].map(|opcode| self.isa.code(opcode)),
            View::Zmm => [&opcodes::LOAD, &opcodes::STORE].map(|family| self.isa.member(family, self.isa.dwords())),
            View::Mask => [VEX_Kmovw_kr_km16, VEX_Kmovw_m16_kr],
            _ => [Mov_r64_rm64, Mov_rm64_r64],
        };
        self.write_places(if matches!(to, Place::Register(_)) { load } else { store }, view, &[to, from])
    }

    /// Sets or clears all bits of a vector or mask register, without waiting for what it held.
    fn fill(&mut self, view: View, place: Place, sets: bool) -> Result<(), IcedError> {
        // Mask instructions do wait for their sources, and k0 is the least likely to keep them waiting long.
        let idle = Place::Register(0);
        match (view, sets) {
            (View::Mask, true) => self.write_places(VEX_Kxnorw_kr_kr_kr, view, &[place, idle, idle]),
            (View::Mask, false) => self.write_places(VEX_Kxorw_kr_kr_kr, view, &[place, idle, idle]),
            (_, true) => self.write_places(VEX_Vpcmpeqd_ymm_ymm_ymmm256, View::Ymm, &[place; 3]),
            (_, false) => {
                let xor = self.isa.member(&opcodes::XOR, weftcl_ir::Type::F32);
                self.write_places(xor, View::Xmm, &[place; 3])
            }
        }
    }

    /// Leaves the flags alone.
    fn materialise(&mut self, index: u32, number: u8) -> Result<(), IcedError> {
        let constant = &self.machine.constants[index as usize];
        let (view, place) = (constant.view, Place::Register(number));
        let is_all = |word: u32| constant.words.iter().all(|&own| own == word);
        let is_wide = constant.words.len() == 2;
        let code = match view {
            View::Qword => {
                let bits = u64::from(constant.words[1]) << 32 | u64::from(constant.words[0]);
                return self.write(&match (u32::try_from(bits), i32::try_from(bits as i64)) {
                    (Ok(small), _) => Instruction::with2(Mov_r32_imm32, register(View::Dword, number), small)?,
                    (_, Ok(negative)) => Instruction::with2(Mov_rm64_imm32, register(view, number), negative)?,
                    _ => Instruction::with2(Mov_r64_imm64, register(view, number), bits)?,
                });
            }
            _ if is_all(0) => return self.fill(view, place, false),
            View::Mask if is_all(0xffff) => return self.fill(view, place, true),
            View::Ymm if is_all(u32::MAX) => return self.fill(view, place, true),
            View::Mask => VEX_Kmovw_kr_km16,
            View::Xmm => self.isa.code(opcodes::LOAD[2 + usize::from(is_wide)]),
            _ if self.is_broadcast(constant) => self.isa.code(opcodes::BROADCAST[usize::from(is_wide)]),
            _ => self.isa.member(&opcodes::LOAD, self.isa.dwords()),
        };
        let entry = MemoryOperand::with_base_displ_size(Register::RIP, self.pool_offset(index).into(), 8);
        self.write(&Instruction::with2(code, register(view, number), entry)?)
    }
}
