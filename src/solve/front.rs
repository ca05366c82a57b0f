//! A front: a dense part of a chain, whose last nodes are eliminated a panel at a time.
//!
//! A pivot's row and column are brought up to date only when its turn comes (Crout's order), so one that must wait has
//! changed nothing. The rest of the matrix takes a whole panel's paths at once. Every entry adds its terms in the order
//! of the pivots, so the width of a vector changes no bits.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x8};

use super::blocks::blocks;
use super::budget::Budget;
use super::factors::Factors;
use super::pivoting::{DETOUR_GROWTH, LEAST_PROBABILITY, clamped, detour};
use crate::extremes::greater;

const LANES: usize = 8;
/// The rows that are updated together. Their sums fill half the registers.
const TILE: usize = 4;
/// The most pivots in a panel.
const PANEL: usize = 32;
/// The multiplications and additions in registers that count as one unit of work.
const PRODUCTS_PER_UNIT: usize = 8;
/// The work of a pivot, and that for each entry of its row, apart from the products.
const PIVOT_WORK: usize = 60;
const ENTRY_WORK: usize = 8;
/// So many nodes may wait for a later front, and as many more as the boundary has. More would make the fronts grow.
const MOST_WAITING: usize = 256;

type Chunk = [f64; LANES];

/// About the work of eliminating so many pivots from a front, which has so many other nodes.
pub fn dense_work(pivots: usize, boundary: usize) -> u64 {
    let (pivots, boundary) = (pivots as f64, boundary as f64);
    let products = boundary * (boundary + pivots) + pivots * pivots / 3.0;
    let rest = PIVOT_WORK as f64 + ENTRY_WORK as f64 * (boundary + pivots / 2.0);
    (pivots * (products / PRODUCTS_PER_UNIT as f64 + rest)) as u64
}

/// What became of a node.
enum Pivoting {
    Eliminated,
    /// It has nowhere to go, and stays as the root of a class.
    Root,
    Waits {
        detour: f64,
    },
}

/// The rows or the columns of a panel's pivots, with the same chunk of each side by side.
#[derive(Default)]
struct Panel(Vec<[Chunk; PANEL]>);

impl Panel {
    #[inline(always)]
    fn at(&mut self, pivot: usize, place: usize) -> &mut f64 {
        &mut self.0[place / LANES][pivot][place % LANES]
    }

    /// Adds to a vector each of the first pivots' vectors, weighted by its entry at a place of the other panel.
    #[inline(always)]
    fn add_to<S: Simd>(&self, simd: S, vector: &mut [Chunk], pivots: usize, other: &Self, place: usize) {
        let weights = &other.0[place / LANES][..pivots];
        for (chunk, block) in vector.iter_mut().zip(&self.0) {
            let mut sum = f64x8::simd_from(simd, *chunk);
            for (weights, terms) in weights.iter().zip(block) {
                sum += f64x8::simd_from(simd, *terms) * weights[place % LANES];
            }
            *chunk = sum.to_array();
        }
    }

    /// Stores a multiple of a vector for a pivot, with no positive entry under the least probability.
    #[inline(always)]
    fn store<S: Simd>(&mut self, simd: S, pivot: usize, factor: f64, vector: &[Chunk]) {
        let (zero, least) = (f64x8::splat(simd, 0.0), f64x8::splat(simd, LEAST_PROBABILITY));
        for (block, chunk) in self.0.iter_mut().zip(vector) {
            let chunk = f64x8::simd_from(simd, *chunk) * factor;
            block[pivot] =
                chunk.simd_gt(least).select(chunk, chunk.simd_gt(zero).select(least, zero)).to_array();
        }
    }

    /// Appends a multiple of the start of a pivot's vector.
    #[inline(always)]
    fn copy(&self, pivot: usize, length: usize, factor: f64, entries: &mut Vec<f64>) {
        let end = entries.len() + length;
        for block in &self.0[..length.div_ceil(LANES)] {
            let mut chunk = block[pivot];
            for entry in &mut chunk {
                *entry *= factor;
            }
            entries.extend_from_slice(&chunk);
        }
        entries.truncate(end);
    }
}

#[derive(Default)]
pub struct Front {
    /// The node of each column. The first `roots` have no row, and the others have theirs in the same order.
    pub nodes: Vec<u32>,
    pub roots: usize,
    /// The rows that are not yet eliminated.
    rows: usize,
    matrix: Vec<Chunk>,
    /// The chunks in a row of the matrix.
    stride: usize,
    /// The mean time of a move from each row.
    times: Vec<Chunk>,
    /// For the panel's pivots: where each moves when it leaves, the moves to it, and its probability of leaving.
    onward: Panel,
    inward: Panel,
    exits: Vec<f64>,
    /// The last node's row and column, up to date.
    row: Vec<Chunk>,
    column: Vec<Chunk>,
}

impl Front {
    /// Makes a matrix of zeros for the nodes.
    pub fn clear(&mut self, times: &[f64]) {
        self.rows = self.nodes.len() - self.roots;
        self.stride = self.nodes.len().div_ceil(LANES);
        self.matrix.clear();
        self.matrix.resize(self.rows.next_multiple_of(TILE) * self.stride, [0.0; LANES]);
        for Panel(blocks) in [&mut self.onward, &mut self.inward] {
            blocks.resize(blocks.len().max(self.stride), [[0.0; LANES]; PANEL]);
        }
        for vector in [&mut self.times, &mut self.row, &mut self.column] {
            vector.clear();
            vector.resize(self.stride, [0.0; LANES]);
        }
        for (time, &node) in self.times.as_flattened_mut().iter_mut().zip(&self.nodes[self.roots..]) {
            *time = times[node as usize];
        }
    }

    /// The moves from the node of a column.
    #[inline(always)]
    pub fn moves(&mut self, column: usize) -> &mut [f64] {
        self.matrix[(column - self.roots) * self.stride..][..self.stride].as_flattened_mut()
    }

    /// Eliminates the rows after the first `boundary`, but for roots and those that must wait. Returns the rows of the
    /// new roots.
    pub async fn eliminate(
        &mut self,
        boundary: usize,
        mut longest_detour: f64,
        factors: &mut Factors,
        budget: &mut Budget,
    ) -> Option<Range<usize>> {
        // Without a boundary, no later front has anything to wait for.
        let most_waiting = if boundary == 0 { 0 } else { MOST_WAITING + boundary };
        // After the boundary come the new roots, then the nodes that wait, and then those yet to be tried.
        let mut roots_end = boundary;
        while roots_end < self.rows {
            let (mut waiting_end, mut shortest) = (roots_end, f64::INFINITY);
            // Whether a node has gone since another began to wait, which is then worth a new try.
            let mut has_changed = false;
            while waiting_end < self.rows {
                let work = ENTRY_WORK + 2 * self.exits.len() / PRODUCTS_PER_UNIT;
                budget.spend(PIVOT_WORK + work * self.nodes.len()).await?;
                match dispatch!(Level::new(), simd => self.try_last(simd, longest_detour)) {
                    Pivoting::Eliminated => has_changed |= waiting_end > roots_end,
                    Pivoting::Root => {
                        self.swap(self.rows - 1, waiting_end);
                        self.swap(waiting_end, roots_end);
                        roots_end += 1;
                        waiting_end += 1;
                    }
                    Pivoting::Waits { detour } => {
                        shortest = shortest.min(detour);
                        self.swap(self.rows - 1, waiting_end);
                        waiting_end += 1;
                    }
                }
                if self.exits.len() == PANEL {
                    self.end_panel(factors, budget).await?;
                }
            }
            if !has_changed && self.rows - roots_end <= most_waiting {
                break;
            } else if !has_changed {
                longest_detour = DETOUR_GROWTH * shortest;
            }
        }
        self.end_panel(factors, budget).await?;
        for (&time, &node) in self.times.as_flattened().iter().zip(&self.nodes[self.roots..]) {
            factors.times[node as usize] = time;
        }
        Some(boundary..roots_end)
    }

    /// Adds the last node to the panel, unless it is a root or must wait.
    #[inline(always)]
    fn try_last<S: Simd>(&mut self, simd: S, longest_detour: f64) -> Pivoting {
        let (last, pivots) = (self.rows - 1, self.exits.len());
        let own = self.roots + last;
        let row = &mut self.row[..=own / LANES];
        row.copy_from_slice(&self.matrix[last * self.stride..][..=own / LANES]);
        self.onward.add_to(simd, row, pivots, &self.inward, last);
        let column = &mut self.column[..=last / LANES];
        for (entry, row) in column.as_flattened_mut()[..last].iter_mut().zip(self.matrix.chunks(self.stride))
        {
            *entry = row[own / LANES][own % LANES];
        }
        self.inward.add_to(simd, column, pivots, &self.onward, own);

        // The node's loop and the nodes already eliminated are masked out.
        let lanes = f64x8::simd_from(simd, [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]);
        let zero = f64x8::splat(simd, 0.0);
        for (vector, end) in [(&mut *row, own), (&mut *column, last)] {
            let chunk = &mut vector[end / LANES];
            let is_kept = lanes.simd_lt(f64x8::splat(simd, (end % LANES) as f64));
            *chunk = is_kept.select(f64x8::simd_from(simd, *chunk), zero).to_array();
        }
        let (mut exits, mut likeliest) = (zero, zero);
        for chunk in &*row {
            exits += f64x8::simd_from(simd, *chunk);
        }
        for chunk in &*column {
            let chunk = f64x8::simd_from(simd, *chunk);
            likeliest = chunk.simd_gt(likeliest).select(chunk, likeliest);
        }
        let [a, b, c, d, e, f, g, h] = exits.to_array();
        let exit = ((a + e) + (c + g)) + ((b + f) + (d + h));
        let likeliest = likeliest.to_array().into_iter().fold(0.0, greater);
        let time = self.times.as_flattened()[last];
        let detour = detour(time, exit, likeliest);
        if exit == 0.0 {
            return Pivoting::Root;
        } else if detour > longest_detour {
            return Pivoting::Waits { detour };
        }

        let exit = clamped(exit);
        self.onward.store(simd, pivots, 1.0 / exit, row);
        self.inward.store(simd, pivots, 1.0, column);
        for (times, block) in self.times[..=last / LANES].iter_mut().zip(&self.inward.0) {
            let detours = f64x8::simd_from(simd, block[pivots]) * (time / exit);
            *times = (f64x8::simd_from(simd, *times) + detours).to_array();
        }
        self.exits.push(exit);
        self.rows = last;
        Pivoting::Eliminated
    }

    /// Exchanges the nodes of two rows.
    fn swap(&mut self, one: usize, other: usize) {
        let (one_column, other_column) = (self.roots + one, self.roots + other);
        self.nodes.swap(one_column, other_column);
        self.times.as_flattened_mut().swap(one, other);
        for chunk in 0..self.stride {
            self.matrix.swap(one * self.stride + chunk, other * self.stride + chunk);
        }
        for row in self.matrix.chunks_mut(self.stride).take(self.rows) {
            row.as_flattened_mut().swap(one_column, other_column);
        }
        for (panel, one, other) in
            [(&mut self.inward, one, other), (&mut self.onward, one_column, other_column)]
        {
            for pivot in 0..self.exits.len() {
                let entry = *panel.at(pivot, one);
                *panel.at(pivot, one) = std::mem::replace(panel.at(pivot, other), entry);
            }
        }
    }

    /// Enters the panel's pivots among the factors, and reroutes the paths through them.
    async fn end_panel(&mut self, factors: &mut Factors, budget: &mut Budget) -> Option<()> {
        if self.exits.is_empty() {
            return Some(());
        }
        self.record(factors)?;
        let tiles = self.rows.div_ceil(TILE);
        let work = tiles * TILE * self.nodes.len() / PRODUCTS_PER_UNIT * (self.exits.len() + 2);
        for (tiles, work) in blocks(tiles.max(1), work.max(1)).filter(|_| tiles > 0) {
            dispatch!(Level::new(), simd => self.update(simd, tiles));
            budget.spend(work).await?;
        }
        self.exits.clear();
        Some(())
    }

    fn record(&mut self, factors: &mut Factors) -> Option<()> {
        factors.reserve((self.exits.len() * self.nodes.len() + LANES) as u64)?;
        let first = factors.nodes.len();
        factors.nodes.extend_from_slice(&self.nodes);
        for (pivot, &exit) in self.exits.iter().enumerate() {
            let columns = self.nodes.len() - 1 - pivot;
            let (node, rows) = (self.nodes[columns], columns - self.roots);
            factors.times[node as usize] = self.times.as_flattened()[rows];
            factors.push(node, exit, first..first + columns, first + self.roots..first + columns);
            self.onward.copy(pivot, columns, 1.0, &mut factors.onward);
            self.inward.copy(pivot, rows, 1.0 / exit, &mut factors.inward);
        }
        self.nodes.truncate(self.roots + self.rows);
        Some(())
    }

    /// Adds the product of the panel's columns and rows to these tiles of rows.
    #[inline(always)]
    fn update<S: Simd>(&mut self, simd: S, tiles: Range<usize>) {
        let (stride, chunks) = (self.stride, self.nodes.len().div_ceil(LANES));
        for first in tiles.map(|tile| tile * TILE) {
            let weights = &self.inward.0[first / LANES][..self.exits.len()];
            let half = first / TILE % (LANES / TILE);
            // Where moves go one way, many rows lead to none of the pivots.
            if weights.iter().all(|weights| weights.as_chunks::<TILE>().0[half] == [0.0; TILE]) {
                continue;
            }
            let (a, rest) = self.matrix[first * stride..].split_at_mut(stride);
            let (b, rest) = rest.split_at_mut(stride);
            let (c, d) = rest.split_at_mut(stride);
            for (at, block) in self.onward.0[..chunks].iter().enumerate() {
                let (mut sum_a, mut sum_b) = (f64x8::simd_from(simd, a[at]), f64x8::simd_from(simd, b[at]));
                let (mut sum_c, mut sum_d) = (f64x8::simd_from(simd, c[at]), f64x8::simd_from(simd, d[at]));
                for (weights, terms) in weights.iter().zip(block) {
                    let (weights, terms) =
                        (&weights.as_chunks::<TILE>().0[half], f64x8::simd_from(simd, *terms));
                    sum_a += terms * weights[0];
                    sum_b += terms * weights[1];
                    sum_c += terms * weights[2];
                    sum_d += terms * weights[3];
                }
                a[at] = sum_a.to_array();
                b[at] = sum_b.to_array();
                c[at] = sum_c.to_array();
                d[at] = sum_d.to_array();
            }
        }
    }
}
