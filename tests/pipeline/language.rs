//! What makes Rust shaders read like HLSL, and what they may do on the host.

use rastrum::Plain;
use rastrum::prelude::*;

use crate::support::{WHOLE_SCREEN, run_triangle};

#[test]
fn host_values_stand_on_either_side() {
    let (two, vector) = (Float::<Plain>::splat(2.0), float3::<Plain>(1.0, 2.0, 3.0));
    assert_eq!((two * Vec3::X + (two - Vec3::Y)).get(), vec3(4.0, 1.0, 2.0));
    let matrix = Mat4::from_translation(Vec3::X)
        * Float4x4::<Plain>::splat(Mat4::from_scale(Vec3::splat(3.0)))
        * Mat4::from_translation(Vec3::Y);
    assert_eq!((matrix * vector.extend(1.0)).get(), vec4(4.0, 9.0, 9.0, 1.0));
    assert_eq!(two.gt(1.0).select(1.0, 0.0).get(), 1.0);
    assert_eq!((two.lt(1.0).select(7, -1).get(), two.lt(1.0).select(vector, Vec3::Z).get()), (-1, Vec3::Z));
    assert_eq!(float4!(vector, 1.0).get(), vec4(1.0, 2.0, 3.0, 1.0));
    assert_eq!(float4!(0.5, vector.zx(), two).get(), vec4(0.5, 3.0, 1.0, 2.0));
    assert_eq!(float3!(Vec2::Y, two).get(), vec3(0.0, 1.0, 2.0));
}

#[test]
fn swizzles_comparisons_and_matrices() {
    let vector = float4::<Plain>(1.0, 2.0, 3.0, 4.0);
    assert_eq!(
        (vector.wzyx().get(), vector.xy().yyx().get()),
        (vec4(4.0, 3.0, 2.0, 1.0), vec3(2.0, 2.0, 1.0))
    );
    let is_large = vector.gt(2.5);
    assert_eq!(
        [is_large.any(), is_large.all(), (is_large | vector.lt(3.0)).all()].map(Bool::get),
        [true, false, true]
    );
    assert_eq!(is_large.select(vector, -1.0).get(), vec4(-1.0, -1.0, 3.0, 4.0));
    let matrix = Float2x2 { x_axis: vector.xy(), y_axis: vector.zw() };
    assert_eq!(
        ((matrix.transpose() * float2(1.0, 0.0)).get(), matrix.determinant().get()),
        (vec2(1.0, 3.0), -2.0)
    );
    let bits = UInt::<Plain>::splat(0xf000_0010);
    assert_eq!(
        [bits >> 28, bits.count_bits(), bits.first_bit_low(), bits.reverse_bits()].map(UInt::get),
        [15, 5, 4, 0x0800_000f]
    );
    assert_eq!(Float::from_f16_bits((vector.w * -0.625).to_f16_bits()).get(), -2.5);
}

/// A pixel function of the pixel's x.
struct Row<F>(F);

trait Body: Sync {
    fn run<L: Lanes>(&self, pixel: &Pixel<L>, x: Float<L>) -> Float<L>;
}

shader!(
    impl<F: Body> Shader for Row<F> {
        type Varyings<L: Lanes> = ();

        fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> (Float4<L>, ()) {
            (vertex.read(WHOLE_SCREEN), ())
        }

        fn pixel<L: Lanes>(&self, pixel: &Pixel<L>, (): ()) -> Float<L> {
            self.0.run(pixel, pixel.position().x.floor())
        }
    }
);

macro_rules! row {
    (|$pixel:pat_param, $x:ident| $body:expr) => {{
        struct Own;
        impl Body for Own {
            fn run<L: Lanes>(&self, $pixel: &Pixel<L>, $x: Float<L>) -> Float<L> {
                $body
            }
        }
        Row(Own)
    }};
}

#[track_caller]
fn check(shader: impl Shader, expected: [f32; 6]) {
    for device in crate::devices() {
        let mut target = Texture::new(Format::R32Float, [6, 1]).unwrap();
        run_triangle(&device, Attachments::new().color(&mut target, Load::Keep), &shader, &State::DEFAULT);
        assert_eq!(Vec::from_iter(target.to_colors().unwrap().iter().map(|color| color.x)), expected);
    }
}

#[test]
fn a_loop_can_be_left_midway() {
    let shader = row!(|pixel, x| repeat!(pixel, x, |sum| sum.lt(20.0), |exit| {
        exit.break_if(sum.eq(0.0), Float::splat(-1.0));
        when!(pixel, x.gt(3.0), (), { exit.break_if(sum.gt(9.0), sum + 0.5) });
        sum * 2.0
    }));
    check(shader, [-1.0, 32.0, 32.0, 24.0, 16.5, 10.5]);

    let nested = row!(|pixel, x| repeat!(pixel, x, |sum| sum.lt(9.0), |outer| {
        repeat!(pixel, sum, |inner| inner.lt(9.0), {
            outer.break_if(inner.gt(4.0), inner);
            inner + 1.0
        })
    }));
    assert!(nested.call_pixel(Vec4::W, ()).unwrap_err().to_string().contains("inside another loop"));
}

#[test]
fn min_and_max_give_way_to_a_number() {
    check(row!(|_, x| (x - 2.0).sqrt().min(1.5)), [1.5, 1.5, 0.0, 1.0, 2f32.sqrt(), 1.5]);
    check(row!(|_, x| Float::splat(1.5).min((x - 2.0).sqrt())), [1.5, 1.5, 0.0, 1.0, 2f32.sqrt(), 1.5]);
    check(row!(|_, x| x.max(f32::NAN).max((-x - 1.0).sqrt())), [0.0, 1.0, 2.0, 3.0, 4.0, 5.0]);
}

#[test]
fn tables_that_the_function_makes_and_frees_are_read_whole() {
    fn scaled<L: Lanes>(factor: f32, index: Int<L>) -> Float<L> {
        Vec::from_iter((0..500).map(|at| at as f32 * factor)).at(index)
    }
    check(
        row!(|_, x| scaled(1.0, x.to_int()) + scaled(100.0, x.to_int() + 1) + [0.5f32, 0.25].at(x.to_int())),
        [100.5, 201.25, 302.0, 403.0, 504.0, 605.0],
    );
}

#[test]
fn a_nan_is_traced_to_its_operation() {
    let shader = row!(|pixel, x| {
        let (direction, line) = (float2(x - 3.0, 0.0).normalize(), line!());
        pixel.log("line", Int::splat(line));
        let harmless = (-x - 1.0).log().max(2.0);
        when!(pixel, x.gt(0.0), x, { direction.x.sin() * harmless })
            + (x - 9.0).abs().sqrt()
            + x.gt(8.0).select(f32::NAN, 0.0)
    });
    let shade = |x: f32| shader.call_pixel(vec4(x, 0.0, 0.0, 1.0), ()).unwrap();
    let place = format!("`normalize` at {}:{}:", file!(), shade(3.0).logs[0].values[0]);
    assert!(shade(3.0).nan_source.unwrap().starts_with(&place), "{:?}", shade(3.0));
    assert_eq!(shade(4.0).nan_source, None);
    assert!(shade(9.0).nan_source.unwrap().starts_with("a value from the host"));
}
