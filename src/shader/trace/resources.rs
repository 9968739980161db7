//! Translates reads and writes of buffers and textures, and declares what they need.

use std::num::NonZero;

use naga::ScalarKind::{self, Float, Sint, Uint};
use naga::{
    AddressSpace, ArraySize, AtomicFunction, BinaryOperator, Expression, GlobalVariable, ImageClass,
    ImageDimension, MathFunction, PredeclaredType, ResourceBinding, SampleLevel, Span, Statement,
    StorageAccess, SwizzleComponent, TypeInner, VectorSize,
};

use super::steps::Node;
use super::translate::{Result, Translator};
use super::writer::{Value, scalar};
use crate::compiler::Resource;
use crate::error::ShaderError;
use crate::shader::language::{Action, SampleType, Space, StorageImage, TextureBinding};
use crate::texture::{Dimension, LodMode};

/// What a global variable is known by.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Global {
    Bound(Resource),
    Workgroup(u32),
}

impl SampleType {
    fn kind(self) -> ScalarKind {
        match self {
            Self::Uint => Uint,
            Self::Sint => Sint,
            _ => Float,
        }
    }
}

fn image_type(dimension: Dimension, class: ImageClass) -> TypeInner {
    let dim = match dimension {
        Dimension::Flat | Dimension::Array => ImageDimension::D2,
        Dimension::Volume => ImageDimension::D3,
        Dimension::Cube | Dimension::CubeArray => ImageDimension::Cube,
    };
    TypeInner::Image { dim, arrayed: is_arrayed(dimension), class }
}

fn is_arrayed(dimension: Dimension) -> bool {
    matches!(dimension, Dimension::Array | Dimension::CubeArray)
}

impl Translator<'_> {
    /// Declares a global variable, unless it is known.
    fn global(
        &mut self,
        global: Global,
        sample_type: SampleType,
        declare: impl FnOnce(&mut Self) -> (AddressSpace, TypeInner),
    ) -> Value {
        let handle = self.globals.get(&global).copied().unwrap_or_else(|| {
            let (space, inner) = declare(self);
            let (name, resource) = match global {
                Global::Bound(Resource::ReadOnlyBuffer(0)) => {
                    (Some("constants".into()), Some(Resource::ReadOnlyBuffer(0)))
                }
                Global::Bound(resource) => (None, Some(resource)),
                Global::Workgroup(_) => (None, None),
            };
            let binding = resource.map(|_| ResourceBinding { group: 0, binding: self.bindings.len() as u32 });
            let (ty, memory_decorations) = (self.writer.add_type(inner), naga::MemoryDecorations::empty());
            self.bindings.push(resource.map(|resource| (resource, sample_type)));
            let variable = GlobalVariable { name, space, binding, ty, init: None, memory_decorations };
            self.writer.module.global_variables.append(variable, Span::UNDEFINED)
        });
        self.globals.insert(global, handle);
        self.writer.expression(Expression::GlobalVariable(handle))
    }

    fn array_of(&mut self, element: TypeInner, count: Option<u32>) -> TypeInner {
        let stride = element.size(self.writer.module.to_ctx());
        let size = count.map_or(ArraySize::Dynamic, |count| {
            ArraySize::Constant(NonZero::new(count).unwrap_or(NonZero::<u32>::MIN))
        });
        TypeInner::Array { base: self.writer.add_type(element), size, stride }
    }

    /// A pointer to the draw's constants, four to an element.
    pub(super) fn constants(&mut self) -> Value {
        self.global(Global::Bound(Resource::ReadOnlyBuffer(0)), SampleType::Uint, |this| {
            let row = TypeInner::Vector { size: VectorSize::Quad, scalar: scalar(Uint) };
            (
                AddressSpace::Uniform,
                this.array_of(row, Some(this.steps.interface.constants.div_ceil(4) as u32)),
            )
        })
    }

    /// A pointer to the word that is some way past an index.
    fn word_of(&mut self, array: Value, index: Value, offset: usize) -> Value {
        let offset = self.writer.literal(offset as u32, Uint);
        let index = self.writer.binary(BinaryOperator::Add, index, offset);
        self.writer.expression(Expression::Access { base: array, index })
    }

    fn load_words(&mut self, array: Value, first: Value, count: usize, kind: ScalarKind) {
        for offset in 0..count {
            let pointer = self.word_of(array, first, offset);
            let word = self.writer.load(pointer);
            self.define(word, kind);
        }
    }

    /// An array that can be written, and the kind of its words. They are atomic if any step needs that.
    fn space(&mut self, space: Space) -> Result<(Value, ScalarKind)> {
        let atomics = Vec::from_iter(self.steps.actions().iter().filter_map(|action| match *action {
            Action::Atomic { space: other, function, is_signed, .. } if other == space => {
                Some(matches!(function, AtomicFunction::Min | AtomicFunction::Max).then_some(is_signed))
            }
            _ => None,
        }));
        if atomics.contains(&Some(true)) && atomics.contains(&Some(false)) {
            return Err(ShaderError::Unsupported(
                "both signed and unsigned `atomic_min` or `atomic_max` in one array".into(),
            ));
        }
        let kind = if atomics.contains(&Some(true)) { Sint } else { Uint };
        let word = if atomics.is_empty() {
            TypeInner::Scalar(scalar(kind))
        } else {
            TypeInner::Atomic(scalar(kind))
        };
        let (global, address_space, count) = match space {
            Space::Storage(number) => {
                let access = StorageAccess::LOAD | StorageAccess::STORE;
                (Global::Bound(Resource::StorageBuffer(number)), AddressSpace::Storage { access }, None)
            }
            Space::Workgroup { number, words } => {
                (Global::Workgroup(number), AddressSpace::WorkGroup, Some(words.min(1 << 20)))
            }
        };
        Ok((self.global(global, SampleType::Uint, |this| (address_space, this.array_of(word, count))), kind))
    }

    fn texture(
        &mut self,
        TextureBinding { number, dimension, is_multisampled: multi, sample_type }: TextureBinding,
    ) -> Value {
        let class = match sample_type {
            SampleType::Compared => ImageClass::Depth { multi },
            _ => ImageClass::Sampled { kind: sample_type.kind(), multi },
        };
        self.global(Global::Bound(Resource::Texture(number)), sample_type, |_| {
            (AddressSpace::Handle, image_type(dimension, class))
        })
    }

    /// With the kind of its channels.
    fn storage_texture(&mut self, image: StorageImage) -> (Value, ScalarKind) {
        let sample_type = SampleType::unfiltered(image.format);
        let value = self.global(Global::Bound(Resource::StorageTexture(image.buffer)), sample_type, |this| {
            let mut access = StorageAccess::empty();
            access.set(StorageAccess::LOAD, this.steps.actions().contains(&Action::LoadStorageTexel(image)));
            access.set(StorageAccess::STORE, this.steps.actions().contains(&Action::StoreTexel(image)));
            let format = image.format.to_storage().expect("it is that of an `RwTexture`");
            (AddressSpace::Handle, image_type(image.dimension, ImageClass::Storage { format, access }))
        });
        (value, sample_type.kind())
    }

    /// A texel's coordinates and its layer, from x, y and layer. A flat texture has only layer 0.
    fn texel(&mut self, dimension: Dimension, operands: &[Node]) -> Result<(Value, Option<Value>)> {
        let coordinate =
            self.vector(&operands[..if dimension == Dimension::Volume { 3 } else { 2 }], Sint)?;
        Ok((coordinate, is_arrayed(dimension).then(|| self.operand(operands[2], Sint)).transpose()?))
    }

    fn define_channels(&mut self, texel: Value, kind: ScalarKind, is_scalar: bool) {
        for channel in 0..4 {
            let value = if is_scalar { texel } else { self.writer.member(texel, channel) };
            self.define(value, kind);
        }
    }

    pub(super) fn access(&mut self, action: Action, operands: &[Node], results: usize) -> Result {
        match action {
            Action::Read { buffer, stride, offset } => {
                let array =
                    self.global(Global::Bound(Resource::ReadOnlyBuffer(buffer)), SampleType::Uint, |this| {
                        let access = StorageAccess::LOAD;
                        (
                            AddressSpace::Storage { access },
                            this.array_of(TypeInner::Scalar(scalar(Uint)), None),
                        )
                    });
                let (index, stride) = (self.operand(operands[0], Uint)?, self.writer.literal(stride, Uint));
                let mut first = self.writer.binary(BinaryOperator::Multiply, index, stride);
                let start = operands.get(1).map(|&start| self.operand(start, Uint)).transpose()?;
                for term in start.into_iter().chain([self.writer.literal(offset, Uint)]) {
                    first = self.writer.binary(BinaryOperator::Add, first, term);
                }
                self.load_words(array, first, results, Uint);
            }
            Action::Load(space) => {
                let ((array, kind), first) = (self.space(space)?, self.operand(operands[0], Uint)?);
                self.load_words(array, first, results, kind);
            }
            Action::Store(space) => {
                let ((array, kind), first) = (self.space(space)?, self.operand(operands[0], Uint)?);
                let mut stores = Vec::new();
                for (offset, &word) in operands[1..].iter().enumerate() {
                    stores.push((self.word_of(array, first, offset), self.operand(word, kind)?));
                }
                let condition = self.takes_effect(true);
                self.writer.conditional(condition, |writer| {
                    stores.into_iter().for_each(|(to, word)| writer.store(to, word))
                });
            }
            Action::Atomic { space, function, compares, .. } => {
                self.atomic(space, function, compares, operands)?
            }
            Action::Sample { .. } => self.sample(action, operands)?,
            Action::LoadTexel(binding) => {
                let (image, (coordinate, array_index)) =
                    (self.texture(binding), self.texel(binding.dimension, operands)?);
                let which = Some(self.operand(operands[3], Sint)?);
                let (sample, level) = if binding.is_multisampled { (which, None) } else { (None, which) };
                let texel = self.writer.expression(Expression::ImageLoad {
                    image,
                    coordinate,
                    array_index,
                    sample,
                    level,
                });
                self.define_channels(texel, binding.sample_type.kind(), false);
            }
            Action::LoadStorageTexel(image) => {
                let ((coordinate, array_index), (image, kind)) =
                    (self.texel(image.dimension, operands)?, self.storage_texture(image));
                let texel = self.writer.expression(Expression::ImageLoad {
                    image,
                    coordinate,
                    array_index,
                    sample: None,
                    level: None,
                });
                self.define_channels(texel, kind, false);
            }
            Action::StoreTexel(image) => {
                let ((coordinate, array_index), (image, kind)) =
                    (self.texel(image.dimension, operands)?, self.storage_texture(image));
                let (value, condition) = (self.vector(&operands[3..], kind)?, self.takes_effect(true));
                self.writer.conditional(condition, |writer| {
                    writer.statement(Statement::ImageStore { image, coordinate, array_index, value })
                });
            }
            _ => unreachable!("the others reach no resource"),
        }
        Ok(())
    }

    fn atomic(
        &mut self,
        space: Space,
        function: AtomicFunction,
        compares: bool,
        operands: &[Node],
    ) -> Result {
        let ((array, kind), index) = (self.space(space)?, self.operand(operands[0], Uint)?);
        let (pointer, value) = (self.word_of(array, index, 0), self.operand(operands[1], kind)?);
        let (fun, ty) = match compares {
            true => (
                AtomicFunction::Exchange { compare: Some(self.operand(operands[2], kind)?) },
                self.writer.module.generate_predeclared_type(
                    PredeclaredType::AtomicCompareExchangeWeakResult(scalar(kind)),
                ),
            ),
            false => (function, self.writer.scalar_type(kind)),
        };
        let (zero, condition) = (self.writer.literal(0, kind), self.takes_effect(true));
        let old = self.writer.variable(kind, zero);
        self.writer.conditional(condition, |writer| {
            let result = writer.expression(Expression::AtomicResult { ty, comparison: compares });
            writer.statement(Statement::Atomic { pointer, fun, value, result: Some(result) });
            let result = if compares { writer.member(result, 0) } else { result };
            writer.store(old, result);
        });
        let old = self.writer.load(old);
        self.define(old, kind);
        Ok(())
    }

    fn sample(&mut self, action: Action, arguments: &[Node]) -> Result {
        let Action::Sample { texture, sampler, lod_mode, gathers, offset, .. } = action else {
            return Ok(());
        };
        let (dimension, compares) = (texture.dimension, texture.sample_type == SampleType::Compared);
        let count = dimension.coordinates();
        let axes = count - usize::from(is_arrayed(dimension));
        let sampler = self.global(Global::Bound(Resource::Sampler(sampler)), texture.sample_type, |_| {
            (AddressSpace::Handle, TypeInner::Sampler { comparison: compares })
        });
        let layer = is_arrayed(dimension).then(|| self.operand(arguments[axes], Float)).transpose()?;
        let array_index = layer.map(|layer| {
            let nearest = self.writer.math(MathFunction::Round, &[layer]);
            self.writer.convert(nearest, Sint)
        });
        let level = match lod_mode {
            _ if compares || gathers.is_some() => SampleLevel::Zero,
            LodMode::Implicit => SampleLevel::Auto,
            LodMode::Bias => SampleLevel::Bias(self.operand(arguments[count], Float)?),
            LodMode::Level => SampleLevel::Exact(self.operand(arguments[count], Float)?),
            LodMode::Gradient => SampleLevel::Gradient {
                x: self.vector(&arguments[count..][..axes], Float)?,
                y: self.vector(&arguments[2 * count..][..axes], Float)?,
            },
        };
        let offset = (offset != [0; 3]).then(|| {
            let texels =
                Vec::from_iter(offset[..axes].iter().map(|&texels| self.writer.literal(texels as u32, Sint)));
            self.writer.vector(&texels, Sint)
        });
        let read = Expression::ImageSample {
            image: self.texture(texture),
            sampler,
            gather: gathers.map(|channel| SwizzleComponent::XYZW[usize::from(channel)]),
            coordinate: self.vector(&arguments[..axes], Float)?,
            array_index,
            offset,
            level,
            depth_ref: compares.then(|| self.operand(arguments[count + 1], Float)).transpose()?,
            clamp_to_edge: false,
        };
        let texel = self.writer.expression(read);
        self.define_channels(texel, Float, compares && gathers.is_none());
        Ok(())
    }
}
