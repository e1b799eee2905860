//! Data with two features, so that a picture can show all that a model knows.

use std::cmp::Reverse;
use std::ops::Range;

use anyhow::{Result, ensure};
use limiar::core::{Dataset, Features, Model, predict};
use limiar::data::{Encoding, Table};
use limiar::eval::{Confusion, Splitter};
use limiar::plot::{Axis, Boundary, Plane, Point};
use limiar::synth::Synth;

use super::lesson::Lesson;

const TEST_ROWS: usize = 10_000;
/// A file's training rows are cut down to about this many, which a picture can still tell apart.
const MAX_TRAINING_ROWS: f64 = 400.0;
const MIN_CLASS_ROWS: usize = 6;

pub(super) type Data = Dataset<'static, usize>;

pub(super) struct Scene {
    pub(super) train: Data,
    pub(super) test: Data,
    pub(super) classes: Vec<String>,
    axes: [String; 2],
    stretched: bool,
}

impl Scene {
    pub(super) fn generated(synth: &Synth) -> Result<Self> {
        let (train, test) = synth.split(TEST_ROWS)?;
        Ok(Self { test, ..Self::of(train) })
    }

    /// Rows that are their own test.
    pub(super) fn of(data: Data) -> Self {
        let classes = data.classes().iter().map(|class| format!("class {class}")).collect();
        Self {
            train: data.clone(),
            test: data,
            classes,
            axes: ["x₁", "x₂"].map(String::from),
            stretched: false,
        }
    }

    /// The user's file, if there is one, cut down to `most_classes`; and otherwise the generated
    /// rows.
    pub(super) fn choose(
        lesson: &mut Lesson,
        file: Option<&Table>,
        most_classes: usize,
        synth: &Synth,
    ) -> Result<Self> {
        file.map_or_else(
            || Self::generated(synth),
            |table| Self::from_file(lesson, table, most_classes),
        )
    }

    /// The file's commonest classes in two features. The lesson is told what was kept.
    pub(super) fn from_file(
        lesson: &mut Lesson,
        table: &Table,
        most_classes: usize,
    ) -> Result<Self> {
        let scene = Self::read(table, most_classes)?;
        lesson.say(format!(
            "From the file: {} of its {} classes ({}), with {} rows to learn from and {} to test \
             on. The models see only {} and {}.",
            scene.classes.len(),
            table.classes().len(),
            scene.classes.join(", "),
            scene.train.features().len(),
            scene.test.features().len(),
            scene.axes[0],
            scene.axes[1],
        ));
        Ok(scene)
    }

    fn read(table: &Table, most_classes: usize) -> Result<Self> {
        let labels = table.labels();
        let kept = commonest(&labels, table.classes().len(), most_classes);
        ensure!(kept.len() >= 2, "the file needs two classes of at least {MIN_CLASS_ROWS} rows");
        let numbered = labels
            .iter()
            .enumerate()
            .filter_map(|(row, class)| Some((row, kept.binary_search(class).ok()?)));
        let (rows, labels): (Vec<usize>, Vec<usize>) = numbered.unzip();
        let held_out = (1.0 - MAX_TRAINING_ROWS / rows.len() as f64).max(0.3);
        let split = Splitter::hold_out(held_out).split(&labels)?.remove(0);

        let encoder = Encoding::new()
            .fit_rows(table, &Vec::from_iter(split.train.iter().map(|&at| rows[at])))?;
        let features = encoder.encode_rows(table, &rows)?;
        ensure!(features.width() >= 2, "the file needs at least two features");
        let (features, axes) = if features.width() == 2 {
            let names = encoder.feature_names().collect::<Vec<_>>();
            (features, [0, 1].map(|column| format!("{} (standardised)", names[column])))
        } else {
            let points = Plane::principal(&features.select(&split.train))?.project(&features)?;
            (
                Features::dense(points.concat(), 2)?,
                [1, 2].map(|at| format!("principal component {at}")),
            )
        };
        let data = Dataset::new(features, labels)?;
        let classes = kept.iter().map(|&class| table.classes()[class].to_string()).collect();
        Ok(Self {
            train: data.select(&split.train),
            test: data.select(&split.test),
            classes,
            axes,
            stretched: false,
        })
    }

    /// Lets each axis fit the rows, for pictures in which angles and lengths do not matter.
    pub(super) fn stretched(self) -> Self {
        Self { stretched: true, ..self }
    }

    pub(super) fn plane(&self) -> Result<Plane> {
        let names = self.axes.each_ref().map(String::as_str);
        let plane = Plane::pair(self.train.features(), [0, 1], names)?;
        Ok(if self.stretched { plane } else { plane.true_to_scale() })
    }

    /// The training rows.
    pub(super) fn picture(&self, title: &str) -> Result<Boundary> {
        Ok(Boundary::new(title, self.plane()?, self.train.batch(), &self.classes)?)
    }

    /// The training rows, over a model's regions.
    pub(super) fn regions(&self, title: &str, model: &dyn Model) -> Result<Boundary> {
        let mut picture = self.picture(title)?;
        picture.regions(model)?;
        Ok(picture)
    }

    /// The rows of a gate with two inputs, with room around them.
    pub(super) fn truth_table(&self, title: &str) -> Result<Boundary> {
        self.within(title, -0.75..1.75)
    }

    /// The training rows, with this range on both axes.
    pub(super) fn within(&self, title: &str, range: Range<f64>) -> Result<Boundary> {
        let axes = self.axes.each_ref().map(|name| Axis::new(name, range.clone()).whole());
        let mut picture = Boundary::empty(title, self.plane()?, axes);
        picture.scatter(&self.points(), self.labels(), &self.classes);
        Ok(picture)
    }

    pub(super) fn points(&self) -> Vec<Point> {
        self.train.features().rows().map(|row| [row.get(0), row.get(1)]).collect()
    }

    /// The class of each training row.
    pub(super) fn labels(&self) -> &[usize] {
        self.train.batch().labels()
    }
}

/// Up to `most` of the classes with the most rows, in ascending order.
fn commonest(labels: &[usize], class_count: usize, most: usize) -> Vec<usize> {
    let mut counts = vec![0; class_count];
    labels.iter().for_each(|&class| counts[class] += 1);
    let mut classes =
        Vec::from_iter((0..class_count).filter(|&class| counts[class] >= MIN_CLASS_ROWS));
    classes.sort_by_key(|&class| Reverse(counts[class]));
    classes.truncate(most);
    classes.sort_unstable();
    classes
}

/// The share of the rows that the model gets wrong.
pub(super) fn error(model: &dyn Model, data: &Data) -> Result<f64> {
    Ok(1.0
        - Confusion::of(data.batch().labels(), &predict::classes(model, data.features())?)?
            .accuracy())
}
