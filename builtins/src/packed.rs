//! Reads the library that the build script packed, in place.
//!
//! It is three files: all names as one text, all bodies as one run of bytes, and an index of entries sorted by name. A
//! body is a function or a global variable in postcard's encoding, without its name, so that equal bodies are kept
//! once. It refers to other functions and globals by the numbers of their entries.

use std::ops::Range;

use ir::{Function, GlobalData};

/// Where the name starts and ends, then where the body does: little-endian offsets.
type Entry = [[u8; 4]; 4];

static NAMES: &str = include_str!(concat!(env!("OUT_DIR"), "/names"));
static BODIES: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/bodies"));
static INDEX: &[Entry] = include_bytes!(concat!(env!("OUT_DIR"), "/index")).as_chunks().0.as_chunks().0;

fn range(start: [u8; 4], end: [u8; 4]) -> Range<usize> {
    u32::from_le_bytes(start) as usize..u32::from_le_bytes(end) as usize
}

fn name(&[start, end, _, _]: &Entry) -> &'static str {
    &NAMES[range(start, end)]
}

fn body(&[_, _, start, end]: &Entry) -> &'static [u8] {
    &BODIES[range(start, end)]
}

pub fn names_starting_with(prefix: &str) -> impl Iterator<Item = &'static str> {
    let first = INDEX.partition_point(|entry| name(entry) < prefix);
    INDEX[first..].iter().map(name).take_while(move |name| name.starts_with(prefix))
}

/// The number of the entry with this name.
pub fn find(symbol: &str) -> Option<u32> {
    INDEX.binary_search_by(|entry| name(entry).cmp(symbol)).ok().map(|number| number as u32)
}

pub fn function(number: u32) -> Function {
    let entry = &INDEX[number as usize];
    let mut function: Function = postcard::from_bytes(body(entry)).expect("the build script encoded a function");
    function.name = name(entry).to_owned();
    function
}

pub fn global(number: u32) -> GlobalData {
    let entry = &INDEX[number as usize];
    let global = postcard::from_bytes(body(entry)).expect("the build script encoded a global");
    GlobalData { name: name(entry).to_owned(), ..global }
}
