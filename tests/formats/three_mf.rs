//! 3MF, and what slicers add to it.

use std::io::{Cursor, Write};

use rastrum::formats::FileFormat::ThreeMf;
use rastrum::formats::{Loader, Model, from_file_space};
use rastrum::glam::{DVec3, Vec4, vec2, vec4};

use crate::support::*;

const RED: Vec4 = vec4(1.0, 0.0, 0.0, 1.0);
const BLUE: Vec4 = vec4(0.0, 0.0, 1.0, 1.0);
const BUILD: &str = r#"<item objectid="1"/>"#;

pub fn archive(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in entries {
        writer.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

fn document(resources: &str, build: &str) -> String {
    format!(
        "<?xml version=\"1.0\"?>\n<model unit=\"millimeter\">\n<resources>{resources}</resources>\n<build>{build}</build></model>"
    )
}

/// The usual triangle, once with each of these attributes.
fn object(id: u32, triangles: &[&str]) -> String {
    let vertices = TRIANGLE.map(|[x, y, z]| format!(r#"<vertex x="{x}" y="{y}" z="{z}"/>"#)).concat();
    let triangles =
        String::from_iter(triangles.iter().map(|more| format!(r#"<triangle v1="0" v2="1" v3="2" {more}/>"#)));
    format!(
        r#"<object id="{id}"><mesh><vertices>{vertices}</vertices><triangles>{triangles}</triangles></mesh></object>"#
    )
}

fn assembly(id: u32, components: &[&str]) -> String {
    let components =
        String::from_iter(components.iter().map(|attributes| format!("<component {attributes}/>")));
    format!(r#"<object id="{id}"><components>{components}</components></object>"#)
}

pub fn package(root: &[u8], more: &[(&str, &[u8])]) -> Vec<u8> {
    archive(&[&[("3D/3dmodel.model", root)], more].concat())
}

fn colors(model: &Model) -> Vec<Vec4> {
    parts(model).iter().map(|part| part.material.surface().unwrap().color).collect()
}

/// With every kind of property.
pub fn colorful() -> String {
    let groups = r##"<basematerials id="2"><base name="red" displaycolor="#FF0000"/><base name="blue" displaycolor="#0000FF80"/></basematerials>
        <m:colorgroup id="3"><m:color color="#FF0000"/><m:color color="#0000FF"/></m:colorgroup>
        <m:texture2d id="4" path="/3D/T%20x.png"/>
        <m:texture2dgroup id="5" texid="4"><m:tex2coord u="0.25" v="1"/></m:texture2dgroup>
        <m:multiproperties id="6" pids="2 5"><m:multi pindices="1 0"/></m:multiproperties>"##;
    let triangles = [
        r#"pid="2" p1="1""#,
        r#"pid="3" p1="0" p2="1" p3="1""#,
        r#"pid="5" p1="0""#,
        r#"pid="6" p1="0""#,
        r#"paint_color="481""#,
    ];
    document(&format!("{groups}{}{}", object(7, &triangles), assembly(1, &[r#"objectid="7""#])), BUILD)
}

#[test]
fn it_reads_the_same_however_it_is_written() {
    let plain = document(&object(1, &[""]), BUILD);
    let written =
        [plain.replace("0.5", "0,5"), plain.replace('"', "'"), plain.replace("<vertex", "<core:vertex")];
    for bytes in as_saved(&plain).into_iter().chain(written.map(String::into_bytes)) {
        let model = Loader::default().load_bytes(&package(&bytes, &[]), None).unwrap();
        assert_eq!((triangles(&model), model.up()), (vec![TRIANGLE], from_file_space(DVec3::Z)));
    }
    let links = br#"<Relationships><Relationship Target="/My%20Part.model" Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/></Relationships>"#;
    assert_eq!(
        triangles(&load(ThreeMf, archive(&[("_rels/.rels", links), ("my part.model", plain.as_bytes())]))),
        [TRIANGLE]
    );
}

#[test]
fn components_items_and_units_place_the_mesh() {
    let resources =
        object(2, &[""]) + &assembly(1, &[r#"objectid="2" transform="0 1 0 -1 0 0 0 0 1 0 0 3""#]);
    let root = document(&resources, r#"<item objectid="1" transform="1 0 0 0 1 0 0 0 1 5 0 0"/>"#);
    let model = load(ThreeMf, package(root.replace("millimeter", "centimeter").as_bytes(), &[]));
    assert_eq!(triangles(&model), [[[50.0, 0.0, 30.0], [50.0, 20.0, 30.0], [40.0, 0.0, 35.0]]]);
}

#[test]
fn each_kind_of_property_colours_its_triangles() {
    let model = load(ThreeMf, package(colorful().as_bytes(), &[("3D/t x.png", &png([0, 255, 0]))]));
    let [base, corners, textured, layered, ..] = parts(&model)[..] else { panic!("{:?}", model.notices) };
    assert_eq!((&*base.material.name, colors(&model)[0]), ("blue", BLUE));
    assert_eq!(corners.mesh.colors(), [RED, BLUE, BLUE]);
    assert!(
        textured.material.surface().unwrap().color_map.is_some()
            && textured.mesh.uvs(0)[0] == vec2(0.25, 0.0)
    );
    assert_eq!((layered.material.passes.len(), layered.mesh.colors()[0]), (2, BLUE));
    assert_notice(
        &load(ThreeMf, package(colorful().as_bytes(), &[])),
        "is left out: it is not in the archive",
    );
    assert_notice(
        &load(ThreeMf, package(colorful().replace("p1=\"1\"", "p1=\"9\"").as_bytes(), &[])),
        "group 2 has no property 9",
    );
}

#[test]
fn bambu_studios_parts_have_their_filaments_and_modifiers_are_not_drawn() {
    let part = |id: u32| format!(r#"p:path="/3D/Objects/part.model" objectid="{id}""#);
    let root = document(&assembly(1, &[&part(1), &part(1), &part(1)]), BUILD);
    let settings = br#"<config><object id="1"><metadata key="name" value="A &amp; B"/><metadata key="extruder" value="2"/>
        <part id="1" subtype="normal_part"/><part id="1" subtype="modifier_part"/>
        <part id="1" subtype="normal_part"><metadata key="extruder" value="1"/></part></object></config>"#;
    let mesh = document(&object(1, &[""]), "");
    let more = [
        ("3D/Objects/part.model", mesh.as_bytes()),
        ("Metadata/model_settings.config", settings),
        ("Metadata/project_settings.config", br##"{"filament_colour": ["#FF0000", "#0000FF"]}"##),
    ];
    let model = load(ThreeMf, package(root.as_bytes(), &more));
    assert_eq!((colors(&model), model.scene.find("A & B").is_some()), (vec![BLUE, RED], true));
}

#[test]
fn prusaslicers_volumes_and_paint_have_their_filaments() {
    let root = document(&object(1, &["", "", r#"slic3rpe:mmu_segmentation="481""#]), BUILD);
    let settings = br#"<config><object id="1"><volume firstid="0" lastid="0"><metadata key="extruder" value="2"/></volume>
        <volume firstid="1" lastid="1"><metadata key="volume_type" value="SupportBlocker"/></volume></object></config>"#;
    let project = b"; extruder_colour = ;#0000FF\n; filament_colour = #FF0000;#00FF00\n";
    let model = load(
        ThreeMf,
        package(
            root.as_bytes(),
            &[("Metadata/Slic3r_PE_model.config", settings), ("Metadata/Slic3r_PE.config", project)],
        ),
    );
    // The painted triangle is split at the middle of its second side, and the half at its first side is red.
    assert_eq!((colors(&model), areas(&model)), (vec![BLUE, RED], vec![1.0, 0.5, 0.5]));
    assert_eq!(triangles(&model)[2], [TRIANGLE[0], TRIANGLE[1], [1.0, 0.5, 0.25]]);
}

#[test]
fn faults_are_named() {
    let plain = document(&object(1, &[""]), BUILD);
    let doubling = (1..40).map(|id| assembly(id, &[&*format!(r#"objectid="{}""#, id + 1); 2]));
    for (root, words) in [
        (plain.replace("v3=\"2\"", "v3=\"3\""), "line 3: there is no vertex 3"),
        (plain.replace("x=\"2\"", ""), "x is missing"),
        (plain.replace("millimeter", "furlong"), "\"furlong\" is not a unit"),
        (plain.replace("objectid=\"1\"", "objectid=\"2\""), "there is no object 2"),
        (
            plain.replace("<model", "<model xmlns:s=\"http://example.com/secure\" requiredextensions=\"s\""),
            "requires the extension",
        ),
        (plain.replace("</model>", ""), "cut short"),
        (document(&assembly(1, &[r#"objectid="1""#]), BUILD), "object 1 is a component of itself"),
        (document(&(String::from_iter(doubling) + &object(40, &[""])), BUILD), "nodes is over the limit"),
    ] {
        assert_refused(ThreeMf, package(root.as_bytes(), &[]), words);
    }
    assert_refused(ThreeMf, &package(plain.as_bytes(), &[])[..100], "cut short");
    let mut loader = Loader::default();
    loader.limits.bytes = 1 << 20;
    assert_says(loader.load_bytes(&package(&[b' '; 2 << 20], &[]), None), "over the limit");
}
