//! Reads, writes and queries of textures.

use naga::{Expression, Handle, ImageClass, ImageDimension, ImageQuery, SampleLevel, ScalarKind, TypeInner};

use super::{Lowered, Lowering, Resource, Result, scalar, unsupported};
use crate::compiler::code::{Action, Buffer, Query, SampleMode, Word};
use crate::texture::LodMode;

impl<'b> Lowering<'b, '_> {
    fn resource(&mut self, expression: Handle<Expression>) -> Result<Resource> {
        let Lowered::Resource(resource) = self.value(expression)? else {
            return unsupported("an unbound texture");
        };
        Ok(resource)
    }

    /// A number of any kind as a float.
    fn float(&mut self, expression: Handle<Expression>) -> Result<Word<'b>> {
        Ok(scalar::cast(self.kind_of(expression), ScalarKind::Float, true, self.word(expression)?))
    }

    /// A 1D texture is a flat one with one row.
    fn at_least_two(&mut self, expression: Handle<Expression>, second: f32) -> Result<Vec<Word<'b>>> {
        let mut words = self.words(expression)?.to_vec();
        words.resize(words.len().max(2), self.builder.word(second));
        Ok(words)
    }

    /// A texel's x, y and layer.
    fn texel(
        &mut self,
        coordinate: Handle<Expression>,
        layer: Option<Handle<Expression>>,
    ) -> Result<Vec<Word<'b>>> {
        let mut words = self.at_least_two(coordinate, 0.0)?;
        words.resize(3, layer.map_or(Ok(self.builder.word(0)), |layer| self.word(layer))?);
        Ok(words)
    }

    fn size(&self, image: Resource, axis: u8) -> Word<'b> {
        let query = match image {
            Resource::StorageTexture(buffer) => Query::StorageTextureSize { buffer, axis },
            _ => Query::TextureSize { texture: image.number(), axis },
        };
        self.builder.instruction(Action::Query(query), &[])
    }

    pub(super) fn read_texture(&mut self, read: &Expression) -> Result<Vec<Word<'b>>> {
        let (Expression::ImageSample { image, .. } | Expression::ImageLoad { image, .. }) = *read else {
            unreachable!("only reads come here")
        };
        let (builder, resource) = (self.builder, self.resource(image)?);
        let texel = match *read {
            Expression::ImageLoad { coordinate, array_index, sample, level, .. } => {
                let mut operands = self.texel(coordinate, array_index)?;
                if let Resource::StorageTexture(buffer) = resource {
                    builder.instruction(Action::LoadStorageTexel(buffer), &operands)
                } else {
                    operands.push(sample.or(level).map_or(Ok(builder.word(0)), |which| self.word(which))?);
                    builder.instruction(Action::LoadTexel(resource.number()), &operands)
                }
            }
            _ => self.sample(resource, read)?,
        };
        let is_depth =
            matches!(self.type_of(image), TypeInner::Image { class: ImageClass::Depth { .. }, .. });
        let count =
            if is_depth && !matches!(read, Expression::ImageSample { gather: Some(_), .. }) { 1 } else { 4 };
        Ok((0..count).map(|channel| builder.instruction(Action::Channel(channel), &[texel])).collect())
    }

    fn sample(&mut self, image: Resource, read: &Expression) -> Result<Word<'b>> {
        let Expression::ImageSample {
            sampler,
            gather,
            coordinate,
            array_index,
            offset,
            level,
            depth_ref,
            clamp_to_edge,
            ..
        } = *read
        else {
            unreachable!("only samples come here")
        };
        let (zero, mut arguments) = (self.builder.word(0), self.at_least_two(coordinate, 0.5)?);
        for (axis, word) in (0..).zip(&mut arguments).filter(|_| clamp_to_edge) {
            let half_texel = 0.5 / self.size(image, axis).signed_to_float();
            *word = word.clamp(half_texel, 1.0 - half_texel);
        }
        arguments.extend(array_index.map(|layer| self.float(layer)).transpose()?);
        let count = arguments.len();
        let lod_mode = match level {
            SampleLevel::Auto => LodMode::Implicit,
            SampleLevel::Zero => LodMode::Level,
            SampleLevel::Exact(lod) | SampleLevel::Bias(lod) => {
                arguments.push(self.float(lod)?);
                if matches!(level, SampleLevel::Exact(_)) { LodMode::Level } else { LodMode::Bias }
            }
            SampleLevel::Gradient { x, y } => {
                for (index, gradient) in [x, y].into_iter().enumerate() {
                    arguments.extend(self.at_least_two(gradient, 0.0)?);
                    arguments.resize(count * (index + 2), zero);
                }
                LodMode::Gradient
            }
        };
        if level == SampleLevel::Zero || depth_ref.is_some() {
            arguments.resize(count + 1, zero);
        }
        arguments.extend(depth_ref.map(|reference| self.word(reference)).transpose()?);
        if matches!(lod_mode, LodMode::Implicit | LodMode::Bias) {
            self.note_derivative();
        }
        let texels = offset.map(|offset| self.words(offset)).transpose()?.unwrap_or_default();
        let mode = SampleMode {
            texture: image.number(),
            sampler: self.resource(sampler)?.number(),
            lod_mode,
            compares: depth_ref.is_some(),
            gathers: gather.map(|channel| channel as u8),
            offset: [0, 1, 2]
                .map(|axis| texels.get(axis).and_then(|word| word.as_literal()).unwrap_or(0) as i8),
        };
        Ok(self.builder.instruction(Action::Sample(mode), &arguments))
    }

    pub(super) fn store_texel(
        &mut self,
        image: Handle<Expression>,
        coordinate: Handle<Expression>,
        layer: Option<Handle<Expression>>,
        value: Handle<Expression>,
    ) -> Result {
        let (buffer, mut operands) = (self.resource(image)?.number(), self.texel(coordinate, layer)?);
        operands.push(self.write_mask(Buffer::Storage(buffer)));
        operands.extend(self.words(value)?.iter());
        self.builder.instruction(Action::StoreTexel(buffer), &operands);
        Ok(())
    }

    pub(super) fn query_texture(
        &mut self,
        image: Handle<Expression>,
        query: ImageQuery,
    ) -> Result<Vec<Word<'b>>> {
        let (resource, &TypeInner::Image { dim, .. }) = (self.resource(image)?, self.type_of(image)) else {
            return unsupported("arrays of textures");
        };
        Ok(match query {
            ImageQuery::Size { level } => {
                let level =
                    level.map_or(Ok(self.builder.word(0)), |level| self.word(level))?.unsigned_min(31);
                let axes = match dim {
                    ImageDimension::D1 => 1,
                    ImageDimension::D2 | ImageDimension::Cube => 2,
                    ImageDimension::D3 => 3,
                };
                (0..axes)
                    .map(|axis| self.size(resource, axis).shift_right_unsigned(level).int_max(1))
                    .collect()
            }
            ImageQuery::NumLayers => {
                let faces = self.builder.word(if dim == ImageDimension::Cube { 6 } else { 1 });
                vec![self.size(resource, 2).unsigned_divide(faces)[0]]
            }
            ImageQuery::NumLevels => vec![self.size(resource, 3)],
            ImageQuery::NumSamples => vec![self.size(resource, 4)],
        })
    }
}

impl Resource {
    pub fn number(self) -> u32 {
        use Resource::*;
        let (ReadOnlyBuffer(number)
        | StorageBuffer(number)
        | StorageTexture(number)
        | Texture(number)
        | Sampler(number)) = self;
        number
    }
}
