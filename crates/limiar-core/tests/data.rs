//! Features, labels, weights and moments.

use limiar_core::nalgebra::DMatrix;
use limiar_core::{Dataset, Error, Features, IntoFeatures, Moments, SparseRows};

const ROWS: [[f64; 3]; 2] = [[1.0, 0.0, 2.0], [0.0, -3.0, 0.5]];

fn every_layout() -> Vec<Features<'static>> {
    vec![
        ROWS.into_features().unwrap(),
        DMatrix::from_row_slice(2, 3, ROWS.as_flattened()).into_features().unwrap(),
        ROWS.map(Vec::from).into_features().unwrap(),
        Features::dense(vec![1.0f32, 0.0, 2.0, 0.0, -3.0, 0.5], 3).unwrap(),
        Features::sparse([[(0, 1.0), (2, 2.0)], [(1, -3.0), (2, 0.5)]], 3).unwrap(),
    ]
}

#[test]
fn row_operations_agree_across_layouts() {
    for features in every_layout() {
        assert_eq!(*features.to_dense::<f64>(), *ROWS.as_flattened());
        let (x, z) = (features.row(0), features.row(1));
        assert_eq!((z.dot(&[1.0, 2.0, 4.0]), z.squared_norm(), z.get(1)), (-4.0, 9.25, -3.0));
        assert_eq!(x.paired(z).collect::<Vec<_>>(), [(1.0, 0.0), (0.0, -3.0), (2.0, 0.5)]);
        let mut out = [0.0f32; 3];
        z.write_centred(&[1.0, 1.0, 1.0], &mut out);
        x.add_to(2.0, &mut out);
        assert_eq!(out, [1.0, -4.0, 3.5]);
        assert_eq!(features.slice(1..2).to_owned(), features.select(&[1]));
    }
}

#[test]
fn features_load_as_they_were_saved() {
    for features in every_layout() {
        for features in [features.clone(), features.select(&[1; 700])] {
            let text = serde_json::to_string(&features).unwrap();
            assert_eq!(serde_json::from_str::<Features>(&text).unwrap(), features);
        }
    }
    for damaged in [
        r#"{"dense":{"width":2,"values":[1,2,3]}}"#,
        r#"{"dense":{"width":1,"values":{"f32":"AADAfw=="}}}"#,
        r#"{"sparse":{"width":2,"lengths":[1],"columns":[2],"values":[1]}}"#,
        r#"{"sparse":{"width":2,"lengths":[9],"columns":[1],"values":[1]}}"#,
    ] {
        assert!(serde_json::from_str::<Features>(damaged).is_err(), "{damaged}");
    }
}

#[test]
fn bad_rows_are_named() {
    let infinite = [[1.0, 2.0], [3.0, f64::INFINITY]].into_features().unwrap_err();
    assert_eq!(infinite, Error::NotFinite { row: 1, column: 1, value: f64::INFINITY });
    let ragged = [vec![1.0, 2.0], vec![3.0]].into_features().unwrap_err();
    assert_eq!(ragged, Error::RaggedRow { row: 1, expected: 2, found: 1 });
    let unordered = Features::sparse([[(1, 1.0), (0, 1.0)]], 2).unwrap_err();
    assert_eq!(unordered, Error::SparseColumn { row: 0, column: 0, width: 2 });
}

#[test]
fn columns_beyond_the_width_are_surplus() {
    let mut rows = SparseRows::new(2);
    assert!(rows.push([(1, 1.0), (8, 3.0)]).is_err());
    rows.push_unbounded([(1, 1.0), (8, 3.0)]).unwrap();
    let features = Features::from(rows);
    assert_eq!((features.row(0).to_vec(), features.surplus(0)), (vec![0.0, 1.0], &[3.0][..]));
}

#[test]
fn labels_are_sorted_and_classes_need_weight() {
    let data = Dataset::new(&[[0.0], [1.0], [2.0], [3.0]], [10, 2, 10, 10]).unwrap();
    assert_eq!((data.classes(), data.batch().labels()), (&[2, 10][..], &[1, 0, 1, 1][..]));
    assert_eq!(data.clone().balanced().unwrap().batch().class_totals(), [2.0, 2.0]);
    let negative = data.clone().weighted([1.0, -1.0, 1.0, 1.0]).unwrap_err();
    assert_eq!(negative, Error::Weight { row: 1, value: -1.0 });
    assert!(matches!(data.clone().weighted([1e-320; 4]), Err(Error::Unsuitable { .. })));
    let vanished = data.weighted([1.0, 0.0, 1.0, 1.0]).unwrap();
    assert_eq!(vanished.examples().unwrap_err(), Error::EmptyClass { class: 0 });
}

#[test]
fn a_large_offset_leaves_the_variance_alone() {
    let column = [1e9 + 1.0, 1e9 + 2.0, 1e9 + 3.0];
    let dense = Features::dense(&column[..], 1).unwrap();
    for features in [dense, Features::sparse(column.map(|x| [(0, x)]), 1).unwrap()] {
        let moments = Moments::of(&features, None);
        assert_eq!((moments.mean[0], moments.variance()[0]), (1e9 + 2.0, 2.0 / 3.0));
    }
}

#[test]
fn weights_count_like_repeated_rows_in_moments() {
    for features in every_layout() {
        let weighted = Moments::of(&features, Some(&[3.0, 1.0]));
        let repeated = Moments::of(&features.select(&[0, 0, 1, 0].repeat(30_000)), None);
        for (moments, weight) in [(weighted, 4.0), (repeated, 120_000.0)] {
            assert_eq!(moments.weight, weight);
            assert!((moments.mean[1] + 0.75).abs() < 1e-12);
            assert!((moments.variance()[1] - 27.0 / 16.0).abs() < 1e-12);
        }
    }
}
