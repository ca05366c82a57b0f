//! Runs of the policy that is greedy for some values, on the model itself.

use super::Values;
use super::action_levels::Place;
use super::gauge::Gauge;
use super::lookahead::Lookahead;
use crate::model::{Batch, LANES, Model};
use crate::simulate::{BLOCK, Rollout, Sampler, Streams};
use crate::truth::simulation::{Observed, PARTS, observe};
use crate::{Result, work};

/// The fewest blocks of steps in each part of a run.
const LEAST_BLOCKS: u64 = 3;

pub struct Runs {
    /// The average cost, as it was paid and as it was [gauged](Gauge).
    pub paid: Observed,
    pub gauged: Observed,
    /// The mean distance of a step's cost from that average.
    pub distance: f64,
    /// The mean of what a better action might have gained.
    pub doubt: f64,
    /// For each state and then each action, its values at some of the steps.
    pub visits: Vec<Vec<f64>>,
    pub work: f64,
}

impl Runs {
    /// Sixteen runs that take about so much work, given the best `actions` at the nodes. Their first part only forgets
    /// the start, and sets their length.
    pub async fn new(
        model: &Model,
        lookahead: &mut Lookahead<'_>,
        values: &Values,
        actions: &[u32],
        seed: u64,
        budget: u64,
    ) -> Result<Self> {
        let kernel = lookahead.kernel;
        let states = kernel.targets.len();
        let (mut sampler, mut gauge) = (Sampler::new(kernel), Gauge::new(kernel, values, seed));
        let mut position = sampler.start(&model.start, Streams::new(seed, 0))?;
        let (mut paid, mut gauged) = ([[0.0; PARTS]; LANES], [[0.0; PARTS]; LANES]);
        let (mut inputs, mut visits, mut costs) =
            (vec![[0.0; 2]; kernel.inputs.len()], vec![Vec::new(); kernel.inputs.len()], Vec::new());
        let (mut blocks, mut spent, mut doubt) = (0, 0, 0.0);
        for block in 0.. {
            // The first part goes on until it has had its share of the work.
            if block == blocks && (blocks < LEAST_BLOCKS || spent < budget / (PARTS as u64 + 1)) {
                blocks += 1;
            }
            let (part, share) = ((block / blocks) as usize, 1.0 / (blocks as f64 * (BLOCK * PARTS) as f64));
            if part > PARTS {
                break;
            }
            let mut act = |batch: &mut Batch, _: &mut Streams, _: usize| {
                for (lane, gauged) in gauged.iter_mut().enumerate() {
                    for (state, bounds) in inputs.iter_mut().enumerate().take(states) {
                        *bounds = [batch.input(state)[lane]; 2];
                    }
                    let choice = lookahead.choose(&mut inputs, Place::Among(&values.nodes, actions))?;
                    for (input, [value, _]) in inputs.iter().enumerate().skip(states) {
                        batch.column_mut(input)[lane] = *value;
                    }
                    let measured = gauge.measure(&inputs)?;
                    if part > 0 {
                        gauged[part - 1] += share * measured;
                        doubt += share * choice.doubt / LANES as f64;
                    }
                }
                Ok(())
            };
            sampler.roll(&mut position, Some(&mut act))?;
            if part > 0 {
                for (at, cost) in sampler.batch.output(states).iter().enumerate() {
                    paid[at % LANES][part - 1] += share * cost;
                }
                // The change of the values sums to next to nothing, and takes out where in a cycle a run begins and ends.
                for (lane, paid) in paid.iter_mut().enumerate() {
                    let Values { nodes, values, .. } = values;
                    let before = nodes.value_at(values, |state| sampler.batch.input(state)[lane]);
                    let after = nodes
                        .value_at(values, |state| sampler.batch.output(state)[(BLOCK - 1) * LANES + lane]);
                    paid[part - 1] += share * (after - before);
                }
                // One step of each run stands for the block, and they differ so that no cycle is hidden.
                let some = |column: &[f64]| -> [f64; LANES] {
                    std::array::from_fn(|lane| column[lane % BLOCK * LANES + lane])
                };
                costs.extend(some(sampler.batch.output(states)));
                for (input, visits) in visits.iter_mut().enumerate() {
                    visits.extend(some(sampler.batch.input(input)));
                }
            }
            let done = lookahead.take_work() + gauge.take_work() + Rollout::BLOCK_WORK as u64;
            spent += done;
            work::spend_many(done).await;
        }
        let steps = blocks as f64 * (BLOCK * PARTS) as f64;
        let [paid, gauged] = [paid, gauged].map(|runs| observe(&runs, steps));
        let distance =
            costs.iter().map(|cost| (cost - paid.average.value).abs()).sum::<f64>() / costs.len() as f64;
        Ok(Self { paid, gauged, distance, doubt, visits, work: spent as f64 })
    }
}
