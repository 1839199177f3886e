//! Removes block parameters that only ever get one value, code and parameters that nothing needs, and empty blocks.

use cranelift_entity::SecondaryMap;
use weftcl_ir::flow::Flow;
use weftcl_ir::{Block, Edge, Function, Op, Terminator, Value};

use super::MAX_SWEEPS;
use super::edit::{Substitution, incoming, is_header};

/// Gives whether that left something for the folder: a parameter or a branch has gone.
pub fn prune(function: &mut Function) -> bool {
    let flow = Flow::of(function);
    let lost_params = replace_trivial_params(function, &flow);
    let uses = sweep(function, &flow);
    bypass_empty_blocks(function, &flow, &uses) || lost_params
}

/// After Aycock and Horspool, "Simple Generation of Static Single-Assignment Form". The parameters stay, unused.
pub fn replace_trivial_params(function: &mut Function, flow: &Flow) -> bool {
    let mut substitution = Substitution::default();
    let mut has_ever_changed = false;
    for _ in 0..MAX_SWEEPS {
        let mut changed = false;
        for &block in &flow.order[1..] {
            for (index, &param) in function.blocks[block].params.iter().enumerate() {
                if substitution.resolve(param) != param {
                    continue;
                }
                let given = incoming(function, flow.predecessors(block), block).map(|edge| edge.args[index]);
                let mut given = given.map(|argument| substitution.resolve(argument)).filter(|&value| value != param);
                if let Some(only) = given.next().filter(|&first| given.all(|other| other == first)) {
                    substitution.set(param, only);
                    (changed, has_ever_changed) = (true, true);
                }
            }
        }
        if !changed {
            break;
        }
    }
    substitution.apply(function, &flow.order);
    has_ever_changed
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Use {
    #[default]
    Dead,
    /// A parameter that only its own block's terminator reads.
    PassedOn,
    Live,
}

/// Marks what effects, branches and results need, and removes the rest.
pub fn sweep(function: &mut Function, flow: &Flow) -> SecondaryMap<Value, Use> {
    let mut marker = Marker { uses: SecondaryMap::new(), params: SecondaryMap::new(), work: Vec::new() };
    marker.uses.resize(function.values.len());
    for &block in &flow.order {
        for (index, &param) in function.blocks[block].params.iter().enumerate() {
            marker.params[param] = Some((block, index as u32));
        }
    }
    for &block in &flow.order {
        let data = &function.blocks[block];
        data.insts.iter().filter(|&&value| function.op(value).has_effect()).for_each(|&value| marker.mark(value, None));
        match &data.terminator {
            Terminator::Branch(condition, _) => marker.mark(*condition, Some(block)),
            Terminator::Return(values) => values.iter().for_each(|&value| marker.mark(value, None)),
            Terminator::Jump(_) | Terminator::Open => {}
        }
    }
    while let Some(value) = marker.work.pop() {
        function.args(value).iter().for_each(|&operand| marker.mark(operand, None));
        let Some((block, index)) = marker.params[value] else { continue };
        for from in flow.predecessors(block) {
            for edge in incoming(function, std::slice::from_ref(from), block) {
                marker.mark(edge.args[index as usize], Some(*from));
            }
        }
    }
    let is_live = |value: &Value| marker.uses[*value] != Use::Dead;
    for &block in &flow.order {
        function.blocks[block].insts.retain(is_live);
        if block == Function::ENTRY || function.blocks[block].params.iter().all(is_live) {
            continue;
        }
        let params = std::mem::take(&mut function.blocks[block].params);
        for &from in flow.predecessors(block) {
            let is_untouched = |edge: &&mut Edge| edge.block == block && edge.args.len() == params.len();
            for edge in function.blocks[from].terminator.edges_mut().iter_mut().filter(is_untouched) {
                let mut params = params.iter();
                edge.args.retain(|_| params.next().is_some_and(is_live));
            }
        }
        function.blocks[block].params = params.into_iter().filter(is_live).collect();
    }
    marker.uses
}

struct Marker {
    uses: SecondaryMap<Value, Use>,
    params: SecondaryMap<Value, Option<(Block, u32)>>,
    work: Vec<Value>,
}

impl Marker {
    #[inline]
    fn mark(&mut self, value: Value, terminator_of: Option<Block>) {
        let is_own = terminator_of.is_some() && self.params[value].map(|(block, _)| block) == terminator_of;
        let old = self.uses[value];
        self.uses[value] = old.max(if is_own { Use::PassedOn } else { Use::Live });
        if old == Use::Dead {
            self.work.push(value);
        }
    }
}

/// Sends edges straight to where an empty block would send them. Loops keep their preheaders and their number of back
/// edges. Gives whether a branch was settled on the way.
fn bypass_empty_blocks(function: &mut Function, flow: &Flow, uses: &SecondaryMap<Value, Use>) -> bool {
    let mut has_settled = false;
    for &block in flow.order.iter().rev() {
        for index in 0..function.blocks[block].terminator.edges().len() {
            while let Some((next, settles)) =
                step(function, flow, uses, &function.blocks[block].terminator.edges()[index])
            {
                function.blocks[block].terminator.edges_mut()[index] = next;
                has_settled |= settles;
            }
        }
        let terminator = &mut function.blocks[block].terminator;
        if let Terminator::Branch(_, [yes, no]) = terminator
            && yes == no
        {
            *terminator = Terminator::Jump(yes.clone());
            has_settled = true;
        }
    }
    has_settled
}

/// The edge that follows this one if its target is empty, and whether a branch chooses it.
fn step(function: &Function, flow: &Flow, uses: &SecondaryMap<Value, Use>, edge: &Edge) -> Option<(Edge, bool)> {
    let data = &function.blocks[edge.block];
    if !data.insts.is_empty()
        || is_header(flow, edge.block)
        || data.params.iter().any(|&param| uses[param] == Use::Live)
    {
        return None;
    }
    let passed = |value: Value| {
        let position = (function.op(value) == Op::Param).then(|| data.params.iter().position(|&param| param == value));
        position.flatten().map_or(value, |index| edge.args[index])
    };
    let (next, settles) = match &data.terminator {
        Terminator::Jump(next) => (next, false),
        Terminator::Branch(condition, edges) => {
            (&edges[usize::from(function.as_constant(passed(*condition))? == 0)], true)
        }
        Terminator::Return(_) | Terminator::Open => return None,
    };
    let is_spare_latch =
        !settles && flow.position(next.block) < flow.position(edge.block) && flow.predecessors(edge.block).len() == 1;
    (is_spare_latch || !is_header(flow, next.block))
        .then(|| (Edge { block: next.block, args: next.args.iter().map(|&value| passed(value)).collect() }, settles))
}
