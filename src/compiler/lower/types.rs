//! The scalars that a type is made of, and where they lie.

use naga::proc::IndexableLength;
use naga::{ArraySize, Handle, Module, ScalarKind, Type, TypeInner, VectorSize};

use super::Lowering;

/// The scalars in each type, up to `u32::MAX`.
pub(super) fn sizes(module: &Module) -> Vec<u32> {
    let mut sizes = Vec::new();
    // A type comes after its parts.
    for (_, ty) in module.types.iter() {
        sizes.push(size_of(module, &ty.inner, &sizes));
    }
    sizes
}

/// None for an array as long as its buffer.
fn length(module: &Module, size: ArraySize) -> Option<u32> {
    if let Ok(IndexableLength::Known(count)) = size.resolve(module.to_ctx()) { Some(count) } else { None }
}

fn size_of(module: &Module, ty: &TypeInner, sizes: &[u32]) -> u32 {
    match *ty {
        TypeInner::Scalar(_) | TypeInner::Atomic(_) => 1,
        TypeInner::Vector { size, .. } => size as u32,
        TypeInner::Matrix { columns, rows, .. } => columns as u32 * rows as u32,
        TypeInner::Array { base, size, .. } => {
            sizes[base.index()].saturating_mul(length(module, size).unwrap_or(0))
        }
        TypeInner::Struct { ref members, .. } => {
            members.iter().fold(0, |all, member| sizes[member.ty.index()].saturating_add(all))
        }
        _ => 0,
    }
}

/// How a value's scalars lie.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Layout {
    /// One after another.
    Packed,
    /// At the offsets that the module gives.
    Declared,
}

/// The elements of a vector, matrix or array.
pub(super) struct Elements {
    pub count: Option<u32>,
    /// In words.
    pub stride: u32,
}

fn column_stride(rows: VectorSize, layout: Layout) -> u32 {
    if layout == Layout::Declared && rows == VectorSize::Tri { 4 } else { rows as u32 }
}

impl<'m> Lowering<'_, 'm> {
    pub(super) fn inner(&self, ty: Handle<Type>) -> &'m TypeInner {
        &self.source.module.types[ty].inner
    }

    pub(super) fn size_of(&self, ty: &TypeInner) -> usize {
        size_of(self.source.module, ty, &self.sizes) as usize
    }

    /// What a pointer points to. Any other type is its own.
    pub(super) fn pointee(&self, ty: &TypeInner) -> TypeInner {
        match *ty {
            TypeInner::ValuePointer { size: None, scalar, .. } => TypeInner::Scalar(scalar),
            TypeInner::ValuePointer { size: Some(size), scalar, .. } => TypeInner::Vector { size, scalar },
            TypeInner::Pointer { base, .. } => self.inner(base).clone(),
            _ => ty.clone(),
        }
    }

    pub(super) fn elements(&self, ty: &TypeInner, layout: Layout) -> Elements {
        match *ty {
            TypeInner::Matrix { columns, rows, .. } => {
                Elements { count: Some(columns as u32), stride: column_stride(rows, layout) }
            }
            TypeInner::Array { base, size, stride } => Elements {
                count: length(self.source.module, size),
                stride: if layout == Layout::Declared { stride / 4 } else { self.sizes[base.index()] },
            },
            _ => Elements { count: Some(self.size_of(ty) as u32), stride: 1 },
        }
    }

    /// The first word of a member or an element.
    pub(super) fn offset_of(&self, ty: &TypeInner, index: u32, layout: Layout) -> u32 {
        match (ty, layout) {
            (TypeInner::Struct { members, .. }, Layout::Declared) => members[index as usize].offset / 4,
            (TypeInner::Struct { members, .. }, Layout::Packed) => {
                members[..index as usize].iter().map(|member| self.sizes[member.ty.index()]).sum()
            }
            _ => self.elements(ty, layout).stride.saturating_mul(index),
        }
    }

    /// Lists the word and the kind of each scalar of a value that starts at `start`.
    pub(super) fn list_scalars(
        &self,
        ty: &TypeInner,
        layout: Layout,
        start: u32,
        list: &mut Vec<(u32, ScalarKind)>,
    ) {
        let Elements { count, stride } = self.elements(ty, layout);
        let starts = (0..count.unwrap_or(0)).map(|index| start.wrapping_add(index * stride));
        match *ty {
            TypeInner::Struct { ref members, .. } => {
                let mut packed = 0;
                for member in members {
                    let offset = if layout == Layout::Packed { packed } else { member.offset / 4 };
                    self.list_scalars(self.inner(member.ty), layout, start.wrapping_add(offset), list);
                    packed += self.sizes[member.ty.index()];
                }
            }
            TypeInner::Array { base, .. } => {
                starts.for_each(|start| self.list_scalars(self.inner(base), layout, start, list))
            }
            TypeInner::Matrix { rows: size, scalar, .. } => starts.for_each(|start| {
                self.list_scalars(&TypeInner::Vector { size, scalar }, layout, start, list)
            }),
            TypeInner::Scalar(scalar) | TypeInner::Atomic(scalar) | TypeInner::Vector { scalar, .. } => {
                list.extend(starts.map(|start| (start, scalar.kind)))
            }
            _ => {}
        }
    }
}
