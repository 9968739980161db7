//! Compute shaders: ids, memory layout, workgroup memory, atomics and storage textures.

use rastrum::prelude::*;
use rastrum::wgsl::{self, Module};

fn dispatch(device: &Device, shader: rastrum::Result<wgsl::Shader<'_, wgsl::Compute>>, workgroups: [u32; 3]) {
    let mut pass = device.compute_pass();
    pass.dispatch(shader.unwrap(), workgroups).unwrap();
    pass.run().unwrap();
}

fn parse(text: &str) -> Module {
    Module::parse(text, "compute.wgsl").unwrap_or_else(|error| panic!("{error}"))
}

#[test]
fn threads_know_their_places() {
    let module = parse(
        "@group(0) @binding(0) var<storage, read_write> places: array<vec4u>;
        @compute @workgroup_size(3, 2, 2)
        fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) index: u32,
                @builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) count: vec3u, @builtin(local_invocation_id) own: vec3u) {
            let digits = vec3u(1, 10, 100);
            places[(id.z * 6 + id.y) * 15 + id.x] = vec4(index, dot(group, digits), dot(count, digits), dot(own, digits));
        }",
    );
    for device in crate::devices() {
        let mut places = vec![[0u32; 4]; 15 * 6 * 4];
        dispatch(
            &device,
            module.compute("main").unwrap().storage("places", RwBuffer::new(&mut places)),
            [5, 3, 2],
        );
        for (at, place) in (0..).zip(places) {
            let [x, y, z] = [at % 15, at / 15 % 6, at / 90];
            assert_eq!(
                place,
                [
                    x % 3 + y % 2 * 3 + z % 2 * 6,
                    x / 3 + y / 2 * 10 + z / 2 * 100,
                    235,
                    x % 3 + y % 2 * 10 + z % 2 * 100
                ]
            );
        }
    }
}

#[test]
fn structs_follow_wgsls_layout_and_padding_is_kept() {
    let module = parse(
        "struct Item { scale: f32, turn: mat3x3f, ends: array<vec3f, 2> }
        struct List { count: u32, items: array<Item> }
        @group(0) @binding(0) var<storage, read_write> list: List;
        @compute @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u) {
            var item = list.items[id.x];
            item.ends[id.x] = item.turn[2] * item.scale;
            list.items[id.x] = item;
            if id.x == 0 { list.count = arrayLength(&list.items); }
        }",
    );
    for device in crate::devices() {
        let mut words = Vec::from_iter((0..4 + 24 * 2).map(|at| at as f32));
        let mut expected = words.clone();
        expected[0] = f32::from_bits(2);
        expected[20..23].copy_from_slice(&[16.0 * 4.0, 17.0 * 4.0, 18.0 * 4.0]);
        expected[48..51].copy_from_slice(&[40.0 * 28.0, 41.0 * 28.0, 42.0 * 28.0]);
        dispatch(
            &device,
            module.compute("main").unwrap().storage("list", RwBuffer::new(&mut words)),
            [2, 1, 1],
        );
        assert_eq!(words, expected);
    }
}

#[test]
fn a_workgroup_shares_memory_across_barriers() {
    let text = "override SIZE: u32;
        @group(0) @binding(0) var<storage> numbers: array<u32>;
        @group(0) @binding(1) var<storage, read_write> sums: array<u32>;
        var<workgroup> partial: array<u32, SIZE>;
        var<workgroup> odd: atomic<u32>;
        var<workgroup> steps: u32;
        @compute @workgroup_size(SIZE) fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
            var sum = numbers[id.x];
            if sum % 2 == 1 { atomicAdd(&odd, 1); }
            if lane == 0 { steps = SIZE; }
            let end = workgroupUniformLoad(&steps);
            for (var stride = 1u; stride < end; stride *= 2) {
                partial[lane] = sum;
                workgroupBarrier();
                if lane >= stride { sum += partial[lane - stride]; }
                workgroupBarrier();
            }
            sums[id.x] = sum * 2000 + atomicLoad(&odd);
        }";
    for size in [7, 256, 1000] {
        let module = Module::parse_with_overrides(text, "scan.wgsl", &[("SIZE", size as f64)]).unwrap();
        let numbers = Vec::from_iter((0..size as u32 * 3).map(|at| at * at % 11));
        let expected = numbers.chunks(size).flat_map(|group| {
            let odd = group.iter().filter(|&number| number % 2 == 1).count() as u32;
            (1..=size).map(move |end| group[..end].iter().sum::<u32>() * 2000 + odd)
        });
        for device in crate::devices() {
            let mut sums = vec![0u32; numbers.len()];
            let shader = module.compute("main").unwrap().buffer("numbers", &numbers).unwrap();
            dispatch(&device, shader.storage("sums", RwBuffer::new(&mut sums)), [3, 1, 1]);
            assert_eq!(sums, Vec::from_iter(expected.clone()), "{size}");
        }
    }
}

#[test]
fn atomics_count_every_thread() {
    let module = parse(
        "struct Tally { signed: array<atomic<i32>, 4>, unsigned: array<atomic<u32>, 6> }
        @group(0) @binding(0) var<storage, read_write> tally: Tally;
        @compute @workgroup_size(50) fn main(@builtin(global_invocation_id) id: vec3u) {
            let number = i32(id.x) - 1000;
            atomicMin(&tally.signed[0], number);
            atomicMax(&tally.signed[1], number);
            atomicSub(&tally.signed[2], 2);
            atomicXor(&tally.signed[3], number * number);
            atomicMax(&tally.unsigned[0], u32(number));
            atomicOr(&tally.unsigned[1], id.x * 4);
            atomicAdd(&tally.unsigned[3], u32(atomicCompareExchangeWeak(&tally.unsigned[2], 0, 5).exchanged));
            atomicAdd(&tally.unsigned[5], atomicExchange(&tally.unsigned[4], 1));
        }",
    );
    let squares = (-1000..4000).fold(0, |all, number| all ^ (number * number));
    for device in crate::devices() {
        let mut tally = [0; 10];
        dispatch(
            &device,
            module.compute("main").unwrap().storage("tally", RwBuffer::new(&mut tally)),
            [100, 1, 1],
        );
        assert_eq!(tally, [-1000, 3999, -10_000, squares, -1, 0x7ffc, 5, 1, 1, 4999]);
    }
}

#[test]
fn storage_textures_are_written_read_and_then_sampled() {
    let module = parse(
        "@group(0) @binding(0) var picture: texture_storage_2d<rgba8unorm, write>;
        @group(0) @binding(1) var counts: texture_storage_2d_array<r32sint, read_write>;
        @group(0) @binding(2) var source: texture_2d<f32>;
        @group(0) @binding(3) var wrapping: sampler;
        @group(0) @binding(4) var<storage, read_write> seam: vec4f;
        @compute @workgroup_size(3, 2) fn paint(@builtin(global_invocation_id) id: vec3u) {
            textureStore(picture, id.xy, vec4(vec2f(id.xy) / vec2f(textureDimensions(picture) - 1), 0.2, 1));
            textureStore(counts, id.xy, 1, textureLoad(counts, id.xy, 0) - i32(id.x * textureNumLayers(counts)));
        }
        @compute @workgroup_size(1) fn look() { seam = textureSampleLevel(source, wrapping, vec2(0, 0.125), 0); }",
    );
    for device in crate::devices() {
        let mut picture = Texture::new(Format::Rgba8, [6, 4]).unwrap();
        let mut counts =
            Texture::from_colors(Format::R32Sint, Shape::array(6, 4, 2), &[Vec4::splat(3.0); 48]).unwrap();
        let shader = module
            .compute("paint")
            .unwrap()
            .storage_texture("picture", RwTexture::new(&mut picture, 0).unwrap());
        dispatch(
            &device,
            shader.unwrap().storage_texture("counts", RwTexture::new(&mut counts, 0).unwrap()),
            [2, 2, 1],
        );
        assert_eq!(picture.to_bytes().unwrap()[(6 + 2) * 4..][..4], [102, 85, 51, 255]);
        assert_eq!(
            Vec::from_iter(counts.to_colors().unwrap()[23..29].iter().map(|texel| texel.x)),
            [3.0, 3.0, 1.0, -1.0, -3.0, -5.0]
        );

        let mut seam = [Vec4::ZERO];
        let shader = module
            .compute("look")
            .unwrap()
            .texture("source", &picture)
            .unwrap()
            .storage("seam", RwBuffer::new(&mut seam));
        dispatch(
            &device,
            shader.unwrap().sampler("wrapping", Sampler::BILINEAR.with_address(AddressMode::Wrap)),
            [1; 3],
        );
        assert!(seam[0].abs_diff_eq(vec4(0.5, 0.0, 0.2, 1.0), 0.01), "{}", seam[0]);
    }
}
