//! `cargo xtask demo`: lessons that train the real models, explain their numbers, and draw.

mod gallery;
mod lesson;
mod lessons;
mod scene;

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::builder::{PossibleValue, PossibleValuesParser};
use limiar::data::{ReadOptions, Table};
use rayon::prelude::*;

use lesson::Lesson;
use lessons::{DEMOS, Demo};

/// Run the course's demos, and write their pictures as a page with sliders
#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// One demo [default: all of them]
    #[arg(value_parser = PossibleValuesParser::new(DEMOS.iter().map(listed)))]
    name: Option<String>,

    /// Use this file's rows, in the demos that can
    #[arg(long, value_name = "FILE")]
    data: Option<PathBuf>,

    /// The file's column of labels [default: the last]
    #[arg(long, value_name = "COL", requires = "data")]
    label: Option<String>,

    /// The folder for the page and its pictures [default: target/demos]
    #[arg(short, long, value_name = "FOLDER")]
    output: Option<PathBuf>,
}

fn listed(demo: &Demo) -> PossibleValue {
    let data = if demo.takes_data() { " (takes --data)" } else { "" };
    PossibleValue::new(demo.name).help(format!("{}{data}", demo.title))
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let named = |demo: &&Demo| arguments.name.as_ref().is_none_or(|name| name == demo.name);
    let able = |demo: &&Demo| arguments.data.is_none() || demo.takes_data();
    let demos: Vec<&Demo> = DEMOS.iter().filter(named).filter(able).collect();
    ensure!(!demos.is_empty(), "this demo has its own data; --help lists those that take --data");
    let table =
        arguments.data.as_deref().map(|path| read(path, arguments.label.as_deref())).transpose()?;

    let run = |demo: &&'static Demo| {
        demo.run(table.as_ref()).with_context(|| format!("demo {}", demo.name))
    };
    let lessons =
        demos.par_iter().map(run).collect::<Vec<_>>().into_iter().collect::<Result<Vec<_>>>()?;
    let folder = arguments.output.clone().unwrap_or_else(|| crate::root().join("target/demos"));
    let page = folder.join(arguments.name.as_deref().unwrap_or("index")).with_extension("html");
    save(&lessons, &folder, &page)
        .with_context(|| format!("cannot write to {}", folder.display()))?;

    let text: String = lessons.iter().map(Lesson::to_string).collect();
    // The page is saved already, so a closed pipe loses nothing.
    let _ = writeln!(io::stdout(), "{text}For the pictures and sliders, open {}", page.display());
    Ok(())
}

fn read(path: &Path, label: Option<&str>) -> Result<Table> {
    let options = label.into_iter().fold(ReadOptions::new(), |options, label| options.label(label));
    let table = options.open(path).with_context(|| path.display().to_string())?;
    eprintln!("{}", table.summary());
    table.notices().iter().for_each(|notice| eprintln!("{notice}"));
    Ok(table)
}

/// The page holds everything. Each picture is also a file of its own, for slides.
fn save(lessons: &[Lesson], folder: &Path, page: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    for lesson in lessons {
        for (number, picture) in (1..).zip(lesson.pictures()) {
            fs::write(
                folder.join(format!("{}-{number}.svg", lesson.demo.name)),
                picture.to_string(),
            )?;
        }
    }
    fs::write(page, gallery::page(lessons))
}
