//! The format of program binaries. The fixture must load in every later release, so it is never made again.

use weftcl_runtime::{Backend, Binary, Buffer, Device, ErrorKind, Grid, Program, ProgramKind, Queue};

/// Two linked units. With `-D OFFSET=7` and a header that defines `FACTOR` as 3, `affine` maps `x` to `3 * x + 7`.
const VERSION_1: &[u8] = include_bytes!("fixtures/version-1.bin");

fn refusal(bytes: &[u8]) -> String {
    let error = Binary::parse(bytes).err().expect("a bad binary was accepted");
    assert_eq!(error.kind, ErrorKind::Binary);
    error.message
}

#[test]
fn a_version_1_binary_runs_on_every_back_end() {
    let binary = Binary::parse(VERSION_1).unwrap();
    assert_eq!(binary.kind(), ProgramKind::Executable);
    for device in Backend::available().map(Device::with_backend) {
        let kernel = Program::link(&device, &[&binary], "").unwrap().kernel("affine").unwrap();
        let (queue, values) = (Queue::new(&device), Buffer::from_slice(&[0, 1, -5]).unwrap());
        queue.run(kernel.launch(&Grid::new(&[3]), &[(&values).into()]).unwrap()).unwrap();
        assert_eq!(queue.read::<i32>(&values).unwrap(), [7, 10, -8]);
    }
}

#[test]
fn a_binary_is_written_as_it_was_read() {
    assert_eq!(Binary::parse(VERSION_1).unwrap().to_bytes(), VERSION_1);
}

#[test]
fn any_flipped_bit_and_any_cut_is_refused() {
    for index in 0..VERSION_1.len() {
        refusal(&VERSION_1[..index]);
        let mut bytes = VERSION_1.to_vec();
        bytes[index] ^= 1 << (index % 8);
        refusal(&bytes);
    }
    refusal(&[VERSION_1, &[0]].concat());
}

#[test]
fn refusals_name_their_cause() {
    let with_word = |offset: usize, word: u32| {
        let mut bytes = VERSION_1.to_vec();
        bytes[offset..offset + 4].copy_from_slice(&word.to_le_bytes());
        let checksum = crc32fast::hash(&bytes[16..]);
        bytes[12..16].copy_from_slice(&checksum.to_le_bytes());
        bytes
    };
    assert!(refusal(b"\x7fELF").contains("not made by weftcl"));
    assert!(refusal(&with_word(8, 2)).contains("has format 2"));
    assert!(refusal(&with_word(24, 9)).contains("language"));
    // A count of units and a length, both far beyond the bytes that follow.
    assert!(refusal(&with_word(20, u32::MAX)).contains("damaged"));
    assert!(refusal(&with_word(32, u32::MAX)).contains("damaged"));
}
