//! Prints the reachable part of functions. With `{:#}`, values and blocks are numbered afresh in the order printed
//! and spans are left out, so that equal code gives equal text.

use std::fmt::{self, Display, Formatter};

use cranelift_entity::{EntityRef, SecondaryMap};

use super::names::Name;
use crate::flow::Flow;
use crate::{
    Access, Block, Edge, Function, GlobalData, Inlining, Linkage, Module, Op, Scalar, Terminator, Type, Value,
};

impl Display for Module {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        for (global, data) in &self.globals {
            writeln!(out, "{global} {data}")?;
        }
        for (func, function) in &self.functions {
            write!(out, "{func} ")?;
            function.fmt(out)?;
        }
        Ok(())
    }
}

impl Display for GlobalData {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "\"{}\" {}", self.name, Name(self.space))?;
        print_linkage(out, self.linkage)?;
        write!(out, " size {} align {}", self.size, self.align)?;
        if let Some(bytes) = &self.initial {
            write!(out, " = \"")?;
            bytes.iter().try_for_each(|byte| write!(out, "{byte:02x}"))?;
            write!(out, "\"")?;
        }
        self.relocations
            .iter()
            .try_for_each(|place| write!(out, " at {} {} {}", place.offset, place.target, place.addend))
    }
}

impl Display for Function {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "\"{}\" ({}) -> ({})", self.name, list(&self.params), list(&self.results))?;
        print_linkage(out, self.linkage)?;
        if self.inlining != Inlining::Auto {
            write!(out, " {}", Name(self.inlining))?;
        }
        if self.kernel.is_some() {
            write!(out, " kernel")?;
        }
        if !self.is_defined() {
            return writeln!(out);
        }
        writeln!(out, " {{")?;
        for (slot, data) in &self.slots {
            writeln!(out, "  {slot} size {} align {}", data.size, data.align)?;
        }
        let order = Flow::of(self).order;
        let mut printer = Printer { function: self, values: SecondaryMap::new(), blocks: SecondaryMap::new() };
        if out.alternate() {
            printer.renumber(&order);
        }
        order.iter().try_for_each(|&block| printer.block(out, block))?;
        writeln!(out, "}}")
    }
}

fn print_linkage(out: &mut Formatter<'_>, linkage: Linkage) -> fmt::Result {
    if linkage == Linkage::External { Ok(()) } else { write!(out, " {}", Name(linkage)) }
}

fn list<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

struct Printer<'f> {
    function: &'f Function,
    values: SecondaryMap<Value, Option<Value>>,
    blocks: SecondaryMap<Block, Option<Block>>,
}

impl Printer<'_> {
    fn renumber(&mut self, order: &[Block]) {
        let mut next = 0;
        for (position, &block) in order.iter().enumerate() {
            self.blocks[block] = Some(Block::new(position));
            let data = &self.function.blocks[block];
            for &value in data.params.iter().chain(&data.insts).filter(|&&value| is_named(self.function, value)) {
                self.values[value] = Some(Value::new(next));
                next += 1;
            }
        }
    }

    fn block(&self, out: &mut Formatter<'_>, block: Block) -> fmt::Result {
        let data = &self.function.blocks[block];
        writeln!(out, "{}:", self.label(block, list(data.params.iter().map(|&param| self.definition(param)))))?;
        for &value in &data.insts {
            let inst = &self.function.values[value];
            write!(out, "  ")?;
            if is_named(self.function, value) {
                write!(out, "{} = ", self.definition(value))?;
            }
            write!(out, "{}", format!("{} {}", self.mnemonic(inst.op), self.operands(&inst.args)).trim_end())?;
            if inst.span.line != 0 && !out.alternate() {
                write!(out, "  ; {}:{}", inst.span.line, inst.span.column)?;
            }
            writeln!(out)?;
        }
        match &data.terminator {
            Terminator::Jump(edge) => writeln!(out, "  jump {}", self.edge(edge)),
            Terminator::Branch(condition, [yes, no]) => {
                writeln!(out, "  branch {}, {}, {}", self.operand(*condition), self.edge(yes), self.edge(no))
            }
            Terminator::Return(values) if values.is_empty() => writeln!(out, "  return"),
            Terminator::Return(values) => writeln!(out, "  return {}", self.operands(values)),
            Terminator::Open => writeln!(out, "  open"),
        }
    }

    fn label(&self, block: Block, inside: String) -> String {
        let block = self.blocks[block].unwrap_or(block);
        if inside.is_empty() { block.to_string() } else { format!("{block}({inside})") }
    }

    fn edge(&self, edge: &Edge) -> String {
        self.label(edge.block, self.operands(&edge.args))
    }

    fn definition(&self, value: Value) -> String {
        format!("{}: {}", self.values[value].unwrap_or(value), self.function.ty(value))
    }

    fn operands(&self, values: &[Value]) -> String {
        list(values.iter().map(|&value| self.operand(value)))
    }

    fn operand(&self, value: Value) -> String {
        let ty = self.function.ty(value);
        match self.function.op(value) {
            Op::Const(bits) => format!("{}:{ty}", lane(ty, bits)),
            Op::ConstLanes(lanes) => {
                format!("[{}]:{ty}", list(self.function.lane_list(lanes).iter().map(|&bits| lane(ty, bits))))
            }
            Op::Undef => format!("undef:{ty}"),
            Op::SlotAddress(slot) => slot.to_string(),
            Op::GlobalAddress(global) => global.to_string(),
            _ => self.values[value].unwrap_or(value).to_string(),
        }
    }

    fn mnemonic(&self, op: Op) -> String {
        match op {
            Op::Unary(op) => Name(op).to_string(),
            Op::Binary(op) => Name(op).to_string(),
            Op::Compare(predicate) => Name(predicate).to_string(),
            Op::Convert(conversion) => Name(conversion).to_string(),
            Op::Extract(lane) => format!("extract.{lane}"),
            Op::Insert(lane) => format!("insert.{lane}"),
            Op::Shuffle(lanes) => format!("shuffle.{}", list(self.function.lane_list(lanes)).replace(", ", ".")),
            Op::Load(access) => format!("load{}", suffix(access)),
            Op::Store(access) => format!("store{}", suffix(access)),
            Op::Copy { target, source } => format!("copy{}{}", suffix(target), suffix(source)),
            Op::Clear(access) => format!("clear{}", suffix(access)),
            Op::Atomic(op, access) => format!("atomic.{}{}", Name(op), suffix(access)),
            Op::CompareSwap(access) => format!("compareswap{}", suffix(access)),
            Op::WorkItem(query, dimension) => format!("{}.{dimension}", Name(query)),
            Op::Call(callee) => format!("call.{callee}"),
            Op::CallResult(index) => format!("callresult.{index}"),
            Op::MaskedLoad(access) => format!("maskedload{}", suffix(access)),
            Op::MaskedStore(access) => format!("maskedstore{}", suffix(access)),
            Op::Gather { access, scale } => format!("gather{}.{scale}", suffix(access)),
            Op::Scatter { access, scale } => format!("scatter{}.{scale}", suffix(access)),
            Op::Half(index) => format!("half.{index}"),
            other => Name(other).to_string(),
        }
    }
}

fn is_named(function: &Function, value: Value) -> bool {
    !function.ty(value).is_void() || matches!(function.op(value), Op::Call(_))
}

fn suffix(access: Access) -> String {
    let extension = access.extension.map(|extension| format!(".{}", Name(extension))).unwrap_or_default();
    format!(".{}{}{extension}", Name(access.space), if access.volatile { ".volatile" } else { "" })
}

fn lane(ty: Type, bits: u64) -> String {
    match ty.scalar {
        Scalar::Bool => bits.to_string(),
        kind if kind.is_int() && kind.signed(bits).unsigned_abs() < 1 << 20 => kind.signed(bits).to_string(),
        kind if kind.is_int() || !kind.float_value(bits).is_finite() => format!("{bits:#x}"),
        Scalar::F64 => format!("{:?}", f64::from_bits(bits)),
        kind => format!("{:?}", kind.float_value(bits) as f32),
    }
}
