//! What has been made from shaders' steps.

use rustc_hash::FxHashMap;

use crate::shader::trace::Steps;

/// With this many entries, a cache starts again.
const CAPACITY: usize = 2048;

/// `Key` is whatever else a value depends on.
pub(crate) struct StepCache<Key, Value> {
    by_length: FxHashMap<usize, Vec<(Key, Steps, Value)>>,
    count: usize,
}

impl<Key, Value> Default for StepCache<Key, Value> {
    fn default() -> Self {
        Self { by_length: FxHashMap::default(), count: 0 }
    }
}

impl<Key: PartialEq, Value: Clone> StepCache<Key, Value> {
    pub fn get(&self, key: &Key, steps: &Steps) -> Option<Value> {
        let alike = self.by_length.get(&steps.len())?;
        alike.iter().rev().find(|entry| entry.0 == *key && entry.1 == *steps).map(|entry| entry.2.clone())
    }

    pub fn insert(&mut self, key: Key, steps: &Steps, value: Value) {
        if self.count == CAPACITY {
            *self = Self::default();
        }
        self.by_length.entry(steps.len()).or_default().push((key, steps.clone(), value));
        self.count += 1;
    }
}
