//! The buffers and textures that a pass's shaders write. They go to the GPU for the pass, and come back after it.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use bytemuck::{cast_slice, cast_slice_mut};

use super::buffers::{GpuBuffer, Placed};
use super::context::Context;
use super::textures::GpuTexture;
use crate::compiler::Memory;
use crate::error::Result;
use crate::shader::BoundShader;

/// Each by its address and length.
#[derive(Default)]
pub(super) struct Written(Vec<([usize; 2], Placed)>);

fn key(memory: Memory<'_>) -> [usize; 2] {
    [memory.storage().as_ptr().addr(), memory.len()]
}

impl Written {
    pub fn place(&mut self, context: &Arc<Context>, memory: Memory<'_>) -> Result<Placed> {
        if let Some((_, known)) = self.0.iter().find(|known| known.0 == key(memory)) {
            return Ok(known.clone());
        }
        let placed = if let Memory::Texels(texture) = memory {
            let copy = GpuTexture::for_storage(context, texture.format(), texture.shape())?;
            context.checked(|| {
                copy.write(0, cast_slice(&texture.to_words()));
                Ok(())
            })?;
            Placed::Texture(copy)
        } else {
            let mut words = Vec::from_iter(memory.storage().iter().map(|word| word.load(Relaxed)));
            // A GPU cannot bind nothing.
            words.resize(words.len().max(1), 0);
            Placed::Buffer(Some(GpuBuffer::filled(context, cast_slice(&words))?), 0, None)
        };
        self.0.push((key(memory), placed.clone()));
        Ok(placed)
    }

    /// Waits for the pass, if these shaders write anything, and copies that back.
    pub fn read_back<'a>(
        mut self,
        context: &Context,
        shaders: impl Iterator<Item = &'a BoundShader<'a>>,
    ) -> Result<()> {
        let mut result = Ok(());
        for shader in shaders.filter(|shader| shader.reflection().has_side_effects) {
            shader.with_written_buffers(&mut |memory| {
                if let (Ok(()), Some(at)) = (&result, self.0.iter().position(|known| known.0 == key(memory)))
                {
                    result = download(context, &self.0.swap_remove(at).1, memory);
                }
            });
        }
        result
    }
}

fn download(context: &Context, from: &Placed, to: Memory<'_>) -> Result<()> {
    match (from, to) {
        (Placed::Texture(copy), Memory::Texels(texture)) => {
            let ([width, height, layers], each) =
                (texture.size().map(|side| side as usize), texture.format().words());
            let mut words = vec![0; width * height * layers * each];
            copy.read(0, cast_slice_mut(&mut words))?;
            for (at, texel) in words.chunks_exact(each).enumerate() {
                texture.store_words(
                    at % width,
                    at / width % height,
                    at / width / height,
                    std::array::from_fn(|word| texel[word % each]),
                );
            }
            Ok(())
        }
        (Placed::Buffer(Some(buffer), ..), _) => {
            let size = buffer.raw.size();
            let copy = |encoder: &mut wgpu::CommandEncoder, staging: &_| {
                encoder.copy_buffer_to_buffer(&buffer.raw, 0, staging, 0, size)
            };
            context.read_back(context.encoder(), size, copy, |bytes| {
                to.storage()
                    .iter()
                    .zip(cast_slice(bytes))
                    .for_each(|(cell, &word)| cell.store(word, Relaxed));
                Ok(())
            })
        }
        _ => Ok(()),
    }
}
