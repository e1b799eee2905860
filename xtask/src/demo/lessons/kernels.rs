//! A line in a larger space, and the kernels that stand for such spaces.

use std::f64::consts::SQRT_2;

use anyhow::Result;
use limiar::data::Table;
use limiar::kernel::Formula;
use limiar::plot::{Axis, Chart, Figure, Point, Style};
use limiar::prelude::*;
use limiar::synth::{Shape, Synth};

use crate::demo::lesson::{Frame, Lesson, number, percent};
use crate::demo::scene::{Data, Scene, error};

const LIFT_STEPS: u8 = 10;

pub(super) fn teach(lesson: &mut Lesson, file: Option<&Table>) -> Result<()> {
    if file.is_none() {
        lift_circles(lesson)?;
    }
    let scene = Scene::choose(lesson, file, 8, &Synth::new(Shape::Moons).rows(160).noise(0.18))?
        .stretched();
    compare_kernels(lesson, &scene)
}

fn lift_circles(lesson: &mut Lesson) -> Result<()> {
    lesson.say(
        "No line separates two rings. Give each point a third feature, x₃ = x₁² + x₂², and the \
         outer ring rises above the inner, so that a plane passes between them. Seen from above, \
         that plane is a circle.",
    );
    let scene = Scene::generated(&Synth::new(Shape::Circles).rows(160).noise(0.07))?;
    let linear = Svm::new().kernel(Kernel::linear()).c(100.0);
    let (flat, raised) =
        (linear.clone().c(1.0).fit(&scene.train)?, linear.fit(&lifted(&scene.train)?)?);
    let machine = &raised.machines()[0];
    let (w, bias) = (machine.weights(raised.support_vectors()), machine.bias());
    let plane_height = |[x, y]: Point| -(w[0] * x + w[1] * y + bias) / w[2];

    let mut from_above = scene.picture("Seen from above")?;
    let before = from_above.clone().finish();
    let above_plane = |rows: &Features| {
        Ok(rows
            .rows()
            .map(|row| [row.get(0), row.get(1)])
            .map(|point| height(point) > plane_height(point))
            .collect())
    };
    from_above.contour(&above_plane, Style::series(2).width(2.5).named("where the plane cuts"))?;

    let mut frames = Vec::new();
    for lift in (0..=LIFT_STEPS).map(|step| f64::from(step) / f64::from(LIFT_STEPS)) {
        let caption = format!("x₃ = {lift} · (x₁² + x₂²)");
        frames.push(Frame::new(caption, [in_space(&scene, lift, None), before.clone()]));
    }
    let caption = "A linear SVM in the three features finds this plane.".into();
    frames.push(Frame::new(
        caption,
        [in_space(&scene, 1.0, Some(&plane_height)), from_above.finish()],
    ));
    lesson.slider("lift", frames, usize::MAX);

    let (flat_error, raised_error) =
        (error(flat.model(), &scene.train)?, error(raised.model(), &lifted(&scene.train)?)?);
    lesson.claim(
        flat_error > 0.25 && raised_error == 0.0,
        format!(
            "A line gets {} of the rows wrong, and the plane {}.",
            percent(flat_error),
            percent(raised_error)
        ),
    );

    lesson.say(
        "A separator needs only dot products between points, and a kernel gives those without \
         building the features: (x·z)² is the dot product of φ(x) = (x₁², √2·x₁x₂, x₂²) and φ(z).",
    );
    let phi = |[x, y]: Point| [x * x, SQRT_2 * x * y, y * y];
    let kernel = Formula::Polynomial { gamma: 1.0, coef0: 0.0, degree: 2 };
    let points = scene.points();
    let gap = |x: Point, z: Point| {
        let explicit: f64 = phi(x).iter().zip(phi(z)).map(|(a, b)| a * b).sum();
        (kernel.value(x[..].into(), z[..].into()) - explicit).abs()
    };
    let worst =
        points.iter().flat_map(|&x| points.iter().map(move |&z| gap(x, z))).fold(0.0, f64::max);
    lesson.claim(
        worst < 1e-12,
        format!(
            "Over all {} pairs of rows, the two differ by at most {worst:.0e}.",
            points.len().pow(2)
        ),
    );
    Ok(())
}

fn height([x, y]: Point) -> f64 {
    x * x + y * y
}

fn lifted(data: &Data) -> Result<Data> {
    let rows = data
        .features()
        .rows()
        .map(|row| [row.get(0), row.get(1)])
        .flat_map(|[x, y]| [x, y, height([x, y])]);
    Ok(Dataset::new(Features::dense(Vec::from_iter(rows), 3)?, data.labels().copied())?)
}

/// The rings raised by `lift`, seen from a little above the side.
fn in_space(scene: &Scene, lift: f64, plane: Option<&dyn Fn(Point) -> f64>) -> Figure {
    let (turn, tilt) = (-0.45_f64, 0.5 - 0.4 * lift);
    let seen = |[x, y]: Point, z: f64| {
        let depth = x * turn.sin() + y * turn.cos();
        [x * turn.cos() - y * turn.sin(), depth * tilt.sin() + 1.5 * z * tilt.cos()]
    };
    let mut chart = Chart::sized(
        "Lifted into three dimensions",
        Axis::hidden(-1.9..1.9),
        Axis::hidden(-0.95..2.25),
        [490.0, 400.0],
    );
    let corners = [[-1.25, -1.25], [1.25, -1.25], [1.25, 1.25], [-1.25, 1.25], [-1.25, -1.25]];
    let stem = Style::ink().width(1.0).opacity(0.07);
    chart.area(corners.map(|corner| seen(corner, 0.0)), Style::ink().opacity(0.05));
    for (end, z, name) in
        [([1.25, -1.25], 0.0, "x₁"), ([-1.25, 1.25], 0.0, "x₂"), ([-1.25, -1.25], 1.2, "x₃")]
    {
        let tip = seen(end, z);
        chart.arrow(seen(corners[0], 0.0), tip, Style::ink().width(1.2));
        chart.label([tip[0], tip[1] + if name == "x₁" { -0.13 } else { 0.13 }], name, Style::ink());
    }
    if let Some(plane) = plane {
        let edge = corners.map(|corner| seen(corner, plane(corner)));
        chart
            .area(edge, Style::series(2).opacity(0.25).named("separating plane"))
            .line(edge, Style::series(2).width(1.2));
    }
    let all = scene.points();
    for (class, rows) in scene.train.batch().rows_by_class().iter().enumerate() {
        let points = Vec::from_iter(rows.iter().map(|&row| all[row]));
        for &point in &points {
            chart.line([seen(point, 0.0), seen(point, lift * height(point))], stem.clone());
        }
        let raised = points.iter().map(|&point| seen(point, lift * height(point)));
        chart.points(raised, Style::series(class).named(&scene.classes[class]));
    }
    chart.finish()
}

fn compare_kernels(lesson: &mut Lesson, scene: &Scene) -> Result<()> {
    lesson.say(
        "Each kernel stands for another space, and so for another family of boundaries. The same \
         SVM, with C = 10:",
    );
    let kernels = [
        ("Linear: x·z", Kernel::linear()),
        ("Polynomial: (x·z + 1)²", Kernel::polynomial(2).gamma(1.0).coef0(1.0)),
        ("Polynomial: (x·z + 1)³", Kernel::polynomial(3).gamma(1.0).coef0(1.0)),
        ("Sigmoid: tanh(0.5 x·z − 1)", Kernel::sigmoid().gamma(0.5).coef0(-1.0)),
        ("RBF: exp(−‖x − z‖²)", Kernel::rbf().gamma(1.0)),
        ("RBF: exp(−100 ‖x − z‖²)", Kernel::rbf().gamma(100.0)),
    ];
    let (mut panels, mut rows, mut errors) = (Vec::new(), Vec::new(), Vec::new());
    for (title, kernel) in kernels {
        let model = Svm::new().kernel(kernel).c(10.0).fit(&scene.train)?;
        let (seen, unseen) =
            (error(model.model(), &scene.train)?, error(model.model(), &scene.test)?);
        let mut picture = scene.regions(title, model.model())?;
        picture.margins(model.model())?.note(format!("{} wrong on new rows.", percent(unseen)));
        panels.push(picture.finish());
        rows.push([
            title.into(),
            number(model.support_vectors().len() as f64),
            percent(seen),
            percent(unseen),
        ]);
        errors.push(unseen);
    }
    lesson.show(Figure::grid(3, panels));
    lesson.table(["kernel", "support vectors", "training error", "error on new rows"], rows);
    lesson.claim(
        errors[4] < errors[0] && errors[4] < errors[5],
        format!(
            "A wide RBF kernel ({}) beats both the line ({}), which is too stiff, and a narrow one \
             ({}), which learns its rows by heart.",
            percent(errors[4]),
            percent(errors[0]),
            percent(errors[5]),
        ),
    );
    Ok(())
}
