//! Any bytes are refused as a program binary, or are written back unchanged and then link or give a log.

#![no_main]

use std::sync::LazyLock;

use weftcl_runtime::{Backend, Binary, Device, Program};

/// The magic number, the version and the checksum.
const HEADER_BYTES: usize = 16;

static DEVICE: LazyLock<Device> = LazyLock::new(|| Device::with_backend(Backend::Interpreter));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = Binary::parse(bytes);
    // The fuzzer would never find the checksum of what it has changed.
    let Some((header, body)) = bytes.split_at_checked(HEADER_BYTES) else { return };
    let mended = [&header[..HEADER_BYTES - 4], &crc32fast::hash(body).to_le_bytes(), body].concat();
    if let Ok(binary) = Binary::parse(&mended) {
        assert_eq!(binary.to_bytes(), mended);
        let _ = Program::link(&DEVICE, &[&binary], "");
    }
});
