//! Gaussian splats, as in Kerbl et al., "3D Gaussian Splatting for Real-Time Radiance Field Rendering".

use glam::{DVec3, Mat3, Vec3, Vec4};

/// The coefficients of spherical harmonics of degrees 1 to 3.
const MOST_HARMONICS: usize = 15;
/// Those of them whose functions change sign with z.
pub(super) const ODD_IN_Z: [usize; 6] = [1, 4, 6, 9, 11, 13];

/// A soft ellipsoid about one point of a mesh.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Splat {
    /// Its axes, as columns, each one standard deviation long.
    pub axes: Mat3,
    /// Its mean colour, and the opacity at its centre. Splats are fitted to photographs, so the colour
    /// is sRGB-encoded, and they blend with each other that way.
    pub color: Vec4,
}

impl Splat {
    /// How far it visibly extends along a direction, times that direction's length.
    pub(super) fn reach(&self, direction: DVec3) -> f64 {
        // Past two standard deviations, less than a seventh of its opacity is left.
        2.0 * (self.axes.as_dmat3().transpose() * direction).length()
    }
}

/// The real spherical harmonics of degrees 1 to 3 at a unit vector, with Condon and Shortley's signs.
pub(in crate::scene) fn harmonics(Vec3 { x, y, z }: Vec3) -> [f32; MOST_HARMONICS] {
    let (xx, yy, zz) = (x * x, y * y, z * z);
    [
        -0.488_602_5 * y,
        0.488_602_5 * z,
        -0.488_602_5 * x,
        1.092_548_4 * x * y,
        -1.092_548_4 * y * z,
        0.315_391_57 * (3.0 * zz - 1.0),
        -1.092_548_4 * x * z,
        0.546_274_2 * (xx - yy),
        -0.590_043_6 * y * (3.0 * xx - yy),
        2.890_611_4 * x * y * z,
        -0.457_045_8 * y * (5.0 * zz - 1.0),
        0.373_176_34 * z * (5.0 * zz - 3.0),
        -0.457_045_8 * x * (5.0 * zz - 1.0),
        1.445_305_7 * z * (xx - yy),
        -0.590_043_6 * x * (xx - 3.0 * yy),
    ]
}
