//! `rastrum info`: what a model holds.

use std::collections::HashSet;
use std::fmt::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;
use clap::Args;
use rastrum::CullMode;
use rastrum::formats::{FileFormat, Model, from_file_space, printable};
use rastrum::scene::{Bounds, Material, Projection};
use serde_json::{Value, json};

use crate::options::LoadArgs;
use crate::terminal::{self, json_text};

#[derive(Args)]
pub struct InfoArgs {
    /// A model file
    model: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    load: LoadArgs,
}

pub fn run(arguments: &InfoArgs) -> Result<ExitCode> {
    let facts = describe(&arguments.load.load(&arguments.model)?);
    let text = if arguments.json { json_text(&Value::from_iter(facts)) } else { table(&facts)? };
    terminal::print(text).map(|()| ExitCode::SUCCESS)
}

/// An `f32` with the digits that it was written with.
fn short(number: f32) -> Value {
    number.to_string().parse::<f64>().map_or(Value::Null, Value::from)
}

fn describe(model: &Model) -> Vec<(&'static str, Value)> {
    let scene = &model.scene;
    let parts: Vec<_> = scene.iter().flat_map(|(_, object)| &object.parts).collect();
    let count = |corners: usize| {
        parts
            .iter()
            .filter(|part| part.mesh.topology().corners() == corners)
            .map(|part| part.mesh.primitive_count())
            .sum::<usize>()
    };
    let (mut meshes, mut materials) = (HashSet::new(), HashSet::new());
    let vertices: usize = parts
        .iter()
        .filter(|part| meshes.insert(Arc::as_ptr(&part.mesh)))
        .map(|part| part.mesh.positions().len())
        .sum();
    let bounds = scene.bounds().and_then(|bounds| {
        Bounds::around([bounds.min, bounds.max].map(|corner| from_file_space(corner) + 0.0))
    });
    let camera = |id| {
        let (name, view) = (&scene[id].name, scene.view(id)?);
        let mut camera = match view.camera.projection {
            Projection::Perspective { fov_y } => {
                json!({ "projection": "perspective", "fov": short(fov_y.to_degrees()) })
            }
            Projection::Orthographic { height } => {
                json!({ "projection": "orthographic", "height": short(height) })
            }
            Projection::Pixels => json!({ "projection": "pixels" }),
        };
        (camera["name"], camera["near"], camera["far"]) =
            (json!(name), short(view.camera.near), short(view.camera.far));
        camera["position"] = json!(from_file_space(view.world_from_view.translation).to_array());
        Some(camera)
    };
    vec![
        ("format", json!(model.format.map(FileFormat::extension))),
        ("objects", json!(scene.iter().len())),
        ("meshes", json!(meshes.len())),
        ("vertices", json!(vertices)),
        ("triangles", json!(count(3))),
        ("lines", json!(count(2))),
        ("points", json!(count(1))),
        ("lights", json!(scene.iter().filter(|(_, object)| object.light.is_some()).count())),
        ("bounds", json!(bounds.map(|all| json!({ "min": all.min.to_array(), "max": all.max.to_array(), "size": all.size().to_array() })))),
        ("materials", parts.iter().filter(|part| materials.insert(Arc::as_ptr(&part.material))).filter_map(|part| material(&part.material)).collect()),
        ("cameras", model.cameras().into_iter().filter_map(camera).collect()),
        ("animations", model.animations.iter().map(|animation| json!({ "name": animation.name, "seconds": short(animation.duration()) })).collect()),
    ]
}

fn material(material: &Material) -> Option<Value> {
    let (surface, state) = (material.surface()?, material.passes.first()?.state);
    let maps = [
        ("color", &surface.color_map),
        ("finish", &surface.finish_map),
        ("normal", &surface.normal_map),
        ("occlusion", &surface.occlusion_map),
        ("emissive", &surface.emissive_map),
        ("transmission", &surface.transmission_map),
    ];
    let sizes = maps.into_iter().filter_map(|(name, map)| {
        map.as_ref().map(|map| (name, [map.texture.width(), map.texture.height()]))
    });
    Some(json!({
        "name": material.name,
        "color": surface.color.to_array().map(short),
        "metallic": short(surface.metallic),
        "roughness": short(surface.roughness),
        "lit": surface.is_lit,
        "alpha": if state.blend.targets[0].blend.is_some() { "blend" } else if surface.alpha_cutoff.is_some() { "mask" } else { "opaque" },
        "double_sided": state.rasterizer.cull_mode == CullMode::None,
        "maps": Value::from_iter(sizes),
    }))
}

/// The same facts for people: a line for each, and for each item of a list.
fn table(facts: &[(&str, Value)]) -> Result<String> {
    let mut text = String::new();
    for (name, value) in facts {
        let items = value.as_array();
        writeln!(text, "{name:11}{}", items.map_or_else(|| plain(value), |items| items.len().to_string()))?;
        for (index, item) in items.into_iter().flatten().enumerate() {
            writeln!(text, "{index:5} {}: {}", printable(&item["name"].to_string()), plain(item))?;
        }
    }
    Ok(text)
}

fn plain(value: &Value) -> String {
    match value {
        Value::Object(fields) => {
            let shown = fields
                .iter()
                .filter(|(name, value)| *name != "name" && **value != json!(false) && **value != json!({}));
            let field = |(name, value): (&String, &Value)| {
                if value.is_boolean() { name.replace('_', "-") } else { format!("{name} {}", plain(value)) }
            };
            shown.map(field).collect::<Vec<_>>().join(", ")
        }
        Value::Array(items) => format!("({})", items.iter().map(plain).collect::<Vec<_>>().join(" ")),
        Value::Number(number) if number.is_f64() => {
            number.as_f64().map(|number| (number as f32).to_string()).unwrap_or_default()
        }
        Value::String(text) => printable(text),
        Value::Null => "none".into(),
        other => other.to_string(),
    }
}
