//! The golden module itself.

use image::{Rgba, RgbaImage};
use rastrum::golden::{Difference, GoldenError, Tolerance, UPDATE_VARIABLE, check, compare};

fn pictures() -> [RgbaImage; 2] {
    let expected = RgbaImage::from_pixel(8, 6, Rgba([10, 20, 30, 255]));
    let mut actual = expected.clone();
    actual[(2, 1)][0] = 13;
    actual[(5, 4)][3] = 200;
    [expected, actual]
}

#[test]
fn a_difference_says_how_many_and_where() {
    let [expected, actual] = pictures();
    let difference = compare(&expected, &actual, Tolerance::default());
    assert_eq!(
        difference,
        Some(Difference::Pixels { count: 2, within: [2, 1, 5, 4], worst_at: [5, 4], worst: 55 })
    );
    assert!(compare(&expected, &actual, Tolerance { levels: 3, pixels: 0 }).is_some());
    assert_eq!(compare(&expected, &actual, Tolerance { levels: 3, pixels: 1 }), None);
    let other_size = compare(&expected, &RgbaImage::new(6, 8), Tolerance { levels: 255, pixels: 99 });
    assert_eq!(other_size, Some(Difference::Size { expected: [8, 6], actual: [6, 8] }));
}

#[test]
fn only_the_variable_writes_a_golden_and_a_failure_leaves_a_report() {
    let (folder, [expected, actual]) = (tempfile::tempdir().unwrap(), pictures());
    let golden = folder.path().join("a.png");
    let missing = check(&actual, &golden, Tolerance::default());
    if std::env::var(UPDATE_VARIABLE).is_ok_and(|value| value == "1") {
        return assert_eq!(image::open(&golden).unwrap().into_rgba8(), actual);
    }
    assert!(matches!(missing, Err(GoldenError::Missing(_))) && !golden.exists());

    expected.save(&golden).unwrap();
    let Err(GoldenError::Different { report, .. }) = check(&actual, &golden, Tolerance::default()) else {
        panic!("it passed")
    };
    let sheet = image::open(&report).unwrap().into_rgba8();
    assert_eq!([sheet[(2, 1)][0], sheet[(10, 1)][0], sheet[(18, 1)][0], sheet[(19, 1)][0]], [10, 13, 255, 5]);
    check(&expected, &golden, Tolerance::default()).unwrap();
    assert!(!report.exists());
}
