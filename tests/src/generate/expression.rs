//! Expressions, which have no side effects. A uniform one is the same for all work-items of a group.

use super::types::{Class, Type};
use super::{Generator, Node, Shape};

impl Generator {
    fn literal(&mut self, ty: Type) -> Node {
        let mut lane = || {
            let text = match self.random.usize(..8) {
                _ if ty.is_float() => {
                    format!("{:?}f", self.pick(&[0.0, -0.0, 1.0, -1.0, 0.5, 2.0, 0.1, -3.75, 100.0, 1e-40, 3e30_f32]))
                }
                0 => format!("{:#x}", self.random.u64(..) >> (64 - 8 * ty.bytes)),
                1 => format!("{:#x}", (1_u64 << self.random.usize(..8 * ty.bytes)) - self.random.u64(..2)),
                2 => format!("{:#x}", (1_u64 << (8 * ty.bytes - 1)) - self.random.u64(..2)),
                3 => self.random.i32(-4..0).to_string(),
                _ => self.random.u32(..10).to_string(),
            };
            format!("({}){text}", ty.with_lanes(1))
        };
        let lanes: Vec<String> = (0..ty.lanes).map(|_| lane()).collect();
        Node::expression(ty, if ty.lanes == 1 { lanes.concat() } else { format!("(({ty})({}))", lanes.join(", ")) }, [])
    }

    pub(super) fn convert(&mut self, mut node: Node, from: Type, to: Type) -> Node {
        if from.lanes > 1 && from.lanes != to.lanes {
            let lanes: String = (0..to.lanes).map(|_| format!("{:x}", self.random.usize(..from.lanes))).collect();
            node = Node::fixed(format!("(@).s{lanes}"), [node]);
        }
        let target = if from.lanes == 1 { to.with_lanes(1) } else { to };
        let mut text = match () {
            () if from.with_lanes(1) == to.with_lanes(1) => "@".to_owned(),
            () if from.is_float() && !to.is_float() => {
                format!("convert_{target}_sat{}(@)", self.pick(&["", "", "_rte", "_rtn"]))
            }
            () if !to.is_float() && self.one_in(8) => format!("convert_{target}_sat(@)"),
            () if target.lanes == 1 => format!("({target})@"),
            () => format!("convert_{target}(@)"),
        };
        if target != to {
            text = format!("(({to})({text}))");
        }
        Node::expression(to, text, [node])
    }

    fn leaf(&mut self, ty: Type, depth: usize, is_uniform: bool) -> Node {
        let (node, from) = match self.random.usize(..16) {
            0 | 1 => return self.literal(ty),
            _ if !is_uniform && let Some(sweep) = self.sweep.clone() => self.swept_leaf(&sweep),
            2 => {
                let (name, ty) = self.pick(&[("n", Type::INT), ("m", Type::UINT), ("scale", Type::FLOAT)]);
                (Node::fixed(name, []), ty)
            }
            3 => {
                let queries =
                    ["group_id", "local_size", "global_size", "num_groups", "global_id", "global_id", "local_id"];
                let query = self.pick(&queries[..if is_uniform { 4 } else { queries.len() }]);
                (
                    Node::fixed(format!("(ulong)get_{query}({})", self.random.usize(..=self.dimensions.min(2))), []),
                    Type::ULONG,
                )
            }
            4..=6 => self.input(ty, depth, is_uniform),
            7 if !is_uniform => self.cell(None, depth),
            _ => {
                let variable =
                    self.variable(|shape| !is_uniform || matches!(shape, Shape::Counter { is_uniform: true, .. }));
                variable.map_or((Node::fixed("n", []), Type::INT), |variable| self.part_of(&variable, depth))
            }
        };
        self.convert(node, from, ty)
    }

    pub(super) fn expression(&mut self, ty: Type, depth: usize, is_uniform: bool) -> Node {
        if depth == 0 || self.one_in(5) {
            return self.leaf(ty, depth, is_uniform);
        }
        // Mixing uniform and varying parts is what tries the vectoriser.
        let is_uniform = is_uniform || self.one_in(12);
        let operand = |generator: &mut Self, ty| generator.expression(ty, depth - 1, is_uniform);
        match self.random.usize(..12) {
            0 | 1 => {
                let from = self.favoured_type();
                let node = operand(self, from);
                self.convert(node, from, ty)
            }
            2 => {
                let condition = self.condition(depth - 1, is_uniform);
                Node::expression(ty, format!("({ty})(@ ? @ : @)"), [condition, operand(self, ty), operand(self, ty)])
            }
            3 if ty.lanes > 1 => {
                let halves = if ty.lanes == 3 { [2, 1] } else { [ty.lanes / 2; 2] };
                Node::expression(ty, format!("(({ty})(@, @))"), halves.map(|lanes| operand(self, ty.with_lanes(lanes))))
            }
            3 if !ty.is_float() => Node::expression(ty, format!("({ty})@"), [self.condition(depth - 1, is_uniform)]),
            _ => {
                let pattern = if ty.is_float() { self.float_pattern(ty) } else { self.integer_pattern(ty) };
                let holes = pattern.matches(['@', '#']).collect::<Vec<_>>();
                let operands =
                    holes.into_iter().map(|hole| if hole == "#" { self.literal(ty) } else { operand(self, ty) });
                let pattern = pattern.replace('#', "@").replace('T', &ty.to_string());
                let pattern = pattern.replace('U', &ty.with_class(Class::Unsigned).to_string());
                Node::expression(
                    ty,
                    if ty.lanes == 1 { format!("({ty})({pattern})") } else { format!("({pattern})") },
                    operands.collect::<Vec<_>>(),
                )
            }
        }
    }

    /// `@` is an operand and `#` a constant, both of the type `T`, whose unsigned form is `U`.
    fn integer_pattern(&mut self, ty: Type) -> String {
        let second = self.pick(&["@", "#"]);
        let (count, half) = (self.random.usize(..8 * ty.bytes), 4 * ty.bytes);
        match self.random.usize(..16) {
            0..=5 => {
                let operator = self.pick(&["+", "+", "-", "*"]);
                match (self.is_portable, ty.lanes) {
                    (false, _) => format!("@ {operator} {second}"),
                    (true, 1) => format!("(ulong)@ {operator} (ulong){second}"),
                    (true, _) => format!("as_T(as_U(@) {operator} as_U({second}))"),
                }
            }
            6..=8 => format!("@ {} {second}", self.pick(&["&", "|", "^"])),
            9 => format!("@ {} {count}", self.pick(&["<<", ">>"])),
            10 => format!("@ {} {second}", self.pick(&["<<", ">>"])),
            11 if self.is_portable => format!("@ {} (T)max({second}, (T)1)", self.pick(&["/", "%"])),
            11 => format!("@ {} {second}", self.pick(&["/", "%"])),
            12 => format!(
                "{}(@, {second})",
                self.pick(&["min", "max", "min", "max", "rotate", "mul_hi", "add_sat", "sub_sat", "hadd"])
            ),
            13 => self.pick(&["~@", "clz(@)", "popcount(@)", "bitselect(@, @, @)", "select(@, @, @)"]).into(),
            14 => format!("(T)(@ << {half}) | as_T((U)(as_U(@) >> {half}))"),
            _ if self.is_portable => "@ & (T)15".into(),
            _ => self.pick(&["-@", "as_T(abs(@))", "@ & (T)15", "@ % (T)7", "@ / (T)4"]).into(),
        }
    }

    fn float_pattern(&mut self, ty: Type) -> String {
        let exact = [
            "@ + @",
            "@ + #",
            "@ - @",
            "@ * @",
            "@ * #",
            "@ * @ + @",
            "@ - @ * @",
            "-@",
            "fabs(@)",
            "floor(@)",
            "rint(@)",
            "fma(@, @, @)",
        ];
        match self.random.usize(..16) {
            0 if ty.lanes > 1 => "@ < @ ? @ : @",
            1..=3 if !self.is_portable => self.pick(&["@ / @", "@ / #", "sqrt(@)", "fmin(@, @)", "fmax(@, #)"]),
            4 if !self.is_portable && ty.lanes == 1 => self.pick(&["sin(@)", "exp(@)", "log(@)", "fmod(@, #)"]),
            _ => self.pick(&exact),
        }
        .into()
    }

    /// An `int` that is 0 or 1.
    pub(super) fn condition(&mut self, depth: usize, is_uniform: bool) -> Node {
        let (ty, operator) = (self.favoured_type(), self.pick(&["<", "<", "<=", ">", ">=", "==", "!="]));
        let (text, operands) = match self.random.usize(..10) {
            0 | 1 if depth > 0 => {
                let text = self.pick(&["@ && @", "@ || @", "!@ && @", "@ != @"]).to_owned();
                let is_first_uniform = is_uniform || self.one_in(4);
                (text, vec![self.condition(depth - 1, is_first_uniform), self.condition(depth - 1, is_uniform)])
            }
            2 | 3 => {
                (format!("@ % {} == 0", self.random.u32(2..5)), vec![self.expression(Type::UINT, depth, is_uniform)])
            }
            4 | 5 if !is_uniform => {
                let bound = self.pick(&["n", "0", "5", "16", "40", "size / 2", "size - 1"]);
                (format!("{} {operator} {bound}", self.pick(&["id", "lid", "id % 32"])), Vec::new())
            }
            _ => {
                let text = format!("@ {operator} @");
                let text = if ty.lanes > 1 { format!("{}({text})", self.pick(&["any", "all"])) } else { text };
                (
                    text,
                    vec![
                        self.expression(ty, depth, is_uniform),
                        self.expression(ty, depth.saturating_sub(1), is_uniform),
                    ],
                )
            }
        };
        Node::expression(Type::INT, format!("({text})"), operands)
    }
}
