//! Depth, normals and object ids, for programs rather than people.

use super::list::DrawList;
use super::record::{Purpose, Recorder};
use super::{Renderer, eye_of};
use crate::error::Result;
use crate::prelude::*;
use crate::scene::{Scene, View};

/// What is nearest at the centre of each pixel, in rows from the top. Blended surfaces count as solid.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DataMaps {
    /// The distance along the view's axis, in scene units. It is infinite where there is nothing.
    pub depth: Vec<f32>,
    /// The unit normal in the world, on the side that is seen. It is zero where there is nothing.
    pub normals: Vec<Vec3>,
    /// The object's place in [`Scene::iter`], counted from 1. It is 0 where there is nothing.
    pub ids: Vec<u32>,
}

impl Renderer {
    /// Draws the scene's data, with one sample a pixel.
    pub fn data_maps(&self, scene: &Scene, view: &View, size: [u32; 2]) -> Result<DataMaps> {
        let eye = eye_of(view, size)?;
        let list = DrawList::new(scene, &eye, &eye);
        let mut surfaces = Texture::new(Format::Rgba32Float, (size[0], size[1]))?;
        let mut ids = Texture::new(Format::R32Uint, (size[0], size[1]))?;
        let nothing = Load::Clear(vec4(0.0, 0.0, 0.0, f32::INFINITY));
        let mut pass = self
            .device
            .pass(Attachments::new().color(&mut surfaces, nothing).color(&mut ids, nothing).with_depth())?;
        Recorder { list: &list, eye: &eye, look: &self.look, purpose: Purpose::Data }.record(&mut pass)?;
        pass.run()?;

        let surfaces = surfaces.to_colors()?;
        let to_world = |surface: &Vec4| {
            (view.world_from_view.matrix3 * surface.truncate().as_dvec3()).normalize_or_zero().as_vec3()
        };
        Ok(DataMaps {
            depth: surfaces.iter().map(|surface| (f64::from(surface.w) / eye.scale) as f32).collect(),
            normals: surfaces.iter().map(to_world).collect(),
            ids: ids.to_bytes()?.as_chunks().0.iter().map(|bytes| u32::from_le_bytes(*bytes)).collect(),
        })
    }
}
