//! A pass's attachments on the GPU: loading, resolving, and reading the caller's pixels back.

use std::sync::Arc;

use wgpu::{LoadOp, Operations, StoreOp};

use super::context::{Context, lacks};
use super::textures::{GpuTexture, Subresource};
use super::transfer;
use crate::error::Result;
use crate::pipeline::{Attachment, Framebuffer, Memory};
use crate::{Format, Load, Shape};

/// A spare texture is freed once this many passes have not needed it.
const PASSES_KEPT: u32 = 32;

/// Textures that stand in for transient targets, the caller's pixels and unresolved samples, each
/// with the passes since it last did.
#[derive(Default)]
pub(super) struct Scratch(Vec<(Arc<GpuTexture>, u32)>);

impl Scratch {
    fn start_pass(&mut self) {
        self.0.iter_mut().for_each(|(_, age)| *age += 1);
        self.0.retain(|(_, age)| *age <= PASSES_KEPT);
    }

    fn take(&mut self, context: &Arc<Context>, format: Format, shape: Shape) -> Result<Subresource> {
        let suits = |(texture, age): &(Arc<GpuTexture>, u32)| {
            (texture.format, texture.shape) == (format, shape) && *age > 0
        };
        let texture = match self.0.iter().position(suits) {
            Some(at) => self.0.swap_remove(at).0,
            None => GpuTexture::new(context, format, shape, 1)?,
        };
        self.0.push((texture.clone(), 0));
        Ok(Subresource::whole(texture))
    }
}

/// Where one attachment is drawn, and where that ends up if it has fewer samples.
struct RenderTarget {
    drawn: Subresource,
    resolved: Option<Subresource>,
    format: Format,
}

impl RenderTarget {
    /// Depth and integers take their first sample instead.
    fn is_averaged(&self) -> bool {
        !self.format.is_depth_or_stencil() && !self.format.is_integer()
    }
}

pub(super) struct Prepared(Vec<RenderTarget>);

/// Turns `0x00RRGGBB` words into RGBA bytes, or back.
fn swap_zero_rgb(bytes: &mut [u8], alpha: u8) {
    for pixel in bytes.as_chunks_mut().0 {
        let [first, green, last, _] = *pixel;
        *pixel = [last, green, first, alpha];
    }
}

impl Prepared {
    pub fn new(
        context: &Arc<Context>,
        scratch: &mut Scratch,
        framebuffer: &Framebuffer,
        attachments: &[Attachment<'_>],
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<Self> {
        scratch.start_pass();
        let ([width, height], samples) = (framebuffer.size, framebuffer.samples as u32);
        let prepare = |attachment @ Attachment { target, .. }: &Attachment<'_>| {
            let (format, keeps) = (target.format, attachment.is_kept());
            let resident = match &target.memory {
                Memory::Texture { texture, level, layer } => {
                    let is_replaced = !keeps && texture.level_count() == 1 && texture.shape().layers == 1;
                    let texture =
                        match GpuTexture::existing(context, texture).filter(|_| !texture.is_shared()) {
                            Some(copy) => copy,
                            None if is_replaced => {
                                GpuTexture::new(context, texture.format(), texture.shape(), 1)?
                            }
                            None => GpuTexture::upload(context, texture)?,
                        };
                    Some(Subresource { texture, level: *level, layer: *layer })
                }
                Memory::Pixels { bytes, is_zero_rgb, .. } => {
                    let part = scratch.take(context, format, Shape::flat(width, height))?;
                    if keeps {
                        let mut bytes = bytes.to_vec();
                        if *is_zero_rgb {
                            swap_zero_rgb(&mut bytes, 255);
                        }
                        part.texture.write(0, &bytes);
                    }
                    Some(part)
                }
                Memory::ReadOnly(texture) => Some(Subresource::whole(GpuTexture::of(context, texture)?)),
                Memory::Transient => None,
            };
            let abilities = context.adapter.get_texture_format_features(format.to_wgpu());
            if !abilities.allowed_usages.contains(wgpu::TextureUsages::RENDER_ATTACHMENT) {
                return lacks(format!("drawing into the format {format:?}"));
            }
            if let Some(drawn) = resident.clone().filter(|resident| resident.texture.shape.samples == samples)
            {
                return Ok(RenderTarget { drawn, resolved: None, format });
            }
            if resident.as_ref().is_some_and(|resident| resident.depth_slice().is_some()) {
                return lacks("MSAA on a slice of a volume");
            }
            let drawn = scratch.take(context, format, Shape::multisampled(width, height, samples))?;
            if let Some(resident) = resident.as_ref().filter(|_| keeps) {
                transfer::copy(context, encoder, resident, &drawn)?;
            }
            let render_target =
                RenderTarget { drawn, resolved: resident.filter(|_| !target.is_read_only()), format };

            if render_target.resolved.is_some()
                && render_target.is_averaged()
                && !abilities.flags.contains(wgpu::TextureFormatFeatureFlags::MULTISAMPLE_RESOLVE)
            {
                return lacks(format!("resolving MSAA with the format {format:?}"));
            }
            Ok(render_target)
        };
        attachments.iter().map(prepare).collect::<Result<_>>().map(Self)
    }

    pub fn begin<'a>(
        &self,
        attachments: &[Attachment<'_>],
        encoder: &'a mut wgpu::CommandEncoder,
    ) -> wgpu::RenderPass<'a> {
        let views: Vec<_> = self
            .0
            .iter()
            .map(|render_target| {
                (
                    render_target.drawn.view(render_target.format),
                    render_target.resolved.as_ref().map(|part| part.view(render_target.format)),
                )
            })
            .collect();
        let (mut colors, mut depth_stencil_attachment) = (Vec::new(), None);
        for ((render_target, (view, resolved)), attachment) in self.0.iter().zip(&views).zip(attachments) {
            let is_needed = if resolved.is_some() {
                !render_target.is_averaged()
            } else {
                attachment.target.size().is_some()
            };
            let store = if is_needed { StoreOp::Store } else { StoreOp::Discard };
            let clear = if let Load::Clear(value) = attachment.load { Some(value) } else { None };
            if render_target.format.is_depth_or_stencil() {
                let is_written = !attachment.target.is_read_only();
                depth_stencil_attachment = Some(wgpu::RenderPassDepthStencilAttachment {
                    view,
                    depth_ops: (is_written && render_target.format.is_depth()).then(|| Operations {
                        load: clear.map_or(LoadOp::Load, |depth| LoadOp::Clear(depth.x)),
                        store,
                    }),
                    stencil_ops: (is_written && render_target.format.has_stencil()).then(|| Operations {
                        load: attachment.clear[1].map_or(LoadOp::Load, LoadOp::Clear),
                        store,
                    }),
                });
                continue;
            }
            let load = clear.map_or(LoadOp::Load, |color| {
                let [r, g, b, a] = color.to_array().map(f64::from);
                LoadOp::Clear(wgpu::Color { r, g, b, a })
            });
            colors.push(Some(wgpu::RenderPassColorAttachment {
                view,
                depth_slice: render_target.drawn.depth_slice(),
                resolve_target: resolved.as_ref().filter(|_| render_target.is_averaged()),
                ops: Operations { load, store },
            }));
        }
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &colors,
            depth_stencil_attachment,
            ..Default::default()
        })
    }

    /// Submits the pass. Textures then live on the GPU, and the caller's pixels are filled.
    pub fn finish(
        self,
        context: &Context,
        attachments: &mut [Attachment<'_>],
        mut encoder: wgpu::CommandEncoder,
    ) -> Result<()> {
        for render_target in self.0.iter().filter(|render_target| !render_target.is_averaged()) {
            render_target.resolved.iter().try_for_each(|resident| {
                transfer::copy(context, &mut encoder, &render_target.drawn, resident)
            })?;
        }
        context.checked(|| Ok(context.queue.submit([encoder.finish()])))?;
        for (render_target, attachment) in self.0.into_iter().zip(attachments) {
            let resident = render_target.resolved.unwrap_or(render_target.drawn).texture;
            match &mut attachment.target.memory {
                Memory::Texture { texture, .. } => texture.move_to(resident),
                Memory::Pixels { bytes, is_zero_rgb, .. } => {
                    resident.read(0, bytes)?;
                    if *is_zero_rgb {
                        swap_zero_rgb(bytes, 0);
                    }
                }
                Memory::ReadOnly(_) | Memory::Transient => {}
            }
        }
        Ok(())
    }
}
