//! A texture's way to the GPU and back. Compressed ones go decompressed, so that any GPU can read them.

use std::any::Any;
use std::sync::Arc;

use super::buffers::GpuBuffer;
use super::context::Context;
use super::textures::{GpuTexture, Subresource, can_be_copied};
use super::transfer::{self, HEADER_WORDS, words_in_texel};
use crate::Texture;
use crate::error::Result;
use crate::residency::DeviceCopy;
use crate::shared_bytes::SharedBytes;
use crate::texture::{decode_texels, encode_texels};

impl GpuTexture {
    /// The copy that a texture has on this GPU, if it has one.
    pub fn existing(context: &Arc<Context>, texture: &Texture) -> Option<Arc<Self>> {
        let copy: Arc<dyn Any + Send + Sync> = texture.device_copy().clone()?;
        copy.downcast::<Self>().ok().filter(|copy| copy.memory.is_on(context))
    }

    /// The same, which is made if it has none.
    pub fn of(context: &Arc<Context>, texture: &Texture) -> Result<Arc<Self>> {
        if let Some(copy) = Self::existing(context, texture) {
            return Ok(copy);
        }
        let copy = Self::upload(context, texture)?;
        *texture.device_copy() = Some(copy.clone());
        Ok(copy)
    }

    /// A new copy of a texture.
    pub fn upload(context: &Arc<Context>, texture: &Texture) -> Result<Arc<Self>> {
        texture.download()?;
        let (format, shape) = (texture.format().decompressed(), texture.shape());
        let copy = Self::new(context, format, shape, texture.level_count())?;
        for level in 0..texture.level_count() {
            context.checked(|| {
                if can_be_copied(format, shape) {
                    copy.write(level, &Vec::from_iter(texture.rows(level, 0)).concat());
                    return Ok(());
                }
                (0..shape.layers).try_for_each(|layer| {
                    upload_words(context, texture, &Subresource { texture: copy.clone(), level, layer })
                })
            })?;
        }
        Ok(copy)
    }

    fn download_words(&self, level: u32, layer: u32, into: &mut Texture) -> Result<()> {
        let (context, format) = (&self.memory.context, self.format.with_srgb(false));
        let mut encoder = context.encoder();
        let words = transfer::pack(context, &mut encoder, self, level, layer)?;
        let copy = |encoder: &mut wgpu::CommandEncoder, staging: &_| {
            encoder.copy_buffer_to_buffer(&words, 0, staging, 0, words.size())
        };
        context.read_back(encoder, words.size(), copy, |bytes| {
            let (words, each): (&[u32], _) =
                (&bytemuck::cast_slice(bytes)[HEADER_WORDS..], words_in_texel(format));
            let channels = |at: usize| std::array::from_fn(|channel| words[at * each + channel % each]);
            let mut texels = encode_texels(format, words.len() / each, channels);
            if let Some(byte) = format.stencil_byte() {
                for (texel, words) in
                    texels.chunks_exact_mut(format.texel_bytes()).zip(words.chunks_exact(each))
                {
                    texel[byte] = words[each - 1] as u8;
                }
            }
            let [width, height, _] = self.shape.level_size(level).map(|side| side as usize);
            into.write_texels(
                level,
                [0, 0, layer as usize],
                [width, height, self.shape.samples as usize],
                &texels,
            )
        })
    }
}

fn upload_words(context: &Arc<Context>, texture: &Texture, to: &Subresource) -> Result<()> {
    let (format, shape) = (texture.format().with_srgb(false), texture.shape());
    let [width, height, _] = shape.level_size(to.level);
    let (mut words, each) = (vec![width, height], words_in_texel(format));
    for sample in 0..shape.samples {
        for row in texture.rows(to.level, sample).skip((to.layer * height) as usize).take(height as usize) {
            let mut texels = row.chunks_exact(format.texel_bytes());
            decode_texels(format, row, |mut channels| {
                if let (Some(byte), Some(texel)) = (format.stencil_byte(), texels.next()) {
                    channels[each - 1] = texel[byte].into();
                }
                words.extend(&channels[..each]);
            });
        }
    }
    let (words, mut encoder) = (GpuBuffer::filled(context, bytemuck::cast_slice(&words))?, context.encoder());
    transfer::unpack(context, &mut encoder, &words.raw, shape.samples, to)?;
    context.queue.submit([encoder.finish()]);
    Ok(())
}

impl DeviceCopy<SharedBytes> for GpuTexture {
    fn download(&self) -> Result<SharedBytes> {
        let mut texture = Texture::with_levels(self.format, self.shape, self.raw.mip_level_count())?;
        for level in 0..texture.level_count() {
            self.memory.context.checked(|| {
                if !can_be_copied(self.format, self.shape) {
                    return (0..self.shape.layers)
                        .try_for_each(|layer| self.download_words(level, layer, &mut texture));
                }
                let size = self.shape.level_size(level);
                let mut bytes = vec![0; self.format.bytes_in(size) as usize];
                self.read(level, &mut bytes)?;
                texture.write(level, [0; 3], size, &bytes)
            })?;
        }
        Ok(texture.into_texels())
    }
}
