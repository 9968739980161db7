//! Calls a shader's functions on one vertex or pixel, for unit tests.

use glam::Vec4;

use super::compiled::{BoundShader, PixelBatch, Shaded};
use super::functions::{Drawn, WordReader};
use super::language::{Int, Interpolation, Plain, Shader, Value, Writer};
use super::trace::TraceMode;
use crate::compiler::{Backend, Frame, RunSettings};
use crate::error::{Error, Result};
use crate::simd::{Cpu, Row};

const SETTINGS: RunSettings<'_> =
    RunSettings { cancel: None, fast_paths: true, writes: true, takes_unorm8: false };

fn bind<T: Shader>(shader: &T, mode: TraceMode) -> Result<(BoundShader<'_>, [Option<usize>; 2])> {
    BoundShader::new(Box::new(Drawn(shader)), mode, Backend { cpu: Cpu::best(), generates: true })
}

impl Writer<Plain> for Vec<u32> {
    fn word(&mut self, word: Int<Plain>, _: Interpolation) {
        self.push(word.0);
    }

    fn option(&mut self, _: bool) {}
}

/// Calls a [`Shader`]'s functions with no pass. Every shader has it.
///
/// ```
/// use rastrum::prelude::*;
///
/// struct Fade;
///
/// shader!(
///     impl Shader for Fade {
///         type Varyings<L: Lanes> = Float<L>;
///
///         fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> (Float4<L>, Float<L>) {
///             let x = vertex.read([-1.0, 0.5]);
///             (float4(x, 0.0, 0.0, 1.0), x * x)
///         }
///
///         fn pixel<L: Lanes>(&self, pixel: &Pixel<L>, level: Float<L>) -> Float4<L> {
///             pixel.discard_if(level.gt(0.9));
///             Float4::splat(1.0 - level)
///         }
///     }
/// );
///
/// let (position, level) = Fade.call_vertex(1, 0)?;
/// assert_eq!((position.x, level.get()), (0.5, 0.25));
/// assert_eq!(Fade.call_pixel(Vec4::W, level)?.colors, [Vec4::splat(0.75)]);
/// assert!(Fade.call_pixel(Vec4::W, Float::splat(1.0))?.is_discarded);
/// # Ok::<(), rastrum::Error>(())
/// ```
pub trait Call: Shader + Sized {
    /// The position and varyings of one vertex of one instance.
    fn call_vertex(&self, id: u32, instance: u32) -> Result<(Vec4, Self::Varyings<Plain>)> {
        let (shader, counts) = bind(self, TraceMode::Draw)?;
        for ((what, at), count) in [("vertex", id), ("instance", instance)].into_iter().zip(counts) {
            if let Some(count) = count.filter(|&count| at as usize >= count) {
                return Err(Error::RangeOutOfBounds { what, end: u64::from(at) + 1, count });
            }
        }
        let (layout, mut frame, mut words) = (shader.reflection().varyings, Frame::default(), Vec::new());
        shader.with_vertex_function(SETTINGS, |function| {
            function.ids(&mut frame)[0] = [id, instance, 0, 0].map(|id| Row([id; _]));
            let shaded = function.run(&mut frame, 1, true);
            words.extend((0..4 + layout.words).map(|word| shaded.slot(word / 4)[0][word % 4].0[0]));
        });
        let position = Vec4::from([0, 1, 2, 3].map(|word| f32::from_bits(words[word])));
        Ok((position, Value::read(&mut WordReader(words.into_iter().skip(4), layout.present))))
    }

    /// What becomes of one front-facing pixel, given its [position](crate::Pixel::position). The varyings have the
    /// `Some`s and `None`s that the vertex function gives them.
    fn call_pixel(&self, position: Vec4, varyings: Self::Varyings<Plain>) -> Result<Shaded> {
        let ((shader, _), mut batch, mut words) =
            (bind(self, TraceMode::History)?, PixelBatch::default(), Vec::new());
        varyings.write(&mut words, Interpolation::default());
        let expected = shader.reflection().varyings.words;
        if words.len() != expected {
            return Err(Error::Length {
                what: "varying components",
                found: words.len(),
                expected: expected as u64,
            });
        }
        batch.prepare(&shader);
        batch.positions_mut()[0] = position.to_array().map(|component| Row([component.to_bits(); _]));
        for (index, &word) in words.iter().enumerate() {
            batch.varyings_mut(index / 4)[0][index % 4] = Row([word; _]);
        }
        (batch.count, batch.covered[0], batch.active[0], batch.front_facing[0]) = (1, 1, u16::MAX, u16::MAX);
        batch.shade(Cpu::best(), &shader, SETTINGS);
        Ok(batch.report(&shader, 0, 0))
    }
}

impl<T: Shader> Call for T {}
