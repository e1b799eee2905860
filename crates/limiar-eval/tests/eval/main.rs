//! The crate's public behaviour, on learners that are defined here as a user's own would be.

mod calibration;
mod cross_validation;
mod learners;
mod recorded;
mod scores;
mod splits;

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    let close = found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(close && found.len() == expected.len(), "found {found:?}, expected {expected:?}");
}
