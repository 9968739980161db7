//! The wgpu device, with its failures turned into errors.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, mpsc};
use std::time::{Duration, Instant};

use pollster::block_on;
use wgpu::{ErrorFilter, Features};

use crate::Format;
use crate::error::{Error, Result};

/// Each is used if the adapter has it. A draw that needs one that it lacks is refused.
const WANTED: Features = Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES
    .union(Features::ADDRESS_MODE_CLAMP_TO_BORDER)
    .union(Features::DEPTH_CLIP_CONTROL)
    .union(Features::DEPTH32FLOAT_STENCIL8)
    .union(Features::DUAL_SOURCE_BLENDING)
    .union(Features::FLOAT32_BLENDABLE)
    .union(Features::RG11B10UFLOAT_RENDERABLE)
    .union(Features::TEXTURE_FORMAT_16BIT_NORM)
    .union(Features::FLOAT32_FILTERABLE);

/// The pipelines that move texels through buffers, by format and sample counts.
#[derive(Default)]
pub(super) struct Transfers {
    pub packers: HashMap<(Format, u32), wgpu::ComputePipeline>,
    pub unpackers: HashMap<(Format, u32, u32), Vec<Unpacker>>,
}

/// A pipeline, with the bit of the stencil that it writes unless it writes the rest of the texel.
type Unpacker = (Option<u32>, wgpu::RenderPipeline);

pub(super) struct Context {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub transfers: Mutex<Transfers>,
    pub pipelines: AtomicU64,
    pub uploaded: AtomicU64,
    pub downloaded: AtomicU64,
    pub resident: AtomicU64,
    /// Whether a texture or buffer was freed, which leaves bind groups stale.
    pub has_freed: AtomicBool,
    /// How long to poll before sleeping, from which waking takes longer than a small frame.
    patience: Duration,
    why_lost: Arc<OnceLock<String>>,
    spare_staging: Mutex<Option<wgpu::Buffer>>,
}

/// Nothing here is left half changed by a shader's panic.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) fn lacks<T>(what: impl Into<String>) -> Result<T> {
    Err(Error::GpuLacks(what.into()))
}

fn failed(cause: impl ToString) -> Error {
    Error::GpuFailed(cause.to_string().split_whitespace().collect::<Vec<_>>().join(" "))
}

impl Context {
    pub fn new() -> Result<Self> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            ..Default::default()
        };
        let adapter = block_on(instance.request_adapter(&options)).map_err(|_| {
            let advice = "install its driver (on Linux, the Vulkan one and the loader, libvulkan), or use the processor";
            Error::NoGpu(format!("no GPU was found: {advice}"))
        })?;
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.features() & WANTED,
            required_limits: adapter.limits(),
            ..Default::default()
        };
        let (device, queue) = block_on(adapter.request_device(&descriptor)).map_err(failed)?;
        let why_lost = Arc::new(OnceLock::new());
        let (on_loss, on_error) = (why_lost.clone(), why_lost.clone());
        device.set_device_lost_callback(move |reason, text| {
            drop(on_loss.set(format!("it was lost ({reason:?}) {text}")))
        });
        // The default handler panics.
        device.on_uncaptured_error(Arc::new(move |error| drop(on_error.set(error.to_string()))));
        let is_software = adapter.get_info().device_type == wgpu::DeviceType::Cpu;
        Ok(Self {
            patience: Duration::from_millis(if is_software { 0 } else { 2 }),
            adapter,
            device,
            queue,
            transfers: Mutex::default(),
            pipelines: 0.into(),
            uploaded: 0.into(),
            downloaded: 0.into(),
            resident: 0.into(),
            has_freed: false.into(),
            why_lost,
            spare_staging: Mutex::default(),
        })
    }

    pub fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    pub fn module(&self, source: String) -> wgpu::ShaderModule {
        self.device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: None,
            source: wgpu::ShaderSource::Wgsl(source.into()),
        })
    }

    pub fn bind_group<'a>(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: impl IntoIterator<Item = (u32, wgpu::BindingResource<'a>)>,
    ) -> wgpu::BindGroup {
        let entries: Vec<_> = resources
            .into_iter()
            .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
            .collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }

    pub fn require(&self, feature: Features, what: &str) -> Result<()> {
        if self.device.features().contains(feature) { Ok(()) } else { lacks(what) }
    }

    fn check_alive(&self) -> Result<()> {
        self.why_lost.get().map_or(Ok(()), |cause| Err(failed(cause)))
    }

    /// Runs `work`, and reports what wgpu found wrong meanwhile. Whatever is cached is made in a call
    /// of its own, so that a failed object is never kept.
    pub fn checked<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.check_alive()?;
        let [invalid, internal, memory] =
            [ErrorFilter::Validation, ErrorFilter::Internal, ErrorFilter::OutOfMemory]
                .map(|filter| self.device.push_error_scope(filter));
        let result = work();
        let [memory, internal, invalid] = [memory, internal, invalid].map(|scope| block_on(scope.pop()));
        self.check_alive()?;
        if memory.is_some() {
            return Err(failed("it is out of memory"));
        }
        internal.or(invalid).map_or(result, |error| Err(failed(error)))
    }

    /// Waits for all that was submitted.
    pub fn wait(&self) -> Result<()> {
        self.check_alive()?;
        // wgpu panics if the device is lost during the wait.
        let result = catch_unwind(AssertUnwindSafe(|| {
            let start = Instant::now();
            while start.elapsed() < self.patience {
                if self.device.poll(wgpu::PollType::Poll)?.is_queue_empty() {
                    return Ok(());
                }
            }
            self.device.poll(wgpu::PollType::wait_indefinitely()).map(drop)
        }));
        self.check_alive()?;
        result.map_err(|_| failed("it was lost"))?.map_err(failed)
    }

    /// Submits the commands and then `copy`, which fills a buffer of `size` bytes, and hands those to `take`.
    pub fn read_back(
        &self,
        mut encoder: wgpu::CommandEncoder,
        size: u64,
        copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
        take: impl FnOnce(&[u8]) -> Result<()>,
    ) -> Result<()> {
        let spare =
            lock(&self.spare_staging).take().filter(|spare| (size..=size * 4).contains(&spare.size()));
        let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
        let staging = spare.map_or_else(|| self.buffer(size, usage), Ok)?;
        let (sender, receiver) = mpsc::channel();
        self.checked(|| {
            copy(&mut encoder, &staging);
            self.queue.submit([encoder.finish()]);
            staging.map_async(wgpu::MapMode::Read, ..size, move |result| drop(sender.send(result)));
            Ok(())
        })?;
        self.wait()?;
        receiver.recv().map_err(failed)?.map_err(failed)?;
        take(&staging.get_mapped_range(..size).map_err(failed)?)?;
        staging.unmap();
        self.downloaded.fetch_add(size, Relaxed);
        *lock(&self.spare_staging) = Some(staging);
        Ok(())
    }

    /// An empty buffer. wgpu's `create_buffer_init` would panic where memory runs out.
    pub fn buffer(&self, size: u64, usage: wgpu::BufferUsages) -> Result<wgpu::Buffer> {
        self.checked(|| {
            Ok(self.device.create_buffer(&wgpu::BufferDescriptor {
                label: None,
                size,
                usage,
                mapped_at_creation: false,
            }))
        })
    }
}

/// Some bytes of GPU memory, counted for as long as this lives.
pub(super) struct MemoryCount {
    pub context: Arc<Context>,
    bytes: u64,
}

impl MemoryCount {
    pub fn new(context: &Arc<Context>, bytes: u64) -> Self {
        context.resident.fetch_add(bytes, Relaxed);
        Self { context: context.clone(), bytes }
    }

    pub fn is_on(&self, context: &Arc<Context>) -> bool {
        Arc::ptr_eq(&self.context, context)
    }
}

impl Drop for MemoryCount {
    fn drop(&mut self) {
        self.context.resident.fetch_sub(self.bytes, Relaxed);
        self.context.has_freed.store(true, Relaxed);
    }
}
