//! Lists the taps of a batch of vectors.
//!
//! Listing comes first and filtering after. Neither loop waits on the one before, so cache misses overlap; and
//! textures of one shape share a list. Each step is a loop of its own, since short loops overlap their rounds.

use std::slice::ChunksExact;

use super::address::{Addressing, Subresource, Tap, TexelFilter, with_known_modes};
use super::dimensions::{MAX_TAPS_PER_SAMPLE, Sample};
use super::lookup::{LodMode, Lookup};
use super::mip_selection::MipSelections;
use super::sampler::{AddressMode, Filter};
use super::unorm8::WEIGHT_SUM;
use crate::scratch::ScratchVec;
use crate::simd::{Cpu, F32, I32, Isa, PIXEL_BATCH, Row, dispatch};

/// The taps of some vectors.
#[derive(Default)]
pub(crate) struct TapList {
    pub(super) taps: ScratchVec<Tap>,
    /// Where each vector's taps end.
    ends: ScratchVec<u32>,
    /// Whether only the first texel of each tap counts.
    pub(super) is_point: bool,
    selections: Box<MipSelections>,
    /// The coordinates of each tap along each vector's footprints.
    coordinates: ScratchVec<[Row; 2]>,
}

#[inline(always)]
fn coordinates<S: Isa>(rows: &[Row]) -> [F32<S>; 2] {
    [rows[0].float(), rows[1].float()]
}

impl TapList {
    #[inline(always)]
    pub(super) fn by_vector(&self) -> impl Iterator<Item = &[Tap]> {
        let mut start = 0;
        self.ends
            .iter()
            .map(move |&end| &self.taps[std::mem::replace(&mut start, end as usize)..end as usize])
    }

    /// Replaces the taps with those of `count` vectors.
    pub(crate) fn list(
        &mut self,
        cpu: Cpu,
        lookup: &Lookup<'_>,
        vectors: ChunksExact<'_, Row>,
        count: usize,
        fast_paths: bool,
    ) {
        let Lookup { texture, sampler, lod_mode, gathers, .. } = *lookup;
        let (shape, texel_count) = (texture.shape(), texture.texels().count());
        self.taps.clear();
        self.ends.reset(count);
        let modes = if shape.dimension.is_cube() {
            [AddressMode::Clamp; 2]
        } else {
            [sampler.address[0], sampler.address[1]]
        };
        let addressing = Addressing { modes, texel_count };
        let is_plain = fast_paths && lookup.is_plain();
        if gathers.is_some() {
            self.list_gathers(cpu, lookup, addressing, vectors);
        } else if is_plain && !sampler.needs_lod(texture) {
            self.list_top_level(cpu, lookup, addressing, vectors);
        } else if is_plain
            && lod_mode == LodMode::Implicit
            && (!lookup.is_anisotropic() || lookup.only_filter() == Some(Filter::Linear))
        {
            self.list_per_quad(cpu, lookup, addressing, vectors);
        } else {
            dispatch!(cpu, S => self.selections.select_per_lane::<S>(lookup, vectors.clone()));
            let filter = lookup.only_filter();
            self.is_point = filter == Some(Filter::Point);
            dispatch!(cpu, S => self.list_selected::<S, false>(lookup, addressing, vectors, filter, lookup.is_anisotropic()));
        }
    }

    fn list_gathers(
        &mut self,
        cpu: Cpu,
        lookup: &Lookup<'_>,
        addressing: Addressing,
        vectors: ChunksExact<'_, Row>,
    ) {
        self.is_point = true;
        dispatch!(cpu, S => for (end, arguments) in self.ends.items_mut().iter_mut().zip(vectors) {
            Sample::<S>::new(lookup, addressing, arguments).set_gather_taps(self.taps.extend(4));
            *end = self.taps.len() as u32;
        });
    }

    /// One tap for each vector of a flat texture, where the level of detail makes no difference.
    fn list_top_level(
        &mut self,
        cpu: Cpu,
        lookup: &Lookup<'_>,
        addressing: Addressing,
        vectors: ChunksExact<'_, Row>,
    ) {
        self.is_point = lookup.sampler.mag_filter == Filter::Point;
        (1..).zip(self.ends.items_mut()).for_each(|(count, end)| *end = count);
        let taps = self.taps.extend(self.ends.len());
        macro_rules! list {
            ($filter:expr) => {
                with_known_modes!(cpu, addressing, S => {
                    let (image, filter) = (Subresource::<S>::top(lookup.texture), TexelFilter::of($filter));
                    for (tap, arguments) in taps.iter_mut().zip(vectors) {
                        let at = addressing.address(coordinates(arguments), filter);
                        addressing.set_tap(tap, image, at, filter, I32::splat(WEIGHT_SUM));
                    }
                })
            };
        }
        if self.is_point { list!(Filter::Point) } else { list!(Filter::Linear) }
    }

    fn list_per_quad(
        &mut self,
        cpu: Cpu,
        lookup: &Lookup<'_>,
        addressing: Addressing,
        vectors: ChunksExact<'_, Row>,
    ) {
        let is_anisotropic = lookup.is_anisotropic();
        match is_anisotropic {
            true => dispatch!(cpu, S => self.selections.select_per_quad::<S, true>(lookup, vectors.clone())),
            false => {
                dispatch!(cpu, S => self.selections.select_per_quad::<S, false>(lookup, vectors.clone()))
            }
        }
        macro_rules! list {
            ($filter:expr, $is_anisotropic:literal) => {
                with_known_modes!(cpu, addressing, S => self.list_selected::<S, true>(lookup, addressing, vectors, $filter, $is_anisotropic))
            };
        }
        let filter = self.selections.shared_filter(lookup);
        self.is_point = filter == Some(Filter::Point);
        match filter {
            _ if is_anisotropic => list!(Some(Filter::Linear), true),
            Some(Filter::Linear) => list!(Some(Filter::Linear), false),
            Some(Filter::Point) => list!(Some(Filter::Point), false),
            None => {
                dispatch!(cpu, S => self.list_selected::<S, true>(lookup, addressing, vectors, None, false))
            }
        }
    }

    /// Lists each lane's taps on each of its levels, through `shared` or else its own filter.
    ///
    /// `PER_QUAD` also promises a flat texture and no offset, so that both levels share their addressed coordinates.
    #[inline(always)]
    fn list_selected<S: Isa, const PER_QUAD: bool>(
        &mut self,
        lookup: &Lookup<'_>,
        addressing: Addressing,
        vectors: ChunksExact<'_, Row>,
        shared: Option<Filter>,
        is_anisotropic: bool,
    ) {
        let Self { taps, ends, selections, coordinates: listed, .. } = self;
        let most_taps =
            |vector: usize| if is_anisotropic { selections.most_taps[vector % PIXEL_BATCH] } else { 1 };
        let total = (0..ends.len()).map(most_taps).sum();
        let mut rest = listed.reset(total);
        for (vector, arguments) in vectors.clone().enumerate().take(ends.len()) {
            let selection = selections.of_vector::<PER_QUAD>(vector);
            let mut at = if PER_QUAD {
                coordinates(arguments)
            } else {
                Sample::<S>::new(lookup, addressing, arguments).at
            };
            let [start, step] = selection.start_and_step::<S>();
            if is_anisotropic {
                at = [at[0] + start[0], at[1] + start[1]];
            }
            for rows in rest.split_off_mut(..most_taps(vector)).unwrap_or_default() {
                let [u, v] = if PER_QUAD { addressing.address(at, selection.filter(shared)) } else { at };
                (*rows, at) = ([u.row(), v.row()], [at[0] + step[0], at[1] + step[1]]);
            }
        }

        let spare = taps.spare(total * 2 * if PER_QUAD { 1 } else { MAX_TAPS_PER_SAMPLE });
        let (mut rest, mut count) = (&**listed, 0);
        for (vector, (end, arguments)) in ends.items_mut().iter_mut().zip(vectors).enumerate() {
            let selection = selections.of_vector::<PER_QUAD>(vector);
            let line = rest.split_off(..most_taps(vector)).unwrap_or_default();
            let filter = selection.filter::<S>(shared);
            let sample = if PER_QUAD { None } else { Some(Sample::new(lookup, addressing, arguments)) };
            for level in 0..selection.level_count {
                let (image, mut weight) = (selection.image(level), selection.first_weight(level));
                let [later, mut left] = selection.later_weight::<S>(level);
                for rows in line {
                    if let Some(sample) = &sample {
                        count += sample.set_taps(
                            &mut spare[count..],
                            image,
                            selection.level_number(level),
                            coordinates(rows),
                            filter,
                            weight,
                        );
                    } else {
                        addressing.set_tap(&mut spare[count], image, coordinates(rows), filter, weight);
                        count += 1;
                    }
                    left -= 1;
                    weight = later & left.gt(0).to_int();
                }
            }
            *end = count as u32;
        }
        taps.advance(count);
    }
}
