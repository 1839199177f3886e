//! Finding headers, and the stack of open files.

use std::io::Read;
use std::path::{Component, Path, PathBuf};

use bumpalo::Bump;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Preprocessor;
use crate::session::Stop;
use crate::source::{Location, Text};
use crate::token::{Kind, Lexer, Token};
use crate::{Header, ast::BinaryOperator, limits};

pub struct File<'a> {
    pub lexer: Lexer<'a>,
    pub is_at_line_start: bool,
    /// How many conditionals were open when this file was.
    pub outer_conditionals: usize,
    /// `None` for the main source.
    found: Option<Found<'a>>,
}

impl File<'_> {
    pub fn empty() -> Self {
        Self { lexer: Lexer::new(b"", Location::NONE), is_at_line_start: true, outer_conditionals: 0, found: None }
    }
}

#[derive(Clone, Copy)]
pub struct Found<'a> {
    path: &'a str,
    /// The same for every path to one file.
    identity: &'a str,
    text: Text<'a>,
}

/// The operand of `#include` or `__has_include`.
#[derive(Clone, Copy)]
pub struct HeaderName<'a> {
    name: &'a str,
    is_quoted: bool,
}

pub struct Includes<'a> {
    headers: FxHashMap<PathBuf, &'a Header<'a>>,
    /// The answers so far, by the including file's folder and the header's name.
    searches: FxHashMap<(&'a Path, &'a str), Option<Found<'a>>>,
    /// The identities of the files that said `#pragma once`.
    once: FxHashSet<&'a str>,
    count: usize,
    bytes_read: usize,
    bytes_loaded: usize,
}

impl<'a> Includes<'a> {
    pub fn new(headers: &'a [Header<'a>]) -> Self {
        // Of two headers with one name, the first counts.
        let headers = headers.iter().rev().map(|header| (normalise(Path::new(header.name)), header)).collect();
        let (searches, once) = Default::default();
        Self { headers, searches, once, count: 0, bytes_read: 0, bytes_loaded: 0 }
    }
}

/// Removes `.` and `name/..` from a path that is in no file system.
fn normalise(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if normal.file_name().is_some() => _ = normal.pop(),
            _ => normal.push(component),
        }
    }
    normal
}

fn replace_trigraphs<'a>(text: &'a [u8], arena: &'a Bump) -> &'a [u8] {
    let mut replaced = Vec::new();
    let mut copied = 0;
    for start in memchr::memchr_iter(b'?', text) {
        if let [_, b'?', last, ..] = text[start..]
            && let Some(index) = memchr::memchr(last, b"=(/)'<!>-")
        {
            replaced.extend_from_slice(&text[copied..start]);
            replaced.push(b"#[\\]^{|}~"[index]);
            copied = start + 3;
        }
    }
    if copied == 0 {
        return text;
    }
    replaced.extend_from_slice(&text[copied..]);
    arena.alloc_slice_copy(&replaced)
}

impl<'a> Preprocessor<'_, 'a> {
    pub(super) fn open_main(&mut self, name: &'a str, bytes: &'a [u8]) -> Result<(), Stop> {
        let text = self.load(bytes, Location::NONE)?;
        self.file = self.open(name, text, Location::NONE)?;
        Ok(())
    }

    /// Reads on in a line that is in no file.
    pub(super) fn open_line(&mut self, name: &'a str, line: &'a str) -> Result<(), Stop> {
        let text = self.load(line.as_bytes(), Location::NONE)?;
        let file = self.open(name, text, Location::NONE)?;
        self.outer_files.push(std::mem::replace(&mut self.file, file));
        Ok(())
    }

    /// Returns to the including file, if there is one.
    pub(super) fn close_file(&mut self) -> bool {
        for conditional in self.conditionals.split_off(self.file.outer_conditionals) {
            self.error(conditional.location, "conditional directive has no '#endif'");
        }
        self.outer_files.pop().map(|outer| self.file = outer).is_some()
    }

    pub(super) fn include_once(&mut self) {
        self.includes.once.extend(self.file.found.map(|found| found.identity));
    }

    pub(super) fn include(&mut self, directive: Token) -> Result<(), Stop> {
        let mut ahead = self.file.lexer.clone();
        ahead.skip();
        let location = ahead.location();
        let header = if let Some(written) = self.file.lexer.header_name() {
            self.end_directive(directive)?;
            let name = self.session.arena.alloc_str(&String::from_utf8_lossy(&written[1..written.len() - 1]));
            HeaderName { name, is_quoted: written[0] == b'"' }
        } else {
            let line = self.expanded_line()?;
            self.header_name(&line, location)?
        };
        if self.outer_files.len() == limits::INCLUDE_DEPTH {
            return Err(self.session.exceed(location, "the depth of '#include'", limits::INCLUDE_DEPTH));
        }
        let Some(found) = self.find(header, location)? else {
            return Err(self.session.stop(location, format!("header '{}' not found", header.name)));
        };
        if !self.includes.once.contains(found.identity) {
            let file = File { found: Some(found), ..self.open(found.path, found.text, location)? };
            self.file.is_at_line_start = true;
            self.outer_files.push(std::mem::replace(&mut self.file, file));
        }
        Ok(())
    }

    /// The name that macro expansion has spelt.
    pub(super) fn header_name(&mut self, tokens: &[Token], location: Location) -> Result<HeaderName<'a>, Stop> {
        let is_quoted = match tokens {
            [only] if only.kind == Kind::String && self.session.text(*only).starts_with('"') => true,
            [first, .., last]
                if (first.kind, last.kind)
                    == (Kind::Binary(BinaryOperator::Less), Kind::Binary(BinaryOperator::Greater)) =>
            {
                false
            }
            _ => return Err(self.session.stop(location, "expected \"FILENAME\" or <FILENAME>")),
        };
        self.charge_spelling(tokens, location)?;
        let written = self.session.arena.alloc_str(&self.session.spell(tokens));
        Ok(HeaderName { name: &written[1..written.len() - 1], is_quoted })
    }

    pub(super) fn find(&mut self, header: HeaderName<'a>, location: Location) -> Result<Option<Found<'a>>, Stop> {
        self.includes.count += 1;
        if self.includes.count > limits::INCLUDES {
            return Err(self.session.exceed(location, "the number of includes", limits::INCLUDES));
        }
        let includer = self.file.found.filter(|_| header.is_quoted);
        let folder = includer.and_then(|found| Path::new(found.path).parent()).unwrap_or(Path::new(""));
        if let Some(&known) = self.includes.searches.get(&(folder, header.name)) {
            return Ok(known);
        }
        let found = self.search(folder, header.name, location)?;
        self.includes.searches.insert((folder, header.name), found);
        Ok(found)
    }

    /// Looks among the given headers, beside the including file, in the `-I` folders, then in the working folder.
    fn search(&mut self, folder: &Path, name: &str, location: Location) -> Result<Option<Found<'a>>, Stop> {
        let given = [folder.join(name), name.into()].into_iter();
        if let Some(&header) = given.filter_map(|path| self.includes.headers.get(&normalise(&path))).next() {
            let text = self.load(header.text, location)?;
            return Ok(Some(Found { path: header.name, identity: header.name, text }));
        }
        let beside = Some(folder).filter(|folder| !folder.as_os_str().is_empty());
        let listed = self.session.options.include_paths.iter().map(PathBuf::as_path);
        let mut paths = beside.into_iter().chain(listed).chain([Path::new("")]).map(|folder| folder.join(name));
        // Devices and pipes, which might never end, are not files.
        let Some(path) = paths.find(|path| path.is_file()) else { return Ok(None) };
        let mut bytes = Vec::new();
        let identity = std::fs::File::open(&path)
            .and_then(|file| file.take(limits::SOURCE_BYTES as u64 + 1).read_to_end(&mut bytes))
            .and_then(|_| path.canonicalize())
            .map_err(|error| self.session.stop(location, format!("cannot read '{}': {error}", path.display())))?;
        let arena = self.session.arena;
        let text = self.load(arena.alloc_slice_copy(&bytes), location)?;
        let [path, identity] = [path, identity].map(|path| &*arena.alloc_str(&path.to_string_lossy()));
        Ok(Some(Found { path, identity, text }))
    }

    fn load(&mut self, bytes: &'a [u8], location: Location) -> Result<Text<'a>, Stop> {
        self.includes.bytes_loaded += bytes.len();
        self.check_size(self.includes.bytes_loaded, location)?;
        let arena = self.session.arena;
        Ok(Text::new(if self.is_source { replace_trigraphs(bytes, arena) } else { bytes }, arena))
    }

    fn open(&mut self, name: &'a str, text: Text<'a>, included_at: Location) -> Result<File<'a>, Stop> {
        self.includes.bytes_read += text.bytes.len();
        self.check_size(self.includes.bytes_read, included_at)?;
        let lexer = Lexer::new(text.bytes, self.session.sources.add_file(name, text, included_at));
        Ok(File { lexer, outer_conditionals: self.conditionals.len(), ..File::empty() })
    }

    fn check_size(&mut self, bytes: usize, location: Location) -> Result<(), Stop> {
        if bytes > limits::SOURCE_BYTES {
            return Err(self.session.exceed(location, "the size of the source in bytes", limits::SOURCE_BYTES));
        }
        Ok(())
    }
}
