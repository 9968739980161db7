//! Textures on the GPU, and their views.

use std::collections::HashMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, OnceLock};

use wgpu::{TextureAspect, TextureDimension, TextureUsages, TextureViewDimension};

use super::context::{Context, MemoryCount, lacks, lock};
use crate::error::Result;
use crate::{Dimension, Format, Shape};

pub(super) struct GpuTexture {
    pub raw: wgpu::Texture,
    pub format: Format,
    pub shape: Shape,
    /// For shaders: in its own dimension, and a cube as an array.
    views: [OnceLock<wgpu::TextureView>; 2],
    /// For passes: by level, layer and format.
    subresource_views: Mutex<HashMap<(u32, u32, Format), wgpu::TextureView>>,
    pub memory: MemoryCount,
}

/// One layer of one level.
#[derive(Clone)]
pub(super) struct Subresource {
    pub texture: Arc<GpuTexture>,
    pub level: u32,
    pub layer: u32,
}

pub(super) fn view_dimension(dimension: Dimension) -> TextureViewDimension {
    match dimension {
        Dimension::Flat => TextureViewDimension::D2,
        Dimension::Array => TextureViewDimension::D2Array,
        Dimension::Volume => TextureViewDimension::D3,
        Dimension::Cube => TextureViewDimension::Cube,
        Dimension::CubeArray => TextureViewDimension::CubeArray,
    }
}

fn extent([width, height, depth_or_array_layers]: [u32; 3]) -> wgpu::Extent3d {
    wgpu::Extent3d { width, height, depth_or_array_layers }
}

pub(super) fn descriptor(of: Format, size: wgpu::Extent3d) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size,
        mip_level_count: 1,
        sample_count: 1,
        dimension: TextureDimension::D2,
        format: of.to_wgpu(),
        usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    }
}

impl GpuTexture {
    /// A texture of zeros.
    pub fn new(context: &Arc<Context>, of: Format, shape: Shape, levels: u32) -> Result<Arc<Self>> {
        Self::with_usage(context, of, shape, levels, TextureUsages::empty())
    }

    /// One of a single level, which shaders can write.
    pub fn for_storage(context: &Arc<Context>, of: Format, shape: Shape) -> Result<Arc<Self>> {
        Self::with_usage(context, of, shape, 1, TextureUsages::STORAGE_BINDING)
    }

    fn with_usage(
        context: &Arc<Context>,
        of: Format,
        shape: Shape,
        levels: u32,
        more: TextureUsages,
    ) -> Result<Arc<Self>> {
        context.require(of.to_wgpu().required_features(), &format!("the format {of:?}"))?;
        let abilities = context.adapter.get_texture_format_features(of.to_wgpu());
        if !abilities.flags.sample_count_supported(shape.samples) {
            return lacks(format!("{}x MSAA with the format {of:?}", shape.samples));
        }
        let twin = [of.with_srgb(!of.is_srgb()).to_wgpu()];
        let mut descriptor = wgpu::TextureDescriptor {
            view_formats: if more.is_empty() { &twin } else { &[] },
            ..descriptor(of, extent(shape.level_size(0)))
        };
        if !abilities.allowed_usages.contains(more) {
            return lacks(format!("a storage texture of the format {of:?}"));
        }
        descriptor.usage = descriptor.usage & abilities.allowed_usages | more;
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

    fn level(&self, mip_level: u32) -> wgpu::TexelCopyTextureInfo<'_> {
        wgpu::TexelCopyTextureInfo { mip_level, ..self.raw.as_image_copy() }
    }

    /// Replaces a level with texels in the form that [`Texture::write`](crate::Texture::write) takes.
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
            format: (aspect == TextureAspect::All).then_some(seen_as.to_wgpu()),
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

/// WebGPU cannot copy bytes into depth or multisampled textures.
pub(super) fn can_be_copied(format: Format, shape: Shape) -> bool {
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

impl Drop for GpuTexture {
    fn drop(&mut self) {
        // Cached bind groups would otherwise keep it alive.
        self.raw.destroy();
    }
}
