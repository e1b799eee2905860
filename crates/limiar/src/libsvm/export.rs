//! From a pipeline to the files that `svm-predict` and `svm-scale` read.

use std::io::{self, Write};

use limiar_core::Model;
use limiar_core::multiclass::{pair_place, pairs};
use limiar_data::{Encoder, Label};
use limiar_kernel::{Formula, KernelFunction, Svm, SvmModel};

use super::coefficient_place;
use crate::{Error, Pipeline, Result};

/// The relative error in a scale that is no worse than `svm-scale`'s own six digits.
const SCALE_PRECISION: f64 = 1e-6;

/// What to do about LIBSVM's classes being whole numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClassNames {
    /// Keep the labels, and refuse any that is not a whole number.
    Keep,
    /// Number the classes from 1, in the order of [`Pipeline::classes`].
    Number,
}

/// An SVM that LIBSVM's files can express.
#[derive(Clone, Debug)]
pub struct LibsvmExport<'a> {
    svm: &'a SvmModel,
    formula: Formula,
    encoder: &'a Encoder,
    labels: Vec<i32>,
}

impl Pipeline {
    /// Readies the model for `svm-predict`, or says why it would predict differently there.
    pub fn to_libsvm(&self, names: ClassNames) -> Result<LibsvmExport<'_>> {
        let model = self.model();
        let svm = model.downcast::<SvmModel>().filter(|_| model.method().is::<Svm>());
        let Some((svm, formula)) = svm.and_then(|svm| Some((svm, svm.kernel().formula()?))) else {
            return Err(refusal(format!("it is `{}`, not `svm`", model.method().name())));
        };
        if model.as_calibrated().is_some() {
            return Err(refusal("it is calibrated, so its labels are not the SVM's votes"));
        }
        let labels = match names {
            ClassNames::Keep => self.classes().iter().map(whole_number).collect::<Result<_>>()?,
            ClassNames::Number => (1..).take(self.classes().len()).collect(),
        };
        let export = LibsvmExport { svm, formula, encoder: self.encoder(), labels };
        export.check_columns()?;
        Ok(export)
    }
}

fn refusal(reason: impl Into<String>) -> Error {
    Error::Export { reason: reason.into() }
}

fn whole_number(label: &Label) -> Result<i32> {
    let number = label.as_number().filter(|&number| f64::from(number as i32) == number);
    number.map(|number| number as i32).ok_or_else(|| {
        refusal(format!(
            "its class `{label}` is not a 32-bit whole number; --number-classes numbers the classes"
        ))
    })
}

impl LibsvmExport<'_> {
    /// LIBSVM's label for each class.
    pub fn labels(&self) -> &[i32] {
        &self.labels
    }

    /// Whether rows must pass through `svm-scale -r` with [the ranges](Self::write_ranges) first.
    pub fn needs_ranges(&self) -> bool {
        !self.encoder.scaler().is_identity()
    }

    /// Writes the model file.
    pub fn write_model(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "svm_type c_svc")?;
        match self.formula {
            Formula::Linear => writeln!(out, "kernel_type linear"),
            Formula::Polynomial { gamma, coef0, degree } => writeln!(
                out,
                "kernel_type polynomial\ndegree {degree}\ngamma {gamma:?}\ncoef0 {coef0:?}"
            ),
            Formula::Rbf { gamma } => writeln!(out, "kernel_type rbf\ngamma {gamma:?}"),
            Formula::Sigmoid { gamma, coef0 } => {
                writeln!(out, "kernel_type sigmoid\ngamma {gamma:?}\ncoef0 {coef0:?}")
            }
        }?;

        // With the classes in reverse, decision values keep their sign, and 0 means the same class.
        let class_count = self.svm.class_count();
        let reverse = |class: usize| class_count - 1 - class;
        let classes: Vec<usize> = self.svm.support_classes().iter().map(|&c| reverse(c)).collect();
        let mut coefficients = vec![vec![0.0; class_count - 1]; classes.len()];
        let mut rhos = Vec::new();
        for (i, j) in pairs(class_count) {
            let machine = &self.svm.machines()[pair_place(reverse(j), reverse(i), class_count)];
            rhos.push(-machine.bias());
            for (at, beta) in machine.terms() {
                coefficients[at][coefficient_place(classes[at], i + j - classes[at])] += beta;
            }
        }
        let mut by_class = vec![Vec::new(); class_count];
        classes.iter().enumerate().for_each(|(at, &class)| by_class[class].push(at));

        writeln!(out, "nr_class {class_count}\ntotal_sv {}", classes.len())?;
        writeln!(out, "rho {}", spaced(rhos))?;
        writeln!(out, "label {}", spaced(self.labels.iter().rev()))?;
        writeln!(out, "nr_sv {}\nSV", spaced(by_class.iter().map(Vec::len)))?;
        for at in by_class.into_iter().flatten() {
            write!(out, "{}", spaced(&coefficients[at]))?;
            for (column, value) in self.svm.support_vectors().row(at).non_zeros() {
                write!(out, " {}:{value:?}", column + self.first_index())?;
            }
            writeln!(out)?;
        }
        Ok(())
    }

    /// Writes the file for `svm-scale -r`, which maps each feature's range to [0, 1].
    pub fn write_ranges(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "x\n0 1")?;
        self.ranges().try_for_each(|(at, low, high)| writeln!(out, "{} {low:?} {high:?}", at + 1))
    }

    fn ranges(&self) -> impl Iterator<Item = (usize, f64, f64)> {
        let scaler = self.encoder.scaler();
        (0..self.svm.width()).map(|at| (at, scaler.shift(at), scaler.shift(at) + scaler.scale(at)))
    }

    fn first_index(&self) -> usize {
        self.encoder.first_index().unwrap_or(1)
    }

    fn check_columns(&self) -> Result<()> {
        if let Some(column) = self.encoder.columns().iter().find(|c| c.categories().is_some()) {
            let name = column.name();
            return Err(refusal(format!("LIBSVM cannot encode the categories of column `{name}`")));
        }
        let rounded = |(at, low, high): (usize, f64, f64)| {
            ((high - low) / self.encoder.scaler().scale(at) - 1.0).abs() > SCALE_PRECISION
        };
        if self.needs_ranges() && self.first_index() == 0 {
            Err(refusal("svm-scale drops feature 0; train with --scale none"))
        } else if self.needs_ranges() && self.ranges().any(rounded) {
            Err(refusal("a feature's spread is too small beside its offset for svm-scale"))
        } else {
            Ok(())
        }
    }
}

fn spaced(values: impl IntoIterator<Item: std::fmt::Debug>) -> String {
    values.into_iter().map(|value| format!("{value:?}")).collect::<Vec<_>>().join(" ")
}
