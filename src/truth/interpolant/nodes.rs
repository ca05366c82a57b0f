//! The states at which values are stored: each knot of every state that spreads, with each value of the others.

use super::knots::{Blend, Knots, WIDTH, Weights};
use crate::grid::{Axis, Grid};

/// The most states that can spread.
pub const MAX_DIMENSIONS: usize = 6;

/// The counted work of finding the knots of a value.
pub const LOCATING_WORK: u64 = 8;

/// Nodes are numbered with the spread states varying fastest.
#[derive(Clone)]
pub struct Nodes {
    /// Each with the number of its state.
    exact: Vec<(usize, Axis)>,
    pub spread: Vec<(usize, Knots)>,
    /// Those of the spread states.
    pub strides: Vec<usize>,
}

/// The nodes that a value depends on: the first of them, and the weights along each spread state.
#[derive(Clone, Copy)]
pub struct Stencil {
    pub first: usize,
    pub weights: [Weights; MAX_DIMENSIONS],
}

impl Nodes {
    pub fn new(exact: Vec<(usize, Axis)>, spread: Vec<(usize, Knots)>) -> Self {
        let stride = |axis: usize| spread[axis + 1..].iter().map(|(_, knots)| knots.at.len()).product();
        Self { strides: (0..spread.len()).map(stride).collect(), exact, spread }
    }

    #[must_use]
    pub fn with_spread(&self, spread: Vec<(usize, Knots)>) -> Self {
        Self::new(self.exact.clone(), spread)
    }

    pub fn blend(&self) -> Blend {
        self.spread[0].1.blend
    }

    /// The nodes that share the values of the exact states.
    fn block(&self) -> usize {
        self.strides[0] * self.spread[0].1.at.len()
    }

    pub fn count(&self) -> usize {
        self.exact.iter().fold(self.block(), |count, (_, axis)| count * axis.count())
    }

    /// Sets the states of a step's inputs to those of a node.
    pub fn place(&self, mut node: usize, inputs: &mut [[f64; 2]]) {
        let mut along = |count: usize| {
            let at = node % count;
            node /= count;
            at
        };
        for (state, knots) in self.spread.iter().rev() {
            inputs[*state] = [knots.at[along(knots.at.len())]; 2];
        }
        for (state, axis) in self.exact.iter().rev() {
            inputs[*state] = [axis.centre(along(axis.count())); 2];
        }
    }

    /// The first node that has the exact states of a point.
    #[inline]
    pub fn first_of_block(&self, point: impl Fn(usize) -> f64) -> usize {
        let block = self
            .exact
            .iter()
            .fold(0, |block, (state, axis)| block * axis.count() + axis.locate(point(*state)));
        block * self.block()
    }

    #[inline]
    pub fn locate(&self, point: impl Fn(usize) -> f64, stencil: &mut Stencil) {
        stencil.first = self.first_of_block(&point);
        for (((state, knots), stride), weights) in
            self.spread.iter().zip(&self.strides).zip(&mut stencil.weights)
        {
            let first;
            (first, *weights) = knots.weights(point(*state));
            stencil.first += first * stride;
        }
    }

    /// The nodes that the value at a point may depend on.
    pub fn around(&self, point: impl Fn(usize) -> f64) -> impl Iterator<Item = usize> {
        let mut stencil = Stencil::EMPTY;
        self.locate(point, &mut stencil);
        (0..WIDTH.pow(self.strides.len() as u32)).map(move |number| {
            let offsets =
                self.strides.iter().zip(0..).map(|(stride, axis)| number / WIDTH.pow(axis) % WIDTH * stride);
            stencil.first + offsets.sum::<usize>()
        })
    }

    /// The value at a point, from those at the nodes.
    pub fn value_at(&self, values: &[f64], point: impl Fn(usize) -> f64) -> f64 {
        let mut stencil = Stencil::EMPTY;
        self.locate(point, &mut stencil);
        self.interpolate(&values[stencil.first..], &stencil.weights)
    }

    /// The sum over a stencil, for values from its first node on.
    #[inline]
    pub fn interpolate(&self, values: &[f64], weights: &[Weights]) -> f64 {
        let last = self.strides.len() - 1;
        let sums = match self.strides[..last] {
            [] => std::array::from_fn(|knot| values[knot]),
            [stride] => over_one(values, &weights[0], stride),
            _ => over_several(values, &weights[..last], &self.strides),
        };
        let [a, b, c, d]: Weights = std::array::from_fn(|knot| sums[knot] * weights[last][knot]);
        (a + c) + (b + d)
    }

    /// The counted work of [`interpolate`](Self::interpolate).
    pub fn stencil_work(&self) -> u64 {
        3 + (1 << (2 * self.spread.len())) / 4
    }

    /// That of [`value_at`](Self::value_at).
    pub fn point_work(&self) -> u64 {
        self.stencil_work() + LOCATING_WORK * (self.spread.len() + self.exact.len()) as u64
    }

    /// A grid with a cell around each node, and the node of each cell.
    pub fn cells(&self) -> (Grid, Vec<usize>) {
        let bins = |(state, knots): &(usize, Knots)| {
            let ([low, high], inner) =
                (knots.ends(), knots.at.windows(2).map(|ends| ends[0].midpoint(ends[1])));
            (
                *state,
                Axis::Bins {
                    edges: [low].into_iter().chain(inner).chain([high]).collect(),
                    is_uniform: false,
                },
            )
        };
        let mut axes: Vec<_> = self.exact.iter().cloned().chain(self.spread.iter().map(bins)).collect();
        let order: Vec<usize> = axes.iter().map(|(state, _)| *state).collect();
        axes.sort_by_key(|(state, _)| *state);
        let grid = Grid::new(axes.into_iter().map(|(_, axis)| axis).collect());
        let node = |cell: usize| {
            let position: Vec<_> = grid.position(cell).collect();
            order.iter().map(|state| position[*state]).fold(0, |node, (axis, at)| node * axis.count() + at)
        };
        let nodes = (0..grid.count()).map(node).collect();
        (grid, nodes)
    }
}

impl Stencil {
    pub const EMPTY: Self = Self { first: 0, weights: [[0.0; WIDTH]; MAX_DIMENSIONS] };
}

/// Sums over one axis, for each of the knots in a row along the last.
#[inline(always)]
fn over_one(values: &[f64], weights: &Weights, stride: usize) -> Weights {
    let values = &values[..(WIDTH - 1) * stride + WIDTH];
    weighed(weights, |knot| std::array::from_fn(|along| values[knot * stride + along]))
}

fn over_several(values: &[f64], weights: &[Weights], strides: &[usize]) -> Weights {
    let from = |knot: usize| &values[knot * strides[0]..];
    match weights {
        [outer, inner] => weighed(outer, |knot| over_one(from(knot), inner, strides[1])),
        _ => weighed(&weights[0], |knot| over_several(from(knot), &weights[1..], &strides[1..])),
    }
}

#[inline(always)]
fn weighed(weights: &Weights, row: impl Fn(usize) -> Weights) -> Weights {
    let rows = [row(0), row(1), row(2), row(3)];
    let term = |knot: usize, along: usize| weights[knot] * rows[knot][along];
    std::array::from_fn(|along| (term(0, along) + term(1, along)) + (term(2, along) + term(3, along)))
}
