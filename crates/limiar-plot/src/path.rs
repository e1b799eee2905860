//! Lines through pixels, with no more points than the eye needs.

use crate::Point;

/// How far, in pixels, a drawn line may stray from the true one.
const TOLERANCE: f64 = 0.15;

/// SVG path data for a line through the pixels.
pub(crate) fn through(pixels: impl IntoIterator<Item = Point>) -> String {
    let mut pixels: Vec<Point> = pixels.into_iter().collect();
    pixels.dedup_by(|next, kept| (next[0] - kept[0]).hypot(next[1] - kept[1]) < TOLERANCE);
    let command =
        |(at, [x, y]): (usize, Point)| format!("{}{x:.1} {y:.1}", if at == 0 { 'M' } else { ' ' });
    simplified(&pixels).enumerate().map(command).collect()
}

/// Douglas and Peucker's method: keep the point farthest from a chord, until none is far.
fn simplified(pixels: &[Point]) -> impl Iterator<Item = Point> {
    let mut kept = vec![true; pixels.len()];
    let mut chords = vec![(0, pixels.len().saturating_sub(1))];
    while let Some((first, last)) = chords.pop() {
        let stray = |at: usize| (distance(pixels[at], pixels[first], pixels[last]), at);
        match (first + 1..last).map(stray).max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((far, at)) if far > TOLERANCE => chords.extend([(first, at), (at, last)]),
            Some(_) => kept[first + 1..last].fill(false),
            None => {}
        }
    }
    pixels.iter().zip(kept).filter_map(|(&pixel, kept)| kept.then_some(pixel))
}

fn distance(point: Point, start: Point, end: Point) -> f64 {
    let ([x, y], [dx, dy]) =
        ([0, 1].map(|i| point[i] - start[i]), [0, 1].map(|i| end[i] - start[i]));
    let along = ((x * dx + y * dy) / (dx * dx + dy * dy).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
    (x - along * dx).hypot(y - along * dy)
}
