//! The `//!` lines of a test, which say what to launch and what must come of it.

use crate::Result;
use crate::numbers::Kind;

#[derive(Default)]
pub struct Script {
    pub options: String,
    pub launches: Vec<Launch>,
}

#[derive(Default)]
pub struct Launch {
    pub title: String,
    pub kernel: String,
    pub global: Vec<usize>,
    pub local: Option<Vec<usize>>,
    pub offset: Option<Vec<usize>>,
    pub ulps: u64,
    pub parameters: Vec<Parameter>,
    pub prints: String,
    pub is_self_checking: bool,
    /// Whether buffers are passed as bare pointers, so that the compiler knows neither their sizes nor their overlap.
    pub is_unbounded: bool,
}

pub enum Parameter {
    Buffer(BufferScript),
    Value(Vec<u8>),
    Local(usize),
    /// An earlier buffer of the launch, counting from 0.
    Same(usize),
}

pub struct BufferScript {
    pub kind: Kind,
    pub initial: Vec<u8>,
    /// `None` to expect what the interpreter leaves.
    pub expected: Option<Vec<u8>>,
    /// Whether it may end up holding anything.
    pub is_scratch: bool,
}

impl Script {
    pub fn parse(source: &str) -> Result<Self> {
        let mut script = Self::default();
        for (number, line) in (1..).zip(source.lines()) {
            if let Some(directive) = line.trim_start().strip_prefix("//!") {
                script.obey(directive.trim(), number).map_err(|error| format!("line {number}: {error}"))?;
            }
        }
        Ok(script)
    }

    fn obey(&mut self, directive: &str, line: u64) -> Result<()> {
        let (word, rest) = split_word(directive);
        match (word, self.launches.last_mut()) {
            ("options", _) => self.options = rest.to_owned(),
            ("launch", _) => self.launches.push(Launch::parse(rest, line)?),
            ("prints", Some(launch)) => launch.prints.extend([rest, "\n"]),
            ("local", Some(launch)) => launch.parameters.push(Parameter::Local(rest.parse()?)),
            ("same", Some(launch)) => {
                let index = rest.parse()?;
                launch.buffers().nth(index).ok_or("no such buffer comes before it")?;
                launch.parameters.push(Parameter::Same(index));
            }
            ("value", Some(launch)) => {
                let (kind, values) = split_word(rest);
                launch.parameters.push(Parameter::Value(kind.parse::<Kind>()?.bytes_of(values, None, line)?));
            }
            ("buffer", Some(launch)) => launch.parameters.push(Parameter::Buffer(BufferScript::parse(rest, line)?)),
            _ => return Err(format!("{word:?} is no directive, or no launch comes before it").into()),
        }
        Ok(())
    }
}

fn split_word(text: &str) -> (&str, &str) {
    text.split_once(' ').unwrap_or((text, ""))
}

impl Launch {
    fn parse(text: &str, line: u64) -> Result<Self> {
        let (kernel, settings) = split_word(text);
        let title = format!("{kernel} (line {line})");
        let mut launch = Self { title, kernel: kernel.to_owned(), global: vec![1], ..Self::default() };
        let sizes = |text: &str| text.split(',').map(str::parse).collect::<Result<Vec<usize>, _>>();
        for setting in settings.split_whitespace() {
            match setting.split_once('=') {
                Some(("global", text)) => launch.global = sizes(text)?,
                Some(("local", text)) => launch.local = Some(sizes(text)?),
                Some(("offset", text)) => launch.offset = Some(sizes(text)?),
                None if setting == "unbounded" => launch.is_unbounded = true,
                Some(("ulps", text)) => launch.ulps = text.parse()?,
                _ => return Err(format!("{setting:?} is no setting of a launch").into()),
            }
        }
        Ok(launch)
    }

    /// For a kernel that `check.h` declared.
    pub fn self_checking(kernel: &str, items: usize) -> Self {
        let zeros = |words: usize| {
            let initial = vec![0; 4 * words];
            Parameter::Buffer(BufferScript { kind: Kind::UINT, initial, expected: None, is_scratch: false })
        };
        Self {
            title: kernel.to_owned(),
            kernel: kernel.to_owned(),
            global: vec![items],
            local: Some(vec![items]),
            parameters: vec![zeros(2 * items), zeros(items)],
            is_self_checking: true,
            ..Self::default()
        }
    }

    pub fn buffers(&self) -> impl Iterator<Item = &BufferScript> {
        self.parameters.iter().filter_map(|parameter| match parameter {
            Parameter::Buffer(buffer) => Some(buffer),
            _ => None,
        })
    }
}

impl BufferScript {
    /// Reads `TYPE[LENGTH] VALUES -> VALUES`, of which all but the type may be left out.
    fn parse(text: &str, line: u64) -> Result<Self> {
        let (before, after) =
            text.split_once("->").map_or((text, None), |(before, after)| (before, Some(after.trim())));
        let (ty, initial) = split_word(before);
        let (kind, length) = match ty.strip_suffix(']').and_then(|ty| ty.split_once('[')) {
            Some((kind, length)) => (kind, Some(length.parse()?)),
            None => (ty, None),
        };
        let kind: Kind = kind.parse()?;
        let is_scratch = after == Some("any");
        let expected = after.filter(|_| !is_scratch).map(|values| kind.bytes_of(values, length, line)).transpose()?;
        let mut initial = kind.bytes_of(initial, length, line)?;
        if initial.is_empty() {
            initial = vec![0; expected.as_ref().map_or(0, Vec::len)];
        }
        Ok(Self { kind, initial, expected, is_scratch })
    }
}
