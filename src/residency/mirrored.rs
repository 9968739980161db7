//! Data that is in the processor's memory, on a GPU, or in both.

use std::any::Any;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use crate::error::Result;

/// The copy on a GPU.
pub(crate) trait DeviceCopy<T>: Any + Send + Sync {
    fn download(&self) -> Result<T>;
}

/// At least one of its two copies is there, and any that is there is current.
pub(crate) struct Mirrored<T> {
    host: OnceLock<T>,
    device: Mutex<Option<Arc<dyn DeviceCopy<T>>>>,
}

const DOWNLOADED: &str = "data is downloaded before it is used";

impl<T: 'static> Mirrored<T> {
    pub fn on_host(data: T) -> Self {
        Self { host: data.into(), device: Mutex::default() }
    }

    #[cfg(feature = "gpu")]
    pub fn on_device(copy: Arc<dyn DeviceCopy<T>>) -> Self {
        Self { host: OnceLock::new(), device: Some(copy).into() }
    }

    pub fn device(&self) -> MutexGuard<'_, Option<Arc<dyn DeviceCopy<T>>>> {
        self.device.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Reads the data back if only a GPU has it. Every use of the host's copy comes after this.
    pub fn download(&self) -> Result<()> {
        if self.host.get().is_none() {
            let copy = self.device().clone().expect("there is one copy or both");
            let data = copy.download()?;
            self.host.get_or_init(|| data);
        }
        Ok(())
    }

    #[inline(always)]
    pub fn host(&self) -> &T {
        self.host.get().expect(DOWNLOADED)
    }

    /// This drops the GPU's copy.
    pub fn host_mut(&mut self) -> &mut T {
        self.device = Mutex::default();
        self.host.get_mut().expect(DOWNLOADED)
    }
}

/// A clone starts with the host's copy alone.
impl<T: Clone + 'static> Clone for Mirrored<T> {
    fn clone(&self) -> Self {
        Self::on_host(self.host().clone())
    }
}
