//! Reading a file for a fitted model, a few thousand rows at a time.

mod matching;

use std::borrow::Cow;
use std::collections::VecDeque;
use std::io::Read;
use std::{iter, mem};

use foldhash::HashMap;
use limiar_core::Features;

use crate::block::{Aside, Block, MISSING, word_in};
use crate::delimited::Expected;
use crate::encoder::Meaning;
use crate::names::Names;
use crate::source::{Parser, Source};
use crate::{Column, Encoder, Error, Label, Lines, Notice, ReadOptions, Result, number, table};

/// A batch is handed over once it has this many rows or stored values.
const BATCH_ROWS: usize = 1 << 12;
const BATCH_VALUES: usize = 1 << 21;

/// A file's rows as an encoder's features, in batches, in memory that does not grow with the file.
///
/// The encoder says which columns are needed and what they hold. The iterator ends at an error.
pub struct Stream<'a> {
    source: Source<'a>,
    /// The model's, with any further spellings of a missing value.
    encoder: Cow<'a, Encoder>,
    names: Vec<String>,
    /// Where each of the encoder's columns is in the file.
    positions: Vec<usize>,
    kept_names: Vec<String>,
    /// Places among a block's asides.
    kept: Vec<usize>,
    label: Option<usize>,
    weight: Option<(usize, Column)>,
    /// Parsed, and in no batch yet.
    ready: VecDeque<Block>,
    /// All-empty records that count only if a row follows them.
    pending_gap: usize,
    has_ended: bool,
    notices: Vec<Notice>,
    imputed: usize,
    /// For each column, how many cells had unseen categories, and the first of them.
    unseen: Vec<(usize, String)>,
}

/// Successive rows of a [`Stream`].
#[derive(Debug)]
pub struct Rows {
    features: Features<'static>,
    lines: Lines,
    gaps: Vec<(usize, usize)>,
    asides: Vec<Aside>,
    kept: Vec<usize>,
    /// The label's place among the asides, and the label of each of its words.
    labels: Option<(usize, Vec<Option<Label>>)>,
    weights: Option<Vec<f64>>,
}

impl<'a> Stream<'a> {
    /// Reads rows to predict. Any labels are ignored.
    pub fn new(
        reader: impl Read + 'a,
        encoder: &'a Encoder,
        options: &ReadOptions,
    ) -> Result<Self> {
        Self::open(Box::new(reader), encoder, options, false)
    }

    /// Reads rows with their labels, and with their weights if the options name a column.
    pub fn labelled(
        reader: impl Read + 'a,
        encoder: &'a Encoder,
        options: &ReadOptions,
    ) -> Result<Self> {
        Self::open(Box::new(reader), encoder, options, true)
    }

    /// The names of the columns that are [kept](ReadOptions::keep), in the order asked for.
    pub fn kept_names(&self) -> &[String] {
        &self.kept_names
    }

    /// What was assumed, imputed or never seen in training, in the rows so far.
    pub fn notices(&self) -> Vec<Notice> {
        let unseen = self.encoder.columns().iter().zip(&self.unseen).filter(|(_, it)| it.0 > 0);
        let unseen = unseen.map(|(column, (cells, example))| Notice::Unseen {
            column: column.name.clone(),
            cells: *cells,
            example: example.clone(),
        });
        let imputed = (self.imputed > 0).then_some(Notice::Imputed { cells: self.imputed });
        self.notices.iter().cloned().chain(imputed).chain(unseen).collect()
    }

    fn open(
        reader: Box<dyn Read + 'a>,
        encoder: &'a Encoder,
        options: &ReadOptions,
        needs_labels: bool,
    ) -> Result<Self> {
        let expected = Expected {
            is_header: &|cells| matching::is_header(encoder, cells),
            may_be_one_column: encoder.column_count() == 1,
            categories: matching::only_categories(encoder).unwrap_or_default(),
            may_be_bare_labels: encoder.first_index().is_some() && encoder.width() > 1,
            decimal: encoder.schema.decimal,
            widths: &matching::widths(encoder),
        };
        let (mut source, heading) = Source::open(reader, options, &expected)?;
        let mut notices = heading.notices.clone();
        let (positions, label) = if matches!(source.parser, Parser::Libsvm) {
            if !encoder.is_numeric() {
                return Err(Error::data(
                    "the model has categories, which a LIBSVM file cannot give",
                ));
            }
            (Vec::new(), Some(0))
        } else {
            let matched = matching::find(encoder, &heading, options)?;
            if !matched.by_name && (heading.named || encoder.schema.named) {
                notices.push(Notice::MatchedByPosition);
            }
            (matched.features, matched.label)
        };
        for (at, &position) in positions.iter().enumerate() {
            let is_text = encoder.columns().get(at).and_then(Column::categories).is_some();
            source.plan.add_feature(position, is_text);
        }

        let names = Names::new(&heading.names);
        let label = match label {
            None if needs_labels => return Err(no_label(encoder)),
            label => label.filter(|_| needs_labels).map(|position| source.plan.set_aside(position)),
        };
        let weight = options.weight.as_ref().filter(|_| needs_labels);
        let weight = weight.map(|column| names.resolve(column)).transpose()?.map(|position| {
            let name = heading.names[position].clone();
            (source.plan.set_aside(position), Column { name, position, categories: None })
        });
        let mut encoder = Cow::Borrowed(encoder);
        if !options.missing.is_empty() {
            let schema = &mut encoder.to_mut().schema;
            schema.missing.extend_from_slice(&options.missing);
            schema.class_words.retain(|word| !options.missing.contains(word));
        }
        source.settle(options, &expected, &heading.names, &encoder.schema.missing)?;
        // Only now, since text that is passed through says nothing about the decimal mark.
        let kept = names.resolve_all(&options.keep)?;
        Ok(Self {
            kept_names: kept.iter().map(|&position| heading.names[position].clone()).collect(),
            kept: kept.iter().map(|&position| source.plan.set_aside(position)).collect(),
            unseen: vec![Default::default(); encoder.columns().len()],
            names: heading.names,
            source,
            encoder,
            positions,
            label,
            weight,
            ready: VecDeque::new(),
            pending_gap: 0,
            has_ended: false,
            notices,
            imputed: 0,
        })
    }

    fn next_rows(&mut self) -> Result<Option<Rows>> {
        let mut block = Block::new(&self.source.plan);
        if self.pending_gap > 0 {
            block.add_gap(0, self.pending_gap);
        }
        while block.len() < BATCH_ROWS && block.stored() < BATCH_VALUES {
            match self.ready.pop_front() {
                Some(next) => block.append(next),
                None if self.has_ended => break,
                None => self.has_ended = !self.source.advance(|next| self.ready.push_back(next))?,
            }
        }
        let len = block.len();
        self.pending_gap = block.gaps.pop_if(|gap| gap.0 == len).map_or(0, |gap| gap.1);
        if len == 0 {
            return Ok(None);
        }
        let features = match self.source.plan.sparse {
            true => self.sparse_features(&mut block)?,
            false => self.dense_features(&mut block)?,
        };
        let (Block { lines, gaps, asides, .. }, decimal) = (block, self.source.plan.decimal);
        let labels = self.label.map(|at| {
            let label = |word| self.encoder.schema.label_in(word, decimal);
            (at, asides[at].words.iter().map(label).collect())
        });
        let weights = self.weight.as_ref();
        let weights = weights
            .map(|(at, it)| table::weights(&asides[*at], it, &lines, decimal))
            .transpose()?;
        Ok(Some(Rows { features, lines, gaps, asides, kept: self.kept.clone(), labels, weights }))
    }

    fn sparse_features(&self, block: &mut Block) -> Result<Features<'static>> {
        let is_libsvm = matches!(self.source.parser, Parser::Libsvm);
        let first_index = if is_libsvm { self.encoder.first_index().unwrap_or(1) } else { 0 };
        let rows = Features::from(block.take_sparse(self.encoder.width(), first_index, |_| true)?);
        let mut beyond = (0..rows.len()).filter(|&row| !rows.surplus(row).is_empty());
        if let Some(row) = self.encoder.columns().first().and_then(|_| beyond.next()) {
            let problem = format!("an index is beyond the model's {} columns", rows.width());
            return Err(Error::line(block.lines.get(row), problem));
        }
        self.encoder.scaler().transform(&rows).map_err(|error| block.lines.locate(error))
    }

    fn dense_features(&mut self, block: &mut Block) -> Result<Features<'static>> {
        let (mut cells, width) = (mem::take(&mut block.cells), self.positions.len());
        let mut meanings = HashMap::default();
        for (row, cells) in cells.chunks_exact_mut(width).enumerate() {
            for (at, cell) in cells.iter_mut().enumerate() {
                let Some(word) = word_in(*cell) else { continue };
                let (column, text) = (self.encoder.columns().get(at), || block.words.get(word));
                let meaning = || self.encoder.meaning(column, text(), self.source.plan.decimal);
                *cell = match *meanings.entry((at, word)).or_insert_with(meaning) {
                    Meaning::Known(cell) => cell,
                    Meaning::Unseen(code) => {
                        let (count, example) = &mut self.unseen[at];
                        if mem::replace(count, *count + 1) == 0 {
                            *example = text().into();
                        }
                        code
                    }
                    Meaning::Missing => {
                        self.imputed += 1;
                        // What a sparse row leaves out is 0.
                        if column.is_some() { MISSING } else { 0.0 }
                    }
                    Meaning::NotANumber => {
                        let (line, position) = (block.lines.get(row), self.positions[at]);
                        let problem = number::complaint(text());
                        return Err(Error::cell(
                            line,
                            position,
                            &self.names[position],
                            text(),
                            problem,
                        ));
                    }
                };
            }
        }
        self.encoder.encode_coded(cells).map_err(|error| block.lines.locate(error))
    }
}

impl Iterator for Stream<'_> {
    type Item = Result<Rows>;

    fn next(&mut self) -> Option<Result<Rows>> {
        let rows = self.next_rows();
        if rows.is_err() {
            self.has_ended = true;
            self.ready.clear();
        }
        rows.transpose()
    }
}

impl Rows {
    /// The encoded rows.
    pub fn features(&self) -> &Features<'static> {
        &self.features
    }

    /// The file's records in order: a row of the features, or `None` for an all-empty record.
    pub fn records(&self) -> impl Iterator<Item = Option<usize>> {
        let mut gaps = self.gaps.iter().peekable();
        (0..self.features.len()).flat_map(move |row| {
            let empty = gaps.next_if(|gap| gap.0 == row).map_or(0, |gap| gap.1);
            iter::repeat_n(None, empty).chain([Some(row)])
        })
    }

    /// A row's cells in the kept columns.
    pub fn kept(&self, row: usize) -> impl ExactSizeIterator<Item = &str> {
        self.kept.iter().map(move |&at| self.asides[at].get(row))
    }

    /// A row's label, if it has one and the stream is [labelled](Stream::labelled).
    pub fn label(&self, row: usize) -> Option<&Label> {
        let (at, labels) = self.labels.as_ref()?;
        labels[self.asides[*at].cells[row] as usize].as_ref()
    }

    /// The weight of each row, if the stream is labelled and a column of weights was named.
    pub fn weights(&self) -> Option<&[f64]> {
        self.weights.as_deref()
    }

    /// The line of each row.
    pub fn lines(&self) -> &Lines {
        &self.lines
    }
}

fn no_label(encoder: &Encoder) -> Error {
    let name = encoder.label_name().map(|name| format!(" {}", crate::error::quoted(name)));
    Error::data(format!(
        "the file has no label column{}; name it with `--label`",
        name.unwrap_or_default()
    ))
}
