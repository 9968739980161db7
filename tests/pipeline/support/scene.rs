//! A pass as plain data, which both the library and the reference can draw.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use rastrum::prelude::*;

use super::painter::{DualSourcePainter, Painter};
use super::{Paint, Picture};

pub const RESTART: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Corner {
    pub position: Vec4,
    pub color: Vec4,
}

impl Corner {
    /// A white vertex that lands on the given pixel position and depth.
    pub fn on_screen(view: Viewport, at: Vec3, w: f32) -> Self {
        let x = (f64::from(at.x) - f64::from(view.x)) / f64::from(view.width) * 2.0 - 1.0;
        let y = 1.0 - (f64::from(at.y) - f64::from(view.y)) / f64::from(view.height) * 2.0;
        Self { position: (vec3(x as f32, y as f32, at.z) * w.abs()).extend(w), color: Vec4::ONE }
    }
}

#[derive(Clone, Debug)]
pub struct Call {
    pub vertices: Vec<Corner>,
    pub indices: Option<Vec<u32>>,
    pub has_short_indices: bool,
    pub range: Range<usize>,
    pub base_vertex: i32,
    pub instances: Range<u32>,
    /// How far each instance moves, after the division by w.
    pub shifts: Vec<Vec4>,
    pub topology: Topology,
    pub state: State,
    pub paint: Paint,
}

impl Call {
    /// Every vertex once, with no culling.
    pub fn new(topology: Topology, vertices: Vec<Corner>) -> Self {
        Self {
            range: 0..vertices.len(),
            vertices,
            indices: None,
            has_short_indices: false,
            base_vertex: 0,
            instances: 0..1,
            shifts: vec![Vec4::ZERO],
            topology,
            state: State::DEFAULT.with_cull(CullMode::None),
            paint: Paint::default(),
        }
    }

    /// Triangles of one colour, given in clip space.
    pub fn triangles(positions: &[Vec4], color: Vec4) -> Self {
        Self::new(
            Topology::TriangleList,
            positions.iter().map(|&position| Corner { position, color }).collect(),
        )
    }

    pub fn record<'a>(
        &'a self,
        pass: &mut Pass<'a>,
        indices: Option<&'a IndexBuffer>,
    ) -> rastrum::Result<()> {
        let draw = indices.map_or(Draw::vertices(0..0), Draw::indexed).range(self.range.clone());
        let draw = draw.base_vertex(self.base_vertex).instances(self.instances.clone());
        let draw = draw.topology(self.topology).state(&self.state);
        if self.paint.has_second_output {
            pass.draw(DualSourcePainter(self), draw)
        } else {
            pass.draw(Painter(self), draw)
        }
    }

    fn index_buffer(&self) -> Option<IndexBuffer> {
        let indices = self.indices.clone()?;
        let short = || indices.iter().map(|&index| index as u16).collect::<Vec<_>>();
        Some(if self.has_short_indices { short().into() } else { indices.into() })
    }
}

#[derive(Clone, Debug)]
pub struct Scene {
    pub size: [u32; 2],
    pub samples: u32,
    /// Whether the targets keep one sample a pixel, rather than all of them.
    pub resolves: bool,
    pub color_format: Format,
    pub depth_format: Format,
    pub clear_color: Vec4,
    pub clear_depth: f32,
    pub clear_stencil: u8,
    pub calls: Vec<Call>,
}

impl Scene {
    /// Float targets with a stencil, cleared to transparent black and the far plane.
    pub fn new(size: [u32; 2], samples: u32, calls: Vec<Call>) -> Self {
        Self {
            size,
            samples,
            resolves: false,
            color_format: Format::Rgba32Float,
            depth_format: Format::Depth32FloatStencil8,
            clear_color: Vec4::ZERO,
            clear_depth: 1.0,
            clear_stencil: 0,
            calls,
        }
    }

    pub fn viewport(&self, call: &Call) -> Viewport {
        call.state.viewport.unwrap_or(Viewport::new(0.0, 0.0, self.size[0] as f32, self.size[1] as f32))
    }

    pub fn render(&self) -> Picture {
        self.render_on(&Device::new())
    }

    pub fn render_on(&self, device: &Device) -> Picture {
        self.render_passes(device, &[&self.calls])
    }

    /// Draws each group of calls in a pass of its own. Only the first clears.
    pub fn render_passes(&self, device: &Device, passes: &[&[Call]]) -> Picture {
        let mut targets = self.targets();
        for (index, calls) in passes.iter().enumerate() {
            self.with_pass(device, &mut targets, calls, index == 0, |pass| pass.run().unwrap());
        }
        Picture::read(&targets[0], &targets[1])
    }

    /// Colour and depth.
    pub fn targets(&self) -> [Texture; 2] {
        let shape =
            Shape::multisampled(self.size[0], self.size[1], if self.resolves { 1 } else { self.samples });
        [self.color_format, self.depth_format].map(|format| Texture::new(format, shape).unwrap())
    }

    pub fn with_pass<T>(
        &self,
        device: &Device,
        [color, depth]: &mut [Texture; 2],
        calls: &[Call],
        clears: bool,
        finish: impl FnOnce(Pass<'_>) -> T,
    ) -> T {
        let mut attachments = Attachments::new()
            .color(color, clear_if(clears, self.clear_color))
            .depth(depth, clear_if(clears, self.clear_depth))
            .samples(self.samples);
        if self.depth_format.has_stencil() {
            attachments = attachments.stencil(clear_if(clears, self.clear_stencil));
        }
        let buffers: Vec<_> = calls.iter().map(Call::index_buffer).collect();
        let mut pass = device.pass(attachments).unwrap();
        for (call, indices) in calls.iter().zip(&buffers) {
            call.record(&mut pass, indices.as_ref()).unwrap();
        }
        finish(pass)
    }
}

fn clear_if<T>(clears: bool, value: T) -> Load<T> {
    if clears { Load::Clear(value) } else { Load::Keep }
}
