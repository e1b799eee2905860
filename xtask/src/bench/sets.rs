//! The sets, as files that both sides read.
//!
//! A set is a folder. Its parts, `train` and `test`, each have little-endian arrays: `.x` (the
//! `f32` values, row by row), `.y` (`u32` classes) and, if the rows are sparse, `.columns` and
//! `.starts` (`u32`). The file `width` holds the number of features.

use std::fs;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use bytemuck::Pod;
use limiar::prelude::{Dataset, Features};
use limiar_synth::{Shape, Synth};

use super::setup;

/// Picks the rows to keep, of those that were generated.
type Choice = fn(&[usize]) -> Vec<usize>;

/// How to make a set that is not public: the generator, the test rows, and the rows to keep.
fn recipe(name: &str) -> Option<(Synth, usize, Choice)> {
    let every: Choice = |classes| (0..classes.len()).collect();
    let one_in_a_hundred: Choice = |classes| {
        (0..classes.len()).filter(|row| classes[*row] == 0 || row / 2 % 99 == 0).collect()
    };
    let repeated: Choice = |classes| (0..classes.len()).map(|row| row % 300).collect();
    let of = |shape, rows, features| Synth::new(shape).rows(rows).features(features);
    Some(match name {
        "tiny" => (of(Shape::Blobs, 150, 4), 150, every),
        "million" => (of(Shape::Blobs, 1_000_000, 10).noise(3.0), 10_000, every),
        "moons" => (of(Shape::Moons, 20_000, 2).noise(0.2), 5_000, every),
        "moons-200k" => (of(Shape::Moons, 200_000, 2).noise(0.2), 5_000, every),
        "wide" => (of(Shape::Blobs, 200, 5_000).noise(10.0), 200, every),
        "100-classes" => (of(Shape::Blobs, 10_000, 20).classes(100).noise(1.5), 1_000, every),
        "rare" => (of(Shape::Gaussians, 60_000, 20).noise(0.7), 10_000, one_in_a_hundred),
        "overlap" => (of(Shape::Gaussians, 6_000, 50).noise(3.0), 2_000, every),
        "isotropic" => (of(Shape::Gaussians, 20_000, 128), 2_000, every),
        "duplicates" => (of(Shape::Blobs, 10_000, 10).noise(3.0), 2_000, repeated),
        "text" => (of(Shape::Text, 100_000, 50_000), 10_000, every),
        "short-text" => (of(Shape::Text, 2_000, 20_000).classes(4), 1_000, every),
        _ => return None,
    })
}

/// The rows and labels of the training or the test part.
pub(super) struct Part {
    pub rows: Features<'static>,
    pub labels: Vec<usize>,
}

/// A set that is on disk.
pub(super) struct Set {
    pub folder: PathBuf,
    pub width: usize,
}

impl Set {
    /// The set of this name, which is made if this is its first use.
    pub(super) fn named(name: &str) -> Result<Self> {
        let folder = if let Some((synth, test_rows, choice)) = recipe(name) {
            let folder = setup::home("generated").join(name);
            setup::once(&folder, |folder| {
                let (train, test) = synth.split(test_rows)?;
                fs::create_dir(folder)?;
                fs::write(folder.join("width"), train.features().width().to_string())?;
                [("train", train), ("test", test)].iter().try_for_each(|(part, data)| {
                    save(&data.select(&choice(data.batch().labels())), &folder.join(part))
                })
            })?;
            folder
        } else {
            setup::public_sets()?.join(name)
        };
        let width = fs::read_to_string(folder.join("width"));
        Ok(Self {
            width: width.with_context(|| format!("there is no set {name}"))?.parse()?,
            folder,
        })
    }

    pub(super) fn part(&self, part: &str) -> Result<Part> {
        let path = self.folder.join(part);
        let values: Vec<f32> = read(&path, "x")?;
        let rows = if path.with_extension("columns").exists() {
            let (columns, starts) = (read::<u32>(&path, "columns")?, read::<u32>(&path, "starts")?);
            let entry = |at: u32| (columns[at as usize] as usize, values[at as usize].into());
            Features::sparse(starts.windows(2).map(|row| (row[0]..row[1]).map(entry)), self.width)?
        } else {
            Features::dense(values, self.width)?
        };
        let labels = read::<u32>(&path, "y")?.into_iter().map(|label| label as usize).collect();
        Ok(Part { rows, labels })
    }

    /// Writes `train.csv` and `test.csv` into the folder, unless they are there.
    pub(super) fn write_csv(&self) -> Result<()> {
        for part in ["train", "test"] {
            setup::once(&self.folder.join(part).with_extension("csv"), |path| {
                let Part { rows, labels } = self.part(part)?;
                let mut file = BufWriter::new(fs::File::create(path)?);
                (1..=self.width).try_for_each(|column| write!(file, "x{column},"))?;
                writeln!(file, "label")?;
                for (row, label) in rows.rows().zip(labels) {
                    row.to_vec().iter().try_for_each(|value| write!(file, "{value:.9},"))?;
                    writeln!(file, "{label}")?;
                }
                Ok(file.flush()?)
            })?;
        }
        Ok(())
    }
}

fn read<T: Pod>(path: &Path, extension: &str) -> Result<Vec<T>> {
    let bytes = fs::read(path.with_extension(extension))?;
    Ok(bytes.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect())
}

fn save(data: &Dataset<usize>, path: &Path) -> Result<()> {
    let write = |extension, bytes: &[u8]| fs::write(path.with_extension(extension), bytes);
    let rows = data.features();
    let values = if rows.is_sparse() {
        let (mut starts, mut columns, mut values) = (vec![0], Vec::new(), Vec::new());
        for (own_columns, own_values) in rows.rows().filter_map(|row| row.as_sparse()) {
            columns.extend_from_slice(own_columns);
            values.extend(own_values.iter().map(|&value| value as f32));
            starts.push(u32::try_from(columns.len())?);
        }
        write("starts", bytemuck::cast_slice(&starts))?;
        write("columns", bytemuck::cast_slice(&columns))?;
        values.into()
    } else {
        rows.to_dense::<f32>()
    };
    write("x", bytemuck::cast_slice(&values))?;
    let labels: Vec<u32> = data.labels().map(|&label| label as u32).collect();
    Ok(write("y", bytemuck::cast_slice(&labels))?)
}
