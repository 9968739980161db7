//! How a mesh looks: passes, each a shader and its state.

use std::fmt;
use std::sync::Arc;

use glam::{Affine2, Mat4, Vec3, Vec4};

use super::Mesh;
use crate::error::Result;
use crate::{AddressMode, Blend, Compare, CullMode, Draw, FillMode, Pass, Sampler, State, Texture};

/// A texture, and how a surface reads it.
#[derive(Clone, Debug)]
pub struct Map {
    /// The texels.
    pub texture: Arc<Texture>,
    /// The filter and address modes.
    pub sampler: Sampler,
    /// Which of the mesh's sets of texture coordinates it uses.
    pub uv_set: usize,
    /// Applied to the coordinates.
    pub transform: Option<Affine2>,
}

impl Map {
    /// A trilinear, wrapping map on the first set of coordinates.
    pub fn new(texture: impl Into<Arc<Texture>>) -> Self {
        let sampler = Sampler::TRILINEAR.with_address(AddressMode::Wrap);
        Self { texture: texture.into(), sampler, uv_set: 0, transform: None }
    }
}

/// The parameters of the built-in shader: glTF's metallic-roughness material. Colours are linear,
/// and each map multiplies its factor.
#[derive(Clone, Debug)]
pub struct Surface {
    /// If false, the colour is shown as it is. Without normals, lines are not lit, and points get
    /// eye-dome lighting.
    pub is_lit: bool,
    /// The base colour. Alpha counts in a pass that blends, and for the cutoff.
    pub color: Vec4,
    /// Multiplies the base colour.
    pub color_map: Option<Map>,
    /// Whether the mesh's colours, if it has any, multiply the base colour.
    pub vertex_colors: bool,
    /// Pixels with less alpha than this are dropped.
    pub alpha_cutoff: Option<f32>,
    /// 0 for paint or plastic, 1 for metal.
    pub metallic: f32,
    /// 0 for a mirror finish, 1 for a matt one.
    pub roughness: f32,
    /// The colour of reflections seen head on. With it, `metallic` is unused and `finish_map` holds
    /// this colour, with glossiness in alpha.
    pub specular: Option<Vec3>,
    /// Roughness in green and metalness in blue.
    pub finish_map: Option<Map>,
    /// Normals in tangent space. It needs a mesh with tangents.
    pub normal_map: Option<Map>,
    /// Scales the normal map's slopes.
    pub normal_scale: f32,
    /// In red, how much light from the surroundings arrives.
    pub occlusion_map: Option<Map>,
    /// How much the occlusion map counts.
    pub occlusion_strength: f32,
    /// Light that it gives off.
    pub emissive: Vec3,
    /// Multiplies that light.
    pub emissive_map: Option<Map>,
    /// How much like glass it is: what lies behind shows through its colour. Nothing is refracted.
    pub transmission: f32,
    /// Multiplies the transmission by its red.
    pub transmission_map: Option<Map>,
}

impl Default for Surface {
    /// Lit, white and half rough.
    fn default() -> Self {
        Self {
            is_lit: true,
            color: Vec4::ONE,
            color_map: None,
            vertex_colors: true,
            alpha_cutoff: None,
            metallic: 0.0,
            roughness: 0.5,
            specular: None,
            finish_map: None,
            normal_map: None,
            normal_scale: 1.0,
            occlusion_map: None,
            occlusion_strength: 1.0,
            emissive: Vec3::ZERO,
            emissive_map: None,
            transmission: 0.0,
            transmission_map: None,
        }
    }
}

/// One object's mesh, for an [`Effect`] to draw.
#[derive(Clone, Debug)]
pub struct Item<'a, 's> {
    /// The mesh, posed.
    pub mesh: &'a Mesh,
    /// From its positions to clip space.
    pub clip_from_mesh: Mat4,
    /// From its positions to the world.
    pub world_from_mesh: Mat4,
    /// The camera's position in the world.
    pub eye: Vec3,
    /// The mesh's indices and topology, with the pass's state.
    pub draw: Draw<'a, 's>,
}

/// The user's own shader, as part of a material.
pub trait Effect: Send + Sync {
    /// Makes the shader for one item and draws it: `pass.draw(shader, item.draw)`.
    fn draw<'a>(&'a self, pass: &mut Pass<'a>, item: Item<'a, '_>) -> Result<()>;
}

/// The shader of a material's pass.
#[derive(Clone)]
pub enum Paint {
    /// The built-in one.
    Surface(Box<Surface>),
    /// The user's. To change its parameters, replace it.
    Effect(Arc<dyn Effect>),
}

impl fmt::Debug for Paint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Surface(surface) => surface.fmt(formatter),
            Self::Effect(_) => formatter.write_str("Effect"),
        }
    }
}

/// One drawing of a mesh.
#[derive(Clone, Debug)]
pub struct MaterialPass {
    /// The shader.
    pub paint: Paint,
    /// Its state. Where an object is mirrored, the renderer reverses the winding.
    pub state: State,
}

impl MaterialPass {
    /// The user's own shader.
    pub fn effect(effect: impl Effect + 'static) -> Self {
        Self { paint: Paint::Effect(Arc::new(effect)), state: SOLID }
    }

    /// Blending, and not writing depth.
    #[must_use]
    pub fn blended(self, blend: Blend) -> Self {
        Self { state: self.state.with_blend(blend).with_depth(Compare::LessEqual, false), ..self }
    }

    /// Lines of one colour along the edges of the triangles, lifted to lie over a solid pass.
    pub fn wireframe(color: Vec4) -> Self {
        let mut pass =
            Self::solid(Surface { is_lit: false, color, vertex_colors: false, ..Surface::default() });
        pass.state = pass.state.with_fill(FillMode::Wireframe);
        (pass.state.rasterizer.depth_bias, pass.state.rasterizer.slope_scaled_depth_bias) = (-16, -1.0);
        pass
    }

    fn solid(surface: Surface) -> Self {
        Self { paint: Paint::Surface(Box::new(surface)), state: SOLID }
    }

    pub(super) fn surface(&self) -> Option<&Surface> {
        if let Paint::Surface(surface) = &self.paint { Some(surface) } else { None }
    }

    pub(super) fn blends(&self) -> bool {
        self.state.blend.targets[0].blend.is_some()
    }
}

/// Equal depths pass, so that later passes draw over earlier ones.
const SOLID: State = State::DEFAULT.with_depth(Compare::LessEqual, true);

/// Passes that are drawn in order. If the first blends, the object is drawn after the solid ones.
#[derive(Clone, Debug)]
pub struct Material {
    /// Any text.
    pub name: String,
    /// The passes.
    pub passes: Vec<MaterialPass>,
}

impl Material {
    /// The mesh's own colours, unlit.
    pub fn vertex_colors() -> Self {
        Self::unlit(Vec4::ONE)
    }

    /// One colour, unlit.
    pub fn unlit(color: Vec4) -> Self {
        Surface { is_lit: false, color, ..Surface::default() }.into()
    }

    /// A texture times a tint, unlit.
    pub fn textured(texture: impl Into<Arc<Texture>>, tint: Vec4) -> Self {
        Surface { is_lit: false, color: tint, color_map: Some(Map::new(texture)), ..Surface::default() }
            .into()
    }

    /// A lit surface.
    pub fn pbr(color: Vec3, metallic: f32, roughness: f32) -> Self {
        Surface { color: color.extend(1.0), metallic, roughness, ..Surface::default() }.into()
    }

    /// The user's own shader.
    pub fn effect(effect: impl Effect + 'static) -> Self {
        MaterialPass::effect(effect).into()
    }

    /// With every pass blending, and not writing depth.
    #[must_use]
    pub fn blended(self, blend: Blend) -> Self {
        Self { passes: self.passes.into_iter().map(|pass| pass.blended(blend)).collect(), ..self }
    }

    /// With every pass culling these faces.
    #[must_use]
    pub fn culling(mut self, mode: CullMode) -> Self {
        for pass in &mut self.passes {
            pass.state = pass.state.with_cull(mode);
        }
        self
    }

    /// With one more pass.
    #[must_use]
    pub fn then(mut self, pass: MaterialPass) -> Self {
        self.passes.push(pass);
        self
    }

    /// The first pass's parameters, if it has the built-in shader.
    pub fn surface(&self) -> Option<&Surface> {
        self.passes.first()?.surface()
    }

    /// The same, for changing.
    pub fn surface_mut(&mut self) -> Option<&mut Surface> {
        if let Paint::Surface(surface) = &mut self.passes.first_mut()?.paint { Some(surface) } else { None }
    }
}

impl From<MaterialPass> for Material {
    fn from(pass: MaterialPass) -> Self {
        Self { name: String::new(), passes: vec![pass] }
    }
}

impl From<Surface> for Material {
    fn from(surface: Surface) -> Self {
        MaterialPass::solid(surface).into()
    }
}

impl From<Surface> for Arc<Material> {
    fn from(surface: Surface) -> Self {
        Self::new(surface.into())
    }
}

impl Default for Material {
    fn default() -> Self {
        Surface::default().into()
    }
}
