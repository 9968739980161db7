//! Model formats that are recognised but not read.

use std::fmt;
use std::path::Path;

/// A kind of model file that has to be converted first. It displays as a sentence that says how.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct UnreadFormat {
    name: &'static str,
    extensions: &'static [&'static str],
    marks: &'static [&'static str],
    remedy: &'static str,
}

const FREECAD: &str = "open it in FreeCAD and export glTF or STL";
const BLENDER: &str = "open or import it in Blender and export glTF";
const ASSIMP: &str = "convert it with `assimp export FILE model.glb`";
const CLOUDCOMPARE: &str = "open it in CloudCompare and save it as PLY";
const SUPERSPLAT: &str = "open it in SuperSplat and export an uncompressed PLY";
const ITS_OWN: &str = "export glTF, FBX, OBJ or STL from the program that made it";

const fn format(
    name: &'static str,
    extensions: &'static [&'static str],
    marks: &'static [&'static str],
    remedy: &'static str,
) -> UnreadFormat {
    UnreadFormat { name, extensions, marks, remedy }
}

const KNOWN: &[UnreadFormat] = &[
    format("STEP", &["step", "stp", "stpz", "p21"], &["ISO-10303-21"], FREECAD),
    format("IGES", &["iges", "igs"], &[], FREECAD),
    format("FreeCAD", &["fcstd", "brep"], &[], FREECAD),
    format("USD", &["usd", "usda", "usdc", "usdz"], &["PXR-USDC", "#usda"], BLENDER),
    format("Blender", &["blend"], &["BLENDER-", "BLENDER_", "BLENDER17"], BLENDER),
    format("Alembic", &["abc"], &["Ogawa"], BLENDER),
    format("COLLADA", &["dae", "zae"], &[], ASSIMP),
    format("3D Studio", &["3ds"], &[], ASSIMP),
    format("VRML or X3D", &["wrl", "vrml", "x3d"], &["#VRML"], "open it in MeshLab and export OBJ or PLY"),
    format("AMF", &["amf"], &[], ASSIMP),
    format("IFC", &["ifc"], &[], "convert it with `IfcConvert FILE model.glb`"),
    format("LightWave", &["lwo"], &[], ASSIMP),
    format("DXF or DWG", &["dxf", "dwg"], &[], ITS_OWN),
    format("Draco", &["drc"], &["DRACO"], "convert it with `draco_decoder -i FILE -o model.ply`"),
    format("VTK", &["vtk", "vtp", "vtu"], &["# vtk DataFile"], "open it in ParaView and save it as PLY"),
    format("Point cloud", &["las", "laz", "e57", "pcd", "xyz", "pts"], &["LASF", "ASTM-E57"], CLOUDCOMPARE),
    format("Packed splat", &["splat", "ksplat", "spz", "sog"], &[], SUPERSPLAT),
    format("3ds Max", &["max"], &[], ITS_OWN),
    format("Maya", &["ma", "mb"], &["//Maya ASCII"], ITS_OWN),
    format("Cinema 4D", &["c4d"], &[], ITS_OWN),
    format("SketchUp", &["skp"], &[], ITS_OWN),
    format("Rhino", &["3dm"], &["3D Geometry File Format"], ITS_OWN),
    format("SolidWorks", &["sldprt", "sldasm"], &[], ITS_OWN),
    format("Fusion or Inventor", &["f3d", "ipt", "iam"], &[], ITS_OWN),
];

impl UnreadFormat {
    /// The kind that a path's extension names, in any letter case.
    pub fn of_path(path: &Path) -> Option<Self> {
        let extension = path.extension()?.to_str()?.to_ascii_lowercase();
        KNOWN.iter().copied().find(|format| format.extensions.contains(&extension.as_str()))
    }

    /// The kind that the start of a file shows.
    pub(super) fn of_content(start: &str) -> Option<Self> {
        if start.starts_with('<') && start.contains("<COLLADA") {
            return Self::of_path(Path::new("model.dae"));
        }
        KNOWN.iter().copied().find(|format| format.marks.iter().any(|mark| start.starts_with(mark)))
    }
}

impl fmt::Display for UnreadFormat {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} files are not read: {}", self.name, self.remedy)
    }
}
