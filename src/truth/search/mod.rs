//! The best value of the real actions, in one cell or at one state.
//!
//! A real action is cut as a draw is, into pieces on which `allow`, the cost and the next state are smooth. So no
//! narrow peak, cliff or window lies between the samples. Several real actions are searched one inside another.

mod line_search;
mod seeds;

use std::borrow::Cow;

use self::line_search::minimise;
pub use self::seeds::wells;
use self::seeds::{aiming_at, cheapest};
use crate::grid::{Axis, Problem, spaced};
use crate::integrate::{Aim, Bounds, Condition, CutKind, Fineness, Inspector, Partitioner, Program};
use crate::model::{Continuous, Depth, Interval, Kernel, Law, Op, PointMass};
use crate::{Error, ErrorKind, Result};

/// The samples of each real action that all cells share, and the fewest and the most that one gets.
const SHARED_SAMPLES: f64 = 4096.0;
const SAMPLES: [f64; 2] = [6.0, 64.0];
/// The boxes that are split in the search for the least cost, for each sample.
const SEED_SPLITS: usize = 16;
/// The work of trying an action, beside that of its integrals.
const TRY_WORK: u64 = 200;
/// The most outcomes of discrete draws for which an action is cut, where the formulas jump and where they do not.
const MAX_OUTCOMES: usize = 256;
const FEW_OUTCOMES: usize = 4;
/// The two sides of a cut are sampled this share of the size of an action away from it.
const MARGIN: f64 = 1e-12;
/// An equality in `allow` holds if it does within this share of an action's range.
const EQUALITY_ROUNDING: f64 = 1e-10;

/// The inputs of a step: the bounds of a cell or a state, and then an action.
pub type Inputs = Vec<[f64; 2]>;

/// What is minimised.
pub type QValue<'a> = dyn FnMut(&Bounds) -> Result<f64> + 'a;

pub struct Search<'a> {
    kernel: &'a Kernel,
    /// Each combination of the actions that are not real, with the bounds of those that are.
    menus: Vec<Inputs>,
    /// The inputs that are real actions.
    reals: Vec<usize>,
    /// For the cost, the next states and `allow`.
    cutters: Vec<Partitioner<'a>>,
    /// Whether actions are cut for the next states.
    cuts_for_targets: bool,
    allow: Option<Condition<'a>>,
    /// Whether any formula, and whether `allow`, tests a real action for equality.
    has_equality: bool,
    allows_by_equality: bool,
    read_by_allow: Vec<usize>,
    samples: usize,
    /// A search stops when it can gain no more than this.
    pub tolerance: f64,
    fineness: Fineness,
    pub work: u64,
    /// The most that the cost varies in a piece of the latest search that may hide a peak.
    pub unresolved: f64,
    /// States that the values favour, and actions that the cost does, each as an input with its value.
    pub wells: Vec<(usize, f64)>,
    seeds: Vec<(usize, f64)>,
    /// The least Q-value so far, with its inputs.
    best: (f64, Inputs),
}

impl<'a> Search<'a> {
    /// For so many searches, in which the `binned` states span an interval.
    pub fn new(problem: &'a Problem, binned: &[usize], searches: usize, fineness: Fineness) -> Result<Self> {
        let fineness = fineness.shared_by(SAMPLES[1] as usize * searches);
        let (kernel, model, states) =
            (problem.model.transition()?, &problem.model, problem.model.states.len());
        let reals: Vec<usize> = (states..kernel.inputs.len())
            .filter(|input| kernel.inputs[*input].domain.is_interval())
            .collect();
        let (targets, cost) = ((1 << states) - 1, 1 << states);
        let cutter = |kernel: &'a Kernel, outputs: u64, aim: Aim| {
            let mut inspector =
                Inspector::new(Program::new(kernel, outputs, &[&reals[..], binned].concat(), 0));
            inspector.keeps_points = true;
            Partitioner::new(inspector, aim, if aim == Aim::Mean { 4.0 } else { 1.0 })
        };
        let mut cutters =
            vec![cutter(kernel, cost, Aim::Mean), cutter(kernel, targets, Aim::Law(Depth::Usual))];
        cutters.extend(model.allow().map(|allow| cutter(allow, 1, Aim::Law(Depth::Usual))));
        let has_equality = |cutter: &Partitioner<'_>| {
            cutter.inspector.program.leads_to(&reals, |op| matches!(op, Op::Eq | Op::Ne))
        };
        let is_read = |state: &&usize| model.allow_reads(**state);

        let mut menus = vec![Vec::new()];
        for (axis, variable) in problem.actions.axes.iter().zip(&model.actions) {
            let options: Vec<[f64; 2]> = match axis {
                Axis::Values(_) if variable.domain.is_interval() => vec![variable.domain.ends().into()],
                _ => (0..axis.count()).map(|at| [axis.centre(at); 2]).collect(),
            };
            menus = menus
                .iter()
                .flat_map(|menu| options.iter().map(move |option| [&menu[..], &[*option]].concat()))
                .collect();
        }
        let share = SHARED_SAMPLES / (searches * menus.len()) as f64;
        Ok(Self {
            has_equality: cutters.iter().any(has_equality),
            allows_by_equality: cutters[2..].iter().any(has_equality),
            read_by_allow: binned.iter().filter(is_read).copied().collect(),
            samples: libm::pow(share / 4.0, 1.0 / reals.len() as f64).clamp(SAMPLES[0], SAMPLES[1]) as usize,
            allow: model.allow().and_then(|allow| allow.dynamics.tape()).map(Condition::new),
            cuts_for_targets: true,
            tolerance: 0.0,
            fineness,
            work: 0,
            unresolved: 0.0,
            wells: Vec::new(),
            seeds: Vec::new(),
            best: (0.0, Vec::new()),
            kernel,
            menus,
            reals,
            cutters,
        })
    }

    /// For values that are continuous, which a kink or a wrap of the next states makes no cliff in.
    #[must_use]
    pub fn for_smooth_values(self) -> Self {
        let cuts_for_targets = self.cutters[1].inspector.program.jumps_with(&self.reals);
        Self { cuts_for_targets, ..self }
    }

    /// The least Q-value from some states, and the inputs that have it.
    pub fn best_from(&mut self, states: &Bounds, q_value: &mut QValue<'_>) -> Result<(f64, Inputs)> {
        (self.best, self.unresolved) = ((f64::INFINITY, Vec::new()), 0.0);
        for menu in 0..self.menus.len() {
            let mut bounds = [states, &self.menus[menu]].concat();
            if self.reals.len() > 1 {
                self.seeds = cheapest(
                    &mut self.cutters[0].inspector,
                    self.allow.as_mut(),
                    &self.reals,
                    &bounds,
                    SEED_SPLITS * self.samples,
                );
            }
            self.least(0, &mut bounds, true, q_value)?;
        }
        if self.best.1.is_empty() {
            return Err(Error::numerical("no allowed action was found"));
        }
        Ok(std::mem::take(&mut self.best))
    }

    /// The least Q-value over the real actions from one on. The earlier ones are set.
    fn least(
        &mut self,
        real: usize,
        bounds: &mut Bounds,
        is_inside: bool,
        q_value: &mut QValue<'_>,
    ) -> Result<f64> {
        let Some(&input) = self.reals.get(real) else { return self.try_action(bounds, is_inside, q_value) };
        let (whole, pieces) = (bounds[input], self.pieces(input, bounds)?);
        let least = minimise(&pieces, self.tolerance, &mut |at, is_within| {
            bounds[input] = [at; 2];
            self.least(real + 1, bounds, is_inside && is_within, q_value)
        });
        bounds[input] = whole;
        least
    }

    /// The positions at which to sample each piece of a real action on which everything is smooth. Where an equality
    /// may hold, each cut is a piece too.
    fn pieces(&mut self, input: usize, bounds: &Bounds) -> Result<Vec<Vec<f64>>> {
        let [low, high] = bounds[input];
        let (mut cuts, mut positions) = (Vec::new(), spaced(low, high, self.samples));
        for (_, cutter) in
            self.cutters.iter_mut().enumerate().filter(|(at, _)| *at != 1 || self.cuts_for_targets)
        {
            let Some(dimension) =
                cutter.inspector.program.dimensions.iter().position(|of| of.column == input)
            else {
                continue;
            };
            cutter.input_cuts = Some(Vec::new());
            // With few cells there is time to follow every wave.
            let splits = if self.reals.len() == 1 {
                (self.samples.pow(3) / 64).max(2 * self.samples)
            } else {
                2 * self.samples
            };
            cutter.inspector.program.begin(bounds);
            for (number, earlier) in
                earlier_positions(&cutter.inspector.program, dimension).into_iter().enumerate()
            {
                cutter.begin(bounds, Fineness { splits, ..self.fineness });
                earlier
                    .into_iter()
                    .enumerate()
                    .for_each(|(earlier, position)| cutter.inspector.program.set(earlier, position));
                cutter.cut(dimension, Continuous::Uniform)?;
                for piece in &cutter.pieces {
                    positions.extend(
                        (number < FEW_OUTCOMES)
                            .then(|| low + (high - low) * piece.ends[0].at.midpoint(piece.ends[1].at)),
                    );
                    self.unresolved = self.unresolved.max(cutter.hidden_in(piece));
                }
            }
            cuts.extend(
                cutter
                    .input_cuts
                    .iter()
                    .flatten()
                    .filter(|cut| cut.kind != CutKind::Peak)
                    .map(|cut| cut.value),
            );
        }
        positions.extend(self.seeds.iter().filter(|(seeded, _)| *seeded == input).map(|(_, value)| value));
        positions.extend(aiming_at(&mut self.cutters[1].inspector, input, bounds, &self.wells, self.samples));
        let margin = margin(low, high);
        for values in [&mut cuts, &mut positions] {
            values.sort_by(f64::total_cmp);
            values.dedup_by(|later, earlier| *later - *earlier <= 2.0 * margin);
        }
        let starts = [low].into_iter().chain(cuts.iter().map(|cut| (cut + margin).min(high)));
        let ends = cuts.iter().map(|cut| (cut - margin).max(low)).chain([high]);
        let within = |(from, to): (f64, f64)| {
            let inner = positions.iter().copied().filter(|at| from + margin < *at && *at < to - margin);
            [from].into_iter().chain(inner).chain([to]).collect()
        };
        // A root is good to about the margin. One that matters is a round number, or else a float next to the root.
        let exact = |&cut: &f64| {
            let scale = libm::exp10(-libm::log10(margin).ceil()).max(1.0);
            [(cut * scale).round() / scale, cut, cut.next_down(), cut.next_up()].map(|value| vec![value])
        };
        Ok(starts
            .zip(ends)
            .map(within)
            .chain(cuts.iter().filter(|_| self.has_equality).flat_map(exact))
            .collect())
    }

    /// The Q-value of an action, which is infinite unless all of the cell allows it. No action can keep an equality
    /// with a state all over a bin, so that is asked only of the middle, and the step is taken from there.
    fn try_action(&mut self, bounds: &Bounds, is_inside: bool, q_value: &mut QValue<'_>) -> Result<f64> {
        self.work += TRY_WORK;
        for cutter in &mut self.cutters {
            self.work += std::mem::take(&mut cutter.inspector.program.work);
        }
        check_work(self.work, self.fineness)?;
        let mut bounds = Cow::from(bounds);
        if let Some(allow) = &mut self.allow
            && allow.holds_in(&bounds) != Interval::ONE
        {
            if !self.allows_by_equality {
                return Ok(f64::INFINITY);
            }
            for &state in &self.read_by_allow {
                bounds.to_mut()[state] = [bounds[state][0].midpoint(bounds[state][1]); 2];
            }
            let mut near = bounds.to_vec();
            for &input in &self.reals {
                let (low, high) = self.kernel.inputs[input].domain.ends();
                near[input] =
                    [-1.0, 1.0].map(|side| bounds[input][0] + side * EQUALITY_ROUNDING * (high - low));
            }
            if allow.holds_in(&near) != Interval::UNIT {
                return Ok(f64::INFINITY);
            }
        }
        let value = match q_value(&bounds) {
            Ok(value) => value,
            Err(error) if is_inside || error.kind == ErrorKind::TooLarge => return Err(error),
            Err(_) => f64::INFINITY,
        };
        if value < self.best.0 {
            self.best.0 = value;
            bounds[..].clone_into(&mut self.best.1);
        }
        Ok(value)
    }

    /// What the best action may lose by keeping its margin from a cut: the least change on a step of that
    /// size.
    pub fn owed_to_margins(&self, bounds: &Bounds, q_value: &mut QValue<'_>) -> f64 {
        let mut owed = 0.0;
        for &input in &self.reals {
            let (mut moved, (low, high)) = (bounds.to_vec(), self.kernel.inputs[input].domain.ends());
            let changes = [-1.0, 1.0].map(|side| {
                let [near, far] = [0.3, 0.6].map(|share| {
                    moved[input] =
                        [(bounds[input][0] + side * share * margin(low, high)).clamp(low, high); 2];
                    q_value(&moved).unwrap_or(f64::NAN)
                });
                (far - near).abs()
            });
            owed += 4.0 * changes[0].min(changes[1]).max(0.0);
        }
        owed
    }
}

pub fn check_work(work: u64, fineness: Fineness) -> Result<()> {
    if work > fineness.most_work {
        return Err(Error::too_large("the search for actions takes more work than the effort allows"));
    }
    Ok(())
}

/// Positions for the dimensions before an action, for each of the likeliest outcomes of the discrete draws.
fn earlier_positions(program: &Program<'_>, dimension: usize) -> Vec<Vec<f64>> {
    let most = if program.steps.iter().any(|step| step.op.jumps()) { MAX_OUTCOMES } else { FEW_OUTCOMES };
    let mut ways = vec![(Vec::new(), 1.0)];
    for earlier in &program.dimensions[..dimension] {
        let mut outcomes = vec![PointMass { value: 0.5, probability: 1.0 }];
        if let Some(Law::Discrete(law)) = earlier.draw.and_then(|draw| program.law(draw)) {
            law.list(&mut outcomes);
        }
        let extended = |(way, chance): &(Vec<f64>, f64)| {
            outcomes
                .iter()
                .map(|outcome| ([&way[..], &[outcome.value]].concat(), chance * outcome.probability))
                .collect::<Vec<_>>()
        };
        ways = ways.iter().flat_map(extended).collect();
        ways.sort_by(|one, other| other.1.total_cmp(&one.1));
        ways.truncate(most);
    }
    ways.into_iter().map(|(way, _)| way).collect()
}

fn margin(low: f64, high: f64) -> f64 {
    MARGIN * (high - low).max(low.abs()).max(high.abs())
}
