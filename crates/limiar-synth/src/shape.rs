//! The kinds of data, and the sizes that each allows.

use std::ops::RangeInclusive;

use limiar_core::SparseRows;

const MAX_FEATURES: usize = 1 << 20;
const MAX_CLASSES: usize = 100_000;

/// A kind of data. Unless it says otherwise, noise is the standard deviation of a normal error on
/// every feature.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// Class 1 if every bit is on.
    And,
    /// Class 1 if any bit is on.
    Or,
    /// Class 1 unless every bit is on.
    Nand,
    /// Class 1 if no bit is on.
    Nor,
    /// The parity of two bits.
    Xor,
    /// Class 1 if an odd number of bits are on.
    Parity,
    /// Any two classes lie at least the margin away from a plane between them, until noise is
    /// added.
    Separable,
    /// Round normal classes along a line, their means 2 apart, with a known Bayes error.
    Gaussians,
    /// Round normal classes with scattered means.
    Blobs,
    /// Interlocking half circles. Here and in the next three, features after the second are
    /// standard normal and say nothing of the class.
    Moons,
    /// Concentric rings, class 0 innermost.
    Circles,
    /// Interleaved spiral arms.
    Spirals,
    /// Squares of alternating classes.
    Checkerboard,
    /// A random bit pattern per class. Noise is the chance that a bit is flipped.
    Patterns,
    /// The digits, 5 bits wide and 7 high, row by row. Noise is the chance that a bit is flipped.
    Glyphs,
    /// Sparse word counts. Noise is the chance that a word is drawn without regard to the class.
    Text,
}

/// A size's default, and what it may be.
pub(crate) type Size = (usize, RangeInclusive<usize>);

impl Shape {
    /// Every shape.
    pub const ALL: [Self; 16] = [
        Self::And,
        Self::Or,
        Self::Nand,
        Self::Nor,
        Self::Xor,
        Self::Parity,
        Self::Separable,
        Self::Gaussians,
        Self::Blobs,
        Self::Moons,
        Self::Circles,
        Self::Spirals,
        Self::Checkerboard,
        Self::Patterns,
        Self::Glyphs,
        Self::Text,
    ];

    /// The variant's name, in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::And => "and",
            Self::Or => "or",
            Self::Nand => "nand",
            Self::Nor => "nor",
            Self::Xor => "xor",
            Self::Parity => "parity",
            Self::Separable => "separable",
            Self::Gaussians => "gaussians",
            Self::Blobs => "blobs",
            Self::Moons => "moons",
            Self::Circles => "circles",
            Self::Spirals => "spirals",
            Self::Checkerboard => "checkerboard",
            Self::Patterns => "patterns",
            Self::Glyphs => "glyphs",
            Self::Text => "text",
        }
    }

    /// Whether the features are bits, which may be binary or bipolar.
    pub fn has_bits(self) -> bool {
        self.is_gate() || matches!(self, Self::Patterns | Self::Glyphs)
    }

    pub(crate) fn is_gate(self) -> bool {
        matches!(self, Self::And | Self::Or | Self::Nand | Self::Nor | Self::Xor | Self::Parity)
    }

    pub(crate) fn noise_is_a_chance(self) -> bool {
        matches!(self, Self::Patterns | Self::Glyphs | Self::Text)
    }

    pub(crate) fn features(self) -> Size {
        match self {
            Self::Xor => (2, 2..=2),
            Self::Parity => (3, 1..=MAX_FEATURES),
            Self::Moons | Self::Circles | Self::Spirals | Self::Checkerboard => {
                (2, 2..=MAX_FEATURES)
            }
            Self::Patterns => (64, 1..=MAX_FEATURES),
            Self::Glyphs => (35, 35..=35),
            Self::Text => (50_000, 2..=SparseRows::MAX_WIDTH),
            _ => (2, 1..=MAX_FEATURES),
        }
    }

    pub(crate) fn classes(self) -> Size {
        match self {
            _ if self.is_gate() => (2, 2..=2),
            Self::Glyphs => (10, 2..=10),
            Self::Blobs | Self::Patterns => (3, 2..=MAX_CLASSES),
            _ => (2, 2..=MAX_CLASSES),
        }
    }

    pub(crate) fn noise(self) -> f64 {
        match self {
            Self::Gaussians | Self::Blobs => 1.0,
            Self::Moons | Self::Patterns | Self::Glyphs => 0.1,
            Self::Circles => 0.06,
            Self::Spirals => 0.03,
            Self::Text => 0.8,
            _ => 0.0,
        }
    }
}
