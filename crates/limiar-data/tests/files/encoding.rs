//! Imputing, encoding and scaling.

use limiar_core::{Dataset, Examples, Learner, Model};
use limiar_data::{Categories, Scaled, ScaledModel, Scaler, Value};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::*;

const FILE: &str = "x,k,y\n1,u,a\n3,v,b\n?,v,a\n100,w,b\n";

#[test]
fn an_encoding_learns_from_its_own_rows_alone() {
    let table = read(FILE);
    let encoder = Encoding::new().fit_rows(&table, &[0, 1]).unwrap();
    assert_eq!(encoder, Encoding::new().fit(&read("x,k,y\n1,u,a\n3,v,b\n")).unwrap());
    assert_eq!(
        rows_of(&encoder.encode_rows(&table, &[3, 2]).unwrap()),
        [[98., 0., 0.], [-1., 0., 1.]]
    );
    let codes = Encoding::new().categories(Categories::Codes).scale(Scale::Minmax);
    let encoder = codes.fit_rows(&table, &[1, 3]).unwrap();
    assert_eq!(
        rows_of(&encoder.encode_rows(&table, &[0, 1, 3]).unwrap()),
        [[-2. / 97., 2.], [0., 0.], [1., 1.]]
    );
    assert!(Encoding::new().fit_rows(&table, &[4]).is_err());
}

#[test]
fn a_weight_counts_a_row_that_many_times() {
    let weighted = "x,k,w,y\n1,u,1,a\n3,v,1,b\n9,w,4,a\n50,z,0,b\n?,?,2,b\n";
    let repeated = format!("x,k,y\n1,u,a\n3,v,b\n{}?,?,b\n?,?,b\n", "9,w,a\n".repeat(4));
    let weighted = options().weight("w").read(weighted.as_bytes()).unwrap();
    for scale in [Scale::Standard, Scale::Minmax] {
        let encoded =
            |table| streamed("x,k\n?,?\n2,z\n", &Encoding::new().scale(scale).fit(table).unwrap());
        assert_eq!(encoded(&weighted).unwrap(), encoded(&read(&repeated)).unwrap());
    }
    let data = weighted.dataset(&unscaled(&weighted)).unwrap();
    assert_eq!(data.batch().weights().unwrap(), [1.0, 1.0, 4.0, 0.0, 2.0]);
}

#[test]
fn scaling_survives_offsets_extremes_and_constants() {
    let table = read("a,b,c,d,y\n1000000001,1e200,1e-200,7,u\n1000000003,3e200,3e-200,7,v\n");
    let encoder = Encoding::new().fit(&table).unwrap();
    let row = table.into_features(&encoder).unwrap().row(0).to_vec();
    assert!(row.iter().zip([-1.0, -1.0, -1.0, 0.0]).all(|(a, b)| (a - b).abs() < 1e-12), "{row:?}");
}

#[test]
fn a_large_table_is_standardised() {
    let row = |n: usize| (0..40).map(|at| format!("{},", n * (at + 1) % 101)).collect::<String>();
    let table = read((0..5000).map(|n| format!("{}{}\n", row(n + 7), n % 2)).collect::<String>());
    let encoder = Encoding::new().fit(&table).unwrap();
    let moments = limiar_core::Moments::of(&table.into_features(&encoder).unwrap(), None);
    assert!(moments.mean.iter().all(|mean| mean.abs() < 1e-12));
    assert!(moments.variance().iter().all(|variance| (variance - 1.0).abs() < 1e-12));
}

#[test]
fn many_categories_give_sparse_features() {
    let table =
        read((0..1500).map(|n| format!("k{},{n},{}\n", n % 300, n % 2)).collect::<String>());
    let features = unscaled(&table).encode(&table).unwrap();
    assert!(features.is_sparse());
    assert_eq!(features.row(301).non_zeros().collect::<Vec<_>>(), [(1, 1.0), (300, 301.0)]);
}

#[test]
fn another_table_is_matched_by_name() {
    let encoder = unscaled(&read(FILE));
    let other = read("K,extra,x,y\nw,0,5,a\nnew,0,6,b\n");
    assert_eq!(rows_of(&encoder.encode(&other).unwrap()), [[5., 0., 0., 1.], [6., 0., 0., 0.]]);
    assert_says(
        encoder.encode(&read("x,k,y\n1,2,a\n3,4,b\n")).unwrap_err(),
        &["another type in `k`"],
    );
}

#[test]
fn a_record_is_encoded_as_its_row_would_be() {
    let table = read(FILE);
    let encoder = Encoding::new().fit(&table).unwrap();
    let rows = rows_of(&encoder.encode(&table).unwrap());
    let record =
        |x: Value| encoder.encode_record([("K", " v".into()), ("other", 1.into()), ("x", x)]);
    for (x, row) in [(3.0.into(), 1), ("3".into(), 1), (Value::Missing, 2), (f64::NAN.into(), 2)] {
        assert_eq!(record(x).unwrap().row(0).to_vec(), rows[row]);
    }
    assert_says(record("three".into()).unwrap_err(), &["`x`", "`three`"]);
    assert_says(
        encoder.encode_record([("x", 1.0), ("kk", 2.0)]).unwrap_err(),
        &["`k`", "nearest is `kk`"],
    );
    let entries = Encoder::indexed(3, 1).encode_record([("3", 2.0), ("1", 5.0)]).unwrap();
    assert_eq!(entries.row(0).to_vec(), [5.0, 0.0, 2.0]);
}

#[test]
fn format_1_loads_and_damage_is_refused() {
    let saved = json!({
        "file": {"named": true, "column-count": 3, "label": {"name": "y", "position": 2}},
        "columns": [
            {"name": "x", "position": 0},
            {"name": "k", "position": 1, "categories": ["u", "v"]}
        ],
        "fills": [1.0, 0.0],
        "categories": "one-hot",
        "scaling": {"width": 3, "shift": [2.0, 0.0, 0.0], "scale": [1.0, 1.0, 1.0]}
    });
    let encoder = Encoding::new().fit_rows(&read(FILE), &[0, 1]).unwrap();
    assert_eq!(serde_json::to_value(&encoder).unwrap(), saved);
    assert_eq!(serde_json::from_value::<Encoder>(saved.clone()).unwrap(), encoder);
    for (place, value) in [
        ("/fills", json!([1.0])),
        ("/fills/1", json!(2.0)),
        ("/columns/1/categories", json!(["v", "u"])),
        ("/columns/1/categories", json!(["u"])),
        ("/columns/1/position", json!(2)),
        ("/file/column-count", json!(1)),
        ("/scaling/scale/0", json!(0.0)),
        ("/scaling/width", json!(1u64 << 60)),
    ] {
        let mut damaged = saved.clone();
        *damaged.pointer_mut(place).unwrap() = value;
        assert!(serde_json::from_value::<Encoder>(damaged).is_err(), "{place}");
    }
}

/// Scores the second class by the first feature.
#[derive(Serialize, Deserialize)]
struct Sign;

impl Learner for Sign {
    type Model = Self;

    fn learn(&self, examples: &Examples) -> limiar_core::Result<Self> {
        assert_eq!(rows_of(examples.features()), [[-1.0], [1.0]]);
        Ok(Self)
    }
}

impl Model for Sign {
    fn width(&self) -> usize {
        1
    }

    fn class_count(&self) -> usize {
        2
    }

    fn write_scores(&self, rows: &Features, scores: &mut [f64]) -> limiar_core::Result<()> {
        rows.rows().zip(scores.chunks_mut(2)).for_each(|(row, scores)| scores[1] = row.get(0));
        Ok(())
    }
}

#[test]
fn scaling_is_part_of_a_scaled_model() {
    let data = Dataset::new(&[[100.0], [104.0]], ["low", "high"].map(|it| it == "high")).unwrap();
    let model = Scaled::new(Sign).fit(&data).unwrap();
    assert_eq!(model.predict(&[[101.0], [103.0]]).unwrap(), [false, true]);
    assert!(model.as_probabilistic().is_none());
    let loaded: ScaledModel<Sign> = serde_json::from_value(json!(model.model())).unwrap();
    assert_eq!(loaded.scaler(), &Scaler::fit(Scale::Standard, data.features(), None).unwrap());
}

#[test]
fn a_scaler_of_thin_rows_is_saved_in_proportion_to_them() {
    let rows = |a, b| limiar_core::Features::sparse([[(3, a)], [(99_999, b)]], 100_000).unwrap();
    let saved = serde_json::to_string(&Scaler::fit(Scale::Minmax, &rows(4.0, -8.0), None).unwrap())
        .unwrap();
    assert!(saved.len() < 100, "{saved}");
    let scaler: Scaler = serde_json::from_str(&saved).unwrap();
    let dense =
        limiar_core::Features::dense(rows(2.0, 2.0).to_dense::<f64>().to_vec(), 100_000).unwrap();
    for queries in [rows(2.0, 2.0), dense] {
        assert!(scaler.transform(&queries).unwrap() == rows(0.5, 0.25));
    }
    assert!(serde_json::from_str::<Scaler>(&saved.replace("99999", "100000")).is_err());
}
