//! The mean cost and the law of one next state, from chosen points.

use crate::grid::{Axis, Grid, Problem};
use crate::quantize::{Patches, Quantized, Task};
use crate::{Result, work};

/// The most probabilities that one probe holds, and the most work that it may be expected to take.
const MAX_SIZE: usize = 4_000_000;
const MAX_WORK: u64 = 300_000_000;

pub struct Probe {
    /// For each row, the mean cost, and the probability of each cell of the axis that was asked for.
    pub costs: Vec<f64>,
    pub laws: Vec<Vec<f64>>,
    /// The distance from each cell to the next.
    gaps: Vec<f64>,
    /// The most by which cutting the axis into bins can change a distance.
    pub blur: f64,
}

/// Where the rows of a probe start from.
pub struct Origins<'a> {
    pub grid: &'a Grid,
    pub rows: usize,
    pub patches: Patches<'a>,
}

impl Probe {
    /// Follows the state numbered `state`, in so many bins if it is real. Gives nothing if that is too much work.
    pub async fn new(
        problem: &Problem,
        from: &Origins<'_>,
        state: usize,
        bins: usize,
    ) -> Result<Option<Self>> {
        let cut = |(at, axis): (usize, &Axis)| match axis {
            Axis::Bins { edges, .. } => {
                Axis::uniform(edges[0], edges[axis.count()], if at == state { bins } else { 1 })
            }
            Axis::Values(values) => {
                let mut rising = values.clone();
                rising.sort_by(f64::total_cmp);
                Axis::Values(rising)
            }
            Axis::Integers { .. } => axis.clone(),
        };
        let to = Grid { axes: problem.states.axes.iter().enumerate().map(cut).collect() };
        if from.rows.saturating_mul(to.count()) > MAX_SIZE {
            return Ok(None);
        }
        let kernel = problem.model.transition()?;
        let task = Task {
            kernel,
            problem: Some(problem),
            from: from.grid,
            to: &to,
            panels: 0,
            level: 3,
            means: true,
        };
        let integrate = |rows| Quantized::from_rows(task, rows, from.patches, &|_| (0, 0));
        if integrate(1).await?.work * from.rows as u64 > MAX_WORK {
            return Ok(None);
        }
        let finite = integrate(from.rows).await?.finite;

        let (axis, stride) = (&to.axes[state], to.stride(state));
        let mut laws = Vec::new();
        for row in 0..from.rows {
            let mut law = finite.dense_row(row);
            if law.len() > axis.count() {
                let joint = std::mem::replace(&mut law, vec![0.0; axis.count()]);
                let blocks = joint.chunks(stride).zip((0..axis.count()).cycle());
                blocks.for_each(|(block, at)| law[at] += block.iter().sum::<f64>());
            }
            laws.push(law);
            work::spend(8 * to.count()).await;
        }
        let gaps = (1..axis.count()).map(|at| axis.centre(at) - axis.centre(at - 1)).collect();
        let (low, high) = axis.bounds(0);
        Ok(Some(Self { costs: finite.costs().to_vec(), laws, gaps, blur: high - low }))
    }

    /// The Wasserstein distance W₁ between the laws of two rows: the area between their distribution functions.
    pub fn distance(&self, a: usize, b: usize) -> f64 {
        let (mut lead, mut area) = (0.0, 0.0);
        for ((a, b), gap) in self.laws[a].iter().zip(&self.laws[b]).zip(&self.gaps) {
            lead += a - b;
            area += lead.abs() * gap;
        }
        area
    }
}

/// For each column, the least entry that any row has there.
pub fn common_part(rows: &[Vec<f64>]) -> Vec<f64> {
    let mut least = rows[0].clone();
    for row in rows {
        least.iter_mut().zip(row).for_each(|(least, entry)| *least = least.min(*entry));
    }
    least
}
