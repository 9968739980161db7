//! Shaders read plain slices, which have no identity. So whatever owns unchanging data takes out a
//! lease on its addresses, and a slice that lies within a lease need not be uploaded again.

/// An owner's promise that some memory will not change. The owner replaces it before any change, and
/// declares it before that memory, so that it is dropped first. A clone promises nothing yet.
#[derive(Debug, Default)]
pub(crate) struct Leases {
    #[cfg(feature = "gpu")]
    held: std::sync::OnceLock<Vec<registry::Lease>>,
}

impl Clone for Leases {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Leases {
    /// Makes the promise, unless it stands.
    #[inline(always)]
    pub(crate) fn hold<'a>(&self, _memory: impl FnOnce() -> Vec<&'a [u8]>) {
        #[cfg(feature = "gpu")]
        self.held.get_or_init(|| _memory().into_iter().filter_map(registry::Lease::new).collect());
    }
}

#[cfg(feature = "gpu")]
pub(crate) mod registry {
    use std::any::Any;
    use std::collections::BTreeMap;
    use std::sync::{Arc, Mutex, PoisonError};

    /// What devices have made of one leased stretch of memory. It is dropped with the lease.
    pub(crate) type Copies = Arc<Mutex<Vec<Box<dyn Any + Send>>>>;

    /// Each lease's end and copies, by its start.
    static LEASES: Mutex<BTreeMap<usize, (usize, Copies)>> = Mutex::new(BTreeMap::new());

    #[derive(Debug)]
    pub(super) struct Lease(usize);

    impl Lease {
        pub(super) fn new(bytes: &[u8]) -> Option<Self> {
            let start = bytes.first().map(|_| bytes.as_ptr().addr())?;
            LEASES
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .insert(start, (start + bytes.len(), Copies::default()));
            Some(Self(start))
        }
    }

    impl Drop for Lease {
        fn drop(&mut self) {
            let copies = LEASES.lock().unwrap_or_else(PoisonError::into_inner).remove(&self.0);
            drop(copies);
        }
    }

    /// Those of the lease that these bytes lie within, if there is one.
    pub(crate) fn copies_of(bytes: &[u8]) -> Option<Copies> {
        let (start, leases) = (bytes.as_ptr().addr(), LEASES.lock().unwrap_or_else(PoisonError::into_inner));
        let (_, (end, copies)) = leases.range(..=start).next_back()?;
        (start + bytes.len() <= *end).then(|| copies.clone())
    }
}
