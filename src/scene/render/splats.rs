//! Draws Gaussian splats: projected to ellipses, sorted, and blended into a layer of their own.
//!
//! They were fitted by blending sRGB-encoded colours, many faint ones to a pixel. So the layer is made of
//! floats, and is decoded only when it is laid over the picture.

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;

use super::eye::{Eye, InstanceTransform};
use super::inspect::srgb_to_linear;
use super::list::{DrawList, ordered};
use crate::error::Result;
use crate::linear_to_srgb;
use crate::prelude::*;
use crate::scene::Mesh;
use crate::scene::geometry::harmonics;

/// The variance in pixels that the fitting adds to each ellipse, so that none falls between pixels.
const BLUR: f32 = 0.3;
/// Where a splat is fainter than this, it ends.
const LEAST_ALPHA: f32 = 1.0 / 255.0;
/// Where it is less opaque than this, it is no surface in the data maps.
const SURFACE_ALPHA: f32 = 0.25;
/// Fewer splats than this are not worth another thread's time.
const SPLATS_PER_TASK: usize = 4096;
/// The splats in one draw.
const BATCH: usize = 1 << 14;

/// A splat on the screen.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Ellipse {
    /// In normalized device coordinates, and then the depth in eye space.
    center: Vec4,
    /// The two half axes of the rectangle around it.
    axes: Vec4,
    color: Vec4,
    /// Their length, in standard deviations.
    radius: f32,
    id: f32,
    padding: [f32; 2],
}

/// A view's splats, from far to near.
pub(super) struct Splats {
    ellipses: Vec<Ellipse>,
    indices: IndexBuffer,
}

impl Splats {
    pub fn new(list: &DrawList<'_>, eye: &Eye) -> Self {
        let mut seen = Vec::new();
        for entry in list.groups.iter().filter(|group| list.has_splats(group.start)).flat_map(Clone::clone) {
            let instance = list.instance(entry);
            let projector = Projector::new(&instance.mesh, &list.transforms[entry], instance.number, eye);
            let splats = (0..instance.mesh.positions().len()).into_par_iter().with_min_len(SPLATS_PER_TASK);
            seen.par_extend(splats.filter_map(|index| projector.project(index)));
        }
        let mut order: Vec<(i32, u32)> =
            seen.iter().zip(0..).map(|(ellipse, index)| (!ordered(ellipse.center.w), index)).collect();
        order.par_sort_unstable();
        let quads =
            (0..seen.len().min(BATCH) as u32).flat_map(|quad| [0, 1, 2, 2, 1, 3].map(|at| quad * 4 + at));
        let ellipses = order.par_iter().with_min_len(SPLATS_PER_TASK).map(|&(_, index)| seen[index as usize]);
        Self { ellipses: ellipses.collect(), indices: Vec::from_iter(quads).into() }
    }

    /// Blends them in encoded colours, multiplied by alpha.
    pub fn blend<'a>(&'a self, pass: &mut Pass<'a>) -> Result<()> {
        self.draw(
            pass,
            &State::DEFAULT.with_depth(Compare::LessEqual, false).with_blend(Blend::ALPHA),
            SplatColor,
        )
    }

    /// Draws their cores as surfaces that face the camera.
    pub fn draw_data<'a>(&'a self, pass: &mut Pass<'a>) -> Result<()> {
        self.draw(pass, &State::DEFAULT, SplatData)
    }

    fn draw<'a, S: Shader + 'a>(
        &'a self,
        pass: &mut Pass<'a>,
        state: &State,
        shader: impl Fn(&'a [Ellipse]) -> S,
    ) -> Result<()> {
        let state = state.with_cull(CullMode::None);
        self.ellipses.chunks(BATCH).try_for_each(|batch| {
            pass.draw(shader(batch), Draw::indexed(&self.indices).range(0..batch.len() * 6).state(&state))
        })
    }
}

/// What the splats of one instance share.
struct Projector<'a> {
    mesh: &'a Mesh,
    eye_from_mesh: Mat3,
    translation: Vec3,
    /// The camera among the mesh's positions, or with w = 0 the direction to it.
    camera: Vec4,
    lens: [Vec4; 2],
    half_size: Vec2,
    id: f32,
}

impl<'a> Projector<'a> {
    fn new(mesh: &'a Mesh, transform: &InstanceTransform, number: usize, eye: &Eye) -> Self {
        let (matrix, inverse) = (transform.matrix(), transform.matrix().inverse());
        let has_perspective = eye.view.camera.has_perspective();
        Self {
            mesh,
            eye_from_mesh: matrix.matrix3.as_mat3(),
            translation: matrix.translation.as_vec3(),
            camera: if has_perspective {
                inverse.translation.extend(1.0)
            } else {
                (-inverse.z_axis).extend(0.0)
            }
            .as_vec4(),
            lens: [eye.lens.scale.as_vec4(), eye.lens.offset.as_vec4()],
            half_size: Vec2::from(eye.size.map(|pixels| pixels as f32 / 2.0)),
            id: (number + 1) as f32,
        }
    }

    /// Zwicker et al.'s EWA splatting: the projection is taken as affine about the splat's centre.
    fn project(&self, index: usize) -> Option<Ellipse> {
        let splat = self.mesh.splats()[index];
        let position = self.mesh.positions()[index];
        let [scale, offset] = self.lens;
        let point = self.eye_from_mesh * position + self.translation;
        let clip = point.extend(point.z) * scale + offset;
        let (center, opacity) = (clip.truncate() / clip.w, splat.color.w.min(0.99));
        if !(clip.w > 0.0 && (0.0..=1.0).contains(&center.z) && opacity > LEAST_ALPHA) {
            return None;
        }
        // Far beside the view, the approximation would smear a splat across it.
        let slant = center.truncate().clamp(Vec2::splat(-1.3), Vec2::splat(1.3)) * scale.w;
        let axes = (self.eye_from_mesh * splat.axes).transpose();
        let across = (axes.x_axis * scale.x - axes.z_axis * slant.x) * (self.half_size.x / clip.w);
        let up = (axes.y_axis * scale.y - axes.z_axis * slant.y) * (self.half_size.y / clip.w);

        // The eigenvalues and eigenvectors of the covariance in pixels.
        let xx = across.dot(across) + BLUR;
        let xy = across.dot(up);
        let yy = up.dot(up) + BLUR;
        let (mean, spread) = ((xx + yy) / 2.0, vec2((xx - yy) / 2.0, xy).length());
        let major = if xx > yy { vec2(mean + spread - yy, xy) } else { vec2(xy, mean + spread - xx) };
        let (major, radius) = (major.normalize_or(Vec2::X), (2.0 * libm::logf(opacity / LEAST_ALPHA)).sqrt());
        let long = major * ((mean + spread).sqrt() * radius) / self.half_size;
        let short = major.perp() * ((mean - spread).max(BLUR).sqrt() * radius) / self.half_size;
        if !(center.truncate().abs() - long.abs() - short.abs()).cmplt(Vec2::ONE).all() {
            return None;
        }

        let basis = harmonics((position * self.camera.w - self.camera.truncate()).normalize_or_zero());
        let terms = self
            .mesh
            .harmonics()
            .iter()
            .zip(basis)
            .filter_map(|(list, weight)| Some(*list.get(index)? * weight));
        let color = terms.fold(splat.color.truncate(), |sum, term| sum + term);
        Some(Ellipse {
            center: center.extend(point.z),
            axes: vec4(long.x, long.y, short.x, short.y),
            color: color.max(Vec3::ZERO).extend(opacity),
            radius,
            id: self.id,
            padding: [0.0; 2],
        })
    }
}

struct SplatColor<'a>(&'a [Ellipse]);
struct SplatData<'a>(&'a [Ellipse]);
/// Lays the blended splats over a picture.
pub(super) struct Composite<'a> {
    layer: &'a Texture,
    is_srgb: bool,
    /// Linear, and multiplied by alpha.
    background: Vec4,
    encoded_background: Vec3,
}

impl<'a> Composite<'a> {
    pub fn new(layer: &'a Texture, is_srgb: bool, background: Vec4) -> Self {
        let (color, alpha) = (background.truncate(), background.w);
        Self {
            layer,
            is_srgb,
            background: (color * alpha).extend(alpha),
            encoded_background: color.map(linear_to_srgb),
        }
    }
}

shader!(
    /// A corner's clip position, and its offset from the centre in standard deviations.
    fn corner<L: Lanes>(ellipses: &[Ellipse], vertex: &Vertex<L>) -> (Float4<L>, Float2<L>) {
        let (index, id) = (vertex.id() >> 2, vertex.id());
        let signs = float2((id & 1).to_float(), ((id >> 1) & 1).to_float()) * 2.0 - 1.0;
        let center = ellipses.field(|ellipse| &ellipse.center).at(index);
        let axes = ellipses.field(|ellipse| &ellipse.axes).at(index);
        let position = center.xy() + axes.xy() * signs.x + axes.zw() * signs.y;
        (position.extend(center.z).extend(1.0), signs * ellipses.field(|ellipse| &ellipse.radius).at(index))
    }

    fn gaussian<L: Lanes>(offset: Float2<L>) -> Float<L> {
        (offset.dot(offset) * (-0.5 * std::f32::consts::LOG2_E)).exp2()
    }

    impl Shader for SplatColor<'_> {
        type Varyings<L: Lanes> = (NoPerspective<Float2<L>>, Flat<Float4<L>>);

        fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> (Float4<L>, Self::Varyings<L>) {
            let (position, offset) = corner(self.0, vertex);
            (position, (NoPerspective(offset), Flat(self.0.field(|ellipse| &ellipse.color).at(vertex.id() >> 2))))
        }

        fn pixel<L: Lanes>(&self, _: &Pixel<L>, (offset, color): Self::Varyings<L>) -> Float4<L> {
            let alpha = color.0.w * gaussian(offset.0);
            color.0.xyz().extend(alpha.lt(LEAST_ALPHA).select(Float::splat(0.0), alpha))
        }
    }

    impl Shader for SplatData<'_> {
        type Varyings<L: Lanes> = (NoPerspective<Float2<L>>, Flat<Float3<L>>);

        fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> (Float4<L>, Self::Varyings<L>) {
            let ((position, offset), index) = (corner(self.0, vertex), vertex.id() >> 2);
            let depth = self.0.field(|ellipse| &ellipse.center).at(index).w;
            let opacity = self.0.field(|ellipse| &ellipse.color).at(index).w;
            (position, (NoPerspective(offset), Flat(float3(depth, self.0.field(|ellipse| &ellipse.id).at(index), opacity))))
        }

        fn pixel<L: Lanes>(&self, pixel: &Pixel<L>, (offset, splat): Self::Varyings<L>) -> (Float<L>, Int<L>, Float4<L>) {
            pixel.discard_if((splat.0.z * gaussian(offset.0)).lt(SURFACE_ALPHA));
            (splat.0.x, splat.0.y.to_int(), Float4::splat(Vec4::NEG_Z))
        }
    }

    impl Shader for Composite<'_> {
        type Varyings<L: Lanes> = ();

        fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> (Float4<L>, ()) {
            (vertex.read([vec2(-1.0, -1.0), vec2(-1.0, 3.0), vec2(3.0, -1.0)]).extend(0.0).extend(1.0), ())
        }

        fn pixel<L: Lanes>(&self, pixel: &Pixel<L>, _: ()) -> Float4<L> {
            let texel = self.layer.load(pixel.position().x.to_int(), pixel.position().y.to_int(), 0, 0);
            if !self.is_srgb {
                return texel;
            }
            // They blend with the background as they do with each other. The result is then given as a colour
            // and the least alpha that lead to it in linear light.
            let (behind, rest) = (self.background.truncate(), (1.0 - texel.w) * self.background.w);
            let mixed = (texel.xyz() + self.encoded_background * rest) / (texel.w + rest).max(1e-6);
            let mixed = srgb_to_linear(mixed.saturate()) * (texel.w + rest);
            let shown = ((mixed + 1e-6) / (behind + 1e-6)).min_element().min(1.0 - texel.w);
            texel.w.gt(0.0).select((mixed - behind * shown).extend(1.0 - shown), Float4::splat(0.0))
        }
    }
);
