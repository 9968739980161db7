//! Runs the same passes and the same shaders on a GPU, through wgpu.
//!
//! [`Device::gpu`] is all that a program needs. Its pictures are close to the processor's, but not
//! the same bits.

mod attachments;
mod bias;
mod bindings;
mod buffers;
mod context;
mod draws;
mod entry_points;
mod programs;
mod residency;
mod state;
mod textures;
mod transfer;
mod writable;

use std::any::Any;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, OnceLock};

use self::attachments::{Prepared, Scratch};
use self::bindings::{Binder, ShaderCache};
use self::context::{Context, lacks, lock};
use self::draws::Draws;
use self::entry_points::{HEADER_WORDS, Variant};
use self::programs::Program;
use crate::error::Result;
use crate::pipeline::{Attachment, Backend, Recording};
use crate::shader::trace::{Tape, Trace, TraceMode};
use crate::shader::{Backend as _, BoundShader};
use crate::{Device, DrawShader};

struct Gpu {
    context: Arc<Context>,
    /// What lasts from pass to pass. Passes from several threads take turns.
    kept: Mutex<(Draws, ShaderCache, Scratch)>,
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
        let (context, (draws, shaders, scratch)) = (&self.context, &mut *lock(&self.kept));
        context.checked(|| {
            let mut encoder = context.encoder();
            let prepared =
                Prepared::new(context, scratch, &recording.framebuffer, attachments, &mut encoder)?;
            let calls = draws.prepare(context, shaders, recording, bias_scale)?;
            calls.encode(&mut prepared.begin(attachments, &mut encoder));
            prepared.finish(context, attachments, encoder)?;
            calls.bound.written.read_back(context, recording.draws.iter().map(|draw| &draw.shader))
        })
    }

    fn dispatch(&self, shaders: &[BoundShader<'_>]) -> Result<()> {
        let (context, (_, cache, _)) = (&self.context, &mut *lock(&self.kept));
        context.checked(|| {
            let mut binder = Binder::new(context, cache);
            let add = |shader: &BoundShader<'_>| {
                binder.add::<0, _, _>(shader, |program, _, constants| {
                    constants[..3].copy_from_slice(&shader.workgroup_counts());
                    Ok((program.compute_pipeline(context)?, shader.workgroup_counts()))
                })
            };
            let dispatches = shaders.iter().map(add).collect::<Result<Vec<_>>>()?;
            let (bound, mut encoder) = (binder.finish()?, context.encoder());
            let mut pass = encoder.begin_compute_pass(&Default::default());
            for ((pipeline, [x, y, z]), (group, constants_at)) in dispatches.into_iter().zip(&bound.groups) {
                pass.set_pipeline(&pipeline);
                pass.set_bind_group(0, group, &[*constants_at]);
                pass.dispatch_workgroups(x, y, z);
            }
            drop(pass);
            context.queue.submit([encoder.finish()]);
            bound.written.read_back(context, shaders.iter())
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
pub fn wgsl(shader: &impl crate::Shader) -> Result<String> {
    let (shader, _) = BoundShader::new(shader.boxed(), TraceMode::Check, Device::new().shader_backend())?;
    let (reflection, mut count) = (shader.reflection(), 0);
    let placer = Box::new(move |_: crate::compiler::Memory<'_>, _| {
        count += 1;
        [count, 0]
    });
    let trace = || {
        Trace::constants([0; HEADER_WORDS]);
        shader.functions.trace();
    };
    let program = Tape::record(TraceMode::Gpu, Some(placer), trace, |tape| Program::new(&tape.steps))?;
    Ok(program.for_draws(reflection, &Variant { targets: reflection.outputs, ..Variant::default() }))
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
