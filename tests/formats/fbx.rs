//! FBX, as text.

use base64::Engine;
use rastrum::formats::FileFormat::Fbx;
use rastrum::formats::Loader;
use rastrum::glam::{vec2, vec4};

use crate::support::*;

/// The usual triangle in metres, as mesh 1 of node 2 with material 3, and some more objects and connections.
pub fn file(objects: &str, connections: &str) -> String {
    format!(
        r#"; FBX 7.4.0 project file
FBXHeaderExtension: {{ FBXVersion: 7400 }}
GlobalSettings: {{ Properties70: {{
    P: "UpAxis", "int", "Integer", "", 1
    P: "FrontAxis", "int", "Integer", "", 2
    P: "CoordAxis", "int", "Integer", "", 0
    P: "UnitScaleFactor", "double", "Number", "", 100
}} }}
Objects: {{
    Geometry: 1, "Geometry::", "Mesh" {{
        Vertices: *9 {{ a: 0,0,0,2,0,0,0,1,0.5 }}
        PolygonVertexIndex: *3 {{ a: 0,1,-3 }}
        LayerElementUV: 0 {{
            MappingInformationType: "ByPolygonVertex"
            ReferenceInformationType: "Direct"
            UV: *6 {{ a: 0.25,1,1,0,0,1 }}
        }}
    }}
    Model: 2, "Model::sail", "Mesh" {{ Properties70: {{
    }} }}
    Material: 3, "Material::paint", "" {{
        ShadingModel: "phong"
        Properties70: {{
            P: "DiffuseColor", "Color", "", "A", 1,0.5,0
            P: "TransparentColor", "Color", "", "A", 1,1,1
            P: "TransparencyFactor", "Number", "", "A", 0.25
        }}
    }}
    {objects}
}}
Connections: {{
    C: "OO", 2, 0
    C: "OO", 1, 2
    C: "OO", 3, 2
    {connections}
}}
"#
    )
}

fn textured(name: &str, content: &[u8]) -> String {
    let content = base64::engine::general_purpose::STANDARD.encode(content);
    let objects = format!(
        r#"Texture: 4, "Texture::", "" {{ RelativeFilename: "{name}" }}
        Video: 5, "Video::", "Clip" {{
            RelativeFilename: "{name}"
            Content: , "{content}"
        }}"#
    );
    file(&objects, "C: \"OP\", 4, 3, \"DiffuseColor\"\nC: \"OO\", 5, 4")
}

/// Over the second from 1 to 2, a bone lifts the second vertex by 4, and a shape moves the third by 3 along z.
pub fn moving() -> String {
    let curve = |id: u32, end: u32| {
        format!(
            "AnimationCurve: {id}, \"AnimCurve::\", \"\" {{
            KeyTime: *2 {{ a: 46186158000,92372316000 }}
            KeyValueFloat: *2 {{ a: 0,{end} }}
            KeyAttrFlags: *1 {{ a: 4 }}
            KeyAttrDataFloat: *4 {{ a: 0,0,0,0 }}
            KeyAttrRefCount: *1 {{ a: 2 }}
        }}\n"
        )
    };
    let objects = r#"Model: 4, "Model::bone", "LimbNode" { }
        Deformer: 5, "Deformer::", "Skin" { }
        Deformer: 6, "SubDeformer::", "Cluster" {
            Indexes: *1 { a: 1 }
            Weights: *1 { a: 1 }
            Transform: *16 { a: 1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1 }
            TransformLink: *16 { a: 1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1 }
        }
        Deformer: 7, "Deformer::", "BlendShape" { }
        Deformer: 8, "SubDeformer::", "BlendShapeChannel" { FullWeights: *1 { a: 100 } }
        Geometry: 9, "Geometry::", "Shape" {
            Indexes: *1 { a: 2 }
            Vertices: *3 { a: 0,0,3 }
        }
        AnimationStack: 10, "AnimStack::wave", "" { Properties70: {
            P: "LocalStart", "KTime", "Time", "", 46186158000
            P: "LocalStop", "KTime", "Time", "", 92372316000
        } }
        AnimationLayer: 11, "AnimLayer::", "" { }
        AnimationCurveNode: 12, "AnimCurveNode::T", "" { }
        AnimationCurveNode: 13, "AnimCurveNode::DeformPercent", "" { }
        "#;
    let links = [(4, 0), (5, 1), (6, 5), (4, 6), (7, 1), (8, 7), (9, 8), (11, 10), (12, 11), (13, 11)];
    let properties =
        [(12, 4, "Lcl Translation"), (14, 12, "d|Y"), (13, 8, "DeformPercent"), (15, 13, "d|DeformPercent")];
    let links = links.map(|(from, to)| format!("C: \"OO\", {from}, {to}\n")).concat();
    let properties =
        properties.map(|(from, to, name)| format!("C: \"OP\", {from}, {to}, \"{name}\"\n")).concat();
    file(&[objects, &curve(14, 4), &curve(15, 100)].concat(), &(links + &properties))
}

#[test]
fn a_mesh_has_its_name_coordinates_and_material() {
    let model = Loader::default().load_bytes(file("", "").as_bytes(), None).unwrap();
    assert_eq!((triangles(&model), model.scene.find("sail").is_some()), (vec![TRIANGLE], true));
    assert_eq!(
        (surface(&model).color, parts(&model)[0].mesh.uvs(0)[0]),
        (vec4(1.0, 0.5, 0.0, 0.75), vec2(0.25, 0.0))
    );
}

#[test]
fn centimetres_with_z_up_become_metres_with_y_up() {
    let text = file("", "")
        .replace("\"\", 100", "\"\", 1")
        .replace("\"UpAxis\", \"int\", \"Integer\", \"\", 1", "\"UpAxis\", \"int\", \"Integer\", \"\", 2");
    let text = text.replace(
        "\"FrontAxis\", \"int\", \"Integer\", \"\", 2",
        "\"FrontAxis\", \"int\", \"Integer\", \"\", 1\nP: \"FrontAxisSign\", \"int\", \"Integer\", \"\", -1",
    );
    assert_eq!(triangles(&load(Fbx, text)), [[[0.0; 3], [0.02, 0.0, 0.0], [0.0, 0.005, -0.01]]]);
}

#[test]
fn a_texture_is_embedded_or_found_by_the_path_rules() {
    let has_map = |model| surface(&model).color_map.is_some();
    assert!(has_map(load(Fbx, textured("gone.png", &png([9; 3])))));
    let folder = |name| {
        Folder::new()
            .with("in/m.fbx", textured(name, &[]))
            .with("in/t.png", png([9; 3]))
            .with("far.png", png([9; 3]))
    };
    assert!(has_map(folder("C:\\maps\\t.png").load("in/m.fbx").unwrap()));
    assert_notice(&folder("..\\far.png").load("in/m.fbx").unwrap(), "not within the model's folder");
}

#[test]
fn bones_and_blend_shapes_follow_the_animation() {
    let mut model = load(Fbx, moving());
    assert_eq!((&*model.animations[0].name, model.animations[0].duration()), ("wave", 1.0));
    assert_eq!(extent(&model), [[0.0; 3], [2.0, 1.0, 0.5]]);
    model.animations[0].apply(&mut model.scene, 0.5);
    assert_eq!(extent(&model), [[0.0; 3], [2.0, 2.0, 2.0]]);
}

#[test]
fn faults_and_limits_are_named() {
    assert_refused(Fbx, file("", "").replace("0,1,-3", "0,1,-9"), "not a sound FBX file");
    assert_refused(Fbx, b"Kaydara FBX Binary  \0\x1a\0\xe8\x1c\0\0\x40\x01", "cut short");
    let mut loader = Loader::default();
    loader.limits.bytes = 1000;
    assert_says(loader.load_bytes(moving().as_bytes(), None), "limit of 1000 bytes");
}
