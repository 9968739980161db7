//! Attaching scripts to objects, and running them.

use std::fmt;

use super::tree::Attached;
use super::{Context, Input, Object, ObjectId, Scene, Script};
use crate::error::{Error, Result};

impl Context<'_> {
    /// The script's own object.
    ///
    /// # Panics
    /// If the script has just removed it.
    pub fn object(&mut self) -> &mut Object {
        &mut self.scene[self.id]
    }
}

impl<F: FnMut(&mut Context<'_>) + Send + Sync + 'static> Script for F {
    fn update(&mut self, context: &mut Context<'_>) {
        self(context);
    }
}

impl fmt::Debug for Attached {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Script")
    }
}

impl Scene {
    /// Attaches a script to an object.
    pub fn add_script(&mut self, id: ObjectId, script: impl Script) -> Result<()> {
        self.get(id).ok_or(Error::NoSuchObject)?;
        let scripts = self.scripts.entry(id).ok_or(Error::NoSuchObject)?.or_default();
        scripts.push(Attached { script: Box::new(script), has_started: false });
        Ok(())
    }

    /// Runs the scripts of the active objects, depth first. Objects added meanwhile wait for the
    /// next update.
    pub fn update(&mut self, step: f32, input: &Input) {
        if self.scripts.is_empty() {
            return;
        }
        let mut inactive_depth = usize::MAX;
        for (id, depth) in self.order().to_vec() {
            if depth > inactive_depth {
                continue;
            }
            let is_active = |scene: &Self| scene.get(id).is_some_and(|object| object.active);
            if is_active(self)
                && let Some(mut scripts) = self.scripts.get_mut(id).map(std::mem::take)
            {
                let mut context = Context { scene: self, id, step, input };
                for Attached { script, has_started } in &mut scripts {
                    if is_active(context.scene) && !std::mem::replace(has_started, true) {
                        script.start(&mut context);
                    }
                    if is_active(context.scene) {
                        script.update(&mut context);
                    }
                }
                if let Some(added) = self.scripts.get_mut(id) {
                    scripts.append(added);
                    *added = scripts;
                }
            }
            inactive_depth = if is_active(self) { usize::MAX } else { depth };
        }
    }
}
