//! `rastrum explain`: what happens at one pixel, or to each draw.

use std::fmt::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Args;
use rastrum::scene::{ObjectId, Scene, View};
use rastrum::{Fate, History, Statistics, Touch, unpremultiply};
use serde_json::{Value, json};

use crate::studio::{Studio, StudioArgs};
use crate::terminal::{self, json_text, warn};
use crate::{shots, values};

#[derive(Args)]
pub struct ExplainArgs {
    /// A model file, drawn as `render` would with the same options
    model: PathBuf,
    /// The pixel to follow, from the top left [default: none; list each draw's counts instead]
    #[arg(long, value_name = "X,Y", value_parser = values::pixel)]
    pixel: Option<[u32; 2]>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    studio: StudioArgs,
}

pub fn run(arguments: &ExplainArgs) -> Result<ExitCode> {
    let (mut studio, path) = (Studio::new(&arguments.studio)?, &arguments.model);
    let mut model = arguments.studio.load.load(path)?;
    let mut explain = || {
        studio.prepare(&mut model)?;
        let (view, remark) = shots::still(&mut studio, &model)?;
        remark.iter().for_each(|remark| warn(path, remark));
        let Some(pixel) = arguments.pixel else {
            return draws(&mut studio, &model.scene, &view, arguments.json);
        };
        let story = Story::of(&mut studio, &model.scene, &view, pixel)?;
        if arguments.json { Ok(json_text(&story.json())) } else { story.text() }
    };
    terminal::print(explain().with_context(|| path.display().to_string())?).map(|()| ExitCode::SUCCESS)
}

/// An object's id in the data maps, and its name.
fn node(scene: &Scene, object: Option<ObjectId>) -> Option<(usize, String)> {
    let object = object?;
    Some((scene.iter().position(|(id, _)| id == object)? + 1, scene[object].name.clone()))
}

fn in_words(node: &Option<(usize, String)>) -> String {
    match node {
        Some((id, name)) if name.is_empty() => format!("node {id}"),
        Some((id, name)) => format!("node {id} {name:?}"),
        None => "no node".into(),
    }
}

/// A pixel's history, with the scene's names.
pub struct Story {
    pixel: [u32; 2],
    history: History,
    nodes: Vec<Option<(usize, String)>>,
    /// As the picture's file has it, with straight alpha.
    color: Vec<u8>,
}

impl Story {
    pub fn of(studio: &mut Studio, scene: &Scene, view: &View, pixel: [u32; 2]) -> Result<Self> {
        let (history, nodes) = studio.record(scene, view, |mut pass, frame| {
            let history = pass.history(pixel)?;
            let nodes = history
                .touches
                .iter()
                .map(|touch| node(scene, frame.object(touch.draw, touch.instance)))
                .collect();
            Ok((history, nodes))
        })?;
        let mut color = history.last[0].bytes.clone();
        unpremultiply(&mut color, studio.is_srgb());
        Ok(Self { pixel, history, nodes, color })
    }

    fn touches(&self) -> impl DoubleEndedIterator<Item = (&Touch, &Option<(usize, String)>)> {
        self.history.touches.iter().zip(&self.nodes)
    }

    fn ending(&self) -> String {
        let hex: String = self.color.iter().map(|byte| format!("{byte:02x}")).collect();
        format!("pixel {},{} ends as {:?}, #{hex}", self.pixel[0], self.pixel[1], self.color)
    }

    pub fn text(&self) -> Result<String> {
        let mut text =
            format!("pixel {},{} starts as {}\n", self.pixel[0], self.pixel[1], self.history.first[0]);
        for (touch, node) in self.touches() {
            write!(text, "\n{}, {touch}", in_words(node))?;
        }
        Ok(format!("{text}\n{}\n", self.ending()))
    }

    /// The ending, and a line for each of the first few primitives.
    pub fn summary(&self) -> String {
        const LINES: usize = 12;
        let line = |(touch, node): (&Touch, _)| {
            format!("{} {:?} #{}: {}", in_words(node), touch.label, touch.primitive, touch.fate)
        };
        let more = self
            .nodes
            .len()
            .checked_sub(LINES + 1)
            .map(|more| format!("and {} more, in the terminal", more + 1));
        [self.ending()]
            .into_iter()
            .chain(self.touches().take(LINES).map(line))
            .chain(more)
            .collect::<Vec<_>>()
            .join("\n")
    }

    fn json(&self) -> Value {
        let touch = |(touch, node): (&Touch, &Option<(usize, String)>)| {
            let corner = |corner: &rastrum::Corner| json!({ "id": corner.id, "clip": corner.clip.to_array(), "screen": corner.screen.map(|at| at.to_array()) });
            json!({
                "node_id": node.as_ref().map(|node| node.0),
                "node": node.as_ref().map(|node| &node.1),
                "material": touch.label,
                "draw": touch.draw,
                "instance": touch.instance,
                "primitive": touch.primitive,
                "vertices": touch.corners.iter().map(corner).collect::<Value>(),
                "fate": fate(touch.fate),
                "samples_covered": touch.covered,
                "samples_passed": touch.passed,
                "depth": touch.depth,
                "shader_output": touch.shaded.colors.first().map(|color| color.to_array()),
                "before": touch.before[0].bytes,
                "after": touch.after[0].bytes,
            })
        };
        let touches: Value = self.touches().map(touch).collect();
        json!({ "pixel": self.pixel, "start": self.history.first[0].bytes, "primitives": touches, "color": self.color })
    }
}

fn fate(fate: Fate) -> Value {
    match fate {
        Fate::Clipped => json!({ "kind": "clipped" }),
        Fate::Culled { normal_dot_view } => json!({ "kind": "culled", "normal_dot_view": normal_dot_view }),
        Fate::Scissored => json!({ "kind": "scissored" }),
        Fate::Discarded => json!({ "kind": "discarded" }),
        Fate::FailedStencil { reference, stored } => {
            json!({ "kind": "failed_stencil", "reference": reference, "stored": stored })
        }
        Fate::FailedDepth { incoming, stored } => {
            json!({ "kind": "failed_depth", "incoming": incoming, "stored": stored })
        }
        Fate::Written => json!({ "kind": "written" }),
        _ => json!({ "kind": "masked" }),
    }
}

fn draws(studio: &mut Studio, scene: &Scene, view: &View, as_json: bool) -> Result<String> {
    let draws: Vec<(Statistics, Option<String>)> = studio.record(scene, view, |mut pass, frame| {
        let name = |draw| frame.object(draw, 0).map(|object| scene[object].name.clone());
        Ok(pass.statistics()?.into_iter().enumerate().map(|(draw, counts)| (counts, name(draw))).collect())
    })?;
    if !as_json {
        let line = |(index, (counts, node)): (usize, &(Statistics, Option<String>))| {
            format!(
                "draw {index}, node {:?}, material {}{counts}\n",
                node.as_deref().unwrap_or_default(),
                if counts.label.is_empty() { "\"\": " } else { "" }
            )
        };
        return Ok(draws.iter().enumerate().map(line).collect());
    }
    let draw = |(counts, node): &(Statistics, Option<String>)| {
        json!({
            "node": node,
            "material": counts.label,
            "vertices_shaded": counts.vertices_shaded,
            "submitted": counts.submitted,
            "clipped": counts.clipped,
            "culled": counts.culled,
            "rasterized": counts.rasterized,
            "samples_covered": counts.samples_covered,
            "samples_passed": counts.samples_passed,
            "cause": counts.cause.map(|cause| cause.to_string()),
        })
    };
    Ok(json_text(&json!({ "draws": draws.iter().map(draw).collect::<Value>() })))
}
