//! Depth, normals and object ids, for programs rather than people.

use glam::DVec3;

use super::eye::Eye;
use super::list::DrawList;
use super::record::{PassKind, Recorder};
use super::splats::Splats;
use super::{Renderer, eye_of, start_pass};
use crate::error::Result;
use crate::prelude::*;
use crate::scene::{Scene, View};

/// What is nearest at the centre of each pixel, in rows from the top. Blended surfaces count as solid,
/// except where they are fully transparent.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DataMaps {
    /// The distance along the view's axis, in scene units. It is infinite where there is nothing.
    pub depth: Vec<f32>,
    /// The unit normal in the world, on the side that is seen. It is zero where there is nothing.
    pub normals: Vec<Vec3>,
    /// The object's index in [`Scene::iter`], counted from 1. It is 0 where there is nothing.
    pub ids: Vec<u32>,
}

/// One of the [`DataMaps`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DataMap {
    /// [`DataMaps::depth`].
    Depth,
    /// [`DataMaps::ids`].
    Ids,
    /// [`DataMaps::normals`].
    Normals,
}

impl Renderer {
    /// Draws the scene's data, with one sample a pixel.
    pub fn data_maps(&self, scene: &Scene, view: &View, size: [u32; 2]) -> Result<DataMaps> {
        self.select_data_maps(scene, view, size, &[DataMap::Depth, DataMap::Ids, DataMap::Normals])
    }

    /// As [`Self::data_maps`], but spends no memory on those that are not wanted: they are left empty.
    pub fn select_data_maps(
        &self,
        scene: &Scene,
        view: &View,
        size: [u32; 2],
        wanted: &[DataMap],
    ) -> Result<DataMaps> {
        let eye = eye_of(view, size)?;
        let list = DrawList::new(scene, &eye, &eye);
        let recorder = Recorder { list: &list, eye: &eye, look: &self.look, kind: PassKind::Data };
        let (effects, splats) = (recorder.effects(), Splats::new(&list, &eye));
        let keep = |map, format| wanted.contains(&map).then(|| Texture::new(format, size)).transpose();
        let mut depth = Texture::new(Format::R32Float, size)?;
        let mut ids = keep(DataMap::Ids, Format::R32Uint)?;
        let mut normals = keep(DataMap::Normals, Format::Rgba32Float)?;
        let mut depth_stencil =
            (!effects.is_empty()).then(|| Texture::new(Format::Depth32FloatStencil8, size)).transpose()?;

        let or_transient = |texture: Option<_>, format| {
            texture.map_or(Target::transient(format), <Target<'_> as From<&mut Texture>>::from)
        };
        let mut attachments = Attachments::new()
            .color(&mut depth, Load::Clear(Vec4::INFINITY))
            .color(or_transient(ids.as_mut(), Format::R32Uint), Load::Clear(Vec4::ZERO))
            .depth(or_transient(depth_stencil.as_mut(), Format::Depth32Float), Load::Clear(1.0));
        if let Some(normals) = &mut normals {
            attachments = attachments.color(normals, Load::Clear(Vec4::ZERO));
        }
        let mut pass = start_pass(&self.device, &self.cancel, attachments)?;
        recorder.record(&mut pass)?;
        splats.draw_data(&mut pass)?;
        pass.run()?;

        let mut maps = DataMaps {
            depth: texels(Some(depth), |depth| (f64::from(f32::from_le_bytes(depth)) / eye.scale) as f32)?,
            ids: texels(ids, u32::from_le_bytes)?,
            normals: texels(normals, |bytes: [u8; 16]| {
                let [x, y, z, _] = bytemuck::cast::<_, [[u8; 4]; 4]>(bytes).map(f32::from_le_bytes);
                in_world(view, vec3(x, y, z).into())
            })?,
        };
        if let Some(depth_stencil) = &mut depth_stencil {
            self.add_effects(recorder, &effects, depth_stencil, &mut maps)?;
        }
        if !wanted.contains(&DataMap::Depth) {
            maps.depth = Vec::new();
        }
        Ok(maps)
    }

    /// Only an effect's own shader knows where its vertices go and what it discards. So that runs, with no
    /// colour target, and the maps are worked out from the depth and stencil that it leaves.
    fn add_effects(
        &self,
        recorder: Recorder<'_>,
        entries: &[usize],
        depth_stencil: &mut Texture,
        maps: &mut DataMaps,
    ) -> Result<()> {
        let mut is_effect = vec![false; maps.depth.len()];
        for entries in entries.chunks(u8::MAX.into()) {
            let attachments =
                Attachments::new().depth(&mut *depth_stencil, Load::Keep).stencil(Load::Clear(0));
            let mut pass = start_pass(&self.device, &self.cancel, attachments)?;
            recorder.mark_effects(&mut pass, entries)?;
            pass.run()?;
            for (pixel, &[a, b, c, d, stencil, ..]) in
                depth_stencil.to_bytes()?.as_chunks::<8>().0.iter().enumerate()
            {
                let Some(index) = usize::from(stencil).checked_sub(1) else { continue };
                let depth = recorder.eye.lens.view_depth(f32::from_le_bytes([a, b, c, d]).into());
                (maps.depth[pixel], is_effect[pixel]) = ((depth / recorder.eye.scale) as f32, true);
                if let Some(id) = maps.ids.get_mut(pixel) {
                    *id = recorder.list.instance(entries[index]).number as u32 + 1;
                }
            }
        }
        for (pixel, normal) in maps.normals.iter_mut().enumerate().filter(|(pixel, _)| is_effect[*pixel]) {
            *normal = in_world(&recorder.eye.view, normal_from_depth(&maps.depth, pixel, recorder.eye));
        }
        Ok(())
    }
}

/// Frees the texture before the map is made, so that only two copies exist at a time.
fn texels<const N: usize, T>(texture: Option<Texture>, convert: impl Fn([u8; N]) -> T) -> Result<Vec<T>> {
    let bytes = texture.map_or(Ok(Vec::new()), |texture| texture.to_bytes())?;
    Ok(bytes.as_chunks().0.iter().map(|texel| convert(*texel)).collect())
}

fn in_world(view: &View, normal: DVec3) -> Vec3 {
    (view.world_from_view.matrix3 * normal).normalize_or_zero().as_vec3()
}

/// In view space, from the neighbour on each axis that is closer in depth.
fn normal_from_depth(depth: &[f32], pixel: usize, eye: &Eye) -> DVec3 {
    let ([width, height], camera) = (eye.size.map(i64::from), eye.view.camera);
    let (x, y) = (pixel as i64 % width, pixel as i64 / width);
    let point = |x: i64, y: i64| {
        let is_inside = (0..width).contains(&x) && (0..height).contains(&y);
        let z = is_inside.then(|| f64::from(depth[(y * width + x) as usize])).filter(|z| z.is_finite())?;
        let offset = glam::dvec2((2 * x + 1 - width) as f64, (2 * y + 1 - height) as f64) / 2.0;
        Some(
            (offset * camera.pixel_step(eye.size) * if camera.has_perspective() { z } else { 1.0 }).extend(z),
        )
    };
    let tangent = |across: i64, down: i64| {
        let steps = [1, -1]
            .map(|sign| Some((point(x + across * sign, y + down * sign)? - point(x, y)?) * sign as f64));
        steps.into_iter().flatten().min_by(|a, b| a.z.abs().total_cmp(&b.z.abs()))
    };
    tangent(1, 0).unwrap_or(DVec3::X).cross(tangent(0, 1).unwrap_or(DVec3::NEG_Y))
}
