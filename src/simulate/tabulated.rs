//! Exploration of a small discrete model, whose every step can be computed beforehand and then looked up.

use std::sync::Arc;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x2, u32x4};

use super::actor::Actor;
use super::step::record;
use super::{BLOCK, Position, Runner, Sampler, Source, Step, Streams};
use crate::grid::Problem;
use crate::model::{Chunk, Draw, DrawLaw, LANES, Law, TO_BITS, lanewise, whole_numbers};
use crate::{Result, work};

/// A larger table would be no quicker to read than its formulas are to compute.
const MAX_ENTRIES: usize = 1 << 20;

#[derive(Clone, Copy)]
struct TabulatedStep {
    action: u32,
    to: u32,
    cost: f64,
}

/// The least value of a discrete draw, and the number of values from there to its greatest.
#[derive(Clone, Copy)]
struct DrawRange {
    least: f64,
    count: usize,
}

impl DrawRange {
    /// `None` unless the draw has a fixed law whose outcomes can be listed.
    fn of(draw: &Draw) -> Option<Self> {
        let DrawLaw::Fixed(Law::Discrete(law)) = &draw.law else { return None };
        let mut outcomes = Vec::new();
        if !law.list(&mut outcomes) {
            return None;
        }
        let least = outcomes.first()?.value;
        Some(Self { least, count: (outcomes.last()?.value - least) as usize + 1 })
    }
}

/// For each combination of draws, the step from each pair.
pub struct StepTable {
    problem: Problem,
    draws: Vec<DrawRange>,
    /// For each cell, its first pair plus [`TO_BITS`], and the number of its pairs.
    offers: Vec<[f64; 2]>,
    entries: Vec<TabulatedStep>,
}

impl StepTable {
    /// `None` unless exploration is uniform, the states and draws are discrete, and the table is free of faults
    /// and has fewer entries than `samples`.
    pub async fn new(problem: &Problem, samples: u64) -> Option<Self> {
        let kernel = problem.model.transition().ok()?;
        if !problem.model.is_finite() || problem.model.explore.is_some() {
            return None;
        }
        let draws: Vec<_> = kernel.dynamics.draws().iter().map(DrawRange::of).collect::<Option<_>>()?;
        let size = draws.iter().try_fold(problem.pair_count(), |size, draw| size.checked_mul(draw.count))?;
        if size > MAX_ENTRIES || size as u64 > samples {
            return None;
        }

        let mut sampler = Sampler::new(kernel);
        let mut actor = Actor::new(problem);
        let centres: Vec<_> = (0..problem.states.count()).map(|cell| problem.states.centre(cell)).collect();
        let mut entries = Vec::with_capacity(size);
        let mut steps = [Step::default(); BLOCK];
        for first in (0..size).step_by(BLOCK * LANES) {
            let batch = &mut sampler.batch;
            batch.select(0..BLOCK * LANES);
            for lane in 0..BLOCK * LANES {
                let entry = (first + lane).min(size - 1);
                let (cell, action) = problem.pair(entry % problem.pair_count());
                steps[lane / LANES].action[lane % LANES] = action as u32;
                for (state, value) in centres[cell].iter().enumerate() {
                    batch.column_mut(state)[lane] = *value;
                }
                let mut rest = entry / problem.pair_count();
                for (draw, DrawRange { least, count }) in draws.iter().enumerate().rev() {
                    batch.column_mut(batch.shape().draw(draw))[lane] = least + (rest % count) as f64;
                    rest /= count;
                }
            }
            actor.set(batch, &steps).ok()?;
            kernel.dynamics.step(batch);
            kernel.check(batch, 0..batch.shape().outputs).ok()?;
            record(problem, &mut sampler, &mut steps);
            for Step { action, to, cost, .. } in &steps {
                entries.extend((0..LANES).map(|at| TabulatedStep {
                    action: action[at],
                    to: to[at],
                    cost: cost[at],
                }));
            }
            work::spend(30 * BLOCK * LANES).await;
        }
        let offer = |cell| [problem.pairs(cell).start as f64 + TO_BITS, problem.pairs(cell).len() as f64];
        let offers = (0..problem.states.count()).map(offer).collect();
        Some(Self { problem: problem.clone(), draws, offers, entries })
    }
}

/// The same steps as [`Paths`](super::Paths) would give, read from a table.
pub struct Tabulated {
    table: Arc<StepTable>,
    sampler: Sampler,
    /// Its one state is the number of the cell.
    position: Position,
    uniforms: [Chunk; BLOCK],
    steps: [Step; BLOCK],
}

impl Tabulated {
    pub fn new(table: Arc<StepTable>, streams: Streams) -> Result<Self> {
        let Problem { model, states, .. } = &table.problem;
        let sampler = Sampler::new(model.transition()?);
        let mut position = sampler.start(&model.start, streams)?;
        let point = |lane: usize| position.states.iter().map(|lanes| lanes[lane]).collect::<Vec<_>>();
        position.states = vec![std::array::from_fn(|lane| states.locate(&point(lane)) as f64)];
        Ok(Self {
            table,
            sampler,
            position,
            uniforms: [[0.0; LANES]; BLOCK],
            steps: [Step::default(); BLOCK],
        })
    }

    #[inline(always)]
    fn walk<S: Simd>(&mut self, simd: S) -> Option<()> {
        let StepTable { problem, draws, offers, entries } = &*self.table;
        let (offers, entries) = (&offers[..], &entries[..]);
        let first_draw = self.sampler.batch.shape().draw(0);
        let (chunks, stride, _) = self.sampler.batch.chunks();
        // Where the entries of each step's combination of draws begin.
        let (mut drawn, mut spacing) = ([[0.0; LANES]; BLOCK], problem.pair_count() as f64);
        for (draw, &DrawRange { least, count }) in draws.iter().enumerate().rev() {
            for (drawn, values) in drawn.iter_mut().zip(&chunks[(first_draw + draw) * stride..]) {
                lanewise!(simd, drawn, sum @ drawn, value @ values => sum + (value - least) * spacing);
            }
            spacing *= count as f64;
        }
        let load = |pair: &[f64; 2]| f64x2::load_array_ref(simd, pair);
        let mut cells = whole_numbers(simd, &self.position.states[0]);
        for ((step, uniforms), drawn) in self.steps.iter_mut().zip(&self.uniforms).zip(&drawn) {
            step.from = cells;
            for a in (0..LANES).step_by(2) {
                let offer = |lane: usize| offers.get(step.from[lane] as usize).map(load);
                let (first, count) = offer(a)?.interleave(offer(a + 1)?);
                let pick = (count * load(&[uniforms[a], uniforms[a + 1]])).floor();
                let places = (first + load(&[drawn[a], drawn[a + 1]]) + pick).bitcast::<u32x4<S>>();
                for (lane, place) in [(a, places[0]), (a + 1, places[2])] {
                    let entry = entries.get(place as usize)?;
                    (step.action[lane], step.to[lane], step.cost[lane]) =
                        (entry.action, entry.to, entry.cost);
                }
            }
            cells = step.to;
        }
        self.position.states[0] = cells.map(f64::from);
        Some(())
    }
}

impl Runner for Tabulated {
    fn position(&mut self) -> &mut Position {
        &mut self.position
    }
}

impl Source for Tabulated {
    fn next_block(&mut self) -> Result<&[Step]> {
        self.position.streams.fill(&mut self.uniforms);
        self.sampler.draw_ahead(&mut self.position.streams, BLOCK);
        self.position.streams.end_block();
        dispatch!(Level::new(), simd => self.walk(simd)).expect("the table has every step");
        Ok(&self.steps)
    }
}
