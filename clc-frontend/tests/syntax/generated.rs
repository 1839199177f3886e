//! Tests whose inputs are too large, too many or too odd to be files.

use libtest_mimic::Trial;
use weftcl_clc_frontend::{MacroOption, OptionError, Options, Standard, limits};

use crate::{build, trial};

pub fn trials() -> Vec<Trial> {
    let mut trials = vec![
        trial("encodings", encodings),
        trial("compile_options", compile_options),
        trial("link_options", link_options),
        trial("damaged_source", damaged_source),
    ];
    for (name, shape) in NESTED {
        trials.push(trial(format!("nesting/{name}"), move || nesting(shape)));
    }
    for (name, source, complaint) in EXCESSIVE {
        trials.push(trial(format!("limits/{name}"), move || assert_refused(&source(), complaint)));
    }
    trials
}

fn assert_builds(source: impl AsRef<[u8]>) {
    let output = build(source, "-w");
    assert!(output.module.is_some(), "{}", output.log);
}

fn assert_refused(source: &str, complaint: &str) {
    let output = build(source, "-I headers");
    assert!(output.module.is_none() && output.log.contains(complaint), "{}", output.log);
    assert!(output.log.len() < 100_000);
}

/// A function body: a start, what opens a level, the innermost part, what closes a level, and an end.
type Shape = [&'static str; 5];

const NESTED: [(&str, Shape); 15] = [
    ("parentheses", ["x = ", "(", "x", ")", ";"]),
    ("blocks", ["", "{", "x++;", "}", ""]),
    ("sum", ["x = x", " + p[0] * p[1]", "", "", ";"]),
    ("logic", ["x = x", " && x", "", "", ";"]),
    ("prefixes", ["x = ", "~", "x", "", ";"]),
    ("casts", ["x = ", "(int)", "x", "", ";"]),
    ("assignments", ["", "x = ", "1", "", ";"]),
    ("conditionals", ["x = ", "x ? 1 : ", "2", "", ";"]),
    ("conditionals_with_commas", ["x = ", "x ? 1, ", "2", " : 3", ";"]),
    ("subscripts", ["x = ", "p[", "0", "]", ";"]),
    ("calls", ["x = ", "g(", "0", ")", ";"]),
    ("else_if", ["", "if (x) { x++; } else ", "x--;", "", ""]),
    ("if", ["", "if (x) ", "x--;", "", ""]),
    ("declarators", ["int ", "(", "y", ")", ";"]),
    ("structs", ["", "struct { ", "int y;", " } y;", ""]),
];

fn nesting([start, opening, middle, closing, end]: Shape) {
    let source = |depth: u32| {
        let (opening, closing) = (opening.repeat(depth as usize), closing.repeat(depth as usize));
        format!("int g(int); int f(int x, global int *p) {{ {start}{opening}{middle}{closing}{end} return x; }}")
    };
    assert_builds(source(limits::NESTING - 10));
    assert_refused(&source(100_000), "the nesting of brackets, operators and statements exceeds the limit");
}

fn doubling(first: &str, body: &str, count: usize) -> String {
    let define = |level: usize| format!("#define M{} {}\n", level + 1, body.replace('@', &format!("M{level}")));
    let helpers = "#define GLUE(a, b) a ## b\n#define TWICE(a) GLUE(a, a)\n#define TEXT(a) #a\n#define SHOW(a) TEXT(a)";
    format!("{helpers}\n#define M0 {first}\n{}M{count}", (0..count).map(define).collect::<String>())
}

/// A name, a source and what its log says.
type Excess = (&'static str, fn() -> String, &'static str);

const EXCESSIVE: [Excess; 17] = [
    ("nested_loops", || format!("void f(void) {{ {} ; }}", "for (;;)".repeat(10_000)), "loops nest more than 256"),
    (
        "anonymous_members",
        || format!("struct S {{ {} int x; {} }};", "struct {".repeat(17), "};".repeat(17)),
        "nest more than 16",
    ),
    ("left_out_braces", || format!("constant int x{} = {{1}};", "[1]".repeat(200)), "more than 128 levels"),
    (
        "overloads",
        || (0..2000).map(|length| format!("__attribute__((overloadable)) void f(int (*)[{length}]);")).collect(),
        "more than 1000 overloads",
    ),
    ("doubling_macro", || doubling("x", "@ @", 40), "exceeds the limit"),
    ("doubling_to_nothing", || doubling("", "@ @", 40), "macro expansion, in tokens, exceeds the limit"),
    ("doubling_name", || doubling("x", "TWICE(@)", 40), "macro expansion, in bytes, exceeds the limit"),
    ("doubling_string", || doubling("x", "SHOW(@)", 40), "macro expansion, in bytes, exceeds the limit"),
    ("repeated_long_name", || doubling(&"x".repeat(100_000), "@ @", 16), "preprocessed source, in bytes, exceeds"),
    (
        "nested_macro_calls",
        || format!("#define F(x) x\n{}1{}", "F(".repeat(2000), ")".repeat(2000)),
        "the nesting of macro calls exceeds the limit",
    ),
    ("nested_condition", || format!("#if {}1\n#endif", "(".repeat(100_000)), "the nesting in '#if' exceeds the limit"),
    ("nested_conditionals", || "#if 1\n".repeat(100_000), "the nesting of '#if' exceeds the limit"),
    ("include_depth", || "#include <endless.h>".into(), "the depth of '#include' exceeds the limit"),
    ("include_count", || "#include <once.h>\n".repeat(100_000), "the number of includes exceeds the limit"),
    ("source_size", || " ".repeat(limits::SOURCE_BYTES + 1), "the size of the source in bytes exceeds the limit"),
    ("line_directives", || "# 1\n".repeat(limits::LINE_DIRECTIVES + 1), "the number of line directives exceeds"),
    ("errors", || "int 1;\n".repeat(10_000), "too many errors"),
];

fn encodings() {
    let plain = "#define SUM 40 + \\\n  2\n#if SUM == 42 // note\nint answer(void) { return SUM; }\n#endif\n";
    let expected = build(plain, "").preprocessed;
    let variants = [
        plain.replace('\n', "\r\n").into_bytes(),
        plain.replace('\n', "\r").into_bytes(),
        plain.replace("\\\n", "\\ \t\n").into_bytes(),
        plain.trim_end().into(),
        format!("\u{feff}{plain}// the end").into_bytes(),
        [b"/* \xa9 caf\xe9 */\x0c\x0b", plain.as_bytes(), "// \u{b5}m".as_bytes()].concat(),
    ];
    for variant in variants {
        let output = build(&variant, "");
        assert_eq!((output.log.as_str(), &output.preprocessed), ("", &expected), "{}", variant.escape_ascii());
    }
    assert_builds("int\u{a0}d\u{e9}j\u{e0}(int \u{b5});\n\u{feff}#define SECOND_FILE\n");
    assert_builds(b"_Static_assert(sizeof(\"\xe9\") == 2 && '\xe9' == -23, \"a Latin-1 byte keeps its value\");");
}

fn compile_options() {
    let text = r#"  -D X=y -DX  -D XM2S(x)=#x -D "S=\"a b\"" -UX -I dir -I"my dir -g" -w -cl-std=CL1.1 -O2 -g"#;
    let options = Options::parse_compile(text).unwrap();
    let defined = ["X=y", "X", "XM2S(x)=#x", "S=\"a b\""].map(|text| MacroOption::Define(text.into()));
    let expected = Options {
        macros: defined.into_iter().chain([MacroOption::Undefine("X".into())]).collect(),
        include_paths: vec!["dir".into(), "my dir -g".into()],
        inhibit_warnings: true,
        standard: Standard::Cl11,
        ..Options::default()
    };
    assert_eq!(options, expected);

    let fast = Options::parse_compile("-cl-fast-relaxed-math").unwrap();
    assert!(fast.unsafe_math && fast.finite_math_only && fast.no_signed_zeros && fast.mad_enable);

    for (text, error) in [
        ("-cl-fast", OptionError::Unknown("-cl-fast".into())),
        ("-create-library", OptionError::Unknown("-create-library".into())),
        ("\u{e9}\u{e9}", OptionError::Unknown("\u{e9}\u{e9}".into())),
        ("-w -D", OptionError::MissingValue("-D".into())),
        ("-D 1=2", OptionError::BadMacroName("1=2".into())),
        ("-cl-std=CL2.1", OptionError::UnknownStandard("-cl-std=CL2.1".into())),
        ("-I \"open", OptionError::UnclosedQuote),
    ] {
        assert_eq!(Options::parse_compile(text), Err(error));
    }
}

fn link_options() {
    let options = Options::parse_link("-create-library -enable-link-options -cl-denorms-are-zero").unwrap();
    assert!(options.create_library && options.enable_link_options && options.denorms_are_zero);
    assert_eq!(Options::parse_link("-enable-link-options"), Err(OptionError::LinkOptionsWithoutLibrary));
    assert_eq!(Options::parse_link("-DX"), Err(OptionError::Unknown("-DX".into())));
}

/// Whatever is cut from a program or moved within it, there is a module or else an error in the log.
fn damaged_source() {
    let mut random = fastrand::Rng::with_seed(1);
    for path in ["accepted/grammar.cl", "preprocess/standard.cl", "preprocess/extensions.cl"] {
        let original = std::fs::read(path).unwrap();
        for _ in 0..300 {
            let mut source = original.clone();
            for _ in 0..random.usize(1..6) {
                let start = random.usize(..source.len());
                let cut: Vec<_> = source.drain(start..source.len().min(start + random.usize(1..12))).collect();
                if random.bool() {
                    let target = random.usize(..source.len());
                    source.splice(target..target, cut);
                }
            }
            let output = build(&source, "-cl-std=CL3.0");
            assert!(output.module.is_some() || output.log.contains("error: "), "{}", source.escape_ascii());
        }
    }
}
