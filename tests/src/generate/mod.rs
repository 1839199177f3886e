//! Invents OpenCL C kernels that have one right result, as test files with their launches.
//!
//! A work-item writes only cells of its own. Local memory changes only between two barriers, barriers are reached by
//! all work-items or none, atomics commute, loops are bounded, indices are in range, and no NaN's bits are looked at.

mod expression;
mod idioms;
mod memory;
mod statement;
mod tree;
mod types;

use fastrand::Rng;

use self::idioms::Sweep;
use self::memory::{INPUT_WORDS, Layout, MAX_ITEMS};
use self::statement::{Flow, Permit};
pub use self::tree::Node;
use self::types::{Class, Type};

/// What the kernel hands on to every function.
const PARAMETERS: &str =
    "global uint *out, global uint *twin, global const uint *in, global uint *counters, int n, uint m, float scale";
const ARGUMENTS: &str = "out, twin, in, counters, n, m, scale";
const SHARED: &str = ", local uint *shared";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Shape {
    Value(Type),
    Array(Type, usize),
    Pointer(Type),
    Record,
    Union,
    /// Never assigned; from 0 to `max`.
    Counter {
        ty: Type,
        max: usize,
        is_uniform: bool,
    },
}

#[derive(Clone)]
struct Variable {
    name: String,
    shape: Shape,
}

#[derive(Clone)]
struct Callee {
    name: String,
    params: Vec<Shape>,
    result: Type,
    has_barriers: bool,
    /// Roughly how many statements a call runs.
    cost: usize,
}

struct Generator {
    random: Rng,
    /// Keeps to what the specification defines, so that other implementations must agree too.
    is_portable: bool,
    /// The types that this kernel favours.
    palette: Vec<Type>,
    /// Of the struct's three fields, the second being an array.
    fields: [Type; 3],
    layouts: Vec<Layout>,
    output_words: usize,
    /// Few for a kernel in the style of CPU code.
    max_items: usize,
    /// And local memory, without which a kernel is run with no regard to groups.
    has_barriers: bool,
    is_shared_an_argument: bool,
    is_regular: bool,
    sweep: Option<Sweep>,
    dimensions: usize,
    variables: Vec<Variable>,
    callees: Vec<Callee>,
    names: usize,
    /// How many more statements the function being made may have.
    fuel: usize,
    cost: usize,
}

/// The test file for a seed.
pub fn generate(seed: u64, is_portable: bool) -> Node {
    let mut random = Rng::with_seed(seed);
    let (has_barriers, is_regular) = (random.usize(..5) < 2, random.usize(..3) == 0);
    let mut generator = Generator {
        has_barriers,
        is_regular,
        is_shared_an_argument: has_barriers && random.bool(),
        max_items: if is_regular && !has_barriers && random.bool() { 3 } else { MAX_ITEMS },
        output_words: MAX_ITEMS,
        sweep: None,
        dimensions: [1, 1, 1, 2, 2, 3][random.usize(..6)],
        random,
        is_portable,
        palette: vec![Type::INT, Type::UINT],
        fields: [Type::INT; 3],
        layouts: Vec::new(),
        variables: Vec::new(),
        callees: Vec::new(),
        names: 0,
        fuel: 0,
        cost: 0,
    };
    generator.file()
}

impl Generator {
    fn one_in(&mut self, count: usize) -> bool {
        self.random.usize(..count) == 0
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn favoured_type(&mut self) -> Type {
        self.palette[self.random.usize(..self.palette.len())]
    }

    fn any_type(&mut self) -> Type {
        let class = self.pick(&[Class::Signed, Class::Unsigned, Class::Float]);
        let bytes = match class {
            Class::Float if self.is_portable => self.pick(&[4, 8]),
            Class::Float => self.pick(&[2, 4, 4, 4, 4, 8, 8]),
            _ => self.pick(&[1, 2, 4, 8]),
        };
        Type { class, bytes, lanes: if self.one_in(4) { self.pick(&[2, 2, 3, 3, 4, 4, 4, 8, 16]) } else { 1 } }
    }

    fn file(&mut self) -> Node {
        for _ in 0..self.random.usize(..4) {
            let ty = self.any_type();
            self.palette.push(ty);
        }
        self.fields = std::array::from_fn(|_| self.favoured_type());
        self.choose_layouts();
        let [first, second, third] = self.fields;
        let table: Vec<String> = (0..16).map(|_| self.random.u8(..).to_string()).collect();
        let mut parts = vec![Node::fixed("//! options -cl-std=CL3.0 -w\n", [])];
        let (mut shape, mut values) = (self.launch_shape(), self.launch_values());
        for _ in 0..self.random.usize(1..4) {
            parts.push(self.launch(&shape, &values));
            if self.one_in(3) {
                shape = self.launch_shape();
            }
            values = self.launch_values();
        }
        let declarations = [
            "#pragma OPENCL EXTENSION cl_khr_fp16 : enable".to_owned(),
            format!("typedef struct {{ {first} a; {second} b[3]; {third} c; }} Record;"),
            "typedef union { ulong longs[2]; uint words[4]; ushort shorts[8]; uchar bytes[16]; } Union;".to_owned(),
            format!("constant uchar table[16] = {{{}}};", table.join(", ")),
        ];
        if self.is_portable {
            parts.push(Node::fixed("#pragma OPENCL FP_CONTRACT OFF\n", []));
        }
        parts.extend(declarations.map(|line| Node::statement(line, [])));
        for _ in 0..self.pick(&[0, 0, 1, 1, 2, 3]) {
            parts.push(self.function());
        }
        parts.push(self.kernel());
        Node::block(parts)
    }

    fn launch_shape(&mut self) -> String {
        let (mut room, mut sizes) = (self.max_items, [Vec::new(), Vec::new(), Vec::new()]);
        for dimension in 0..self.dimensions {
            let limit = if dimension + 1 < self.dimensions { room / 3 } else { room }.max(1);
            let usual = [1, 2, 3, 4, 7, 8, 8, 16, 16, 16, 17, 24, 32, 32, 33, 48, 64, 64, 100, 128];
            let local = self.pick(&usual[..usual.partition_point(|&size| size <= limit)]);
            let whole = local * self.random.usize(1..=(limit / local).min(5));
            let global = if self.one_in(6) { whole - self.random.usize(..local) } else { whole };
            let offset =
                if self.one_in(5) { self.pick(&[1, 13, 250, 65530, (1 << 31) - 9, (1 << 32) - 20_u64]) } else { 0 };
            room /= whole;
            sizes
                .iter_mut()
                .zip([global as u64, local as u64, offset])
                .for_each(|(list, size)| list.push(size.to_string()));
        }
        let [global, local, offset] = sizes.map(|list| list.join(","));
        format!("global={global} local={local} offset={offset}")
    }

    fn launch_values(&mut self) -> String {
        let (n, any) = (self.pick(&[0, 1, 2, 3, 5, 8, 16, 37, 64, 100, 256, -1, -7]), self.random.u32(..));
        let (m, scale) = (self.pick(&[0, 1, 4, 7, 32, any, any]), self.pick(&[0.5, -1.25, 3.0, 1e-3]));
        format!("//! value int {n}\n//! value uint {m}\n//! value float {scale}")
    }

    fn launch(&mut self, shape: &str, values: &str) -> Node {
        let words = format!("buffer uint[{}] random", self.output_words);
        let twin = if self.one_in(3) { "same 0" } else { &words };
        let input = self.pick(&["random", "random", "random=0..8", "random=0..300"]);
        let unbounded = if self.one_in(6) { " unbounded" } else { "" };
        let mut text = format!(
            "//! launch test {shape}{unbounded}\n//! {words}\n//! {twin}\n//! buffer uint[{INPUT_WORDS}] {input}\n"
        );
        text += &format!("//! buffer uint[96] 0 random\n{values}");
        if self.is_shared_an_argument {
            text += &format!("\n//! local {}", 4 * MAX_ITEMS);
        }
        Node::statement(text, [])
    }

    /// Starts a function's variables, and gives the statements that declare the work-item's ids.
    fn prologue(&mut self) -> Vec<Node> {
        let linear = |position: &dyn Fn(usize) -> String, size: &str| {
            let inner = |outer, axis| format!("({outer}) * {size}({axis}) + {}", position(axis));
            (0..self.dimensions - 1).rev().fold(position(self.dimensions - 1), inner)
        };
        let sizes: Vec<String> = (0..self.dimensions).map(|axis| format!("get_local_size({axis})")).collect();
        let ids = [
            ("id", linear(&|axis| format!("get_global_id({axis}) - get_global_offset({axis})"), "get_global_size")),
            ("lid", linear(&|axis| format!("get_local_id({axis})"), "get_local_size")),
            ("size", sizes.join(" * ")),
            ("column", "get_global_id(0) - get_global_offset(0)".into()),
        ];
        self.variables = vec![Variable { name: "sum".into(), shape: Shape::Value(Type::UINT) }];
        let mut statements = vec![Node::statement("uint sum = 0;", [])];
        for (name, value) in ids {
            let ty = self.pick(&[Type::INT, Type::INT, Type::UINT, Type::ULONG]);
            let (max, is_uniform) = if name == "size" { (self.max_items, true) } else { (self.max_items - 1, false) };
            self.variables.push(Variable { name: name.into(), shape: Shape::Counter { ty, max, is_uniform } });
            statements.push(Node::statement(format!("{ty} {name} = {value};"), []));
        }
        statements
    }

    fn function(&mut self) -> Node {
        let (name, result, has_barriers) = (self.name("f"), self.favoured_type(), self.has_barriers && self.one_in(2));
        let mut body = self.prologue();
        let (mut params, mut declared) = (Vec::new(), if self.has_barriers { SHARED } else { "" }.to_owned());
        for _ in 0..self.random.usize(1..4) {
            let (ty, name) = (self.favoured_type(), self.name("p"));
            let shape = self.pick(&[Shape::Value(ty), Shape::Value(ty), Shape::Pointer(ty), Shape::Record]);
            declared += &match shape {
                Shape::Record => format!(", Record {name}"),
                Shape::Pointer(_) => format!(", {ty} *{name}"),
                _ => format!(", {ty} {name}"),
            };
            params.push(shape);
            self.variables.push(Variable { name, shape });
        }
        (self.fuel, self.cost) = (self.random.usize(2..10), 0);
        let returns = if has_barriers { Permit::Together } else { Permit::Always };
        body.extend(self.statements(&Flow::new(has_barriers, returns, Some(result)), usize::MAX));
        let (returned, sum) =
            (self.expression(result, 2, false), self.convert(Node::fixed("sum", []), Type::UINT, result));
        let attribute = self.pick(&["", "static ", "__attribute__((noinline)) ", "__attribute__((noinline)) "]);
        let combine = if result.is_float() { '+' } else { '^' };
        let text = format!("{attribute}{result} {name}({PARAMETERS}{declared}) {{\n@return @ {combine} @;\n}}");
        self.callees.push(Callee { name, params, result, has_barriers, cost: self.cost + 1 });
        Node::statement(text, [Node::fixed("@", [Node::block(body)]), returned, sum])
    }

    fn kernel(&mut self) -> Node {
        let mut body = self.prologue();
        let (shared, mut start) = (if self.is_shared_an_argument { SHARED } else { "" }, String::new());
        if self.has_barriers {
            if !self.is_shared_an_argument {
                start = format!("local uint shared[{MAX_ITEMS}];\n");
            }
            start += "shared[get_local_linear_id()] = in[get_global_linear_id()];\nbarrier(CLK_LOCAL_MEM_FENCE);\n";
        } else if self.one_in(2) {
            let bounds = [
                "id >= n",
                "column >= n",
                "column < 1 || column > 40",
                "get_global_id(0) >= n || get_global_id(1) > m",
                "in[id] < 2",
            ];
            body.push(Node::statement(format!("if ({}) return;", self.pick(&bounds)), []));
        }
        self.fuel = self.pick(if self.is_regular { &[1, 1, 2, 3, 5] } else { &[4, 8, 12, 16, 24, 32] });
        for _ in 0..if self.is_regular { 0 } else { self.random.usize(1..5) } {
            body.push(self.declaration());
        }
        if self.has_barriers {
            body.extend(self.statements(&Flow::new(true, Permit::Together, None), usize::MAX));
            self.fuel = self.fuel.max(2);
        }
        body.extend(self.statements(&Flow::new(false, Permit::Always, None), usize::MAX));
        for variable in self.variables.clone().iter().skip(5) {
            body.push(self.digest(variable));
        }
        Node::fixed(
            format!("kernel void test({PARAMETERS}{shared}) {{\n{start}@out[id] += sum;\n}}\n"),
            [Node::block(body)],
        )
    }
}
