//! A Gaussian mixture, fitted round by round.

use std::f64::consts::TAU;

use anyhow::Result;
use limiar::core::Moments;
use limiar::data::Table;
use limiar::nalgebra::DMatrix;
use limiar::plot::{Axis, Boundary, Chart, Figure, Style};
use limiar::prelude::*;
use limiar::stats::{GaussianMixture, GaussianMixtureModel, Gaussians};

use crate::demo::lesson::{Frame, Lesson, number, vector};
use crate::demo::scene::Scene;

const ROUNDS: usize = 60;

pub(super) fn teach(lesson: &mut Lesson, file: Option<&Table>) -> Result<()> {
    let spreads = [[1.6, 1.0, 1.0, 0.9], [0.25, -0.2, -0.2, 1.4], [1.1, 0.0, 0.0, 0.25]];
    let spreads = spreads.map(|spread| DMatrix::from_row_slice(2, 2, &spread));
    let means = DMatrix::from_row_slice(3, 2, &[-1.8, 1.2, 2.8, 0.6, -0.8, -2.4]);
    let truth = Gaussians::new(&means, &spreads)?;
    let truth = GaussianMixtureModel::new(truth, &[0.45, 0.3, 0.25])?;
    let scene = match file {
        Some(table) => Scene::from_file(lesson, table, 6)?,
        None => {
            let (rows, components) = truth.sample(300, 0)?;
            Scene::of(Dataset::new(&rows, components)?)
        }
    };
    lesson.say(
        "These rows have no labels. The E step shares each row among the Gaussians, by Bayes' \
         rule. The M step fits each Gaussian to its share. The two take turns, here from a poor \
         start on purpose, and no round can lower the likelihood.",
    );
    let rows = scene.train.features();
    let settings = GaussianMixture::new().iterations(ROUNDS).tolerance(1e-4);
    let mut training = settings.start_from(rows, &huddle(rows, scene.classes.len())?)?;
    let mut rounds = vec![training.model().clone()];
    let mut stop = None;
    while stop.is_none() {
        stop = training.step()?;
        rounds.push(training.model().clone());
    }
    let per_row = |model: &GaussianMixtureModel| -> Result<f64> {
        Ok(model.log_densities(rows)?.iter().sum::<f64>() / rows.len() as f64)
    };
    let likelihoods = rounds.iter().map(per_row).collect::<Result<Vec<_>>>()?;
    let mut frames = Vec::new();
    for (round, model) in rounds.iter().enumerate() {
        let caption = format!(
            "Round {round}: a log-likelihood of {} a row, with weights {}.",
            number(likelihoods[round]),
            vector(model.weights())
        );
        frames.push(Frame::new(
            caption,
            [picture(&scene, model, round)?, climb(&likelihoods, round)],
        ));
    }
    lesson.slider("round", frames, usize::MAX);

    let last = rounds.len() - 1;
    lesson.claim(
        likelihoods.is_sorted_by(|before, after| before - 1e-9 <= *after),
        format!(
            "The log-likelihood of a row rises in each of {last} rounds, from {} to {}.",
            number(likelihoods[0]),
            number(likelihoods[last])
        ),
    );
    if file.is_none() {
        let (found, wanted) = (rounds[last].components().means(), truth.components().means());
        let nearest = |mean| {
            found.row_iter().map(|other| other.metric_distance(&mean)).fold(f64::MAX, f64::min)
        };
        let farthest = wanted.row_iter().map(nearest).fold(0.0, f64::max);
        lesson.claim(
            farthest < 0.3,
            format!(
                "Each of the three means that drew the rows is found, to within {}.",
                number(farthest)
            ),
        );
    }
    Ok(())
}

/// Round Gaussians, close together and off to one side.
fn huddle(rows: &Features, count: usize) -> Result<GaussianMixtureModel> {
    let moments = Moments::of(rows, None);
    let spread = (moments.variance().iter().sum::<f64>() / 2.0).sqrt();
    let mean = |component: usize, axis: usize| {
        let angle = TAU * (component as f64 / count as f64 + axis as f64 / 4.0);
        moments.mean[axis] + spread * (0.3 + 0.25 * angle.cos())
    };
    let round = DMatrix::identity(2, 2) * (spread * spread / 3.0);
    Ok(GaussianMixtureModel::new(
        Gaussians::new(&DMatrix::from_fn(count, 2, mean), &vec![round; count])?,
        &vec![1.0; count],
    )?)
}

fn picture(scene: &Scene, model: &GaussianMixtureModel, round: usize) -> Result<Figure> {
    let (rows, components) = (scene.train.features(), model.components());
    let names = Vec::from_iter((1..=components.count()).map(|number| format!("Gaussian {number}")));
    let clusters = limiar::core::Batch::new(rows.clone(), model.clusters(rows)?, names.len())?;
    let mut picture = Boundary::new(&format!("Round {round}"), scene.plane()?, &clusters, &names)?;
    for at in 0..components.count() {
        let mean = components.mean(at);
        picture.ellipse(mean, &components.covariance(at), Style::series(at).width(2.5))?;
        picture.points([[mean[0], mean[1]]], Style::ink().radius(4.5).named("mean"));
    }
    picture.note(
        "Each row is marked as its likeliest Gaussian. Ellipses lie two standard deviations from \
         the means.",
    );
    Ok(picture.finish())
}

fn climb(likelihoods: &[f64], round: usize) -> Figure {
    let x = Axis::around("round", [0.0, likelihoods.len() as f64 - 1.0]).whole();
    let mut chart = Chart::new(
        "The likelihood only rises",
        x,
        Axis::around("log-likelihood of a row", likelihoods.iter().copied()),
    );
    let points = (0..).zip(likelihoods).map(|(at, &likelihood)| [f64::from(at), likelihood]);
    chart
        .line(points.clone(), Style::ink().width(1.0).opacity(0.25))
        .line(points.take(round + 1), Style::series(4).width(2.5));
    chart
        .points([[round as f64, likelihoods[round]]], Style::ink().radius(6.0).named("this round"));
    chart.finish()
}
