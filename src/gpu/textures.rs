//! Textures on the GPU, and the way there and back.

use std::any::Any;
use std::collections::HashMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, OnceLock};

use wgpu::{TextureAspect, TextureDimension, TextureFormat, TextureUsages, TextureViewDimension};

use super::buffers::GpuBuffer;
use super::context::{Context, MemoryCount, lacks, lock};
use super::transfer::{self, HEADER_WORDS};
use crate::error::Result;
use crate::texture::Remote;
use crate::{Dimension, Format, Shape, Texture};

pub(super) struct GpuTexture {
    pub raw: wgpu::Texture,
    pub format: Format,
    pub shape: Shape,
    /// For shaders: in its own dimension, and a cube as an array.
    views: [OnceLock<wgpu::TextureView>; 2],
    /// For passes: by level, layer and format.
    subresource_views: Mutex<HashMap<(u32, u32, Format), wgpu::TextureView>>,
    memory: MemoryCount,
}

/// One layer of one level.
#[derive(Clone)]
pub(super) struct Subresource {
    pub texture: Arc<GpuTexture>,
    pub level: u32,
    pub layer: u32,
}

pub(super) fn format(format: Format) -> TextureFormat {
    match format {
        Format::R8 => TextureFormat::R8Unorm,
        Format::Rgba8 => TextureFormat::Rgba8Unorm,
        Format::Rgba8Srgb => TextureFormat::Rgba8UnormSrgb,
        Format::R16Float => TextureFormat::R16Float,
        Format::Rgba16Float => TextureFormat::Rgba16Float,
        Format::R32Float => TextureFormat::R32Float,
        Format::Rgba32Float => TextureFormat::Rgba32Float,
        Format::R32Uint => TextureFormat::R32Uint,
        Format::Depth32Float => TextureFormat::Depth32Float,
        Format::Depth24Stencil8 => TextureFormat::Depth24PlusStencil8,
        Format::Depth32FloatStencil8 => TextureFormat::Depth32FloatStencil8,
    }
}

pub(super) fn view_dimension(dimension: Dimension) -> TextureViewDimension {
    match dimension {
        Dimension::Flat => TextureViewDimension::D2,
        Dimension::Array => TextureViewDimension::D2Array,
        Dimension::Volume => TextureViewDimension::D3,
        Dimension::Cube => TextureViewDimension::Cube,
    }
}

fn extent([width, height, depth_or_array_layers]: [u32; 3]) -> wgpu::Extent3d {
    wgpu::Extent3d { width, height, depth_or_array_layers }
}

pub(super) fn descriptor(of: Format, size: wgpu::Extent3d) -> wgpu::TextureDescriptor<'static> {
    let is_rgba8 = matches!(of, Format::Rgba8 | Format::Rgba8Srgb);
    wgpu::TextureDescriptor {
        label: None,
        size,
        mip_level_count: 1,
        sample_count: 1,
        dimension: TextureDimension::D2,
        format: format(of),
        usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING,
        view_formats: if is_rgba8 {
            &[TextureFormat::Rgba8Unorm, TextureFormat::Rgba8UnormSrgb]
        } else {
            &[]
        },
        texture_binding_view_dimension: None,
    }
}

impl GpuTexture {
    /// A texture of zeros.
    pub fn new(context: &Arc<Context>, of: Format, shape: Shape, levels: u32) -> Result<Arc<Self>> {
        context.require(format(of).required_features(), &format!("the format {of:?}"))?;
        if !context
            .adapter
            .get_texture_format_features(format(of))
            .flags
            .sample_count_supported(shape.samples)
        {
            return lacks(format!("{}x MSAA with the format {of:?}", shape.samples));
        }
        let mut descriptor = descriptor(of, extent(shape.level_size(0)));
        (descriptor.mip_level_count, descriptor.sample_count) = (levels, shape.samples);
        if shape.dimension == Dimension::Volume {
            descriptor.dimension = TextureDimension::D3;
        }
        if can_be_copied(of, shape) {
            descriptor.usage |= TextureUsages::COPY_SRC | TextureUsages::COPY_DST;
        }
        let raw = context.checked(|| Ok(context.device.create_texture(&descriptor)))?;
        let texels: u64 =
            (0..levels).map(|level| shape.level_size(level).map(u64::from).iter().product::<u64>()).sum();
        let memory = MemoryCount::new(context, texels * of.texel_bytes() as u64 * u64::from(shape.samples));
        Ok(Arc::new(Self {
            raw,
            format: of,
            shape,
            views: Default::default(),
            subresource_views: Mutex::default(),
            memory,
        }))
    }

    /// The copy that a texture has on this GPU, if it has one.
    pub fn existing(context: &Arc<Context>, texture: &Texture) -> Option<Arc<Self>> {
        let remote: Arc<dyn Any + Send + Sync> = texture.remote().clone()?;
        remote.downcast::<Self>().ok().filter(|copy| copy.memory.is_on(context))
    }

    /// The same, which is made if it has none.
    pub fn of(context: &Arc<Context>, texture: &Texture) -> Result<Arc<Self>> {
        if let Some(copy) = Self::existing(context, texture) {
            return Ok(copy);
        }
        let copy = Self::upload(context, texture)?;
        *texture.remote() = Some(copy.clone());
        Ok(copy)
    }

    /// A new copy of a texture.
    pub fn upload(context: &Arc<Context>, texture: &Texture) -> Result<Arc<Self>> {
        texture.download()?;
        let (format, shape) = (texture.format(), texture.shape());
        let copy = Self::new(context, format, shape, texture.level_count())?;
        context.checked(|| {
            if can_be_copied(format, shape) {
                return (0..texture.level_count())
                    .try_for_each(|level| texture.read(level, 0).map(|bytes| copy.write(level, &bytes)));
            }
            for layer in 0..shape.layers {
                let mut words = vec![shape.width, shape.height];
                for (sample, word) in (0..shape.samples as usize)
                    .flat_map(|sample| (0..format.words()).map(move |word| (sample, word)))
                {
                    let rows = (0..shape.height as usize).map(|y| texture.level(0).row(y, layer as usize));
                    rows.for_each(|start| {
                        words.extend(&texture.plane(sample, word)[start..][..shape.width as usize])
                    });
                }
                let (words, mut encoder) =
                    (GpuBuffer::filled(context, bytemuck::cast_slice(&words))?, context.encoder());
                transfer::unpack(
                    context,
                    &mut encoder,
                    &words.raw,
                    shape.samples,
                    &Subresource { texture: copy.clone(), level: 0, layer },
                )?;
                context.queue.submit([encoder.finish()]);
            }
            Ok(())
        })?;
        Ok(copy)
    }

    fn level(&self, mip_level: u32) -> wgpu::TexelCopyTextureInfo<'_> {
        wgpu::TexelCopyTextureInfo { mip_level, ..self.raw.as_image_copy() }
    }

    /// Replaces a level with texels in the form that [`Texture::write`] takes.
    pub fn write(&self, level: u32, bytes: &[u8]) {
        let (context, size) = (&self.memory.context, self.shape.level_size(level));
        let bytes_per_row = Some(size[0] * self.format.texel_bytes() as u32);
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row, rows_per_image: Some(size[1]) };
        context.queue.write_texture(self.level(level), bytes, layout, extent(size));
        context.uploaded.fetch_add(bytes.len() as u64, Relaxed);
    }

    /// Copies a level's texels into `bytes`.
    pub fn read(&self, level: u32, bytes: &mut [u8]) -> Result<()> {
        let size @ [width, height, layers] = self.shape.level_size(level);
        let row = width as usize * self.format.texel_bytes();
        let padded = row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize);
        let layout = wgpu::TexelCopyBufferLayout {
            offset: 0,
            bytes_per_row: Some(padded as u32),
            rows_per_image: Some(height),
        };
        self.memory.context.read_back(
            self.memory.context.encoder(),
            padded as u64 * u64::from(height * layers),
            |encoder, buffer| {
                encoder.copy_texture_to_buffer(
                    self.level(level),
                    wgpu::TexelCopyBufferInfo { buffer, layout },
                    extent(size),
                )
            },
            |read| {
                bytes
                    .chunks_exact_mut(row)
                    .zip(read.chunks_exact(padded))
                    .for_each(|(to, from)| to.copy_from_slice(&from[..row]));
                Ok(())
            },
        )
    }

    /// All of it, for a shader.
    pub fn view(&self, dimension: Dimension) -> &wgpu::TextureView {
        self.views[usize::from(dimension != self.shape.dimension)].get_or_init(|| {
            let aspect = if self.format.is_depth() { TextureAspect::DepthOnly } else { TextureAspect::All };
            self.raw.create_view(&wgpu::TextureViewDescriptor {
                dimension: Some(view_dimension(dimension)),
                aspect,
                ..Default::default()
            })
        })
    }

    /// One layer of one level, as a flat texture; but of a volume, every slice.
    pub fn subresource_view(
        &self,
        level: u32,
        layer: u32,
        seen_as: Format,
        aspect: TextureAspect,
    ) -> wgpu::TextureView {
        let is_volume = self.shape.dimension == Dimension::Volume;
        self.raw.create_view(&wgpu::TextureViewDescriptor {
            format: (aspect == TextureAspect::All).then_some(format(seen_as)),
            dimension: Some(if is_volume { TextureViewDimension::D3 } else { TextureViewDimension::D2 }),
            aspect,
            base_mip_level: level,
            mip_level_count: Some(1),
            base_array_layer: if is_volume { 0 } else { layer },
            array_layer_count: Some(1),
            ..Default::default()
        })
    }
}

/// WebGPU cannot copy bytes into depth or multisampled textures. Those go through [`transfer`].
fn can_be_copied(format: Format, shape: Shape) -> bool {
    !format.is_depth() && shape.samples == 1
}

impl Subresource {
    pub fn whole(texture: Arc<GpuTexture>) -> Self {
        Self { texture, level: 0, layer: 0 }
    }

    pub fn view(&self, seen_as: Format) -> wgpu::TextureView {
        let make = || self.texture.subresource_view(self.level, self.layer, seen_as, TextureAspect::All);
        lock(&self.texture.subresource_views)
            .entry((self.level, self.layer, seen_as))
            .or_insert_with(make)
            .clone()
    }

    pub fn depth_slice(&self) -> Option<u32> {
        (self.texture.shape.dimension == Dimension::Volume).then_some(self.layer)
    }
}

impl Remote for GpuTexture {
    fn download(&self, into: &mut Texture) -> Result<()> {
        let (context, shape) = (&self.memory.context, self.shape);
        context.checked(|| {
            if can_be_copied(self.format, shape) {
                return (0..into.level_count()).try_for_each(|level| {
                    let size = shape.level_size(level);
                    let mut bytes = vec![
                        0;
                        size.iter().fold(self.format.texel_bytes(), |all, &side| all
                            * side as usize)
                    ];
                    self.read(level, &mut bytes)?;
                    into.write(level, [0; 3], size, &bytes)
                });
            }
            let level = into.level(0);
            for layer in 0..shape.layers {
                let mut encoder = context.encoder();
                let words = transfer::pack(context, &mut encoder, self, 0, layer)?;
                let copy = |encoder: &mut wgpu::CommandEncoder, staging: &_| {
                    encoder.copy_buffer_to_buffer(&words, 0, staging, 0, words.size())
                };
                context.read_back(encoder, words.size(), copy, |bytes| {
                    let mut rows = bytes[HEADER_WORDS * 4..].chunks_exact(level.width * 4);
                    for plane in into.planes_mut() {
                        for (y, row) in (0..level.height).zip(&mut rows) {
                            bytemuck::cast_slice_mut(
                                &mut plane[level.row(y, layer as usize)..][..level.width],
                            )
                            .copy_from_slice(row);
                        }
                    }
                    Ok(())
                })?;
            }
            into.update_gutter(0, 0..level.height * level.layers);
            Ok(())
        })
    }
}

impl Drop for GpuTexture {
    fn drop(&mut self) {
        // Cached bind groups would otherwise keep it alive.
        self.raw.destroy();
    }
}
