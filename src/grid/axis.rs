//! One variable's values, cut into finitely many cells.

use serde::{Deserialize, Serialize};

use crate::model::nearest_index;

/// A value this close to an edge, as a share of a bin, counts as on it. Then 0.6 is in (0.4, 0.6] however it
/// was rounded.
pub const ON_EDGE: f64 = 1e-9;

/// Points this close, as a share of a bin, are one. It is well above [`ON_EDGE`], so that those which are kept apart
/// are also located apart.
const SAME_POINT: f64 = 100.0 * ON_EDGE;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Axis {
    /// Bins of an interval, between edges in order. The first is closed and the others are `(low, high]`.
    Bins {
        edges: Vec<f64>,
        is_uniform: bool,
    },
    Integers {
        low: f64,
        count: usize,
    },
    Values(Vec<f64>),
    /// The values, in order, that a real state takes when it takes only finitely many.
    Points(Vec<f64>),
}

/// `pieces + 1` evenly spaced values with both ends, each as near as can be to its exact value.
pub fn spaced(low: f64, high: f64, pieces: usize) -> Vec<f64> {
    let at = |step: usize| (low * (pieces - step) as f64 + high * step as f64) / pieces as f64 + 0.0;
    [low].into_iter().chain((1..pieces).map(at)).chain([high]).collect()
}

impl Axis {
    pub fn uniform(low: f64, high: f64, bins: usize) -> Self {
        Self::Bins { edges: spaced(low, high, bins), is_uniform: true }
    }

    #[inline]
    pub fn count(&self) -> usize {
        match self {
            Self::Bins { edges, .. } => edges.len() - 1,
            Self::Integers { count, .. } => *count,
            Self::Values(values) | Self::Points(values) => values.len(),
        }
    }

    /// The edges, if the cells are bins.
    #[inline]
    pub fn edges(&self) -> Option<&[f64]> {
        match self {
            Self::Bins { edges, .. } => Some(edges),
            _ => None,
        }
    }

    /// The ends of a bin, or an exact value twice.
    #[inline]
    pub fn bounds(&self, cell: usize) -> (f64, f64) {
        match self {
            Self::Bins { edges, .. } => (edges[cell], edges[cell + 1]),
            Self::Integers { low, .. } => (low + cell as f64, low + cell as f64),
            Self::Values(values) | Self::Points(values) => (values[cell], values[cell]),
        }
    }

    #[inline]
    pub fn centre(&self, cell: usize) -> f64 {
        let (low, high) = self.bounds(cell);
        low + (high - low) / 2.0
    }

    /// The cell that holds a value, or the nearest one.
    #[inline]
    pub fn locate(&self, value: f64) -> usize {
        match self {
            Self::Bins { .. } => {
                let bin = self.bin(value, -ON_EDGE);
                bin + usize::from(self.is_point(bin + 1) && self.bin(value, ON_EDGE) > bin)
            }
            Self::Integers { low, count } => ((value - low + 0.5) as usize).min(count - 1),
            Self::Values(values) => nearest_index(values, value),
            Self::Points(values) => {
                let below = values.partition_point(|point| *point < value).saturating_sub(1);
                below + nearest_index(&values[below..values.len().min(below + 2)], value)
            }
        }
    }

    /// The bin of a value that is first moved by a share `nudge` of a bin.
    #[inline]
    fn bin(&self, value: f64, nudge: f64) -> usize {
        let Self::Bins { edges, is_uniform } = self else { return self.locate(value) };
        let bins = edges.len() - 1;
        let scale = bins as f64 / (edges[bins] - edges[0]);
        let even = (((value - edges[0]) * scale + nudge) as usize).min(bins - 1);
        if *is_uniform {
            return even;
        }
        // Most other grids are nearly uniform, which narrows the search to three bins.
        let first = even.saturating_sub(1);
        let last = (even + 1).min(bins - 1);
        let nudged = value + nudge / scale;
        if (first == 0 || edges[first] <= nudged) && (last + 1 == bins || nudged < edges[last + 1]) {
            first + edges[first + 1..=last].iter().filter(|edge| **edge <= nudged).count()
        } else {
            edges[1..bins].partition_point(|edge| *edge <= nudged)
        }
    }

    /// The same axis with a bin of no width at each of these values, the earlier of any two that nearly coincide. Such
    /// a bin holds its value alone.
    #[must_use]
    pub fn with_points(&self, values: &[f64]) -> Self {
        let Some(edges) = self.edges().filter(|_| !values.is_empty()) else { return self.clone() };
        let nearness = SAME_POINT * (edges[self.count()] - edges[0]) / self.count() as f64;
        let mut edges = edges.to_vec();
        for &point in values {
            let near = edges.partition_point(|edge| *edge < point - nearness)
                ..edges.partition_point(|edge| *edge <= point + nearness);
            if near.len() < 2 {
                edges.splice(near, [point; 2]);
            }
        }
        Self::Bins { edges, is_uniform: false }
    }

    /// Whether a cell is a bin of no width.
    #[inline]
    pub fn is_point(&self, cell: usize) -> bool {
        self.edges().is_some_and(|edges| cell + 1 < edges.len() && edges[cell] == edges[cell + 1])
    }

    /// The same axis with each bin that has a width cut into equal parts.
    #[must_use]
    pub fn refined(&self, parts: usize) -> Self {
        match self {
            Self::Bins { edges, is_uniform: true } => {
                Self::uniform(edges[0], edges[self.count()], self.count() * parts)
            }
            Self::Bins { edges, .. } => {
                let inner = edges.windows(2).flat_map(|ends| {
                    spaced(ends[0], ends[1], if ends[1] > ends[0] { parts } else { 1 }).into_iter().skip(1)
                });
                Self::Bins { edges: [edges[0]].into_iter().chain(inner).collect(), is_uniform: false }
            }
            exact => exact.clone(),
        }
    }
}
