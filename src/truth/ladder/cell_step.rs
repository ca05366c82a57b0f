//! A step from a cell under any action, and its Q-value.

use crate::Result;
use crate::grid::{Grid, Row};
use crate::integrate::{Averager, Bounds, Fineness, Lander, Mean, Placer, Program};
use crate::model::{Depth, Kernel};
use crate::quantize::Quantized;
use crate::truth::search::check_work;

pub struct CellStep<'a> {
    grid: &'a Grid,
    fineness: Fineness,
    pub work: u64,
    /// The most probability that any step has had outside the cells.
    pub most_misplaced: f64,
    averager: Averager<'a>,
    lander: Lander<'a>,
    placer: Placer<'a>,
    /// The value of each cell, and the running sums of that times its width.
    values: Vec<f64>,
    sums: Vec<f64>,
}

impl<'a> CellStep<'a> {
    pub fn new(
        kernel: &'a Kernel,
        grid: &'a Grid,
        binned: &[usize],
        fineness: Fineness,
        depth: Depth,
    ) -> Self {
        let (targets, cost) = ((1 << grid.axes.len()) - 1, 1 << grid.axes.len());
        Self {
            averager: Averager::new(Program::new(kernel, cost, binned, 0), fineness),
            lander: Lander::new(Program::new(kernel, targets, binned, 0), fineness, depth),
            placer: Placer::new(grid, &kernel.targets, depth),
            work: 0,
            most_misplaced: 0.0,
            values: Vec::new(),
            sums: Vec::new(),
            grid,
            fineness,
        }
    }

    /// Sets the values by which next states are compared.
    pub fn weigh_by(&mut self, values: Vec<f64>) {
        self.sums = vec![0.0];
        for (value, width) in values.iter().zip(self.grid.widths()) {
            self.sums.push(self.sums[self.sums.len() - 1] + value * width);
        }
        self.values = values;
    }

    pub fn q_value(&mut self, bounds: &Bounds) -> Result<f64> {
        Ok(self.take(bounds)?.1)
    }

    /// Returns the pair's Q-value.
    pub fn add_pair(
        &mut self,
        steps: &mut Quantized,
        cell: usize,
        action: usize,
        bounds: &Bounds,
    ) -> Result<f64> {
        let (cost, value) = self.take(bounds)?;
        let (row, clamped) = self.placer.rows.get(0);
        steps.finite.push_unchecked(cell, action, cost.value, row);
        steps.clamped.push(clamped);
        steps.means[0].push(cost);
        steps.misplaced.push(self.lander.doubt + self.placer.misplaced);
        Ok(value)
    }

    /// The mean cost of a step and its Q-value. Its row is left with the placer.
    fn take(&mut self, bounds: &Bounds) -> Result<(Mean, f64)> {
        let Self { averager, lander, placer, values, sums, work, most_misplaced, .. } = self;
        for parts in [&mut averager.parts, &mut lander.parts] {
            *work += std::mem::take(&mut parts.inspector.program.work);
        }
        check_work(*work, self.fineness)?;
        let cost = averager.mean(bounds)?;
        (lander.doubt, placer.misplaced) = (0.0, 0.0);
        placer.rows.clear();
        let landed = lander.land(bounds, 1.0, &mut |landing| placer.place(landing));
        placer.rows.finish_row();
        landed?;
        *most_misplaced = most_misplaced.max(placer.misplaced);
        let (Row { states, probabilities, runs }, _) = placer.rows.get(0);
        let singles: f64 =
            states.iter().zip(probabilities).map(|(next, chance)| chance * values[*next as usize]).sum();
        let of_runs: f64 =
            runs.iter().map(|run| run.density * (sums[run.end as usize] - sums[run.start as usize])).sum();
        Ok((cost, cost.value + singles + of_runs))
    }
}
