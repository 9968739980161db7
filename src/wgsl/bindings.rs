//! A module's entry points, with what their variables and inputs are bound to.

use std::marker::PhantomData;
use std::sync::Arc;

use bytemuck::Pod;
use naga::{AddressSpace, ArraySize, ImageClass, ScalarKind, ShaderStage, StorageAccess, TypeInner};

use super::interface::{EntryPoint, describe_numbers};
use super::module::Module;
use crate::compiler::Memory;
use crate::error::{Result, ShaderError};
use crate::shader::trace::{Node, Trace};
use crate::shader::{Backend, RawStream};
use crate::texture::Numeric;
use crate::{
    Dimension, Element, Format, Int, Interpolation, Lanes, Plain, RwBuffer, RwTexture, Sampler, Shape,
    Stream, Texture, Value, Writer,
};

/// Entry points of a [`Module`], to [draw](crate::Pass::draw) or [dispatch](crate::ComputePass::dispatch) with once
/// all that they use is bound. Variables go by their names; their groups and numbers do not matter.
///
/// A clone is cheap, so draws that differ in one binding can each take a clone and bind that again.
#[must_use]
pub struct Shader<'a, Kind = Render> {
    pub(super) module: Module,
    /// The indices of its entry points, in the order of their stages.
    pub(super) stages: Vec<usize>,
    /// By global variable.
    pub(super) bindings: Vec<Option<Binding<'a>>>,
    /// By input of the first stage.
    pub(super) attributes: Vec<Option<Attribute<'a>>>,
    kind: PhantomData<Kind>,
}

/// The kind of [`Shader`] that draws.
#[derive(Debug)]
pub enum Render {}

/// The kind of [`Shader`] that is dispatched.
#[derive(Debug)]
pub enum Compute {}

#[derive(Clone)]
pub(super) enum Binding<'a> {
    Copied(Arc<[u32]>),
    Memory(Memory<'a>),
    Texture(&'a Texture),
    Sampler(Sampler),
}

#[derive(Clone, Copy)]
pub(super) struct Attribute<'a> {
    pub stream: RawStream<'a>,
    pub is_per_instance: bool,
    /// Traces the read of an element.
    pub read: fn(RawStream<'_>, Node) -> Vec<Node>,
}

/// A value's words, and whether they are integers.
struct Components<L: Lanes>(Vec<L::Word>, bool);

impl<L: Lanes> Writer<L> for Components<L> {
    fn word(&mut self, word: Int<L>, mode: Interpolation) {
        self.0.push(word.0);
        self.1 = mode.is_integer;
    }

    fn option(&mut self, _: bool) {}
}

fn read_element<L: Backend, T: Element>(raw: RawStream<'_>, index: L::Word) -> Components<L> {
    let mut components = Components(Vec::new(), false);
    Stream::<T>::from_raw(raw).read(Int::<L>(index)).write(&mut components, Interpolation::default());
    components
}

impl<Kind> Clone for Shader<'_, Kind> {
    fn clone(&self) -> Self {
        let Self { module, stages, bindings, attributes, kind } = self;
        Self {
            module: module.clone(),
            stages: stages.clone(),
            bindings: bindings.clone(),
            attributes: attributes.clone(),
            kind: *kind,
        }
    }
}

impl Module {
    fn with_stages<'a, Kind>(&self, stages: Vec<usize>) -> Shader<'a, Kind> {
        let (bindings, attributes) =
            (vec![None; self.names.len()], vec![None; self.entry_points[stages[0]].inputs.len()]);
        Shader { module: self.clone(), stages, bindings, attributes, kind: PhantomData }
    }

    /// A vertex and a fragment entry point, by name. With no fragment one, it draws depth alone.
    pub fn shader<'a, 'n>(&self, vertex: &str, fragment: impl Into<Option<&'n str>>) -> Result<Shader<'a>> {
        let mut stages = vec![self.entry_point(ShaderStage::Vertex, "vertex entry point", vertex)?];
        if let Some(name) = fragment.into() {
            stages.push(self.entry_point(ShaderStage::Fragment, "fragment entry point", name)?);
            self.entry_points[stages[1]].check_link(&self.entry_points[stages[0]])?;
        }
        Ok(self.with_stages(stages))
    }

    /// A compute entry point, by name.
    pub fn compute<'a>(&self, name: &str) -> Result<Shader<'a, Compute>> {
        Ok(self.with_stages(vec![self.entry_point(ShaderStage::Compute, "compute entry point", name)?]))
    }

    /// What a global variable needs, in words.
    pub(super) fn describe(&self, index: usize) -> String {
        let (space, ty) = self.global(index);
        match (space, ty) {
            (_, TypeInner::Sampler { .. }) => "a sampler".into(),
            (_, &TypeInner::Image { dim, arrayed, class }) => {
                let shape = format!(
                    "{:?}{}",
                    Dimension::of_image(dim, arrayed),
                    if class.is_multisampled() { " multisampled" } else { "" }
                );
                match class {
                    ImageClass::Sampled { kind, .. } => format!("a {shape} texture of {kind:?}s"),
                    ImageClass::Storage { format, .. } => format!("a {shape} `RwTexture` of {format:?}"),
                    _ => format!("a {shape} depth texture"),
                }
            }
            _ => {
                let kind = if is_written(space) { "an `RwBuffer`" } else { "a buffer" };
                match ty {
                    TypeInner::Array { stride, size: ArraySize::Dynamic, .. } => {
                        format!("{kind} of one or more items of {stride} bytes")
                    }
                    _ => format!("{kind} of {} bytes", ty.size(self.text.module.to_ctx())),
                }
            }
        }
    }

    pub(super) fn global(&self, index: usize) -> (AddressSpace, &TypeInner) {
        let module = &self.text.module;
        let (_, global) =
            module.global_variables.iter().nth(index).expect("the index is one of the module's");
        (global.space, &module.types[global.ty].inner)
    }

    /// Where the last number of a type ends, before any padding.
    fn unpadded_size(&self, ty: &TypeInner) -> usize {
        match ty {
            TypeInner::Struct { members, .. } => members.last().map_or(0, |last| {
                last.offset as usize + self.unpadded_size(&self.text.module.types[last.ty].inner)
            }),
            _ => ty.size(self.text.module.to_ctx()) as usize,
        }
    }
}

fn is_written(space: AddressSpace) -> bool {
    space.access().contains(StorageAccess::STORE)
}

fn describe_texture(kind: &str, format: Format, shape: Shape) -> String {
    format!(
        "a {:?}{} {kind} of {format:?}",
        shape.dimension,
        if shape.samples > 1 { " multisampled" } else { "" }
    )
}

impl<'a, Kind> Shader<'a, Kind> {
    pub(super) fn entry_point(&self, stage: usize) -> &EntryPoint {
        &self.module.entry_points[self.stages[stage]]
    }

    /// `suit` makes the binding if it suits the variable. If not, `found` describes it.
    fn bind(
        mut self,
        name: &str,
        suit: impl FnOnce(&Module, AddressSpace, &TypeInner) -> Option<Binding<'a>>,
        found: impl FnOnce() -> String,
    ) -> Result<Self> {
        let module = &self.module;
        let resources = || {
            let globals = module.text.module.global_variables.iter().zip(&*module.names);
            globals
                .filter(|((_, global), _)| global.binding.is_some())
                .map(|((handle, _), name)| (handle.index(), name))
        };
        let Some((index, _)) = resources().find(|(_, known)| *known == name) else {
            let known = resources().map(|(_, name)| name.clone()).collect();
            return Err(ShaderError::NoSuchName { what: "resource", name: name.into(), known }.into());
        };
        let (space, ty) = module.global(index);
        let mismatch =
            || ShaderError::Binding { name: name.into(), expected: module.describe(index), found: found() };
        self.bindings[index] = Some(suit(module, space, ty).ok_or_else(mismatch)?);
        Ok(self)
    }

    /// Binds a copy of a value to a `uniform` or read-only `storage` variable. It must be laid out as WGSL lays the
    /// variable out, though it may lack the padding at the end.
    pub fn uniform<T: Pod>(self, name: &str, value: &T) -> Result<Self> {
        let suit = |module: &Module, space: AddressSpace, ty: &TypeInner| {
            let (bytes, size) = (bytemuck::bytes_of(value), ty.size(module.text.module.to_ctx()) as usize);
            let most = if ty.is_dynamically_sized(&module.text.module.types) {
                usize::MAX
            } else {
                size.next_multiple_of(16)
            };
            let fits = space != AddressSpace::Handle
                && !is_written(space)
                && (module.unpadded_size(ty)..=most).contains(&bytes.len());
            fits.then(|| {
                let mut words = vec![0; size.max(bytes.len()).div_ceil(4)];
                bytemuck::cast_slice_mut(&mut words)[..bytes.len()].copy_from_slice(bytes);
                Binding::Copied(words.into())
            })
        };
        self.bind(name, suit, || format!("a value of {} bytes", size_of::<T>()))
    }

    fn bind_items(self, name: &str, memory: Memory<'a>, item_bytes: usize) -> Result<Self> {
        let is_writable = matches!(memory, Memory::Storage(_));
        let suit = |module: &Module, space: AddressSpace, ty: &TypeInner| {
            let is_allowed = matches!(space, AddressSpace::Storage { .. })
                && (is_writable || !is_written(space))
                || space == AddressSpace::Uniform && !is_writable;
            // Plain numbers may stand for anything.
            let has_stride = !matches!(*ty, TypeInner::Array { stride, .. } if item_bytes != 4 && item_bytes != stride as usize);
            let is_long_enough = memory.len() * 4 >= ty.size(module.text.module.to_ctx()) as usize;
            (is_allowed && has_stride && is_long_enough).then_some(Binding::Memory(memory))
        };
        let kind = if is_writable { "an `RwBuffer`" } else { "a slice" };
        self.bind(name, suit, || {
            format!("{kind} of {} items of {item_bytes} bytes", memory.len() * 4 / item_bytes.max(1))
        })
    }

    /// Binds a slice to a `uniform` or read-only `storage` variable. Nothing is copied.
    pub fn buffer<T: Pod>(self, name: &str, items: &'a [T]) -> Result<Self> {
        self.bind_items(name, Memory::ReadOnly(crate::Source::stream(items).raw.words), size_of::<T>())
    }

    /// Binds a buffer that can be written to a `storage` variable.
    pub fn storage<T: Pod>(self, name: &str, buffer: RwBuffer<'a, T>) -> Result<Self> {
        self.bind_items(name, Memory::Storage(buffer.words), size_of::<T>())
    }

    /// Binds a texture of the variable's dimension and kind of number. A 1D one is flat, with one row.
    pub fn texture(self, name: &str, texture: &'a Texture) -> Result<Self> {
        let (format, shape) = (texture.format(), texture.shape());
        let kind = match format.numeric() {
            Numeric::Uint => ScalarKind::Uint,
            Numeric::Sint => ScalarKind::Sint,
            _ => ScalarKind::Float,
        };
        let multi = shape.samples > 1;
        let suit = |_: &Module, _, ty: &TypeInner| match *ty {
            TypeInner::Image { dim, arrayed, class }
                if Dimension::of_image(dim, arrayed) == shape.dimension =>
            {
                let suits = class == ImageClass::Sampled { kind, multi }
                    || class == ImageClass::Depth { multi } && format.is_depth();
                suits.then_some(Binding::Texture(texture))
            }
            _ => None,
        };
        self.bind(name, suit, || describe_texture("texture", format, shape))
    }

    /// Binds a storage texture of the variable's dimension and format.
    pub fn storage_texture(self, name: &str, texture: RwTexture<'a>) -> Result<Self> {
        let suit = |_: &Module, _, ty: &TypeInner| match *ty {
            TypeInner::Image { dim, arrayed, class: ImageClass::Storage { format, .. } } => {
                let suits = (Dimension::of_image(dim, arrayed), Some(format))
                    == (texture.shape().dimension, texture.format().to_storage());
                suits.then_some(Binding::Memory(Memory::Texels(texture)))
            }
            _ => None,
        };
        self.bind(name, suit, || describe_texture("`RwTexture`", texture.format(), texture.shape()))
    }

    /// Binds a sampler. A `sampler_comparison` takes its `comparison`.
    pub fn sampler(self, name: &str, sampler: Sampler) -> Result<Self> {
        sampler.check()?;
        let suit = |_: &Module, _, ty: &TypeInner| {
            matches!(ty, TypeInner::Sampler { .. }).then_some(Binding::Sampler(sampler))
        };
        self.bind(name, suit, || "a sampler".into())
    }
}

impl<'a> Shader<'a, Render> {
    /// Feeds an input of the vertex entry point, by the name of its argument or member, from a slice or from one
    /// [field](crate::Source::field) of its structs. Missing components are 0, and a missing fourth is 1.
    pub fn attribute<T: Element>(self, name: &str, source: impl Into<Stream<'a, T>>) -> Result<Self> {
        self.feed::<T>(name, source.into().raw, false)
    }

    /// The same, with an item for each instance.
    pub fn instance_attribute<T: Element>(
        self,
        name: &str,
        source: impl Into<Stream<'a, T>>,
    ) -> Result<Self> {
        self.feed::<T>(name, source.into().raw, true)
    }

    fn feed<T: Element>(mut self, name: &str, stream: RawStream<'a>, is_per_instance: bool) -> Result<Self> {
        let inputs =
            || self.entry_point(0).inputs.iter().enumerate().filter(|(_, input)| input.location().is_some());
        let Some((index, input)) = inputs().find(|(_, input)| input.name == name) else {
            let known = inputs().map(|(_, input)| input.name.clone()).collect();
            return Err(ShaderError::NoSuchName { what: "vertex input", name: name.into(), known }.into());
        };
        let Components(words, is_integer) = read_element::<Plain, T>(stream, 0);
        if words.len() > 4 || is_integer != input.is_integer() {
            let found = describe_numbers(words.len(), is_integer);
            return Err(ShaderError::Binding { name: name.into(), expected: input.describe(), found }.into());
        }
        let read = |stream: RawStream<'_>, index| read_element::<Trace, T>(stream, index).0;
        self.attributes[index] = Some(Attribute { stream, is_per_instance, read });
        Ok(self)
    }
}
