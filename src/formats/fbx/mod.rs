//! Autodesk FBX, through ufbx. Scenes are turned to glTF's axes, and lengths become metres.

mod animation;
mod material;
mod mesh;

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use glam::{DAffine3, DQuat, DVec3, Vec3};

use ufbx::SkinningMethod;

use super::context::Context;
use super::defaults::{CLAY, MATT};
use super::error::{At, Fault, LoadErrorKind, Result};
use super::plain::one_sided_if;
use super::space::{left_handed, object_with_transform};
use super::text::quoted;
use super::{Model, limits};
use crate::CullMode;
use crate::scene::{Camera, Material, ObjectId, Part, Scene, Skin};

fn vector(ufbx::Vec3 { x, y, z }: ufbx::Vec3) -> DVec3 {
    DVec3::new(x, y, z)
}

fn matrix(m: &ufbx::Matrix) -> DAffine3 {
    DAffine3::from_cols_array(&[
        m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22, m.m03, m.m13, m.m23,
    ])
}

fn allocator(context: &Context<'_>) -> ufbx::AllocatorOpts {
    // To ufbx, 0 is no limit.
    ufbx::AllocatorOpts { memory_limit: context.bytes_left().max(1), ..Default::default() }
}

fn fault(context: &Context<'_>, error: ufbx::Error) -> Fault {
    let is_limit = matches!(error.type_, ufbx::ErrorType::MemoryLimit | ufbx::ErrorType::NodeDepthLimit);
    let kind = if is_limit { LoadErrorKind::OverLimit } else { LoadErrorKind::Invalid };
    Fault::of_kind(
        kind,
        match error.type_ {
            ufbx::ErrorType::MemoryLimit => {
                format!("it needs more than the limit of {} bytes", context.limits.bytes)
            }
            ufbx::ErrorType::NodeDepthLimit => {
                format!("its levels of nodes are over the limit of {}", context.limits.nesting)
            }
            ufbx::ErrorType::TruncatedFile => "it is cut short".into(),
            _ => format!(
                "it is not a sound FBX file ({})",
                format!("{} {}", error.description, error.info()).trim()
            ),
        },
    )
}

fn parse(context: &Context<'_>, bytes: &[u8]) -> Result<ufbx::SceneRoot> {
    let axes = ufbx::CoordinateAxes::right_handed_y_up();
    let options = ufbx::LoadOpts {
        temp_allocator: allocator(context),
        result_allocator: allocator(context),
        node_depth_limit: context.limits.nesting.clamp(1, u32::MAX.into()) as u32,
        file_format: ufbx::FileFormat::Fbx,
        index_error_handling: ufbx::IndexErrorHandling::AbortLoading,
        // Every node then has a plain transform within its parent.
        geometry_transform_handling: ufbx::GeometryTransformHandling::HelperNodes,
        inherit_mode_handling: ufbx::InheritModeHandling::HelperNodes,
        target_axes: axes,
        target_camera_axes: axes,
        target_unit_meters: 1.0,
        clean_skin_weights: true,
        use_blender_pbr_material: true,
        ..Default::default()
    };
    let file = ufbx::load_memory(bytes, options).map_err(|error| fault(context, error))?;
    context.spend(file.metadata.result_memory_used, 1)?;
    limits::check("nodes", file.nodes.len() as u64, context.limits.nodes)?;
    if !(file.nurbs_surfaces.is_empty() && file.nurbs_curves.is_empty() && file.line_curves.is_empty()) {
        context.notice("free-form curves and surfaces are left out");
    }
    if file.skin_deformers.iter().any(|skin| {
        matches!(skin.skinning_method, SkinningMethod::DualQuaternion | SkinningMethod::BlendedDqLinear)
    }) {
        context.notice("its dual-quaternion skins are blended linearly");
    }
    if !file.cache_deformers.is_empty() {
        context.notice("its geometry caches are left out");
    }
    Ok(file)
}

pub(super) fn load(context: &Context<'_>, bytes: &[u8]) -> Result<Model> {
    let file = parse(context, bytes)?;
    let materials: Vec<Arc<Material>> = material::load(context, &file)?.into_iter().map(Arc::new).collect();
    let mut scene = Scene::new();
    let mut objects = Vec::<ObjectId>::new();
    let mut aspect_ratios = HashMap::new();
    // Parents come before their children.
    for node in &file.nodes {
        let ufbx::Transform { translation, rotation: ufbx::Quat { x, y, z, w }, scale } =
            node.local_transform;
        let mut object =
            object_with_transform(vector(translation), DQuat::from_xyzw(x, y, z, w), vector(scale).as_vec3());
        let named = node.parent.as_deref().filter(|_| node.is_geometry_transform_helper).unwrap_or(node);
        object.name = named.element.name.to_string();
        object.camera = node.camera.as_ref().map(|given| camera(given, file.metadata.root_scale));
        let id = match node.parent.as_ref().and_then(|parent| objects.get(parent.element.typed_id as usize)) {
            Some(&parent) => scene.add_child(parent, object)?,
            None => scene.add(object),
        };
        aspect_ratios.extend(node.camera.as_ref().map(|camera| (id, camera.aspect_ratio as f32)));
        objects.push(id);
    }

    let defaults =
        [CLAY, Vec3::ONE].map(|color| Arc::new(Material::pbr(color, 0.0, MATT).culling(CullMode::None)));
    let mut meshes = HashMap::new();
    for (node, &id) in file.nodes.iter().zip(&objects) {
        let owner = node.parent.as_deref().filter(|_| node.is_geometry_transform_helper).unwrap_or(node);
        // In the oldest files, ufbx finds every node hidden.
        let Some(given) = node.mesh.as_deref().filter(|_| owner.visible || file.metadata.version < 6000)
        else {
            continue;
        };
        let material = |slot: usize| {
            let given = owner.materials.get(slot).or(given.materials.get(slot))?;
            materials.get(given.element.typed_id as usize)
        };
        let submeshes = match meshes.entry(given.element.typed_id) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let normal_uvs = |slot| Some(material(slot)?.surface()?.normal_map.as_ref()?.uv_set);
                let read = mesh::submeshes(context, given, normal_uvs)
                    .at(|| format!("the mesh of {}", quoted(&owner.element.name)))?;
                entry.insert(read)
            }
        };
        let part = |(subset, mesh): &mesh::Submesh| {
            let material = material(subset.material)
                .cloned()
                .unwrap_or_else(|| defaults[usize::from(!mesh.colors().is_empty())].clone());
            Part::new(mesh.clone(), one_sided_if(subset.has_twins, material))
        };
        let weights = mesh::channels(given).flat_map(|channel| mesh::shape_weights(channel, channel.weight));
        (scene[id].parts, scene[id].morph_weights) =
            (submeshes.iter().map(part).collect(), weights.collect());
        scene[id].skin = given.skin_deformers.first().map(|skin| Arc::new(joints(skin, id, &objects)));
        let joints = scene[id].skin.as_ref().map_or(0, |skin| skin.joints.len());
        context.spend(submeshes.len() + scene[id].morph_weights.len() + joints, 128)?;
    }
    let animations = animation::load(context, &file, &objects)?;
    Ok(Model { animations, aspect_ratios, ..scene.into() })
}

/// The first joint is the mesh's own object, for the vertices that have no weights.
fn joints(skin: &ufbx::SkinDeformer, own: ObjectId, objects: &[ObjectId]) -> Skin {
    let joint = |cluster: &ufbx::SkinCluster| {
        let bone = objects.get(cluster.bone_node.as_ref()?.element.typed_id as usize)?;
        Some((*bone, left_handed(matrix(&cluster.geometry_to_bone))))
    };
    let joints = [None].into_iter().chain(skin.clusters.iter().map(|cluster| joint(cluster)));
    Skin { joints: joints.map(|joint| joint.unwrap_or((own, DAffine3::IDENTITY))).collect() }
}

/// `unit` is the metres in one of the file's units.
fn camera(given: &ufbx::Camera, unit: f64) -> Camera {
    let camera = match given.projection_mode {
        ufbx::ProjectionMode::Perspective => {
            Camera::perspective(given.field_of_view_deg.y.to_radians() as f32)
        }
        ufbx::ProjectionMode::Orthographic => Camera::orthographic((given.orthographic_size.y * unit) as f32),
    };
    camera.with_range((given.near_plane * unit) as f32, (given.far_plane * unit) as f32)
}
