//! A file's labelled rows as a model sees them, thinned at random if they would not fit in memory.

use std::collections::BTreeMap;

use limiar::Pipeline;
use limiar::core::random::derive_seed;
use limiar::core::{Batch, Features};
use limiar::data::{self, Label, Lines, Stream, input};

use crate::console::Console;
use crate::reading::Data;

/// The most values that are kept. A row costs [`ROW_COST`] more, whatever it holds.
const MAX_VALUES: usize = 1 << 24;
const ROW_COST: usize = 8;

pub(super) struct Sample {
    pub(super) rows: Batch<'static>,
    /// The model's classes, and then any others.
    pub(super) classes: Vec<Label>,
    /// The labelled rows in the whole file.
    pub(super) total: usize,
    pub(super) lines: Lines,
}

struct Kept {
    non_zeros: Vec<(usize, f64)>,
    class: usize,
    weight: f64,
    line: u64,
    /// How many halvings of the sample it survives.
    luck: u32,
}

impl Sample {
    pub(super) fn read(
        pipeline: &Pipeline,
        data: &Data,
        console: &Console,
    ) -> limiar::Result<Self> {
        let mut stream =
            Stream::labelled(input(data.path())?, pipeline.encoder(), &data.options())?;
        let mut numbers: BTreeMap<Label, usize> =
            pipeline.classes().iter().cloned().zip(0..).collect();
        let (mut kept, mut values, mut halvings, mut total, mut sparse) =
            (Vec::new(), 0, 0, 0, false);
        let cost = |row: &Kept| ROW_COST + row.non_zeros.len();
        for rows in &mut stream {
            let rows = rows?;
            sparse = rows.features().is_sparse();
            for (at, row) in rows.features().rows().enumerate() {
                let weight = rows.weights().map_or(1.0, |weights| weights[at]);
                let Some(label) = rows.label(at).filter(|_| weight > 0.0) else { continue };
                total += 1;
                let luck = derive_seed(console.seed, total).leading_zeros();
                if luck >= halvings {
                    let next = numbers.len();
                    let class = *numbers.entry(label.clone()).or_insert(next);
                    let row = Kept {
                        non_zeros: row.non_zeros().collect(),
                        class,
                        weight,
                        line: rows.lines().get(at),
                        luck,
                    };
                    values += cost(&row);
                    kept.push(row);
                }
            }
            while values > MAX_VALUES {
                halvings += 1;
                kept.retain(|row| row.luck >= halvings);
                values = kept.iter().map(cost).sum();
            }
        }
        stream.notices().iter().for_each(|notice| console.notice(notice));
        if kept.is_empty() {
            let problem = "there is no row to draw, with a label and a weight above 0".into();
            return Err(data::Error::Data { problem }.into());
        } else if kept.len() < total {
            console.notice(format!("Using {} of {total} rows, drawn at random.", kept.len()));
        }

        let width = pipeline.encoder().width();
        let mut features =
            Features::sparse(kept.iter_mut().map(|row| std::mem::take(&mut row.non_zeros)), width)?;
        if !sparse {
            features = Features::dense(features.to_dense::<f64>().into_owned(), width)?;
        }
        let rows = Batch::new(features, kept.iter().map(|row| row.class).collect(), numbers.len())?;
        let by_number: BTreeMap<usize, Label> =
            numbers.into_iter().map(|(label, class)| (class, label)).collect();
        let mut lines = Lines::default();
        kept.iter().for_each(|row| lines.push(row.line));
        Ok(Self {
            rows: rows.weighted(kept.iter().map(|row| row.weight))?,
            classes: by_number.into_values().collect(),
            total,
            lines,
        })
    }
}
