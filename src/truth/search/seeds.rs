//! Actions that a search must try, since even samples could miss them: where the cost is least, and those that lead to
//! the best states.

use std::collections::BinaryHeap;

use crate::grid::{Grid, spaced};
use crate::integrate::{Bounds, Condition, Inspector, Later};
use crate::model::Interval;

/// The most wells of the relative values that are aimed at.
const MAX_WELLS: usize = 3;
/// The steps of false position that aim an action.
const AIMING_STEPS: usize = 4;

/// The middles of the lowest cells that are below their neighbours, as each state with its value.
pub fn wells(grid: &Grid, values: &[f64]) -> Vec<(usize, f64)> {
    let is_well = |cell: &usize| {
        let sides = (0..grid.axes.len()).flat_map(|state| grid.neighbours(*cell, state));
        sides.flatten().all(|side| values[*cell] <= values[side])
    };
    let mut cells: Vec<usize> = (0..values.len()).filter(is_well).collect();
    cells.sort_by(|one, other| values[*one].total_cmp(&values[*other]));
    // A level stretch counts once.
    cells.dedup_by(|later, earlier| values[*later] == values[*earlier]);
    cells.into_iter().take(MAX_WELLS).flat_map(|cell| grid.centre(cell).into_iter().enumerate()).collect()
}

/// The values of an action at which a next state is at a well, with everything else at its middle.
pub fn aiming_at(
    targets: &mut Inspector<'_>,
    input: usize,
    bounds: &Bounds,
    wells: &[(usize, f64)],
    samples: usize,
) -> Vec<f64> {
    let Some(dimension) = targets.program.dimensions.iter().position(|of| of.column == input) else {
        return Vec::new();
    };
    targets.program.begin(bounds);
    targets.enclose(Later::Deviating { deviations: 0.0, mirrored: 0 });
    targets.program.refresh();
    let (program, mut found) = (&mut targets.program, Vec::new());
    for &(state, well) in wells {
        let mut miss = |at: f64| {
            program.vary(dimension, at);
            (at, program.output(state) - well)
        };
        let misses: Vec<_> = spaced(0.0, 1.0, samples).into_iter().map(&mut miss).collect();
        for pair in misses.windows(2).filter(|pair| pair[0].1 * pair[1].1 < 0.0) {
            let (mut one, mut other) = (pair[0], pair[1]);
            for _ in 0..AIMING_STEPS {
                let next = miss(one.0 + (other.0 - one.0) * one.1 / (one.1 - other.1));
                one = if next.1 * other.1 < 0.0 { other } else { one };
                other = next;
            }
            found.push(other.0);
        }
    }
    found
        .into_iter()
        .map(|position| program.value_at(dimension, position))
        .filter(|value| value.is_finite())
        .collect()
}

/// The real actions, as inputs with their values, at which the cost is least without noise. It is a search by branch
/// and bound, with the states at their middles.
pub fn cheapest(
    cost: &mut Inspector<'_>,
    mut allow: Option<&mut Condition<'_>>,
    reals: &[usize],
    whole: &Bounds,
    splits: usize,
) -> Vec<(usize, f64)> {
    let middle =
        |bounds: &Bounds| bounds.iter().map(|[low, high]| [low.midpoint(*high); 2]).collect::<Vec<_>>();
    let mut least = |bounds: &Bounds| {
        let is_allowed = allow.as_mut().is_none_or(|allow| allow.holds_in(bounds) != Interval::ZERO);
        cost.program.begin(bounds);
        (is_allowed && !cost.program.dimensions.is_empty())
            .then(|| cost.enclose(Later::WithoutNoise).range.low)
    };
    let mut first = middle(whole);
    for &input in reals {
        first[input] = whole[input];
    }
    // Each box with the times that it has been halved. The heap has the least bound on top, and the smallest box among
    // equals.
    let (mut boxes, mut waiting) = (vec![(first, 0)], BinaryHeap::from([(0, 0)]));
    let mut best = (f64::INFINITY, Vec::new());
    for _ in 0..splits {
        let Some((_, number)) = waiting.pop() else { break };
        let (bounds, halvings) = boxes[number].clone();
        let input = reals[halvings % reals.len()];
        for side in 0..2 {
            let mut half = bounds.clone();
            half[input][side] = bounds[input][0].midpoint(bounds[input][1]);
            let Some(bound) = least(&half).filter(|bound| *bound < best.0) else { continue };
            if let Some(value) = least(&middle(&half)).filter(|value| *value < best.0) {
                best = (
                    value,
                    reals.iter().map(|input| (*input, half[*input][0].midpoint(half[*input][1]))).collect(),
                );
            }
            waiting.push((descending(bound), boxes.len()));
            boxes.push((half, halvings + 1));
        }
    }
    best.1
}

/// An integer that falls as a number rises.
fn descending(value: f64) -> i64 {
    let bits = (value + 0.0).to_bits() as i64;
    if bits < 0 { bits & i64::MAX } else { -bits }
}
