//! Three small public data sets, for trying things out.
//!
//! They come from the UCI Machine Learning Repository, as scikit-learn ships them. The same files
//! are in this crate's `data` folder, with their credits.

use limiar_core::Dataset;
use limiar_data::{Encoding, Label, ReadOptions, Scale, Table};

/// R. A. Fisher's irises: 150 flowers of 3 species, with 4 lengths in centimetres.
pub const IRIS: Sample = Sample(include_str!("../data/iris.csv"));
/// M. Forina and others' wines: 178 from 3 cultivars, with 13 chemical measurements.
pub const WINE: Sample = Sample(include_str!("../data/wine.csv"));
/// E. Alpaydin's handwritten digits: 1,797 images of 8 × 8 pixels, each from 0 to 16.
pub const DIGITS: Sample = Sample(include_str!("../data/digits.csv"));

/// A data set that ships with Limiar.
#[derive(Clone, Copy, Debug)]
pub struct Sample(&'static str);

impl Sample {
    /// The text of its file: a header, and then the rows, each with its label last.
    pub fn csv(self) -> &'static str {
        self.0
    }

    /// Its table, with its columns' names.
    pub fn table(self) -> Table {
        ReadOptions::new().read(self.0.as_bytes()).expect("the shipped files are valid")
    }

    /// Its numbers, unscaled, with their labels.
    pub fn dataset(self) -> Dataset<'static, Label> {
        let table = self.table();
        let encoder = Encoding::new().scale(Scale::None).fit(&table);
        encoder
            .and_then(|encoder| table.into_dataset(&encoder))
            .expect("the shipped files are valid")
    }
}
