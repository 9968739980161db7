//! The frames that `render` takes of a model: a still, a turntable or an animation.

use std::f64::consts::TAU;
use std::num::NonZero;
use std::sync::Arc;

use anyhow::{Result, ensure};
use rastrum::CullMode;
use rastrum::formats::Model;
use rastrum::scene::{Animation, Bounds, Shading, View};

use crate::camera::{CameraArgs, Rig, Sweep};
use crate::studio::{Studio, StudioArgs};

pub const MAX_FRAMES: u32 = 100_000;
/// An animation's reach is measured at no more than this many of its frames.
const MOST_POSES: u32 = 100;

/// Draws one picture. Returns its view, and what the user should know if it is, or nearly was, blank.
pub fn still(studio: &mut Studio, model: &Model) -> Result<(View, Option<String>)> {
    let (camera, size) = (studio.options.camera.clone(), studio.options.look.size);
    let view = camera.view(model, size)?;
    let counts = studio.draw(&model.scene, &view)?;
    if !studio.is_blank() || size[0].min(size[1]) < 4 {
        return Ok((view, None));
    }
    if camera.is_automatic() {
        // A one-sided sheet, or a line, may face any way.
        for (azimuth, elevation) in [(215.0, 20.0), (35.0, -20.0), (215.0, -20.0)] {
            let view = CameraArgs { azimuth: Some(azimuth), elevation: Some(elevation), ..camera.clone() }
                .view(model, size)?;
            studio.draw(&model.scene, &view)?;
            if !studio.is_blank() {
                return Ok((
                    view,
                    Some(format!(
                        "nothing faces the usual view, so this is --azimuth {azimuth} --elevation {elevation}"
                    )),
                ));
            }
        }
    }
    let reason = if counts.draws == 0 {
        Some("the model is outside the view")
    } else {
        why_blank(studio, model, &view)?
    };
    studio.draw(&model.scene, &view)?;
    Ok((view, reason.map(|reason| format!("the picture is blank: {reason}"))))
}

/// As [`still`]. Where the view is left open and alpha cutoffs hide the whole model, it is shown without them.
pub fn still_of_anything(studio: &mut Studio, model: &mut Model) -> Result<(View, Option<String>)> {
    let (view, remark) = still(studio, model)?;
    if remark.is_none() || !studio.is_blank() || !studio.options.camera.is_automatic() {
        return Ok((view, remark));
    }
    let mut was_cut = false;
    for part in model.scene.iter_mut().flat_map(|(_, object)| &mut object.parts) {
        if part.material.surface().is_some_and(|surface| surface.alpha_cutoff.is_some())
            && let Some(surface) = Arc::make_mut(&mut part.material).surface_mut()
        {
            (surface.alpha_cutoff, was_cut) = (None, true);
        }
    }
    if !was_cut {
        return Ok((view, remark));
    }
    let (view, remark) = still(studio, model)?;
    let uncut = "its alpha cutoff hides all of it, so it is shown without one";
    Ok((view, if studio.is_blank() { remark } else { Some(uncut.into()) }))
}

/// Finds the least change that shows something. There is no fault if one colour fills the view.
pub fn why_blank(studio: &mut Studio, model: &Model, view: &View) -> Result<Option<&'static str>> {
    let look = studio.renderer.look.clone();
    let covers = |studio: &Studio| {
        Ok::<_, rastrum::Error>(
            studio
                .renderer
                .data_maps(&model.scene, view, studio.options.look.size)?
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
                "no face covers a pixel: they are beside the view, too small, edge on, cut out, or have no area"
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
                model.scene.bounds()
            });
            let sweep = poses.reduce(Bounds::union).map(|bounds| Sweep { bounds, turns: sequence.turns });
            sequence.rig = Some(camera.rig(model, options.look.size, sweep)?);
        }
        Ok(sequence)
    }

    fn animate(&self, options: &StudioArgs, model: &mut Model, frame: u32) {
        if let Some((animation, fps)) = &self.animation {
            let (time, duration) =
                (options.camera.time.unwrap_or(0.0) + frame as f32 / fps, animation.duration());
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
