//! Errors and warnings, and the build log made from them.

use std::fmt::Write;

use crate::names::Names;
use crate::source::{Location, Sources};
use crate::{Options, limits};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Severity {
    Error,
    Warning,
    Note,
}

struct Message {
    severity: Severity,
    location: Location,
    text: String,
}

/// Messages start in lower case, have no full stop, and put the user's words in 'single quotes'.
pub struct Diagnostics {
    messages: Vec<Message>,
    errors: usize,
    warnings: usize,
    /// What a warning counts as, after `-w` and `-Werror`.
    warning_severity: Option<Severity>,
    /// Whether the last error or warning is in the log, and so its notes should be.
    keeps_notes: bool,
}

impl Diagnostics {
    pub fn new(options: &Options) -> Self {
        let severity = if options.warnings_are_errors { Severity::Error } else { Severity::Warning };
        let warning_severity = (!options.inhibit_warnings).then_some(severity);
        Self { messages: Vec::new(), errors: 0, warnings: 0, warning_severity, keeps_notes: false }
    }

    #[cold]
    pub fn error(&mut self, location: Location, text: impl Into<String>) {
        self.errors += 1;
        self.keeps_notes = self.errors <= limits::MESSAGES;
        self.push(Severity::Error, location, text.into());
    }

    #[cold]
    pub fn warning(&mut self, location: Location, text: impl Into<String>) {
        match self.warning_severity {
            Some(Severity::Error) => self.error(location, text),
            Some(severity) => {
                self.warnings += 1;
                self.keeps_notes = self.warnings <= limits::MESSAGES;
                self.push(severity, location, text.into());
            }
            None => self.keeps_notes = false,
        }
    }

    /// Adds to the last error or warning.
    #[cold]
    pub fn note(&mut self, location: Location, text: impl Into<String>) {
        self.push(Severity::Note, location, text.into());
    }

    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    /// Whether further errors would be left out of the log, so that work may stop.
    pub fn is_full(&self) -> bool {
        self.errors > limits::MESSAGES
    }

    fn push(&mut self, severity: Severity, location: Location, text: String) {
        if self.keeps_notes {
            self.messages.push(Message { severity, location, text });
        }
    }

    pub fn render(&self, sources: &Sources, names: &Names) -> String {
        let mut log = Log { text: String::new(), sources, names, included_at: Location::NONE };
        for message in &self.messages {
            log.message(message);
        }
        if self.warnings > limits::MESSAGES {
            let _ = writeln!(log.text, "note: {} more warnings are not shown", self.warnings - limits::MESSAGES);
        }
        if self.is_full() {
            log.text.push_str("error: too many errors, stopping\n");
        }
        // The log is handed over as a C string.
        log.text.replace('\0', " ")
    }
}

/// How many enclosing includes, and how many macros, are named for one message.
const CONTEXT_DEPTH: usize = 6;
/// How many bytes of a long line are shown on each side of the caret.
const EXCERPT_REACH: usize = 120;

struct Log<'l, 'a> {
    text: String,
    sources: &'l Sources<'a>,
    names: &'l Names<'a>,
    /// The include context of the last message, which is not repeated.
    included_at: Location,
}

impl Log<'_, '_> {
    fn message(&mut self, message: &Message) {
        let label = match message.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Note => "note",
        };
        let origin = self.sources.origin(message.location);
        if origin == Location::NONE {
            let _ = writeln!(self.text, "{label}: {}", message.text);
            return;
        }
        if message.severity != Severity::Note {
            self.include_context(origin);
        }
        self.entry(origin, label, &message.text);
        self.macro_context(message.location);
    }

    fn include_context(&mut self, location: Location) {
        let sources = self.sources;
        let parent = |&location: &Location| Some(sources.included_at(location)).filter(|&at| at != Location::NONE);
        if std::mem::replace(&mut self.included_at, sources.included_at(location)) == self.included_at {
            return;
        }
        let chain: Vec<_> = std::iter::successors(parent(&location), parent).take(CONTEXT_DEPTH).collect();
        for &directive in chain.iter().rev() {
            let span = sources.span(directive);
            let _ = writeln!(self.text, "In file included from {}:{}:", sources.file_name(span.file), span.line);
        }
    }

    fn macro_context(&mut self, location: Location) {
        let sources = self.sources;
        let chain = std::iter::successors(sources.expansion(location), |(_, inner)| sources.expansion(inner.call));
        let chain: Vec<_> = chain.filter(|&(in_body, _)| in_body != Location::NONE).take(CONTEXT_DEPTH).collect();
        for (in_body, expansion) in chain.into_iter().rev() {
            self.entry(in_body, "note", &format!("expanded from macro '{}'", self.names.text(expansion.name)));
        }
    }

    fn entry(&mut self, location: Location, label: &str, text: &str) {
        let span = self.sources.span(location);
        let file = self.sources.file_name(span.file);
        let (before, after) = self.sources.split_line(location);
        let (start, end) = (before.len().saturating_sub(EXCERPT_REACH), after.len().min(EXCERPT_REACH));
        let ellipsis = |is_cut: bool| if is_cut { "..." } else { "" };
        let left = format!("{}{}", ellipsis(start > 0), String::from_utf8_lossy(&before[start..]));
        let right = format!("{}{}", String::from_utf8_lossy(&after[..end]), ellipsis(end < after.len()));
        let indent: String = left.chars().map(|letter| if letter == '\t' { '\t' } else { ' ' }).collect();
        let _ = writeln!(self.text, "{file}:{}:{}: {label}: {text}\n{left}{right}\n{indent}^", span.line, span.column);
    }
}
