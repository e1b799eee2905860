//! The outlines of the regions into which a function divides the unit square.
//!
//! Marching squares finds the edges of a grid that an outline crosses. Bisection then finds where,
//! so that outlines are smooth even if the function only ever names a region.

use std::collections::BTreeSet;

use limiar_core::{Error, Result};

use crate::Point;

const BISECTIONS: usize = 5;
/// Cells beyond each side of the square, where the outlines close unseen.
const OVERSCAN: f64 = 2.0;

/// Gives the number of the region that each point is in.
pub(crate) type Divide<'a> = dyn Fn(&[Point]) -> Result<Vec<usize>> + 'a;

pub(crate) struct Region {
    pub(crate) number: usize,
    /// Closed lines. A point is in the region if an odd number of them surround it.
    pub(crate) rings: Vec<Vec<Point>>,
}

/// The regions that are met on a grid of `cells` by `cells`.
pub(crate) fn regions(cells: usize, divide: &Divide) -> Result<Vec<Region>> {
    let side = cells + 2 * OVERSCAN as usize;
    let in_square = |point: Point| point.map(|at| (at - OVERSCAN) / cells as f64);
    let centre = |cell: usize| [cell % side, cell / side].map(|at| at as f64 + 0.5);
    let grid = divide(&Vec::from_iter((0..side * side).map(centre).map(in_square)))?;

    let mut regions = Vec::new();
    let mut crossings = Vec::new();
    for &number in BTreeSet::from_iter(&grid) {
        let inside: Vec<f64> = grid.iter().map(|&other| f64::from(other == number)).collect();
        let rings = contour::contour_rings(&inside, 0.5, side, side).map_err(|error| {
            Error::Unsuitable { reason: format!("cannot outline a region: {error}") }
        })?;
        let rings: Vec<Vec<Point>> = rings
            .iter()
            .map(|ring| ring.iter().map(|point| [point.x, point.y]).collect())
            .collect();
        for &[x, y] in rings.iter().flatten() {
            // The point is half way between the centres of two cells, one in and one out.
            let [dx, dy] = if x.fract() == 0.0 { [0.5, 0.0] } else { [0.0, 0.5] };
            let mut ends = [[x - dx, y - dy], [x + dx, y + dy]];
            let on_grid = ends[0].iter().all(|at| (0.0..side as f64).contains(at));
            if !(on_grid && grid[ends[0][1] as usize * side + ends[0][0] as usize] == number) {
                ends.reverse();
            }
            crossings.push(Crossing {
                number,
                inside: in_square(ends[0]),
                outside: in_square(ends[1]),
            });
        }
        regions.push(Region { number, rings });
    }

    for _ in 0..BISECTIONS {
        let found = divide(&Vec::from_iter(crossings.iter().map(Crossing::middle)))?;
        crossings.iter_mut().zip(found).for_each(|(crossing, found)| crossing.halve(found));
    }
    let points = regions.iter_mut().flat_map(|region| region.rings.iter_mut().flatten());
    points.zip(&crossings).for_each(|(point, crossing)| *point = crossing.middle());
    Ok(regions)
}

/// A stretch that has one end in a region, and the other outside it.
struct Crossing {
    number: usize,
    inside: Point,
    outside: Point,
}

impl Crossing {
    fn middle(&self) -> Point {
        [0, 1].map(|i| self.inside[i].midpoint(self.outside[i]))
    }

    fn halve(&mut self, number_in_the_middle: usize) {
        let middle = self.middle();
        *(if number_in_the_middle == self.number { &mut self.inside } else { &mut self.outside }) =
            middle;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_disc_is_outlined_to_a_small_part_of_a_cell() {
        let radius = |[x, y]: Point| (x - 0.4).hypot(y - 0.55);
        let divide =
            |points: &[Point]| Ok(points.iter().map(|&p| usize::from(radius(p) < 0.3)).collect());
        let [outside, disc] = &regions(20, &divide).unwrap()[..] else { panic!("two regions") };
        assert_eq!((outside.rings.len(), disc.rings.len()), (2, 1));
        assert!(disc.rings[0].iter().all(|&point| (radius(point) - 0.3).abs() < 1e-3));
    }
}
