//! The work on one model.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rastrum::formats::Model;
use rastrum::scene::{DataMap, Scene, View};

use super::args::RenderArgs;
use super::data;
use super::outputs::Outputs;
use super::protection::Protection;
use super::template::Template;
use crate::encode::{self, PictureFormat};
use crate::files;
use crate::inputs::Input;
use crate::provenance::Provenance;
use crate::shots::{self, Sequence};
use crate::studio::Studio;
use crate::terminal::{say, warn};

/// What a batch's models share.
pub struct Batch<'a> {
    arguments: &'a RenderArgs,
    outputs: &'a Outputs,
    protection: Protection<'a>,
    studio: Studio,
}

/// The files of one frame that are still to be written.
struct Pending {
    picture: Option<PathBuf>,
    extras: [Option<PathBuf>; 4],
}

impl<'a> Batch<'a> {
    pub fn new(arguments: &'a RenderArgs, outputs: &'a Outputs) -> Result<Self> {
        let mut studio = Studio::new(&arguments.studio)?;
        studio.options.look.suit_background_to(outputs.format)?;
        Ok(Self { arguments, outputs, protection: Protection::new(arguments), studio })
    }

    pub fn render(&mut self, input: &Input) -> Result<()> {
        // A file that is not rastrum's may be one that the model names, which only loading shows.
        if self.is_done(input, |path| Provenance::of(path) == Provenance::Ours) {
            return Ok(());
        }
        let mut model = match self.arguments.studio.load.loader().load(&input.path) {
            Err(_) if self.is_done(input, |path| self.protection.is_finished(path)) => return Ok(()),
            result => result?,
        };
        self.protection.add(&model);
        self.shoot(input, &mut model).with_context(|| input.path.display().to_string())
    }

    /// How long an animation is cannot be known before loading.
    fn is_done(&self, input: &Input, is_finished: impl Fn(&Path) -> bool) -> bool {
        let frames = self.arguments.turntable.map(Into::into).or((!self.arguments.play).then_some(1));
        let is_whole = |template: &Template, frames: u32| {
            let mut paths: Vec<_> = (0..frames).map(|frame| template.fill(input, frame)).collect();
            paths.dedup();
            paths.iter().all(|path| is_finished(path))
        };
        self.arguments.skip_existing
            && frames
                .is_some_and(|frames| self.outputs.templates().all(|template| is_whole(template, frames)))
    }

    /// Whether pictures take the first free name, rather than one that the user gave.
    fn numbers_pictures(&self) -> bool {
        self.arguments.output.is_none() && !self.arguments.skip_existing
    }

    fn pending(&mut self, input: &Input, frame: u32, has_picture: bool) -> Result<Pending> {
        let (outputs, protection) = (self.outputs, &self.protection);
        let mut picture = outputs.picture.fill(input, frame);
        if self.arguments.output.is_none() && self.arguments.skip_existing {
            let is_free =
                |path: &Path| Provenance::of(path) != Provenance::Foreign && !protection.is_named(path);
            let found = files::numbered(&picture).find(|path| is_free(path) || protection.is_finished(path));
            picture = found.unwrap_or(picture);
        }
        let picture = match has_picture {
            true if self.numbers_pictures() => Some(picture),
            true => self.unless_finished(&outputs.picture, picture)?,
            false => None,
        };
        let mut extras = [const { None }; 4];
        for (path, template) in extras.iter_mut().zip(&outputs.extras) {
            *path = template
                .as_ref()
                .map_or(Ok(None), |template| self.unless_finished(template, template.fill(input, frame)))?;
        }
        Ok(Pending { picture, extras })
    }

    fn unless_finished(&mut self, template: &Template, path: PathBuf) -> Result<Option<PathBuf>> {
        if self.arguments.skip_existing && self.protection.is_finished(&path) {
            return Ok(None);
        }
        self.protection.check(template, &path).map(|()| Some(path))
    }

    fn shoot(&mut self, input: &Input, model: &mut Model) -> Result<()> {
        self.studio.prepare(model)?;
        let RenderArgs { turntable, play, fps, .. } = *self.arguments;
        let sequence = (turntable.is_some() || play)
            .then(|| Sequence::new(&self.studio.options, model, turntable, play.then_some(fps)));
        let (sequence, is_gif) = (sequence.transpose()?, self.outputs.format == PictureFormat::Gif);
        // Every path is checked before any file is written.
        let frames = 0..sequence.as_ref().map_or(1, |sequence| sequence.frames);
        let pending: Vec<Pending> =
            frames.map(|frame| self.pending(input, frame, frame == 0 || !is_gif)).collect::<Result<_>>()?;
        if pending.iter().all(Pending::is_empty) {
            return Ok(());
        }
        model.notices.iter().for_each(|notice| warn(&input.path, notice));
        if self.studio.options.look.leaves_unlit(model) {
            warn(&input.path, "it has no lights, so --lighting file leaves it black");
        }

        let Some(sequence) = sequence else {
            let (view, remark) = shots::still(&mut self.studio, model)?;
            remark.inspect(|remark| warn(&input.path, remark));
            self.save_extras(&model.scene, &view, &pending[0])?;
            return self.save_picture(&pending[0]);
        };
        match &pending[0].picture {
            Some(path) if is_gif => {
                let background = self.arguments.studio.look.background;
                let bytes = encode::gif(fps.get(), background, |add| {
                    self.play(input, model, &sequence, &pending, Some(add))
                })?;
                self.save(path, &bytes)
            }
            _ => self.play(input, model, &sequence, &pending, None),
        }
    }

    /// Hands every frame to `add` or, without that, saves those that are pending.
    fn play(
        &mut self,
        input: &Input,
        model: &mut Model,
        sequence: &Sequence,
        pending: &[Pending],
        mut add: Option<encode::AddFrame<'_>>,
    ) -> Result<()> {
        let mut blank_frames = 0;
        for (frame, pending) in (0..).zip(pending) {
            if pending.is_empty() && add.is_none() {
                continue;
            }
            let view = sequence.pose(&self.studio.options, model, frame)?;
            self.studio.draw(&model.scene, &view)?;
            blank_frames += u32::from(blank_frames == frame && self.studio.is_blank());
            if blank_frames == sequence.frames {
                let reason = shots::why_blank(&mut self.studio, model, &view)?;
                reason.inspect(|reason| warn(&input.path, &format!("every frame is blank: {reason}")));
            }
            self.save_extras(&model.scene, &view, pending)?;
            add.as_mut().map_or_else(|| self.save_picture(pending), |add| add(&self.studio.picture))?;
        }
        Ok(())
    }

    fn save_picture(&self, pending: &Pending) -> Result<()> {
        let Some(path) = &pending.picture else { return Ok(()) };
        self.save(
            path,
            &self.outputs.format.encode(&self.studio.picture, self.arguments.studio.look.background)?,
        )
    }

    fn save(&self, path: &Path, picture: &[u8]) -> Result<()> {
        if !self.numbers_pictures() {
            return files::write(path, picture);
        }
        let path = files::write_new(path, picture, |path| self.protection.is_named(path))?;
        say(format!("wrote {}", path.display()));
        Ok(())
    }

    fn save_extras(&self, scene: &Scene, view: &View, pending: &Pending) -> Result<()> {
        let ([paths @ .., camera], size) = (&pending.extras, self.studio.options.look.size);
        let kinds = [DataMap::Depth, DataMap::Normals, DataMap::Ids];
        let wanted: Vec<_> =
            kinds.into_iter().zip(paths).filter_map(|(kind, path)| path.as_ref().map(|_| kind)).collect();
        if !wanted.is_empty() {
            let maps = self.studio.renderer.select_data_maps(scene, view, size, &wanted)?;
            for (path, encode) in paths.iter().zip([data::depth, data::normals, data::ids]) {
                path.iter().try_for_each(|path| files::write(path, &encode(&maps, size)))?;
            }
        }
        camera.iter().try_for_each(|path| files::write(path, &data::camera(scene, view, size)))
    }
}

impl Pending {
    fn is_empty(&self) -> bool {
        self.picture.is_none() && self.extras.iter().all(Option::is_none)
    }
}
