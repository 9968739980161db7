//! Input assembly (§8.10-8.14), and the test shader's vertex function.

use rastrum::Topology;

use super::clip::ClipVertex;
use crate::support::{Call, RESTART};

/// Each primitive's vertices, in drawing order.
pub fn assemble(call: &Call) -> Vec<Vec<ClipVertex>> {
    let indices: Vec<u32> = match &call.indices {
        Some(indices) => indices[call.range.clone()].to_vec(),
        None => call.range.clone().map(|vertex| vertex as u32).collect(),
    };
    let joined: Vec<Vec<u32>> =
        indices.split(|&index| index == RESTART).flat_map(|run| join(call.topology, run)).collect();
    let mut primitives = Vec::new();
    for instance in call.instances.clone() {
        for corners in &joined {
            primitives.push(corners.iter().map(|&index| fetch(call, index, instance)).collect());
        }
    }
    primitives
}

fn join(topology: Topology, run: &[u32]) -> Vec<Vec<u32>> {
    match topology {
        Topology::PointList => run.chunks_exact(1).map(Vec::from).collect(),
        Topology::LineList => run.chunks_exact(2).map(Vec::from).collect(),
        Topology::TriangleList => run.chunks_exact(3).map(Vec::from).collect(),
        Topology::LineStrip => run.windows(2).map(Vec::from).collect(),
        Topology::TriangleStrip => {
            run.windows(3).enumerate().map(|(i, v)| vec![v[0], v[1 + i % 2], v[2 - i % 2]]).collect()
        }
        other => panic!("the reference does not model {other:?}"),
    }
}

fn fetch(call: &Call, index: u32, instance: u32) -> ClipVertex {
    let corner = call.vertices[(i64::from(index) + i64::from(call.base_vertex)) as usize];
    let position = (corner.position + call.shifts[instance as usize] * corner.position.w).as_dvec4();
    let color = corner.color.as_dvec4();
    ClipVertex { position, color, color_times_w: color * position.w, is_original: true }
}
