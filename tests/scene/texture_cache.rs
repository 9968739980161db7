use std::sync::Arc;

use rastrum::Format;
use rastrum::formats::TextureCache;

#[test]
fn a_file_is_decoded_once_for_each_format_until_it_is_trimmed() {
    let (folder, mut cache) = (tempfile::tempdir().unwrap(), TextureCache::new());
    let path = folder.path().join("a.png");
    assert!(cache.load(&path).unwrap_err().to_string().contains("a.png"));
    image::RgbaImage::new(4, 2).save(&path).unwrap();
    let held = cache.load(&path).unwrap();
    assert_eq!((held.width(), held.format(), held.level_count()), (4, Format::Rgba8Srgb, 3));
    assert_eq!(cache.load_as(&path, Format::Rgba8).unwrap().format(), Format::Rgba8);

    image::RgbaImage::new(8, 2).save(&path).unwrap();
    cache.trim();
    assert!(Arc::ptr_eq(&held, &cache.load(folder.path().join("./a.png")).unwrap()));
    assert_eq!(cache.load_as(&path, Format::Rgba8).unwrap().width(), 8);
}

#[test]
fn an_hdr_file_keeps_its_brightness() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("grey.hdr");
    image::Rgb32FImage::from_pixel(2, 2, [0.5, 0.125, 4.0].into()).save(&path).unwrap();
    let color = TextureCache::new().load(&path).unwrap().to_colors().unwrap()[0];
    assert!(color.abs_diff_eq([0.5, 0.125, 1.0, 1.0].into(), 0.005), "{color}");
}
