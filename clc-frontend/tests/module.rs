//! What a compiled module tells the linker and the host.

use weftcl_clc_frontend::{Library, Options, compile};
use weftcl_ir::{ArgumentKind, ImageAccess, ImageKind, KernelInfo, Linkage, Module, Op, Space};

struct SmallLibrary;

impl Library for SmallLibrary {
    fn overloads(&self, name: &str) -> Vec<&str> {
        let symbols =
            ["exp(float)float", "exp(double)double", "__relaxed_exp(float)float", "peek(generic const int*)int"];
        symbols.into_iter().filter(|symbol| symbol.split('(').next() == Some(name)).collect()
    }
}

fn build(source: &str, options: &str) -> Module {
    let output = compile("main.cl", source.as_bytes(), &[], &Options::parse_compile(options).unwrap(), &SmallLibrary);
    assert_eq!(output.log, "");
    let module = output.module.unwrap();
    weftcl_ir::verify(&module).unwrap();
    module
}

fn kernel_info(source: &str, options: &str) -> KernelInfo {
    *build(source, options).kernels().next().unwrap().1.kernel.clone().unwrap()
}

fn declarations(module: &Module) -> Vec<&str> {
    module.functions.values().filter(|function| !function.is_defined()).map(|function| function.name.as_str()).collect()
}

#[test]
fn arguments_are_described_as_the_source_spells_them() {
    let source = "typedef struct pair { char tag; long value; } Pair;  enum mode { OFF };
        kernel void run(global const unsigned *restrict a, local volatile struct pair b[4], constant Pair *c, const Pair d,
                        long unsigned int e, float3 f, enum mode g, write_only image2d_t h, sampler_t i) {}";
    let expected = [
        ("uint*", ArgumentKind::Pointer(Space::Global), [true, true, false]),
        ("struct pair*", ArgumentKind::Pointer(Space::Local), [false, false, true]),
        ("Pair*", ArgumentKind::Pointer(Space::Constant), [true, false, false]),
        ("Pair", ArgumentKind::Aggregate { size: 16, align: 8 }, [false; 3]),
        ("ulong", ArgumentKind::Value { size: 8 }, [false; 3]),
        ("float3", ArgumentKind::Value { size: 16 }, [false; 3]),
        ("enum mode", ArgumentKind::Value { size: 4 }, [false; 3]),
        ("image2d_t", ArgumentKind::Image(ImageKind::Image2d, ImageAccess::WriteOnly), [false; 3]),
        ("sampler_t", ArgumentKind::Sampler, [false; 3]),
    ];
    let arguments = kernel_info(source, "").arguments;
    let described =
        arguments.iter().map(|info| (&*info.type_name, info.kind, [info.is_const, info.is_restrict, info.is_volatile]));
    assert_eq!(described.collect::<Vec<_>>(), expected);
    assert_eq!(arguments.iter().map(|info| &*info.name).collect::<String>(), "abcdefghi");
}

#[test]
fn attributes_add_up_over_declarations() {
    let source = "kernel void run(int early) __attribute__((reqd_work_group_size(2 * 4, 2, 1)));
        __attribute__((vec_type_hint(uint4), unknown)) kernel void run(int late) {}";
    let info = kernel_info(source, "");
    assert_eq!(info.attributes, "reqd_work_group_size(8,2,1) vec_type_hint(uint4)");
    assert_eq!((info.required_local_size, &*info.arguments[0].name), (Some([8, 2, 1]), "late"));
}

#[test]
fn groups_are_uniform_by_version_or_option() {
    let options = ["", "-cl-std=CL3.0", "-cl-std=CL3.0 -cl-uniform-work-group-size"];
    assert_eq!(
        options.map(|options| kernel_info("kernel void run(void) {}", options).uniform_groups),
        [true, false, true]
    );
}

#[test]
fn only_what_is_exported_or_used_is_kept() {
    let module = build(
        "int called(void), never_called(void);
        extern constant int never_read;
        static constant int used_table[1] = {1}, unused_table[1] = {2};
        constant int *constant exported = used_table;
        static int unused(int index) { return never_called() + unused_table[index] + never_read; }
        inline int unused_inline(void) { return 1; }
        extern inline int offered(void) { return 1; }
        inline int shared(void) { return called(); }
        static int own(void) { if (0) never_called(); return shared(); }
        int outer(void) { return own(); }",
        "",
    );
    let functions: Vec<_> = module.functions.values().map(|function| (&*function.name, function.linkage)).collect();
    let (external, weak) = (Linkage::External, Linkage::Weak);
    let expected =
        [("called", external), ("offered", weak), ("shared", weak), ("own", Linkage::Internal), ("outer", external)];
    assert_eq!(functions, expected);
    assert_eq!(module.globals.values().map(|global| &*global.name).collect::<Vec<_>>(), ["used_table", "exported"]);
}

#[test]
fn relaxed_math_replaces_the_overloads_that_have_a_relaxed_twin() {
    let source = "double both(float x, constant int *p) { return exp(x) + exp(1.0) + exp(x) + peek(p); }";
    assert_eq!(
        declarations(&build(source, "")),
        ["exp(float)float", "exp(double)double", "peek(generic const int*)int"]
    );
    assert_eq!(
        declarations(&build(source, "-cl-fast-relaxed-math"))[..2],
        ["__relaxed_exp(float)float", "exp(double)double"]
    );
}

#[test]
fn accesses_carry_the_pointers_qualifiers() {
    let module = build("void copy(volatile global int4 *to, local int *from) { to->y = *from; }", "");
    let function = module.functions.values().next().unwrap();
    let accesses = function.insts().filter_map(|inst| match function.op(inst) {
        Op::Load(access) | Op::Store(access) if access.space != Space::Private => {
            Some((access.space, access.volatile, function.values[inst].span.column))
        }
        _ => None,
    });
    assert_eq!(accesses.collect::<Vec<_>>(), [(Space::Local, false, 64), (Space::Global, true, 60)]);
}

#[test]
fn nested_inferred_types_and_vector_literals_take_linear_time() {
    let nest =
        |before: &str, after: &str| format!("int4 f(int4 x) {{ return {}x{}; }}", before.repeat(40), after.repeat(40));
    for source in [nest("({ __auto_type y = ", "; y; })"), nest("(typeof(", "))(1)")] {
        assert!(build(&source, "").functions.values().all(|function| function.values.len() < 1000));
    }
}
