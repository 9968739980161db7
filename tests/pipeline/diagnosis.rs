//! Each classic mistake gets its own sentence.

use rastrum::glam::camera::{lh, rh};
use rastrum::prelude::*;

/// A triangle in front of a camera, and all that goes into drawing it.
#[derive(Clone)]
struct Attempt {
    projection: Mat4,
    view: Mat4,
    model: Mat4,
    join: fn([Mat4; 3]) -> Mat4,
    corners: [Vec3; 3],
    w: f32,
    alpha: f32,
    cutoff: f32,
    count: usize,
    state: State,
    clear_depth: f32,
}

impl Default for Attempt {
    fn default() -> Self {
        Self {
            projection: lh::proj::directx::perspective(1.0, 1.0, 0.1, 100.0),
            view: lh::view::look_at_mat4(vec3(3.0, 2.0, -5.0), vec3(0.0, 1.0, 0.0), Vec3::Y),
            model: Mat4::from_translation(vec3(0.0, 1.0, 0.0)),
            join: |[projection, view, model]| projection * view * model,
            corners: [vec3(-1.0, -1.0, 0.0), vec3(0.0, 1.0, 0.0), vec3(1.0, -1.0, 0.0)],
            w: 1.0,
            alpha: 1.0,
            cutoff: 0.0,
            count: 3,
            state: State::DEFAULT,
            clear_depth: 1.0,
        }
    }
}

shader!(
    impl Shader for Attempt {
        type Varyings<L: Lanes> = ();

        fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> (Float4<L>, ()) {
            ((self.join)([self.projection, self.view, self.model]) * vertex.read(self.corners).extend(self.w), ())
        }

        fn pixel<L: Lanes>(&self, pixel: &Pixel<L>, (): ()) -> Float4<L> {
            pixel.discard_if(Float::splat(self.alpha).lt(self.cutoff));
            Float3::splat(1.0).extend(self.alpha)
        }
    }
);

fn cause(mistake: fn(&mut Attempt)) -> Option<Cause> {
    let (device, mut attempt, mut pixels) = (Device::new(), Attempt::default(), [0; 32 * 32 * 4]);
    mistake(&mut attempt);
    let attachments = Attachments::new().color(Target::rgba8(&mut pixels, 32, 32), Load::Clear(Vec4::ZERO));
    let mut pass = device
        .pass(attachments.depth(Target::transient(Format::Depth24Stencil8), Load::Clear(attempt.clear_depth)))
        .unwrap();
    pass.draw(&attempt, Draw::vertices(0..attempt.count).state(&attempt.state)).unwrap();
    let cause = pass.statistics().unwrap()[0].cause;
    pass.run().unwrap();
    assert_eq!(
        cause.is_some(),
        pixels.iter().all(|&byte| byte == 0),
        "{cause:?} is not what the picture says"
    );
    cause
}

macro_rules! mistakes {
    ($($name:ident: |$attempt:ident| $mistake:expr => $cause:ident, $words:literal;)*) => {$(
        #[test]
        fn $name() {
            assert_eq!(cause(|$attempt| $mistake), Some(Cause::$cause));
            assert!(Cause::$cause.to_string().contains($words));
        }
    )*};
}

mistakes! {
    reversed_winding: |it| it.corners.swap(0, 1) => Winding, "winding";
    behind_the_camera: |it| it.model = Mat4::from_translation(vec3(6.0, 3.0, -10.0)) => BehindCamera, "behind the camera";
    right_handed_projection: |it| it.projection = rh::proj::opengl::perspective(1.0, 1.0, 0.1, 100.0) => BehindCamera, "right-handed";
    past_the_far_plane: |it| it.projection = lh::proj::directx::perspective(1.0, 1.0, 0.1, 3.0) => PastFarPlane, "far plane";
    before_the_near_plane: |it| it.projection = lh::proj::directx::perspective(1.0, 1.0, 30.0, 100.0) => BeforeNearPlane, "near plane";
    beside_the_view: |it| it.model = Mat4::from_translation(vec3(0.0, 9.0, 0.0)) => OutsideView, "outside the view";
    transposed_matrix: |it| *it = Attempt { view: lh::view::look_at_mat4(vec3(3.0, 2.0, 5.0), Vec3::Y, Vec3::Y), join: |[p, v, m]| (p * v * m).transpose(), ..it.clone() } => TransposedMatrix, "transposed";
    wrong_order: |it| it.join = |[p, v, m]| m * v * p => WrongOrder, "wrong order";
    zero_scale: |it| it.model = Mat4::from_scale(Vec3::ZERO) => ZeroScale, "scale of zero";
    tiny_scale: |it| it.model = Mat4::from_scale(Vec3::splat(1e-3)) => CoversNoSample, "too small";
    zero_w: |it| (it.view, it.w) = (Mat4::from_translation(Vec3::Z * 5.0), 0.0) => ZeroW, "w of 0";
    opengl_orthographic: |it| it.projection = lh::proj::opengl::orthographic(-2.0, 2.0, -2.0, 2.0, 0.1, 100.0) => OpenGlDepth, "OpenGL";
    opengl_perspective: |it| it.projection = lh::proj::opengl::perspective(1.0, 1.0, 4.0, 100.0) => OpenGlDepth, "OpenGL";
    depth_cleared_to_zero: |it| it.clear_depth = 0.0 => DepthClear, "cleared";
    hidden: |it| it.clear_depth = 0.5 => FailsDepth, "depth test";
    stencil: |it| (it.state.depth_stencil.stencil_enable, it.state.depth_stencil.front_face.func) = (true, Compare::NotEqual) => FailsStencil, "stencil";
    empty_viewport: |it| it.state.viewport = Some(Viewport::new(0.0, 0.0, 0.0, 0.0)) => EmptyViewport, "viewport has no";
    empty_scissor: |it| it.state.scissor = Some(Rect { left: 0, top: 0, right: 0, bottom: 0 }) => EmptyScissor, "scissor rectangle is empty";
    distant_scissor: |it| it.state.scissor = Some(Rect { left: 0, top: 0, right: 2, bottom: 2 }) => Scissored, "outside its scissor";
    zero_write_mask: |it| it.state.blend.targets[0].write_mask = WriteMask::NONE => ZeroWriteMask, "write mask";
    zero_sample_mask: |it| it.state.blend.sample_mask = 0 => SampleMask, "sample mask";
    zero_alpha: |it| (it.state, it.alpha) = (it.state.with_blend(Blend::ALPHA), 0.0) => ZeroAlpha, "alpha is zero";
    discarded: |it| it.cutoff = 2.0 => Discarded, "discards";
    nan_positions: |it| it.corners[0] = Vec3::ZERO / Vec3::ZERO.length() => NotFinite, "NaN";
    too_few_vertices: |it| it.count = 2 => NoPrimitives, "too few vertices";
}

#[test]
fn a_draw_that_shows_has_no_cause() {
    assert_eq!(cause(|_| {}), None);
    assert_eq!(
        cause(|it| (it.projection, it.clear_depth, it.state) = (
            lh::proj::directx::perspective_infinite_reverse(1.0, 1.0, 0.1),
            0.0,
            it.state.with_depth(Compare::Greater, true)
        )),
        None
    );
}
