//! Views of levels, layers and bits, and passes that read the texture that they draw into or test against.

use rastrum::prelude::*;
use rastrum::{Dimension, Error, StateError, Usage};

use crate::support::{Call, Noise, WHOLE_SCREEN, run_triangle};

/// Draws a texture over the whole target.
struct Blit<'a>(&'a Texture);

shader!(
    impl Shader for Blit<'_> {
        type Varyings<L: Lanes> = Float2<L>;

        fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> (Float4<L>, Float2<L>) {
            let position = vertex.read(WHOLE_SCREEN);
            (position, position.xy() * vec2(0.5, -0.5) + 0.5)
        }

        fn pixel<L: Lanes>(&self, _: &Pixel<L>, uv: Float2<L>) -> Float4<L> {
            self.0.sample(&Sampler::BILINEAR, uv)
        }
    }
);

#[test]
fn passes_can_build_a_mip_chain() {
    let bytes = Noise(1).bytes(128 * 64 * 4);
    let expected = Texture::from_bytes_with_mips(Format::Rgba8, (128, 64), &bytes).unwrap();
    let mut texture = Texture::with_levels(Format::Rgba8, (128, 64), 4).unwrap();
    texture.write(0, [0; 3], [128, 64, 1], &bytes).unwrap();
    for level in 1..4 {
        let above = texture.view_levels(level - 1..level).unwrap();
        let attachments = Attachments::new().color(Target::part(&mut texture, level, 0), Load::Keep);
        run_triangle(&Device::new(), attachments, Blit(&above), &State::DEFAULT);
        assert!(texture.read(level, 0) == expected.read(level, 0), "level {level}");
    }
}

#[test]
fn a_view_has_its_own_part_and_keeps_it() {
    let bytes = Noise(2).bytes(4 * 4 * 4 * 8);
    let mut texture = Texture::from_bytes_with_mips(Format::Rgba8, Shape::array(4, 4, 8), &bytes).unwrap();
    let cube = texture.view_layers(1..7, Dimension::Cube).unwrap();
    let small = cube.view_levels(1..3).unwrap().view_as(Format::R32Uint).unwrap();
    let expected = texture.read(1, 0).unwrap()[16..16 * 7].to_vec();
    texture.write(1, [0; 3], [2, 2, 8], &[0; 16 * 8]).unwrap();
    assert_eq!((cube.shape(), small.shape(), small.level_count()), (Shape::cube(4), Shape::cube(2), 2));
    assert!(cube.to_bytes().unwrap() == bytes[64..64 * 7] && small.to_bytes().unwrap() == expected);

    assert_eq!(
        texture.view_as(Format::R8).unwrap_err(),
        Error::Format { format: Format::Rgba8, role: Usage::View(Format::R8) }
    );
    assert!(matches!(texture.view_layers(0..5, Dimension::Cube), Err(Error::Shape(_))));
    assert!(matches!(texture.view_levels(2..4), Err(Error::OutOfRange { .. })));
}

#[test]
fn a_pass_tests_against_a_depth_buffer_that_it_samples() {
    let depth =
        Texture::from_fn(Format::Depth24Stencil8, 70, 3, |x, _| Vec4::splat([0.2, 0.8][x as usize % 2]))
            .unwrap();
    let (device, mut target) = (Device::new(), Texture::new(Format::R8, (70, 3)).unwrap());
    let attachments = Attachments::new()
        .color(&mut target, Load::Clear(Vec4::ONE))
        .depth(Target::read_only(&depth), Load::Keep);
    let (writer, mut pass) = (Call::triangles(&WHOLE_SCREEN, Vec4::ONE), device.pass(attachments).unwrap());
    assert_eq!(writer.record(&mut pass, None), Err(StateError::ReadOnlyWritten.into()));
    pass.draw(Blit(&depth), Draw::vertices(0..3).state(&State::DEFAULT.with_depth(Compare::Less, false)))
        .unwrap();
    pass.run().unwrap();
    assert_eq!(target.to_bytes().unwrap(), [255, 204].repeat(105));
}
