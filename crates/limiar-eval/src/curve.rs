//! ROC and precision-recall curves: what calling every row at or above a threshold positive would
//! give, as the threshold falls. Rows with equal scores cross it together.

use rayon::prelude::*;

/// A row's score, whether it is positive, and its weight.
pub(crate) type Ranked = (f64, bool, f64);

/// Rows of one class (the positives) and of the others, ordered by a score.
///
/// ```
/// let ranking = limiar_eval::Ranking::new([(0.9, true), (0.6, false), (0.4, true), (0.1, false)]);
/// assert_eq!(ranking.roc().unwrap().area, 0.75);
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Ranking {
    /// One for each distinct score, descending, after one that no row reaches.
    cuts: Vec<Cut>,
}

/// The weight at or above a threshold.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Cut {
    threshold: f64,
    positives: f64,
    negatives: f64,
}

/// A curve from left to right, and the area under it.
#[derive(Clone, Debug, PartialEq)]
pub struct Curve {
    /// One point for each distinct score, after one at a threshold of +∞.
    pub points: Vec<Point>,
    /// The area, from 0 to 1.
    pub area: f64,
}

/// A point on a [`Curve`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point {
    /// The false positive rate (ROC), or the recall.
    pub x: f64,
    /// The true positive rate (ROC), or the precision.
    pub y: f64,
    /// The lowest score that is called positive.
    pub threshold: f64,
}

impl Ranking {
    /// Ranks rows given as `(score, is positive)`. A NaN ranks lowest.
    pub fn new(rows: impl IntoIterator<Item = (f64, bool)>) -> Self {
        Self::weighted(rows.into_iter().map(|(score, positive)| (score, positive, 1.0)))
    }

    /// Ranks rows given as `(score, is positive, weight)`.
    pub fn weighted(rows: impl IntoIterator<Item = (f64, bool, f64)>) -> Self {
        let rows: Vec<Ranked> = rows.into_iter().collect();
        Self::cut_at(rows.iter().map(|row| row.0), rows.iter().copied())
    }

    /// A ranking with the same areas as the full one, but quicker: the order of the negatives that
    /// lie between two positives is left unknown.
    pub(crate) fn for_areas(rows: impl Iterator<Item = Ranked> + Clone) -> Self {
        Self::cut_at(rows.clone().filter(|row| row.1).map(|row| row.0), rows)
    }

    fn cut_at(scores: impl Iterator<Item = f64>, rows: impl Iterator<Item = Ranked>) -> Self {
        let defined = |score: f64| score.max(f64::NEG_INFINITY);
        let mut scores: Vec<f64> = scores.map(defined).collect();
        scores.par_sort_unstable_by(|a, b| b.total_cmp(a));
        scores.dedup();

        // The negative and positive weight above the first score, at it, above the second, …
        let mut bins = vec![[0.0; 2]; 2 * scores.len() + 1];
        for (score, positive, weight) in rows {
            let above = scores.partition_point(|&other| other > defined(score));
            let tied = scores.get(above) == Some(&defined(score));
            bins[2 * above + usize::from(tied)][usize::from(positive)] += weight;
        }

        let mut cut = Cut { threshold: f64::INFINITY, positives: 0.0, negatives: 0.0 };
        let mut cuts = vec![cut];
        for (bin, [negatives, positives]) in bins.into_iter().enumerate() {
            if negatives + positives > 0.0 {
                cut.threshold = scores.get(bin / 2).copied().unwrap_or(f64::NEG_INFINITY);
                cut.negatives += negatives;
                cut.positives += positives;
                cuts.push(cut);
            }
        }
        Self { cuts }
    }

    /// True against false positive rate, if there are rows of both kinds. The area is the chance
    /// that a positive outranks a negative, with a tie counting half.
    pub fn roc(&self) -> Option<Curve> {
        let all = self.cuts.last().filter(|all| all.positives > 0.0 && all.negatives > 0.0)?;
        let point = |cut: &Cut| (cut.negatives / all.negatives, cut.positives / all.positives);
        Some(self.curve(point, |left, right| (left + right) / 2.0))
    }

    /// Precision against recall, if there are positives. The area is the average precision: steps,
    /// since a straight line between two points promises more than any threshold gives.
    pub fn precision_recall(&self) -> Option<Curve> {
        let all = self.cuts.last().filter(|all| all.positives > 0.0)?;
        let point = |cut: &Cut| {
            let called = cut.positives + cut.negatives;
            (cut.positives / all.positives, if called > 0.0 { cut.positives / called } else { 1.0 })
        };
        Some(self.curve(point, |_, right| right))
    }

    fn curve(&self, point: impl Fn(&Cut) -> (f64, f64), height: fn(f64, f64) -> f64) -> Curve {
        let point = |cut| {
            let (x, y) = point(cut);
            Point { x, y, threshold: cut.threshold }
        };
        let points: Vec<Point> = self.cuts.iter().map(point).collect();
        let strips = points.array_windows().map(|[a, b]| (b.x - a.x) * height(a.y, b.y));
        Curve { area: strips.sum::<f64>().min(1.0), points }
    }
}
