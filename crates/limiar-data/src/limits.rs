//! The largest inputs that are accepted. Anything larger is refused before memory is spent on it.

/// The bytes in one line, or in one record whose quoted cells span lines.
pub const LINE_BYTES: usize = 1 << 26;
/// The columns of a delimited or ARFF file.
pub const COLUMNS: usize = 1 << 20;
/// The width of sparse rows, and so the highest index in a LIBSVM file.
pub const SPARSE_WIDTH: usize = limiar_core::SparseRows::MAX_WIDTH;
/// The classes in a label column.
pub const CLASSES: usize = 10_000;
/// The features that all one-hot columns give together.
pub const ONE_HOT_WIDTH: usize = 1 << 20;
/// The cells of a sparse ARFF file that has categories, and so is held as a dense table.
pub const FILLED_CELLS: usize = 1 << 28;
