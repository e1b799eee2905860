//! An open file of any format: its columns, and then its rows, parsed on all threads.

use std::io::Read;
use std::mem;

use rayon::prelude::*;

use crate::arff::{self, Arff};
use crate::block::{Block, Plan};
use crate::delimited::{Delimited, Expected};
use crate::text::{self, Chunk, Text};
use crate::{Format, Label, Notice, ReadOptions, Result, libsvm, number};

/// The chunks that each thread gets in one round.
const CHUNKS_PER_THREAD: usize = 4;

/// What a file's start says of its columns. A LIBSVM file has just the label's.
#[derive(Debug, Default)]
pub(crate) struct Heading {
    pub(crate) names: Vec<String>,
    /// Whether the names are the file's own.
    pub(crate) named: bool,
    pub(crate) kinds: Vec<Kind>,
    pub(crate) notices: Vec<Notice>,
}

/// What a column holds.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Kind {
    /// Whatever its cells turn out to be.
    Unknown,
    Numbers,
    Text,
    /// Categories: those listed, in order, or any if none is.
    Categories(Vec<Label>),
}

pub(crate) enum Parser {
    Delimited(Delimited),
    Libsvm,
    Arff(Arff),
}

impl Parser {
    fn whole_records(&self, bytes: &[u8]) -> usize {
        match self {
            Self::Delimited(delimited) => delimited.whole_records(bytes),
            Self::Libsvm | Self::Arff(_) => text::whole_lines(bytes),
        }
    }

    fn parse(&self, chunk: &Chunk, plan: &Plan) -> Result<Block> {
        match self {
            Self::Delimited(delimited) => delimited.parse(chunk, plan),
            Self::Libsvm => libsvm::parse(chunk, plan),
            Self::Arff(arff) => arff.parse(chunk, plan),
        }
    }
}

pub(crate) struct Source<'r> {
    text: Text<'r>,
    pub(crate) parser: Parser,
    pub(crate) plan: Plan,
    /// Read, and to be parsed in the next round. An error waits for its turn like any chunk.
    chunks: Vec<Result<Chunk>>,
    /// Parsed, and to be handed over in the next round.
    blocks: Vec<Result<Block>>,
}

impl<'r> Source<'r> {
    /// Reads up to the first row. The plan does nothing until it is given features.
    pub(crate) fn open(
        reader: Box<dyn Read + 'r>,
        options: &ReadOptions,
        expected: &Expected,
    ) -> Result<(Self, Heading)> {
        let mut text = Text::new(reader, options.encoding.as_deref())?;
        let (parser, heading) =
            match options.format.map_or_else(|| format(&mut text, options, expected), Ok)? {
                Format::Delimited => {
                    let (delimited, heading) = Delimited::open(&mut text, options, expected)?;
                    (Parser::Delimited(delimited), heading)
                }
                Format::Libsvm => (Parser::Libsvm, libsvm::heading()),
                Format::Arff => {
                    let (arff, heading) = Arff::open(&mut text)?;
                    (Parser::Arff(arff), heading)
                }
            };
        let plan = Plan::new(heading.names.len());
        Ok((Self { text, parser, plan, chunks: Vec::new(), blocks: Vec::new() }, heading))
    }

    /// Completes the plan, once its columns are chosen, with how numbers are written and stored.
    pub(crate) fn settle(
        &mut self,
        options: &ReadOptions,
        expected: &Expected,
        names: &[String],
        missing: &[String],
    ) -> Result<()> {
        match &self.parser {
            Parser::Delimited(delimited) if options.decimal.is_none() => {
                let line = self.text.line();
                let head = self.text.head()?;
                self.plan.decimal = delimited.decimal(head, line, &self.plan, names, expected)?;
            }
            Parser::Delimited(_) => self.plan.decimal = options.decimal,
            Parser::Libsvm => self.plan.sparse = true,
            Parser::Arff(arff) => self.plan.sparse = arff.stays_sparse(&self.plan),
        }
        let numbers = missing.iter().filter_map(|word| number::parse(word, self.plan.decimal));
        self.plan.missing = numbers.collect();
        Ok(())
    }

    /// Hands the next blocks, if any are ready, to `take`. Gives whether more may follow.
    ///
    /// While the pool parses, this thread hands over the last round's rows and reads the next one's.
    pub(crate) fn advance(&mut self, mut take: impl FnMut(Block)) -> Result<bool> {
        let Self { text, parser, plan, chunks, blocks } = self;
        let (due, ready) = (mem::take(chunks), mem::take(blocks));
        let parse = |chunk: Result<Chunk>| parser.parse(&chunk?, plan);
        let meanwhile = || -> Result<()> {
            ready.into_iter().try_for_each(|block| block.map(&mut take))?;
            while !chunks.last().is_some_and(Result::is_err)
                && (chunks.len() < 2
                    || chunks.len() < CHUNKS_PER_THREAD * rayon::current_num_threads())
                && let Some(chunk) = text.chunk(|bytes| parser.whole_records(bytes)).transpose()
            {
                chunks.push(chunk);
            }
            Ok(())
        };
        if due.len() > 1 && rayon::current_num_threads() > 1 {
            rayon::in_place_scope(|scope| {
                scope.spawn(|_| *blocks = due.into_par_iter().with_max_len(1).map(parse).collect());
                meanwhile()
            })?;
        } else {
            *blocks = due.into_iter().map(parse).collect();
            meanwhile()?;
        }
        Ok(!(self.chunks.is_empty() && self.blocks.is_empty()))
    }
}

fn format(text: &mut Text, options: &ReadOptions, expected: &Expected) -> Result<Format> {
    let head = text.head()?;
    let is_bare =
        || head.lines().all(|line| !text::trim(line).contains([' ', '\t', ',', ';', '|']));
    let is_libsvm = || libsvm::starts(head) || (expected.may_be_bare_labels && is_bare());
    Ok(if arff::starts(head) {
        Format::Arff
    } else if options.separator.is_none() && is_libsvm() {
        Format::Libsvm
    } else {
        Format::Delimited
    })
}
