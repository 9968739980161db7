//! What the elements of a PLY file mean.

use glam::Vec4;

use super::body::{Body, Record};
use super::header::{Element, Header, Scalar};
use super::splats::{CHUNK_SIZE, Chunk, HarmonicsLayout, SplatLayout, unpack_harmonic};
use crate::formats::context::Context;
use crate::formats::error::{Result, fail};
use crate::formats::face_set::FaceSet;
use crate::formats::plain::flipped_uv;
use crate::formats::polygon::strip_triangles;
use crate::scene::{MeshData, Splat};

const INDICES: &[&str] = &["vertex_indices", "vertex_index"];

/// Everything in a file.
#[derive(Default)]
pub(super) struct Shape {
    vertex_count: usize,
    pub vertices: MeshData,
    pub faces: FaceSet,
    pub edges: Vec<u32>,
}

/// The properties that hold a colour.
struct Palette {
    channels: [usize; 3],
    alpha: Option<usize>,
    /// Whether the colour is stored in floats, and alpha.
    is_float: [bool; 2],
}

impl Palette {
    fn of(element: &Element) -> Option<Self> {
        let channels = element.find_all([
            &["red", "r", "diffuse_red"],
            &["green", "g", "diffuse_green"],
            &["blue", "b", "diffuse_blue"],
        ])?;
        let alpha = element.find(&["alpha", "a"]);
        let is_float = |column: usize| matches!(element.properties[column].scalar, Scalar::F32 | Scalar::F64);
        Some(Self { channels, alpha, is_float: [is_float(channels[0]), alpha.is_some_and(is_float)] })
    }

    fn read(&self, record: &Record) -> Vec4 {
        record.vector(self.channels).extend(self.alpha.map_or(0.0, |alpha| record.value(alpha))).as_vec4()
    }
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
        let mut chunks = Vec::new();
        for element in &header.elements {
            body.check_room(element)?;
            let ends = element.find_all([&["vertex1"], &["vertex2"]]);
            match (element.name.as_str(), element.find(INDICES), ends) {
                ("chunk", ..) => {
                    let read = Chunk::reader(element);
                    context.spend(element.count, size_of::<Chunk>())?;
                    body.for_each(element, |record| {
                        chunks.push(read(record));
                        Ok(())
                    })?;
                }
                ("vertex", ..) if !chunks.is_empty() => {
                    shape.read_packed_splats(context, element, &chunks, body)?
                }
                ("sh", ..)
                    if element.count == shape.vertices.splats.len()
                        && shape.vertices.harmonics.is_empty() =>
                {
                    let layout = HarmonicsLayout::of(element);
                    context.spend(element.count, layout.bytes_each())?;
                    body.for_each(element, |record| {
                        layout.read(record, &mut shape.vertices, unpack_harmonic);
                        Ok(())
                    })?;
                }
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
        strips.as_chunks::<3>().0.iter().for_each(|triangle| shape.faces.add_face(*triangle));
        if !shape.vertices.colors.is_empty() {
            shape.faces.colors.clear();
        }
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
        let splats = SplatLayout::of(element).map(|layout| (layout, HarmonicsLayout::of(element)));
        if splats.is_none() && element.find(&["f_dc_0"]).is_some() {
            context
                .notice("its splats have no opacity, scale or rotation, so they are shown as plain points");
        }
        // Trainers write normals of zero.
        let normal = normal.filter(|_| splats.is_none());
        context.spend(
            element.count,
            48 + splats.as_ref().map_or(0, |(_, harmonics)| size_of::<Splat>() + harmonics.bytes_each()),
        )?;
        let data = &mut self.vertices;
        let mut positions = Vec::with_capacity(element.count);
        let mut uvs = Vec::new();
        body.for_each(element, |record| {
            positions.push(record.vector(position));
            data.normals.extend(normal.map(|normal| record.vector(normal).as_vec3()));
            data.colors.extend(palette.as_ref().map(|palette| palette.read(record)));
            uvs.extend(coordinates.map(|[u, v]| flipped_uv(record.value(u), record.value(v))));
            if let Some((splats, harmonics)) = &splats {
                data.splats.push(splats.read(record));
                harmonics.read(record, data, |stored| stored);
            }
            Ok(())
        })?;
        data.set_positions(positions.iter().copied());
        data.uvs.extend(coordinates.map(|_| uvs));
        palette.inspect(|palette| context.normalize_colors(&mut data.colors, palette.is_float));
        Ok(())
    }

    fn read_packed_splats(
        &mut self,
        context: &Context<'_>,
        element: &Element,
        chunks: &[Chunk],
        body: &mut Body<'_>,
    ) -> Result<()> {
        let words = element.find_all([
            &["packed_position"],
            &["packed_rotation"],
            &["packed_scale"],
            &["packed_color"],
        ]);
        let Some(words) = words else { return self.read_vertices(context, element, body) };
        if element.count.div_ceil(CHUNK_SIZE) > chunks.len() {
            fail!("its {} chunks are too few for {} splats", chunks.len(), element.count);
        }
        context.spend(element.count, 48 + size_of::<Splat>())?;
        let mut positions = Vec::with_capacity(element.count);
        body.for_each(element, |record| {
            let (splat, position) =
                chunks[positions.len() / CHUNK_SIZE].unpack(words.map(|word| record.value(word) as u32));
            self.vertices.splats.push(splat);
            positions.push(position);
            Ok(())
        })?;
        self.vertices.set_positions(positions.iter().copied());
        Ok(())
    }

    fn read_faces(
        &mut self,
        context: &Context<'_>,
        element: &Element,
        indices: usize,
        body: &mut Body<'_>,
    ) -> Result<()> {
        let coordinates = element.find(&["texcoord"]);
        let texture = element.find(&["texnumber"]);
        let palette = Palette::of(element);
        context.spend(element.count, 32)?;
        let mut faces = FaceSet::default();
        body.for_each(element, |record| {
            for &index in record.list(indices) {
                faces.corners.push(self.vertex(index)?);
            }
            faces.sizes.push(record.list(indices).len() as u32);
            if let Some(coordinates) = coordinates {
                faces.map_last_face(
                    record.list(coordinates).as_chunks().0.iter().map(|&[u, v]| flipped_uv(u, v)),
                );
            }
            palette.iter().for_each(|palette| faces.color_last_face(&[palette.read(record)]));
            faces.materials.extend(texture.map(|texture| record.value(texture) as u32));
            Ok(())
        })?;
        palette.inspect(|palette| context.normalize_colors(&mut faces.colors, palette.is_float));
        self.faces = faces;
        Ok(())
    }
}
