//! Gaussian splats, in the properties that their trainers write, or as SuperSplat packs them.

use std::f64::consts::SQRT_2;

use glam::{DMat3, DQuat, DVec3, DVec4, Vec3};

use super::body::Record;
use super::header::Element;
use crate::scene::{MeshData, Splat};

/// The spherical harmonic of degree 0.
const CONSTANT_HARMONIC: f64 = 0.282_094_791_773_878_14;
/// Packed splats come in chunks of this many.
pub(super) const CHUNK_SIZE: usize = 256;

/// Scales are stored as logarithms.
fn splat(log_scale: DVec3, rotation: DVec4, color: DVec4) -> Splat {
    let rotation = DMat3::from_quat(DQuat::from_vec4(rotation.normalize_or(DVec4::W)));
    Splat {
        axes: (rotation * DMat3::from_diagonal(log_scale.map(libm::exp))).as_mat3(),
        color: color.as_vec4(),
    }
}

/// The columns of a splat's properties.
pub(super) struct SplatLayout {
    color: [usize; 3],
    opacity: usize,
    /// Flat splats have only two.
    scale: [Option<usize>; 3],
    rotation: [usize; 4],
}

impl SplatLayout {
    pub fn of(element: &Element) -> Option<Self> {
        element.find(&["scale_0"])?;
        Some(Self {
            color: element.find_all([&["f_dc_0"], &["f_dc_1"], &["f_dc_2"]])?,
            opacity: element.find(&["opacity"])?,
            scale: ["scale_0", "scale_1", "scale_2"].map(|name| element.find(&[name])),
            rotation: element.find_all([&["rot_1"], &["rot_2"], &["rot_3"], &["rot_0"]])?,
        })
    }

    pub fn read(&self, record: &Record) -> Splat {
        let scale = self.scale.map(|column| column.map_or(f64::NEG_INFINITY, |column| record.value(column)));
        // The opacity is stored as a logit.
        let opacity = 1.0 / (1.0 + libm::exp(-record.value(self.opacity)));
        let color = (record.vector(self.color) * CONSTANT_HARMONIC + 0.5).extend(opacity);
        splat(scale.into(), self.rotation.map(|column| record.value(column)).into(), color)
    }
}

/// The columns of each higher coefficient's red, green and blue.
pub(super) struct HarmonicsLayout(Vec<[usize; 3]>);

impl HarmonicsLayout {
    pub fn of(element: &Element) -> Self {
        // All the red ones come first, then the green and the blue. Degree 4 is left out.
        let columns: Vec<usize> =
            (0..72).map_while(|index| element.find(&[&format!("f_rest_{index}")])).collect();
        let count = columns.len() / 3;
        Self(
            (0..count.min(15))
                .map(|index| [0, 1, 2].map(|channel| columns[channel * count + index]))
                .collect(),
        )
    }

    pub fn bytes_each(&self) -> usize {
        self.0.len() * size_of::<Vec3>()
    }

    /// `meaning` turns stored numbers into coefficients.
    pub fn read(&self, record: &Record, data: &mut MeshData, meaning: impl Fn(DVec3) -> DVec3) {
        data.harmonics.resize_with(self.0.len(), Vec::new);
        for (list, columns) in data.harmonics.iter_mut().zip(&self.0) {
            list.push(meaning(record.vector(*columns)).as_vec3());
        }
    }
}

/// A packed coefficient: a byte that covers -4 to 4.
pub(super) fn unpack_harmonic(bytes: DVec3) -> DVec3 {
    (bytes + 0.5) / 32.0 - 4.0
}

/// The least and greatest position, scale and colour among some packed splats.
pub(super) struct Chunk([[DVec3; 2]; 3]);

impl Chunk {
    /// Reads records of this element.
    pub fn reader(element: &Element) -> impl Fn(&Record) -> Self + use<> {
        let columns = [["x", "y", "z"], ["scale_x", "scale_y", "scale_z"], ["r", "g", "b"]].map(|names| {
            ["min", "max"].map(|end| names.map(|name| element.find(&[&format!("{end}_{name}")])))
        });
        // The first version has no range of colours.
        move |record| {
            let value = |columns: [Option<usize>; 3], absent| {
                DVec3::from(columns.map(|column| column.map_or(absent, |column| record.value(column))))
            };
            Self(columns.map(|[least, greatest]| [value(least, 0.0), value(greatest, 1.0)]))
        }
    }

    /// A splat and its position, from its packed position, rotation, scale and colour.
    pub fn unpack(&self, [position, rotation, scale, color]: [u32; 4]) -> (Splat, DVec3) {
        let unorm = |word: u32, shift: u32, bits: u32| {
            f64::from(word >> shift & ((1 << bits) - 1)) / f64::from((1 << bits) - 1)
        };
        let within = |range: usize, shares: [f64; 3]| {
            self.0[range][0] + (self.0[range][1] - self.0[range][0]) * DVec3::from(shares)
        };
        let vector = |range: usize, word: u32| {
            within(range, [unorm(word, 21, 11), unorm(word, 11, 10), unorm(word, 0, 11)])
        };
        // The three smallest of w, x, y and z are stored, with the index of the largest.
        let mut parts = Vec::from([20, 10, 0].map(|shift| (unorm(rotation, shift, 10) - 0.5) * SQRT_2));
        parts.insert(
            rotation as usize >> 30,
            (1.0 - DVec3::from_slice(&parts).length_squared()).max(0.0).sqrt(),
        );
        let color = within(2, [24, 16, 8].map(|shift| unorm(color, shift, 8))).extend(unorm(color, 0, 8));
        (splat(vector(1, scale), DVec3::from_slice(&parts[1..]).extend(parts[0]), color), vector(0, position))
    }
}
