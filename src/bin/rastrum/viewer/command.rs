//! The `render` command that draws what the viewer shows.

use std::path::Path;

use rastrum::formats::{controls_terminal, from_file_space};
use rastrum::glam::DVec3;
use rastrum::scene::Projection;

use super::Viewer;
use super::keys::name_of;
use crate::studio::StudioArgs;

/// Text as one word for a POSIX shell. Control characters are spelled out, so none reaches the terminal.
fn quoted(text: &str) -> String {
    if !text.is_empty() && text.chars().all(|letter| letter.is_alphanumeric() || "_-+=.,/:".contains(letter))
    {
        return text.into();
    }
    let spell = |letter: char| match letter {
        '\'' => r"'\''".into(),
        _ if controls_terminal(letter) => {
            letter.to_string().bytes().map(|byte| format!(r"'$'\x{byte:02x}''")).collect()
        }
        _ => letter.to_string(),
    };
    format!("'{}'", text.chars().map(spell).collect::<String>())
}

fn path(path: &Path) -> String {
    let text = path.to_string_lossy();
    if text.starts_with('-') { format!("./{text}") } else { text.into() }
}

fn point(point: DVec3) -> String {
    from_file_space(point).to_array().map(|number| number.to_string()).join(",")
}

impl Viewer {
    pub(super) fn render_command(&self) -> String {
        let (StudioArgs { camera, look, load, .. }, rig) = (&self.studio.options, self.steering.rig);
        let is_free = self.steering.file_camera.is_none();
        let axis = from_file_space(rig.orbit.up);
        let up = format!(
            "{}{}",
            if axis.min_element() < 0.0 { "-" } else { "" },
            ["x", "y", "z"][axis.abs().max_position()]
        );
        let is_orthographic = is_free && !matches!(rig.camera.projection, Projection::Perspective { .. });
        // Straight above, a position would leave the picture's turn open.
        let mut orbit = rig.orbit;
        orbit.elevation = orbit.elevation.clamp(-1.570_795, 1.570_795);
        if is_orthographic {
            // Its height is given as an angle at the target, which has to stay under 180 degrees.
            orbit.distance = orbit.distance.max(rig.half_height());
        }
        let fov = 2.0 * libm::atan(rig.half_height() / orbit.distance).to_degrees();
        let unless = |default: &str, value: String| Some(value).filter(|value| value != default);
        let options = [
            ("size", Some(format!("{}x{}", look.size[0], look.size[1]))),
            ("camera", self.steering.file_camera.map(|index| index.to_string())),
            ("zoom", unless("1", camera.zoom.to_string()).filter(|_| !is_free)),
            ("position", is_free.then(|| point(orbit.view(rig.camera).world_from_view.translation))),
            ("target", is_free.then(|| point(orbit.target))),
            ("fov", is_free.then(|| (fov as f32).to_string())),
            ("up", Some(up)),
            ("animation", camera.animation.clone()),
            ("time", camera.time.map(|time| time.to_string())),
            ("background", look.background.map(|color| format!("{:08x}", u32::from_be_bytes(color)))),
            ("shading", unless("pbr", name_of(Some(&look.shading)))),
            ("lighting", unless("auto", name_of(Some(&look.lighting)))),
            ("environment", look.environment.as_deref().map(path)),
            ("ambient", unless("0", look.ambient.to_string())),
            ("exposure", unless("1", look.exposure.to_string())),
            ("tonemap", unless("neutral", name_of(Some(&look.tonemap)))),
            ("shadows", unless("off", name_of(Some(&look.shadows)))),
            ("msaa", unless("4", look.msaa.to_string())),
            ("anisotropy", unless("8", look.anisotropy.to_string())),
            ("point-size", look.point_size.map(|size| size.to_string())),
            ("cull", look.cull.map(|cull| name_of(Some(&cull)))),
            ("filter", look.filter.map(|filter| name_of(Some(&filter)))),
            ("device", self.studio.renderer.device.is_gpu().then(|| "gpu".into())),
            ("asset-root", load.asset_root.as_deref().map(path)),
            ("scene", load.scene.map(|index| index.to_string())),
            ("color-space", unless("linear", name_of(Some(&load.color_space)))),
        ];
        let switches =
            [("orthographic", is_orthographic), ("edges", look.edges), ("wireframe", look.wireframe)];

        let mut words =
            vec!["rastrum render".into(), quoted(&self.path.as_deref().map_or("MODEL".into(), path))];
        words.extend(
            options.into_iter().filter_map(|(name, value)| Some(format!("--{name}={}", quoted(&value?)))),
        );
        words.extend(switches.into_iter().filter(|(_, is_on)| *is_on).map(|(name, _)| format!("--{name}")));
        words.join(" ")
    }
}
