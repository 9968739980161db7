//! Control flow, derivatives, indexed reads and what the vertex function can see.

use rastrum::prelude::*;

use crate::support::calculator::{DISCARDED, Function, ROW, calculate};
use crate::support::{Noise, assert_near};

/// Checks each pixel of a picture of random arguments. `expected` gets them all, and the pixel's index.
#[track_caller]
fn each_pixel(function: Function, range: f32, expected: impl Fn(&[[f32; 3]], usize) -> f32) {
    let mut noise = Noise(8);
    // The last rows lean more and more one way, so that whole batches skip a branch.
    let lean = |at: usize| (at / ROW).saturating_sub(8) as f32 * range / 8.0;
    let arguments: Vec<_> =
        (0..ROW * 24).map(|at| (noise.vec3(-range, range) - lean(at)).to_array()).collect();
    for (at, (found, _)) in calculate(function, &arguments).into_iter().enumerate() {
        assert_eq!(found, expected(&arguments, at), "{function:?} at ({}, {})", at % ROW, at / ROW);
    }
}

/// The left pixel of this one's row of its quad. Quads start at even coordinates.
fn left(at: usize) -> usize {
    at - at % 2
}

/// The top pixel of this one's column of its quad.
fn top(at: usize) -> usize {
    at - at / ROW % 2 * ROW
}

#[test]
fn derivatives_are_differences_within_a_quad() {
    let across = |all: &[[f32; 3]], at: usize| all[left(at) + 1][0] - all[left(at)][0];
    let down = |all: &[[f32; 3]], at: usize| all[top(at) + ROW][0] - all[top(at)][0];
    each_pixel(Function::DdxFine, 1.0, across);
    each_pixel(Function::DdyFine, 1.0, down);
    each_pixel(Function::Ddx, 1.0, |all, at| across(all, top(at)));
    each_pixel(Function::Ddy, 1.0, |all, at| down(all, left(at)));
    each_pixel(Function::Fwidth, 1.0, |all, at| across(all, top(at)).abs() + down(all, left(at)).abs());
}

#[test]
fn when_chooses_lane_by_lane() {
    each_pixel(Function::NestedWhen, 1.0, |all, at| match all[at] {
        [a, b, c] if a > 0.0 && c > 0.0 => -b,
        [a, b, _] if a > 0.0 => b,
        _ => 9.0,
    });
}

#[test]
fn derivatives_in_a_branch_see_the_whole_quad() {
    each_pixel(Function::DerivativeInWhen, 1.0, |all, at| {
        if all[at][0] > 0.0 { all[left(at) + 1][1] - all[left(at)][1] } else { 9.0 }
    });
}

#[test]
fn a_discard_keeps_to_its_branch_and_spares_derivatives() {
    each_pixel(Function::DiscardInWhen, 1.0, |all, at| {
        if all[at][0] > 0.0 && all[at][1] > 0.0 { DISCARDED } else { all[left(at) + 1][2] - all[left(at)][2] }
    });
}

#[test]
fn repeat_ends_lane_by_lane() {
    each_pixel(Function::Halvings, 40.0, |all, at| match all[at] {
        [_, b, _] if b <= 0.0 => 9.0,
        [a, ..] => (a as u32).checked_ilog2().map_or(0.0, |power| power as f32 + 1.0),
    });
}

#[test]
fn indexed_reads_out_of_range_give_zero() {
    for range in [5.0, 4e9] {
        each_pixel(Function::Table, range, |all, at| {
            *[10.0, 20.0, 30.0].get(all[at][0] as i32 as usize).unwrap_or(&0.0)
        });
    }
}

/// A point for each vertex of each instance, placed by their ids, whose height comes from a texture.
struct HeightField<'a> {
    heights: &'a Texture,
    tints: &'a [PackedColor],
    transforms: &'a [Mat4],
}

shader!(
    impl Shader for HeightField<'_> {
        type Varyings<L: Lanes> = (Int<L>, Float<L>, Float<L>);

        fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> (Float4<L>, Self::Varyings<L>) {
            let uv = (float2(vertex.id().to_float(), vertex.instance_id().to_float()) + 0.5) / vec2(32.0, 4.0);
            let height = self.heights.sample_level(&Sampler::BILINEAR, uv, 0.0).x;
            let position = vertex.read_instance(self.transforms) * float4(uv.x * 2.0 - 1.0, 0.0, 0.5, 1.0);
            (position, (vertex.id() * 100 + vertex.instance_id(), height, vertex.read(self.tints).z))
        }

        fn pixel<L: Lanes>(&self, pixel: &Pixel<L>, (ids, height, tint): Self::Varyings<L>) -> Float4<L> {
            float4(ids.to_float(), height, tint, pixel.position().z)
        }
    }
);

#[test]
fn vertices_see_their_ids_streams_and_textures() {
    let heights = Texture::from_fn(Format::R32Float, 32, 4, |x, y| Vec4::splat((x * x + y) as f32)).unwrap();
    let tints: Vec<PackedColor> = (0..32).map(|x| [1, 2, x * 8, 3].into()).collect();
    let transforms = [0.75, 0.25, -0.25, -0.75].map(|y| Mat4::from_translation(vec3(0.0, y, 0.125)));
    let indices: Vec<u16> = (0..29).rev().collect();
    let (device, mut target) = (Device::new(), Texture::new(Format::Rgba32Float, (32, 4)).unwrap());
    let mut pass = device.pass(Attachments::new().color(&mut target, Load::Keep)).unwrap();
    let draw = Draw::indexed(&indices).base_vertex(3).instances(1..4).topology(Topology::PointList);
    pass.draw(HeightField { heights: &heights, tints: &tints, transforms: &transforms }, draw).unwrap();
    pass.run().unwrap();
    for (at, color) in target.to_colors().unwrap().into_iter().enumerate() {
        let (x, y) = ((at % 32) as f64, (at / 32) as f64);
        let expected =
            if x >= 3.0 && y >= 1.0 { [x * 100.0 + y, x * x + y, x * 8.0 / 255.0, 0.625] } else { [0.0; 4] };
        for channel in 0..4 {
            assert_near(color[channel], expected[channel], expected[channel] * 1e-6);
        }
    }
}
