//! An independent judge of an allocation, run in builds with debug assertions.
//!
//! It follows which virtual registers each place stands for, through the moves and along every edge until nothing
//! changes, and confirms that each source is read from a place that holds it. The idea is that of regalloc2's checker.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::super::machine::{Class, Machine, Operand, Place, Role, View};

/// Larger functions would take too long.
const MAX_INSTS: usize = 3000;

/// The virtual registers that each place is known to equal. The class tells registers of one number apart.
type State = FxHashMap<(Option<Class>, Place), SmallVec<[u32; 4]>>;

fn key(class: Class, place: Place) -> (Option<Class>, Place) {
    (matches!(place, Place::Register(_)).then_some(class), place)
}

pub fn check(machine: &Machine) {
    if machine.insts.len() > MAX_INSTS {
        return;
    }
    let mut states: Vec<Option<State>> = vec![None; machine.blocks.len()];
    states[0] = Some(State::default());
    // What is known only shrinks, so a source that is once not found never will be.
    let mut work = std::collections::BTreeSet::from([0]);
    while let Some(index) = work.pop_first() {
        let mut state = states[index].clone().unwrap_or_default();
        run_block(machine, index, &mut state);
        for &next in &machine.blocks[index].successors {
            let mut has_changed = states[next].is_none();
            states[next].get_or_insert_with(|| state.clone()).retain(|place, known| {
                let before = known.len();
                known.retain(|var| state.get(place).is_some_and(|other| other.contains(var)));
                has_changed |= known.len() != before;
                !known.is_empty()
            });
            if has_changed {
                work.insert(next);
            }
        }
    }
}

fn run_block(machine: &Machine, index: usize, state: &mut State) {
    let block = &machine.blocks[index];
    let constant =
        |index| (0..).zip(&machine.regs).filter(move |(_, reg)| reg.constant == Some(index)).map(|(var, _)| var);
    let contents = |state: &State, class, place| match place {
        Place::Constant(index) => constant(index).collect(),
        _ => state.get(&key(class, place)).cloned().unwrap_or_default(),
    };
    let first_move = machine.moves.partition_point(|copy| (copy.before as usize) < block.insts.start);
    let mut moves = machine.moves[first_move..].iter().peekable();
    for position in block.insts.clone() {
        while let Some(copy) = moves.next_if(|copy| copy.before as usize == position) {
            state.insert(key(copy.view.class(), copy.to), contents(state, copy.view.class(), copy.from));
        }
        let inst = &machine.insts[position];
        let key_of = |operand: &Operand| key(operand.reg.view.class(), operand.place);
        for operand in &inst.operands {
            let is_placed = match operand.role {
                Role::UseAnywhere => true,
                Role::Tied => operand.place == inst.operands[0].place,
                Role::FixedUse(number) | Role::FixedDef(number) => operand.place == Place::Register(number),
                Role::EarlyDef | Role::Scratch => {
                    inst.operands.iter().filter(|other| key_of(other) == key_of(operand)).count() == 1
                }
                Role::Mask if operand.reg.view == View::Mask => matches!(operand.place, Place::Register(1..)),
                _ => matches!(operand.place, Place::Register(_)),
            };
            let holds = || contents(state, operand.reg.view.class(), operand.place).contains(&operand.reg.number);
            assert!(is_placed && (!operand.role.is_source() || holds()), "{operand:?} is misplaced in {inst:?}");
        }
        for result in inst.operands.iter().filter(|operand| !operand.role.is_source()) {
            state.insert(key_of(result), smallvec![result.reg.number]);
        }
    }
    if let [next] = block.successors[..] {
        let params = &machine.blocks[next].params;
        for known in state.values_mut() {
            let passed = block.arguments.iter().zip(params).filter(|(argument, _)| known.contains(&argument.number));
            let passed: SmallVec<[u32; 4]> = passed.map(|(_, param)| param.number).collect();
            known.retain(|var| params.iter().all(|param| param.number != *var));
            known.extend(passed);
        }
    }
}
