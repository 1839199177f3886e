//! The option strings of `clBuildProgram`, `clCompileProgram` and `clLinkProgram`.

use std::path::PathBuf;

/// A version of OpenCL C.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standard {
    Cl10,
    Cl11,
    #[default]
    Cl12,
    Cl20,
    Cl30,
}

impl Standard {
    /// The value of `__OPENCL_C_VERSION__`.
    pub fn number(self) -> u32 {
        match self {
            Self::Cl10 => 100,
            Self::Cl11 => 110,
            Self::Cl12 => 120,
            Self::Cl20 => 200,
            Self::Cl30 => 300,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MacroOption {
    /// What follows `-D`: `NAME`, `NAME=BODY` or `NAME(PARAMETERS)=BODY`.
    Define(String),
    Undefine(String),
}

/// An option that implies others sets their fields too.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    pub standard: Standard,
    pub macros: Vec<MacroOption>,
    pub include_paths: Vec<PathBuf>,
    pub single_precision_constant: bool,
    pub denorms_are_zero: bool,
    pub opt_disable: bool,
    pub mad_enable: bool,
    pub no_signed_zeros: bool,
    pub unsafe_math: bool,
    pub finite_math_only: bool,
    pub fast_relaxed_math: bool,
    /// `-cl-uniform-work-group-size`. Before OpenCL C 2.0, groups are uniform without it.
    pub uniform_work_group_size: bool,
    pub kernel_arg_info: bool,
    pub inhibit_warnings: bool,
    pub warnings_are_errors: bool,
    pub create_library: bool,
    pub enable_link_options: bool,
    /// Whether the source is the built-in library. No option string sets this.
    pub library_mode: bool,
    /// Whether the device has a fused multiply-add. No option string sets this.
    pub has_fma: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum OptionError {
    #[error("unknown option '{0}'")]
    Unknown(String),
    #[error("option '{0}' needs a value")]
    MissingValue(String),
    #[error("'{0}' does not start with a macro name")]
    BadMacroName(String),
    #[error("unknown language version in '{0}': choose CL1.0, CL1.1, CL1.2, CL2.0 or CL3.0")]
    UnknownStandard(String),
    #[error("a quotation mark in the options is not closed")]
    UnclosedQuote,
    #[error("option '-enable-link-options' needs '-create-library'")]
    LinkOptionsWithoutLibrary,
}

impl Options {
    pub fn parse_compile(text: &str) -> Result<Self, OptionError> {
        let mut options = Self::default();
        let mut words = split(text)?.into_iter();
        while let Some(word) = words.next() {
            let Some((flag @ ("-D" | "-U" | "-I"), attached)) = word.split_at_checked(2) else {
                options.set_compile_flag(&word)?;
                continue;
            };
            let value = if attached.is_empty() { words.next() } else { Some(attached.to_owned()) };
            let value = value.ok_or_else(|| OptionError::MissingValue(flag.to_owned()))?;
            match flag {
                "-I" => options.include_paths.push(value.into()),
                _ if !value.starts_with(|first: char| first.is_alphabetic() || matches!(first, '_' | '$')) => {
                    return Err(OptionError::BadMacroName(value));
                }
                "-D" => options.macros.push(MacroOption::Define(value)),
                _ => options.macros.push(MacroOption::Undefine(value)),
            }
        }
        Ok(options)
    }

    pub fn parse_link(text: &str) -> Result<Self, OptionError> {
        let mut options = Self::default();
        for word in split(text)? {
            match word.as_str() {
                "-create-library" => options.create_library = true,
                "-enable-link-options" => options.enable_link_options = true,
                _ => options.set_shared_flag(&word)?,
            }
        }
        if options.enable_link_options && !options.create_library {
            return Err(OptionError::LinkOptionsWithoutLibrary);
        }
        Ok(options)
    }

    fn set_compile_flag(&mut self, flag: &str) -> Result<(), OptionError> {
        if let Some(version) = flag.strip_prefix("-cl-std=") {
            self.standard = match version.to_ascii_uppercase().as_str() {
                "CL" | "CL1.0" => Standard::Cl10,
                "CL1.1" => Standard::Cl11,
                "CL1.2" => Standard::Cl12,
                "CL2.0" => Standard::Cl20,
                "CL3.0" => Standard::Cl30,
                _ => return Err(OptionError::UnknownStandard(flag.to_owned())),
            };
            return Ok(());
        }
        match flag {
            "-cl-single-precision-constant" => self.single_precision_constant = true,
            "-cl-opt-disable" => self.opt_disable = true,
            "-cl-mad-enable" => self.mad_enable = true,
            "-cl-uniform-work-group-size" => self.uniform_work_group_size = true,
            "-cl-kernel-arg-info" => self.kernel_arg_info = true,
            "-w" => self.inhibit_warnings = true,
            "-Werror" => self.warnings_are_errors = true,
            // Division and square root are always correctly rounded, and aliasing is never inferred from types.
            "-cl-fp32-correctly-rounded-divide-sqrt" | "-cl-strict-aliasing" => {}
            // Other compilers' options, which cannot change what a program means.
            "-O0" | "-O1" | "-O2" | "-O3" | "-Wall" | "-Wextra" | "-cl-nv-verbose" => {}
            _ if flag.starts_with("-Wno-") => {}
            _ => return self.set_shared_flag(flag),
        }
        Ok(())
    }

    /// Sets an option that both compiling and linking take.
    fn set_shared_flag(&mut self, flag: &str) -> Result<(), OptionError> {
        match flag {
            "-cl-denorms-are-zero" => self.denorms_are_zero = true,
            // The specification has used both spellings.
            "-cl-no-signed-zeros" | "-cl-no-signed-zeroes" => self.no_signed_zeros = true,
            "-cl-finite-math-only" => self.finite_math_only = true,
            "-cl-unsafe-math-optimizations" => self.unsafe_math = true,
            "-cl-fast-relaxed-math" => self.fast_relaxed_math = true,
            "-cl-no-subgroup-ifp" | "-g" => {}
            _ => return Err(OptionError::Unknown(flag.to_owned())),
        }
        self.unsafe_math |= self.fast_relaxed_math;
        self.finite_math_only |= self.fast_relaxed_math;
        self.no_signed_zeros |= self.unsafe_math;
        self.mad_enable |= self.unsafe_math;
        Ok(())
    }
}

/// Splits at blanks. Double quotes group and are dropped; a backslash keeps a following quote or blank.
fn split(text: &str) -> Result<Vec<String>, OptionError> {
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    let mut is_quoted = false;
    let mut letters = text.chars().peekable();
    while let Some(letter) = letters.next() {
        if letter.is_ascii_whitespace() && !is_quoted {
            words.extend(word.take());
            continue;
        }
        let word = word.get_or_insert_default();
        match letter {
            '"' => is_quoted = !is_quoted,
            '\\' => word.push(letters.next_if(|next| matches!(next, '"' | ' ')).unwrap_or('\\')),
            _ => word.push(letter),
        }
    }
    words.extend(word);
    if is_quoted { Err(OptionError::UnclosedQuote) } else { Ok(words) }
}
