//! Limits, lack of memory, and interrupts.
#![cfg(target_os = "linux")]

use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::support::*;

/// Runs the command with this many MiB for its data.
fn within(desk: &Desk, mebibytes: u32, line: &str) -> Outcome {
    desk.shell(&format!("ulimit -d {}; exec rastrum {line}", mebibytes << 10))
}

/// The slider, with this many vertices that take no room in the file.
fn with_vertices(count: u32) -> Value {
    let mut model = slider();
    model["accessors"][0] = json!({ "componentType": 5126, "type": "VEC3", "count": count });
    model
}

#[test]
fn a_model_that_runs_out_of_memory_is_named_and_the_batch_goes_on() {
    let desk = Desk::new();
    let mut model = with_vertices(9_000_000);
    model["meshes"][0]["primitives"][0]["targets"] = json!([{ "POSITION": 0 }]);
    model["meshes"][0]["weights"] = json!([1]);
    model["nodes"] = json!(vec![json!({ "mesh": 0 }); 8]);
    desk.write("big.gltf", model.to_string());
    let outcome = within(
        &desk,
        600,
        "render big.gltf brick.obj --size 8 --threads 2 --camera-json out/{name}.json -o out/",
    );
    outcome.assert(1, "big.gltf: there is not enough memory");
    assert_eq!(desk.list("out"), ["brick.json", "brick.png"]);
}

#[test]
fn a_use_of_a_morphed_mesh_does_not_copy_its_targets() {
    let (desk, mut model) = (Desk::new(), with_vertices(3000));
    model["meshes"][0]["primitives"][0]["targets"] = json!(vec![json!({ "POSITION": 0 }); 300]);
    model["meshes"][0]["weights"] = json!([1]);
    model["nodes"] = json!(vec![json!({ "mesh": 0 }); 300]);
    desk.write("m.gltf", model.to_string());
    within(&desk, 400, "render m.gltf --size 8 --threads 2 -o out.png").assert(0, "");
    desk.render("m.gltf --max-bytes 15MB").assert(1, "its skinned and morphed meshes");
}

#[test]
fn a_depth_map_takes_little_memory() {
    within(&Desk::new(), 300, "render brick.obj --size 3000 --msaa 1 --threads 2 -o a.jpg --depth d.npy")
        .assert_quiet();
}

#[test]
fn the_command_line_lowers_the_limits() {
    let desk = Desk::new();
    for (option, words) in
        [("--max-primitives 11", "12 triangles"), ("--max-nodes 0", "objects"), ("--max-bytes 100", "bytes")]
    {
        desk.render(&format!("brick.obj {option}")).assert(1, words);
    }
    assert!(include_str!("../../assets/rastrum.thumbnailer").contains("--max-bytes"));
}

#[test]
fn an_interrupt_leaves_no_temporary_file() {
    let desk = Desk::new();
    let line = "render brick.obj --size 1200 --msaa 1 --shading unlit --turntable 1000 -o out/a.png --normals out/n.npy";
    for signal in ["-INT", "-TERM"] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_rastrum"));
        let mut child =
            command.args(line.split(' ')).current_dir(desk.path("")).stdout(Stdio::null()).spawn().unwrap();
        // A shell that waits for its cue is quick enough to catch a file half written.
        let mut killer = Command::new("sh");
        killer.args(["-c", &format!("read cue; kill {signal} {}", child.id())]);
        let mut killer = killer.stdin(Stdio::piped()).spawn().unwrap();
        while !desk.list("out").iter().any(|name| name.starts_with('.')) {
            assert!(child.try_wait().unwrap().is_none());
        }
        assert!(killer.wait().unwrap().success() && child.wait().unwrap().code().is_none());
        assert_eq!(desk.list("out").into_iter().find(|name| name.starts_with('.')), None);
    }
}

#[test]
fn what_a_killed_process_left_is_cleared() {
    let desk = Desk::new();
    desk.write(&format!("out/.rastrum-{:08x}", crc32fast::hash(b"brick.png")), "half");
    desk.render("brick.obj -o out/").assert_quiet();
    assert_eq!(desk.list("out"), ["brick.png"]);
}

#[test]
fn a_folder_that_cannot_be_listed_is_named_and_the_batch_goes_on() {
    let desk = Desk::new();
    desk.write("in/a.obj", brick(1.0, 0.0));
    // Even root cannot open a path that is too long.
    let script =
        "cd in; mkdir far; for _ in $(seq 20); do mkdir new; mv far new/$(printf %0250d 0); mv new far; done";
    desk.shell(script).assert_quiet();
    desk.render("in -o out/").assert(1, "error: in/far/000");
    assert_eq!(desk.list("out"), ["a.png"]);
}

#[test]
fn the_manuals_recipe_for_gnu_parallel_gives_each_model_its_own_picture() {
    let (desk, manual) = (Desk::new(), include_str!("../../docs/command-line.md"));
    let recipe = manual.lines().find_map(|line| line.split_once("--joblog jobs.log ")).unwrap().1;
    desk.write("models/a.obj", brick(1.0, 0.0));
    desk.write("models/a.off", "OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2");
    for path in ["models/a.obj", "models/a.off"] {
        desk.shell(&(recipe.replace("{}", path).replace("{.}", "models/a") + " --size 8")).assert_quiet();
    }
    assert_eq!(desk.list("out/models").len(), 2);
}

#[test]
fn a_model_that_takes_too_long_is_named_and_the_batch_goes_on() {
    let (desk, mut layers) =
        (Desk::new(), String::from("mtllib glass.mtl\nusemtl glass\nv 0 0 0\nv 1 0 0\nv 0 1 0\n"));
    layers += &"f 1 2 3\n".repeat(500_000);
    desk.write("slow/glass.mtl", "newmtl glass\nd 0.5\n");
    desk.write("slow/a.obj", layers);
    desk.write("slow/b.obj", brick(1.0, 0.0));
    let outcome = desk.run("render slow -o out/ --timeout 3");
    outcome.assert(1, "a.obj");
    outcome.assert(1, "time");
    assert_eq!(desk.list("out"), ["b.png"]);
}
