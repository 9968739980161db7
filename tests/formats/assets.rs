//! Which files a model may read, and what is not a model at all.

use rastrum::formats::{FileFormat, Loader};

use crate::mtl::painted;
use crate::support::*;
use crate::{obj, ply, stl};

/// A model in `in`, whose buffer has this URI, with a copy of that buffer outside.
fn beside_a_secret(uri: impl Fn(&Folder) -> String) -> Folder {
    let (file, folder) = (Gltf::triangle(), Folder::new());
    let text = file.text_with(&uri(&folder));
    folder.with("in/m.gltf", text).with("in-other/data.bin", &file.buffer)
}

#[test]
fn a_buffer_outside_the_folder_needs_an_asset_root() {
    let uris: [fn(&Folder) -> String; 4] = [
        |_| "../in-other/data.bin".into(),
        |_| "..\\in-other\\data.bin".into(),
        |_| "%2e%2e%2fin-other/data.bin".into(),
        |folder| folder.path("in-other/data.bin").display().to_string(),
    ];
    for uri in uris {
        let folder = beside_a_secret(uri);
        assert_says(folder.load("in/m.gltf"), "not within the model's folder");
        let loader = Loader { asset_root: Some(folder.path("")), ..Loader::default() };
        assert_eq!(triangles(&loader.load(folder.path("in/m.gltf")).unwrap()), [TRIANGLE]);
    }
}

#[test]
fn a_url_is_refused() {
    let folder = beside_a_secret(|folder| format!("file://{}", folder.path("in-other/data.bin").display()));
    assert_says(folder.load("in/m.gltf"), "is a URL");
}

#[cfg(unix)]
#[test]
fn a_link_does_not_lead_outside() {
    let folder = beside_a_secret(|_| "link.bin".into());
    std::os::unix::fs::symlink(folder.path("in-other/data.bin"), folder.path("in/link.bin")).unwrap();
    assert_says(folder.load("in/m.gltf"), "not within the model's folder");
}

#[test]
fn only_regular_files_are_read() {
    let folder = beside_a_secret(|_| "sub.bin".into()).with("in/sub.bin/file", "");
    assert_says(folder.load("in/m.gltf"), "not a regular file");
    assert_says(folder.load("in"), "it is a folder");
}

#[test]
fn an_asset_root_must_be_a_folder() {
    let folder = Folder::new().with("m.stl", stl::TEXT);
    let loader = Loader { asset_root: Some(folder.path("gone")), ..Loader::default() };
    assert_says(loader.load(folder.path("m.stl")), "the folder");
}

#[test]
fn bytes_have_no_folder() {
    assert_refused(FileFormat::Gltf, Gltf::triangle().text_with("data.bin"), "has no folder");
}

#[test]
fn names_are_found_escaped_or_not() {
    let file = Gltf::triangle();
    for (uri, name) in [("a%20b.bin", "a b.bin"), ("a b.bin", "a b.bin"), ("a%20b.bin", "a%20b.bin")] {
        let folder = Folder::new().with("m.gltf", file.text_with(uri)).with(name, &file.buffer);
        assert_eq!(triangles(&folder.load("m.gltf").unwrap()), [TRIANGLE], "{uri}");
    }
}

#[test]
fn an_authors_texture_path_is_looked_up_beside_the_model() {
    for (name, stored) in [
        ("Maps\\T.PNG", "in/maps/t.png"),
        ("C:\\Users\\ada\\maps\\t.png", "in/maps/t.png"),
        ("/home/ada/t.png", "in/t.png"),
        ("../t.png", "in/t.png"),
    ] {
        let folder = Folder::new()
            .with("in/m.obj", painted("m.mtl"))
            .with("in/m.mtl", format!("newmtl paint #1\nmap_Kd {name}"))
            .with("t.png", png([1; 3]))
            .with(stored, png([2; 3]));
        let model = folder.load("in/m.obj").unwrap();
        assert_eq!(surface(&model).color_map.as_ref().unwrap().texture.to_bytes().unwrap()[0], 2, "{name}");
    }
}

#[test]
fn a_texture_outside_the_folder_is_left_out() {
    let folder = Folder::new().with("in/m.glb", Gltf::textured("../t.png").glb()).with("t.png", png([1; 3]));
    let model = folder.load("in/m.glb").unwrap();
    assert!(surface(&model).color_map.is_none());
    assert_notice(&model, "not within the model's folder");
}

#[test]
fn the_content_tells_the_format() {
    let file = Gltf::triangle();
    for (bytes, format) in [
        (file.glb(), FileFormat::Gltf),
        (file.text_with(&Gltf::data_uri(&file.buffer)).into(), FileFormat::Gltf),
        (format!("{}f 1 2 3", obj::VERTICES).into(), FileFormat::Obj),
        (stl::TEXT.into(), FileFormat::Stl),
        (stl::binary("", 1, 1), FileFormat::Stl),
        (ply::plain().into(), FileFormat::Ply),
    ] {
        let model = Loader::default().load_bytes(&bytes, None).unwrap();
        assert_eq!((model.format, triangles(&model)), (Some(format), vec![TRIANGLE]));
    }
}

#[test]
fn a_failed_download_is_called_what_it_is() {
    for format in [FileFormat::Gltf, FileFormat::Obj, FileFormat::Stl, FileFormat::Ply] {
        assert_refused(format, " \n", "empty");
        assert_refused(format, "\n<!DOCTYPE html>\n<html>", "web page");
        assert_refused(format, "version https://git-lfs.github.com/spec/v1\n", "Git LFS");
        assert_refused(format, "PK\x03\x04", "archive");
    }
}
