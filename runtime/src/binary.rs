//! Program binaries: a versioned, checksummed list of units, each holding what is needed to compile it again.
//!
//! They hold no machine code and no IR, so one loads on any CPU and in any later release. `docs/host-api.md` gives
//! the layout, which `tests/fixtures/version-1.bin` pins.

use std::sync::Arc;

use crate::program::Unit;
use crate::{Binary, ErrorKind, ProgramKind, Result};

const MAGIC: &[u8; 8] = b"weftcl\0\x1a";
const VERSION: u32 = 1;
const KINDS: [ProgramKind; 3] = [ProgramKind::Object, ProgramKind::Library, ProgramKind::Executable];
/// The language of a unit. Others, such as SPIR-V, can be added without a new version.
const PREPROCESSED_OPENCL_C: u32 = 1;

impl Binary {
    /// The bytes that [`Self::parse`] reads.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut body = Vec::new();
        body.extend((self.kind as u32).to_le_bytes());
        body.extend((self.units.len() as u32).to_le_bytes());
        for unit in &self.units {
            body.extend(PREPROCESSED_OPENCL_C.to_le_bytes());
            for field in [unit.options.as_bytes(), &unit.preprocessed] {
                body.extend((field.len() as u64).to_le_bytes());
                body.extend(field);
            }
        }
        [&MAGIC[..], &VERSION.to_le_bytes(), &crc32fast::hash(&body).to_le_bytes(), &body].concat()
    }

    /// Reads a binary of this release or an earlier one. [`crate::Program::link`] then makes it ready to run.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let refusal = |reason: &str| ErrorKind::Binary.because(format!("the program binary {reason}"));
        let damaged = || refusal("is damaged");
        let mut reader = Reader(bytes.strip_prefix(MAGIC).ok_or_else(|| refusal("was not made by weftcl"))?);
        match reader.word().ok_or_else(damaged)? {
            VERSION => {}
            version => return Err(refusal(&format!("has format {version}, and this release reads {VERSION}"))),
        }
        if reader.word() != Some(crc32fast::hash(reader.0)) {
            return Err(damaged());
        }
        let kind = reader.word().and_then(|kind| KINDS.get(kind as usize).copied()).ok_or_else(damaged)?;
        let mut units = Vec::new();
        for _ in 0..reader.word().ok_or_else(damaged)? {
            if reader.word().ok_or_else(damaged)? != PREPROCESSED_OPENCL_C {
                return Err(refusal("has a unit in a language that this release does not know"));
            }
            let options = reader.field().and_then(|text| str::from_utf8(text).ok()).ok_or_else(damaged)?.to_owned();
            let preprocessed = reader.field().ok_or_else(damaged)?.to_vec();
            units.push(Arc::new(Unit { options, preprocessed, module: None }));
        }
        if reader.0.is_empty() { Ok(Self { kind, units }) } else { Err(damaged()) }
    }
}

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn word(&mut self) -> Option<u32> {
        self.0.split_off(..4)?.try_into().ok().map(u32::from_le_bytes)
    }

    /// Bytes that follow their count.
    fn field(&mut self) -> Option<&'a [u8]> {
        let length = u64::from_le_bytes(self.0.split_off(..8)?.try_into().ok()?);
        self.0.split_off(..usize::try_from(length).ok()?)
    }
}
