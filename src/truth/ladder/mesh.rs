//! The grids of a ladder. Their edges go where the state spends its time and where the values change.

use super::rung::Rung;
use crate::Result;
use crate::grid::{Axis, Grid, spaced};
use crate::model::Domain;
use crate::truth::reach::Reached;
use crate::truth::subject::Subject;

/// The bins along each axis of the first rung, for one, two, three and more real states.
const FIRST_BINS: [usize; 4] = [64, 10, 6, 4];
/// The values that an unbounded integer has on the first rung, if it is the only one and if it is not.
const FIRST_WINDOW: [usize; 2] = [256, 16];
/// The most cells that listed values may make, and the most point masses beside bins, alone and with other real states.
const MAX_LISTED_CELLS: f64 = 200_000.0;
const MAX_ATOMS: [usize; 2] = [4096, 64];
/// How the bins are shared out: evenly, by where the state is, and by where the values change.
const EVEN_SHARE: f64 = 0.2;
const MASS_SHARE: f64 = 0.4;
const VALUE_SHARE: f64 = 0.4;
/// Edges are moved if a bin deserves to be so many, alone and with other real states.
const WORTH_MOVING: [f64; 2] = [4.0, 1.8];
/// How fast bins may widen with the distance from narrow ones, likewise.
const WIDENING: [f64; 2] = [0.4, 1.0];
/// The most that one move may widen a bin by, where it may at all.
const COARSENING: f64 = 4.0;
/// The narrowest bin of a first rung, as a share of the range. It keeps the last rung's far above what locating
/// forgives.
const NARROWEST: f64 = 2e-8;
/// A switch or a point mass gets an edge unless one is within this share of the range.
const NEAREST_EDGE: f64 = 1e-10;
/// Where the average depends on the start, that counts as this much of the time.
const START_SHARE: f64 = 0.1;

/// A jump out of a window is ignored if it is rarer than this. No integer is large enough to make up for that.
const RAREST_JUMP: f64 = 1e-40;

/// How one variable is cut.
enum Cutting {
    Exact(Axis),
    /// The first values of an integer with no upper end. The last stands for all beyond.
    Window {
        low: f64,
        count: usize,
    },
    /// `kept` are the edges that cannot move.
    Bins {
        first: Axis,
        kept: Vec<f64>,
        atoms: Vec<f64>,
    },
}

pub struct Mesh {
    cuttings: Vec<Cutting>,
    /// The bins that each real state is to have.
    bins: usize,
    /// The most that one move may widen a bin by.
    coarsening: f64,
}

impl Mesh {
    pub fn new(subject: Subject<'_>, mut reached: Vec<Reached>) -> Result<Self> {
        let variables = &subject.kernel()?.targets;
        if reached.iter().filter(|of| of.is_listed).map(|of| of.atoms.len() as f64).product::<f64>()
            > MAX_LISTED_CELLS
        {
            reached.fill(Reached::default());
        }
        let reals = variables
            .iter()
            .zip(&reached)
            .filter(|(of, reached)| of.domain.is_interval() && !reached.is_listed)
            .count();
        let unbounded = variables.iter().filter(|variable| variable.is_unbounded()).count();
        let bins = FIRST_BINS[reals.clamp(1, FIRST_BINS.len()) - 1];
        // A search in each cell is worth many rows.
        let bins = if matches!(subject, Subject::AnyAction(_)) { bins.div_ceil(2) } else { bins };
        let mut cuttings = Vec::new();
        for (state, (variable, Reached { mut atoms, is_listed, cuts })) in
            variables.iter().zip(reached).enumerate()
        {
            cuttings.push(match variable.domain {
                Domain::Interval { .. } if is_listed => {
                    atoms.sort_by(f64::total_cmp);
                    Cutting::Exact(Axis::Points(atoms))
                }
                Domain::Interval { low, high } => {
                    let table = subject.table().and_then(|grid| grid.axes[state].edges());
                    let own = table.map_or_else(|| vec![low, high], <[f64]>::to_vec);
                    let parts = bins.div_ceil(own.len() - 1);
                    let even: Vec<f64> =
                        own.windows(2).flat_map(|ends| spaced(ends[0], ends[1], parts)).collect();
                    // The bins between a few point masses must shrink too.
                    let few_atoms = if atoms.len() <= MAX_ATOMS[1] && reals == 1 { &atoms[..] } else { &[] };
                    let kept =
                        merged(&own, &[&cuts[..], few_atoms].concat(), &|_| NEAREST_EDGE * (high - low));
                    let first =
                        bins_between(merged(&kept, &even, &|_| 0.3 * (high - low) / even.len() as f64));
                    atoms.truncate(MAX_ATOMS[usize::from(reals > 1)]);
                    Cutting::Bins { first, kept, atoms }
                }
                Domain::Integers { low, .. } if variable.is_unbounded() => {
                    Cutting::Window { low, count: FIRST_WINDOW[usize::from(unbounded + reals > 1)] }
                }
                _ => Cutting::Exact(Grid::of_states(std::slice::from_ref(variable), &[])?.axes.remove(0)),
            });
        }
        // A policy that is free to do so would make for wide bins, to gain from their blur.
        let coarsening = if matches!(subject, Subject::Policy(_)) || reals > 1 { COARSENING } else { 1.0 };
        Ok(Self { cuttings, bins, coarsening })
    }

    /// The number of states that are cut into bins.
    pub fn dimensions(&self) -> usize {
        self.binned_states().count()
    }

    pub fn binned_states(&self) -> impl Iterator<Item = usize> {
        (0..self.cuttings.len()).filter(|state| matches!(self.cuttings[*state], Cutting::Bins { .. }))
    }

    /// Whether every rung has the same cells.
    pub fn is_fixed(&self) -> bool {
        self.cuttings.iter().all(|cutting| matches!(cutting, Cutting::Exact(_)))
    }

    pub fn grid(&self, level: usize) -> Grid {
        let axis = |cutting: &Cutting| match cutting {
            Cutting::Exact(axis) => axis.clone(),
            Cutting::Window { low, count } => Axis::Integers { low: *low, count: count << level },
            Cutting::Bins { first, atoms, .. } => first.refined(1 << level).with_points(atoms),
        };
        Grid::new(self.cuttings.iter().map(axis).collect())
    }

    /// About the cells of a rung, without making them.
    pub fn cells(&self, level: usize) -> f64 {
        let count = |cutting: &Cutting| match cutting {
            Cutting::Exact(axis) => axis.count(),
            Cutting::Window { count, .. } => count << level,
            Cutting::Bins { first, atoms, .. } => (first.count() << level) + 2 * atoms.len(),
        };
        self.cuttings.iter().map(|cutting| count(cutting) as f64).product()
    }

    /// The share of time in the upper half of a window, which shows whether it is wide enough.
    pub fn far_share(&self, rung: &Rung) -> f64 {
        let cells = 0..if self.has_window() { rung.shares.len() } else { 0 };
        cells
            .filter(|cell| self.depth_in_windows(&rung.grid, *cell) > 0.5)
            .map(|cell| rung.shares[cell])
            .sum()
    }

    /// Whether a step can jump from the lower half of a window to its end, which stands for any distance beyond.
    pub fn is_jumped_out_of(&self, rung: &Rung) -> bool {
        let jumps = |cell: usize| {
            let mut next = rung.steps.finite.row(rung.steps.finite.chosen_pair(&rung.policy, cell)).singles();
            next.any(|(next, chance)| {
                rung.shares[cell] * chance > RAREST_JUMP && self.depth_in_windows(&rung.grid, next) == 1.0
            })
        };
        self.has_window()
            && (0..rung.shares.len())
                .any(|cell| self.depth_in_windows(&rung.grid, cell) <= 0.5 && jumps(cell))
    }

    fn has_window(&self) -> bool {
        self.cuttings.iter().any(|cutting| matches!(cutting, Cutting::Window { .. }))
    }

    /// How far through a window a cell is, at most.
    fn depth_in_windows(&self, grid: &Grid, cell: usize) -> f64 {
        let along = grid
            .position(cell)
            .zip(&self.cuttings)
            .filter(|(_, cutting)| matches!(cutting, Cutting::Window { .. }));
        along.map(|((axis, at), _)| (at + 1) as f64 / axis.count() as f64).fold(0.0, f64::max)
    }

    /// Moves the edges to suit a rung at some level, and the relative values of its quantities. Returns whether any
    /// did.
    pub fn adapt(&mut self, rung: &Rung, level: usize, values: &[Vec<f64>], depends_on_start: bool) -> bool {
        let start_share = if depends_on_start { START_SHARE } else { 0.0 };
        let masses: Vec<f64> =
            rung.shares.iter().zip(&rung.start).map(|(share, start)| share + start_share * start).collect();
        let (crowd, mut has_moved) = (usize::from(self.dimensions() > 1), false);
        for (state, cutting) in self.cuttings.iter_mut().enumerate() {
            let Cutting::Bins { first, kept, .. } = cutting else { continue };
            let (axis, range) = (&rung.grid.axes[state], kept[kept.len() - 1] - kept[0]);
            let mut wanted = Vec::new();
            let mut is_worth_moving = false;
            for (bin, share) in deserved_shares(&rung.grid, state, &masses, values) {
                let (low, high) = axis.bounds(bin);
                let present = (high - low) * f64::from(1 << level);
                let width = ((high - low) / (share * self.bins as f64))
                    .min(self.coarsening * present)
                    .max(NARROWEST * range);
                is_worth_moving |= present > WORTH_MOVING[crowd] * width;
                wanted.push([low, high, width]);
            }
            if is_worth_moving {
                let width_at = |at: f64| {
                    let widths = wanted.iter().map(|[low, high, width]| {
                        width + WIDENING[crowd] * (low - at).max(at - high).max(0.0)
                    });
                    widths.fold(range, f64::min)
                };
                let stride = |at: &f64| Some(at + width_at(at + width_at(*at) / 2.0));
                let edges: Vec<f64> = std::iter::successors(Some(kept[0]), stride)
                    .take_while(|at| *at < kept[0] + range)
                    .collect();
                *first = bins_between(merged(kept, &edges, &|at| 0.3 * width_at(at)));
                has_moved = true;
            }
        }
        has_moved
    }
}

fn bins_between(edges: Vec<f64>) -> Axis {
    Axis::Bins { edges, is_uniform: false }
}

/// Some edges in order, and those of some others that keep their distance from them.
fn merged(kept: &[f64], others: &[f64], distance: &dyn Fn(f64) -> f64) -> Vec<f64> {
    let is_apart = |edge: &f64| {
        let above = kept.partition_point(|kept| kept < edge);
        above > 0 && above < kept.len() && (kept[above] - edge).min(edge - kept[above - 1]) > distance(*edge)
    };
    let mut edges: Vec<f64> = kept.iter().copied().chain(others.iter().copied().filter(is_apart)).collect();
    edges.sort_by(f64::total_cmp);
    edges.dedup();
    edges
}

/// Each bin of an axis that has a width, with the share of all bins that it deserves to be cut into.
///
/// Blurring a bin adds its mass times its width squared to a variance, which is least with bins in proportion to the
/// cube root of that. It moves an average by at most its mass times the change of the relative values, which calls for
/// the square root.
fn deserved_shares(grid: &Grid, state: usize, masses: &[f64], values: &[Vec<f64>]) -> Vec<(usize, f64)> {
    let axis = &grid.axes[state];
    let bins: Vec<usize> = (0..axis.count()).filter(|bin| !axis.is_point(*bin)).collect();
    let mut mass = vec![0.0; bins.len()];
    let mut changes = vec![vec![0.0; bins.len()]; values.len()];
    for (cell, share) in masses.iter().enumerate() {
        let at = grid.along(cell, state);
        let Ok(number) = bins.binary_search(&at) else { continue };
        mass[number] += share;
        for (changes, values) in changes.iter_mut().zip(values) {
            // The lesser of the two sides, since no width helps with a jump.
            let sides = [number.wrapping_sub(1), number + 1].into_iter().filter_map(|side| bins.get(side));
            let change = sides
                .filter_map(|bin| Some((values[grid.moved(cell, state, *bin)?] - values[cell]).abs()))
                .reduce(f64::min);
            changes[number] += share * change.unwrap_or(0.0);
        }
    }
    let widths: Vec<f64> = bins.iter().map(|bin| axis.bounds(*bin)).map(|(low, high)| high - low).collect();
    let mut shares = vec![0.0; bins.len()];
    let mut add = |part: f64, demands: Vec<f64>| {
        let total: f64 = demands.iter().sum();
        for (share, demand) in shares.iter_mut().zip(demands).filter(|_| total > 0.0) {
            *share += part * demand / total;
        }
    };
    add(MASS_SHARE, mass.iter().zip(&widths).map(|(mass, width)| libm::cbrt(mass * width * width)).collect());
    for changes in changes {
        add(VALUE_SHARE / values.len() as f64, changes.into_iter().map(f64::sqrt).collect());
    }
    add(EVEN_SHARE, widths);
    bins.into_iter().zip(shares).collect()
}
