//! The states and actions at which a kernel is evaluated.

use std::ops::Range;

use super::{Patch, Patches, Task};
use crate::grid::OPEN_END;

/// How far a Gauss point is from the outer end of its half of a panel, as a share of that half.
const INSET: f64 = 0.422_649_730_810_374_2;

#[derive(Clone, Copy)]
pub struct Point {
    /// Counted from the first row of the block.
    pub row: u32,
    pub weight: f64,
    /// Its position among the sites, and its action.
    site: u32,
    action: u32,
}

/// One state of a site, and the part of its bin that the site stands for.
#[derive(Clone, Copy)]
struct Coordinate {
    value: f64,
    low: f64,
    width: f64,
}

/// The points of a block of rows. Those of one cell share their states, which are its sites.
pub struct Points<'a> {
    task: Task<'a>,
    pub all: Vec<Point>,
    /// For each site, each state.
    sites: Vec<Coordinate>,
    site_count: u32,
    /// For each action variable, its value in each action.
    actions: Vec<Vec<f64>>,
    patches: Vec<Patch>,
    /// Along each axis of the cell in hand: where it starts, the width of its parts, and their number.
    parts: Vec<(f64, f64, usize)>,
}

impl<'a> Points<'a> {
    pub fn new(task: Task<'a>) -> Self {
        let actions = task.problem.map_or(Vec::new(), |problem| problem.actions.columns());
        let (all, sites, patches, parts) = Default::default();
        Self { task, all, sites, site_count: 0, actions, patches, parts }
    }

    pub fn list(&mut self, rows: Range<usize>, patches: Patches<'_>) {
        self.all.clear();
        self.sites.clear();
        self.site_count = 0;
        let (mut known_cell, mut sites, mut share) = (usize::MAX, 0..0, 0.0);
        for (offset, row) in (0..).zip(rows) {
            self.patches.clear();
            patches(row, &mut self.patches);
            for at in 0..self.patches.len() {
                let Patch { cell, action, weight } = self.patches[at];
                if cell != known_cell {
                    (known_cell, sites) = (cell, self.add_sites(cell));
                    share = 1.0 / sites.len() as f64;
                }
                for site in sites.clone() {
                    self.all.push(Point { row: offset, weight: weight * share, site, action: action as u32 });
                }
            }
        }
    }

    fn add_sites(&mut self, cell: usize) -> Range<u32> {
        let along = 2 * self.task.panels;
        self.parts.clear();
        self.parts.extend(self.task.from.position(cell).map(|(axis, at)| match axis.bounds(at) {
            (low, high) if high > low && along > 0 => (low, (high - low) / along as f64, along),
            _ => (axis.centre(at), 0.0, 1),
        }));
        let count: usize = self.parts.iter().map(|(_, _, count)| count).product();
        for site in 0..count {
            let mut rest = site;
            for &(start, width, count) in &self.parts {
                let at;
                (rest, at) = match count {
                    1 => (rest, 0),
                    _ if rest < count => (0, rest),
                    _ => (rest / count, rest % count),
                };
                let low = start + width * at as f64;
                let value = low + width * if at % 2 == 0 { INSET } else { 1.0 - INSET };
                self.sites.push(Coordinate { value, low, width });
            }
        }
        self.site_count += count as u32;
        self.site_count - count as u32..self.site_count
    }

    /// The points of one row.
    pub fn of_row(&self, row: usize) -> Range<usize> {
        let first = |row: usize| self.all.partition_point(|point| (point.row as usize) < row);
        first(row)..first(row + 1)
    }

    /// Writes one of the kernel's inputs at each point from `first` on.
    pub fn fill(&self, input: usize, first: usize, values: &mut [f64]) {
        let (states, lanes) = (self.task.from.axes.len(), values.iter_mut().zip(&self.all[first..]));
        match input.checked_sub(states) {
            None => {
                lanes.for_each(|(value, at)| *value = self.sites[at.site as usize * states + input].value)
            }
            Some(action) => {
                let column = &self.actions[action];
                lanes.for_each(|(value, at)| *value = column[at.action as usize]);
            }
        }
    }

    /// The start and the width of what a point stands for along a state. The ends are left out: they belong to
    /// the neighbours, where a formula may take another branch.
    #[inline]
    pub fn stretch(&self, point: u32, state: usize) -> (f64, f64) {
        let site = self.all[point as usize].site as usize;
        let Coordinate { low, width, .. } = self.sites[site * self.task.from.axes.len() + state];
        (low + width * OPEN_END, width * (1.0 - 2.0 * OPEN_END))
    }
}
