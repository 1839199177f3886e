//! Statements: declarations, assignments, calls, atomics, barriers and all kinds of control flow.

use super::memory::INPUT_WORDS;
use super::types::{Class, Type};
use super::{ARGUMENTS, Generator, Node, Shape, Variable};

/// How often a statement may run in one call of its function.
const MAX_REPEATS: usize = 100;
const MAX_NESTING: usize = 5;
pub const BARRIER: &str = "barrier(CLK_LOCAL_MEM_FENCE);";

/// When a kind of jump may be taken.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Permit {
    Never,
    /// Only by the whole group, as it may skip a barrier.
    Together,
    Always,
}

/// Where a statement stands.
#[derive(Clone)]
pub struct Flow {
    /// Whether the whole group gets here, and so may meet at a barrier.
    is_together: bool,
    breaks: Permit,
    continues: Permit,
    returns: Permit,
    result: Option<Type>,
    /// Ahead, with no barrier on the way.
    labels: Vec<String>,
    repeats: usize,
    nesting: usize,
}

impl Flow {
    pub fn new(is_together: bool, returns: Permit, result: Option<Type>) -> Self {
        let never = Permit::Never;
        Self {
            is_together,
            breaks: never,
            continues: never,
            returns,
            result,
            labels: Vec::new(),
            repeats: 1,
            nesting: 0,
        }
    }

    fn inside(&self, is_together: bool) -> Self {
        Self { is_together: self.is_together && is_together, nesting: self.nesting + 1, ..self.clone() }
    }

    fn permit(&self) -> Permit {
        if self.is_together { Permit::Together } else { Permit::Always }
    }
}

impl Generator {
    pub(super) fn statements(&mut self, flow: &Flow, limit: usize) -> Vec<Node> {
        let mut statements = Vec::new();
        while statements.is_empty() || self.fuel > 0 && statements.len() < limit {
            self.fuel = self.fuel.saturating_sub(1);
            self.cost += flow.repeats;
            statements.extend(self.statement(flow));
        }
        statements
    }

    fn block(&mut self, flow: &Flow) -> Node {
        let (scope, limit) = (self.variables.len(), self.random.usize(1..5));
        let mut statements = self.statements(flow, limit);
        for variable in self.variables.split_off(scope) {
            self.variables.push(variable.clone());
            statements.push(self.digest(&variable));
        }
        self.variables.truncate(scope);
        Node::block(statements)
    }

    fn statement(&mut self, flow: &Flow) -> Option<Node> {
        let may_nest = flow.nesting < MAX_NESTING && self.fuel > 0;
        // Regular kernels are mostly idioms, so that nothing else gets in the way of a fast path.
        let kind = if self.is_regular && !self.one_in(5) {
            self.pick(&[18, 18, 26, 26, 27, 23])
        } else {
            self.random.usize(..36)
        };
        Some(match kind {
            26 if flow.repeats <= 4 => self.row_loop(),
            27 => self.cluster(),
            30 if flow.repeats <= 16 => self.pointer_loop(),
            29 => {
                let (test, address) = (self.condition(0, false), self.address(Type::UINT)?);
                let other = if self.has_barriers { "shared" } else { "in" };
                let spaces = "(to_global(p) != 0) + 2 * (to_local(p) != 0) + 4 * (to_private(p) != 0)";
                Node::statement(
                    format!("{{ const uint *p = @ ? @ : (const uint *){other}; sum += *p + {spaces}; }}"),
                    [test, address],
                )
            }
            28 if !self.is_portable && self.one_in(20) => self.locked_update(),
            18 if self.is_regular && !flow.is_together => return None,
            0..=2 => self.declaration(),
            3..=6 if may_nest => self.conditional(flow),
            7..=11 if may_nest => self.repetition(flow)?,
            12 if may_nest => self.switch(flow),
            13 if may_nest => self.labelled(flow),
            14..=16 => self.jump(flow)?,
            17..=19 if flow.is_together => self.meeting(),
            20 | 21 => self.call(flow)?,
            22 => self.atomic(),
            23 => self.vector_store()?,
            24 => {
                let [first, second, third] = [(); 3].map(|()| self.variable(|shape| shape == Shape::Record));
                let text = format!("{} = @ ? {} : {};", first?.name, second?.name, third?.name);
                Node::statement(text, [self.condition(1, false)])
            }
            // Only the condition keeps the other work-items from a wild address.
            25 => {
                let name = self.name("wild");
                let text = format!("{{ ulong {name} = @; if ({name} < {INPUT_WORDS}) sum ^= in[{name}]; }}");
                Node::statement(text, [self.expression(Type::ULONG, 1, false)])
            }
            _ => self.assignment(),
        })
    }

    pub(super) fn declaration(&mut self) -> Node {
        let (ty, name) = (self.favoured_type(), self.name("v"));
        let (kind, addresses) = (self.random.usize(..12), self.address(ty).zip(self.address(ty)));
        let (length, [first, second, third]) = (self.pick(&[1, 2, 3, 4, 5, 8, 9, 16, 20, 70]), self.fields);
        let mut values = |types: &[Type]| Node::list(types.iter().map(|&ty| self.expression(ty, 1, false)).collect());
        let (shape, text, children) = match (kind, addresses) {
            (0..=2, _) if length * ty.lanes <= 70 => {
                let given = values(&vec![ty; length.min(kind + 1)]);
                let attribute = if length == 9 && kind == 0 { " __attribute__((aligned(128)))" } else { "" };
                (Shape::Array(ty, length), format!("{ty} {name}[{length}]{attribute} = {{@}};"), vec![given])
            }
            (6, _) if ty.lanes == 1 && length > 8 => {
                let constants: Vec<String> = (0..length).map(|index| (index * 37 % 101).to_string()).collect();
                (Shape::Array(ty, length), format!("{ty} {name}[] = {{{}}};", constants.join(", ")), Vec::new())
            }
            (3, _) => (
                Shape::Record,
                format!("Record {name} = {{@, {{@}}, @}};"),
                [first, second, third].map(|ty| values(&[ty])).into(),
            ),
            (4, _) => (Shape::Union, format!("Union {name} = {{{{@}}}};"), vec![values(&[Type::ULONG; 2])]),
            (5, Some((x, y))) => {
                (Shape::Pointer(ty), format!("{ty} *{name} = @ ? @ : @;"), vec![self.condition(0, false), x, y])
            }
            _ => (Shape::Value(ty), format!("{ty} {name} = @;"), vec![self.expression(ty, 2, false)]),
        };
        self.variables.push(Variable { name, shape });
        Node::statement(text, children)
    }

    /// Mixes part of a variable into `sum`.
    pub(super) fn digest(&mut self, variable: &Variable) -> Node {
        let (part, ty) = match variable.shape {
            Shape::Array(ty, _) => (Node::fixed(format!("{}[k]", variable.name), []), ty),
            _ => self.part_of(variable, 0),
        };
        let bits = ty.with_class(Class::Unsigned).with_lanes(1);
        let lanes = (0..ty.lanes).map(|lane| {
            let lane = if ty.lanes > 1 { format!("x.s{lane:x}") } else { "x".into() };
            let word = if ty.is_float() {
                format!("(isnan({lane}) ? 1 : as_{bits}({lane}))")
            } else {
                format!("({bits}){lane}")
            };
            if ty.bytes == 8 {
                format!(" sum = sum * 31 + ({word} >> 32) * 7 + {word};")
            } else {
                format!(" sum = sum * 31 + {word};")
            }
        });
        let body = format!("{{ {ty} x = @;{} }}", lanes.collect::<String>());
        match variable.shape {
            Shape::Array(_, length) => Node::statement(format!("for (int k = 0; k < {length}; k++) {body}"), [part]),
            _ => Node::statement(body, [part]),
        }
    }

    fn assignment(&mut self) -> Node {
        let (mut place, mut ty) = self.place();
        if ty.lanes > 1 && self.one_in(3) {
            place = Node::fixed(format!("@.s{:x}", self.random.usize(..ty.lanes)), [place]);
            ty = ty.with_lanes(1);
        }
        let operator = match ty.class {
            Class::Float => self.pick(&["=", "+=", "*="]),
            _ if self.is_portable => self.pick(&["=", "^="]),
            _ => self.pick(&["=", "+=", "+=", "^=", "-="]),
        };
        let depth = self.random.usize(1..4);
        Node::statement(format!("@ {operator} @;"), [place, self.expression(ty, depth, false)])
    }

    /// A condition, and whether the whole group agrees on it.
    fn test(&mut self, flow: &Flow) -> (Node, bool) {
        let is_uniform = self.one_in(if flow.is_together { 2 } else { 4 });
        let (depth, hint) = (self.random.usize(..3), if self.one_in(12) { "__builtin_expect(@, 0)" } else { "@" });
        (Node::fixed(hint, [self.condition(depth, is_uniform)]), is_uniform)
    }

    fn conditional(&mut self, flow: &Flow) -> Node {
        let (test, is_uniform) = self.test(flow);
        let inside = flow.inside(is_uniform);
        if self.random.bool() {
            return Node::statement("if (@) {\n@}", [test, self.block(&inside)]);
        }
        Node::statement("if (@) {\n@} else {\n@}", [test, self.block(&inside), self.block(&inside)])
    }

    fn repetition(&mut self, flow: &Flow) -> Option<Node> {
        let max = self.pick(&[1, 2, 2, 3, 4, 4, 7, 8, 15]);
        if flow.repeats * max > MAX_REPEATS {
            return None;
        }
        let (name, is_uniform) = (self.name("i"), !self.one_in(3));
        let ty = self.pick(&[
            Type::INT,
            Type::INT,
            Type::UINT,
            Type::ULONG,
            Type::scalar(Class::Signed, 8),
            Type::scalar(Class::Unsigned, 1),
        ]);
        let outer =
            self.variable(|shape| matches!(shape, Shape::Counter { max: most, is_uniform: true, .. } if most <= max));
        let bound = match outer {
            Some(outer) if self.one_in(3) => Node::fixed(outer.name, []),
            _ if is_uniform && self.random.bool() => Node::fixed(max.to_string(), []),
            _ => Node::fixed(format!("(int)(@ % {})", max + 1), [self.expression(Type::UINT, 1, is_uniform)]),
        };
        let mut inside = flow.inside(is_uniform && !self.one_in(3));
        (inside.breaks, inside.continues, inside.repeats) = (inside.permit(), inside.permit(), flow.repeats * max);
        let (text, most) = match self.random.usize(..8) {
            0 => ("T I = @;\nfor (; I > 0; I--) {\n@}", max),
            1 => ("T I = @;\nfor (; I != 0; I >>= 1) {\n@}", max),
            2 => ("T I = 0, I_end = @;\ndo {\n@} while (++I < I_end);", max),
            3 => ("T I = 0;\nfor (; I < @; I += 2) {\n@}", max - 1),
            _ => ("T I = 0;\nfor (; I < @; I++) {\n@}", max - 1),
        };
        self.variables.push(Variable { name: name.clone(), shape: Shape::Counter { ty, max: most, is_uniform } });
        let body = self.block(&inside);
        // Afterwards it holds the trip on which each work-item left.
        self.variables.pop();
        if self.one_in(2) {
            self.variables
                .push(Variable { name: name.clone(), shape: Shape::Counter { ty, max: max + 1, is_uniform: false } });
        }
        Some(Node::statement(text.replace('T', &ty.to_string()).replace('I', &name), [bound, body]))
    }

    fn switch(&mut self, flow: &Flow) -> Node {
        let is_uniform = self.one_in(3);
        let mut inside = flow.inside(is_uniform);
        inside.breaks = inside.permit();
        let (mut text, mut children) =
            ("switch (@ % 6) {\n".to_owned(), vec![self.expression(Type::UINT, 1, is_uniform)]);
        let mut labels = ["case 0", "case 1", "case 2", "case 3: case 5", "default"];
        self.random.shuffle(&mut labels);
        for label in &labels[..self.random.usize(2..5)] {
            text += &format!("{label}: {{\n@}}{}\n", if self.one_in(3) { "" } else { " break;" });
            children.push(self.block(&inside));
        }
        Node::statement(text + "}", children)
    }

    /// A block that `goto` may leave, or a cycle with two entries.
    fn labelled(&mut self, flow: &Flow) -> Node {
        let (label, mut inside) = (self.name("label"), flow.inside(false));
        if self.random.bool() || flow.repeats * 3 > MAX_REPEATS {
            inside.labels.push(label.clone());
            return Node::statement(format!("{{\n@}}\n{label}:;"), [self.block(&inside)]);
        }
        inside.repeats *= 3;
        let text = "int L_left = 2;\nif (@) goto L_second;\nL_first: {\n@}\nL_second: {\n@}\nif (L_left-- > 0 && @) goto L_first;";
        let children = [self.test(flow).0, self.block(&inside), self.block(&inside), self.test(flow).0];
        Node::statement(format!("{{\n{}\n}}", text.replace('L', &label)), children)
    }

    fn jump(&mut self, flow: &Flow) -> Option<Node> {
        let (test, is_uniform) = self.test(flow);
        let allows = |permit| permit == Permit::Always || permit == Permit::Together && flow.is_together && is_uniform;
        let (text, children) = match (self.random.usize(..8), flow.result) {
            (0..=2, _) if allows(flow.breaks) => ("break;".to_owned(), vec![test]),
            (3..=4, _) if allows(flow.continues) => ("continue;".to_owned(), vec![test]),
            (5, None) if allows(flow.returns) => ("{ out[id] = sum; return; }".to_owned(), vec![test]),
            (5, Some(ty)) if allows(flow.returns) => {
                ("return @;".to_owned(), vec![test, self.expression(ty, 1, false)])
            }
            _ if !flow.labels.is_empty() => (format!("goto {};", self.pick(&flow.labels)), vec![test]),
            _ => return None,
        };
        Some(Node::statement(format!("if (@) {text}"), children))
    }

    /// Something that the whole group does together.
    fn meeting(&mut self) -> Node {
        let value = self.expression(Type::UINT, 2, false);
        let (before, after) = (format!("{{ uint x = @; {BARRIER}"), format!("{BARRIER} }}"));
        match self.random.usize(..12) {
            0 => Node::statement(BARRIER, []),
            4 | 5 => self.group_loop(),
            6..=8 => Node::statement(
                format!("{before} shared[lid] = x; {after} sum = sum * 3 + @;"),
                [value, self.neighbour().0],
            ),
            1 => {
                let function = self.pick(&["reduce_add", "reduce_max", "scan_inclusive_add", "scan_exclusive_min"]);
                Node::statement(format!("sum += work_group_{function}(@);"), [value])
            }
            2 => {
                let function = self.pick(&["add", "xor", "max"]);
                Node::statement(format!("{before} atomic_{function}(&shared[x / 3 % size], x); {after}"), [value])
            }
            9 => Node::statement(
                format!("{before} sum += atomic_cmpxchg(&shared[lid], shared[lid] ^ x % 2, x); {after}"),
                [value],
            ),
            3 => Node::statement(format!("{before} if (x % 3) shared[size - 1 - lid] ^= x; {after}"), [value]),
            _ => Node::statement(format!("{before} shared[lid] = x; {after}"), [value]),
        }
    }

    fn call(&mut self, flow: &Flow) -> Option<Node> {
        let callee = self.callees.get(self.random.usize(..self.callees.len().max(1)))?.clone();
        if callee.has_barriers && !flow.is_together || callee.cost * flow.repeats > 4 * MAX_REPEATS {
            return None;
        }
        self.cost += callee.cost * flow.repeats;
        let arguments = callee.params.iter().map(|&shape| match shape {
            Shape::Value(ty) => self.expression(ty, 1, false),
            Shape::Pointer(ty) => self.address(ty).unwrap_or_else(|| Node::fixed(format!("({ty}[1]){{0}}"), [])),
            _ => Node::fixed(
                self.variable(|found| found == shape).map_or("(Record){0}".into(), |record| record.name),
                [],
            ),
        });
        let (arguments, name) = (Node::list(arguments.collect()), self.name("v"));
        self.variables.push(Variable { name: name.clone(), shape: Shape::Value(callee.result) });
        let shared = if self.has_barriers { ", shared" } else { "" };
        Some(Node::statement(
            format!("{} {name} = {}({ARGUMENTS}{shared}, @);", callee.result, callee.name),
            [arguments],
        ))
    }

    /// Each kind has counters of its own, as different kinds do not commute.
    fn atomic(&mut self) -> Node {
        let functions = [
            ("add", "uint"),
            ("xor", "uint"),
            ("max", "uint"),
            ("min", "uint"),
            ("or", "uint"),
            ("and", "uint"),
            ("max", "int"),
            ("min", "int"),
        ];
        let (kind, value) = (self.random.usize(..14), self.expression(Type::UINT, 1, false));
        let counter = Node::fixed(format!("&counters[{} + @]", 8 * kind + 8), [self.index(8, 1, false)]);
        match kind {
            0..8 => Node::statement(
                format!("atomic_{}((global {ty} *)@, ({ty})@);", functions[kind].0, ty = functions[kind].1),
                [counter, value],
            ),
            8 => {
                let retry = "do { seen = old; old = atomic_cmpxchg(p, seen, seen + x); } while (old != seen);";
                Node::statement(
                    format!("{{ global uint *p = @; uint x = @, old = 0, seen; {retry} }}"),
                    [counter, value],
                )
            }
            // The tickets are the same in whatever order they are drawn.
            9 => Node::statement("atomic_add(&counters[2], atomic_inc(@));", [counter]),
            10 => Node::statement("atomic_xchg(@, m);", [counter]),
            11 if !self.is_portable => Node::statement(
                "atom_add((global ulong *)counters + 2 + @, @);",
                [self.index(2, 1, false), self.expression(Type::ULONG, 1, false)],
            ),
            _ => {
                let text = format!("{{ uint x = atomic_{}(&@, @); sum += x; }}", self.pick(&["add", "xchg", "and"]));
                Node::statement(text, [self.cell(Some(0), 1).0, value])
            }
        }
    }
}
