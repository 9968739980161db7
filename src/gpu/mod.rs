//! Runs the same passes and the same shaders on a GPU, through wgpu.
//!
//! [`Device::gpu`] is all that a program needs. Its pictures are close to the processor's, but not
//! the same bits.

mod attachments;
mod bias;
mod buffers;
mod context;
mod draws;
mod programs;
mod residency;
mod state;
mod textures;
mod transfer;
mod wgsl;

use std::any::Any;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, OnceLock};

use self::attachments::{Prepared, Scratch};
use self::context::{Context, lacks, lock};
use self::draws::Draws;
use crate::error::Result;
use crate::pipeline::{Attachment, Backend, Recording};
use crate::shader::trace::Tape;
use crate::shader::{ProbeMode, Reflection};
use crate::{Device, Shader};

struct Gpu {
    context: Arc<Context>,
    /// What lasts from pass to pass. Passes from several threads take turns.
    kept: Mutex<(Draws, Scratch)>,
    /// See [`bias`]. It is measured when it is first needed.
    bias_scale: OnceLock<f32>,
}

/// What a GPU device has done so far.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// Pipelines compiled for draws.
    pub pipelines: u64,
    /// Bytes of textures and buffers copied to it, without the shaders' constants.
    pub uploaded_bytes: u64,
    /// Bytes of pixels copied back.
    pub downloaded_bytes: u64,
    /// Bytes of textures and buffers that it holds now.
    pub resident_bytes: u64,
}

impl Device {
    /// A device on the quickest GPU that Vulkan, Metal or Direct3D 12 offers.
    pub fn gpu() -> Result<Self> {
        Ok(Self::on(Arc::new(Context::new()?), OnceLock::new()))
    }

    fn on(context: Arc<Context>, bias_scale: OnceLock<f32>) -> Self {
        let mut device = Self::new();
        device.gpu = Some(Box::new(Gpu { context, kept: Mutex::default(), bias_scale }));
        device
    }

    fn context(&self) -> Option<&Context> {
        (self.gpu.as_deref()? as &dyn Any).downcast_ref().map(|gpu: &Gpu| &*gpu.context)
    }

    /// What it has done so far, if it is on a GPU.
    pub fn gpu_counts(&self) -> Option<Counts> {
        let Context { pipelines, uploaded, downloaded, resident, .. } = self.context()?;
        let [pipelines, uploaded_bytes, downloaded_bytes, resident_bytes] =
            [pipelines, uploaded, downloaded, resident].map(|count| count.load(Relaxed));
        Some(Counts { pipelines, uploaded_bytes, downloaded_bytes, resident_bytes })
    }
}

impl Backend for Gpu {
    fn run(&self, recording: &Recording<'_>, attachments: &mut [Attachment<'_>]) -> Result<()> {
        let largest = self.context.device.limits().max_texture_dimension_2d;
        if recording.pipeline_states.iter().any(|pipeline_state| {
            pipeline_state.viewport.width.max(pipeline_state.viewport.height) > largest as f32
        }) {
            return lacks(format!("a viewport of over {largest} pixels on a side"));
        }
        let bias_scale = match self.bias_scale.get() {
            _ if !bias::needs_scale(recording) => 1.0,
            Some(&known) => known,
            None => {
                let measured = bias::measure(&Device::on(self.context.clone(), 1.0.into()))?;
                *self.bias_scale.get_or_init(|| measured)
            }
        };
        let (context, (draws, scratch)) = (&self.context, &mut *lock(&self.kept));
        context.checked(|| {
            let mut encoder = context.encoder();
            let prepared =
                Prepared::new(context, scratch, &recording.framebuffer, attachments, &mut encoder)?;
            let calls = draws.prepare(context, recording, bias_scale)?;
            calls.encode(&mut prepared.begin(attachments, &mut encoder));
            prepared.finish(context, attachments, encoder)
        })
    }

    fn finish(&self) -> Result<()> {
        self.context.wait()
    }

    fn name(&self) -> String {
        self.context.adapter.get_info().name
    }
}

/// The WGSL that a shader becomes, as it is for triangles. It needs no GPU.
///
/// The shader's own values are not in it: they are words of the uniform `constants`.
pub fn wgsl(shader: &impl Shader) -> Result<String> {
    let reflection = Reflection::of(shader, ProbeMode::Gpu)?;
    let mut tape = Tape { placer: Some(Box::new(|_| [0, 0])), ..Tape::default() };
    tape.record(shader);
    let variant = wgsl::Variant { targets: reflection.outputs, ..wgsl::Variant::default() };
    Ok(wgsl::module(&tape.steps.unpack(), &reflection, &variant))
}

#[cfg(test)]
mod tests {
    use crate::{Attachments, Device, Error, Format, Load, Target, Texture};

    #[test]
    fn a_lost_device_is_an_error() {
        let device = Device::gpu().unwrap();
        let clear = |target: Target<'_>| {
            device.pass(Attachments::new().color(target, Load::Clear(glam::Vec4::ONE)))?.run()
        };
        let mut texture = Texture::new(Format::Rgba8, (4, 4)).unwrap();
        clear((&mut texture).into()).unwrap();
        device.context().unwrap().device.destroy();
        let results =
            [clear(Target::rgba8(&mut [0; 4], 1, 1)), texture.to_bytes().map(drop), device.finish()];
        assert!(results.iter().all(|result| matches!(result, Err(Error::GpuFailed(_)))), "{results:?}");
    }

    #[test]
    fn exhausted_memory_is_an_error() {
        let device = Device::gpu().unwrap();
        let context = device.context().unwrap();
        let result = context.checked(|| {
            let size = wgpu::Extent3d { width: 16_384, height: 16_384, depth_or_array_layers: 2048 };
            Ok(context.device.create_texture(&super::textures::descriptor(Format::Rgba32Float, size)))
        });
        assert!(
            matches!(&result, Err(Error::GpuFailed(cause)) if cause.contains("out of memory")),
            "{result:?}"
        );
        device.finish().unwrap();
    }
}
