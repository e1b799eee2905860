//! What a model says of some rows, in the form that scores need.

use limiar_core::predict::{self, arg_max};
use limiar_core::{Features, Model, Result, check};

/// The predicted class of each row and, optionally, how strongly each class was favoured.
#[derive(Clone, Debug, PartialEq)]
pub struct Answers {
    classes: Vec<usize>,
    /// A number per class for each row, or none at all.
    strengths: Vec<f64>,
    probabilistic: bool,
}

impl Answers {
    /// Runs `model` once over the rows, for its probabilities if it has them, or else its scores.
    pub fn of(model: &dyn Model, rows: &Features) -> Result<Self> {
        let class_count = model.class_count();
        let Some(probabilistic) = model.as_probabilistic() else {
            return Self::from_scores(predict::scores(model, rows)?, class_count);
        };
        let probabilities = predict::probabilities(probabilistic, rows)?;
        let mut answers = Self::from_probabilities(probabilities, class_count)?;

        // Among equally likely classes, the model's scores have the last word.
        let is_tied = |&row: &usize| {
            let probabilities = &answers.strengths[row * class_count..][..class_count];
            probabilities.iter().filter(|&&p| p == probabilities[answers.classes[row]]).count() > 1
        };
        let tied: Vec<usize> = (0..rows.len()).filter(is_tied).collect();
        let settled = predict::classes(model, &rows.select(&tied));
        let settled = settled.map_err(|error| error.map_row(|row| tied[row]))?;
        tied.iter().zip(settled).for_each(|(&row, class)| answers.classes[row] = class);
        Ok(answers)
    }

    /// Predicted class numbers alone, which give no log loss and no curves.
    pub fn from_classes(classes: Vec<usize>) -> Self {
        Self { classes, strengths: Vec::new(), probabilistic: false }
    }

    /// One probability per class for each row. The likeliest class is the prediction.
    pub fn from_probabilities(probabilities: Vec<f64>, class_count: usize) -> Result<Self> {
        let classes = winners(&probabilities, class_count)?;
        Ok(Self { classes, strengths: probabilities, probabilistic: true })
    }

    /// One score per class for each row. The highest is the prediction.
    pub fn from_scores(scores: Vec<f64>, class_count: usize) -> Result<Self> {
        let classes = winners(&scores, class_count)?;
        Ok(Self { classes, strengths: to_leads(scores, class_count), probabilistic: false })
    }

    /// The predicted class of each row.
    pub fn classes(&self) -> &[usize] {
        &self.classes
    }

    /// One probability per class for each row, if there are any.
    pub fn probabilities(&self) -> Option<&[f64]> {
        self.probabilistic.then_some(&self.strengths)
    }

    /// What ranks the rows for each class: probabilities, or leads. It may be empty.
    pub(crate) fn strengths(&self) -> &[f64] {
        &self.strengths
    }
}

fn winners(by_row: &[f64], class_count: usize) -> Result<Vec<usize>> {
    check::at_least_one("classes", class_count)?;
    let whole_rows = by_row.len().next_multiple_of(class_count);
    check::count("numbers, one per class for each row", whole_rows, by_row.len())?;
    Ok(by_row.chunks_exact(class_count).map(arg_max).collect())
}

/// Replaces each score with its lead over the best of the others in its row. Scores compare within
/// a row only, but leads compare across rows.
pub(crate) fn to_leads(mut scores: Vec<f64>, class_count: usize) -> Vec<f64> {
    for scores in scores.chunks_exact_mut(class_count) {
        let winner = arg_max(scores);
        let best = std::mem::replace(&mut scores[winner], f64::NEG_INFINITY);
        let runner_up = scores[arg_max(scores)];
        scores.iter_mut().for_each(|score| *score -= best);
        scores[winner] = best - runner_up;
    }
    scores
}
