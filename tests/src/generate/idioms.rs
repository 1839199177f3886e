//! Regular code, which the vectoriser has fast paths for and random statements seldom form: loops along a row, runs of
//! neighbouring accesses, exchanges through local memory, and a lock.

use super::memory::{INPUT_WORDS, Layout, MAX_ITEMS};
use super::statement::BARRIER;
use super::types::Type;
use super::{Generator, Node};

/// A walk along the cells of a layout. While there is one, expressions read only near its position.
#[derive(Clone)]
pub struct Sweep {
    layout: usize,
    position: String,
    /// How far past the position the cells still reach.
    slack: usize,
    /// Whether cells other than that at the position may be read.
    looks_around: bool,
}

impl Generator {
    fn swept_cell(&mut self, sweep: &Sweep, looks_around: bool) -> (Node, Type) {
        let step = if looks_around { self.random.usize(..=sweep.slack) } else { 0 };
        self.cell_at(sweep.layout, Node::fixed(format!("({} + {step})", sweep.position), []))
    }

    pub(super) fn swept_leaf(&mut self, sweep: &Sweep) -> (Node, Type) {
        let (Layout { ty, cells, .. }, position) = (self.layouts[sweep.layout].clone(), &sweep.position);
        let step = self.random.usize(..=sweep.slack);
        let index = match self.random.usize(..10) {
            0 => return (Node::fixed(format!("(uint)({position} + id)"), []), Type::UINT),
            1 => return (Node::fixed("m", []), Type::UINT),
            2 | 3 => return self.swept_cell(sweep, sweep.looks_around),
            4 => format!("{position} * {} + {step}", self.pick(&[1, 1, 2, 3])),
            5 => format!("{position} * {} + id", self.max_items),
            _ => format!("id * {cells} + {position} + {step}"),
        };
        debug_assert!(cells * self.max_items * ty.bytes <= 4 * INPUT_WORDS);
        (Node::fixed(format!("((global const {ty} *)in)[{index}]"), []), ty)
    }

    fn swept_statements(&mut self, sweep: Sweep, count: usize) -> Node {
        self.sweep = Some(sweep.clone());
        let statements = (0..count).map(|_| {
            let depth = self.random.usize(..3);
            if self.one_in(3) {
                let text = self.pick(&[
                    "{ uint x = @; if (x % 3 == 0) sum += x; }",
                    "sum += @;",
                    "sum ^= @;",
                    "sum = max(sum, @);",
                    "sum = sum * 3 + @;",
                ]);
                return Node::statement(text, [self.expression(Type::UINT, depth, false)]);
            }
            let (cell, ty) = self.swept_cell(&sweep, sweep.looks_around);
            let store = Node::statement("@ = @;", [cell, self.expression(ty, depth, false)]);
            match self.one_in(8) {
                true => Node::statement("if (@) {\n@}", [self.condition(0, false), Node::block(vec![store])]),
                false => store,
            }
        });
        let statements = Node::block(statements.collect());
        self.sweep = None;
        statements
    }

    pub(super) fn row_loop(&mut self) -> Node {
        let (layout, name) = (self.longest_layout(), self.name("j"));
        let cells = self.layouts[layout].cells;
        let slack = self.pick(&[0, 0, 1, 3]).min(cells - 1);
        let (length, ty) = (cells - slack, self.pick(&["int", "int", "uint", "size_t", "long"]));
        let end = match self.random.usize(..6) {
            0 | 1 => format!("clamp(n, 0, {length})"),
            2 => format!("(int)(in[0] % {})", length + 1),
            3 => format!("(int)(in[id] % {})", length + 1),
            _ => length.to_string(),
        };
        let (start, step) = (self.pick(&[0, 0, 0, 1, 5]), self.pick(&[1, 1, 1, 1, 2, 3]));
        let mut test = String::new();
        let header = match self.random.usize(..6) {
            0 => format!("int {name} = {end} - 1; {name} >= {start}; {name} -= {step}"),
            1 => format!("int {name} = {start}; {name} <= {end} - 1; {name} += {step}"),

            2 => {
                test = format!("if ({name} >= {end}) break;\n");
                format!("{ty} {name} = {start};; {name} += {step}")
            }
            _ => format!("{ty} {name} = {start}; {name} < {end}; {name} += {step}"),
        };
        self.cost += cells;
        let (sweep, count) =
            (Sweep { layout, position: name, slack, looks_around: self.one_in(3) }, self.random.usize(1..4));
        Node::statement(format!("for ({header}) {{\n{test}@}}"), [self.swept_statements(sweep, count)])
    }

    /// Walks a pointer along the input.
    pub(super) fn pointer_loop(&mut self) -> Node {
        let (ty, step) = (self.pick(&["uchar", "ushort", "uint"]), self.pick(&[1, 1, 2, 256]));
        let (start, length) = (self.index(MAX_ITEMS, 1, false), self.index(12, 1, false));
        let text = format!(
            "for (global const {ty} *p = (global const {ty} *)in + @, *end = p + @ * {step}; p < end; p += {step}) sum = sum * 3 + *p;"
        );
        Node::statement(text, [start, length])
    }

    pub(super) fn cluster(&mut self) -> Node {
        let layout = self.random.usize(..self.layouts.len());
        let (slack, count) = (self.layouts[layout].cells.min(16) - 1, self.random.usize(2..10));
        let sweep = Sweep { layout, position: "0".into(), slack, looks_around: true };
        Node::statement("{\n@}", [self.swept_statements(sweep, count)])
    }

    /// Another work-item's element of local memory.
    pub(super) fn neighbour(&mut self) -> (Node, Type) {
        let distance = self.pick(&[1, 1, 2, 3, 4, 8, 16, 17, 32]);
        let index = match self.random.usize(..8) {
            0 | 1 => {
                return (Node::fixed(format!("(lid >= {distance} ? shared[lid - {distance}] : 0)"), []), Type::UINT);
            }
            2 => return (Node::fixed("shared[size - 1 - lid]", []), Type::UINT),
            3 => format!("(lid ^ {distance})"),
            4 => format!("lid / {distance}"),
            5 => format!("lid * {distance}"),
            _ => format!("lid + {distance}"),
        };
        (Node::fixed(format!("({index} < size ? shared[{index}] : 0)"), []), Type::UINT)
    }

    /// A reduction or a scan of local memory.
    pub(super) fn group_loop(&mut self) -> Node {
        let text = match self.random.usize(..3) {
            0 => format!(
                "for (uint s = size / 2; s > 0; s >>= 1) {{ if (lid < s) shared[lid] += shared[lid + s]; {BARRIER} }}"
            ),
            1 => format!(
                "for (uint s = 1; s < size; s *= 2) {{ if (lid % (2 * s) == 0 && lid + s < size) shared[lid] ^= shared[lid + s]; {BARRIER} }}"
            ),
            _ => format!(
                "for (int s = 1; s < size; s *= 2) {{ uint t = lid >= s ? shared[lid - s] : 0; {BARRIER} shared[lid] += t; {BARRIER} }}"
            ),
        };
        self.cost += 8;
        Node::statement(format!("{BARRIER} {text} sum += shared[lid];"), [])
    }

    pub(super) fn locked_update(&mut self) -> Node {
        let update = "((volatile global uint *)counters)[1] += x; atomic_xchg(counters, 0);";
        let text = format!("{{ uint x = @; while (atomic_cmpxchg(counters, 0, 1) != 0); {update} }}");
        Node::statement(text, [self.expression(Type::UINT, 1, false)])
    }
}
