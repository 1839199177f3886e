//! The predefined macros. Each is looked up when its name is first met, so a build pays only for those it uses.

use std::f64::consts;

use bumpalo::Bump;
use ir::abi::sampler;

use crate::{EXTENSIONS, FEATURES, Options, Standard};

pub enum Predefined<'a> {
    /// The body.
    Object(&'a str),
    /// The parameter list, then the body.
    Function(&'a str),
    Dynamic(Dynamic),
}

/// A macro whose value depends on where it is used.
#[derive(Clone, Copy)]
pub enum Dynamic {
    Line,
    File,
    Counter,
    HasInclude,
    Has(Query),
}

#[derive(Clone, Copy)]
pub enum Query {
    Builtin,
    Attribute,
    Feature,
}

pub fn find<'a>(name: &str, options: &Options, arena: &'a Bump) -> Option<Predefined<'a>> {
    Some(match name {
        "__LINE__" => Predefined::Dynamic(Dynamic::Line),
        "__FILE__" => Predefined::Dynamic(Dynamic::File),
        "__COUNTER__" => Predefined::Dynamic(Dynamic::Counter),
        "__has_include" => Predefined::Dynamic(Dynamic::HasInclude),
        "__has_builtin" => Predefined::Dynamic(Dynamic::Has(Query::Builtin)),
        "__has_attribute" => Predefined::Dynamic(Dynamic::Has(Query::Attribute)),
        "__has_feature" | "__has_extension" => Predefined::Dynamic(Dynamic::Has(Query::Feature)),
        "__kernel_exec" | "kernel_exec" => Predefined::Function(
            "(X, typen) __kernel __attribute__((work_group_size_hint(X, 1, 1))) __attribute__((vec_type_hint(typen)))",
        ),
        "ATOMIC_VAR_INIT" if options.standard >= Standard::Cl20 => Predefined::Function("(value) (value)"),
        _ if is_flag_set(name, options) => Predefined::Object("1"),
        _ => Predefined::Object(match fixed_text(name) {
            Some(text) => text,
            None => arena.alloc_str(&integer(name, options).map(|it| it.to_string()).or_else(|| math_constant(name))?),
        }),
    })
}

/// The answer of `__has_builtin` and its kin.
pub fn has(query: Query, name: &str) -> bool {
    match query {
        Query::Builtin => crate::sema::has_builtin(name),
        Query::Attribute => matches!(
            name.trim_matches('_'),
            "aligned"
                | "always_inline"
                | "ext_vector_type"
                | "fallthrough"
                | "noinline"
                | "opencl_unroll_hint"
                | "overloadable"
                | "packed"
                | "reqd_work_group_size"
                | "unused"
                | "used"
                | "vec_type_hint"
                | "work_group_size_hint"
        ),
        Query::Feature => {
            matches!(name.trim_matches('_'), "c_alignas" | "c_alignof" | "c_generic_selections" | "c_static_assert")
        }
    }
}

/// Whether `name` is a macro that is 1 when it is defined at all.
fn is_flag_set(name: &str, options: &Options) -> bool {
    match name {
        "__WEFTCL__" | "__STDC__" | "__ENDIAN_LITTLE__" | "__IMAGE_SUPPORT__" | "__LP64__" => true,
        "__FAST_RELAXED_MATH__" => options.fast_relaxed_math,
        "FP_FAST_FMA" | "FP_FAST_FMAF" => options.has_fma,
        "__opencl_c_int64" => true,
        _ if name.starts_with("cl_") => EXTENSIONS.contains(&name),
        _ => name.starts_with("__opencl_c_") && options.standard >= Standard::Cl20 && FEATURES.contains(&name),
    }
}

fn integer(name: &str, options: &Options) -> Option<u32> {
    Some(match name {
        "__OPENCL_VERSION__" => 300,
        "__OPENCL_C_VERSION__" => options.standard.number(),
        "CL_VERSION_1_0" => 100,
        "CL_VERSION_1_1" => 110,
        "CL_VERSION_1_2" => 120,
        "CL_VERSION_2_0" => 200,
        "CL_VERSION_3_0" => 300,
        "__FINITE_MATH_ONLY__" => options.finite_math_only.into(),
        "ATOMIC_FLAG_INIT" if options.standard >= Standard::Cl20 => 0,
        _ => return enumerator(name.strip_prefix("CLK_")?),
    })
}

/// The `CLK_` constants. Those of image formats have the values of the host API's.
fn enumerator(name: &str) -> Option<u32> {
    const ORDERS: [&str; 20] = [
        "R",
        "A",
        "RG",
        "RA",
        "RGB",
        "RGBA",
        "BGRA",
        "ARGB",
        "INTENSITY",
        "LUMINANCE",
        "Rx",
        "RGx",
        "RGBx",
        "DEPTH",
        "DEPTH_STENCIL",
        "sRGB",
        "sRGBx",
        "sRGBA",
        "sBGRA",
        "ABGR",
    ];
    const DATA_TYPES: [&str; 17] = [
        "SNORM_INT8",
        "SNORM_INT16",
        "UNORM_INT8",
        "UNORM_INT16",
        "UNORM_SHORT_565",
        "UNORM_SHORT_555",
        "UNORM_INT_101010",
        "SIGNED_INT8",
        "SIGNED_INT16",
        "SIGNED_INT32",
        "UNSIGNED_INT8",
        "UNSIGNED_INT16",
        "UNSIGNED_INT32",
        "HALF_FLOAT",
        "FLOAT",
        "UNORM_INT24",
        "UNORM_INT_101010_2",
    ];
    let numbered = |names: &[&str], first: u32| (first..).zip(names).find(|(_, it)| **it == name).map(|(it, _)| it);
    Some(match name {
        "LOCAL_MEM_FENCE" => 1,
        "GLOBAL_MEM_FENCE" => 2,
        "IMAGE_MEM_FENCE" => 4,
        "ADDRESS_NONE" | "NORMALIZED_COORDS_FALSE" => 0,
        "NORMALIZED_COORDS_TRUE" => sampler::NORMALIZED_COORDS,
        "ADDRESS_CLAMP_TO_EDGE" => sampler::ADDRESS_CLAMP_TO_EDGE,
        "ADDRESS_CLAMP" => sampler::ADDRESS_CLAMP,
        "ADDRESS_REPEAT" => sampler::ADDRESS_REPEAT,
        "ADDRESS_MIRRORED_REPEAT" => sampler::ADDRESS_MIRRORED_REPEAT,
        "FILTER_NEAREST" => sampler::FILTER_NEAREST,
        "FILTER_LINEAR" => sampler::FILTER_LINEAR,
        _ => return numbered(&ORDERS, 0x10B0).or_else(|| numbered(&DATA_TYPES, 0x10D0)),
    })
}

/// `M_PI` and the like, with their float (`_F`) and half (`_H`) forms.
fn math_constant(name: &str) -> Option<String> {
    let name = name.strip_prefix("M_")?;
    let (name, suffix) = match name.rsplit_once('_') {
        Some((name, "F")) => (name, "f"),
        Some((name, "H")) => (name, "h"),
        _ => (name, ""),
    };
    let value = match name {
        "E" => consts::E,
        "LOG2E" => consts::LOG2_E,
        "LOG10E" => consts::LOG10_E,
        "LN2" => consts::LN_2,
        "LN10" => consts::LN_10,
        "PI" => consts::PI,
        "PI_2" => consts::FRAC_PI_2,
        "PI_4" => consts::FRAC_PI_4,
        "1_PI" => consts::FRAC_1_PI,
        "2_PI" => consts::FRAC_2_PI,
        "2_SQRTPI" => consts::FRAC_2_SQRT_PI,
        "SQRT2" => consts::SQRT_2,
        "SQRT1_2" => consts::FRAC_1_SQRT_2,
        _ => return None,
    };
    Some(format!("{value}{suffix}"))
}

fn fixed_text(name: &str) -> Option<&'static str> {
    Some(match name {
        "__STDC_VERSION__" => "199901L",
        // The same source always gives the same program.
        "__DATE__" => "\"Jan  1 1970\"",
        "__TIME__" => "\"00:00:00\"",
        "__ORDER_LITTLE_ENDIAN__" | "__BYTE_ORDER__" => "1234",
        "__ORDER_BIG_ENDIAN__" => "4321",
        "NULL" => "((void*)0)",

        "CHAR_BIT" | "__CHAR_BIT__" | "__SIZEOF_POINTER__" | "__SIZEOF_SIZE_T__" | "__SIZEOF_LONG__" => "8",
        "CHAR_MAX" | "SCHAR_MAX" => "127",
        "CHAR_MIN" | "SCHAR_MIN" => "(-127 - 1)",
        "UCHAR_MAX" => "255",
        "SHRT_MAX" => "32767",
        "SHRT_MIN" => "(-32767 - 1)",
        "USHRT_MAX" => "65535",
        "INT_MAX" | "FP_ILOGBNAN" => "2147483647",
        "INT_MIN" | "FP_ILOGB0" => "(-2147483647 - 1)",
        "UINT_MAX" => "0xffffffff",
        "LONG_MAX" => "0x7fffffffffffffffL",
        "LONG_MIN" => "(-0x7fffffffffffffffL - 1)",
        "ULONG_MAX" => "0xffffffffffffffffUL",

        "INFINITY" => "(__builtin_inff())",
        "NAN" => "(__builtin_nanf(\"\"))",
        "HUGE_VALF" => "(__builtin_huge_valf())",
        "HUGE_VAL" => "(__builtin_huge_val())",
        "FLT_RADIX" | "DBL_RADIX" | "HALF_RADIX" => "2",

        "FLT_DIG" => "6",
        "FLT_MANT_DIG" => "24",
        "FLT_MAX_10_EXP" => "38",
        "FLT_MAX_EXP" => "128",
        "FLT_MIN_10_EXP" => "(-37)",
        "FLT_MIN_EXP" => "(-125)",
        "FLT_MAX" | "MAXFLOAT" => "0x1.fffffep127f",
        "FLT_MIN" => "0x1p-126f",
        "FLT_EPSILON" => "0x1p-23f",

        "DBL_DIG" => "15",
        "DBL_MANT_DIG" => "53",
        "DBL_MAX_10_EXP" => "308",
        "DBL_MAX_EXP" => "1024",
        "DBL_MIN_10_EXP" => "(-307)",
        "DBL_MIN_EXP" => "(-1021)",
        "DBL_MAX" => "0x1.fffffffffffffp1023",
        "DBL_MIN" => "0x1p-1022",
        "DBL_EPSILON" => "0x1p-52",

        "HALF_DIG" => "3",
        "HALF_MANT_DIG" => "11",
        "HALF_MAX_10_EXP" => "4",
        "HALF_MAX_EXP" => "16",
        "HALF_MIN_10_EXP" => "(-4)",
        "HALF_MIN_EXP" => "(-13)",
        "HALF_MAX" => "0x1.ffcp15h",
        "HALF_MIN" => "0x1p-14h",
        "HALF_EPSILON" => "0x1p-10h",
        _ => return None,
    })
}
