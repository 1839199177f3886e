//! Where tokens come from: files, lines and macro expansions, all behind a 32-bit [`Location`].
//!
//! Each reading of a file takes a range of locations, one for each byte. Each token that a macro's body contributes
//! takes one location from a second range, which remembers the token's place in the body and the call.

use std::cell::Cell;
use std::collections::BTreeMap;

use bumpalo::Bump;
use rustc_hash::FxHashMap;

use crate::names::Symbol;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Location(u32);

impl Location {
    /// No place in the source.
    pub const NONE: Self = Self(0);
    const EXPANDED: u32 = 1 << 31;

    pub fn is_in_file(self) -> bool {
        (1..Self::EXPANDED).contains(&self.0)
    }

    /// The place `bytes` further on in the same file.
    pub fn advanced(self, bytes: usize) -> Self {
        Self(self.0 + bytes as u32)
    }
}

/// A text without its byte-order mark and its backslash-newline pairs.
#[derive(Clone, Copy)]
pub struct Text<'a> {
    pub bytes: &'a [u8],
    /// Where each line of the original starts in `bytes`.
    line_starts: &'a [u32],
}

impl<'a> Text<'a> {
    pub fn new(original: &'a [u8], arena: &'a Bump) -> Self {
        let original = original.strip_prefix("\u{feff}".as_bytes()).unwrap_or(original);
        let line_ends = || memchr::memchr2_iter(b'\n', b'\r', original);
        let mut line_starts = bumpalo::collections::Vec::with_capacity_in(line_ends().count() + 1, arena);
        line_starts.push(0);
        let mut spliced = bumpalo::vec![in arena];
        let mut copied = 0;
        for end in line_ends() {
            if original[end..].starts_with(b"\r\n") {
                continue;
            }
            // Like clang, allow blanks between the backslash and the end of the line.
            let line = original[copied..end].strip_suffix(b"\r").unwrap_or(&original[copied..end]);
            if let Some(last) = line.iter().rposition(|byte| !matches!(byte, b' ' | b'\t'))
                && line[last] == b'\\'
            {
                spliced.reserve(original.len() - copied);
                spliced.extend_from_slice_copy(&line[..last]);
                copied = end + 1;
            }
            line_starts.push((spliced.len() + end + 1 - copied) as u32);
        }
        let line_starts = line_starts.into_bump_slice();
        if copied == 0 {
            return Self { bytes: original, line_starts };
        }
        spliced.extend_from_slice_copy(&original[copied..]);
        Self { bytes: spliced.into_bump_slice(), line_starts }
    }

    fn line_range(&self, line: usize) -> std::ops::Range<u32> {
        self.line_starts[line]..self.line_starts.get(line + 1).map_or(self.bytes.len() as u32 + 1, |&next| next)
    }
}

/// A stretch of one reading of a file. `#line` starts a new one.
#[derive(Clone, Copy)]
struct Region<'a> {
    /// The location of the text's first byte.
    base: Location,
    text: Text<'a>,
    file: u16,
    /// What to add to a line's index to get its number.
    line_bias: u32,
    included_at: Location,
}

/// One call of a macro.
#[derive(Clone, Copy)]
pub struct Expansion {
    pub name: Symbol,
    pub call: Location,
    /// The place in a file where the outermost call is.
    origin: Location,
}

/// The line last looked up. Look-ups come in runs on one line, or on the next.
#[derive(Clone, Copy, Default)]
struct Line {
    start: u32,
    end: u32,
    index: u32,
    number: u32,
    file: u16,
}

#[derive(Default)]
pub struct Sources<'a> {
    files: Vec<&'a str>,
    file_numbers: FxHashMap<&'a str, u16>,
    /// By their first location.
    regions: BTreeMap<u32, Region<'a>>,
    used: u32,
    expansions: Vec<Expansion>,
    /// For each expanded token, its place in the macro's body and an index into `expansions`.
    expanded: Vec<(Location, u32)>,
    recent: Cell<Line>,
}

impl<'a> Sources<'a> {
    /// The file, line and column; for a token from a macro's body, those of the outermost call.
    #[inline]
    pub fn span(&self, location: Location) -> ir::Span {
        let location = self.origin(location);
        if location == Location::NONE {
            return ir::Span::default();
        }
        let line = self.line(location);
        let column = u16::try_from(location.0 - line.start + 1).unwrap_or(u16::MAX);
        ir::Span { line: line.number, column, file: line.file }
    }

    /// What [`ir::Span::file`] indexes.
    pub fn file_names(&self) -> Vec<String> {
        self.files.iter().map(|&name| name.to_owned()).collect()
    }

    pub fn file_name(&self, file: u16) -> &'a str {
        self.files[usize::from(file)]
    }

    /// Starts a reading of a file, and returns the location of its first byte.
    pub fn add_file(&mut self, name: &'a str, text: Text<'a>, included_at: Location) -> Location {
        let base = Location(self.used + 1);
        self.used = base.0 + text.bytes.len() as u32;
        let file = self.file_number(name);
        self.regions.insert(base.0, Region { base, text, file, line_bias: 1, included_at });
        base
    }

    /// Gives `number`, and perhaps another file name, to the line after the one that holds `directive_end`.
    pub fn renumber(&mut self, directive_end: Location, number: u32, name: Option<&'a str>) {
        let line = self.line(directive_end);
        let mut region = *self.region(directive_end);
        if line.index as usize + 1 == region.text.line_starts.len() {
            return;
        }
        region.line_bias = number.wrapping_sub(line.index + 1);
        region.file = name.map_or(region.file, |name| self.file_number(name));
        self.regions.insert(line.end, region);
    }

    /// Starts an expansion, to which the next calls of [`Self::add_expanded`] may refer.
    pub fn add_expansion(&mut self, name: Symbol, call: Location) -> u32 {
        self.expansions.push(Expansion { name, call, origin: self.origin(call) });
        self.expansions.len() as u32 - 1
    }

    pub fn add_expanded(&mut self, in_body: Location, expansion: u32) -> Location {
        self.expanded.push((in_body, expansion));
        Location(Location::EXPANDED | (self.expanded.len() as u32 - 1))
    }

    /// For a token from a macro's body, its place there and the call.
    pub fn expansion(&self, location: Location) -> Option<(Location, &Expansion)> {
        let (in_body, expansion) = self.expanded[location.0.checked_sub(Location::EXPANDED)? as usize];
        Some((in_body, &self.expansions[expansion as usize]))
    }

    pub fn origin(&self, location: Location) -> Location {
        self.expansion(location).map_or(location, |(_, expansion)| expansion.origin)
    }

    /// The `#include` that brought in the file holding `location`, which must be in a file.
    pub fn included_at(&self, location: Location) -> Location {
        self.region(location).included_at
    }

    /// The text before and after `location` on its line. It must be in a file.
    pub fn split_line(&self, location: Location) -> (&'a [u8], &'a [u8]) {
        let line = self.line(location);
        let region = self.region(location);
        let offset = |place: u32| ((place - region.base.0) as usize).min(region.text.bytes.len());
        let bytes = region.text.bytes;
        (&bytes[offset(line.start)..offset(location.0)], bytes[offset(location.0)..offset(line.end)].trim_ascii_end())
    }

    fn file_number(&mut self, name: &'a str) -> u16 {
        // Spans have room for only so many names; any more share the last.
        let Ok(next) = u16::try_from(self.files.len()) else { return u16::MAX };
        *self.file_numbers.entry(name).or_insert_with(|| {
            self.files.push(name);
            next
        })
    }

    fn region(&self, location: Location) -> &Region<'a> {
        self.regions.range(..=location.0).next_back().expect("a location in a file has a region").1
    }

    #[inline]
    fn line(&self, location: Location) -> Line {
        let recent = self.recent.get();
        if (recent.start..recent.end).contains(&location.0) { recent } else { self.find_line(location) }
    }

    fn find_line(&self, location: Location) -> Line {
        let region = self.region(location);
        let offset = location.0 - region.base.0;
        let starts = region.text.line_starts;
        let next = self.recent.get().index as usize + 1;
        let is_next = next < starts.len() && region.text.line_range(next).contains(&offset);
        let index = if is_next { next } else { starts.partition_point(|&start| start <= offset) - 1 };
        let range = region.text.line_range(index);
        let (start, end) = (region.base.0 + range.start, region.base.0 + range.end);
        let index = index as u32;
        let line = Line { start, end, index, number: index.wrapping_add(region.line_bias), file: region.file };
        self.recent.set(line);
        line
    }
}
