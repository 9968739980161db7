//! Textured quads, batched into as few draws as their order allows.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use bytemuck::{Pod, Zeroable};
use glam::{Affine2, DAffine3, Mat4, Vec2, Vec3, Vec4, vec2, vec4};

use crate::error::Result;
use crate::prelude::*;

static WHITE: LazyLock<Arc<Texture>> = LazyLock::new(|| {
    Arc::new(Texture::from_colors(Format::Rgba8, (1, 1), &[Vec4::ONE]).expect("the size is allowed"))
});

/// A rectangle of a texture, as many units across as it has texels.
#[derive(Clone, Debug)]
pub struct Sprite {
    /// The texture or atlas.
    pub texture: Arc<Texture>,
    /// The left, top, width and height of the part that is shown, in texels.
    pub rectangle: [u32; 4],
    /// Multiplies the texels.
    pub tint: Vec4,
    /// The point that it is placed by and turns about: (0, 0) is its top left, (1, 1) its bottom right.
    pub pivot: Vec2,
    /// Higher layers lie over lower ones. Within a layer, later sprites lie over earlier ones.
    pub layer: i32,
    /// Usually [`Blend::ALPHA`] or [`Blend::ADDITIVE`].
    pub blend: Blend,
    /// The filter.
    pub sampler: Sampler,
}

impl Sprite {
    /// The whole texture, centred, filtered and alpha-blended.
    pub fn new(texture: impl Into<Arc<Texture>>) -> Self {
        let texture = texture.into();
        Self {
            rectangle: [0, 0, texture.width(), texture.height()],
            texture,
            tint: Vec4::ONE,
            pivot: Vec2::splat(0.5),
            layer: 0,
            blend: Blend::ALPHA,
            sampler: Sampler::TRILINEAR.with_address(AddressMode::Clamp),
        }
    }

    /// A rectangle of one colour, centred and alpha-blended.
    pub fn solid(width: u32, height: u32, tint: Vec4) -> Self {
        let sampler = Sampler::POINT.with_address(AddressMode::Clamp);
        Self { rectangle: [0, 0, width, height], tint, sampler, ..Self::new(WHITE.clone()) }
    }
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct SpriteVertex {
    tint: Vec4,
    position: Vec3,
    uv: Vec2,
    padding: [f32; 3],
}

/// Consecutive sprites that can share a draw.
#[derive(Clone, Debug)]
struct SpriteBatch {
    first: Sprite,
    quads: Range<usize>,
}

/// A list of placed sprites. Those that share a texture, blend, sampler and layer with the one
/// before are drawn together.
#[derive(Clone, Debug, Default)]
pub struct Sprites {
    corners: Vec<SpriteVertex>,
    /// Two triangles for each quad that there has ever been.
    indices: Vec<u32>,
    runs: Vec<SpriteBatch>,
}

impl Sprites {
    /// An empty list.
    pub fn new() -> Self {
        Self::default()
    }

    /// Empties it, and keeps its memory.
    pub fn clear(&mut self) {
        self.corners.clear();
        self.runs.clear();
    }

    /// Adds a sprite with its pivot at `position`, in pixels from the top left, turned clockwise by
    /// `angle` radians.
    pub fn add(&mut self, sprite: &Sprite, position: Vec2, angle: f32, scale: f32) {
        let (sine, cosine) = libm::sincosf(angle);
        let across = vec2(cosine, sine) * scale;
        self.add_transformed(sprite, Affine2::from_cols(across, across.perp(), position));
    }

    /// Adds a sprite, given the matrix from its texels, measured from the pivot, to pixels.
    pub fn add_transformed(&mut self, sprite: &Sprite, matrix: Affine2) {
        self.push(sprite, [matrix.x_axis, matrix.y_axis, matrix.translation].map(|axis| axis.extend(0.0)));
    }

    /// Adds a sprite that stands upright in an object's xy plane.
    pub(super) fn add_in_space(&mut self, sprite: &Sprite, matrix: DAffine3) {
        self.push(sprite, [matrix.x_axis, -matrix.y_axis, matrix.translation].map(|axis| axis.as_vec3()));
    }

    fn push(&mut self, sprite: &Sprite, [across, down, pivot]: [Vec3; 3]) {
        let [left, top, width, height] = sprite.rectangle.map(|texels| texels as f32);
        let (size, quad) = (vec2(width, height), self.corners.len() / 4);
        let whole = vec2(sprite.texture.width() as f32, sprite.texture.height() as f32);
        self.corners.extend([Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y].map(|corner| {
            let (offset, uv) = ((corner - sprite.pivot) * size, (vec2(left, top) + corner * size) / whole);
            SpriteVertex {
                tint: sprite.tint,
                position: pivot + across * offset.x + down * offset.y,
                uv,
                padding: [0.0; 3],
            }
        }));
        if self.indices.len() == quad * 6 {
            self.indices.extend([0, 1, 2, 0, 2, 3].map(|corner| quad as u32 * 4 + corner));
        }
        let joins = |SpriteBatch { first, .. }: &SpriteBatch| {
            Arc::ptr_eq(&first.texture, &sprite.texture)
                && (first.layer, first.blend, first.sampler) == (sprite.layer, sprite.blend, sprite.sampler)
        };
        match self.runs.last_mut() {
            Some(run) if joins(run) => run.quads.end += 1,
            _ => self.runs.push(SpriteBatch { first: sprite.clone(), quads: quad..quad + 1 }),
        }
    }

    /// Draws them over what the pass has so far, with no depth test.
    pub fn draw<'a>(&'a self, pass: &mut Pass<'a>) -> Result<()> {
        let [width, height] = pass.size().map(|pixels| pixels as f32);
        let (across, down) = (Vec4::X * (2.0 / width), Vec4::Y * (-2.0 / height));
        self.draw_through(pass, Mat4::from_cols(across, down, Vec4::ZERO, vec4(-1.0, 1.0, 0.0, 1.0)))
    }

    pub(super) fn draw_through<'a>(&'a self, pass: &mut Pass<'a>, to_clip: Mat4) -> Result<()> {
        let mut runs: Vec<&SpriteBatch> = self.runs.iter().collect();
        runs.sort_by_key(|run| run.first.layer);
        for SpriteBatch { first, quads } in runs {
            let state = State::DEFAULT
                .with_cull(CullMode::None)
                .with_depth(Compare::Always, false)
                .with_blend(first.blend);
            let corners = &self.corners[quads.start * 4..quads.end * 4];
            let is_tinted = corners.iter().step_by(4).any(|corner| corner.tint != Vec4::ONE);
            let shader = Quads { corners, to_clip, sprite: first, is_tinted };
            pass.draw(
                shader,
                Draw::indexed(&self.indices[..quads.len() * 6]).state(&state).label("sprites"),
            )?;
        }
        Ok(())
    }
}

struct Quads<'a> {
    corners: &'a [SpriteVertex],
    to_clip: Mat4,
    sprite: &'a Sprite,
    is_tinted: bool,
}

shader!(
    impl Shader for Quads<'_> {
        type Varyings<L: Lanes> = (Float2<L>, Option<Flat<Float4<L>>>);

        fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> (Float4<L>, Self::Varyings<L>) {
            let position = vertex.read(self.corners.field(|corner| &corner.position));
            let uv = vertex.read(self.corners.field(|corner| &corner.uv));
            let tint = if self.is_tinted { Some(Flat(vertex.read(self.corners.field(|corner| &corner.tint)))) } else { None };
            (self.to_clip * position.extend(1.0), (uv, tint))
        }

        fn pixel<L: Lanes>(&self, _: &Pixel<L>, (uv, tint): Self::Varyings<L>) -> Float4<L> {
            let color = self.sprite.texture.sample(&self.sprite.sampler, uv);
            if let Some(Flat(tint)) = tint { color * tint } else { color }
        }
    }
);
