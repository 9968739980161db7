//! The frames that `render` takes of a model: a still, a turntable or an animation.

use std::f64::consts::TAU;
use std::num::NonZero;

use anyhow::{Result, ensure};
use rastrum::CullMode;
use rastrum::formats::Model;
use rastrum::scene::{Animation, Bounds, DataMap, Shading, View};

use crate::camera::{Rig, Sweep};
use crate::studio::{Studio, StudioArgs};

pub const MAX_FRAMES: u32 = 100_000;
/// An animation's reach is measured at no more than this many of its frames.
const MOST_POSES: u32 = 100;

/// Draws one picture. Returns its view, and what the user should know if it is blank.
pub fn still(studio: &mut Studio, model: &Model) -> Result<(View, Option<String>)> {
    let (camera, size) = (studio.options.camera.clone(), studio.options.look.size);
    let view = camera.view(model, size)?;
    let counts = studio.draw(&model.scene, &view)?;
    if !studio.is_blank() || size[0].min(size[1]) < 4 {
        return Ok((view, None));
    }
    let reason = if counts.draws == 0 {
        Some("the model is outside the view")
    } else {
        why_blank(studio, model, &view)?
    };
    Ok((view, reason.map(|reason| format!("the picture is blank: {reason}"))))
}

/// Finds the least change that shows something. There is no fault if one colour fills the view.
pub fn why_blank(studio: &mut Studio, model: &Model, view: &View) -> Result<Option<&'static str>> {
    let look = studio.renderer.look.clone();
    let covers = |studio: &Studio| {
        Ok::<_, rastrum::Error>(
            studio
                .renderer
                .select_data_maps(&model.scene, view, studio.options.look.size, &[DataMap::Ids])?
                .ids
                .iter()
                .filter(|&&id| id > 0)
                .count(),
        )
    };
    let reason = match covers(studio)? {
        0 => {
            studio.renderer.look.cull_mode = Some(CullMode::None);
            Some(if covers(studio)? > 0 {
                "every face in view points away from the camera (--cull none shows them)"
            } else {
                "no face covers a pixel: they are beside the view, too small, edge on, cut out, transparent, or have no area"
            })
        }
        count if count == studio.picture.len() / 4 => None,
        _ if look.shading == Shading::Pbr && studio.options.look.lighting == crate::look::Lighting::File => {
            Some("the file's lights do not reach what is in view (try --ambient, or leave out --lighting)")
        }
        _ => Some("what is in view is transparent, or the colour of the background"),
    };
    studio.renderer.look = look;
    Ok(reason)
}

/// Frames in which the camera circles, the model moves, or both.
pub struct Sequence {
    pub frames: u32,
    turns: bool,
    /// With its frames a second.
    animation: Option<(Animation, f32)>,
    /// Absent if the camera is the file's.
    rig: Option<Rig>,
}

impl Sequence {
    pub fn new(
        options: &StudioArgs,
        model: &mut Model,
        turntable: Option<NonZero<u32>>,
        fps: Option<NonZero<u32>>,
    ) -> Result<Self> {
        let camera = &options.camera;
        let animation = fps
            .map(|fps| camera.animation(model).map(|animation| (animation, fps.get() as f32)))
            .transpose()?;
        let length = animation.as_ref().map_or(1.0, |(animation, fps)| {
            ((animation.duration() - camera.time.unwrap_or(0.0)) * fps).round()
        });
        let frames = turntable.map_or(length.max(1.0) as u32, NonZero::get);
        ensure!(frames <= MAX_FRAMES, "its animation takes {frames} frames, but the limit is {MAX_FRAMES}");
        let mut sequence = Self { frames, turns: turntable.is_some(), animation, rig: None };
        if camera.camera.is_none() {
            let step = if fps.is_some() { frames.div_ceil(MOST_POSES) } else { frames };
            let poses = (0..frames).step_by(step as usize).filter_map(|frame| {
                sequence.animate(options, model, frame);
                model.scene.bounds_without_outliers()
            });
            let sweep = poses.reduce(Bounds::union).map(|bounds| Sweep { bounds, turns: sequence.turns });
            sequence.rig = Some(camera.rig(model, options.look.size, sweep)?);
        }
        Ok(sequence)
    }

    fn animate(&self, options: &StudioArgs, model: &mut Model, frame: u32) {
        if let Some((animation, fps)) = &self.animation {
            let time = options.camera.time.unwrap_or(0.0) + frame as f32 / fps;
            let duration = animation.duration();
            animation.apply(&mut model.scene, if duration > 0.0 { time % duration } else { 0.0 });
        }
    }

    /// Poses the model for a frame, and returns its view.
    pub fn pose(&self, options: &StudioArgs, model: &mut Model, frame: u32) -> Result<View> {
        self.animate(options, model, frame);
        let Some(mut rig) = self.rig else { return options.camera.view(model, options.look.size) };
        if self.turns {
            rig.orbit.azimuth += TAU * f64::from(frame) / f64::from(self.frames);
        }
        Ok(rig.view(&model.scene))
    }
}
