//! Pictures of models and results, as SVG that needs no fonts, scripts or style sheets of its own.
//!
//! | To draw | Use |
//! |---|---|
//! | Decision regions with the data, margins, support vectors, ellipses | [`Boundary`] on a [`Plane`] |
//! | A confusion matrix | [`confusion`] |
//! | ROC curves | [`roc`] |
//! | Accuracy against the amount of training data | [`LearningCurve`] |
//! | Lines and points of your own | [`Chart`] |
//!
//! ```
//! use limiar_eval::{Dataset, Learner, Majority};
//! use limiar_plot::{Boundary, Plane};
//!
//! let data = Dataset::new(&[[1.0, 2.0], [2.0, 1.0], [6.0, 5.0]], ["cat", "cat", "dog"])?;
//! let model = Majority.fit(&data)?;
//! let plane = Plane::pair(data.features(), [0, 1], ["length", "height"])?;
//! let mut picture = Boundary::new("Pets", plane, data.batch(), data.classes())?;
//! picture.regions(model.model())?;
//! let svg = picture.finish().to_string();
//! assert!(svg.starts_with("<svg") && svg.contains("dog"));
//! # Ok::<(), limiar_plot::Error>(())
//! ```
//!
//! Classes differ in shape as well as in colour. Large data is thinned, and the picture says so.

mod axis;
mod boundary;
mod chart;
mod confusion;
mod figure;
mod frame;
mod learning;
mod outline;
mod path;
mod plane;
mod roc;
mod style;
mod text;

pub use axis::Axis;
pub use boundary::Boundary;
pub use chart::Chart;
pub use confusion::confusion;
pub use figure::Figure;
pub use learning::{LearningCurve, LearningPoint};
pub use limiar_core::{Error, Result};
pub use plane::Plane;
pub use roc::roc;
pub use style::Style;

/// A place in a picture: across, then up.
pub type Point = [f64; 2];
