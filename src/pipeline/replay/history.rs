//! Follows one pixel through a pass.

use glam::{DMat3, DVec3, Vec4, Vec4Swizzles, vec3};

use super::{Corner, Fate, Geometry, History, Texel, Touch, alone, pieces};
use crate::error::Result;
use crate::pipeline::class::Class;
use crate::pipeline::plan::Piece;
use crate::pipeline::primitive::SUBPIXELS;
use crate::pipeline::threads::on_threads;
use crate::pipeline::tile::{Canvas, Planes, Seen, TileWorker, Watch};
use crate::pipeline::{Attachment, CullMode, Recording, Rect, State};
use crate::shader::Listener;
use crate::simd::{Baseline, Cpu, F32};
use crate::texture::Compare;

/// Clipping moves edges a little, so primitives are sought this many pixels around.
const MARGIN: i32 = 2;

struct Replay<'a> {
    recording: &'a Recording<'a>,
    canvas: &'a Canvas<'a>,
    pixel: [u32; 2],
    geometry: Geometry,
    tiles: TileWorker,
    /// The pixel's tile, as the pass has left it so far.
    planes: Planes,
}

/// Takes away all that keeps a primitive from a pixel before it is shaded.
fn permit(state: &mut State) {
    (state.rasterizer.depth_clip_enable, state.rasterizer.cull_mode) = (false, CullMode::None);
    state.blend.sample_mask = u32::MAX;
}

pub(in crate::pipeline) fn history(
    cpu: Cpu,
    recording: &Recording<'_>,
    attachments: &mut [Attachment<'_>],
    pixel: [u32; 2],
) -> Result<History> {
    let (canvas, result) = (Canvas::new(&recording.framebuffer, attachments), std::sync::OnceLock::new());
    on_threads(recording, 1, || {
        let (mut planes, _listener) = (Planes::default(), Listener::new());
        canvas.load(cpu, canvas.tile_of(pixel), &mut planes);
        let replay = Replay {
            recording,
            canvas: &canvas,
            pixel,
            geometry: Geometry::new(cpu),
            tiles: TileWorker::default(),
            planes,
        };
        result.get_or_init(|| replay.run());
    });
    result.into_inner().expect("the replay ran")
}

impl<'a> Replay<'a> {
    fn run(mut self) -> Result<History> {
        let (first, mut touches) = (self.texels(), Vec::new());
        let [width, height] = self.recording.framebuffer.size.map(|side| side as i32);
        for draw in 0..self.recording.draws.len() {
            let mut nearby = alone(self.recording, draw, permit)?;
            nearby.classes[0].bounds =
                self.around(MARGIN).intersect(Rect { left: 0, top: 0, right: width, bottom: height });
            // Halving finds the few primitives of a piece that come near.
            let mut waiting: Vec<Piece> = pieces(&nearby).into_iter().rev().collect();
            while let Some(piece) = waiting.pop() {
                if self.geometry.run(&nearby, &piece) {
                    match halves(&piece, nearby.draws[0].topology.step()) {
                        Some([first, second]) => waiting.extend([second, first]),
                        None => touches.extend(self.touch(draw, &piece)?),
                    }
                }
            }
        }
        Ok(History { first, touches, last: self.texels() })
    }

    fn around(&self, margin: i32) -> Rect {
        let [x, y] = self.pixel.map(|at| at as i32);
        Rect { left: x - margin, top: y - margin, right: x + 1 + margin, bottom: y + 1 + margin }
    }

    fn texels(&self) -> Vec<Texel> {
        let (mut planes, mut first) = (self.planes.clone(), 0);
        self.canvas.resolve(self.geometry.cpu, &mut planes);
        let texel = |&format: &crate::Format| {
            let (color, bytes) = format.unpack_one(std::array::from_fn(|word| {
                planes.word_at(first + word % format.words(), 0, self.pixel)
            }));
            first += format.words();
            Texel { format, color, bytes }
        };
        self.recording.framebuffer.colors.iter().map(texel).collect()
    }

    /// Draws one primitive at the pixel, with its state changed and whatever its bounds, into a copy of
    /// the tile. That is left in `self.tiles`.
    fn attempt(&mut self, draw: usize, piece: &Piece, change: impl FnOnce(&mut State)) -> Result<Seen> {
        let (mut recording, cpu) = (alone(self.recording, draw, change)?, self.geometry.cpu);
        // Derivatives of centroid varyings depend on what the rest of the quad covers.
        let ([left, top], bounds) = (self.pixel.map(|at| at as i32 & !1), &mut recording.classes[0].bounds);
        let quad = Rect { left, top, right: left + 2, bottom: top + 2 }.intersect(*bounds);
        *bounds = if quad.intersect(self.around(0)).is_empty() { self.around(0) } else { quad };
        self.geometry.run(&recording, piece);
        self.tiles.planes.clone_from(&self.planes);
        *self.tiles.watch() =
            Some(Watch { pixel: Some((Planes::place_of(self.pixel), Seen::default())), ..Watch::default() });
        let tile = self.canvas.tile(self.canvas.tile_of(self.pixel));
        self.tiles.draw(cpu, &recording, std::slice::from_ref(&self.geometry.chunk), tile, false);
        Ok(self.tiles.watch().take().and_then(|watch| watch.pixel).unwrap_or_default().1)
    }

    /// Draws one primitive, and tells what became of it unless it misses the pixel.
    fn touch(&mut self, index: usize, piece: &Piece) -> Result<Option<Touch>> {
        let draw = &self.recording.draws[index];
        let class = &self.recording.classes[draw.class];
        let (permitted, real) = (self.attempt(index, piece, permit)?, self.attempt(index, piece, |_| {})?);
        if permitted.covered | real.covered == 0 {
            return Ok(None);
        }
        let corners: Vec<_> =
            self.geometry.worker.corners().map(|(id, clip)| corner(class, id, clip.into())).collect();
        let is_in_bounds = !class.bounds.intersect(self.around(0)).is_empty();
        let drawn = (is_in_bounds && real.covered != 0).then(|| self.tiles.planes.clone());
        let fate = if drawn.is_some() {
            self.fate_when_shaded(index, piece, &real)?
        } else if real.covered != 0 {
            Fate::Scissored
        } else if self.attempt(index, piece, |state| state.blend.sample_mask = u32::MAX)?.covered != 0 {
            if is_in_bounds { Fate::Masked } else { Fate::Scissored }
        } else if self
            .attempt(index, piece, |state| {
                (state.rasterizer.cull_mode, state.blend.sample_mask) = (CullMode::None, u32::MAX)
            })?
            .covered
            != 0
        {
            Fate::Culled { normal_dot_view: normal_dot_view(class, &corners) }
        } else {
            Fate::Clipped
        };

        let before = self.texels();
        let Seen { covered, passed, depth, shaded, .. } = match drawn {
            Some(planes) => {
                self.planes = planes;
                real
            }
            None => Seen { passed: 0, ..if real.covered != 0 { real } else { permitted } },
        };
        let (instance, before_it) = (piece.instances.start, draw.range.start..piece.positions.start);
        let mut primitive = before_it.len() / draw.topology.step();
        if !draw.restarts.is_empty() {
            let mut corners = 0;
            draw.for_each_corner(before_it, |_| corners += 1);
            primitive = corners / draw.topology.corners();
        }
        let label = draw.label.into();
        Ok(Some(Touch {
            draw: index,
            label,
            instance,
            primitive,
            corners,
            fate,
            covered,
            passed,
            depth,
            shaded,
            before,
            after: self.texels(),
        }))
    }

    fn fate_when_shaded(&mut self, draw: usize, piece: &Piece, seen: &Seen) -> Result<Fate> {
        let (framebuffer, state) =
            (&self.recording.framebuffer, &self.recording.classes[self.recording.draws[draw].class].state);
        let depth_word: usize = framebuffer.colors.iter().map(|format| format.words()).sum();
        let mut passes_without = |stencil: bool| {
            let change = |state: &mut State| {
                state.depth_stencil.depth_func = Compare::Always;
                state.depth_stencil.stencil_enable &= !stencil;
            };
            self.attempt(draw, piece, change).map(|seen| seen.passed != 0)
        };
        Ok(if seen.passed != 0 {
            Fate::Written
        } else if seen.shaded.is_discarded {
            Fate::Discarded
        } else if passes_without(false)? {
            Fate::FailedDepth {
                incoming: seen.depth,
                stored: f32::from_bits(self.planes.word_at(depth_word, seen.sample, self.pixel)),
            }
        } else if passes_without(true)? {
            Fate::FailedStencil {
                reference: state.depth_stencil.stencil_ref,
                stored: self.planes.word_at(depth_word + 1, seen.sample, self.pixel) as u8,
            }
        } else {
            Fate::Masked
        })
    }
}

/// Splits a piece, unless it is one primitive.
fn halves(piece: &Piece, step: usize) -> Option<[Piece; 2]> {
    let (Piece { instances, positions, .. }, [mut first, mut second]) =
        (piece, [piece.clone(), piece.clone()]);
    if instances.len() > 1 {
        let middle = instances.start.midpoint(instances.end);
        (first.instances.end, second.instances.start) = (middle, middle);
    } else if positions.len() > step {
        let middle = positions.start + positions.len().div_ceil(step) / 2 * step;
        (first.positions.end, second.positions.start) = (middle, middle);
    } else {
        return None;
    }
    Some([first, second])
}

fn corner(class: &Class, id: u32, clip: Vec4) -> Corner {
    let [x, y, depth, _] =
        class.projection.head(clip.to_array().map(F32::<Baseline>::splat)).map(|word| word.row());
    let [left, right, bottom, top] = class.projection.outer;
    let is_on_screen = clip.w > 0.0
        && (left..=right).contains(&(clip.x / clip.w))
        && (bottom..=top).contains(&(clip.y / clip.w));
    let [x, y] = [x, y].map(|subpixels| subpixels.int_at(0) as f32 / SUBPIXELS as f32);
    Corner { id, clip, screen: is_on_screen.then(|| vec3(x, y, depth.float_at(0))) }
}

fn normal_dot_view(class: &Class, corners: &[Corner]) -> f32 {
    let [a, b, c] = [0, 1, 2].map(|index| corners[index]);
    let clockwise = match (a.screen, b.screen, c.screen) {
        (Some(a), Some(b), Some(c)) => (b - a).as_dvec3().cross((c - a).as_dvec3()).z,
        _ => {
            let [a, b, c]: [DVec3; 3] = [a, b, c].map(|corner| corner.clip.xyw().as_dvec3());
            let pixels = f64::from(class.viewport.width * class.viewport.height / 4.0);
            -DMat3::from_cols(a, b, c).determinant() / (a.z * b.z * c.z).abs() * pixels
        }
    };
    (if class.front_counter_clockwise { clockwise } else { -clockwise }) as f32
}
