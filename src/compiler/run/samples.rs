//! Samples, with a draw's textures and samplers filled in.

use crate::compiler::code::{Action, SampleMode};
use crate::compiler::plan::{Access, Place, Step};
use crate::texture::{Lookup, Sampler, Texture};

impl SampleMode {
    pub fn sampler(&self, samplers: &[Sampler]) -> Sampler {
        let sampler = samplers[self.sampler as usize];
        Sampler {
            texel_offset: [0, 1, 2].map(|axis| sampler.texel_offset[axis].wrapping_add(self.offset[axis])),
            ..sampler
        }
    }

    /// `sampler` is [its own](Self::sampler).
    pub fn lookup<'a>(&self, textures: &'a [Texture], sampler: &'a Sampler) -> Lookup<'a> {
        let Self { texture, lod_mode, compares, gathers, .. } = *self;
        Lookup { texture: &textures[texture as usize], sampler, lod_mode, compares, gathers }
    }
}

/// The first of some places, if they follow one another within a register.
fn consecutive(places: &[Place]) -> Option<usize> {
    let Place::Row(first) = places[0] else { return None };
    (first % 4 + places.len() <= 4 && (first..).zip(places).all(|(row, &place)| place == Place::Row(row)))
        .then_some(first)
}

/// What a draw's textures and samplers settle about one sample.
#[derive(Clone, Copy)]
pub(super) struct BoundSample {
    pub mode: SampleMode,
    pub sampler: Sampler,
    /// How many of its arguments count.
    pub width: usize,
    /// The first of their rows, if the texture kernels can take them where they are.
    pub arguments: Option<usize>,
    /// The first row of its results' register.
    pub results: usize,
    /// Whether the step before is a sample of the same texels.
    pub shares_taps: bool,
    pub gives_unorm8: bool,
}

impl BoundSample {
    /// None unless the last of the steps is a sample.
    pub fn new(steps: &[Step], textures: &[Texture], samplers: &[Sampler], fast_paths: bool) -> Option<Self> {
        let as_sample = |step: &'_ Step| match *step {
            Step::Access(Access { action: Action::Sample(mode), ref operands, results }) => {
                Some((mode, mode.sampler(samplers), operands.clone(), results))
            }
            _ => None,
        };
        let (last, earlier) = steps.split_last()?;
        let (mode, sampler, operands, results) = as_sample(last)?;
        let (lookup, Place::Row(result)) =
            (mode.lookup(textures, &sampler), results.into_iter().flatten().next()?)
        else {
            unreachable!("a sample's results are varying")
        };
        let width = if fast_paths && lookup.takes_only_coordinates() { 2 } else { operands.len() };
        let shares_taps = earlier.last().and_then(as_sample).is_some_and(|(mode, sampler, others, _)| {
            fast_paths && others == operands && lookup.shares_taps_with(&mode.lookup(textures, &sampler))
        });
        let (arguments, results) = (consecutive(&operands[..width]), result / 4 * 4);
        Some(Self {
            mode,
            sampler,
            width,
            arguments,
            results,
            shares_taps,
            gives_unorm8: lookup.gives_unorm8(),
        })
    }
}
