//! Turns a draw list into a pass's draws, choosing each one's shader and state.

use std::ops::Range;
use std::sync::LazyLock;

use glam::DMat4;

use super::eye::Eye;
use super::eye_dome::EyeDome;
use super::inspect::{Inspect, depth_range};
use super::lights::Lighting;
use super::list::{DrawList, RenderQueue};
use super::shaders::{Lit, Unlit};
use super::splats::Composite;
use super::surface::{BaseColorInputs, BoundSurface, Uvs};
use super::transmission::{self, Transmittance};
use super::vertices::Vertices;
use super::{Look, Shading};
use crate::error::Result;
use crate::prelude::*;
use crate::scene::{Effect, Item, MaterialPass, Mesh, Paint, Surface};

/// Stands in for a user's shader where only a surface's data is wanted, and shows vertex colours.
static PLAIN: LazyLock<Surface> = LazyLock::new(Surface::default);

/// What a frame submitted, after whole objects were culled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FrameCounts {
    /// Draws of meshes. The instances of a mesh share one.
    pub draws: usize,
    /// Triangles, lines and points.
    pub primitives: u64,
}

/// What a pass is for.
#[derive(Clone, Copy)]
pub(super) enum PassKind<'a> {
    Color(ColorPass<'a>),
    Shadow,
    /// The depth of the solid surfaces, as the picture has it.
    Depth,
    /// The data maps, but for effects and splats.
    Data,
}

/// What the picture's draws read.
#[derive(Clone, Copy)]
pub(super) struct ColorPass<'a> {
    pub lighting: &'a Lighting<'a>,
    pub edges: Option<&'a MaterialPass>,
    /// From [`PassKind::Depth`], if there are point clouds.
    pub depths: Option<&'a Texture>,
    /// All the splats, blended.
    pub splats: Option<&'a Texture>,
    pub is_srgb: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Recorder<'a> {
    pub list: &'a DrawList<'a>,
    pub eye: &'a Eye,
    pub look: &'a Look,
    pub kind: PassKind<'a>,
}

impl<'a> Recorder<'a> {
    /// Each draw's entries with each pass that it takes.
    fn passes(self) -> impl Iterator<Item = (Range<usize>, &'a MaterialPass)> {
        self.list.groups.iter().flat_map(move |group| {
            let first = self.list.instance(group.start);
            let (count, edges) = match self.kind {
                PassKind::Color(color_pass) if self.shows_data() => (1, color_pass.edges),
                PassKind::Color(_) if self.list.has_splats(group.start) => (1, None),
                PassKind::Color(color_pass) => (usize::MAX, color_pass.edges),
                PassKind::Shadow | PassKind::Depth => {
                    (usize::from(self.list.queue(group.start) != RenderQueue::Blended), None)
                }
                PassKind::Data => (
                    usize::from(first.material.surface().is_some() && !self.list.has_splats(group.start)),
                    None,
                ),
            };
            let edges = edges.filter(|_| first.mesh.topology().corners() == 3);
            first.material.passes.iter().take(count).chain(edges).map(move |pass| (group.clone(), pass))
        })
    }

    fn shows_data(self) -> bool {
        match self.kind {
            PassKind::Color(_) => !matches!(self.look.shading, Shading::Pbr | Shading::Unlit),
            PassKind::Shadow | PassKind::Depth => false,
            PassKind::Data => true,
        }
    }

    pub fn needs_eye_dome(self) -> bool {
        self.list.groups.iter().map(|group| self.list.instance(group.start)).any(|instance| {
            instance.material.surface().is_some_and(|surface| self.has_eye_dome(&instance.mesh, surface))
        })
    }

    fn has_eye_dome(self, mesh: &Mesh, surface: &Surface) -> bool {
        let is_bare_cloud = mesh.topology() == Topology::PointList && mesh.normals().is_empty();
        is_bare_cloud && surface.is_lit && self.look.shading == Shading::Pbr
    }

    /// The entries whose first pass is an effect.
    pub fn effects(self) -> Vec<usize> {
        (0..self.list.transforms.len()).filter(|&entry| self.first_effect(entry).is_some()).collect()
    }

    fn first_effect(self, entry: usize) -> Option<(&'a dyn Effect, State)> {
        match self.list.instance(entry).material.passes.first()? {
            MaterialPass { paint: Paint::Effect(effect), state } if !self.list.has_splats(entry) => {
                Some((&**effect, *state))
            }
            _ => None,
        }
    }

    /// Draws up to 255 of them as solid, each with its index in the list, from 1, as its stencil value.
    pub fn mark_effects(self, pass: &mut Pass<'a>, entries: &[usize]) -> Result<()> {
        let replace = StencilFace { pass_op: StencilOp::Replace, ..StencilFace::DEFAULT };
        for (&entry, stencil_ref) in entries.iter().zip(1..=u8::MAX) {
            let Some((effect, state)) = self.first_effect(entry) else { continue };
            let mut state = self.state(state, entry, 1, true);
            state.depth_stencil = DepthStencilState {
                stencil_enable: true,
                stencil_ref,
                front_face: replace,
                back_face: replace,
                ..state.depth_stencil
            };
            self.effect(pass, entry, effect, &state)?;
        }
        Ok(())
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
        let color_pass = if let PassKind::Color(color_pass) = self.kind { Some(color_pass) } else { None };
        let mut splats = color_pass.and_then(|ColorPass { splats, is_srgb, .. }| {
            Some(Composite::new(splats?, is_srgb, self.look.background))
        });
        for (group, material_pass) in self.passes() {
            let mesh = &self.list.instance(group.start).mesh;
            counts.draws += 1;
            counts.primitives += mesh.primitive_count() as u64 * group.len() as u64;
            let is_edges = color_pass
                .and_then(|color_pass| color_pass.edges)
                .is_some_and(|edges| std::ptr::eq(edges, material_pass));
            let shows_data = self.shows_data() && !is_edges;
            let state = self.state(material_pass.state, group.start, pass.samples(), shows_data);
            match &material_pass.paint {
                // One layer holds them all, and takes the turn of the farthest.
                _ if self.list.has_splats(group.start) && !shows_data => {
                    let state =
                        State::DEFAULT.with_depth(Compare::Always, false).with_blend(Blend::PREMULTIPLIED);
                    splats.take().map_or(Ok(()), |splats| {
                        pass.draw(splats, Draw::vertices(0..3).state(&state).label("splats"))
                    })?;
                }
                Paint::Surface(surface) if shows_data => {
                    self.inspect(pass, group.clone(), surface, &state, material_pass)?
                }
                Paint::Surface(surface) => self.surface(pass, group.clone(), surface, &state)?,
                Paint::Effect(_) if shows_data => {
                    self.inspect(pass, group.clone(), &PLAIN, &state, material_pass)?
                }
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
        rasterizer.front_counter_clockwise ^= self.list.transforms[entry].is_mirrored();
        rasterizer.cull_mode = look.cull_mode.unwrap_or(rasterizer.cull_mode);
        rasterizer.point_size = look.point_size.unwrap_or(rasterizer.point_size);
        rasterizer.multisample_enable |= samples > 1;
        if look.wireframe {
            (rasterizer.fill_mode, rasterizer.cull_mode) =
                (FillMode::Wireframe, look.cull_mode.unwrap_or(CullMode::None));
        }
        match self.kind {
            PassKind::Shadow => {
                (rasterizer.cull_mode, rasterizer.slope_scaled_depth_bias) = (CullMode::None, 1.5);
                State { rasterizer: *rasterizer, ..State::DEFAULT }
            }
            PassKind::Color(_) if shows_data && look.shading == Shading::Overdraw => {
                State { rasterizer: *rasterizer, ..State::DEFAULT }
                    .with_depth(Compare::Always, false)
                    .with_blend(Blend { alpha: Blend::ALPHA.alpha, ..Blend::ADDITIVE })
            }
            _ if shows_data || matches!(self.kind, PassKind::Depth) => {
                State { rasterizer: *rasterizer, ..State::DEFAULT }.with_depth(Compare::LessEqual, true)
            }
            _ => state,
        }
    }

    /// The draw of a group, with its mesh and streams.
    fn geometry<'s>(self, group: Range<usize>, state: &'s State) -> (Draw<'a, 's>, &'a Mesh, Vertices<'a>) {
        let instance = self.list.instance(group.start);
        let draw = self.list.reordered(group.start).map_or(instance.mesh.draw(), Draw::indexed);
        let draw = draw.instances(0..group.len() as u32).label(&instance.material.name).state(state);
        (draw, &instance.mesh, Vertices::new(&instance.mesh, &self.list.transforms[group], self.eye))
    }

    fn inspect(
        self,
        pass: &mut Pass<'a>,
        group: Range<usize>,
        surface: &'a Surface,
        state: &State,
        original: &MaterialPass,
    ) -> Result<()> {
        let (draw, mesh, vertices) = self.geometry(group, state);
        let (view, is_srgb) = match self.kind {
            PassKind::Color(color_pass) => (Some(self.look.shading), color_pass.is_srgb),
            _ => (None, false),
        };
        let surface = if view == Some(Shading::TriangleId) { &PLAIN } else { surface };
        let mut surface = BoundSurface::new(surface, mesh, vertices, state, self.look);
        let blend = original.state.blend.targets[0].blend;
        let fades = blend
            .is_some_and(|blend| blend.color.src == BlendFactor::SrcAlpha || blend == Blend::PREMULTIPLIED);
        match view {
            Some(Shading::Uvs) => surface.base.uvs = Some(Uvs { set: mesh.uvs(0), transform: None }),
            None | Some(Shading::Depth | Shading::Normals) if fades => {
                surface.base = surface.base.without_invisible()
            }
            _ => {}
        }
        let depth_range = depth_range(self.eye, self.list.bounds.unwrap_or_default().max.z);
        pass.draw(Inspect { surface, view, depth_range, is_srgb }, draw)
    }

    fn surface(
        self,
        pass: &mut Pass<'a>,
        group: Range<usize>,
        surface: &'a Surface,
        state: &State,
    ) -> Result<()> {
        let (look, (draw, mesh, vertices)) = (self.look, self.geometry(group, state));
        let base = BaseColorInputs::new(surface, mesh, state, look);
        let PassKind::Color(ColorPass { lighting, depths, .. }) = self.kind else {
            return pass.draw(Unlit { vertices, base: base.for_depth() }, draw);
        };
        let bind = || BoundSurface::new(surface, mesh, vertices, state, look);
        let has_normals = mesh.topology().corners() == 3 || !mesh.normals().is_empty();
        match depths {
            Some(depths) if self.has_eye_dome(mesh, surface) => pass.draw(
                EyeDome::new(vertices, base, surface.emissive, depths, self.eye, state.rasterizer.point_size),
                draw,
            ),
            _ if !surface.is_lit || look.shading != Shading::Pbr => pass.draw(Unlit { vertices, base }, draw),
            _ if !has_normals && surface.emissive == Vec3::ZERO => pass.draw(Unlit { vertices, base }, draw),
            // glTF asks for the sum of the base colour and the emission.
            _ if !has_normals => pass.draw(Lit { surface: bind(), lighting: Lighting::FLAT }, draw),
            _ if surface.transmission > 0.0 => {
                // With its depth drawn first, only the nearest sheet shows, in any order of triangles.
                if state.depth_stencil.depth_write {
                    let mut depth_only = *state;
                    depth_only.blend.targets[0].write_mask = WriteMask::NONE;
                    pass.draw(Unlit { vertices, base: base.for_depth() }, draw.clone().state(&depth_only))?;
                }
                let over = |blend| state.with_depth(Compare::LessEqual, false).with_blend(blend);
                let filter = |is_backlight| Transmittance { surface: bind(), lighting, is_backlight };
                if look.background.w < 1.0 {
                    pass.draw(filter(true), draw.clone().state(&over(transmission::BACKLIGHT)))?;
                }
                pass.draw(filter(false), draw.clone().state(&over(transmission::FILTER)))?;
                pass.draw(Lit { surface: bind(), lighting }, draw.state(&over(transmission::REFLECT)))
            }
            _ => pass.draw(Lit { surface: bind(), lighting }, draw),
        }
    }

    fn effect(self, pass: &mut Pass<'a>, entry: usize, effect: &'a dyn Effect, state: &State) -> Result<()> {
        let (instance, world_from_eye) = (self.list.instance(entry), self.eye.eye_from_world.inverse());
        let eye_from_mesh = self.list.transforms[entry].matrix();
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
