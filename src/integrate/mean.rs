//! The means of a kernel's quantities, the cost and the reports, over a given stretch of each draw.

use std::ops::Range;

use super::branch::{Branches, Leaves, Role};
use super::laws::Layouts;
use super::parabolas::{base, mean_along, surprise};
use super::points::Points;
use super::trace::{Piece, Tracer};
use super::{Task, bits, mask};
use crate::Result;
use crate::extremes::lesser;

/// A branch with less than this share of its point's weight is on the fringe.
const FRINGE: f64 = 1e-9;
/// A curve counts as varying by at least this share of its base.
const LEAST_SIZE: f64 = 1e-4;
/// Past so many knots a curve's tolerance grows, so that there are enough left to reach a pole.
pub const CROWDED: f64 = 2000.0;

/// The mean of one quantity in one row.
#[derive(Clone, Copy, Default)]
pub struct Mean {
    pub value: f64,
    /// How far off it may be for what was cut off or extrapolated.
    pub doubt: f64,
    /// The same for poles in a state. It is infinite if they leave no mean, and the value then leaves them out.
    pub doubt_at_poles: f64,
    /// About the mean of its absolute value, and what the rarest draws add to that.
    pub(super) size: f64,
    pub(super) fringe: f64,
}

impl Mean {
    fn add(&mut self, weight: f64, part: Self) {
        self.value += weight * part.value;
        self.doubt += weight * part.doubt;
        self.size += weight * part.size;
        self.fringe += weight * part.fringe;
        self.doubt_at_poles += weight * part.doubt_at_poles;
    }
}

pub struct Means<'a> {
    pub branches: Branches<'a>,
    sums: Sums<'a>,
}

impl<'a> Means<'a> {
    pub fn new(task: Task<'a>, roles: Vec<Role>) -> Self {
        let (quantities, outputs) = (task.quantities(), mask(task.quantities()));
        let tracer = Tracer::new(task, quantities.clone(), Layouts::new(false));
        let bends = |state: usize| (state, task.bent_by_state(state) & outputs);
        let bending_states = task.spread_states().map(bends).filter(|(_, bent)| *bent != 0).collect();
        let soaring = task.soaring(outputs);
        let sums = Sums {
            task,
            quantities,
            roles: roles.clone(),
            soaring,
            bending_states,
            tracer,
            sizes: Vec::new(),
        };
        Self { branches: Branches::new(task, outputs, roles), sums }
    }

    /// Finds each quantity's mean, row by row from that of the first point. Returns the work done.
    pub fn run(
        &mut self,
        points: &Points<'_>,
        some: Range<usize>,
        depth: u32,
        means: &mut [Mean],
    ) -> Result<usize> {
        means.fill(Mean::default());
        let first_row = points.all.get(some.start).map_or(0, |point| point.row);
        self.branches.run(points, some, depth, &mut |leaves| self.sums.add(leaves, depth, first_row, means))
    }
}

/// Adds up what leaves give.
struct Sums<'a> {
    task: Task<'a>,
    quantities: Range<usize>,
    roles: Vec<Role>,
    soaring: u64,
    /// The states that are spread over bins, with the quantities that may not be affine in each.
    bending_states: Vec<(usize, u64)>,
    tracer: Tracer<'a>,
    /// For each curve and quantity: its base, and a low estimate of its mean distance from that.
    sizes: Vec<(f64, f64)>,
}

impl Sums<'_> {
    fn add(
        &mut self,
        leaves: &mut Leaves<'_>,
        depth: u32,
        first_row: u32,
        means: &mut [Mean],
    ) -> Result<usize> {
        let (outputs, count) = (mask(self.quantities.clone()), self.quantities.len());
        self.task.kernel.dynamics.step(leaves.batch);
        leaves.check(&self.task, outputs, &|branch| !branch.traced)?;
        self.add_curves(leaves, depth);
        self.trace(leaves)?;

        let traced = self.tracer.curves.iter().fold(0, |set, curve| set | curve.outputs);
        for (offset, output) in self.quantities.clone().enumerate() {
            if traced >> output & 1 == 0 && self.soaring == 0 {
                // The usual case, in which only the value is wanted.
                let slot = |row: u32| (row - first_row) as usize * count + offset;
                let mut row = leaves.branches[0].row;
                let mut sum = means[slot(row)].value;
                for (branch, value) in leaves.branches.iter().zip(leaves.batch.output(output)) {
                    if branch.row != row {
                        means[slot(row)].value = std::mem::take(&mut sum);
                        row = branch.row;
                    }
                    sum += branch.weight * value;
                }
                means[slot(row)].value = sum;
                continue;
            }
            let mut curves =
                self.tracer.curves.iter().filter(|curve| curve.outputs >> output & 1 == 1).peekable();
            for (lane, (branch, &value)) in
                leaves.branches.iter().zip(leaves.batch.output(output)).enumerate()
            {
                let mut part = match curves.next_if(|curve| curve.lane == lane) {
                    None => Mean { value, size: value.abs(), ..Mean::default() },
                    Some(curve) => mean_along(&self.tracer, curve, output).ok_or_else(|| {
                        let cause =
                            "it has no bound near some value of a draw, as when a divisor can be zero";
                        self.task.without_mean(output, leaves.points, branch.point as usize, cause)
                    })?,
                };
                if self.soaring != 0
                    && branch.weight < FRINGE * leaves.points.all[branch.point as usize].weight
                {
                    part.fringe = part.size;
                }
                means[(branch.row - first_row) as usize * count + offset].add(branch.weight, part);
            }
        }
        Ok(2 * self.tracer.work())
    }

    /// A quantity that no free draw bends is traced along a state instead, which finds where in a bin it jumps.
    fn add_curves(&mut self, leaves: &Leaves<'_>, depth: u32) {
        self.tracer.clear();
        for (lane, branch) in leaves.branches.iter().enumerate() {
            for draw in bits(branch.free) {
                if let Role::Free(outputs) = self.roles[draw] {
                    self.tracer.add_draw(
                        leaves.batch,
                        lane,
                        draw,
                        outputs,
                        depth * (self.soaring >> draw & 1) as u32,
                    );
                }
            }
            let mut left = !branch.traced;
            for &(state, bent) in &self.bending_states {
                if bent & left != 0 {
                    self.tracer.add_state(leaves, lane, state, bent & left);
                    left &= !bent;
                }
            }
        }
    }

    /// Refines the curves until each piece's error is small beside its curve's own size, however rare the draws
    /// that it owes that to.
    fn trace(&mut self, leaves: &Leaves<'_>) -> Result<()> {
        let Self { tracer, sizes, quantities, task, .. } = self;
        let slot = |piece: Piece, output: usize| piece.curve * quantities.len() + output - quantities.start;
        sizes.clear();
        sizes.resize(tracer.curves.len() * quantities.len(), (f64::NAN, 0.0));
        let (mut is_first, tolerance) = (true, 4.0 * task.tolerance());
        while tracer.halve(leaves)? {
            for &piece @ Piece { curve, left, middle, right, .. } in &tracer.rough {
                let (curve, early, late) =
                    (&tracer.curves[curve], tracer.mass(left, middle), tracer.mass(middle, right));
                for output in bits(curve.outputs) {
                    let (from, size) = &mut sizes[slot(piece, output)];
                    if from.is_nan() {
                        *from = base(tracer, curve, output);
                        *size = LEAST_SIZE * from.abs();
                    }
                    let [a, b, c] =
                        [left, middle, right].map(|knot| (tracer.value(knot, output) - *from).abs());
                    let before = if is_first { 0.0 } else { (early + late) * lesser(a, c) };
                    *size += early * lesser(a, b) + late * lesser(b, c) - before;
                }
            }
            tracer.sift(|tracer, piece| {
                let (curve, mass) = (&tracer.curves[piece.curve], tracer.mass(piece.left, piece.right));
                let crowding = curve.knots as f64 / CROWDED;
                let tolerance = tolerance
                    * if crowding > 1.0 { (crowding * crowding) * (crowding * crowding) } else { 1.0 };
                let is_close = |output: usize| {
                    let surprise =
                        surprise(tracer, piece, output) - 1e-14 * tracer.value(piece.middle, output).abs();
                    mass * surprise <= tolerance * sizes[slot(piece, output)].1.abs()
                };
                bits(curve.outputs).all(is_close)
            });
            is_first = false;
        }
        Ok(())
    }
}
