//! Misuse is refused with a typed error that names the value at fault.

use rastrum::Error;
use rastrum::MAX_VARYINGS;
use rastrum::prelude::*;

use crate::support::{Call, Instruction, Query, RESTART, WHOLE_SCREEN, look_up};

#[track_caller]
fn assert_out_of_range<T>(result: rastrum::Result<T>, name: &str, value: f64) {
    let Some(error @ Error::OutOfRange { what, found, .. }) = result.err() else {
        panic!("{name} of {value} is not out of range")
    };
    assert!(
        what.contains(name)
            && found.total_cmp(&value).is_eq()
            && error.to_string().contains(&value.to_string()),
        "{error}"
    );
}

fn texture(format: Format, shape: impl Into<Shape>) -> Texture {
    Texture::new(format, shape).unwrap()
}

fn start(attachments: Attachments<'_>) -> rastrum::Result<()> {
    Device::new().pass(attachments).map(drop)
}

/// Records a changed draw of one triangle, and checks that it draws nothing if it is refused.
fn record(format: Format, change: impl FnOnce(&mut Call)) -> rastrum::Result<()> {
    let (device, mut target) = (Device::new(), texture(format, (4, 4)));
    let mut call = Call::triangles(&WHOLE_SCREEN, Vec4::ONE);
    change(&mut call);
    let indices = call.indices.clone().map(IndexBuffer::from);
    let mut pass = device.pass(Attachments::new().color(&mut target, Load::Keep))?;
    let result = call.record(&mut pass, indices.as_ref());
    pass.run()?;
    assert!(result.is_ok() || target.to_bytes().unwrap().iter().all(|&byte| byte == 0));
    result
}

#[test]
fn texture_sizes() {
    assert_out_of_range(Texture::new(Format::R8, (0, 1)), "width", 0.0);
    assert_out_of_range(Texture::new(Format::R8, (1, 16_385)), "height", 16_385.0);
    assert_out_of_range(Texture::new(Format::R8, Shape::array(1, 1, 2049)), "layer", 2049.0);
    assert_out_of_range(
        Texture::from_fn(Format::R8, u32::MAX, 2, |_, _| Vec4::ONE),
        "width",
        u32::MAX.into(),
    );
    assert_eq!(Texture::new(Format::R8, Shape::multisampled(1, 1, 3)).err(), Some(Error::SampleCount(3)));
    let mut lopsided = Shape::cube(4);
    lopsided.height = 2;
    assert_eq!(Texture::new(Format::R8, lopsided).err(), Some(Error::Shape(lopsided)));
    let short = Texture::from_bytes(Format::Rgba8, (2, 2), &[0; 15]);
    assert_eq!(short.err(), Some(Error::Length { what: "bytes", found: 15, expected: 16 }));
}

#[test]
fn texture_access() {
    let mut flat = texture(Format::R8, (4, 4));
    assert_out_of_range(flat.write(1, [0; 3], [1; 3], &[0]), "level", 1.0);
    assert_out_of_range(flat.write(0, [u32::MAX, 0, 0], [1; 3], &[0]), "right edge", 4_294_967_296.0);
    assert_out_of_range(flat.read(0, 1), "sample", 1.0);
    assert!(matches!(
        flat.write(0, [0; 3], [2, 2, 1], &[0]),
        Err(Error::Length { found: 1, expected: 4, .. })
    ));
    for unmixable in [Format::R32Uint, Format::Depth32Float] {
        assert!(
            matches!(texture(unmixable, (4, 4)).generate_mips(), Err(Error::Format { format, .. }) if format == unmixable)
        );
    }
    assert!(matches!(
        texture(Format::R8, Shape::multisampled(4, 4, 2)).generate_mips(),
        Err(Error::Multisampled(_))
    ));
}

#[test]
fn attachments() {
    let (mut color, mut depth) = (texture(Format::Rgba8, (4, 4)), texture(Format::Depth32Float, (4, 5)));
    let none = Attachments::new;
    assert_eq!(start(none()), Err(Error::NoAttachments));
    assert_eq!(start(none().with_depth()), Err(Error::NoAttachments));
    let mismatch = start(none().color(&mut color, Load::Keep).depth(&mut depth, Load::Keep));
    assert_eq!(mismatch, Err(Error::SizeMismatch { first: [4, 4], other: [4, 5] }));
    assert_eq!(start(none().color(&mut color, Load::Keep).samples(16)), Err(Error::SampleCount(16)));
    let mut fine = texture(Format::Rgba8, Shape::multisampled(4, 4, 4));
    assert_eq!(
        start(none().color(&mut fine, Load::Keep).samples(2)),
        Err(Error::SampleMismatch { found: 4, expected: 2 })
    );

    assert!(matches!(
        start(none().color(&mut depth, Load::Keep)),
        Err(Error::Format { format: Format::Depth32Float, .. })
    ));
    assert!(matches!(
        start(none().depth(&mut color, Load::Keep)),
        Err(Error::Format { format: Format::Rgba8, .. })
    ));
    let no_stencil = start(none().depth(&mut depth, Load::Keep).stencil(Load::Clear(1)));
    assert!(matches!(no_stencil, Err(Error::Format { format: Format::Depth32Float, .. })));
    let nothing_kept =
        none().color(&mut color, Load::Keep).depth(Target::transient(Format::Depth32Float), Load::Keep);
    assert!(matches!(start(nothing_kept), Err(Error::State(_))));

    assert_out_of_range(start(none().depth(&mut depth, Load::Clear(1.5))), "clear depth", 1.5);
    assert_out_of_range(start(none().color(Target::part(&mut color, 40, 0), Load::Keep)), "level", 40.0);
    assert_out_of_range(start(none().color(Target::part(&mut color, 0, 1), Load::Keep)), "layer", 1.0);
    let mut nine = [(); 9].map(|()| color.clone());
    assert_out_of_range(
        start(nine.iter_mut().fold(none(), |all, one| all.color(one, Load::Keep))),
        "targets",
        9.0,
    );
    let few_words = start(none().color(Target::zero_rgb(&mut [0; 5], 2, 3), Load::Keep));
    assert_eq!(few_words, Err(Error::Length { what: "words", found: 5, expected: 6 }));
    assert_out_of_range(start(none().color(Target::rgba8(&mut [], 0, 3), Load::Keep)), "width", 0.0);
}

#[test]
fn ranges_and_indices() {
    let draw = |change: fn(&mut Call)| record(Format::Rgba8, change);
    assert_eq!(draw(|_| {}), Ok(()));
    assert_eq!(
        draw(|call| call.range = 1..4),
        Err(Error::RangeOutOfBounds { what: "vertex", end: 4, count: 3 })
    );
    assert_eq!(
        draw(|call| call.instances = 0..2),
        Err(Error::RangeOutOfBounds { what: "instance", end: 2, count: 1 })
    );
    assert_eq!(
        draw(|call| call.indices = Some(vec![0, 1])),
        Err(Error::RangeOutOfBounds { what: "index", end: 3, count: 2 })
    );
    assert_eq!(
        draw(|call| call.indices = Some(vec![0, RESTART, 3])),
        Err(Error::IndexOutOfRange { at: 2, vertex: 3, vertex_count: 3 })
    );
    let below_zero = draw(|call| (call.indices, call.base_vertex) = (Some(vec![2, 0, 1]), -1));
    assert_eq!(below_zero, Err(Error::IndexOutOfRange { at: 1, vertex: -1, vertex_count: 3 }));
    assert_eq!(
        draw(|call| call.indices = Some(vec![0, 1, 2, 99])),
        Ok(()),
        "the bad index is not in the range"
    );
    assert_out_of_range(draw(|call| call.range.start = 7), "start", 7.0);
    assert!(matches!(draw(|call| call.base_vertex = 1), Err(Error::State(_))));
}

#[test]
fn state() {
    let with = |change: fn(&mut State)| record(Format::Rgba8, |call| change(&mut call.state));
    assert_out_of_range(with(|state| state.rasterizer.point_size = 257.0), "point_size", 257.0);
    assert_out_of_range(with(|state| state.rasterizer.line_width = -1.0), "line_width", -1.0);
    assert_out_of_range(
        with(|state| state.rasterizer.slope_scaled_depth_bias = f32::INFINITY),
        "slope",
        f64::INFINITY,
    );
    assert_out_of_range(
        with(|state| state.viewport = Some(Viewport::new(0.0, 0.0, 40_000.0, 1.0))),
        "width",
        40_000.0,
    );
    let reversed = Viewport { min_depth: 0.75, max_depth: 0.25, ..Viewport::new(0.0, 0.0, 4.0, 4.0) };
    assert_out_of_range(
        record(Format::Rgba8, |call| call.state.viewport = Some(reversed)),
        "max_depth",
        0.25,
    );
    let not_a_number = with(|state| state.viewport = Some(Viewport::new(f32::NAN, 0.0, 1.0, 1.0)));
    assert!(matches!(not_a_number, Err(Error::OutOfRange { found, .. }) if found.is_nan()));
    let no_second_output = with(|state| {
        *state = state.with_blend(Blend {
            color: BlendEquation::add(BlendFactor::Src1Color, BlendFactor::Zero),
            ..Blend::ALPHA
        });
    });
    assert!(matches!(no_second_output, Err(Error::State(rastrum::StateError::NoSecondSource))));
}

/// Each flag adds one thing that no shader may do.
#[derive(Default)]
struct Unsound<'a> {
    has_too_many_varyings: bool,
    derives_in_vertex: bool,
    flat_read_by_direction: Option<&'a Texture>,
}

shader!(
    impl Shader for Unsound<'_> {
        type Varyings<L: Lanes> = Option<[Float<L>; MAX_VARYINGS + 1]>;

        fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> (Float4<L>, Self::Varyings<L>) {
            let position = vertex.read(WHOLE_SCREEN);
            let position = if self.derives_in_vertex { position.ddx() } else { position };
            (position, self.has_too_many_varyings.then_some([position.x; MAX_VARYINGS + 1]))
        }

        fn pixel<L: Lanes>(&self, pixel: &Pixel<L>, _: Self::Varyings<L>) -> Float4<L> {
            match self.flat_read_by_direction {
                Some(texture) => texture.sample(&Sampler::POINT, pixel.position().xyz()),
                None => Float4::splat(1.0),
            }
        }
    }
);

#[test]
fn unsound_shaders_leave_the_pass_usable() {
    let (device, flat, mut target) =
        (Device::new(), texture(Format::R8, (1, 1)), texture(Format::R8, (1, 1)));
    let mut pass = device.pass(Attachments::new().color(&mut target, Load::Keep)).unwrap();
    for (shader, culprit) in [
        (Unsound { has_too_many_varyings: true, ..Unsound::default() }, "65"),
        (Unsound { derives_in_vertex: true, ..Unsound::default() }, "vertex"),
        (Unsound { flat_read_by_direction: Some(&flat), ..Unsound::default() }, "3 coordinates"),
    ] {
        let result = pass.draw(shader, Draw::vertices(0..3));
        assert!(
            matches!(&result, Err(Error::Shader(fault)) if fault.to_string().contains(culprit)),
            "{result:?}"
        );
    }
    pass.draw(Unsound::default(), Draw::vertices(0..3)).unwrap();
    pass.run().unwrap();
    assert_eq!(target.to_bytes().unwrap(), [255]);
}

#[test]
fn shaders_that_do_not_suit_their_textures() {
    assert!(matches!(
        record(Format::R32Uint, |_| {}),
        Err(Error::Shader(rastrum::ShaderError::OutputType { format: Format::R32Uint, .. }))
    ));
    let read = |texture: Texture, sampler, instruction| {
        look_up(&Device::new(), &texture, sampler, instruction, &[Query::default()])
    };
    for (wrong, instruction) in [
        (Format::R32Uint, Instruction::Implicit),
        (Format::R32Uint, Instruction::Load),
        (Format::Rgba8, Instruction::LoadInt),
        (Format::Rgba8, Instruction::Compare),
    ] {
        let result = read(texture(wrong, (1, 1)), Sampler::POINT, instruction);
        assert!(
            matches!(result, Err(Error::Format { format, .. }) if format == wrong),
            "{instruction:?}: {result:?}"
        );
    }
    let multisampled = texture(Format::Rgba8, Shape::multisampled(1, 1, 2));
    assert!(matches!(read(multisampled, Sampler::POINT, Instruction::Level), Err(Error::Multisampled(_))));
    let with = |sampler| read(texture(Format::Rgba8, (1, 1)), sampler, Instruction::Implicit);
    assert_out_of_range(with(Sampler { max_anisotropy: 17, ..Sampler::POINT }), "max_anisotropy", 17.0);
    assert_out_of_range(with(Sampler { mip_lod_bias: -20.0, ..Sampler::POINT }), "mip_lod_bias", -20.0);
}

#[test]
fn a_stencil_test_needs_a_stencil_buffer() {
    let result = record(Format::Rgba8, |call| call.state.depth_stencil.stencil_enable = true);
    assert_eq!(result, Err(rastrum::StateError::NoStencilBuffer.into()));
}
