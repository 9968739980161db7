//! Texture sampling, one tap at a time (§7.18).

use rastrum::glam::{DVec2, DVec3, DVec4, I64Vec3, UVec3, dvec2, dvec3, i64vec3};
use rastrum::{AddressMode, Dimension, Filter, Format, Sampler, Shape};

use super::Span;
use super::format::is_unorm;
use super::span::holds;

/// Positions and levels of detail need only 8 fraction bits.
const FIXED_STEP: f64 = 1.0 / 256.0;

/// Each cube face's major, s and t axes (§7.18.12).
const FACES: [[DVec3; 3]; 6] = [
    [DVec3::X, DVec3::NEG_Z, DVec3::NEG_Y],
    [DVec3::NEG_X, DVec3::Z, DVec3::NEG_Y],
    [DVec3::Y, DVec3::X, DVec3::Z],
    [DVec3::NEG_Y, DVec3::X, DVec3::NEG_Z],
    [DVec3::Z, DVec3::X, DVec3::NEG_Y],
    [DVec3::NEG_Z, DVec3::NEG_X, DVec3::NEG_Y],
];

/// A texture, as linear colours, and the way that it is read.
pub struct Reader<'a> {
    pub format: Format,
    pub shape: Shape,
    pub levels: &'a [Vec<DVec4>],
    pub sampler: Sampler,
    /// What a comparing lookup tests each texel against.
    pub reference: Option<f64>,
}

impl Reader<'_> {
    /// Every colour that fixed-point rounding could give, at a level of detail before bias and clamps.
    pub fn sample(&self, at: DVec3, lod: Span) -> [Span; 4] {
        let lod = lod.widen(FIXED_STEP).map(|lod| limit_lod(&self.sampler, lod));
        let mut colors = Vec::new();
        // The result turns a corner at each whole level, and jumps just past 0.
        let whole = lod.high.floor().max(lod.low);
        for lod in [lod.low, whole, (whole + 1e-9).min(lod.high), lod.high] {
            colors.push(self.between_levels(at, lod, DVec3::ZERO));
            for corner in 0..8 {
                let signs = DVec3::from([1, 2, 4].map(|bit| if corner & bit == 0 { -1.0 } else { 1.0 }));
                colors.push(self.between_levels(at, lod, signs * FIXED_STEP));
            }
        }
        [0, 1, 2, 3].map(|channel| Span::of(colors.iter().map(|color| color[channel])))
    }

    fn between_levels(&self, at: DVec3, lod: f64, nudge: DVec3) -> DVec4 {
        let filter = if lod <= 0.0 { self.sampler.mag_filter } else { self.sampler.min_filter };
        let lod = lod.clamp(0.0, self.levels.len() as f64 - 1.0);
        let read = |level: f64| self.within_level(at, level as usize, filter, nudge);
        match self.sampler.mip_filter {
            Filter::Point => read((lod + 0.5).floor()),
            Filter::Linear => read(lod.floor()).lerp(read(lod.ceil()), lod.fract()),
        }
    }

    fn size(&self, level: usize) -> I64Vec3 {
        let layers = if self.shape.dimension == Dimension::Volume {
            self.shape.layers >> level
        } else {
            self.shape.layers
        };
        UVec3::new(self.shape.width >> level, self.shape.height >> level, layers).max(UVec3::ONE).as_i64vec3()
    }

    fn within_level(&self, at: DVec3, level: usize, filter: Filter, nudge: DVec3) -> DVec4 {
        let size = self.size(level);
        let (at, layer, axes) = match self.shape.dimension {
            Dimension::Flat => (at, 0, 2),
            Dimension::Array => (at, (at.z.round_ties_even() as i64).clamp(0, size.z - 1), 2),
            Dimension::Volume => (at, 0, 3),
            Dimension::Cube => (face_of(at).1.extend(0.0), face_of(at).0, 2),
            other => panic!("the reference does not model {other:?}"),
        };
        let position = at * size.as_dvec3() + nudge;
        let mut taps = vec![(i64vec3(0, 0, layer), 1.0)];
        for axis in 0..axes {
            let x = position[axis] - if filter == Filter::Linear { 0.5 } else { 0.0 };
            let share = if filter == Filter::Linear { x - x.floor() } else { 0.0 };
            let mut split = Vec::new();
            for (mut texel, weight) in taps {
                for (step, share) in [(0, 1.0 - share), (1, share)] {
                    texel[axis] = x.floor() as i64 + step;
                    split.push((texel, weight * share));
                }
            }
            taps = split;
        }
        if self.shape.dimension == Dimension::Cube {
            return self.cube_taps(level, filter, &taps);
        }
        let read = |mut texel: I64Vec3| {
            for axis in 0..axes {
                texel[axis] = address(self.sampler.address[axis], texel[axis], size[axis])?;
            }
            Some(self.texel(level, texel))
        };
        taps.iter().map(|&(texel, weight)| read(texel).unwrap_or_else(|| self.border()) * weight).sum()
    }

    fn cube_taps(&self, level: usize, filter: Filter, taps: &[(I64Vec3, f64)]) -> DVec4 {
        let side = self.size(level).x;
        if filter == Filter::Point {
            return self.texel(level, taps[0].0.clamp(I64Vec3::ZERO, self.size(level) - 1));
        }
        let read = |texel: I64Vec3| {
            // The direction through a texel just off one face meets the right texel of the next.
            let ([major, s, t], on_face) =
                (FACES[texel.z as usize], (texel.as_dvec3() + 0.5) / side as f64 * 2.0 - 1.0);
            let (face, uv) = face_of(major + s * on_face.x + t * on_face.y);
            let is_corner = on_face.x.abs() > 1.0 && on_face.y.abs() > 1.0;
            (!is_corner).then(|| self.texel(level, (uv * side as f64).as_i64vec2().extend(face)))
        };
        let mean_of_three = taps.iter().filter_map(|&(texel, _)| read(texel)).sum::<DVec4>() / 3.0;
        taps.iter().map(|&(texel, weight)| read(texel).unwrap_or(mean_of_three) * weight).sum()
    }

    fn texel(&self, level: usize, at: I64Vec3) -> DVec4 {
        let size = self.size(level);
        self.compared(self.levels[level][((at.z * size.y + at.y) * size.x + at.x) as usize])
    }

    fn border(&self) -> DVec4 {
        let color = self.sampler.border_color.as_dvec4();
        let is_limited = is_unorm(self.format) || self.format.is_depth();
        self.compared(if is_limited { color.clamp(DVec4::ZERO, DVec4::ONE) } else { color })
    }

    /// §22.4.19.
    fn compared(&self, texel: DVec4) -> DVec4 {
        let Some(reference) = self.reference else { return texel };
        // The tests' depths are eighths, so this stands for rounding both sides to the format.
        let [reference, depth] = [reference.clamp(0.0, 1.0), texel.x].map(|depth| (depth * 4096.0).round());
        DVec4::splat(holds(self.sampler.comparison, reference, depth).into())
    }
}

/// The texel that an index reads, or `None` for the border (§7.18.9).
fn address(mode: AddressMode, index: i64, size: i64) -> Option<i64> {
    let mirrored = if index < 0 { -index - 1 } else { index };
    match mode {
        AddressMode::Wrap => Some(index.rem_euclid(size)),
        AddressMode::Clamp => Some(index.clamp(0, size - 1)),
        AddressMode::Mirror if mirrored / size % 2 == 1 => Some(size - 1 - mirrored % size),
        AddressMode::Mirror => Some(mirrored % size),
        AddressMode::MirrorOnce => Some(mirrored.min(size - 1)),
        AddressMode::Border => (0..size).contains(&index).then_some(index),
    }
}

fn face_of(direction: DVec3) -> (i64, DVec2) {
    // The last of equal faces wins, so ties go to Z and then Y.
    let facing = |face: &usize| FACES[*face][0].dot(direction);
    let face = (0..6).max_by(|a, b| facing(a).total_cmp(&facing(b))).expect("a cube has faces");
    let [major, s, t] = FACES[face].map(|axis| axis.dot(direction));
    (face as i64, dvec2(s, t) / major / 2.0 + 0.5)
}

pub fn limit_lod(sampler: &Sampler, lod: f64) -> f64 {
    (lod + f64::from(sampler.mip_lod_bias)).min(sampler.max_lod.into()).max(sampler.min_lod.into())
}

/// The level of detail of gradients in texels (§7.18.11): anything from the plain formula to the one
/// that first finds the axes of the footprint's ellipse.
pub fn level_of_detail(across: DVec3, down: DVec3, max_anisotropy: u32) -> Span {
    let lengths = dvec3(across.length_squared(), down.length_squared(), across.dot(down));
    let spread = (lengths.x - lengths.y).hypot(2.0 * lengths.z);
    let (plain, ideal) = (lengths.x.max(lengths.y).sqrt(), ((lengths.x + lengths.y + spread) / 2.0).sqrt());
    let (area, most) = (across.cross(down).length(), f64::from(max_anisotropy));
    let minor = |major: f64| if max_anisotropy == 1 { major } else { (area / major).max(major / most) };
    let candidates = (0..=16).map(|step| minor(plain + (ideal - plain) * f64::from(step) / 16.0));
    Span::of(candidates.map(|length| length.max(1e-30).log2()))
}
