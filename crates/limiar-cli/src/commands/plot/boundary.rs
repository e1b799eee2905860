//! Decision regions, with whichever parts of the model can be seen.

use anyhow::{Result, bail};
use limiar::core::{Features, IntoFeatures, Model};
use limiar::data::{Encoder, nearest};
use limiar::kernel::KernelModel;
use limiar::neighbors::CentroidModel;
use limiar::plot::{self, Boundary, Figure, Plane, Style};
use limiar::registry::Input;
use limiar::stats::{GaussianNbModel, Gaussians, LdaModel, MixtureModel, QdaModel};
use limiar::{AnyModel, Pipeline};

use super::sample::Sample;
use crate::exit::Usage;

/// An ellipse needs the whole covariance matrix, which past this width is not worth building.
const WIDEST_ELLIPSE: usize = 1024;

/// The features that the user chose: each by name, or by position from 1.
pub(super) fn columns(encoder: &Encoder, chosen: [&str; 2]) -> Result<[usize; 2]> {
    let find = |wanted: &str| {
        let named =
            encoder.feature_names().position(|name| name.eq_ignore_ascii_case(wanted.trim()));
        let numbered = wanted.parse::<usize>().ok().filter(|at| (1..=encoder.width()).contains(at));
        named.or(numbered.map(|at| at - 1)).ok_or_else(|| {
            let names = Vec::from_iter(encoder.feature_names().take(100_000));
            let nearest = nearest(wanted, names.iter().map(String::as_str)).unwrap_or_default();
            Usage(format!("the model has no feature `{wanted}`; the nearest is `{nearest}`"))
        })
    };
    let columns = [find(chosen[0])?, find(chosen[1])?];
    if columns[0] == columns[1] {
        bail!(Usage("-x and -y must be different features".into()));
    }
    Ok(columns)
}

pub(super) fn draw(
    title: &str,
    pipeline: &Pipeline,
    sample: &Sample,
    columns: Option<[usize; 2]>,
) -> plot::Result<Figure> {
    let (model, rows) = (pipeline.model(), sample.rows.features());
    let mut plane = plane(pipeline.encoder(), rows, columns)?;
    if pipeline.learner().is_some_and(|learner| learner.input() == Input::Codes) {
        plane = plane.on_whole_numbers(rows);
    } else if model.method().name() == "multinomial-nb" {
        plane = plane.non_negative();
    }
    let mut picture = Boundary::new(title, plane, &sample.rows, &sample.classes)?;
    if rows.len() < sample.total {
        picture.note(format!("Those are a random part of the file's {} rows.", sample.total));
    }
    picture.regions(model)?;
    draw_parts(&mut picture, model)?;
    Ok(picture.finish())
}

/// Features are shown in the file's own units; principal components in those that the model sees.
fn plane(encoder: &Encoder, rows: &Features, columns: Option<[usize; 2]>) -> plot::Result<Plane> {
    let name = |column| encoder.feature_names().nth(column).unwrap_or_default();
    let (plane, columns) = match (columns, encoder.width()) {
        (None, 1) => (Plane::single(&name(0)), [0, 0]),
        (None, 3..) => return Plane::principal(rows),
        _ => {
            let [x, y] = columns.unwrap_or([0, 1]);
            (Plane::pair(rows, [x, y], [&name(x), &name(y)])?, [x, y])
        }
    };
    let scaler = encoder.scaler();
    Ok(plane.in_units(columns.map(|at| scaler.shift(at)), columns.map(|at| scaler.scale(at))))
}

fn draw_parts(picture: &mut Boundary, model: &AnyModel) -> plot::Result<()> {
    if matches!(model.method().name(), "svm" | "linear-svm") {
        picture.margins(model.as_calibrated().map_or(model, |calibrated| calibrated.inner()))?;
    }
    if let Some(model) = model.downcast::<KernelModel>() {
        picture.rings(model.support_vectors(), "support vectors")?;
    }
    if let Some(model) = model.downcast::<CentroidModel>() {
        picture.rings(&model.centroids().into_features()?, "centroids")?;
    }
    if (2..=WIDEST_ELLIPSE).contains(&model.width()) {
        let gaussians = gaussians(model);
        for &(class, set, at) in &gaussians {
            picture.ellipse(set.mean(at), &set.covariance(at), Style::series(class).width(1.5))?;
        }
        if !gaussians.is_empty() {
            picture.note("Ellipses lie two standard deviations from the means.");
        }
    }
    Ok(())
}

/// Each of the model's Gaussians: its class, the set that it is in, and its place there.
fn gaussians(model: &AnyModel) -> Vec<(usize, &Gaussians, usize)> {
    if let Some(model) = model.downcast::<MixtureModel>() {
        let sets =
            model.density().mixtures().iter().map(|mixture| mixture.components()).enumerate();
        return sets
            .flat_map(|(class, set)| (0..set.count()).map(move |at| (class, set, at)))
            .collect();
    }
    let naive = model.downcast::<GaussianNbModel>().map(|model| -> &Gaussians { model.density() });
    let linear = model.downcast::<LdaModel>().map(|model| -> &Gaussians { model.density() });
    let quadratic = model.downcast::<QdaModel>().map(|model| -> &Gaussians { model.density() });
    let set = naive.or(linear).or(quadratic).into_iter();
    set.flat_map(|set| (0..set.count()).map(move |class| (class, set, class))).collect()
}
