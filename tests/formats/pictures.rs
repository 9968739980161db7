//! Picture files, as textures and environments.

use rastrum::Format;
use rastrum::formats::TextureCache;

use crate::mtl::painted;
use crate::support::*;

fn with_map(name: &str, bytes: impl AsRef<[u8]>) -> rastrum::formats::Model {
    let folder = Folder::new().with("m.obj", painted("m.mtl")).with(name, bytes);
    folder.with("m.mtl", format!("newmtl paint #1\nmap_Kd {name}")).load("m.obj").unwrap()
}

#[test]
fn a_tiff_is_a_map() {
    let model = with_map("t.tif", picture(image::ImageFormat::Tiff, 2, [1, 2, 3]));
    assert_eq!(surface(&model).color_map.as_ref().unwrap().texture.to_bytes().unwrap()[..4], [1, 2, 3, 255]);
}

#[test]
fn a_damaged_map_costs_only_itself() {
    for length in [0, 20, 45] {
        let model = with_map("t.png", &png([0; 3])[..length]);
        assert_notice(&model, "the texture \"t.png\" is left out");
        assert_eq!((triangles(&model), surface(&model).color_map.is_none()), (vec![TRIANGLE], true));
    }
    assert_notice(&Gltf::textured("data:;base64,@@").load(), "\"images[0]\" is left out: its base64 data");
}

#[test]
fn a_map_that_is_too_wide_is_scaled_down() {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image::GrayImage::from_pixel(20_000, 2, [77].into())
        .write_to(&mut bytes, image::ImageFormat::Png)
        .unwrap();
    let model = with_map("t.png", bytes.into_inner());
    let texture = &surface(&model).color_map.as_ref().unwrap().texture;
    assert_eq!((texture.width(), texture.height(), texture.to_bytes().unwrap()[0]), (10_000, 2, 77));
    assert_notice(&model, "scaled down from 20000x2");
}

fn reds(name: &str, bytes: Vec<u8>) -> (u32, Vec<f32>) {
    let folder = Folder::new().with(name, bytes);
    let texture = TextureCache::new().load_as(folder.path(name), Format::Rgba32Float).unwrap();
    (texture.width(), texture.to_colors().unwrap().iter().map(|color| color.x).collect())
}

#[test]
fn a_radiance_picture_is_upright_in_any_order_of_scanlines() {
    for (resolution, order) in [
        ("-Y 2 +X 3", [1, 2, 3, 4, 5, 6]),
        ("+Y 2 +X 3", [4, 5, 6, 1, 2, 3]),
        ("-Y 2 -X 3", [3, 2, 1, 6, 5, 4]),
        ("+Y 2 -X 3", [6, 5, 4, 3, 2, 1]),
        ("+X 3 -Y 2", [1, 4, 2, 5, 3, 6]),
        ("-X 3 -Y 2", [3, 6, 2, 5, 1, 4]),
        ("+X 3 +Y 2", [4, 1, 5, 2, 6, 3]),
        ("-X 3 +Y 2", [6, 3, 5, 2, 4, 1]),
    ] {
        let header = format!("#?RGBE\nFORMAT=32-bit_rle_rgbe\n\n{resolution}\n");
        let bytes = [header.as_bytes(), order.map(|red| [red, 0, 0, 136]).as_flattened()].concat();
        assert_eq!(reds("sky.hdr", bytes), (3, vec![1.0, 2.0, 3.0, 4.0, 5.0, 6.0]), "{resolution}");
    }
}

#[test]
fn an_exr_keeps_its_brightness() {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image::Rgb32FImage::from_pixel(2, 1, [40.0; 3].into())
        .write_to(&mut bytes, image::ImageFormat::OpenExr)
        .unwrap();
    assert_eq!(reds("sky.exr", bytes.into_inner()), (2, vec![40.0; 2]));
}
