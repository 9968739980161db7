//! An object's triangles, sorted into meshes by how they are coloured.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Vec2, Vec4};

use super::document::{Document, Group, Object, Properties};
use super::slicer::{Volume, for_each_piece};
use crate::Topology;
use crate::formats::context::Context;
use crate::formats::error::{At, Fault, Result, fail};
use crate::formats::face_set::FaceSet;
use crate::formats::limits;
use crate::scene::{Mesh, MeshData};

/// Real files have two or three.
const MOST_LAYERS: u64 = 64;

/// Where a mesh's colour comes from. Ids are its document's.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Coloring {
    /// A slicer's extruder, or 0 for that of whatever uses the mesh.
    Filament(u32),
    BaseMaterial {
        group: u32,
        index: u32,
    },
    VertexColors,
    /// If it is a layer, it lies over the vertex colours.
    Texture {
        id: u32,
        layer: Option<Layer>,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Layer {
    Mixed,
    Multiplied,
}

pub(super) struct Submesh {
    pub mesh: Arc<Mesh>,
    pub coloring: Coloring,
    pub has_twins: bool,
}

/// The property at one corner.
struct Corner {
    coloring: Coloring,
    color: Vec4,
    uv: Vec2,
}

fn item<T>(list: &[T], group: u32, index: u32) -> Result<&T> {
    list.get(index as usize)
        .ok_or_else(|| Fault::new(format!("group {group} has no property {index}: it has {}", list.len())))
}

impl Document {
    /// Only a property that is `on_top` may refer to others.
    fn corner(&self, group: u32, index: u32, on_top: bool) -> Result<Corner> {
        let colored = |color| Corner { coloring: Coloring::VertexColors, color, uv: Vec2::ZERO };
        Ok(match self.groups.get(&group) {
            Some(Group::BaseMaterials(list)) => Corner {
                coloring: Coloring::BaseMaterial { group, index },
                ..colored(item(list, group, index)?.1)
            },
            Some(Group::Colors(list)) => colored(*item(list, group, index)?),
            Some(Group::Coordinates { texture, uvs }) => Corner {
                coloring: Coloring::Texture { id: *texture, layer: None },
                color: Vec4::ONE,
                uv: *item(uvs, group, index)?,
            },
            Some(Group::Composites { base, materials, items }) => {
                let Some(Group::BaseMaterials(list)) = self.groups.get(base) else {
                    fail!("there are no base materials {base}")
                };
                let mut sum = Vec4::ZERO;
                for (&material, &share) in
                    materials.iter().zip(item(items, group, index)?).take(MOST_LAYERS as usize)
                {
                    sum += item(list, *base, material)?.1.with_w(1.0) * share as f32;
                }
                colored(if sum.w > 0.0 { sum / sum.w } else { Vec4::ONE })
            }
            Some(Group::Layers { groups, multiplies, items }) if on_top => {
                limits::check("layers of properties", groups.len() as u64, MOST_LAYERS)?;
                let (indices, mut result) = (item(items, group, index)?, colored(Vec4::ONE));
                for (level, &group) in groups.iter().enumerate() {
                    let layer = self.corner(group, *indices.get(level).unwrap_or(&0), false)?;
                    let multiplies = level > 0 && multiplies.get(level - 1) == Some(&true);
                    match layer.coloring {
                        Coloring::Texture { id, .. } => {
                            let kind = (level > 0).then_some(if multiplies {
                                Layer::Multiplied
                            } else {
                                Layer::Mixed
                            });
                            (result.coloring, result.uv) = (Coloring::Texture { id, layer: kind }, layer.uv);
                        }
                        _ if level == 0 => result.color = layer.color,
                        _ if multiplies => result.color *= layer.color,
                        _ => result.color = result.color.lerp(layer.color, layer.color.w),
                    }
                }
                result
            }
            _ => fail!("there is no property group {group}"),
        })
    }

    /// `volume` tells what a slicer makes of each triangle.
    pub fn submeshes(
        &self,
        context: &Context<'_>,
        object: &Object,
        volume: impl Fn(u32) -> Volume,
    ) -> Result<Vec<Submesh>> {
        context.spend(object.vertices.len() + object.triangles.len(), 32)?;
        let (mut faces, mut added_vertices) = (FaceSet::default(), Vec::new());
        let (mut colorings, mut numbers) = (Vec::new(), HashMap::new());
        let mut add = |faces: &mut FaceSet, corners: [u32; 3], coloring: Coloring| {
            faces.add_face(corners);
            let last = faces.materials.last().copied().filter(|&last| colorings[last as usize] == coloring);
            faces.materials.push(last.unwrap_or_else(|| {
                *numbers.entry(coloring).or_insert_with(|| {
                    colorings.push(coloring);
                    colorings.len() as u32 - 1
                })
            }));
        };
        for (index, &corners) in object.triangles.iter().enumerate() {
            let Volume { extruder, is_helper } = volume(index as u32);
            let location = || format!("triangle {index}");
            let read = |Properties { group, corners }| {
                let [a, b, c] = corners.map(|index| self.corner(group, index, true));
                Ok([a?, b?, c?])
            };
            let properties =
                object.properties.get(index).copied().flatten().or(object.default).map(read).transpose();
            let properties = properties.unwrap_or_else(|Fault { cause, .. }| {
                context.notice(format!("some colours are left out: {cause}"));
                None
            });
            match (object.paint.get(&index), properties) {
                _ if is_helper => {}
                (Some(paint), _) if !paint.is_empty() => {
                    context.spend(paint.len(), 128)?;
                    let add_piece = |points, painted| {
                        let first = (object.vertices.len() + added_vertices.len()) as u32;
                        added_vertices.extend::<[_; 3]>(points);
                        add(
                            &mut faces,
                            [first, first + 1, first + 2],
                            Coloring::Filament(if painted > 0 { painted } else { extruder }),
                        );
                    };
                    for_each_piece(paint, corners.map(|corner| object.vertices[corner as usize]), add_piece)
                        .at(location)?;
                }
                (_, Some(properties)) => {
                    let coloring = properties[0].coloring;
                    add(&mut faces, corners, coloring);
                    if matches!(coloring, Coloring::VertexColors | Coloring::Texture { layer: Some(_), .. }) {
                        // A printed surface is opaque.
                        faces.color_last_face(&properties.each_ref().map(|corner| corner.color.with_w(1.0)));
                    }
                    if matches!(coloring, Coloring::Texture { .. }) {
                        faces.map_last_face(properties.map(|corner| corner.uv));
                    }
                }
                _ => add(&mut faces, corners, Coloring::Filament(extruder)),
            }
        }
        context.decode_colors(&mut faces.colors);
        let (mut vertices, mut submeshes) = (MeshData::default(), Vec::new());
        vertices.set_positions(object.vertices.iter().chain(&added_vertices).copied());
        if !object.beams.is_empty() {
            context.notice("the beams of its lattice are drawn as lines");
            let lines = MeshData {
                topology: Topology::LineList,
                indices: Some(object.beams.clone()),
                ..vertices.clone()
            };
            submeshes.push(Submesh {
                mesh: context.mesh(lines, None)?.into(),
                coloring: Coloring::Filament(0),
                has_twins: false,
            });
        }
        for (subset, data) in faces.into_meshes(context, vertices)? {
            let mesh = context.mesh(data, None)?.into();
            submeshes.push(Submesh {
                mesh,
                coloring: colorings[subset.material],
                has_twins: subset.has_twins,
            });
        }
        Ok(submeshes)
    }
}
