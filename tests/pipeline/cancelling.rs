//! A pass that would never end, and its token.

use std::time::Duration;

use rastrum::Error;
use rastrum::prelude::*;

use crate::support::WHOLE_SCREEN;

#[derive(Clone, Copy)]
enum Endless {
    InVertex,
    InPixel,
    Nowhere,
}

shader!(
    fn spin<L: Lanes>(stage: &Stage<L>, goes_on: bool) -> Float<L> {
        repeat!(stage, Float::splat(0.0), |sum| sum.ge(0.0) & goes_on, { sum.sin().abs() })
    }

    impl Shader for Endless {
        type Varyings<L: Lanes> = ();

        fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> (Float4<L>, ()) {
            (vertex.read(WHOLE_SCREEN) + spin(vertex, matches!(self, Self::InVertex)), ())
        }

        fn pixel<L: Lanes>(&self, pixel: &Pixel<L>, (): ()) -> Float4<L> {
            Float4::splat(spin(pixel, matches!(self, Self::InPixel)) + 1.0)
        }
    }
);

fn draw(device: &Device, shader: Endless, token: &CancelToken) -> rastrum::Result<Vec<u8>> {
    let mut target = Texture::new(Format::R8, (300, 200))?;
    let mut pass = device.pass(Attachments::new().color(&mut target, Load::Keep))?;
    pass.cancel_with(token);
    pass.draw(shader, Draw::vertices(0..3))?;
    pass.run().and_then(|()| target.to_bytes())
}

#[test]
fn a_deadline_ends_a_loop_and_leaves_the_device_sound() {
    let device = Device::new();
    for shader in [Endless::InVertex, Endless::InPixel] {
        assert_eq!(
            draw(&device, shader, &CancelToken::after(Duration::from_millis(30))),
            Err(Error::TimedOut)
        );
    }
    assert_eq!(draw(&device, Endless::Nowhere, &CancelToken::new()), Ok(vec![255; 300 * 200]));
}

#[test]
fn another_thread_cancels() {
    let token = CancelToken::new();
    std::thread::scope(|scope| {
        let drawing = scope.spawn(|| draw(&Device::new(), Endless::InPixel, &token));
        std::thread::sleep(Duration::from_millis(30));
        token.cancel();
        assert_eq!(drawing.join().unwrap(), Err(Error::Cancelled));
    });
}
