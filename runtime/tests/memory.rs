//! Transfers against a byte-by-byte model, and the lifetime and limits of memory.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use weftcl_runtime::*;

/// A random box in `buffer`, with the offset of each of its bytes.
fn random_box(random: &mut fastrand::Rng, buffer: &Buffer, extent: Extent) -> (Place, Vec<usize>) {
    let mut gap = |most: usize| if random.bool() { 0 } else { random.usize(..most) };
    let row_pitch = extent[0] + gap(40);
    let slice_pitch = row_pitch * extent[1] + gap(90);
    let start = gap(3000);
    let row_starts =
        (0..extent[1] * extent[2]).map(|row| start + row % extent[1] * row_pitch + row / extent[1] * slice_pitch);
    let offsets = row_starts.flat_map(|row| row..row + extent[0]).collect();
    (buffer.at(start).within(row_pitch, slice_pitch, [0; 3]), offsets)
}

#[test]
fn boxes_are_copied_filled_and_compared_as_their_bytes_are() {
    const SIZE: usize = 700_000;
    let queue = Queue::new(&Device::new(Settings { threads: Some(3), ..Settings::default() }));
    let mut random = fastrand::Rng::with_seed(1);
    let original: Vec<u8> = std::iter::repeat_with(|| random.u8(..)).take(SIZE).collect();
    let (source, target) = (Buffer::from_slice(&original).unwrap(), Buffer::zeroed(SIZE).unwrap());
    let mut model = vec![0; SIZE];
    for round in 0..120 {
        let pattern = &original[round..round + (1 << random.usize(..8))];
        let extent = match round % 3 {
            0 => [random.usize(1..SIZE - 4000), 1, 1],
            1 => [random.usize(1..600), random.usize(1..60), random.usize(1..12)],
            _ => [random.usize(1..4), random.usize(1..4), random.usize(1..4)],
        };
        let extent =
            if round % 2 == 0 { extent } else { [extent[0].next_multiple_of(pattern.len()), extent[1], extent[2]] };
        let (to, written) = random_box(&mut random, &target, extent);
        let (other, touched) = random_box(&mut random, &target, extent);
        let touched: HashSet<_> = touched.into_iter().take(if round % 3 == 2 { usize::MAX } else { 0 }).collect();
        if !touched.is_empty() {
            assert_eq!(to.overlaps(&other, extent), written.iter().any(|offset| touched.contains(offset)));
        }
        let command = if round % 2 == 0 {
            let (from, read) = random_box(&mut random, &source, extent);
            written.iter().zip(read).for_each(|(&to, from)| model[to] = original[from]);
            Command::copy(to, from, extent)
        } else {
            written.iter().zip(pattern.iter().cycle()).for_each(|(&to, &byte)| model[to] = byte);
            Command::fill(to, pattern, extent)
        };
        queue.run(command.unwrap()).unwrap();
        assert!(queue.read::<u8>(&target).unwrap() == model, "round {round}: {extent:?}");
    }
}

#[test]
fn a_copy_larger_than_the_caches_is_exact_at_odd_offsets() {
    const SIZE: usize = 33 << 20;
    let original: Vec<u8> = (0..251).collect::<Vec<u8>>().repeat(SIZE / 251 + 1);
    let (source, target) = (Buffer::from_slice(&original).unwrap(), Buffer::zeroed(SIZE + 100).unwrap());
    let queue = Queue::new(&Device::new(Settings::default()));
    queue.run(Command::copy(target.at(37), source.at(5), [SIZE - 6, 1, 1]).unwrap()).unwrap();
    assert!(queue.read::<u8>(&target).unwrap() == [&[0; 37], &original[5..SIZE - 1], &[0; 69]].concat());
}

#[test]
fn boxes_out_of_bounds_are_refused() {
    let buffer = Buffer::new(64).unwrap();
    let huge = usize::MAX / 2 + 1;
    for (place, extent) in [
        (buffer.at(1), [64, 1, 1]),
        (buffer.at(usize::MAX), [2, 1, 1]),
        (buffer.at(0).within(8, 32, [1, 0, 0]), [8, 4, 2]),
        (buffer.at(0).within(huge, 0, [0; 3]), [1, 3, 1]),
        (buffer.at(0).within(huge, huge, [0, 1, 1]), [1, 1, 1]),
    ] {
        assert_eq!(
            Command::fill(place, &[0], extent).err().map(|error| error.kind),
            Some(ErrorKind::Value),
            "{extent:?}"
        );
    }
}

#[test]
fn memory_is_released_after_its_views_and_commands_with_the_last_callback_first() {
    let (queue, gate) = (Queue::new(&Device::new(Settings::default())), UserEvent::default());
    let (buffer, calls) = (Buffer::new(256).unwrap(), Arc::new(Mutex::new(Vec::new())));
    let view = buffer.view(128, 4).unwrap();
    for (name, buffer) in [("first", &buffer), ("second", &buffer), ("view", &view)] {
        let calls = calls.clone();
        buffer.on_release(move || calls.lock().unwrap().push(name));
    }
    queue.enqueue(Command::fill(view.at(0), &[1], [4, 1, 1]).unwrap(), &[gate.event().clone()]).unwrap();
    drop((buffer, view));
    assert!(calls.lock().unwrap().is_empty());
    gate.set(Ok(()));
    queue.finish().unwrap();
    assert_eq!(*calls.lock().unwrap(), ["view", "second", "first"]);
}

#[test]
fn allocations_are_aligned_and_zeroed_ones_are_never_stale() {
    let (queue, shared) = (Queue::new(&Device::new(Settings::default())), SharedMemory::default());
    for size in [1, 5000, 200_000, 3 << 20] {
        drop(Buffer::from_slice(&vec![1u8; size]));
        let buffer = Buffer::zeroed(size).unwrap();
        assert!((buffer.address() as usize).is_multiple_of(BUFFER_ALIGNMENT));
        assert!(queue.read::<u8>(&buffer).unwrap() == vec![0; size]);
        for alignment in [1, 256, 1 << 16] {
            let address = shared.allocate(size, alignment).unwrap();
            assert!((address as usize).is_multiple_of(alignment));
            assert_eq!(shared.find(address.wrapping_add(size - 1)).map(|(_, offset)| offset), Some(size - 1));
            assert!(shared.find(address.wrapping_add(size)).is_none());
            assert!(shared.free(address) && !shared.free(address));
        }
    }
}

#[test]
fn too_much_memory_is_an_error() {
    let too_much = Device::new(Settings::default()).memory_bytes() as usize + 1;
    for size in [too_much, usize::MAX / 2, usize::MAX] {
        assert_eq!(Buffer::new(size).err().map(|error| error.kind), Some(ErrorKind::OutOfMemory));
    }
}

#[test]
fn fill_colours_are_rounded_clamped_and_ordered() {
    use {ChannelOrder as Order, ChannelType as Type};
    let floats = Color([1.5f32, 0.5, -0.25, 0.2].map(f32::to_bits));
    let integers = Color([300, -200i32 as u32, 7, 70_000]);
    let cases: [(_, _, _, &[u8]); 9] = [
        (Order::Bgra, Type::UnormInt8, floats, &[0, 128, 255, 51]),
        (Order::Argb, Type::SnormInt8, floats, &[25, 127, 64, 224]),
        (Order::Srgba, Type::UnormInt8, floats, &[255, 188, 0, 51]),
        (Order::Rgb, Type::UnormShort565, floats, &0xfc00u16.to_le_bytes()),
        (Order::Rgb, Type::UnormInt101010, floats, &0x3ff8_0000u32.to_le_bytes()),
        (Order::Rg, Type::HalfFloat, floats, &[0, 0x3e, 0, 0x38]),
        (Order::Depth, Type::Float, floats, &1.5f32.to_le_bytes()),
        (Order::Rgba, Type::SignedInt8, integers, &[127, 128, 7, 127]),
        (Order::Ra, Type::UnsignedInt16, integers, &[44, 1, 255, 255]),
    ];
    let queue = Queue::new(&Device::new(Settings::default()));
    for (order, channel, color, pixel) in cases {
        let image = Image::new(Format::new(order, channel).unwrap(), Geometry::new(Shape::Plane, [3, 2, 1])).unwrap();
        queue.run(image.fill([0; 3], [3, 2, 1], color).unwrap()).unwrap();
        assert_eq!(queue.read::<u8>(image.buffer()).unwrap(), pixel.repeat(6), "{order:?} {channel:?}");
    }
}
