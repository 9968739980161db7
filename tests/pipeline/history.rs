//! A pixel's history, a pass's statistics, and its timings.

use proptest::prelude::any;
use rastrum::prelude::*;
use rastrum::{Call as _, Statistics, Touch};

use crate::support::strategies::{Recipe, scene};
use crate::support::{Call, Noise, Scene, WHOLE_SCREEN, check};

#[test]
fn it_ends_on_the_rendered_pixel() {
    let (device, recipe) =
        (Device::new(), Recipe { leaves_depth_range: true, is_textured: true, ..Recipe::MIXED });
    let written = std::cell::Cell::new(0);
    check(150, (scene(recipe), any::<u64>()), |(scene, seed)| {
        let (scene, mut noise) = (Scene { resolves: true, ..scene.clone() }, Noise(*seed));
        let (mut plain, mut asked) = (scene.targets(), scene.targets());
        scene.with_pass(&device, &mut plain, &scene.calls, true, |pass| pass.run().unwrap());
        let bytes = plain[0].to_bytes().unwrap();
        let texels: Vec<_> = bytes.chunks(scene.color_format.texel_bytes()).collect();
        // Mostly pixels that differ from the first, and so were drawn.
        let drawn: Vec<_> = (0..texels.len()).filter(|&at| at == 0 || texels[at] != texels[0]).collect();
        let places = [
            noise.bits() as usize % texels.len(),
            noise.pick(&drawn),
            noise.pick(&drawn),
            noise.pick(&drawn),
        ];
        let histories = scene.with_pass(&device, &mut asked, &scene.calls, true, |mut pass| {
            let histories = places
                .map(|at| pass.history([at as u32 % scene.size[0], at as u32 / scene.size[0]]).unwrap());
            pass.run().unwrap();
            histories
        });
        for (at, history) in places.into_iter().zip(histories) {
            let mut color = &history.first;
            for touch in &history.touches {
                if touch.before != *color || touch.fate != Fate::Written && touch.after != *color {
                    return Err(format!("pixel {at} jumps:\n{history}"));
                }
                color = &touch.after;
                written.set(written.get() + u32::from(touch.fate == Fate::Written));
            }
            if *color != history.last || history.last[0].bytes != texels[at] {
                return Err(format!("pixel {at} is {:?}:\n{history}", texels[at]));
            }
        }
        (asked[0].to_bytes().unwrap() == bytes).then_some(()).ok_or("asking changed the picture".into())
    });
    assert!(written.get() > 300, "only {} primitives were written", written.get());
}

fn cover(depth: f32, color: Vec4, change: impl FnOnce(&mut State)) -> Call {
    let mut call = Call::triangles(&WHOLE_SCREEN.map(|corner| corner.with_z(depth)), color);
    change(&mut call.state);
    call
}

fn with_pass<T>(calls: Vec<Call>, finish: impl FnOnce(Pass<'_>) -> T) -> T {
    let scene = Scene { clear_stencil: 3, ..Scene::new([8, 8], 1, calls) };
    scene.with_pass(&Device::new(), &mut scene.targets(), &scene.calls, true, finish)
}

#[test]
fn each_fate_is_told_with_its_values() {
    let beside = Call::triangles(
        &[vec4(0.5, 0.5, 0.1, 1.0), vec4(0.5, 1.0, 0.1, 1.0), vec4(1.0, 0.5, 0.1, 1.0)],
        Vec4::ONE,
    );
    let calls = vec![
        cover(0.5, vec4(1.0, 0.0, 0.0, 1.0), |_| {}),
        beside,
        cover(-0.5, Vec4::ONE, |_| {}),
        cover(0.25, Vec4::ONE, |state| state.rasterizer.cull_mode = CullMode::Front),
        cover(0.25, Vec4::ONE, |state| state.scissor = Some(Rect { left: 4, top: 0, right: 8, bottom: 8 })),
        cover(0.25, Vec4::ONE, |state| state.blend.sample_mask = 0),
        cover(0.75, Vec4::ONE, |_| {}),
        cover(0.75, Vec4::ONE, |state| {
            let tests = &mut state.depth_stencil;
            (tests.stencil_enable, tests.stencil_ref, tests.front_face.func) = (true, 5, Compare::Equal);
        }),
        cover(0.25, vec4(0.0, 0.0, 1.0, 0.5), |state| *state = state.with_blend(Blend::ALPHA)),
    ];
    let history = with_pass(calls, |mut pass| pass.history([2, 5]).unwrap());
    let expected = [
        (0, Fate::Written),
        (2, Fate::Clipped),
        (3, Fate::Culled { normal_dot_view: -256.0 }),
        (4, Fate::Scissored),
        (5, Fate::Masked),
        (6, Fate::FailedDepth { incoming: 0.75, stored: 0.5 }),
        (7, Fate::FailedStencil { reference: 5, stored: 3 }),
        (8, Fate::Written),
    ];
    assert_eq!(history.touches.iter().map(|touch| (touch.draw, touch.fate)).collect::<Vec<_>>(), expected);
    let last = &history.touches[7];
    assert_eq!(
        (last.corners[1].clip, last.corners[1].screen),
        (vec4(-1.0, 3.0, 0.25, 1.0), Some(vec3(0.0, -8.0, 0.25)))
    );
    let colors = [last.shaded.colors[0], last.before[0].color, last.after[0].color];
    assert_eq!(colors, [vec4(0.0, 0.0, 1.0, 0.5), vec4(1.0, 0.0, 0.0, 1.0), vec4(0.5, 0.0, 0.5, 1.0)]);
}

struct Talkative;

shader!(
    impl Shader for Talkative {
        type Varyings<L: Lanes> = Int<L>;

        fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> (Float4<L>, Int<L>) {
            (vertex.read(WHOLE_SCREEN), vertex.instance_id())
        }

        fn pixel<L: Lanes>(&self, pixel: &Pixel<L>, instance: Int<L>) -> Float4<L> {
            pixel.log("place", (pixel.position().xy(), instance));
            when!(pixel, pixel.position().x.gt(3.0), (), { pixel.log("right", Bool::splat(true)) });
            pixel.discard_if(instance.eq(6));
            Float4::splat(1.0)
        }
    }
);

#[test]
fn a_shader_logs_at_that_pixel() {
    with_pass(Vec::new(), |mut pass| {
        pass.draw(Talkative, Draw::vertices(0..3).instances(6..8).label("talk")).unwrap();
        let mut told = |pixel| {
            let lines = |touch: Touch| {
                let logs: Vec<_> = touch
                    .shaded
                    .logs
                    .iter()
                    .map(|logged| format!("{} {:?}", logged.name, logged.values))
                    .collect();
                format!("{} {} {}: {}", touch.label, touch.instance, touch.fate, logs.join(", "))
            };
            pass.history(pixel).unwrap().touches.into_iter().map(lines).collect::<Vec<_>>()
        };
        assert_eq!(
            told([2, 1]),
            [
                "talk 6 discarded by the shader: place [2.5, 1.5, 6.0]",
                "talk 7 written: place [2.5, 1.5, 7.0]"
            ]
        );
        assert_eq!(told([3, 1])[1], "talk 7 written: place [3.5, 1.5, 7.0], right [1.0]");
        assert!(pass.history([8, 0]).unwrap_err().to_string().contains("the pixel's x is 8"));
    });
}

#[test]
fn its_functions_can_be_called_on_plain_values() {
    let (position, instance) = Talkative.call_vertex(2, 6).unwrap();
    assert_eq!((position, instance.get()), (WHOLE_SCREEN[2], 6));
    let shaded = Talkative.call_pixel(vec4(9.5, 0.5, 0.0, 1.0), instance).unwrap();
    assert_eq!((shaded.colors, shaded.is_discarded, shaded.logs.len()), (vec![Vec4::ONE], true, 2));
    assert!(Talkative.call_vertex(3, 0).is_err());
}

#[test]
fn statistics_count_each_stage() {
    let corners = |points: [[f32; 3]; 3]| points.map(|point| Vec3::from(point).extend(1.0));
    let triangles = [
        // Half of the target, less its diagonal; the same turned round; one beside it; one behind the near plane.
        corners([[-1.0, -1.0, 0.5], [-1.0, 1.0, 0.5], [1.0, -1.0, 0.5]]),
        corners([[-1.0, -1.0, 0.5], [1.0, -1.0, 0.5], [-1.0, 1.0, 0.5]]),
        corners([[2.0, -1.0, 0.5], [2.0, 1.0, 0.5], [3.0, -1.0, 0.5]]),
        corners([[-1.0, -1.0, -0.5], [-1.0, 1.0, -0.5], [1.0, -1.0, -0.5]]),
    ];
    let first = Call { state: State::DEFAULT, ..Call::triangles(triangles.as_flattened(), Vec4::ONE) };
    let all = with_pass(vec![first, cover(0.75, Vec4::ONE, |_| {})], |mut pass| pass.statistics().unwrap());
    let expected = [
        "12 vertices; 4 primitives: 2 clipped, 1 culled, 1 rasterized; 28 of 28 samples passed",
        "3 vertices; 1 primitives: 0 clipped, 0 culled, 1 rasterized; 36 of 64 samples passed",
    ];
    assert_eq!(all.iter().map(Statistics::to_string).collect::<Vec<_>>(), expected);
}

#[test]
fn a_timed_pass_draws_and_charges_each_stage() {
    let scene = Scene::new([8, 8], 1, vec![cover(0.5, Vec4::ONE, |_| {})]);
    let mut targets = scene.targets();
    let timings =
        scene.with_pass(&Device::new(), &mut targets, &scene.calls, true, |pass| pass.run_timed().unwrap());
    let stages = [timings.geometry, timings.binning, timings.raster, timings.shading, timings.memory];
    // So small a pass stays on one thread.
    assert!(
        !stages.iter().sum::<std::time::Duration>().is_zero()
            && stages.iter().sum::<std::time::Duration>() <= timings.total
    );
    assert_eq!(targets[0].to_colors().unwrap(), [Vec4::ONE; 64]);
}

#[test]
fn restarts_are_not_counted_as_primitives() {
    let mut call = cover(0.5, Vec4::ONE, |_| {});
    (call.topology, call.range) = (Topology::TriangleStrip, 0..7);
    call.indices = Some(vec![0, 1, 2, crate::support::RESTART, 0, 1, 2]);
    let history = with_pass(vec![call], |mut pass| pass.history([3, 3]).unwrap());
    assert_eq!(Vec::from_iter(history.touches.iter().map(|touch| touch.primitive)), [0, 1]);
}
