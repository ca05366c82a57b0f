//! Showing something that has a value in each cell: along one state, or as a map over two, a slice at a time.

use crate::extremes::extent;
use crate::figure::{AxisKind, Chart, ChartAxis, Heat, Mark, MarkShape, Panel};
use crate::format::label;
use crate::grid::{Axis, Grid, MAX_CELLS};
use crate::model::{Domain, Variable};

/// Beyond this many slices, evenly spaced ones are offered.
const MOST_SLICES: usize = 400;
/// The tiles along each side of a map that is larger than any whole grid, and so mostly blank.
const MOST_TILES: usize = 200;

/// Whether values of these variables can share axes. The ends of ranges may differ, since params move them.
pub fn alike(these: &[Variable], those: &[Variable]) -> bool {
    let same = |(a, b): (&Variable, &Variable)| {
        let is_set = |variable: &Variable| matches!(variable.domain, Domain::Set(_));
        a.name == b.name && a.labels == b.labels && (a.domain == b.domain || !(is_set(a) || is_set(b)))
    };
    these.len() == those.len() && these.iter().zip(those).all(same)
}

/// A value's label, or its number with a true minus sign.
pub fn typeset(variable: &Variable, value: f64) -> String {
    variable.show(value).replace('-', "−")
}

/// An axis for the values of a variable.
pub fn value_axis(variable: &Variable) -> ChartAxis {
    match variable.domain {
        _ if !variable.labels.is_empty() => ChartAxis::categories(&variable.name, variable.labels.clone()),
        Domain::Integers { .. } => ChartAxis::integer(&variable.name),
        _ => ChartAxis::linear(&variable.name),
    }
}

/// An axis on which the members of a set are evenly spaced, in the order of their cells.
pub fn cell_axis(variable: &Variable) -> ChartAxis {
    match &variable.domain {
        Domain::Set(values) => ChartAxis::categories(
            &variable.name,
            values.iter().map(|value| typeset(variable, *value)).collect(),
        ),
        _ => value_axis(variable),
    }
}

/// The edges of cells on a [`cell_axis`].
fn edges(cells: &Axis) -> Vec<f64> {
    let around = |first: f64| (0..=cells.count()).map(|edge| first + edge as f64 - 0.5).collect();
    match cells {
        Axis::Bins { edges, .. } => edges.clone(),
        Axis::Integers { low, .. } => around(*low),
        Axis::Values(_) | Axis::Points(_) => around(0.0),
    }
}

/// A cell along one axis in words: `0.2–0.4`, `3` or `worn`.
pub fn cell_name(variable: &Variable, cells: &Axis, at: usize) -> String {
    match cells.bounds(at) {
        (low, high) if low < high => {
            // Enough to tell the two ends apart.
            let digits = 3 + libm::log10(low.abs().max(high.abs()) / (high - low) / 10.0).max(0.0) as usize;
            let [from, to] = [low, high].map(|end| label(end, digits));
            format!("{from}{}{to}", if low < 0.0 { " to " } else { "–" })
        }
        (value, _) => typeset(variable, value),
    }
}

/// The states that a figure may run along.
pub fn varying_axes(states: &[Variable], grid: &Grid) -> Vec<usize> {
    (0..states.len())
        .filter(|axis| grid.axes[*axis].count() > 1 || states[*axis].domain.is_interval())
        .collect()
}

/// Which states a figure runs along, and where the others are held.
pub struct Projection<'a> {
    states: &'a [Variable],
    across: usize,
    up: Option<usize>,
    /// A point of the chosen slice.
    held: Vec<f64>,
    slices: Vec<String>,
    slice: usize,
}

impl<'a> Projection<'a> {
    /// Shows the two states with the most cells, or the only one that has several.
    pub fn new(states: &'a [Variable], grid: &Grid, slice: usize) -> Self {
        let mut varying = varying_axes(states, grid);
        let mut hidden = Vec::new();
        while varying.len() > 2 {
            let fewest = (0..varying.len()).rev().min_by_key(|at| grid.axes[varying[*at]].count());
            let axis = varying.remove(fewest.unwrap_or(0));
            hidden.insert(hidden.partition_point(|other| *other < axis), axis);
        }
        let rest = grid.onto(&hidden);
        let offered: Vec<usize> = (0..rest.count()).step_by(rest.count().div_ceil(MOST_SLICES)).collect();
        let name = |cell: &usize| {
            let part = |(axis, (cells, at)): (&usize, _)| {
                format!("{} = {}", states[*axis].name, cell_name(&states[*axis], cells, at))
            };
            hidden.iter().zip(rest.position(*cell)).map(part).collect::<Vec<_>>().join(", ")
        };
        let slices = if hidden.is_empty() { Vec::new() } else { offered.iter().map(name).collect() };
        let slice = slice.min(offered.len() - 1);
        let mut held = grid.centre(0);
        for (axis, value) in hidden.iter().zip(rest.centre(offered[slice])) {
            held[*axis] = value;
        }
        Self {
            states,
            across: varying.first().copied().unwrap_or(0),
            up: varying.get(1).copied(),
            held,
            slices,
            slice,
        }
    }

    pub fn is_map(&self) -> bool {
        self.up.is_some()
    }

    /// Whether some states are neither across nor up.
    pub fn is_sliced(&self) -> bool {
        !self.slices.is_empty()
    }

    /// The state that runs across.
    pub fn state(&self) -> &Variable {
        &self.states[self.across]
    }

    /// The positions that the slice has along each axis of any grid of these states.
    fn positions(&self, grid: &Grid) -> Vec<Vec<usize>> {
        let along = |(number, axis): (usize, &Axis)| {
            let is_shown = number == self.across || Some(number) == self.up;
            if is_shown { (0..axis.count()).collect() } else { vec![axis.locate(self.held[number])] }
        };
        grid.axes.iter().enumerate().map(along).collect()
    }

    /// The middle of a cell, across and up, if it is in the slice.
    pub fn places(&self, grid: &'a Grid) -> impl Fn(usize) -> Option<(f64, f64)> + use<'a> {
        let in_slice = grid.cells_among(&self.positions(grid));
        let axes = [Some(self.across), self.up].map(|axis| axis.map(|axis| (axis, edges(&grid.axes[axis]))));
        move |cell| {
            in_slice.binary_search(&cell).ok()?;
            let middle = |(axis, edges): &(usize, Vec<f64>)| {
                let at = grid.along(cell, *axis);
                edges[at].midpoint(edges[at + 1])
            };
            Some(axes.each_ref().map(|axis| axis.as_ref().map_or(0.0, middle)).into())
        }
    }

    /// A heat map of amounts in each cell, added over all slices.
    pub fn totals(&self, colour: ChartAxis, grid: &Grid, amounts: &[f64]) -> Panel {
        self.map(colour, grid, &mut amounts.iter().copied().enumerate(), |sum, amount| sum + amount)
    }

    /// A heat map of values in some cells, blank elsewhere. `merge` joins those that fall in one tile.
    fn map(
        &self,
        colour: ChartAxis,
        grid: &Grid,
        values: &mut dyn Iterator<Item = (usize, f64)>,
        merge: fn(f64, f64) -> f64,
    ) -> Panel {
        let axes = [self.across, self.up.unwrap_or(self.across)];
        let counts = axes.map(|axis| grid.axes[axis].count());
        let is_vast = counts[0].saturating_mul(counts[1]) > MAX_CELLS;
        let steps = counts.map(|count| if is_vast { count.div_ceil(MOST_TILES) } else { 1 });
        let [x, y] = [0, 1].map(|side| {
            let all = edges(&grid.axes[axes[side]]);
            all[..counts[side]].iter().step_by(steps[side]).chain(all.last()).copied().collect()
        });
        let mut heat = Heat::new(x, y, colour, |_, _| f64::NAN);
        for (cell, value) in values {
            let [column, row] = [0, 1].map(|side| grid.along(cell, axes[side]) / steps[side]);
            let tile = &mut heat.values[row * (heat.x_edges.len() - 1) + column];
            *tile = if tile.is_nan() { value } else { merge(*tile, value) };
        }
        self.panel(cell_axis(&self.states[axes[1]])).heat(heat)
    }

    /// An empty panel with the state across, for curves.
    pub fn panel(&self, y: ChartAxis) -> Panel {
        let height = match &y.kind {
            AxisKind::Categories(names) if !self.is_map() => (names.len() as f64 / 4.0).clamp(0.7, 1.0),
            _ => 1.0,
        };
        Panel::new(cell_axis(self.state()), y).height(height)
    }

    /// A step function, or points where the state's values have no order.
    pub fn curve(&self, name: &str, grid: &Grid, value: &dyn Fn(usize) -> f64) -> Mark {
        let cells = &grid.axes[self.across];
        let mut values = vec![f64::NAN; cells.count()];
        for cell in grid.cells_among(&self.positions(grid)).into_iter().rev() {
            values[grid.along(cell, self.across)] = value(cell);
        }
        let is_named = matches!(cell_axis(self.state()).kind, AxisKind::Categories(_));
        Mark::binned(if is_named { MarkShape::Points } else { MarkShape::Line }, name, &edges(cells), &values)
            .keyed()
    }

    /// A heat map over two states, or a lone curve over one.
    pub fn show(&self, colour: ChartAxis, grid: &Grid, value: &dyn Fn(usize) -> f64) -> Panel {
        if !self.is_map() {
            return self.panel(colour).with(self.curve("", grid, value));
        }
        let cells = grid.cells_among(&self.positions(grid)).into_iter();
        self.map(colour, grid, &mut cells.map(|cell| (cell, value(cell))), |first, _| first)
    }

    /// A chart that offers the slices and names the one shown.
    pub fn chart(self, panels: Vec<Panel>) -> Chart {
        let notes =
            self.slices.get(self.slice).map(|name| format!("The slice where {name}.")).into_iter().collect();
        Chart { slices: self.slices, notes, ..Chart::new(panels) }
    }
}

/// Gives maps one colour scale, so that they can be compared.
pub fn share_colours(panels: &mut [Panel]) {
    let values = panels.iter().flat_map(|panel| &panel.heat).flat_map(|heat| heat.values.iter().copied());
    let Some(range) = extent(values) else { return };
    for heat in panels.iter_mut().filter_map(|panel| panel.heat.as_mut()) {
        heat.colour.included.extend(range);
    }
}
