//! Culling agrees with the view-space formula: a front face's normal points against the view vector.

use proptest::prelude::*;
use rastrum::prelude::*;

use crate::support::{Call, Scene, Varying, check};

#[test]
fn culling_follows_the_normal() {
    // Left-handed view space, with some corners behind the eye.
    let corner = || (-2.0..2.0f32, -2.0..2.0f32, -1.0..5.0f32).prop_map(Vec3::from);
    let triangles = [corner(), corner(), corner()].prop_filter("edge on", |&[a, b, c]| {
        (b - a).cross(c - a).normalize().dot(a.normalize()).abs() > 0.05
    });
    let device = Device::new();
    check(200, triangles, |&corners @ [a, b, c]| {
        let faces_the_eye = (b - a).cross(c - a).dot(a) < 0.0;
        let positions = corners.map(|eye| vec4(eye.x, eye.y, eye.z - 0.1, eye.z));
        for front_counter_clockwise in [false, true] {
            let draw = |mode| {
                let mut call = Call::triangles(&positions, Vec4::ONE);
                call.paint.varying = Varying::SystemValues;
                call.state = call.state.with_cull(mode);
                call.state.rasterizer.front_counter_clockwise = front_counter_clockwise;
                Scene::new([37, 29], 1, vec![call]).render_on(&device)
            };
            let (whole, is_front) = (draw(CullMode::None), faces_the_eye != front_counter_clockwise);
            let (keeping, culling) =
                if is_front { (CullMode::Back, CullMode::Front) } else { (CullMode::Front, CullMode::Back) };
            draw(keeping).same_bits(&whole)?;
            assert_eq!(draw(culling).lit(), []);
            assert!(whole.lit().iter().all(|&(x, y)| whole.pixel(x, y)[0].color.z == f64::from(is_front)));
        }
        Ok(())
    });
}

#[test]
fn a_triangle_without_area_faces_back() {
    let positions = [-0.5, 0.0, 0.5].map(|x| vec4(x, 0.125, 0.5, 1.0));
    for front_counter_clockwise in [false, true] {
        let lit = |mode| {
            let mut call = Call::triangles(&positions, Vec4::ONE);
            call.state = call.state.with_cull(mode).with_fill(FillMode::Wireframe);
            call.state.rasterizer.front_counter_clockwise = front_counter_clockwise;
            Scene::new([8, 8], 1, vec![call]).render().lit().len()
        };
        assert_eq!([CullMode::None, CullMode::Front, CullMode::Back].map(lit), [4, 4, 0]);
    }
}
