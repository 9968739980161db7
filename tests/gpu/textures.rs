//! Each format and each kind of read, against the processor's results.

use rastrum::Error;
use rastrum::prelude::*;

use crate::gpu;
use crate::lookup::{Instruction, Query, look_up};

fn speckled(format: Format, shape: Shape) -> Texture {
    let blocks = shape.width * shape.height * shape.layers / format.block_size().pow(2);
    if format.is_compressed() {
        let bytes: Vec<_> =
            (0..blocks as usize * format.texel_bytes()).map(|at| (at * 89 % 61) as u8).collect();
        return Texture::from_bytes(format, shape, &bytes).unwrap();
    }
    let scale = if format.is_integer() { 3.0 } else { 1.0 / 11.0 };
    let colors: Vec<_> = (0..blocks)
        .map(|at| Vec4::from([3, 5, 7, 2].map(|step| (at * step % 11) as f32 - 2.0)) * scale)
        .collect();
    Texture::from_colors(format, shape, &colors).unwrap()
}

#[track_caller]
fn agree(device: &Device, texture: &Texture, sampler: Sampler, instruction: Instruction, extra: f32) {
    let scale = if matches!(instruction, Instruction::Load | Instruction::LoadInt) { 4.0 } else { 1.0 };
    let queries = [vec3(0.1, 0.3, 0.2), vec3(0.97, 0.6, -0.1), vec3(0.45, 0.02, 0.9)]
        .map(|at| Query::new(at * scale, extra));
    let expected = look_up(&Device::new(), texture, sampler, instruction, &queries).unwrap();
    match look_up(device, texture, sampler, instruction, &queries) {
        Err(Error::GpuLacks(what)) => assert!(what.contains("Unorm") || what.contains("Snorm"), "{what}"),
        found => {
            let found = found.unwrap();
            assert!(
                found.iter().zip(&expected).all(|(a, b)| a.abs_diff_eq(*b, 0.01)),
                "{texture:?}, {instruction:?}: {found:?}, not {expected:?}"
            );
        }
    }
}

#[test]
fn every_format_loads() {
    let device = gpu();
    for &format in Format::ALL {
        let instruction = if format.is_integer() { Instruction::LoadInt } else { Instruction::Load };
        agree(&device, &speckled(format, Shape::array(8, 4, 4)), Sampler::POINT, instruction, 0.0);
    }
}

#[test]
fn gathers_offsets_and_cube_arrays() {
    let (device, flat) = (gpu(), speckled(Format::Rgba8, Shape::flat(8, 4)));
    for mode in [AddressMode::Wrap, AddressMode::Clamp, AddressMode::Border, AddressMode::MirrorOnce] {
        for instruction in [Instruction::Level, Instruction::Gather(2)] {
            agree(&device, &flat, Sampler::BILINEAR.with_address(mode).with_offset(3, 1), instruction, 0.0);
        }
    }
    let depths = speckled(Format::Depth16, Shape::flat(8, 4));
    agree(&device, &depths, Sampler::SHADOW, Instruction::GatherCompare, 0.3);
    agree(&device, &depths, Sampler::POINT, Instruction::Gather(0), 0.0);
    agree(
        &device,
        &speckled(Format::Rgba8, Shape::cube_array(4, 3)),
        Sampler::POINT,
        Instruction::Level,
        2.0,
    );
}
