//! What the GPU path needs of a texture's storage.

use std::sync::{Arc, MutexGuard};

use super::layout::LevelOffsets;
use super::storage::{Storage, Texture};
use crate::residency::{DeviceCopy, Mirrored};
use crate::shared_bytes::SharedBytes;

impl Texture {
    pub(crate) fn device_copy(&self) -> MutexGuard<'_, Option<Arc<dyn DeviceCopy<SharedBytes>>>> {
        self.storage.texels.device()
    }

    /// Whether a clone has the same texels, and would see what is drawn into their copy on a GPU.
    pub(crate) fn is_shared(&self) -> bool {
        Arc::strong_count(&self.storage) > 1
    }

    /// Makes a copy on a GPU the only one. That downloads as a new texture's [bytes](Self::into_texels).
    pub(crate) fn move_to(&mut self, copy: Arc<dyn DeviceCopy<SharedBytes>>) {
        let (offsets, _) = LevelOffsets::packed(self.shape(), self.level_count());
        self.storage = Arc::new(Storage { offsets, texels: Mirrored::on_device(copy), blocks: Vec::new() });
    }

    pub(crate) fn into_texels(self) -> SharedBytes {
        self.storage.texels.host().clone()
    }
}
