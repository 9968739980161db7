//! Materials as MTL and FBX describe them, with a picture for each property. They are packed into glTF's maps.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use glam::{Affine2, Vec3, vec2};
use image::{DynamicImage, GenericImageView, GrayImage, RgbImage, RgbaImage, imageops};
use rayon::prelude::*;

use super::context::Context;
use super::defaults::{CLAY, MATT, REPEATING, two_sided};
use super::error::{Result, in_order};
use super::images::{Picture, PictureSource};
use super::text::quoted;
use crate::scene::{Map, Material, Surface};
use crate::{Blend, Format, Sampler, Texture};

/// A picture, and how it is laid on.
#[derive(Clone)]
pub(super) struct Slot<'a> {
    pub source: PictureSource<'a>,
    /// For coordinates whose v runs upwards.
    pub transform: Affine2,
    pub sampler: Sampler,
    pub uv_set: usize,
}

impl<'a> Slot<'a> {
    pub fn new(source: PictureSource<'a>) -> Self {
        Self { source, transform: Affine2::IDENTITY, sampler: REPEATING, uv_set: 0 }
    }

    fn map(&self, texture: Arc<Texture>) -> Map {
        let flip = Affine2::from_cols(vec2(1.0, 0.0), vec2(0.0, -1.0), vec2(0.0, 1.0));
        let transform = Some(flip * self.transform * flip).filter(|matrix| *matrix != Affine2::IDENTITY);
        Map { texture, sampler: self.sampler, uv_set: self.uv_set, transform }
    }
}

/// A property's value where it has no picture, or that is left out, and the factor for its picture.
#[derive(Clone)]
pub(super) struct Property<'a, T> {
    pub plain: T,
    pub picture: Option<(Slot<'a>, T)>,
}

impl<'a, T: Copy> Property<'a, T> {
    pub fn plain(plain: T) -> Self {
        Self { plain, picture: None }
    }

    fn slot(&self) -> Option<&Slot<'a>> {
        self.picture.as_ref().map(|(slot, _)| slot)
    }

    fn source(&self) -> Option<&PictureSource<'a>> {
        self.slot().map(|slot| &slot.source)
    }

    fn factor(&self, has_picture: bool) -> T {
        self.picture.as_ref().filter(|_| has_picture).map_or(self.plain, |(_, factor)| *factor)
    }
}

#[derive(Clone)]
pub(super) struct Description<'a> {
    pub name: String,
    pub color: Property<'a, Vec3>,
    pub opacity: Property<'a, f32>,
    pub emissive: Property<'a, Vec3>,
    pub roughness: Property<'a, f32>,
    /// Whether the roughness's picture holds its complement.
    pub is_gloss: bool,
    pub metallic: Property<'a, f32>,
    /// The factor scales the slopes.
    pub normals: Property<'a, f32>,
    pub transmission: f32,
}

impl Default for Description<'_> {
    fn default() -> Self {
        Self {
            name: String::new(),
            color: Property::plain(CLAY),
            opacity: Property::plain(1.0),
            emissive: Property::plain(Vec3::ZERO),
            roughness: Property::plain(MATT),
            is_gloss: false,
            metallic: Property::plain(0.0),
            normals: Property::plain(1.0),
            transmission: 0.0,
        }
    }
}

/// A texture to make from up to two pictures.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Recipe<'d> {
    kind: Kind,
    sources: [Option<&'d PictureSource<'d>>; 2],
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Kind {
    ColorAndOpacity,
    RoughnessAndMetallic { is_gloss: bool },
    Normals,
}

#[derive(Clone)]
struct Packed {
    texture: Arc<Texture>,
    /// Whether each picture went into it.
    has: [bool; 2],
    /// Whether areas of it, and not only edges, are partly transparent.
    is_translucent: bool,
}

impl Context<'_> {
    /// Decodes the pictures on all cores, once for each use that they are put to.
    pub fn materials(&self, descriptions: &[Description<'_>]) -> Result<Vec<Material>> {
        let recipes = descriptions.iter().flat_map(Description::recipes);
        let recipes: BTreeSet<_> = recipes.filter(|recipe| recipe.sources != [None; 2]).collect();
        let pictures = in_order(recipes.par_iter().map(|recipe| recipe.open(self)).collect())?;
        let jobs = Vec::from_iter(recipes.iter().zip(pictures)).into_par_iter().with_max_len(1);
        let packed = in_order(jobs.map(|(recipe, pictures)| recipe.pack(self, pictures)).collect())?;
        let packed: HashMap<_, _> =
            recipes.into_iter().zip(packed).filter_map(|(recipe, made)| Some((recipe, made?))).collect();
        let material = |description: &Description<'_>| {
            description.material(description.recipes().map(|recipe| packed.get(&recipe).cloned()))
        };
        Ok(descriptions.iter().map(material).collect())
    }
}

impl Description<'_> {
    fn recipes(&self) -> [Recipe<'_>; 4] {
        [
            (Kind::ColorAndOpacity, [self.color.source(), self.opacity.source()]),
            (Kind::ColorAndOpacity, [self.emissive.source(), None]),
            (
                Kind::RoughnessAndMetallic { is_gloss: self.is_gloss },
                [self.roughness.source(), self.metallic.source()],
            ),
            (Kind::Normals, [self.normals.source(), None]),
        ]
        .map(|(kind, sources)| Recipe { kind, sources })
    }

    fn material(&self, [color, emissive, finish, normals]: [Option<Packed>; 4]) -> Material {
        let has =
            |packed: &Option<Packed>, index: usize| packed.as_ref().is_some_and(|packed| packed.has[index]);
        let map = |packed: &Option<Packed>, slots: [Option<&Slot<'_>>; 2]| {
            Some(slots[usize::from(!has(packed, 0))]?.map(packed.as_ref()?.texture.clone()))
        };
        let opacity = self.opacity.factor(has(&color, 1)).min(1.0);
        let blends = opacity < 1.0 || color.as_ref().is_some_and(|packed| packed.is_translucent);
        let material = two_sided(Surface {
            color: self.color.factor(has(&color, 0)).extend(opacity),
            color_map: map(&color, [self.color.slot(), self.opacity.slot()]),
            // A scan's vertex colours and its map are two copies of one thing.
            vertex_colors: !has(&color, 0),
            alpha_cutoff: (has(&color, 1) && !blends).then_some(0.5),
            emissive: self.emissive.factor(has(&emissive, 0)),
            emissive_map: map(&emissive, [self.emissive.slot(), None]),
            roughness: self.roughness.factor(has(&finish, 0)).clamp(0.0, 1.0),
            metallic: self.metallic.factor(has(&finish, 1)).clamp(0.0, 1.0),
            finish_map: map(&finish, [self.roughness.slot(), self.metallic.slot()]),
            normal_map: map(&normals, [self.normals.slot(), None]),
            normal_scale: self.normals.factor(true),
            transmission: self.transmission,
            ..Surface::default()
        });
        Material { name: self.name.clone(), ..if blends { material.blended(Blend::ALPHA) } else { material } }
    }
}

impl<'d> Recipe<'d> {
    fn open(self, context: &Context<'_>) -> Result<[Option<Picture<'d>>; 2]> {
        let [first, second] =
            self.sources.map(|source| source.map_or(Ok(None), |source| context.open(source)));
        Ok([first?, second?])
    }

    fn pack(self, context: &Context<'_>, pictures: [Option<Picture<'_>>; 2]) -> Result<Option<Packed>> {
        let [first, mut second] = pictures.map(|picture| context.decode(picture?));
        // An opacity map that is the colour map again means that map's alpha, if it has any.
        if self.kind == Kind::ColorAndOpacity && first == second {
            second = second.filter(has_transparency);
        }
        let (has, mut is_translucent) = ([first.is_some(), second.is_some()], false);
        let (format, image) = match (self.kind, first, second) {
            (_, None, None) => return Ok(None),
            (Kind::ColorAndOpacity, Some(color), None) => (context.color_format(), color),
            (Kind::ColorAndOpacity, color, Some(opacity)) => {
                let image = with_opacity(color, &opacity);
                is_translucent = has_translucent_areas(&image);
                (context.color_format(), image.into())
            }
            (Kind::RoughnessAndMetallic { is_gloss }, roughness, metallic) => {
                (Format::Rgba8, roughness_and_metallic([roughness, metallic], is_gloss).into())
            }
            (Kind::Normals, Some(image), _) if holds_normals(&image) => (Format::Rgba8, image),
            (Kind::Normals, ..) => {
                let name = quoted(&self.sources[0].map(PictureSource::name).unwrap_or_default());
                context.notice(format!(
                    "the bump map {name} holds heights rather than normals, and is left out"
                ));
                return Ok(None);
            }
        };
        Ok(Some(Packed { texture: Arc::new(Texture::from_image(format, image)?), has, is_translucent }))
    }
}

/// `bump` names both kinds. Normals are mostly blue, and heights grey.
fn holds_normals(image: &DynamicImage) -> bool {
    let samples = (0..64).map(|at| image.get_pixel(at % 8 * image.width() / 8, at / 8 * image.height() / 8));
    samples.filter(|pixel| pixel[2] > pixel[0].saturating_add(30)).count() > 32
}

fn has_transparency(image: &DynamicImage) -> bool {
    image.color().has_alpha() && image.pixels().any(|(.., pixel)| pixel[3] < 255)
}

fn common_size<'i>(images: impl IntoIterator<Item = &'i DynamicImage>) -> (u32, u32) {
    images
        .into_iter()
        .map(DynamicImage::dimensions)
        .max_by_key(|&(width, height)| width * height)
        .unwrap_or((1, 1))
}

fn stretched<P: image::Pixel<Subpixel = u8> + 'static>(
    image: image::ImageBuffer<P, Vec<u8>>,
    (width, height): (u32, u32),
) -> image::ImageBuffer<P, Vec<u8>> {
    if image.dimensions() == (width, height) {
        return image;
    }
    imageops::resize(&image, width, height, imageops::FilterType::Triangle)
}

/// The opacity is the picture's alpha if that varies, and otherwise its brightness.
fn with_opacity(color: Option<DynamicImage>, opacity: &DynamicImage) -> RgbaImage {
    let size = common_size(color.iter().chain([opacity]));
    let channel = usize::from(has_transparency(opacity));
    let white = || RgbaImage::from_pixel(size.0, size.1, [255; 4].into());
    let mut color = stretched(color.map_or_else(white, DynamicImage::into_rgba8), size);
    let mask = stretched(opacity.to_luma_alpha8(), size);
    color.pixels_mut().zip(mask.pixels()).for_each(|(pixel, mask)| pixel[3] = mask[channel]);
    color
}

/// A cut-out has partial alpha only along its edges, next to texels that are solid or clear.
fn has_translucent_areas(image: &RgbaImage) -> bool {
    const EDGE: u32 = 3;
    let (right, bottom) = (image.width() - 1, image.height() - 1);
    let is_partial = |x: u32, y: u32| (16..240).contains(&image[(x.min(right), y.min(bottom))][3]);
    let is_inner = |&(x, y, _): &(u32, u32, _)| {
        let around =
            [(x, y), (x + EDGE, y), (x, y + EDGE), (x.saturating_sub(EDGE), y), (x, y.saturating_sub(EDGE))];
        around.into_iter().all(|(x, y)| is_partial(x, y))
    };
    image.enumerate_pixels().filter(is_inner).count() * 50
        > image.pixels().filter(|pixel| pixel[3] >= 16).count()
}

fn roughness_and_metallic(images: [Option<DynamicImage>; 2], is_gloss: bool) -> RgbImage {
    let size = common_size(images.iter().flatten());
    let [roughness, metallic]: [Option<GrayImage>; 2] =
        images.map(|image| Some(stretched(image?.into_luma8(), size)));
    RgbImage::from_fn(size.0, size.1, |x, y| {
        let roughness = roughness
            .as_ref()
            .map_or(255, |image| if is_gloss { !image[(x, y)][0] } else { image[(x, y)][0] });
        [255, roughness, metallic.as_ref().map_or(255, |image| image[(x, y)][0])].into()
    })
}
