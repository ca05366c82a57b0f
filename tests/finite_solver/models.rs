//! Families of models. The solver's unit tests include this file too.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::{FiniteModel, Row, StateRun};

pub type Dense = Vec<Vec<(f64, Vec<f64>)>>;

pub fn random(seed: u64) -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(seed)
}

/// A small model with few successors and few distinct costs, so that cycles, islands and ties are common.
/// Some moves are made `faint` times as likely as the rest.
pub fn small(seed: u64, faint: f64) -> Dense {
    let mut random = random(seed);
    let states = random.random_range(1..=6);
    let (most_successors, whole_costs) = (random.random_range(1..=3), random.random_bool(0.6));
    let mut model = vec![Vec::new(); states];
    for (state, actions) in model.iter_mut().enumerate() {
        let is_absorbing = random.random_bool(0.2);
        for _ in 0..random.random_range(1..=3) {
            let mut row = vec![0.0; states];
            for successor in 0..random.random_range(1..=most_successors) {
                let next = if is_absorbing { state } else { random.random_range(0..states) };
                let weight = if successor > 0 && random.random_bool(0.5) { faint } else { 1.0 };
                row[next] += weight * f64::from(random.random_range(1..=3));
            }
            let total: f64 = row.iter().sum();
            let cost = if whole_costs { f64::from(random.random_range(-1..=2)) } else { random.random() };
            actions.push((cost, row.iter().map(|weight| weight / total).collect()));
        }
    }
    model
}

/// A small model in which most actions are free and many stay put, so that most policies have the same average.
pub fn tied(seed: u64) -> Dense {
    let mut random = random(seed);
    let states = random.random_range(2..=5);
    let mut model = vec![Vec::new(); states];
    for (state, actions) in model.iter_mut().enumerate() {
        for _ in 0..random.random_range(1..=3) {
            let mut row = vec![0.0; states];
            let successors = random.random_range(1..=3);
            let stays = random.random_bool(0.35);
            // Moves lead mostly onward, so that a cost is often paid only once.
            let first = if random.random_bool(0.8) { state } else { 0 };
            for _ in 0..successors {
                row[if stays { state } else { random.random_range(first..states) }] +=
                    1.0 / f64::from(successors);
            }
            let is_free = row[state] > 0.9 || random.random_bool(0.4);
            actions.push((if is_free { 0.0 } else { f64::from(random.random_range(-2..=2)) }, row));
        }
    }
    model
}

/// The same model with every row written out.
pub fn expanded(model: &FiniteModel) -> FiniteModel {
    let actions =
        |state| model.pairs(state).map(|pair| (model.costs()[pair], model.dense_row(pair))).collect();
    FiniteModel::from_dense(&(0..model.state_count()).map(actions).collect::<Dense>()).unwrap()
}

/// A cost, and next states with weights.
pub type Action = (f64, Vec<(usize, f64)>);

pub fn sparse(states: usize, mut actions: impl FnMut(usize) -> Vec<Action>) -> FiniteModel {
    let mut model = FiniteModel::new(vec![1.0; states]);
    for state in 0..states {
        for (action, (cost, moves)) in actions(state).into_iter().enumerate() {
            let total: f64 = moves.iter().map(|(_, weight)| weight).sum();
            let (states, probabilities): (Vec<u32>, Vec<f64>) = moves
                .iter()
                .filter(|(_, weight)| *weight > 0.0)
                .map(|(next, weight)| (*next as u32, weight / total))
                .unzip();
            model.push(
                state,
                action,
                cost,
                Row { states: &states, probabilities: &probabilities, runs: &[] },
            );
        }
    }
    model
}

/// Random moves within each of several blocks of states. Block b costs b more, and is left for the next with
/// probability `(b + 1) × coupling`.
pub fn blocks(count: usize, size: usize, actions: usize, coupling: f64) -> FiniteModel {
    let mut random = random(1);
    sparse(count * size, |state| {
        let block = state / size;
        let action = |_| {
            let leak = (block + 1) as f64 * coupling;
            let mut moves: Vec<_> =
                (0..8).map(|_| (block * size + random.random_range(0..size), (1.0 - leak) / 8.0)).collect();
            moves.push(((state + size) % (count * size), leak));
            (block as f64 + random.random::<f64>(), moves)
        };
        (0..actions).map(action).collect()
    })
}

/// A queue that grows with probability `arrival` and shrinks with a chosen one, at a price.
pub fn queue(states: usize, arrival: f64, services: &[(f64, f64)]) -> FiniteModel {
    sparse(states, |length| {
        let action = |&(service, price): &(f64, f64)| {
            let (up, down) = ((length + 1).min(states - 1), length.saturating_sub(1));
            (length as f64 + price, vec![(down, service), (length, 1.0 - arrival - service), (up, arrival)])
        };
        services.iter().map(action).collect()
    })
}

/// Short random moves, as single states and as runs. With few of them, the chain often splits into parts.
pub fn banded(seed: u64) -> FiniteModel {
    let mut random = random(seed);
    let (states, band) = (random.random_range(33..120u32), random.random_range(1..=8));
    let (actions, moves) = (random.random_range(1..=3), random.random_range(2..=5));
    let mut model = FiniteModel::new(vec![0.5; states as usize]);
    for (state, action) in (0..states).flat_map(|state| (0..actions).map(move |action| (state, action))) {
        let near = state.saturating_sub(band)..states.min(state + band + 1);
        let next: Vec<u32> = (0..moves).map(|_| random.random_range(near.clone())).collect();
        let spread = if seed.is_multiple_of(3) { 0.25 } else { 0.0 };
        let run = [StateRun { start: near.start, end: near.end, density: spread / 0.5 / near.len() as f64 }];
        let probabilities = &vec![(1.0 - spread) / next.len() as f64; next.len()];
        let row = Row { states: &next, probabilities, runs: if spread > 0.0 { &run } else { &[] } };
        model.push(state as usize, action, random.random(), row);
    }
    model
}

/// The points of a grid near `mean`, weighted by a normal density down to 1e-14 and held within the grid.
pub fn bell(mean: f64, deviation: f64, points: usize) -> Vec<(usize, f64)> {
    let mean = mean.clamp(0.0, (points - 1) as f64);
    let near = (mean - 8.0 * deviation).ceil() as usize..=((mean + 8.0 * deviation) as usize).min(points - 1);
    near.map(|point| (point, libm::exp(-0.5 * libm::pow((point as f64 - mean) / deviation, 2.0)))).collect()
}

/// x' = growth·x + u + noise on [-5, 5], at cost x² + u², with u in [-3, 3].
pub fn linear_quadratic(points: usize, levels: usize, growth: f64, deviation: f64) -> FiniteModel {
    let step = 10.0 / (points - 1) as f64;
    sparse(points, |point| {
        let x = point as f64 * step - 5.0;
        let action = |level: usize| {
            let u = 6.0 * level as f64 / (levels - 1) as f64 - 3.0;
            (x * x + u * u, bell((growth * x + u + 5.0) / step, deviation / step, points))
        };
        (0..levels).map(action).collect()
    })
}

/// Lost sales with Poisson(5) demand, holding cost 1 and penalty 4. The state is the stock and the orders due.
pub fn lost_sales(lead_time: u32) -> FiniteModel {
    let demand: Vec<f64> = (0..60)
        .map(|k| libm::exp(-5.0) * libm::pow(5.0, k.into()) / libm::tgamma(f64::from(k + 1)))
        .collect();
    let pipelines = 13usize.pow(lead_time - 1);
    sparse(26 * pipelines, |state| {
        let (stock, due) = (state % 26, state / 26);
        let loss = |(sold, p): (usize, &f64)| {
            p * (stock.saturating_sub(sold) + 4 * sold.saturating_sub(stock)) as f64
        };
        let cost = demand.iter().enumerate().map(loss).sum();
        let action = |order: usize| {
            let orders = due + pipelines * order;
            let next = |left: usize| (left + orders % 13).min(25) + 26 * (orders / 13);
            let mut moves: Vec<_> = (0..stock).map(|sold| (next(stock - sold), demand[sold])).collect();
            moves.push((next(0), demand[stock..].iter().sum()));
            (cost, moves)
        };
        (0..13).map(action).collect()
    })
}

/// A condition in [0, 1] that moves uniformly towards x + u or is reset, seen from the bins' centres.
pub fn condition(widths: Vec<f64>, actions: &[f64], reset: f64) -> FiniteModel {
    let (bins, total) = (widths.len(), widths.iter().sum::<f64>());
    let mut edges = vec![0.0];
    widths.iter().for_each(|width| edges.push(edges[edges.len() - 1] + width));
    let mut model = FiniteModel::new(widths);
    for bin in 0..bins {
        let x = edges[bin].midpoint(edges[bin + 1]);
        for (action, u) in actions.iter().enumerate() {
            let target = (edges.partition_point(|edge| *edge < x + u * total).max(1) - 1).min(bins - 1);
            let run = |start: usize, end: usize, mass: f64| StateRun {
                start: start as u32,
                end: end as u32,
                density: mass / (edges[end] - edges[start]),
            };
            let runs = [run(bin.min(target), bin.max(target) + 1, 0.99 * (1.0 - reset)), run(0, bins, reset)];
            let row = Row {
                states: &[bin as u32, target as u32],
                probabilities: &[0.005 * (1.0 - reset); 2],
                runs: &runs[..if reset > 0.0 { 2 } else { 1 }],
            };
            model.push(bin, action, 0.7 * (1.0 - x / total) + 0.2 * (u + 1.0), row);
        }
    }
    model
}

/// So many customers go round three queues with these rates of service. The cost is the length of the first.
/// Also returns each state's first two lengths.
pub fn cyclic_network(customers: usize, rates: [f64; 3]) -> (FiniteModel, Vec<[usize; 2]>) {
    let lengths: Vec<[usize; 2]> = (0..=customers)
        .flat_map(|first| (0..=customers - first).map(move |second| [first, second]))
        .collect();
    let model = sparse(lengths.len(), |state| {
        let [first, second] = lengths[state];
        let served =
            [[first.wrapping_sub(1), second + 1], [first, second.wrapping_sub(1)], [first + 1, second]];
        let moves = served.iter().map(|next| lengths.binary_search(next).unwrap_or(state)).zip(rates);
        vec![(first as f64, moves.collect())]
    });
    (model, lengths)
}

/// A box of points, numbered with the first coordinate changing fastest.
pub struct Lattice {
    pub sides: Vec<usize>,
    /// Whether it wraps round. If not, a step that would leave it stays put.
    pub is_torus: bool,
}

impl Lattice {
    pub fn count(&self) -> usize {
        self.sides.iter().product()
    }

    pub fn coordinate(&self, state: usize, axis: usize) -> usize {
        state / self.stride(axis) % self.sides[axis]
    }

    pub fn step(&self, state: usize, axis: usize, by: isize) -> usize {
        let (from, side) = (self.coordinate(state, axis), self.sides[axis] as isize);
        let to = from as isize + by;
        if !self.is_torus && !(0..side).contains(&to) {
            return state;
        }
        state - from * self.stride(axis) + to.rem_euclid(side) as usize * self.stride(axis)
    }

    /// The states that these steps lead to, either way along each axis.
    pub fn neighbours(&self, state: usize, steps: &[isize]) -> Vec<usize> {
        let along = |axis| steps.iter().flat_map(move |&by| [-by, by].map(|by| self.step(state, axis, by)));
        (0..self.sides.len()).flat_map(along).collect()
    }

    /// The Metropolis walk, whose shares are in proportion to exp(−energy). The cost is the first coordinate.
    pub fn metropolis(&self, steps: &[isize], energies: &[f64]) -> FiniteModel {
        sparse(self.count(), |state| {
            let proposal = |next: usize| {
                let accepted = libm::exp(energies[state] - energies[next]).min(1.0);
                [(next, accepted), (state, 1.0 - accepted)]
            };
            let moves = self.neighbours(state, steps).into_iter().flat_map(proposal);
            vec![(self.coordinate(state, 0) as f64, moves.collect())]
        })
    }

    fn stride(&self, axis: usize) -> usize {
        self.sides[..axis].iter().product()
    }
}
