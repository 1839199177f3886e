//! Reads what the printer writes, a line at a time. Values and blocks may have any names; functions, globals and slots
//! are numbered in order. The result is not verified. A kernel's `i64` parameters become global pointers.

use std::iter::Peekable;
use std::str::{FromStr, Split};

use cranelift_entity::EntityRef;
use rustc_hash::{FxHashMap, FxHashSet};

use super::names::{self, find};
use crate::{
    Access, ArgumentInfo, ArgumentKind, Block, Edge, Function, GlobalData, Inlining, Inst, KernelInfo, Linkage, Module,
    Op, Operands, Relocation, Scalar, SlotData, Space, Span, Terminator, Type, Value,
};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct ParseError {
    pub line: usize,
    pub message: String,
}

type Parsed<T> = Result<T, String>;

pub fn parse(text: &str) -> Result<Module, ParseError> {
    let mut module = Module::default();
    let mut body: Option<Body<'_>> = None;
    for (index, rest) in text.lines().enumerate() {
        let mut line = Line { rest };
        let outcome = read_line(&mut line, &mut module, &mut body).and_then(|()| line.expect(""));
        outcome.map_err(|message| ParseError { line: index + 1, message })?;
    }
    match body {
        None => Ok(module),
        Some(_) => Err(ParseError { line: text.lines().count(), message: "expected `}`".into() }),
    }
}

fn read_line<'t>(line: &mut Line<'t>, module: &mut Module, body: &mut Option<Body<'t>>) -> Parsed<()> {
    if line.peek().is_empty() {
        return Ok(());
    }
    if let Some(finished) = body.take_if(|_| line.eat("}")) {
        module.functions.push(finished.finish()?);
    } else if let Some(body) = body {
        body.line(line)?;
    } else if line.eat(&module.globals.next_key().to_string()) {
        module.globals.push(line.global()?);
    } else {
        line.expect(&module.functions.next_key().to_string())?;
        let function = line.signature()?;
        if line.eat("{") {
            *body = Some(Body { function, ..Body::default() });
        } else {
            module.functions.push(function);
        }
    }
    Ok(())
}

struct Line<'t> {
    rest: &'t str,
}

impl<'t> Line<'t> {
    /// A word, a quoted string or a punctuation mark; empty at the end.
    fn peek(&mut self) -> &'t str {
        self.rest = self.rest.trim_start();
        let is_mark = |character: char| "()[]{}:,=;\"".contains(character) || character.is_whitespace();
        let length = match self.rest.chars().next() {
            None | Some(';') => 0,
            Some('"') => self.rest[1..].find('"').map_or(1, |end| end + 2),
            Some(first) if is_mark(first) => 1,
            Some(_) => self.rest.find(is_mark).unwrap_or(self.rest.len()),
        };
        &self.rest[..length]
    }

    fn next(&mut self) -> &'t str {
        let token = self.peek();
        self.rest = &self.rest[token.len()..];
        token
    }

    fn eat(&mut self, token: &str) -> bool {
        self.peek() == token && self.next() == token
    }

    fn expect(&mut self, token: &str) -> Parsed<()> {
        match token {
            _ if self.eat(token) => Ok(()),
            "" => Err(format!("unexpected `{}`", self.peek())),
            _ => Err(format!("expected `{token}`, found `{}`", self.peek())),
        }
    }

    fn keyword<T: Copy + std::fmt::Debug>(&mut self, all: &[T]) -> Option<T> {
        find(all, self.peek()).inspect(|_| _ = self.next())
    }

    fn string(&mut self) -> Parsed<&'t str> {
        let token = self.next();
        let inside = token.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        inside.ok_or_else(|| format!("expected a string, found `{token}`"))
    }

    /// Items between commas, up to and including `end`.
    fn list<T>(&mut self, end: &str, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(end) {
            if !items.is_empty() {
                self.expect(",")?;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn ty(&mut self) -> Parsed<Type> {
        let token = self.next();
        if token == "void" {
            return Ok(Type::VOID);
        }
        let (scalar, lanes) = token.split_once('x').unwrap_or((token, "1"));
        Ok(Type::new(find(names::SCALARS, scalar).ok_or_else(|| format!("`{token}` is no type"))?, number(lanes)?))
    }

    fn size_and_align(&mut self) -> Parsed<(u64, u32)> {
        self.expect("size")?;
        let size = number(self.next())?;
        self.expect("align")?;
        Ok((size, number(self.next())?))
    }

    fn linkage(&mut self) -> Linkage {
        self.keyword(&[Linkage::Weak, Linkage::Internal]).unwrap_or_default()
    }

    fn global(&mut self) -> Parsed<GlobalData> {
        let name = self.string()?.to_owned();
        let space = self.keyword(names::SPACES).ok_or("expected an address space")?;
        let linkage = self.linkage();
        let (size, align) = self.size_and_align()?;
        let initial = if self.eat("=") { Some(hex_bytes(self.string()?).ok_or("bad hex digits")?) } else { None };
        let mut relocations = Vec::new();
        while self.eat("at") {
            let offset = number(self.next())?;
            let target = entity(self.next(), "global").ok_or("expected a global")?;
            relocations.push(Relocation { offset, target, addend: number(self.next())? });
        }
        Ok(GlobalData { name, linkage, space, size, align, initial, relocations, span: Span::default() })
    }

    fn signature(&mut self) -> Parsed<Function> {
        let name = self.string()?;
        self.expect("(")?;
        let params = self.list(")", Self::ty)?;
        self.expect("->")?;
        self.expect("(")?;
        let mut function = Function::declare(name, &params, &self.list(")", Self::ty)?);
        function.linkage = self.linkage();
        function.inlining = self.keyword(&[Inlining::Always, Inlining::Never]).unwrap_or_default();
        if self.eat("kernel") {
            let arguments = params.iter().enumerate().map(|(index, &ty)| kernel_argument(index, ty)).collect();
            function.kernel = Some(Box::new(KernelInfo { arguments, ..KernelInfo::default() }));
        }
        Ok(function)
    }
}

fn kernel_argument(index: usize, ty: Type) -> ArgumentInfo {
    let is_pointer = ty == Type::ADDRESS;
    ArgumentInfo {
        name: format!("argument{index}"),
        type_name: ty.to_string(),
        kind: if is_pointer { ArgumentKind::Pointer(Space::Global) } else { ArgumentKind::Value { size: ty.bytes() } },
        is_const: false,
        is_restrict: false,
        is_volatile: false,
    }
}

fn number<T: FromStr>(token: &str) -> Parsed<T> {
    token.parse().map_err(|_| format!("bad number `{token}`"))
}

fn entity<T: EntityRef>(token: &str, prefix: &str) -> Option<T> {
    token
        .strip_prefix(prefix)?
        .parse::<u32>()
        .ok()
        .filter(|&index| index < u32::MAX)
        .map(|index| T::new(index as usize))
}

fn hex_bytes(digits: &str) -> Option<Vec<u8>> {
    (0..digits.len()).step_by(2).map(|at| u8::from_str_radix(digits.get(at..at + 2)?, 16).ok()).collect()
}

fn lane_bits(kind: Scalar, token: &str) -> Parsed<u64> {
    match token.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).map_err(|_| format!("bad number `{token}`")),
        None if kind == Scalar::F32 => Ok(number::<f32>(token)?.to_bits().into()),
        None if kind.is_float() => Ok(kind.float_bits(number(token)?)),
        None => Ok(number::<i128>(token)? as u64),
    }
}

/// A function whose closing brace is still to come.
#[derive(Default)]
struct Body<'t> {
    function: Function,
    values: FxHashMap<&'t str, Value>,
    blocks: FxHashMap<&'t str, Block>,
    defined: FxHashSet<&'t str>,
    current: Option<Block>,
}

impl<'t> Body<'t> {
    fn finish(self) -> Parsed<Function> {
        match self.values.keys().chain(self.blocks.keys()).filter(|name| !self.defined.contains(*name)).min() {
            Some(name) => Err(format!("`{name}` is never defined")),
            None => Ok(self.function),
        }
    }

    fn line(&mut self, line: &mut Line<'t>) -> Parsed<()> {
        let first = line.next();
        if first == self.function.slots.next_key().to_string() {
            let (size, align) = line.size_and_align()?;
            self.function.slots.push(SlotData { size, align });
            return Ok(());
        }
        let Some(block) = self.current else { return self.label(first, line) };
        let terminator = match first {
            "jump" => Terminator::Jump(self.edge(line)?),
            "branch" => {
                let condition = self.operand(line)?;
                let mut edge = || line.expect(",").and_then(|()| self.edge(line));
                Terminator::Branch(condition, [edge()?, edge()?])
            }
            "return" => Terminator::Return(self.operands(line, "")?),
            "open" => Terminator::Open,
            _ => return self.inst(block, first, line),
        };
        self.function.blocks[block].terminator = terminator;
        self.current = None;
        Ok(())
    }

    fn label(&mut self, name: &'t str, line: &mut Line<'t>) -> Parsed<()> {
        self.mark_defined(name)?;
        let block = self.block(name);
        self.current = Some(block);
        if line.eat("(") {
            self.function.blocks[block].params = line.list(")", |line| self.definition(line.next(), line))?;
        }
        line.expect(":")
    }

    fn inst(&mut self, block: Block, first: &'t str, line: &mut Line<'t>) -> Parsed<()> {
        let (value, mnemonic) = if line.peek() == ":" {
            let value = self.definition(first, line)?;
            line.expect("=")?;
            (value, line.next())
        } else {
            (self.placeholder(), first)
        };
        let mut parts = Mnemonic(mnemonic.split('.').peekable());
        let op = parts.op(&mut self.function).filter(|_| parts.0.next().is_none());
        let op = op.ok_or_else(|| format!("`{mnemonic}` is no operation"))?;
        let args = self.operands(line, "")?;
        self.function.values[value] = Inst { op, args, ..self.function.values[value] };
        self.function.blocks[block].insts.push(value);
        Ok(())
    }

    fn mark_defined(&mut self, name: &'t str) -> Parsed<()> {
        if self.defined.insert(name) { Ok(()) } else { Err(format!("`{name}` is defined twice")) }
    }

    fn definition(&mut self, name: &'t str, line: &mut Line<'t>) -> Parsed<Value> {
        self.mark_defined(name)?;
        line.expect(":")?;
        let value = self.value(name);
        self.function.values[value].ty = line.ty()?;
        Ok(value)
    }

    fn placeholder(&mut self) -> Value {
        self.function.add_inst(Op::Param, Type::VOID, &[], Span::default())
    }

    fn value(&mut self, name: &'t str) -> Value {
        let value = self.values.get(name).copied().unwrap_or_else(|| self.placeholder());
        self.values.insert(name, value);
        value
    }

    fn block(&mut self, name: &'t str) -> Block {
        *self.blocks.entry(name).or_insert_with(|| self.function.add_block())
    }

    fn edge(&mut self, line: &mut Line<'t>) -> Parsed<Edge> {
        let block = self.block(line.next());
        Ok(Edge { block, args: if line.eat("(") { self.operands(line, ")")? } else { Operands::new() } })
    }

    fn operands(&mut self, line: &mut Line<'t>, end: &str) -> Parsed<Operands> {
        Ok(line.list(end, |line| self.operand(line))?.into())
    }

    fn operand(&mut self, line: &mut Line<'t>) -> Parsed<Value> {
        let token = line.next();
        let lanes = if token == "[" { line.list("]", |line| Ok(line.next()))? } else { vec![token] };
        if line.eat(":") {
            let ty = line.ty()?;
            if token == "undef" {
                return Ok(self.function.leaf(Op::Undef, ty));
            }
            if lanes.len() != 1 && (ty.is_void() || lanes.len() != ty.lanes.into()) {
                return Err(format!("{} lanes given for {ty}", lanes.len()));
            }
            let lanes: Vec<u64> = lanes.iter().map(|lane| lane_bits(ty.scalar, lane)).collect::<Parsed<_>>()?;
            return Ok(self.function.constant_lanes(ty, lanes));
        }
        match entity(token, "slot").map(Op::SlotAddress).or(entity(token, "global").map(Op::GlobalAddress)) {
            Some(op) => Ok(self.function.leaf(op, Type::ADDRESS)),
            None if token.starts_with(char::is_alphabetic) => Ok(self.value(token)),
            None => Err(format!("expected an operand, found `{token}`")),
        }
    }
}

/// The parts of an operation's name.
struct Mnemonic<'t>(Peekable<Split<'t, char>>);

impl Mnemonic<'_> {
    fn op(&mut self, function: &mut Function) -> Option<Op> {
        Some(match self.0.next()? {
            "extract" => Op::Extract(self.number()?),
            "insert" => Op::Insert(self.number()?),
            "shuffle" => {
                let lanes: Vec<u64> = self.0.by_ref().map(|lane| lane.parse().ok()).collect::<Option<_>>()?;
                Op::Shuffle(function.intern_lanes(&lanes))
            }
            "load" => Op::Load(self.access()?),
            "store" => Op::Store(self.access()?),
            "copy" => Op::Copy { target: self.access()?, source: self.access()? },
            "clear" => Op::Clear(self.access()?),
            "atomic" => Op::Atomic(find(names::ATOMIC_OPS, self.0.next()?)?, self.access()?),
            "compareswap" => Op::CompareSwap(self.access()?),
            "call" => Op::Call(entity(self.0.next()?, "fn")?),
            "callresult" => Op::CallResult(self.number()?),
            "maskedload" => Op::MaskedLoad(self.access()?),
            "maskedstore" => Op::MaskedStore(self.access()?),
            "gather" => Op::Gather { access: self.access()?, scale: self.number()? },
            "scatter" => Op::Scatter { access: self.access()?, scale: self.number()? },
            "half" => Op::Half(self.number()?),
            name => find(names::PLAIN_OPS, name)
                .or_else(|| find(names::UNARY_OPS, name).map(Op::Unary))
                .or_else(|| find(names::BINARY_OPS, name).map(Op::Binary))
                .or_else(|| find(names::PREDICATES, name).map(Op::Compare))
                .or_else(|| find(names::CONVERSIONS, name).map(Op::Convert))
                .or_else(|| Some(Op::WorkItem(find(names::QUERIES, name)?, self.number()?)))?,
        })
    }

    fn number(&mut self) -> Option<u8> {
        self.0.next()?.parse().ok()
    }

    fn access(&mut self) -> Option<Access> {
        let space = find(names::SPACES, self.0.next()?)?;
        let volatile = self.0.next_if_eq(&"volatile").is_some();
        let extension = self.0.peek().and_then(|part| find(names::EXTENSIONS, part)).inspect(|_| _ = self.0.next());
        Some(Access { space, volatile, extension })
    }
}
