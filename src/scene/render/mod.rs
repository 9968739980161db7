//! Draws a scene. Its shaders use nothing that a user's shader cannot.

mod brdf;
mod cutouts;
mod data;
mod eye;
mod eye_dome;
mod image_based;
mod inspect;
mod lights;
mod list;
mod look;
mod panorama;
mod record;
mod shaders;
mod shadow;
mod splats;
mod surface;
mod transmission;
mod vertices;

pub use data::{DataMap, DataMaps};
pub use look::{Environment, Look, Shading, ToneMap};
pub use panorama::Panorama;
pub use record::FrameCounts;

use std::ops::Range;

use glam::{DAffine3, DVec3};

use self::eye::Eye;
use self::image_based::{ImageBasedLighting, SOFTBOXES};
use self::lights::{Lighting, PunctualLight};
use self::list::DrawList;
use self::record::{ColorPass, PassKind, Recorder};
use self::shadow::Shadow;
use self::splats::Splats;
use super::transform::facing;
use super::{LightKind, MaterialPass, ObjectId, Scene, Sprites, View};
use crate::CancelToken;
use crate::error::{Error, Result};
use crate::prelude::*;

/// What a frame's pass holds. Each draw's label is its material's name.
pub struct RecordedFrame<'a> {
    /// What was submitted.
    pub counts: FrameCounts,
    scene: &'a Scene,
    list: &'a DrawList<'a>,
    /// The list's entries that each draw shows.
    draws: Vec<Range<usize>>,
}

impl RecordedFrame<'_> {
    /// The object that an instance of a draw shows. Sprites and the overlay have none.
    pub fn object(&self, draw: usize, instance: u32) -> Option<ObjectId> {
        let entries = self.draws.get(draw)?;
        // An effect's own instances all belong to one object.
        let entry = (entries.start + instance as usize).min(entries.end - 1);
        Some(self.scene.order()[self.list.instance(entry).number].0)
    }
}

/// Draws scenes, and keeps working memory from frame to frame.
#[derive(Debug, Default)]
pub struct Renderer {
    /// What runs the passes.
    pub device: Device,
    /// The settings.
    pub look: Look,
    /// What can stop its passes. See [`Pass::cancel_with`].
    pub cancel: Option<CancelToken>,
    shadow_maps: Vec<Texture>,
    sprites: Sprites,
}

impl Renderer {
    /// A renderer on the processor.
    pub fn new(look: Look) -> Self {
        Self { look, ..Self::default() }
    }

    /// With another device.
    #[must_use]
    pub fn on(self, device: Device) -> Self {
        Self { device, ..self }
    }

    /// Clears a target and draws the scene into it: solid objects from front to back, blended ones
    /// from back to front, then sprites and the overlay.
    ///
    /// Over a background that is not opaque, the colours come out multiplied by alpha.
    pub fn render<'t>(
        &mut self,
        scene: &Scene,
        view: &View,
        target: impl Into<Target<'t>>,
    ) -> Result<FrameCounts> {
        self.frame(scene, view, target.into(), None, |pass, frame| pass.run().map(|()| frame.counts))
    }

    /// As [`Self::render`], but hands over the frame's pass before it has run: to add draws, time it,
    /// or ask for a pixel's history. The pass has a depth buffer.
    pub fn record<'t, T>(
        &mut self,
        scene: &Scene,
        view: &View,
        target: impl Into<Target<'t>>,
        finish: impl FnOnce(Pass<'_>, &RecordedFrame<'_>) -> Result<T>,
    ) -> Result<T> {
        self.frame(scene, view, target.into(), Some(Format::Depth32Float), finish)
    }

    /// `spare_depth` is the depth buffer for a scene that needs none itself.
    fn frame<T>(
        &mut self,
        scene: &Scene,
        view: &View,
        target: Target<'_>,
        spare_depth: Option<Format>,
        finish: impl FnOnce(Pass<'_>, &RecordedFrame<'_>) -> Result<T>,
    ) -> Result<T> {
        let eye = eye_of(view, target.size().ok_or(Error::NoAttachments)?)?;
        let mut list = DrawList::new(scene, &eye, &eye);
        if self.look.shading == Shading::TriangleId {
            list.replace_meshes(inspect::colored_by_triangle);
        }
        let casters = self.draw_shadow_maps(scene, &list, &eye)?;
        self.sprites.clear();
        for (sprite, world) in list.sprites() {
            self.sprites.add_in_space(sprite, eye.eye_from_world * *world);
        }

        let (look, lighting) = (&self.look, self.lighting(&list, &eye, &casters));
        let edges = look.edges.map(MaterialPass::wireframe);
        let [depths, splats] = self.draw_cloud_layers(&list, &eye)?;
        let kind = PassKind::Color(ColorPass {
            lighting: &lighting,
            edges: edges.as_ref(),
            depths: depths.as_ref(),
            splats: splats.as_ref(),
            is_srgb: target.format().is_srgb(),
        });
        let recorder = Recorder { list: &list, eye: &eye, look, kind };
        let background = (look.background.truncate() * look.background.w).extend(look.background.w);
        let mut attachments = Attachments::new().color(target, Load::Clear(background)).samples(look.samples);
        if let Some(format) = recorder.depth_format().or(spare_depth) {
            attachments = attachments.depth(Target::transient(format), Load::Clear(1.0));
        }
        let mut pass = start_pass(&self.device, &self.cancel, attachments)?;
        let (counts, draws) = recorder.record(&mut pass)?;
        self.sprites.draw_through(&mut pass, eye.lens.matrix().as_mat4())?;
        scene.overlay.draw(&mut pass)?;
        finish(pass, &RecordedFrame { counts, scene, list: &list, draws })
    }

    /// The scene as an sRGB picture with straight alpha.
    #[cfg(feature = "image")]
    pub fn picture(
        &mut self,
        scene: &Scene,
        view: &View,
        [width, height]: [u32; 2],
    ) -> Result<image::RgbaImage> {
        Shape::flat(width, height).check()?;
        let mut picture = image::RgbaImage::new(width, height);
        self.render(scene, view, &mut picture)?;
        crate::unpremultiply(&mut picture, true);
        Ok(picture)
    }

    /// What point clouds need before the picture: the depth of the solid surfaces, for eye-dome lighting
    /// and to hide splats, and then the splats, blended.
    fn draw_cloud_layers(&self, list: &DrawList<'_>, eye: &Eye) -> Result<[Option<Texture>; 2]> {
        let recorder = Recorder { list, eye, look: &self.look, kind: PassKind::Depth };
        let has_splats = list.groups.iter().any(|group| list.has_splats(group.start));
        let has_splats = has_splats && matches!(self.look.shading, Shading::Pbr | Shading::Unlit);
        if !has_splats && !recorder.needs_eye_dome() {
            return Ok([None, None]);
        }
        let mut depths = Texture::new(Format::Depth32Float, eye.size)?;
        let mut pass =
            start_pass(&self.device, &self.cancel, Attachments::new().depth(&mut depths, Load::Clear(1.0)))?;
        recorder.record(&mut pass)?;
        pass.run()?;
        if !has_splats {
            return Ok([Some(depths), None]);
        }
        let (splats, mut layer) = (Splats::new(list, eye), Texture::new(Format::Rgba32Float, eye.size)?);
        let attachments = Attachments::new()
            .color(&mut layer, Load::Clear(Vec4::ZERO))
            .depth(Target::read_only(&depths), Load::Keep);
        let mut pass = start_pass(&self.device, &self.cancel, attachments)?;
        splats.blend(&mut pass)?;
        pass.run()?;
        Ok([Some(depths), Some(layer)])
    }

    /// Returns the view from each light that has a map, and last the one from the environment's main light.
    fn draw_shadow_maps(
        &mut self,
        scene: &Scene,
        list: &DrawList<'_>,
        eye: &Eye,
    ) -> Result<Vec<Option<Eye>>> {
        let (look, Some(bounds)) = (&self.look, list.bounds) else { return Ok(Vec::new()) };
        if !look.shadows || look.shading != Shading::Pbr {
            return Ok(Vec::new());
        }
        let key_light = match &look.environment {
            Environment::Studio => Some((eye.view.world_from_view.matrix3, SOFTBOXES[0].towards)),
            Environment::Panorama(panorama) => Some((panorama.axes(), panorama.key_light.towards)),
            Environment::Dark => None,
        };
        let key_light = key_light.map(|(axes, towards)| {
            let axes = axes * facing(-towards.as_dvec3(), DVec3::Y);
            (
                LightKind::Directional,
                DAffine3::from_mat3_translation(axes, eye.view.world_from_view.translation),
            )
        });
        let lights = list.lights().map(|(light, world)| {
            (light.casts_shadows && look.light_scale > 0.0).then_some((light.kind, *world))
        });
        let view = |(kind, world)| shadow::view_from(kind, &world, bounds, eye);
        let views: Vec<Option<View>> =
            lights.chain([key_light]).map(|source| source.and_then(view)).collect();
        let size = shadow::size(views.iter().flatten().count());
        let casters: Vec<Option<Eye>> = views.into_iter().map(|view| Some(Eye::new(view?, size))).collect();

        self.shadow_maps.retain(|map| map.width() == size[0]);
        for (index, light) in casters.iter().flatten().enumerate() {
            if self.shadow_maps.len() == index {
                self.shadow_maps.push(Texture::new(Format::Depth32Float, size)?);
            }
            let list = DrawList::new(scene, light, eye);
            let mut pass = start_pass(
                &self.device,
                &self.cancel,
                Attachments::new().depth(&mut self.shadow_maps[index], Load::Clear(1.0)),
            )?;
            Recorder { list: &list, eye: light, look, kind: PassKind::Shadow }.record(&mut pass)?;
            pass.run()?;
        }
        Ok(casters)
    }

    fn lighting(&self, list: &DrawList<'_>, eye: &Eye, casters: &[Option<Eye>]) -> Lighting<'_> {
        let (look, mut maps) = (&self.look, self.shadow_maps.iter());
        let mut shadows =
            casters.iter().map(|light| light.and_then(|light| Some(Shadow::new(maps.next()?, &light, eye))));
        let lights = list
            .lights()
            .map(|(light, world)| PunctualLight::new(light, world, shadows.next().flatten(), eye, look));
        let lights = lights.filter(|lamp| lamp.color != Vec3::ZERO).collect();
        let shadow = shadows.next().flatten();
        let environment = match &look.environment {
            Environment::Studio => Some(ImageBasedLighting { panorama: None, shadow }),
            Environment::Panorama(panorama) => {
                let rotation = (panorama.axes().transpose() * eye.view.world_from_view.matrix3).as_mat3();
                Some(ImageBasedLighting { panorama: Some((panorama, rotation)), shadow })
            }
            Environment::Dark => None,
        };
        let Look { ambient, exposure, tone_map, .. } = *look;
        Lighting {
            lights,
            environment,
            ambient,
            exposure,
            tone_map,
            has_perspective: eye.view.camera.has_perspective(),
        }
    }
}

fn eye_of(view: &View, size: [u32; 2]) -> Result<Eye> {
    Shape::flat(size[0], size[1]).check()?;
    view.camera.check()?;
    Ok(Eye::new(*view, size))
}

fn start_pass<'a>(
    device: &'a Device,
    cancel: &Option<CancelToken>,
    attachments: Attachments<'a>,
) -> Result<Pass<'a>> {
    let mut pass = device.pass(attachments)?;
    cancel.iter().for_each(|token| pass.cancel_with(token));
    Ok(pass)
}
