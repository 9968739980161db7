//! A primitive's vertices and indices, from accessors or from Draco.

use std::hash::Hash;
use std::sync::Arc;

use draco_core::{DecodeLimits, DecoderBuffer, FaceIndex, MeshDecoder};
use glam::{Vec2, Vec3, Vec4};

use super::buffers::File;
use super::json::{Attributes, Draco, Primitive};
use crate::Topology;
use crate::formats::error::{At, Result, fail, guarded};
use crate::formats::polygon::strip_triangles;
use crate::scene::{Bounds, Influence, Mesh, MeshData, MorphTarget};

/// Reads a primitive's attributes.
struct Reader<'a, 'f> {
    file: &'a File<'f>,
    vertex_count: usize,
    draco: Option<(&'a Draco, draco_core::Mesh)>,
    /// The vertices that are used, where they are few among many that other primitives share.
    picks: Option<Vec<u32>>,
}

/// A primitive without its material.
pub(super) struct Shape {
    pub mesh: Arc<Mesh>,
    /// How many joints a skin needs for it.
    pub joint_count: usize,
}

impl File<'_> {
    /// The set of coordinates that the primitive's normal map uses, if it has one.
    fn normal_uvs(&self, primitive: &Primitive) -> Option<usize> {
        Some(self.document.materials.get(primitive.material?)?.normal_texture.as_ref()?.uv_set())
    }

    /// All that a primitive's shape depends on.
    pub fn shape_key<'p>(&self, primitive: &'p Primitive) -> impl Hash + Eq + use<'p> {
        let Primitive { attributes, indices, mode, targets, extensions, material: _ } = primitive;
        let draco = extensions.draco.as_ref().map(|draco| (draco.buffer_view, &draco.attributes));
        (attributes, indices, mode, targets, draco, self.normal_uvs(primitive))
    }

    /// The shape, unless the primitive has no positions.
    pub fn shape(&self, primitive: &Primitive) -> Result<Option<Shape>> {
        let attributes = &primitive.attributes;
        let Some(&positions) = attributes.get("POSITION") else {
            self.context.notice("a primitive with no positions is left out");
            return Ok(None);
        };
        let mut reader = Reader {
            file: self,
            vertex_count: self.accessor(positions).at(|| "POSITION")?.count,
            draco: None,
            picks: None,
        };
        let indices = reader.indices(primitive)?;
        let mut data = MeshData {
            positions: reader.vectors(attributes, "POSITION", true)?,
            normals: reader.vectors(attributes, "NORMAL", true)?,
            tangents: reader.list(attributes, "TANGENT", &[4], true, Vec4::from_slice)?,
            colors: reader.list(attributes, "COLOR_0", &[3, 4], true, |color| {
                Vec3::from_slice(color).extend(*color.get(3).unwrap_or(&1.0))
            })?,
            ..MeshData::default()
        };
        let sets = |prefix: &'static str| {
            (0..).map(move |set| format!("{prefix}_{set}")).take_while(|name| attributes.contains_key(name))
        };
        for name in sets("TEXCOORD") {
            data.uvs.push(reader.list(attributes, &name, &[2], true, Vec2::from_slice)?);
        }
        for (joints, weights) in sets("JOINTS").zip(sets("WEIGHTS")) {
            let [joints, weights] = [joints, weights].map(|name| {
                reader.list(attributes, &name, &[4], true, |four| Vec4::from_slice(four).to_array())
            });
            let influence = |(joints, weights): ([f32; 4], _)| Influence {
                joints: joints.map(|joint| joint as u16),
                weights,
            };
            data.influences.push(joints?.into_iter().zip(weights?).map(influence).collect());
        }
        for (index, target) in primitive.targets.iter().enumerate() {
            data.morph_targets
                .push(reader.morph_target(target, data.uvs.len()).at(|| format!("targets[{index}]"))?);
        }
        // Draco keeps only triangles, whatever the mode says.
        let mode = if reader.draco.is_some() && indices.is_some() { 4 } else { primitive.mode.unwrap_or(4) };
        (data.topology, data.indices) = topology(mode, indices, data.positions.len())?;
        recentre(&mut data);

        let joints =
            data.influences.iter().flatten().flat_map(|four| four.joints.into_iter().zip(four.weights));
        let last_joint = joints.filter(|&(_, weight)| weight != 0.0).map(|(joint, _)| joint).max();
        Ok(Some(Shape {
            mesh: Arc::new(self.context.mesh(data, self.normal_uvs(primitive))?),
            joint_count: last_joint.map_or(0, |last| usize::from(last) + 1),
        }))
    }
}

/// Meshes that are not far out are left as they are: neighbours then share their edges exactly.
fn recentre(data: &mut MeshData) {
    let Some(bounds) = Bounds::around(data.positions.iter().map(|position| position.as_dvec3())) else {
        return;
    };
    if bounds.center().abs().max_element() > bounds.size().max_element() * 256.0 {
        let origin = bounds.center().as_vec3();
        data.positions.iter_mut().for_each(|position| *position -= origin);
        data.origin = origin.as_dvec3();
    }
}

/// Strips and fans of triangles become lists, and loops become strips.
fn topology(mode: u32, indices: Option<Vec<u32>>, count: usize) -> Result<(Topology, Option<Vec<u32>>)> {
    let listed = |indices: Option<Vec<u32>>| indices.unwrap_or_else(|| (0..count as u32).collect());
    Ok(match mode {
        0 => (Topology::PointList, indices),
        1 => (Topology::LineList, indices),
        2 => {
            let mut indices = listed(indices);
            indices.extend(indices.first().copied());
            (Topology::LineStrip, Some(indices))
        }
        3 => (Topology::LineStrip, indices),
        4 => (Topology::TriangleList, indices),
        5 => (Topology::TriangleList, Some(strip_triangles(&listed(indices)).collect())),
        6 => {
            let fan = listed(indices);
            (
                Topology::TriangleList,
                Some(fan.windows(2).skip(1).flat_map(|pair| [pair[0], pair[1], fan[0]]).collect()),
            )
        }
        _ => fail!("{mode} is not a mode"),
    })
}

impl<'a> Reader<'a, '_> {
    fn indices(&mut self, primitive: &'a Primitive) -> Result<Option<Vec<u32>>> {
        let mut indices = match (&primitive.extensions.draco, primitive.indices) {
            (Some(draco), _) => match self.decompress(draco).at(|| "its Draco data")? {
                indices if indices.is_empty() => return Ok(None),
                indices => indices,
            },
            (None, Some(accessor)) => self.file.indices(accessor)?,
            (None, None) => return Ok(None),
        };
        if let Some((at, index)) =
            indices.iter().enumerate().find(|&(_, &index)| index as usize >= self.vertex_count)
        {
            fail!("index {at} is {index}, but there are {} vertices", self.vertex_count);
        }
        if indices.len() < self.vertex_count && self.draco.is_none() {
            let mut picks = indices.clone();
            picks.sort_unstable();
            picks.dedup();
            indices.iter_mut().for_each(|index| *index = picks.partition_point(|pick| pick < index) as u32);
            self.picks = Some(picks);
        }
        Ok(Some(indices))
    }

    fn decompress(&mut self, draco: &'a Draco) -> Result<Vec<u32>> {
        let (bytes, context) = (self.file.view(draco.buffer_view)?, self.file.context);
        // The accessors say how much to expect. Encoders may split vertices, so there is slack.
        let points = (self.vertex_count as u64)
            .saturating_mul(8)
            .saturating_add(1 << 16)
            .min(context.limits.bytes / 64);
        let limits = DecodeLimits::default()
            .with_max_points(points)
            .with_max_faces(points * 4)
            .with_max_decoded_bytes(context.limits.bytes.min(points * 256));
        let decode = || {
            let mut mesh = draco_core::Mesh::new();
            MeshDecoder::new()
                .decode(&mut DecoderBuffer::new(bytes).with_limits(limits), &mut mesh)
                .map(|()| mesh)
        };
        let mesh = guarded(|| Ok(decode()?))?;
        context.spend(mesh.num_faces(), 12)?;
        let indices = (0..mesh.num_faces() as u32)
            .flat_map(|face| mesh.face(FaceIndex(face)).map(|point| point.0))
            .collect();
        (self.vertex_count, self.draco) = (mesh.num_points(), Some((draco, mesh)));
        Ok(indices)
    }

    fn morph_target(&self, target: &Attributes, uv_sets: usize) -> Result<MorphTarget> {
        let uvs = (0..uv_sets)
            .map(|set| self.list(target, &format!("TEXCOORD_{set}"), &[2], false, Vec2::from_slice));
        Ok(MorphTarget {
            positions: self.vectors(target, "POSITION", false)?,
            normals: self.vectors(target, "NORMAL", false)?,
            tangents: self.vectors(target, "TANGENT", false)?,
            uvs: uvs.collect::<Result<_>>()?,
            colors: self.list(target, "COLOR_0", &[3, 4], false, |color| {
                Vec3::from_slice(color).extend(*color.get(3).unwrap_or(&0.0))
            })?,
        })
    }

    fn vectors(&self, attributes: &Attributes, name: &str, may_be_packed: bool) -> Result<Vec<Vec3>> {
        self.list(attributes, name, &[3], may_be_packed, Vec3::from_slice)
    }

    /// An attribute of each vertex, or of none if it is absent.
    fn list<T>(
        &self,
        attributes: &Attributes,
        name: &str,
        widths: &[usize],
        may_be_packed: bool,
        make: impl Fn(&[f32]) -> T,
    ) -> Result<Vec<T>> {
        let Some(&index) = attributes.get(name) else { return Ok(Vec::new()) };
        let read = || {
            let accessor = self.file.accessor(index)?;
            let width = accessor.width(widths).at(|| format!("accessors[{index}]"))?;
            let numbers = match self
                .draco
                .as_ref()
                .and_then(|(draco, mesh)| Some((draco.attributes.get(name)?, mesh)))
            {
                Some((&id, mesh)) if may_be_packed => {
                    let Some(attribute) = mesh.attribute_by_unique_id(id) else {
                        fail!("its Draco data has no attribute {id}")
                    };
                    self.file.context.spend(self.vertex_count, width * 4)?;
                    let numbers = attribute.read_f32s(self.vertex_count, width);
                    let meaning = accessor.meaning();
                    let is_float = attribute.data_type() == draco_core::DataType::Float32;
                    if is_float {
                        numbers
                    } else {
                        numbers.into_iter().map(|stored| meaning(stored.into())).collect()
                    }
                }
                _ if accessor.count != self.vertex_count => {
                    fail!("it has {} items, but there are {} positions", accessor.count, self.vertex_count)
                }
                _ => self.file.floats(index, widths, self.picks.as_deref())?,
            };
            Ok(numbers.chunks_exact(width).map(make).collect())
        };
        read().at(|| name)
    }
}
