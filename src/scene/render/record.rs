//! Turns a draw list into a pass's draws, choosing each one's shader and state.

use std::ops::Range;
use std::sync::LazyLock;

use glam::DMat4;

use super::eye::Eye;
use super::inspect::{Inspect, depth_range};
use super::lights::Lighting;
use super::list::{DrawList, Turn};
use super::shaders::{Lit, Unlit};
use super::surface::{Base, BoundSurface, Uvs};
use super::vertices::Vertices;
use super::{FrameCounts, Look, Shading};
use crate::error::Result;
use crate::prelude::*;
use crate::scene::{Effect, Item, MaterialPass, Paint, Surface};

/// Stands in for a user's shader where only a surface's data is wanted, and shows vertex colours.
static PLAIN: LazyLock<Surface> = LazyLock::new(Surface::default);

/// What a pass is for.
#[derive(Clone, Copy)]
pub(super) enum Purpose<'a> {
    Picture { lighting: &'a Lighting<'a>, edges: Option<&'a MaterialPass>, is_srgb: bool },
    Shadow,
    Data,
}

#[derive(Clone, Copy)]
pub(super) struct Recorder<'a> {
    pub list: &'a DrawList<'a>,
    pub eye: &'a Eye,
    pub look: &'a Look,
    pub purpose: Purpose<'a>,
}

impl<'a> Recorder<'a> {
    /// Each draw's entries with each pass that it takes.
    fn passes(self) -> impl Iterator<Item = (Range<usize>, &'a MaterialPass)> {
        self.list.groups.iter().flat_map(move |group| {
            let first = self.list.instance(group.start);
            let (count, edges) = match self.purpose {
                Purpose::Picture { edges, .. } if !self.shows_data() => (usize::MAX, edges),
                Purpose::Picture { edges, .. } => (1, edges),
                Purpose::Shadow if self.list.turn(group.start) == Turn::Blended => (0, None),
                Purpose::Shadow | Purpose::Data => (1, None),
            };
            let edges = edges.filter(|_| first.mesh.topology().corners() == 3);
            first.material.passes.iter().take(count).chain(edges).map(move |pass| (group.clone(), pass))
        })
    }

    fn shows_data(self) -> bool {
        match self.purpose {
            Purpose::Picture { .. } => !matches!(self.look.shading, Shading::Pbr | Shading::Unlit),
            Purpose::Shadow => false,
            Purpose::Data => true,
        }
    }

    /// The depth buffer that the draws need, if any.
    pub fn depth_format(self) -> Option<Format> {
        let needs = |(_, pass): (_, &MaterialPass)| {
            let tests = pass.state.depth_stencil;
            let always_passes =
                !tests.depth_write && matches!(tests.depth_func, Compare::LessEqual | Compare::Always);
            if tests.stencil_enable {
                2
            } else {
                usize::from(tests.depth_enable && !always_passes || self.shows_data())
            }
        };
        [None, Some(Format::Depth32Float), Some(Format::Depth32FloatStencil8)]
            [self.passes().map(needs).max().unwrap_or(0)]
    }

    /// Also returns the entries that each draw shows.
    pub fn record(self, pass: &mut Pass<'a>) -> Result<(FrameCounts, Vec<Range<usize>>)> {
        let (mut counts, mut draws) = (FrameCounts::default(), Vec::new());
        for (group, material_pass) in self.passes() {
            let mesh = &self.list.instance(group.start).mesh;
            counts.draws += 1;
            counts.primitives += mesh.primitive_count() as u64 * group.len() as u64;
            let is_edges = matches!(self.purpose, Purpose::Picture { edges: Some(edges), .. } if std::ptr::eq(edges, material_pass));
            let shows_data = self.shows_data() && !is_edges;
            let state = self.state(material_pass.state, group.start, pass.samples(), shows_data);
            match &material_pass.paint {
                Paint::Surface(surface) => self.surface(pass, group.clone(), surface, &state, shows_data)?,
                Paint::Effect(_) if shows_data => self.surface(pass, group.clone(), &PLAIN, &state, true)?,
                Paint::Effect(effect) => {
                    for entry in group.clone() {
                        self.effect(pass, entry, &**effect, &state)?;
                        draws.resize(pass.draw_count(), entry..entry + 1);
                    }
                }
            }
            draws.resize(pass.draw_count(), group);
        }
        Ok((counts, draws))
    }

    fn state(self, mut state: State, entry: usize, samples: u32, shows_data: bool) -> State {
        let (look, rasterizer) = (self.look, &mut state.rasterizer);
        rasterizer.front_counter_clockwise ^= self.list.placements[entry].is_mirrored();
        rasterizer.cull_mode = look.cull_mode.unwrap_or(rasterizer.cull_mode);
        rasterizer.point_size = look.point_size.unwrap_or(rasterizer.point_size);
        rasterizer.multisample_enable |= samples > 1;
        if look.wireframe {
            (rasterizer.fill_mode, rasterizer.cull_mode) =
                (FillMode::Wireframe, look.cull_mode.unwrap_or(CullMode::None));
        }
        match self.purpose {
            Purpose::Shadow => {
                (rasterizer.cull_mode, rasterizer.slope_scaled_depth_bias) = (CullMode::None, 1.5);
                State { rasterizer: *rasterizer, ..State::DEFAULT }
            }
            Purpose::Picture { .. } if shows_data && look.shading == Shading::Overdraw => {
                State { rasterizer: *rasterizer, ..State::DEFAULT }
                    .with_depth(Compare::Always, false)
                    .with_blend(Blend { alpha: Blend::ALPHA.alpha, ..Blend::ADDITIVE })
            }
            _ if shows_data => {
                State { rasterizer: *rasterizer, ..State::DEFAULT }.with_depth(Compare::LessEqual, true)
            }
            _ => state,
        }
    }

    fn surface(
        self,
        pass: &mut Pass<'a>,
        group: Range<usize>,
        surface: &'a Surface,
        state: &State,
        shows_data: bool,
    ) -> Result<()> {
        let (look, mesh) = (self.look, &*self.list.instance(group.start).mesh);
        let draw = self
            .list
            .reordered(group.start)
            .map_or(mesh.draw(), Draw::indexed)
            .instances(0..group.len() as u32)
            .label(&self.list.instance(group.start).material.name)
            .state(state);
        let vertices = Vertices::new(mesh, &self.list.placements[group], self.eye);
        let can_be_lit = mesh.topology().corners() == 3 || !mesh.normals().is_empty();
        let bind = |surface| BoundSurface::new(surface, mesh, vertices, state, look);
        let inspect = |view, is_srgb| {
            let mut surface = bind(if view == Some(Shading::TriangleId) { &PLAIN } else { surface });
            if view == Some(Shading::Uvs) {
                surface.base.uvs = Some(Uvs { set: mesh.uvs(0), transform: None });
            }
            let depth_range = depth_range(self.eye, self.list.bounds.unwrap_or_default().max.z);
            Inspect { surface, view, depth_range, is_srgb }
        };
        match self.purpose {
            Purpose::Data => pass.draw(inspect(None, false), draw),
            Purpose::Picture { is_srgb, .. } if shows_data => {
                pass.draw(inspect(Some(look.shading), is_srgb), draw)
            }
            Purpose::Picture { lighting, .. }
                if surface.is_lit && can_be_lit && look.shading == Shading::Pbr =>
            {
                pass.draw(Lit { surface: bind(surface), lighting }, draw)
            }
            Purpose::Picture { .. } => {
                pass.draw(Unlit { vertices, base: Base::new(surface, mesh, state, look) }, draw)
            }
            Purpose::Shadow => {
                pass.draw(Unlit { vertices, base: Base::new(surface, mesh, state, look).for_depth() }, draw)
            }
        }
    }

    fn effect(self, pass: &mut Pass<'a>, entry: usize, effect: &'a dyn Effect, state: &State) -> Result<()> {
        let (instance, world_from_eye) = (self.list.instance(entry), self.eye.eye_from_world.inverse());
        let eye_from_mesh = self.list.placements[entry].matrix();
        let item = Item {
            mesh: &instance.mesh,
            clip_from_mesh: (self.eye.lens.matrix() * DMat4::from(eye_from_mesh)).as_mat4(),
            world_from_mesh: DMat4::from(world_from_eye * eye_from_mesh).as_mat4(),
            eye: world_from_eye.translation.as_vec3(),
            draw: instance.mesh.draw().state(state).label(&instance.material.name),
        };
        effect.draw(pass, item)
    }
}
