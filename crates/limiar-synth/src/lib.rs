//! Seeded data sets for tests, demos and benchmarks.
//!
//! ```
//! use limiar_synth::{Shape, Synth};
//!
//! let moons = Synth::new(Shape::Moons).rows(200).noise(0.1).seed(7).dataset()?;
//! assert_eq!((moons.features().len(), moons.classes()), (200, &[0, 1][..]));
//!
//! // A stream holds one row at a time, however many there are.
//! let mut xor = Synth::new(Shape::Xor).rows(10_000_000).stream()?;
//! let second = xor.nth(1).unwrap();
//! assert_eq!((second.to_vec(), second.class()), (vec![0.0, 1.0], 1));
//! # Ok::<(), limiar_synth::Error>(())
//! ```
//!
//! The same settings give the same rows, and asking for more rows only adds to the end. Classes
//! take turns, so they are balanced; a logic gate's classes follow its truth table instead.

mod bits;
mod clouds;
mod planar;
mod settings;
mod shape;
mod stream;
mod text;

pub use bits::GLYPH_WIDTH;
pub use clouds::Separator;
pub use limiar_core::{Dataset, Error, Result};
pub use settings::Synth;
pub use shape::Shape;
pub use stream::{Sample, Stream};
