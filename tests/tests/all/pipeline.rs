//! The pipeline as a library.

use limiar::data::Value;
use limiar::prelude::*;
use limiar::samples::{DIGITS, IRIS, WINE};

fn table(csv: &'static str) -> limiar::data::Table {
    ReadOptions::new().read(csv.as_bytes()).unwrap()
}

#[test]
fn the_shipped_sets_have_their_published_shapes() {
    for (sample, shape) in [(IRIS, (150, 4, 3)), (WINE, (178, 13, 3)), (DIGITS, (1797, 64, 10))] {
        let data = sample.dataset();
        assert_eq!((data.features().len(), data.features().width(), data.classes().len()), shape);
    }
    assert_eq!(IRIS.dataset().features().row(0).to_vec(), [5.1, 3.5, 1.4, 0.2]);
}

#[test]
fn a_record_is_encoded_as_the_training_rows_were() {
    let table = table(
        "size,coat,pet\n4000,short,cat\n3000,short,cat\n,long,cat\n30000,wiry,dog\n28000,wiry,dog\n",
    );
    let pipeline = Trainer::of(Svm::new().c(10.0)).unwrap().fit(table).unwrap();
    let dog = [("coat", Value::from("wiry")), ("extra", true.into()), ("size", 29000.0.into())];
    assert_eq!(pipeline.predict_record(dog).unwrap().as_str(), "dog");
    assert_eq!(
        pipeline.predict_record([("size", "NA"), ("coat", "short")]).unwrap().as_str(),
        "cat"
    );
    assert!(pipeline.predict_record([("size", 1.0)]).unwrap_err().to_string().contains("coat"));
    assert!(pipeline.record_probabilities([("size", "1"), ("coat", "long")]).is_err());
}

#[test]
fn rows_left_out_shape_neither_the_scaling_nor_the_classes() {
    let table = table("x,y\n1,a\n3,c\n1000,b\n");
    let pipeline = Trainer::of(Svm::new()).unwrap().fit_rows(&table, &[0, 1]).unwrap();
    assert_eq!(pipeline.encoder().scaler().shift(0), 2.0);
    assert_eq!(pipeline.classes(), ["a", "c"]);
    let scores = pipeline.evaluate_rows(&table, &[1, 2]).unwrap();
    assert_eq!((scores.accuracy(), scores.unseen()), (0.5, &["b".into()][..]));
}
