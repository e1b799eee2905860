//! `cargo xtask generate`: a seeded data set, written row by row.

use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use limiar::OutputFile;
use limiar::synth::{Shape, Stream, Synth};

/// Write a seeded data set
#[derive(clap::Args)]
#[command(
    allow_negative_numbers = true,
    after_help = "\
Examples:
  cargo xtask generate xor --bipolar
  cargo xtask generate moons --rows 500 --noise 0.2 -o moons.csv
  cargo xtask generate text --rows 100000 -o text.libsvm"
)]
pub(crate) struct Arguments {
    /// The kind of data
    #[arg(value_name = "NAME", value_parser = shape_parser())]
    shape: Shape,

    /// [default: 1000, or a gate's truth table]
    #[arg(long, value_name = "N")]
    rows: Option<usize>,

    /// [default: 2 for most kinds]
    #[arg(long, value_name = "N")]
    features: Option<usize>,

    /// [default: 2 for most kinds]
    #[arg(long, value_name = "N")]
    classes: Option<usize>,

    /// A standard deviation; for patterns, glyphs and text, a chance
    #[arg(long, value_name = "X")]
    noise: Option<f64>,

    /// For separable: the least distance from a row to a boundary [default: 0.1]
    #[arg(long, value_name = "X")]
    margin: Option<f64>,

    /// For text: the words in a row [default: 96]
    #[arg(long, value_name = "N")]
    words: Option<usize>,

    /// For gates, patterns and glyphs: write −1 in place of 0
    #[arg(long)]
    bipolar: bool,

    /// The seed of every random choice
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    /// [default: the output's extension; otherwise libsvm for text, and csv for the rest]
    #[arg(long, value_enum)]
    format: Option<Format>,

    /// Where to write [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Csv,
    #[value(alias = "svm")]
    Libsvm,
}

fn shape_parser() -> impl TypedValueParser<Value = Shape> {
    let named =
        |name: String| Shape::ALL.into_iter().find(|shape| shape.name() == name).ok_or("unknown");
    PossibleValuesParser::new(Shape::ALL.map(Shape::name)).try_map(named)
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let synth = arguments.synth()?;
    let rows = synth.stream()?;
    if let Some(error) = synth.bayes_error() {
        eprintln!("The Bayes error is {error:.6}.");
    }
    match arguments.output.as_ref().filter(|&path| path != "-") {
        Some(path) => {
            let save = |mut file| {
                write(rows, arguments.format(), &mut file).and_then(|()| OutputFile::commit(file))
            };
            OutputFile::create(path)
                .and_then(save)
                .with_context(|| format!("cannot write {}", path.display()))
        }
        None => match write(rows, arguments.format(), &mut io::stdout().lock()) {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
            outcome => outcome.context("cannot write to standard output"),
        },
    }
}

impl Arguments {
    fn synth(&self) -> Result<Synth> {
        let shape = self.shape;
        ensure!(
            self.margin.is_none() || shape == Shape::Separable,
            "--margin is only for separable"
        );
        ensure!(self.words.is_none() || shape == Shape::Text, "--words is only for text");
        ensure!(
            !self.bipolar || shape.has_bits(),
            "--bipolar is only for gates, patterns and glyphs"
        );
        let mut synth = Synth::new(shape).bipolar(self.bipolar).seed(self.seed);
        synth = self.rows.into_iter().fold(synth, Synth::rows);
        synth = self.features.into_iter().fold(synth, Synth::features);
        synth = self.classes.into_iter().fold(synth, Synth::classes);
        synth = self.noise.into_iter().fold(synth, Synth::noise);
        synth = self.margin.into_iter().fold(synth, Synth::margin);
        Ok(self.words.into_iter().fold(synth, Synth::words))
    }

    fn format(&self) -> Format {
        let extension = self.output.as_ref().and_then(|path| path.extension()?.to_str());
        let named = extension.and_then(|extension| clap::ValueEnum::from_str(extension, true).ok());
        let usual = if self.shape == Shape::Text { Format::Libsvm } else { Format::Csv };
        self.format.or(named).unwrap_or(usual)
    }
}

/// Numbers are written in full, so that a file holds exactly the rows that the library gives.
fn write(rows: Stream, format: Format, out: &mut dyn Write) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, out);
    if let Format::Csv = format {
        (1..=rows.width()).try_for_each(|column| write!(out, "x{column},"))?;
        writeln!(out, "class")?;
    }
    for row in rows {
        match format {
            Format::Csv => {
                row.to_vec().iter().try_for_each(|value| write!(out, "{value},"))?;
                writeln!(out, "{}", row.class())?;
            }
            Format::Libsvm => {
                write!(out, "{}", row.class())?;
                row.non_zeros()
                    .iter()
                    .try_for_each(|(at, value)| write!(out, " {}:{value}", at + 1))?;
                writeln!(out)?;
            }
        }
    }
    out.flush()
}

#[cfg(test)]
mod tests {
    use clap::Parser;
    use limiar::data::{Encoding, ReadOptions, Scale};

    use super::*;
    use crate::Command;

    fn parse(line: &str) -> Arguments {
        match Command::parse_from(["xtask", "generate"].into_iter().chain(line.split(' '))) {
            Command::Generate(arguments) => arguments,
            _ => unreachable!(),
        }
    }

    fn generated(line: &str) -> Result<String> {
        let (arguments, mut bytes) = (parse(line), Vec::new());
        write(arguments.synth()?.stream()?, arguments.format(), &mut bytes)?;
        Ok(String::from_utf8(bytes)?)
    }

    #[test]
    fn gates_are_written_as_truth_tables() -> Result<()> {
        assert_eq!(generated("xor --bipolar")?, "x1,x2,class\n-1,-1,0\n-1,1,1\n1,-1,1\n1,1,0\n");
        assert_eq!(generated("and -o and.libsvm")?, "0\n0 2:1\n0 1:1\n1 1:1 2:1\n");
        assert!(generated("moons --bipolar").is_err() && generated("blobs --margin 1").is_err());
        Ok(())
    }

    #[test]
    fn files_read_back_as_the_rows_that_the_library_gives() -> Result<()> {
        for kind in ["blobs --features 5 --classes 4 --seed 2", "text --features 9 --classes 3"] {
            for format in ["csv", "libsvm"] {
                let line = format!("{kind} --rows 50 --format {format}");
                let table = ReadOptions::new().read(generated(&line)?.as_bytes())?;
                let encoder = Encoding::new().scale(Scale::None).fit(&table)?;
                let expected = parse(&line).synth()?.dataset()?;
                assert_eq!(&encoder.encode(&table)?, expected.features(), "{line}");
                assert_eq!(table.labels(), expected.batch().labels());
            }
        }
        Ok(())
    }
}
