//! Places to read and write: private variables, the input, and the cells of the output that a work-item owns.

use super::types::{Class, Type};
use super::{Generator, Node, Shape, Variable};

pub const MAX_ITEMS: usize = 256;
pub const INPUT_WORDS: usize = 40 * MAX_ITEMS;
const LAYOUTS: usize = 3;

/// How one region of the output is shared out.
#[derive(Clone)]
pub struct Layout {
    /// An integer type, as the bits of a NaN may differ.
    pub ty: Type,
    /// Its first word. Those before the first layout take each work-item's result.
    start: usize,
    /// A permutation of the ids.
    owner: &'static str,
    /// How many each work-item has.
    pub cells: usize,
    /// Whether a work-item's cells lie together, rather than one in each plane.
    is_interleaved: bool,
}

impl Generator {
    pub(super) fn choose_layouts(&mut self) {
        for index in 0..LAYOUTS {
            let favoured = self.favoured_type().with_lanes(1);
            let narrow = Type::scalar(Class::Unsigned, self.pick(&[1, 2]));
            let ty =
                if index == 0 || favoured.is_float() { Type::UINT } else { self.pick(&[favoured, favoured, narrow]) };
            let shuffles = ["(255 - id)", "(id ^ 5)", "(id * 37 % 256)", "(uchar)(id + 200)"];
            let owner = if self.max_items == MAX_ITEMS && self.one_in(3) { self.pick(&shuffles) } else { "id" };
            let is_row = index == self.longest_layout();
            let cells = if is_row {
                self.pick(&[16, 17, 20, 32, 37, 40, 64, 100, 200])
            } else {
                self.pick(&[1, 1, 2, 3, 4, 4, 5, 8, 16])
            };
            let cells = cells.min(4 * INPUT_WORDS / self.max_items / ty.bytes);
            let (start, is_interleaved) = (self.output_words, !self.one_in(if is_row { 6 } else { 3 }));
            self.output_words += (cells * self.max_items * ty.bytes).div_ceil(8) * 2;
            self.layouts.push(Layout { ty, start, owner, cells, is_interleaved });
        }
    }

    pub(super) fn longest_layout(&self) -> usize {
        LAYOUTS - 1
    }

    fn region(&mut self, index: usize) -> String {
        let buffer = self.pick(&["out", "out", "twin"]);
        format!("((global {} *)({buffer} + {}))", self.layouts[index].ty, self.layouts[index].start)
    }

    /// One of the work-item's own cells. Those of layout 0 are `uint`.
    pub(super) fn cell(&mut self, layout: Option<usize>, depth: usize) -> (Node, Type) {
        let index = layout.unwrap_or_else(|| self.random.usize(..LAYOUTS));
        let position = self.index(self.layouts[index].cells, depth, false);
        self.cell_at(index, position)
    }

    pub(super) fn cell_at(&mut self, layout: usize, position: Node) -> (Node, Type) {
        let (Layout { ty, owner, cells, is_interleaved, .. }, region) =
            (self.layouts[layout].clone(), self.region(layout));
        let index =
            if is_interleaved { format!("{owner} * {cells} + @") } else { format!("@ * {} + {owner}", self.max_items) };
        (Node::fixed(format!("{region}[{index}]"), [position]), ty)
    }

    /// A store of all of the work-item's cells in one layout as a vector, if some layout allows it.
    pub(super) fn vector_store(&mut self) -> Option<Node> {
        let index = self.random.usize(..LAYOUTS);
        let Layout { ty, owner, cells, is_interleaved, .. } = self.layouts[index].clone();
        (is_interleaved && [2, 3, 4, 8, 16].contains(&cells)).then(|| {
            let text = format!("vstore{cells}(@, {owner}, {});", self.region(index));
            Node::statement(text, [self.expression(ty.with_lanes(cells), 1, false)])
        })
    }

    /// A number below `length`.
    pub(super) fn index(&mut self, length: usize, depth: usize, is_uniform: bool) -> Node {
        let (mut text, max) = self.affine(length, is_uniform);
        if max >= length {
            text = format!("({text} % {length})");
        }
        let (last, kind) = (length - 1, self.random.usize(..10));
        match kind {
            0 if depth > 0 => {
                Node::fixed(format!("(@ % {length}u)"), [self.expression(Type::UINT, depth - 1, is_uniform)])
            }
            1 if depth > 0 => Node::fixed(format!("(@ & {last})"), [self.expression(Type::INT, depth - 1, is_uniform)]),
            2 => Node::fixed(format!("clamp((int){text} - {}, 0, {})", self.random.usize(..20), last.min(90)), []),
            3 => Node::fixed(format!("({last} - {text})"), []),
            4 => Node::fixed(self.random.usize(..length).to_string(), []),
            _ => Node::fixed(text, []),
        }
    }

    /// A sum of multiples of ids and counters that tends to be below `length`, and its greatest value.
    fn affine(&mut self, length: usize, must_be_uniform: bool) -> (String, usize) {
        let counters = self.variables.iter().filter_map(|variable| match variable.shape {
            Shape::Counter { max, is_uniform, .. } if is_uniform || !must_be_uniform => {
                Some((variable.name.clone(), max))
            }
            _ => None,
        });
        let counters: Vec<(String, usize)> = counters.collect();
        let mut max = self.pick(&[0, 0, 1, 2, 7]).min(length - 1);
        let mut text = max.to_string();
        for _ in 0..3 {
            let (name, limit) = self.pick(&counters);
            let factor = self.pick(&[1, 1, 1, 1, 2, 3, 4, 16, 33]);
            if max + limit * factor < length || self.one_in(12) {
                text = match self.random.usize(..12) {
                    0 => format!("{name} / {factor} + {text}"),
                    1 => format!("({name} * {factor} & -4) + {text}"),
                    _ => format!("{name} * {factor} + {text}"),
                };
                max += limit * factor;
            }
        }
        match self.random.usize(..16) {
            0 => (format!("(uchar)({text} + 190)"), 255),
            1 => (format!("(({text}) ^ 3)"), max | 3),
            _ => (format!("({text})"), max),
        }
    }

    /// A read of memory that no work-item is changing.
    pub(super) fn input(&mut self, wanted: Type, depth: usize, is_uniform: bool) -> (Node, Type) {
        let ty = if wanted.is_float() && !self.one_in(4) { wanted.with_class(Class::Signed) } else { wanted };
        let (lane, length) = (ty.with_lanes(1), 4 * INPUT_WORDS / ty.bytes);
        let elements = format!("((global const {lane} *)in)");
        match self.random.usize(..8) {
            0 => (Node::fixed("table[@]", [self.index(16, depth, is_uniform)]), Type::scalar(Class::Unsigned, 1)),
            1 | 3 if self.has_barriers && !is_uniform => self.neighbour(),
            2 if self.has_barriers => {
                let text =
                    if !is_uniform && self.random.bool() { "shared[(lid + @) % size]" } else { "shared[@ % size]" };
                (Node::fixed(text, [self.index(8, depth, is_uniform)]), Type::UINT)
            }
            _ if ty.lanes > 1 => {
                let text = format!("vload{}(@, {elements})", ty.lanes);
                (Node::fixed(text, [self.index(length / ty.lanes, depth, is_uniform)]), ty)
            }
            _ => (Node::fixed(format!("{elements}[@]"), [self.index(length, depth, is_uniform)]), ty),
        }
    }

    /// A variable that satisfies `accepts`; more likely a recent one.
    pub(super) fn variable(&mut self, accepts: impl Fn(Shape) -> bool) -> Option<Variable> {
        let found: Vec<&Variable> = self.variables.iter().filter(|variable| accepts(variable.shape)).collect();
        let mut position = || self.random.usize(..found.len().max(1));
        found.get(position().max(position())).map(|&variable| variable.clone())
    }

    /// A scalar or vector in a variable.
    pub(super) fn part_of(&mut self, Variable { name, shape }: &Variable, depth: usize) -> (Node, Type) {
        let (path, ty, length) = match *shape {
            Shape::Value(ty) | Shape::Counter { ty, .. } => return (Node::fixed(name, []), ty),
            Shape::Pointer(ty) => return (Node::fixed(format!("(*{name})"), []), ty),
            Shape::Array(ty, length) => ("", ty, length),
            Shape::Record => match self.random.usize(..3) {
                1 => (".b", self.fields[1], 3),
                field => return (Node::fixed(format!("{name}.{}", ["a", "", "c"][field]), []), self.fields[field]),
            },
            Shape::Union => {
                let (member, bytes) = self.pick(&[(".bytes", 1), (".shorts", 2), (".words", 4), (".longs", 8)]);
                (member, Type::scalar(Class::Unsigned, bytes), 16 / bytes)
            }
        };
        // A variable can only leave memory if none of its indices varies, so some variables have no such index.
        let is_tame = name.ends_with(['0', '2', '4', '6', '8']);
        let counter = self.variable(|shape| matches!(shape, Shape::Counter { max, .. } if max < length));
        let index = match counter {
            _ if !is_tame => self.index(length, depth, false),
            Some(counter) if !self.one_in(3) => Node::fixed(counter.name, []),
            _ => Node::fixed(self.random.usize(..length).to_string(), []),
        };
        (Node::fixed(format!("{name}{path}[@]"), [index]), ty)
    }

    /// Something to assign to.
    pub(super) fn place(&mut self) -> (Node, Type) {
        match self.variable(|shape| !matches!(shape, Shape::Counter { .. })) {
            Some(variable) if !self.one_in(4) => self.part_of(&variable, 1),
            _ => self.cell(None, 1),
        }
    }

    /// The address of a variable, element or cell of this type.
    pub(super) fn address(&mut self, ty: Type) -> Option<Node> {
        if ty == Type::UINT && self.one_in(3) {
            return Some(Node::fixed("(uint *)&@", [self.cell(Some(0), 1).0]));
        }
        let variable = self.variable(
            |shape| matches!(shape, Shape::Value(held) | Shape::Array(held, _) | Shape::Pointer(held) if held == ty),
        )?;
        Some(Node::fixed(format!("({ty} *)&@"), [self.part_of(&variable, 1).0]))
    }
}
