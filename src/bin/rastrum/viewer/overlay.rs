//! The text over the viewer's picture.

use rastrum::glam::{Vec2, Vec4, vec2};
use rastrum::scene::Sprites;

use super::Viewer;
use super::keys::HELP;

const MARGIN: f32 = 8.0;

impl Viewer {
    /// `divisor` says how much coarser than the window the picture is.
    pub(super) fn write_overlay(&mut self, size: [u32; 2], divisor: u32) {
        let (time, counts) = self.last_frame;
        let mut lines = Vec::new();
        if self.shows_counts {
            lines.push(format!(
                "{:.1} ms  {} triangles in {} draws  H: help",
                time.as_secs_f64() * 1000.0,
                counts.primitives,
                counts.draws
            ));
        }
        let scale = if size[0] >= 1020 { 2.0 } else { 1.0 };
        let columns =
            ((size[0] as f32 - 2.0 * MARGIN) / (Sprites::CHARACTER_SIZE.x * scale)).max(1.0) as usize;
        lines.extend(self.message.chars().collect::<Vec<_>>().chunks(columns).map(String::from_iter));
        lines.extend(self.shows_help.then(|| format!("\n{HELP}")));

        let (text, scale, corner) =
            (lines.join("\n"), scale / divisor as f32, Vec2::splat(MARGIN / divisor as f32));
        let overlay = &mut self.model.scene.overlay;
        overlay.text(&text, corner + vec2(scale, scale), scale, Vec4::W);
        overlay.text(&text, corner, scale, Vec4::ONE);
    }
}
