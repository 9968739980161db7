//! Accessors: typed, strided and perhaps sparse lists of numbers.

use super::buffers::{File, slice};
use super::json::{Accessor, item};
use crate::formats::error::{At, Result, fail};
use crate::formats::text::quoted;

const BYTE: u32 = 5120;
const UNSIGNED_BYTE: u32 = 5121;
const SHORT: u32 = 5122;
const UNSIGNED_SHORT: u32 = 5123;
const UNSIGNED_INT: u32 = 5125;
const FLOAT: u32 = 5126;

/// An accessor with no view takes no room in the file, so nothing else bounds it.
const MOST_ZEROS: usize = 1 << 25;

/// Items that are known to lie within their bytes.
#[derive(Clone, Copy)]
struct Items<'a> {
    bytes: &'a [u8],
    stride: usize,
    component: u32,
    width: usize,
}

fn component_size(component: u32) -> Result<usize> {
    Ok(match component {
        BYTE | UNSIGNED_BYTE => 1,
        SHORT | UNSIGNED_SHORT => 2,
        UNSIGNED_INT | FLOAT => 4,
        _ => fail!("{component} is not a component type"),
    })
}

impl Items<'_> {
    /// Appends the numbers of the listed items.
    fn append<T>(self, items: impl Iterator<Item = usize>, numbers: &mut Vec<T>, convert: impl Fn(f64) -> T) {
        macro_rules! read {
            ($type:ty) => {
                for item in items {
                    let bytes = &self.bytes[item * self.stride..][..self.width * size_of::<$type>()];
                    numbers.extend(
                        bytes
                            .as_chunks()
                            .0
                            .iter()
                            .map(|bytes| convert(<$type>::from_le_bytes(*bytes).into())),
                    );
                }
            };
        }
        match self.component {
            BYTE => read!(i8),
            UNSIGNED_BYTE => read!(u8),
            SHORT => read!(i16),
            UNSIGNED_SHORT => read!(u16),
            UNSIGNED_INT => read!(u32),
            _ => read!(f32),
        }
    }
}

impl Accessor {
    /// The numbers in an item, if that is one of those allowed.
    pub fn width(&self, allowed: &[usize]) -> Result<usize> {
        let kinds = [("SCALAR", 1), ("VEC2", 2), ("VEC3", 3), ("VEC4", 4), ("MAT4", 16)];
        let suitable = kinds.iter().filter(|(_, width)| allowed.contains(width));
        match suitable.clone().find(|(name, _)| *name == self.kind) {
            Some(&(_, width)) => Ok(width),
            None => fail!(
                "its type is {}, but must be {}",
                quoted(&self.kind),
                suitable.map(|(name, _)| *name).collect::<Vec<_>>().join(" or ")
            ),
        }
    }

    /// What a stored number means.
    pub fn meaning(&self) -> impl Fn(f64) -> f32 + use<> {
        let (greatest, least) = match self.component_type {
            _ if !self.normalized => (1.0, f32::NEG_INFINITY),
            BYTE => (127.0, -1.0),
            UNSIGNED_BYTE => (255.0, 0.0),
            SHORT => (32_767.0, -1.0),
            UNSIGNED_SHORT => (65_535.0, 0.0),
            _ => (1.0, f32::NEG_INFINITY),
        };
        move |stored| {
            Some(stored as f32 / greatest).filter(|value| *value >= least || value.is_nan()).unwrap_or(least)
        }
    }
}

impl File<'_> {
    pub fn accessor(&self, index: usize) -> Result<&Accessor> {
        item(&self.document.accessors, "accessors", index)
    }

    /// The numbers of all the items or, given their indices in rising order, of some.
    pub fn floats(&self, index: usize, widths: &[usize], picks: Option<&[u32]>) -> Result<Vec<f32>> {
        let accessor = self.accessor(index)?;
        self.numbers(accessor, widths, picks, accessor.meaning()).at(|| format!("accessors[{index}]"))
    }

    pub fn indices(&self, index: usize) -> Result<Vec<u32>> {
        let accessor = self.accessor(index)?;
        if ![UNSIGNED_BYTE, UNSIGNED_SHORT, UNSIGNED_INT].contains(&accessor.component_type) {
            fail!(
                "accessors[{index}]: indices must be unsigned integers, but its component type is {}",
                accessor.component_type
            );
        }
        self.numbers(accessor, &[1], None, |stored| stored as u32).at(|| format!("accessors[{index}]"))
    }

    fn items(
        &self,
        view: usize,
        offset: usize,
        component: u32,
        width: usize,
        count: usize,
    ) -> Result<Items<'_>> {
        let (bytes, size) = (self.view(view)?, component_size(component)? * width);
        let stride =
            self.document.buffer_views[view].byte_stride.filter(|&stride| stride > 0).unwrap_or(size);
        if stride < size {
            fail!("its items of {size} bytes do not fit the stride of {stride} in bufferViews[{view}]");
        }
        let length = count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
        let bytes = slice(bytes, offset, length).at(|| format!("{count} items in bufferViews[{view}]"))?;
        Ok(Items { bytes, stride, component, width })
    }

    fn numbers<T: Copy>(
        &self,
        accessor: &Accessor,
        widths: &[usize],
        picks: Option<&[u32]>,
        convert: impl Fn(f64) -> T,
    ) -> Result<Vec<T>> {
        let (width, component) = (accessor.width(widths)?, accessor.component_type);
        let dense = accessor
            .buffer_view
            .map(|view| self.items(view, accessor.byte_offset, component, width, accessor.count))
            .transpose()?;
        if dense.is_none() {
            crate::formats::limits::check(
                "items with no buffer view",
                accessor.count as u64,
                MOST_ZEROS as u64,
            )?;
        }
        let count = picks.map_or(accessor.count, <[u32]>::len);
        self.context.spend(count, width * size_of::<T>())?;
        let mut numbers = Vec::new();
        numbers.try_reserve_exact(count * width)?;
        match (dense, picks) {
            (Some(items), Some(picks)) => {
                items.append(picks.iter().map(|&pick| pick as usize), &mut numbers, &convert)
            }
            (Some(items), None) => items.append(0..count, &mut numbers, &convert),
            (None, _) => numbers.resize(count * width, convert(0.0)),
        }

        let Some(sparse) = &accessor.sparse else { return Ok(numbers) };
        let (mut replaced, mut values) = (Vec::new(), Vec::new());
        let (indices, given) = (&sparse.indices, &sparse.values);
        let indices =
            self.items(indices.buffer_view, indices.byte_offset, indices.component_type, 1, sparse.count)?;
        let given = self.items(given.buffer_view, given.byte_offset, component, width, sparse.count)?;
        self.context.spend(sparse.count, 4 + width * size_of::<T>())?;
        indices.append(0..sparse.count, &mut replaced, |stored| stored as u32);
        given.append(0..sparse.count, &mut values, &convert);
        for (index, value) in replaced.into_iter().zip(values.chunks_exact(width)) {
            if index as usize >= accessor.count {
                fail!("a sparse index is {index}, but it has {} items", accessor.count);
            }
            if let Some(at) = picks.map_or(Some(index as usize), |picks| picks.binary_search(&index).ok()) {
                numbers[at * width..][..width].copy_from_slice(value);
            }
        }
        Ok(numbers)
    }
}
