//! From a data file to features: delimited text, LIBSVM's format and ARFF, plain or gzipped.
//!
//! [`ReadOptions`] read a [`Table`]. An [`Encoding`] fitted on its rows gives an [`Encoder`], which
//! imputes, encodes and scales, and is saved with the model. A [`Stream`] runs a new file through
//! that encoder in bounded memory. Nothing is printed: what a user should know is a [`Notice`].
//!
//! ```
//! use limiar_data::{Encoding, ReadOptions, Scale, Stream};
//!
//! let file = "mass;coat;animal\n3,5;short;cat\n?;long;dog\n30;long;dog\n";
//! let table = ReadOptions::new().read(file.as_bytes())?;
//! let encoder = Encoding::new().scale(Scale::None).fit(&table)?;
//! let data = table.into_dataset(&encoder)?; // what every learner fits
//! assert_eq!(data.features().row(0).to_vec(), [3.5, 0.0, 1.0]);
//!
//! let queries = "Coat,Mass\nlong,12\n";
//! for rows in Stream::new(queries.as_bytes(), &encoder, &ReadOptions::new())? {
//!     assert_eq!(rows?.features().row(0).to_vec(), [12.0, 1.0, 0.0]);
//! }
//! # Ok::<(), limiar_data::Error>(())
//! ```

mod arff;
mod block;
mod delimited;
mod encoder;
mod error;
mod label;
mod libsvm;
pub mod limits;
mod lines;
mod names;
mod notice;
mod number;
mod options;
mod output;
mod scaled;
mod scaler;
mod schema;
mod source;
mod stream;
mod table;
mod text;

pub use encoder::{Categories, Encoder, Encoding, Value};
pub use error::{Error, Result};
pub use label::Label;
pub use lines::Lines;
pub use names::nearest;
pub use notice::{LeftOut, Notice, Summary};
pub use options::{Decimal, Format, ReadOptions, input, parse_separator};
pub use output::{CsvWriter, spreadsheet_safe};
pub use scaled::{Scaled, ScaledModel};
pub use scaler::{Scale, Scaler};
pub use schema::Column;
pub use stream::{Rows, Stream};
pub use table::Table;
