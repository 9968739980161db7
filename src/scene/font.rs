//! Text from an 8x8 bitmap font, for scores and overlays.

use std::sync::{Arc, LazyLock};

use font8x8::legacy::BASIC_LEGACY;
use glam::{Affine2, Vec2, Vec4, vec2};

use super::{Sprite, Sprites};
use crate::{AddressMode, Format, Sampler, Texture};

/// A glyph's cell in the atlas: one texel of margin on each side keeps its neighbours out.
const CELL: u32 = 10;

static ATLAS: LazyLock<Arc<Texture>> = LazyLock::new(|| {
    let texel = |x: u32, y: u32| {
        let row = BASIC_LEGACY[(x / CELL) as usize].get((y as usize).wrapping_sub(1));
        Vec4::ONE.with_w(f32::from((u16::from(*row.unwrap_or(&0)) << 1) >> (x % CELL) & 1))
    };
    Arc::new(Texture::from_fn(Format::Rgba8, CELL * 128, CELL, texel).expect("the size is allowed"))
});

impl Sprites {
    /// The pixels from one character to the next and from one line to the next, at a scale of 1.
    pub const CHARACTER_SIZE: Vec2 = vec2(8.0, 10.0);

    /// The width and height that [`Self::text`] takes up, in pixels.
    pub fn text_size(text: &str, scale: f32) -> Vec2 {
        let columns = text.lines().map(|line| line.chars().count()).max().unwrap_or(0);
        vec2(columns as f32, text.lines().count() as f32) * Self::CHARACTER_SIZE * scale
    }

    /// Adds lines of text with their top left at `position`, over all other sprites. Characters
    /// outside ASCII show as `?`.
    pub fn text(&mut self, text: &str, position: Vec2, scale: f32, color: Vec4) {
        let sampler = Sampler::POINT.with_address(AddressMode::Clamp);
        let mut glyph =
            Sprite { sampler, tint: color, pivot: Vec2::ZERO, layer: i32::MAX, ..Sprite::new(ATLAS.clone()) };
        for (row, line) in text.lines().enumerate() {
            for (column, character) in line.chars().enumerate().filter(|&(_, character)| character != ' ') {
                let code = if character.is_ascii_graphic() { character } else { '?' };
                glyph.rectangle = [u32::from(code) * CELL + 1, 1, 8, 8];
                let corner = position + vec2(column as f32, row as f32) * Self::CHARACTER_SIZE * scale;
                self.add_transformed(&glyph, Affine2::from_cols(Vec2::X * scale, Vec2::Y * scale, corner));
            }
        }
    }
}
