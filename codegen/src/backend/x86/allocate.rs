//! Register allocation with regalloc2.
//!
//! regalloc2 rematerialises nothing, so a constant is read from the pool where the instruction allows that, and else
//! made in a register of its own just before its use.

use regalloc2::{
    Allocation, Block, Edit, Function, InstRange, MachineEnv, Operand, PReg, PRegSet, RegClass, RegallocOptions, VReg,
};

use super::CompileError;
use super::isa::Isa;
use super::machine::general::{CALLEE_SAVED, CALLER_SAVED};
use super::machine::{Class, Kind, Machine, Move, Place, Reg, Role, View};

const SLOT_BYTES: u32 = 8;

/// What one of regalloc2's instructions stands for.
#[derive(Clone, Copy)]
enum Step {
    Inst(usize),
    /// Makes a constant for the instruction after it.
    Constant {
        before: usize,
        index: u32,
        view: View,
    },
}

struct Problem<'m> {
    machine: &'m Machine,
    isa: Isa,
    steps: Vec<(Step, std::ops::Range<usize>)>,
    operands: Vec<Operand>,
    blocks: Vec<BlockData>,
    vregs: usize,
}

struct BlockData {
    steps: InstRange,
    successors: Vec<Block>,
    predecessors: Vec<Block>,
    params: Vec<VReg>,
    arguments: Vec<VReg>,
}

fn class(view: View) -> RegClass {
    match view.class() {
        Class::General => RegClass::Int,
        Class::Vector => RegClass::Float,
        Class::Mask => RegClass::Vector,
    }
}

impl<'m> Problem<'m> {
    fn new(machine: &'m Machine, isa: Isa) -> Self {
        let vregs = machine.regs.len();
        let mut problem = Self { machine, isa, steps: Vec::new(), operands: Vec::new(), blocks: Vec::new(), vregs };
        for block in &machine.blocks {
            let start = regalloc2::Inst::new(problem.steps.len());
            let mut arguments = Vec::new();
            for index in block.insts.clone() {
                if index + 1 == block.insts.end {
                    arguments = block.arguments.iter().map(|&reg| problem.vreg(reg, index)).collect();
                }
                problem.add_inst(index);
            }
            problem.blocks.push(BlockData {
                steps: InstRange::new(start, regalloc2::Inst::new(problem.steps.len())),
                successors: block.successors.iter().map(|&index| Block::new(index)).collect(),
                predecessors: block.predecessors.iter().map(|&index| Block::new(index)).collect(),
                params: block.params.iter().map(|reg| VReg::new(reg.index(), class(reg.view))).collect(),
                arguments,
            });
        }
        problem
    }

    fn vreg(&mut self, reg: Reg, before: usize) -> VReg {
        let Some(index) = self.machine.regs[reg.index()].constant else {
            return VReg::new(reg.index(), class(reg.view));
        };
        let vreg = VReg::new(self.vregs, class(reg.view));
        self.vregs += 1;
        self.operands.push(Operand::reg_def(vreg));
        self.steps
            .push((Step::Constant { before, index, view: reg.view }, self.operands.len() - 1..self.operands.len()));
        vreg
    }

    fn add_inst(&mut self, index: usize) {
        let machine = self.machine;
        let allocated = || machine.insts[index].operands.iter().filter(|operand| pooled(machine, operand).is_none());
        let tied = allocated().position(|operand| operand.role == Role::Tied);
        let fixed = |number: u8| PReg::new(number.into(), RegClass::Int);
        let operands: smallvec::SmallVec<[Operand; 6]> = allocated()
            .map(|operand| {
                let vreg = self.vreg(operand.reg, index);
                match operand.role {
                    Role::Def => tied.map_or(Operand::reg_def(vreg), |tied| Operand::reg_reuse_def(vreg, tied)),
                    Role::EarlyDef | Role::Scratch => Operand::reg_def_at_start(vreg),
                    Role::UseAnywhere => Operand::any_use(vreg),
                    Role::FixedUse(number) => Operand::reg_fixed_use(vreg, fixed(number)),
                    Role::FixedDef(number) => Operand::reg_fixed_def(vreg, fixed(number)),
                    Role::Tied | Role::Use | Role::Base | Role::Index | Role::Mask => Operand::reg_use(vreg),
                }
            })
            .collect();
        self.steps.push((Step::Inst(index), self.operands.len()..self.operands.len() + operands.len()));
        self.operands.extend(operands);
    }

    fn kind(&self, step: regalloc2::Inst) -> Option<Kind> {
        match self.steps[step.index()].0 {
            Step::Inst(index) => Some(self.machine.insts[index].kind),
            Step::Constant { .. } => None,
        }
    }
}

/// The constant that an operand reads from the pool.
fn pooled(machine: &Machine, operand: &super::machine::Operand) -> Option<u32> {
    machine.regs[operand.reg.index()].constant.filter(|_| operand.role == Role::UseAnywhere)
}

impl Function for Problem<'_> {
    fn num_insts(&self) -> usize {
        self.steps.len()
    }

    fn num_blocks(&self) -> usize {
        self.blocks.len()
    }

    fn entry_block(&self) -> Block {
        Block::new(0)
    }

    fn block_insns(&self, block: Block) -> InstRange {
        self.blocks[block.index()].steps
    }

    fn block_succs(&self, block: Block) -> &[Block] {
        &self.blocks[block.index()].successors
    }

    fn block_preds(&self, block: Block) -> &[Block] {
        &self.blocks[block.index()].predecessors
    }

    fn block_params(&self, block: Block) -> &[VReg] {
        &self.blocks[block.index()].params
    }

    fn is_ret(&self, step: regalloc2::Inst) -> bool {
        self.kind(step) == Some(Kind::Return)
    }

    fn is_branch(&self, step: regalloc2::Inst) -> bool {
        matches!(self.kind(step), Some(Kind::Jump | Kind::Branch(_)))
    }

    fn branch_blockparams(&self, block: Block, _: regalloc2::Inst, _: usize) -> &[VReg] {
        &self.blocks[block.index()].arguments
    }

    fn inst_operands(&self, step: regalloc2::Inst) -> &[Operand] {
        &self.operands[self.steps[step.index()].1.clone()]
    }

    fn inst_clobbers(&self, _: regalloc2::Inst) -> PRegSet {
        PRegSet::empty()
    }

    fn num_vregs(&self) -> usize {
        self.vregs
    }

    fn spillslot_size(&self, class: RegClass) -> usize {
        if class == RegClass::Float { usize::from(self.isa.lanes()) / 2 } else { 1 }
    }
}

fn environment(isa: Isa) -> MachineEnv {
    let set =
        |class, numbers: &mut dyn Iterator<Item = u8>| numbers.map(|number| PReg::new(number.into(), class)).collect();
    MachineEnv {
        preferred_regs_by_class: [
            set(RegClass::Int, &mut CALLER_SAVED.into_iter()),
            set(RegClass::Float, &mut (0..isa.vector_registers())),
            set(RegClass::Vector, &mut (1..8)),
        ],
        non_preferred_regs_by_class: [
            set(RegClass::Int, &mut CALLEE_SAVED.into_iter()),
            PRegSet::empty(),
            PRegSet::empty(),
        ],
        scratch_by_class: [None; 3],
        fixed_stack_slots: Vec::new(),
    }
}

pub fn allocate(machine: &mut Machine, isa: Isa) -> Result<(), CompileError> {
    let (problem, environment) = (Problem::new(machine, isa), environment(isa));
    let failure = |error: &dyn std::fmt::Debug| CompileError(format!("cannot allocate registers: {error:?}"));
    let options = RegallocOptions { validate_ssa: cfg!(test), ..RegallocOptions::default() };
    let output = regalloc2::run(&problem, &environment, &options).map_err(|error| failure(&error))?;
    if cfg!(test) {
        let mut checker = regalloc2::checker::Checker::new(&problem, &environment);
        checker.prepare(&output);
        checker.run().map_err(|error| failure(&error))?;
    }

    let steps = problem.steps;
    let spills =
        if output.num_spillslots == 0 { 0 } else { machine.reserve(output.num_spillslots as u32 * SLOT_BYTES, 64) };
    let place = |allocation: Allocation| match allocation.as_reg() {
        Some(register) => Place::Register(register.hw_enc() as u8),
        None => Place::Frame(spills + allocation.index() as u32 * SLOT_BYTES),
    };
    let mut edits = output.edits.iter().peekable();
    for (number, (step, _)) in steps.into_iter().enumerate() {
        let here = regalloc2::Inst::new(number);
        let (Step::Inst(before) | Step::Constant { before, .. }) = step;
        while let Some((_, Edit::Move { from, to })) =
            edits.next_if(|(point, _)| *point <= regalloc2::ProgPoint::before(here))
        {
            let view = match from.as_reg().or(to.as_reg()).map(PReg::class) {
                Some(RegClass::Float) => isa.full(),
                Some(RegClass::Vector) => View::Mask,
                _ => View::Qword,
            };
            machine.moves.push(Move { before: before as u32, view, from: place(*from), to: place(*to) });
        }
        let mut places = output.inst_allocs(here).iter().map(|&allocation| place(allocation));
        if let Step::Constant { index, view, .. } = step {
            let from = Place::Constant(index);
            machine.moves.extend(places.map(|to| Move { before: before as u32, view, from, to }));
            continue;
        }
        for position in 0..machine.insts[before].operands.len() {
            let pooled = pooled(machine, &machine.insts[before].operands[position]).map(Place::Constant);
            if let Some(place) = pooled.or_else(|| places.next()) {
                machine.insts[before].operands[position].place = place;
            }
        }
    }
    Ok(())
}
