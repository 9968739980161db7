//! Input assembly, clipping and rasterizer state.

use image::RgbaImage;
use rastrum::Result;
use rastrum::prelude::*;

use super::paint::*;

/// A fan whose corners lie on pixel centres, added up: a gap would be dark and an overlap bright.
/// Beside it, each wedge has a colour of its own.
pub fn fill_rule(device: Device) -> Result<RgbaImage> {
    let at = |[x, y]: [f32; 2]| [(x + 0.5) / 32.0 - 1.0, 1.0 - (y + 0.5) / 32.0, 0.5];
    let rim = [
        [4.0, 4.0],
        [32.0, 4.0],
        [60.0, 4.0],
        [60.0, 32.0],
        [60.0, 60.0],
        [32.0, 60.0],
        [4.0, 60.0],
        [4.0, 32.0],
    ];
    let state = State { viewport: Some(Viewport::new(0.0, 0.0, 64.0, 64.0)), ..TWO_SIDED };
    let state = state.with_depth(Compare::Always, false).with_blend(Blend::ADDITIVE);
    let fan = |colors: &[Vec4]| {
        let wedge = |index: usize| {
            Paint::new(
                &[[32.0, 32.0], rim[index], rim[(index + 1) % 8]].map(at),
                &[colors[index % colors.len()]],
            )
        };
        cell(&device, 1, |pass| (0..8).try_for_each(|index| wedge(index).draw(pass, &state)))
    };
    sheet(2, [fan(&[Vec4::splat(0.6)]), fan(&[RED, GREEN, BLUE, YELLOW])])
}

/// A clockwise green triangle and a counter-clockwise red one.
pub fn cull_modes(device: Device) -> Result<RgbaImage> {
    let states = [false, true].into_iter().flat_map(|front_counter_clockwise| {
        [CullMode::Back, CullMode::Front, CullMode::None].map(|cull_mode| RasterizerState {
            cull_mode,
            front_counter_clockwise,
            ..RasterizerState::DEFAULT
        })
    });
    let points = [
        [-0.9, -0.8, 0.5],
        [-0.5, 0.8, 0.5],
        [-0.1, -0.8, 0.5],
        [0.1, -0.8, 0.5],
        [0.9, -0.8, 0.5],
        [0.5, 0.8, 0.5],
    ];
    let pair = Paint::new(&points, &[GREEN, GREEN, GREEN, RED, RED, RED]);
    sheet(
        3,
        states.map(|rasterizer| {
            cell(&device, 1, |pass| pair.clone().draw(pass, &State { rasterizer, ..State::DEFAULT }))
        }),
    )
}

/// A zigzag under each topology; then strips with a restart, and a base vertex with instances.
pub fn topologies(device: Device) -> Result<RgbaImage> {
    use Topology::*;
    let points: Vec<_> = (0..9)
        .map(|index| [index as f32 * 0.21 - 0.85, [-0.7, 0.6][index % 2] + index as f32 * 0.02, 0.5])
        .collect();
    let (zigzag, mut state) = (Paint::new(&points, &[RED, GREEN, BLUE, YELLOW]), TWO_SIDED);
    state.rasterizer.point_size = 3.0;
    let plain = [PointList, LineList, LineStrip, TriangleList, TriangleStrip]
        .map(|topology| cell(&device, 1, |pass| zigzag.clone().draw_as(pass, topology, &state)));
    let restarts = [LineStrip, TriangleStrip].map(|topology| {
        cell(&device, 1, |pass| {
            pass.draw(
                zigzag.clone(),
                Draw::indexed(&[0, 1, 2, 3, u16::MAX, 4, 5, 6, 7, 8]).topology(topology),
            )
        })
    });
    let instances = cell(&device, 1, |pass| {
        let shifted = Paint { step: vec4(0.3, 0.05, -0.1, 0.0), ..zigzag.clone() };
        pass.draw(shifted, Draw::indexed(&[0u32, 1, 2]).base_vertex(2).instances(0..4))
    });
    sheet(4, plain.into_iter().chain(restarts).chain([instances]))
}

/// A triangle through the near and far planes, with depth clip on and off; and a floor that runs behind the eye.
pub fn clipping(device: Device) -> Result<RgbaImage> {
    let through = Paint::new(&[[-0.9, -0.8, -0.4], [0.0, 0.9, 0.5], [0.9, -0.8, 1.4]], &[RED, GREEN, BLUE]);
    let positions = [vec2(0.0, -3.0), vec2(-2.0, 6.0), vec2(3.0, 4.0)]
        .map(|at| vec4(at.x, -0.5, at.y * 1.1 - 0.88, at.y))
        .into();
    let floor = Paint { positions, ..through.clone() };
    sheet(
        4,
        [(&through, true), (&through, false), (&floor, true), (&floor, false)].map(
            |(paint, depth_clip_enable)| {
                let mut state = TWO_SIDED.with_depth(Compare::LessEqual, true);
                state.rasterizer.depth_clip_enable = depth_clip_enable;
                cell(&device, 1, |pass| paint.clone().draw(pass, &state))
            },
        ),
    )
}

/// A viewport, one that leaves the target, a scissor, and a depth range that puts a triangle behind a bar.
pub fn viewports(device: Device) -> Result<RgbaImage> {
    let states = [
        State { viewport: Some(Viewport::new(10.0, 5.0, 40.0, 50.0)), ..State::DEFAULT },
        State { viewport: Some(Viewport::new(-30.0, -20.0, 130.0, 110.0)), ..State::DEFAULT },
        State { scissor: Some(Rect { left: 21, top: 13, right: 67, bottom: 50 }), ..State::DEFAULT },
        State {
            viewport: Some(Viewport { min_depth: 0.6, ..Viewport::new(0.0, 0.0, 78.0, 70.0) }),
            ..State::DEFAULT
        },
    ];
    sheet(
        4,
        states.map(|state| {
            cell(&device, 1, |pass| {
                Paint::rectangle([-1.0, -0.1, 1.0, 0.1], [0.5; 2], YELLOW).draw(pass, &State::DEFAULT)?;
                Paint::new(&[[-0.9, -0.9, 0.2], [0.0, 0.9, 0.2], [0.9, -0.9, 0.2]], &[RED, GREEN, BLUE])
                    .draw(pass, &state)
            })
        }),
    )
}

/// Thin, smooth and wide lines; points of three sizes; and a wireframe.
pub fn lines_and_points(device: Device) -> Result<RgbaImage> {
    let spoke = |index: usize| {
        [0.15, 0.9].map(|length| {
            (rastrum::scene::rotation_about(Vec3::Z, index as f32 * std::f32::consts::FRAC_PI_8 + 0.05)
                .as_dquat()
                * rastrum::glam::DVec3::X
                * length)
                .as_vec3()
                .with_z(0.5)
                .to_array()
        })
    };
    let star = Paint::new(&(0..16).flat_map(spoke).collect::<Vec<_>>(), &[YELLOW, BLUE]);
    let with = |change: &dyn Fn(&mut RasterizerState)| {
        let mut state = TWO_SIDED;
        change(&mut state.rasterizer);
        state
    };
    let cases = [
        (1, Topology::LineList, TWO_SIDED),
        (4, Topology::LineList, with(&|state| state.multisample_enable = true)),
        (4, Topology::LineList, with(&|state| (state.multisample_enable, state.line_width) = (true, 4.0))),
        (1, Topology::TriangleList, TWO_SIDED.with_fill(FillMode::Wireframe)),
        (1, Topology::PointList, TWO_SIDED),
        (1, Topology::PointList, with(&|state| state.point_size = 4.0)),
        (4, Topology::PointList, with(&|state| state.point_size = 5.5)),
        (
            4,
            Topology::TriangleList,
            with(&|state| (state.multisample_enable, state.fill_mode) = (true, FillMode::Wireframe)),
        ),
    ];
    sheet(
        4,
        cases.map(|(samples, topology, state)| {
            cell(&device, samples, |pass| star.clone().draw_as(pass, topology, &state))
        }),
    )
}

fn slivers(device: &Device, samples: u32) -> Result<RgbaImage> {
    let sliver = |index: usize| {
        [[-0.9, -0.9, 0.5], [0.9, index as f32 * 0.3 - 0.6, 0.5], [0.9, index as f32 * 0.3 - 0.7, 0.5]]
    };
    let slivers = Paint::new(&(0..6).flat_map(sliver).collect::<Vec<_>>(), &[Vec4::ONE]);
    cell(device, samples, |pass| slivers.draw(pass, &TWO_SIDED))
}

/// Slivers with 2 and 8 samples, which not every GPU has.
pub fn rare_sample_counts(device: Device) -> Result<RgbaImage> {
    sheet(2, [2, 8].map(|samples| slivers(&device, samples)))
}

/// Slivers with 1 and 4 samples; then alpha-to-coverage, and a sample mask.
pub fn multisampling(device: Device) -> Result<RgbaImage> {
    let counts = [1, 4].map(|samples| slivers(&device, samples));
    let fading = Paint::new(
        &[[-0.9, -0.9, 0.5], [0.0, 0.9, 0.5], [0.9, -0.9, 0.5]],
        &[GREEN.with_w(0.0), GREEN, GREEN.with_w(0.0)],
    );
    let blend = |alpha_to_coverage_enable, sample_mask| {
        let mut blend = BlendState { alpha_to_coverage_enable, sample_mask, ..BlendState::DEFAULT };
        blend.targets[0].write_mask = WriteMask::COLOR;
        cell(&device, 4, |pass| fading.clone().draw(pass, &State { blend, ..State::DEFAULT }))
    };
    sheet(
        3,
        counts.into_iter().chain([
            blend(true, !0),
            blend(false, 0b0001),
            blend(false, 0b1011),
            blend(false, !0),
        ]),
    )
}
