//! What the library left in a scene's targets.

use rastrum::Texture;
use rastrum::glam::DVec4;

use crate::reference::format::{decode, decode_stencil};

#[derive(Clone, Copy, Debug)]
pub struct Stored {
    pub color: DVec4,
    pub depth: f64,
    pub stencil: u8,
}

/// Samples, pixel after pixel, in rows from the top.
pub struct Picture {
    width: usize,
    per_pixel: usize,
    pub samples: Vec<Stored>,
}

impl Picture {
    pub fn read(color: &Texture, depth: &Texture) -> Self {
        let (width, per_pixel) = (color.width() as usize, color.shape().samples as usize);
        let planes: Vec<_> = (0..per_pixel as u32)
            .map(|sample| [color, depth].map(|target| target.read(0, sample).unwrap()))
            .collect();
        let stored = |at: usize| {
            let ([colors, depths], pixel) = (&planes[at % per_pixel], at / per_pixel);
            let depth_texel = &depths[pixel * depth.format().texel_bytes()..];
            Stored {
                color: decode(color.format(), &colors[pixel * color.format().texel_bytes()..]),
                depth: decode(depth.format(), depth_texel).x,
                stencil: decode_stencil(depth.format(), depth_texel),
            }
        };
        Self {
            width,
            per_pixel,
            samples: (0..width * color.height() as usize * per_pixel).map(stored).collect(),
        }
    }

    /// The x, y and sample number of a position in `samples`.
    pub fn place(&self, at: usize) -> (usize, usize, usize) {
        (at / self.per_pixel % self.width, at / self.per_pixel / self.width, at % self.per_pixel)
    }

    pub fn pixel(&self, x: usize, y: usize) -> &[Stored] {
        &self.samples[(y * self.width + x) * self.per_pixel..][..self.per_pixel]
    }

    /// The pixels with any alpha, in rows from the top.
    pub fn lit(&self) -> Vec<(usize, usize)> {
        let lit = (0..self.samples.len()).filter(|&at| self.samples[at].color.w != 0.0);
        let mut pixels: Vec<_> = lit.map(|at| (self.place(at).0, self.place(at).1)).collect();
        pixels.dedup();
        pixels
    }

    /// Describes the first sample whose bits differ.
    pub fn same_bits(&self, other: &Self) -> Result<(), String> {
        let bits = |sample: &Stored| {
            (sample.color.to_array().map(f64::to_bits), sample.depth.to_bits(), sample.stencil)
        };
        match self.samples.iter().zip(&other.samples).position(|(a, b)| bits(a) != bits(b)) {
            None => Ok(()),
            Some(at) => {
                Err(format!("{:?} is {:?}, not {:?}", self.place(at), self.samples[at], other.samples[at]))
            }
        }
    }
}
