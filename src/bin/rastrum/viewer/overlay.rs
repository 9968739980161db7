//! The text over the viewer's picture.

use std::time::Duration;

use rastrum::formats::Model;
use rastrum::glam::{Vec2, Vec4};
use rastrum::scene::{FrameCounts, Sprite, Sprites};

use super::Viewer;
use super::keys::HELP;

const MARGIN: f32 = 8.0;
/// Keeps the text readable over any model.
const PANEL: Vec4 = Vec4::new(0.0, 0.0, 0.0, 0.8);

/// What a model is made of, in words.
pub(super) fn describe(model: &Model) -> String {
    let mut counts = [0; 3];
    for part in model.scene.iter().flat_map(|(_, object)| &object.parts) {
        counts[3 - part.mesh.topology().corners()] += part.mesh.primitive_count();
    }
    let kinds = counts.into_iter().zip(["triangles", "lines", "points"]).filter(|&(count, _)| count > 0);
    kinds.map(|(count, kind)| format!("{count} {kind}")).collect::<Vec<_>>().join(", ")
}

impl Viewer {
    /// Lays out the text for a frame that took `time`.
    pub(super) fn write_overlay(&mut self, size: [u32; 2], time: Duration, counts: FrameCounts) {
        let scale = if size[0] >= 1020 { 2.0 } else { 1.0 };
        let columns = ((size[0] as f32 - 2.0 * MARGIN) / (Sprites::CHARACTER_SIZE.x * scale)).max(1.0);
        let summary = self.shows_counts.then(|| {
            let (milliseconds, drawn) = (time.as_secs_f64() * 1000.0, counts.primitives);
            format!("{milliseconds:.1} ms  {} ({drawn} drawn)  H: help", self.contents)
        });
        let mut lines = Vec::new();
        for text in summary.iter().chain([&self.load_error, &self.message]).flat_map(|text| text.lines()) {
            lines.extend(text.chars().collect::<Vec<_>>().chunks(columns as usize).map(String::from_iter));
        }
        lines.extend(self.shows_help.then(|| format!("\n{HELP}")));

        self.overlay.clear();
        if !lines.is_empty() {
            let text = lines.join("\n");
            let extent = (Sprites::text_size(&text, scale) + MARGIN).as_uvec2();
            let panel = Sprite { pivot: Vec2::ZERO, ..Sprite::solid(extent.x, extent.y, PANEL) };
            self.overlay.add(&panel, Vec2::splat(MARGIN / 2.0), 0.0, 1.0);
            self.overlay.text(&text, Vec2::splat(MARGIN), scale, Vec4::ONE);
        }
    }
}
