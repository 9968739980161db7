//! What the elements of a PLY file mean.

use std::collections::BTreeMap;

use glam::{DVec3, Vec2, Vec4};

use super::body::{Body, Record};
use super::header::{Element, Header, Scalar};
use crate::Topology;
use crate::formats::context::Context;
use crate::formats::error::{At, Result, fail};
use crate::formats::polygon::{Triangulator, strip_triangles};
use crate::scene::MeshData;

const INDICES: &[&str] = &["vertex_indices", "vertex_index"];

/// Everything in a file.
#[derive(Default)]
pub(super) struct Shape {
    vertex_count: usize,
    vertices: MeshData,
    faces: Faces,
    edges: Vec<u32>,
}

/// Polygons, as the file has them.
#[derive(Default)]
struct Faces {
    corners: Vec<u32>,
    sizes: Vec<u32>,
    /// Empty, or one for each corner.
    uvs: Vec<Vec2>,
    /// These are empty, or have one for each face.
    colors: Vec<Vec4>,
    textures: Vec<u32>,
}

/// The properties that hold a colour.
struct Palette {
    channels: [usize; 3],
    alpha: Option<usize>,
    scalar: Scalar,
}

impl Palette {
    fn of(element: &Element) -> Option<Self> {
        let channels = element.find_all([
            &["red", "r", "diffuse_red"],
            &["green", "g", "diffuse_green"],
            &["blue", "b", "diffuse_blue"],
        ])?;
        Some(Self {
            channels,
            alpha: element.find(&["alpha", "a"]),
            scalar: element.properties[channels[0]].scalar,
        })
    }

    fn read(&self, record: &Record) -> Vec4 {
        let rgb = DVec3::from(self.channels.map(|channel| record.value(channel)));
        rgb.extend(self.alpha.map_or(0.0, |alpha| record.value(alpha))).as_vec4()
    }

    /// Brings colours into 0..1. Writers use every range with every type, so the values decide.
    fn finish(&self, context: &Context<'_>, colors: &mut [Vec4]) {
        let most = colors.iter().fold(Vec4::ZERO, |most, color| most.max(*color));
        let white = |most: f32| match self.scalar {
            Scalar::F32 | Scalar::F64 if most <= 2.0 => 1.0,
            _ if most <= 255.0 => 255.0,
            _ => 65_535.0,
        };
        let (color_white, alpha_white) = (white(most.truncate().max_element()), white(most.w));
        // An alpha that is zero throughout was never filled in.
        let scale = |color: Vec4| {
            (color.truncate() / color_white).extend(if most.w > 0.0 { color.w / alpha_white } else { 1.0 })
        };
        colors.iter_mut().for_each(|color| *color = scale(*color));
        context.decode_colors(colors);
    }
}

fn uv(u: f64, v: f64) -> Vec2 {
    Vec2::new(u as f32, 1.0 - v as f32)
}

impl Shape {
    pub fn read(context: &Context<'_>, header: &Header, body: &mut Body<'_>) -> Result<Self> {
        for name in ["vertex", "face"] {
            if header.elements.iter().filter(|element| element.name == name).count() > 1 {
                fail!("its header has more than one {name} element");
            }
        }
        let vertex_count = header
            .elements
            .iter()
            .find(|element| element.name == "vertex")
            .map_or(0, |element| element.count);
        if vertex_count == 0 {
            fail!("it has no vertices");
        }
        let (mut shape, mut strips) = (Self { vertex_count, ..Self::default() }, Vec::new());
        for element in &header.elements {
            body.check_room(element)?;
            let ends = element.find_all([&["vertex1"], &["vertex2"]]);
            match (element.name.as_str(), element.find(INDICES), ends) {
                ("vertex", ..) => shape.read_vertices(context, element, body)?,
                ("face", Some(indices), _) => shape.read_faces(context, element, indices, body)?,
                ("face", None, _) if element.count > 0 => fail!("its faces have no vertex_indices"),
                ("tristrips", Some(indices), _) => body.for_each(element, |record| {
                    for strip in record.list(indices).split(|&index| index == -1.0) {
                        strips.extend(strip_triangles(
                            &strip.iter().map(|&index| shape.vertex(index)).collect::<Result<Vec<_>>>()?,
                        ));
                    }
                    Ok(())
                })?,
                ("edge", _, Some([from, to])) => body.for_each(element, |record| {
                    let ends = [shape.vertex(record.value(from))?, shape.vertex(record.value(to))?];
                    shape.edges.extend(ends);
                    Ok(())
                })?,
                _ => body.for_each(element, |_| Ok(()))?,
            }
        }
        shape.faces.sizes.extend(std::iter::repeat_n(3, strips.len() / 3));
        shape.faces.corners.append(&mut strips);
        Ok(shape)
    }

    #[inline]
    fn vertex(&self, index: f64) -> Result<u32> {
        if index as u32 as f64 != index || index as usize >= self.vertex_count {
            fail!("there is no vertex {index}: the file has {}, counted from 0", self.vertex_count);
        }
        Ok(index as u32)
    }

    fn read_vertices(&mut self, context: &Context<'_>, element: &Element, body: &mut Body<'_>) -> Result<()> {
        let Some(position) = element.find_all([&["x"], &["y"], &["z"]]) else {
            fail!("its vertices need x, y and z")
        };
        let normal = element.find_all([&["nx", "normal_x"], &["ny", "normal_y"], &["nz", "normal_z"]]);
        let coordinates =
            element.find_all([&["s", "u", "texture_u", "texture_s"], &["t", "v", "texture_v", "texture_t"]]);
        let palette = Palette::of(element);
        if element.find(&["f_dc_0"]).is_some() {
            context.notice("Gaussian splats are shown as plain points");
        }
        context.spend(element.count, 48)?;
        let (data, mut positions, mut uvs) =
            (&mut self.vertices, Vec::with_capacity(element.count), Vec::new());
        body.for_each(element, |record| {
            let vector = |places: [usize; 3]| DVec3::from(places.map(|place| record.value(place)));
            positions.push(vector(position));
            data.normals.extend(normal.map(|normal| vector(normal).as_vec3()));
            data.colors.extend(palette.as_ref().map(|palette| palette.read(record)));
            uvs.extend(coordinates.map(|[u, v]| uv(record.value(u), record.value(v))));
            Ok(())
        })?;
        data.set_positions(positions.iter().copied());
        data.uvs.extend(coordinates.map(|_| uvs));
        palette.inspect(|palette| palette.finish(context, &mut data.colors));
        Ok(())
    }

    fn read_faces(
        &mut self,
        context: &Context<'_>,
        element: &Element,
        indices: usize,
        body: &mut Body<'_>,
    ) -> Result<()> {
        let (coordinates, texture, palette) =
            (element.find(&["texcoord"]), element.find(&["texnumber"]), Palette::of(element));
        context.spend(element.count, 32)?;
        let mut faces = Faces::default();
        body.for_each(element, |record| {
            for &index in record.list(indices) {
                faces.corners.push(self.vertex(index)?);
            }
            faces.sizes.push(record.list(indices).len() as u32);
            if let Some(coordinates) = coordinates {
                faces.uvs.extend(record.list(coordinates).as_chunks().0.iter().map(|&[u, v]| uv(u, v)));
                faces.uvs.resize(faces.corners.len(), Vec2::ZERO);
            }
            faces.colors.extend(palette.as_ref().map(|palette| palette.read(record)));
            faces.textures.extend(texture.map(|texture| record.value(texture) as u32));
            Ok(())
        })?;
        palette.inspect(|palette| palette.finish(context, &mut faces.colors));
        self.faces = faces;
        Ok(())
    }

    /// Each mesh, with the number of its texture.
    pub fn into_meshes(self) -> Result<Vec<(usize, MeshData)>> {
        let Self { vertices, faces, edges, .. } = self;
        let mut meshes = Vec::new();
        if !edges.is_empty() {
            meshes.push((
                0,
                MeshData { topology: Topology::LineList, indices: Some(edges), ..vertices.clone() },
            ));
        }
        let mut groups = faces.triangulate(&vertices)?;
        if groups.is_empty() && meshes.is_empty() {
            return Ok(vec![(0, MeshData { topology: Topology::PointList, ..vertices })]);
        }
        let is_plain = faces.uvs.is_empty() && (faces.colors.is_empty() || !vertices.colors.is_empty());
        if is_plain
            && groups.len() == 1
            && let Some((texture, (mut corners, _))) = groups.pop_last()
        {
            corners.iter_mut().for_each(|corner| *corner = faces.corners[*corner as usize]);
            meshes.push((texture, MeshData { indices: Some(corners), ..vertices }));
        } else {
            meshes.extend(
                groups.into_iter().map(|(texture, group)| (texture, faces.unshared(&vertices, group))),
            );
        }
        Ok(meshes)
    }
}

/// Triangles' corners as places in [`Faces::corners`], and each one's colour if faces have them.
type Group = (Vec<u32>, Vec<Vec4>);

impl Faces {
    /// The triangles of each texture.
    fn triangulate(&self, vertices: &MeshData) -> Result<BTreeMap<usize, Group>> {
        let (mut groups, mut triangulator, mut start) =
            (BTreeMap::<_, Group>::new(), Triangulator::default(), 0);
        for (face, &size) in self.sizes.iter().enumerate() {
            let points = self.corners[start..][..size as usize]
                .iter()
                .map(|&index| vertices.positions[index as usize].as_dvec3());
            let triangles = triangulator.run(points).at(|| format!("face {face}"))?;
            if !triangles.is_empty() {
                let (corners, colors) =
                    groups.entry(*self.textures.get(face).unwrap_or(&0) as usize).or_default();
                corners.extend(triangles.iter().map(|corner| start as u32 + corner));
                if !self.colors.is_empty() {
                    colors.resize(corners.len(), *self.colors.get(face).unwrap_or(&Vec4::ONE));
                }
            }
            start += size as usize;
        }
        Ok(groups)
    }

    /// A mesh with a vertex for each corner: what belongs to faces cannot be shared between them.
    fn unshared(&self, vertices: &MeshData, (corners, colors): Group) -> MeshData {
        let uv = |corner: &u32| self.uvs.get(*corner as usize).copied().unwrap_or_default();
        let uvs = match self.uvs.is_empty() {
            true => vertices.uvs.iter().map(|uvs| self.at_corners(uvs, &corners)).collect(),
            false => vec![corners.iter().map(uv).collect()],
        };
        MeshData {
            origin: vertices.origin,
            positions: self.at_corners(&vertices.positions, &corners),
            normals: self.at_corners(&vertices.normals, &corners),
            colors: if vertices.colors.is_empty() {
                colors
            } else {
                self.at_corners(&vertices.colors, &corners)
            },
            uvs,
            ..MeshData::default()
        }
    }

    /// An attribute of the vertices, if they have it, at each corner.
    fn at_corners<T: Copy>(&self, attribute: &[T], corners: &[u32]) -> Vec<T> {
        corners
            .iter()
            .filter_map(|&corner| attribute.get(self.corners[corner as usize] as usize).copied())
            .collect()
    }
}
