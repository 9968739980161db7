//! Follows one pixel through a pass.

use glam::{DMat3, DVec3, Vec4, Vec4Swizzles, vec3};

use super::single_draw::{Geometry, alone, subdraws};
use super::touch::{Corner, Fate, History, Texel, Touch};
use crate::error::Result;
use crate::pipeline::attachments::Attachment;
use crate::pipeline::executor::TileWorker;
use crate::pipeline::input_assembler::SubDraw;
use crate::pipeline::pipeline_state::{PipelineState, SUBPIXELS};
use crate::pipeline::pixel_stage::{Observer, PixelRecord};
use crate::pipeline::recording::Recording;
use crate::pipeline::state::{CullMode, Rect, State};
use crate::pipeline::tile::{TileBuffer, TiledAttachments};
use crate::shader::TraceMode;
use crate::simd::{Baseline, Cpu, F32, four};
use crate::texture::{Compare, Format};

/// Clipping moves edges a little, so primitives are sought this many pixels around.
const MARGIN: i32 = 2;

struct Replay<'a> {
    recording: &'a Recording<'a>,
    tiled: &'a TiledAttachments<'a>,
    pixel: [u32; 2],
    geometry: Geometry,
    tiles: TileWorker,
    /// The pixel's tile, as the pass has left it so far.
    buffer: TileBuffer,
}

/// Takes away all that keeps a primitive from a pixel before it is shaded.
fn permit(state: &mut State) {
    (state.rasterizer.depth_clip_enable, state.rasterizer.cull_mode) = (false, CullMode::None);
    state.blend.sample_mask = u32::MAX;
}

pub(crate) fn history(
    cpu: Cpu,
    recording: &Recording<'_>,
    attachments: &mut [Attachment<'_>],
    pixel: [u32; 2],
) -> Result<History> {
    let tiled = TiledAttachments::new(&recording.framebuffer, attachments)?;
    let mut buffer = TileBuffer::default();
    tiled.load(cpu, tiled.tile_of(pixel), &mut buffer);
    let (geometry, tiles) = (Geometry::new(cpu), TileWorker::default());
    let history = Replay { recording, tiled: &tiled, pixel, geometry, tiles, buffer }.run();
    recording.check_cancelled().and(history)
}

impl<'a> Replay<'a> {
    fn run(mut self) -> Result<History> {
        let (first, mut touches) = (self.texels(), Vec::new());
        let [width, height] = self.recording.framebuffer.size.map(|side| side as i32);
        for draw in 0..self.recording.draws.len() {
            let mut nearby = alone(self.recording, draw, TraceMode::History, permit)?;
            nearby.pipeline_states[0].bounds =
                self.around(MARGIN).intersect(Rect { left: 0, top: 0, right: width, bottom: height });
            // Halving finds the few primitives of a sub-draw that come near.
            let mut waiting: Vec<SubDraw> = subdraws(&nearby).into_iter().rev().collect();
            while let Some(subdraw) = waiting.pop() {
                self.recording.check_cancelled()?;
                if self.geometry.run(&nearby, &subdraw) {
                    match halves(&subdraw, nearby.draws[0].topology.step()) {
                        Some([first, second]) => waiting.extend([second, first]),
                        None => touches.extend(self.touch(draw, &subdraw)?),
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
        let (mut buffer, mut first) = (self.buffer.clone(), 0);
        self.tiled.resolve(self.geometry.cpu, &mut buffer);
        let texel = |&format: &Format| {
            let mut words =
                four!(|word| buffer.word_at(first + word % format.words(), 0, self.pixel).to_le_bytes());
            let color = format.in_rgba_order().decode_one(words.map(u32::from_le_bytes));
            if format.is_bgra() {
                words[0].swap(0, 2);
            }
            let bytes = words.as_flattened()[..format.texel_bytes()].to_vec();
            first += format.words();
            Texel { format, color, bytes }
        };
        self.recording.framebuffer.color_formats.iter().map(texel).collect()
    }

    /// Draws one primitive at the pixel, with its state changed and whatever its bounds, into a copy of
    /// the tile. That is left in `self.tiles`.
    fn attempt(
        &mut self,
        draw: usize,
        subdraw: &SubDraw,
        change: impl FnOnce(&mut State),
    ) -> Result<PixelRecord> {
        let (mut recording, cpu) =
            (alone(self.recording, draw, TraceMode::History, change)?, self.geometry.cpu);
        // Derivatives of centroid varyings depend on what the rest of the quad covers.
        let [left, top] = self.pixel.map(|at| at as i32 & !1);
        let bounds = &mut recording.pipeline_states[0].bounds;
        let quad = Rect { left, top, right: left + 2, bottom: top + 2 }.intersect(*bounds);
        *bounds = if quad.intersect(self.around(0)).is_empty() { self.around(0) } else { quad };
        self.geometry.run(&recording, subdraw);
        self.tiles.buffer.clone_from(&self.buffer);
        *self.tiles.observer() = Some(Observer {
            pixel: Some((TileBuffer::location_of(self.pixel), PixelRecord::default())),
            ..Observer::default()
        });
        let tile = self.tiled.tile(self.tiled.tile_of(self.pixel));
        self.tiles.draw(cpu, &recording, std::slice::from_ref(&self.geometry.chunk), tile, false);
        Ok(self.tiles.observer().take().and_then(|observer| observer.pixel).unwrap_or_default().1)
    }

    /// Draws one primitive, and tells what became of it unless it misses the pixel.
    fn touch(&mut self, index: usize, subdraw: &SubDraw) -> Result<Option<Touch>> {
        let draw = &self.recording.draws[index];
        let pipeline_state = &self.recording.pipeline_states[draw.pipeline_state];
        let permitted = self.attempt(index, subdraw, permit)?;
        let real = self.attempt(index, subdraw, |_| {})?;
        if permitted.covered | real.covered == 0 {
            return Ok(None);
        }
        let corners: Vec<_> = self
            .geometry
            .worker
            .corners()
            .map(|(id, clip)| corner(pipeline_state, id, clip.into()))
            .collect();
        let is_in_bounds = !pipeline_state.bounds.intersect(self.around(0)).is_empty();
        let drawn = (is_in_bounds && real.covered != 0).then(|| self.tiles.buffer.clone());
        let fate = if drawn.is_some() {
            self.fate_when_shaded(index, subdraw, &real)?
        } else if real.covered != 0 {
            Fate::Scissored
        } else if self.attempt(index, subdraw, |state| state.blend.sample_mask = u32::MAX)?.covered != 0 {
            if is_in_bounds { Fate::Masked } else { Fate::Scissored }
        } else if self
            .attempt(index, subdraw, |state| {
                (state.rasterizer.cull_mode, state.blend.sample_mask) = (CullMode::None, u32::MAX)
            })?
            .covered
            != 0
        {
            Fate::Culled { normal_dot_view: normal_dot_view(pipeline_state, &corners) }
        } else {
            Fate::Clipped
        };

        let before = self.texels();
        let PixelRecord { covered, passed, depth, shaded, .. } = match drawn {
            Some(buffer) => {
                self.buffer = buffer;
                real
            }
            None => PixelRecord { passed: 0, ..if real.covered != 0 { real } else { permitted } },
        };
        let (instance, before_it) = (subdraw.instances.start, draw.range.start..subdraw.positions.start);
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

    fn fate_when_shaded(&mut self, draw: usize, subdraw: &SubDraw, record: &PixelRecord) -> Result<Fate> {
        let framebuffer = &self.recording.framebuffer;
        let state = &self.recording.pipeline_states[self.recording.draws[draw].pipeline_state].state;
        let depth_word: usize = framebuffer.colors.iter().map(|format| format.words()).sum();
        let mut passes_without = |stencil: bool| {
            let change = |state: &mut State| {
                state.depth_stencil.depth_func = Compare::Always;
                state.depth_stencil.stencil_enable &= !stencil;
            };
            self.attempt(draw, subdraw, change).map(|record| record.passed != 0)
        };
        Ok(if record.passed != 0 {
            Fate::Written
        } else if record.shaded.is_discarded {
            Fate::Discarded
        } else if passes_without(false)? {
            Fate::FailedDepth {
                incoming: record.depth,
                stored: framebuffer.depth.map_or(0.0, |format| {
                    format.decode_one([self.buffer.word_at(depth_word, record.sample, self.pixel); 4]).x
                }),
            }
        } else if passes_without(true)? {
            Fate::FailedStencil {
                reference: state.depth_stencil.stencil_ref,
                stored: self.buffer.word_at(depth_word + 1, record.sample, self.pixel) as u8,
            }
        } else {
            Fate::Masked
        })
    }
}

/// Splits a sub-draw, unless it is one primitive.
fn halves(subdraw: &SubDraw, step: usize) -> Option<[SubDraw; 2]> {
    let SubDraw { instances, positions, .. } = subdraw;
    let [mut first, mut second] = [subdraw.clone(), subdraw.clone()];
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

fn corner(pipeline_state: &PipelineState, id: u32, clip: Vec4) -> Corner {
    let [x, y, depth, _] = pipeline_state
        .viewport_transform
        .project(clip.to_array().map(F32::<Baseline>::splat))
        .map(|word| word.row());
    let [left, right, bottom, top] = pipeline_state.viewport_transform.outer;
    let is_on_screen = clip.w > 0.0
        && (left..=right).contains(&(clip.x / clip.w))
        && (bottom..=top).contains(&(clip.y / clip.w));
    let [x, y] = [x, y].map(|subpixels| subpixels.int_at(0) as f32 / SUBPIXELS as f32);
    Corner { id, clip, screen: is_on_screen.then(|| vec3(x, y, depth.float_at(0))) }
}

fn normal_dot_view(pipeline_state: &PipelineState, corners: &[Corner]) -> f32 {
    let [a, b, c] = [0, 1, 2].map(|index| corners[index]);
    let clockwise = match (a.screen, b.screen, c.screen) {
        (Some(a), Some(b), Some(c)) => (b - a).as_dvec3().cross((c - a).as_dvec3()).z,
        _ => {
            let [a, b, c]: [DVec3; 3] = [a, b, c].map(|corner| corner.clip.xyw().as_dvec3());
            let pixels = f64::from(pipeline_state.viewport.width * pipeline_state.viewport.height / 4.0);
            -DMat3::from_cols(a, b, c).determinant() / (a.z * b.z * c.z).abs() * pixels
        }
    };
    (if pipeline_state.front_counter_clockwise { clockwise } else { -clockwise }) as f32
}
