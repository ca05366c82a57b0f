//! Where the real states can go from the start, by the formulas: their point masses, and whether they take any other
//! value.
//!
//! A grid blurs a point mass over its bin, and no refinement undoes that. So the model is followed from its start,
//! through [sites](super::sites). A step from a site leads to a value where nothing continuous moves the variable.

use std::collections::BTreeSet;

use super::sites::{ANYWHERE, CROWDED, Sites, bounds, is_real};
use super::subject::Subject;
use crate::grid::{Axis, Problem};
use crate::integrate::{
    Averager, Bounds, CutKind, Fineness, InputCut, Lander, Landing, Partitioner, Program, Regions,
};
use crate::model::{Depth, Kernel, Variable};
use crate::{Result, work};

/// The most places that are kept at which a formula switches in a state.
const MAX_CUTS: usize = 32;
/// The share of a range at each end from which steps are also taken.
const END_SLAB: f64 = 1e-6;
/// Enough to find each piece, since no value is integrated.
const FINENESS: Fineness =
    Fineness { panels: 4, draws: 0.5, least_strata: 1, splits: 20_000, most_work: 100_000_000 };

/// What is reached of one state.
#[derive(Clone, Default)]
pub struct Reached {
    /// The values that have mass, the likeliest first.
    pub atoms: Vec<f64>,
    /// Whether it takes no others.
    pub is_listed: bool,
    /// Where a formula switches in it, or has a peak.
    pub cuts: Vec<f64>,
}

/// For each state, what the subject can reach within so much work. Only real states are told of.
pub async fn reach(subject: Subject<'_>, budget: u64) -> Result<Vec<Reached>> {
    let kernel = subject.kernel()?;
    let variables = &kernel.targets;
    if !variables.iter().any(is_real) {
        return Ok(vec![Reached::default(); variables.len()]);
    }
    let mut sites = Sites::new(variables);
    let started = lander(&subject.model().start, variables.len())
        .land(&[], 1.0, &mut |landing| sites.add(landing, &[], 1.0));

    let mut explorer = Explorer::new(subject, kernel);
    let (mut is_complete, mut branches) = (started.is_ok(), false);
    let mut last = Vec::new();
    while let Some((weight, site)) = sites.next() {
        last = site;
        if explorer.spent > budget || sites.is_full() || (branches && sites.is_hopeless()) {
            is_complete = false;
            break;
        }
        let mut landings = 0;
        let mut add = |landing: &Landing<'_>| {
            landings += 1;
            sites.add(landing, &last, weight)
        };
        // A site may hold states that are never visited, so a fault there only stops the search.
        is_complete &= explorer.follow(&last, explorer.spent < budget / 8, &mut add).await.is_ok();
        branches |= landings > 1;
    }
    if !is_complete && !last.is_empty() {
        // The states will be in bins, which need the switches and the point masses that no site has yet met.
        let anywhere: Vec<u64> =
            last.iter().zip(variables).map(|(bits, of)| if is_real(of) { ANYWHERE } else { *bits }).collect();
        explorer.follow(&anywhere, true, &mut |landing| sites.add(landing, &anywhere, 1.0)).await.ok();
    }

    let cuts = explorer.into_cuts();
    let reached = |(state, variable): (usize, &Variable)| {
        let (atoms, is_listed) = sites.atoms(state, is_complete, branches);
        let of_kind = |kind: CutKind| {
            let own = cuts.iter().filter(|cut| cut.kind == kind && cut.input == state);
            let mut cuts: Vec<f64> = own.map(|cut| cut.value).collect();
            let (low, high) = variable.domain.ends();
            cuts.sort_by(f64::total_cmp);
            cuts.dedup_by(|later, earlier| *later - *earlier <= CROWDED * (high - low));
            // So many are stairs or waves, which bins average well enough.
            if cuts.len() > MAX_CUTS { Vec::new() } else { cuts }
        };
        // Only a policy that is free to seek out a peak needs edges there beforehand.
        let peaks = if matches!(subject, Subject::Policy(_)) { Vec::new() } else { of_kind(CutKind::Peak) };
        Reached { atoms, is_listed, cuts: [of_kind(CutKind::Own), peaks].concat() }
    };
    Ok(variables.iter().enumerate().map(reached).collect())
}

/// The real states whose values are all found within so much work, with those values.
pub async fn listed_states(problem: &Problem, budget: u64) -> Vec<(usize, Axis)> {
    let states = reach(Subject::Optimum(problem), budget).await.unwrap_or_default();
    let listed = |(state, Reached { mut atoms, is_listed, .. })| {
        atoms.sort_by(f64::total_cmp);
        is_listed.then_some((state, Axis::Points(atoms)))
    };
    states.into_iter().enumerate().filter_map(listed).collect()
}

/// Takes steps from sites, and notes where the formulas switch.
struct Explorer<'a> {
    subject: Subject<'a>,
    variables: &'a [Variable],
    lander: Lander<'a>,
    averagers: Vec<Averager<'a>>,
    regions: Regions<'a>,
    /// Where `allow` switches.
    cuts: Vec<InputCut>,
    spent: u64,
}

impl<'a> Explorer<'a> {
    fn new(subject: Subject<'a>, kernel: &'a Kernel) -> Self {
        let variables = &kernel.targets[..];
        let averager =
            |quantity: usize| Averager::new(program(kernel, 1 << (variables.len() + quantity)), FINENESS);
        let mut explorer = Self {
            lander: lander(kernel, variables.len()),
            averagers: (0..subject.quantities()).map(averager).collect(),
            regions: Regions::new(kernel, subject.problem()),
            cuts: Vec::new(),
            spent: 0,
            subject,
            variables,
        };
        for parts in explorer.partitioners() {
            parts.input_cuts = Some(Vec::new());
        }
        explorer
    }

    fn partitioners(&mut self) -> impl Iterator<Item = &mut Partitioner<'a>> {
        self.averagers.iter_mut().map(|averager| &mut averager.parts).chain([&mut self.lander.parts])
    }

    /// Visits the landings from a site. `with_quantities` asks for the switches of the cost and reports too.
    async fn follow(
        &mut self,
        site: &[u64],
        with_quantities: bool,
        visit: &mut (dyn FnMut(&Landing<'_>) -> u64 + Send),
    ) -> Result<()> {
        let states: Vec<_> = site.iter().zip(self.variables).map(|(bits, of)| bounds(*bits, of)).collect();
        let mut outcome = each_choice(self.subject, &mut self.regions, &states, &mut |inputs, _| {
            // A region that is less than its site ends where `allow` switches.
            for (input, (region, whole)) in inputs.iter().zip(&states).enumerate() {
                let inner = region.iter().filter(|end| region[0] < region[1] && !whole.contains(end));
                self.cuts.extend(inner.map(|end| InputCut { input, value: *end, kind: CutKind::Own }));
            }
            for averager in self.averagers.iter_mut().filter(|_| with_quantities && site.contains(&ANYWHERE))
            {
                // A fault of a quantity is for the grids to report.
                averager.mean(inputs).ok();
            }
            self.lander.land(inputs, 1.0, visit)
        });
        // Samples of a whole range would miss the few states from which a step passes its end.
        for (state, variable) in
            self.variables.iter().enumerate().filter(|(at, of)| of.clamped && site[*at] == ANYWHERE)
        {
            let (low, high) = variable.domain.ends();
            for slab in [[low, low + END_SLAB * (high - low)], [high - END_SLAB * (high - low), high]] {
                let mut near_end = states.clone();
                near_end[state] = slab;
                let mut land = |inputs: &Bounds, _| self.lander.land(inputs, END_SLAB, visit);
                outcome =
                    outcome.and_then(|()| each_choice(self.subject, &mut self.regions, &near_end, &mut land));
            }
        }
        let done = self.partitioners().map(|parts| std::mem::take(&mut parts.inspector.program.work)).sum();
        self.spent += done;
        work::spend_many(done).await;
        outcome
    }

    fn into_cuts(mut self) -> Vec<InputCut> {
        let mut cuts = std::mem::take(&mut self.cuts);
        cuts.extend(self.partitioners().flat_map(|parts| parts.input_cuts.take()).flatten());
        cuts
    }
}

/// Visits the inputs of each action that the subject may take from a box of states.
fn each_choice(
    subject: Subject<'_>,
    regions: &mut Regions<'_>,
    states: &Bounds,
    visit: &mut dyn FnMut(&Bounds, f64) -> Result<()>,
) -> Result<()> {
    let Some(problem) = subject.problem() else { return visit(states, 1.0) };
    let along = |(axis, [low, high]): (&Axis, &[f64; 2])| (axis.locate(*low)..=axis.locate(*high)).collect();
    let cells =
        problem.states.cells_among(&problem.states.axes.iter().zip(states).map(along).collect::<Vec<_>>());
    let actions: BTreeSet<usize> = match subject {
        Subject::Policy(system) => {
            cells.iter().filter_map(|cell| Some(system.table.as_ref()?.1.action(*cell))).collect()
        }
        _ => cells.iter().flat_map(|cell| problem.pairs(*cell)).map(|pair| problem.pair(pair).1).collect(),
    };
    for action in actions {
        if let Subject::AnyAction(_) = subject {
            let values = problem.actions.centre(action).into_iter().zip(&problem.model.actions);
            let free = values.map(|(value, variable)| {
                bounds(if is_real(variable) { ANYWHERE } else { value.to_bits() }, variable)
            });
            visit(&states.iter().copied().chain(free).collect::<Vec<_>>(), 1.0)?;
        } else {
            regions.of_box(states, action, &mut *visit)?;
        }
    }
    Ok(())
}

fn program(kernel: &Kernel, outputs: u64) -> Program<'_> {
    let reals: Vec<usize> =
        (0..kernel.inputs.len()).filter(|input| is_real(&kernel.inputs[*input])).collect();
    Program::new(kernel, outputs, &reals, 0)
}

fn lander(kernel: &Kernel, targets: usize) -> Lander<'_> {
    // With many draws, one stratum of each must do.
    let draws = Fineness::affordable(kernel, 64.0, FINENESS.draws);
    let panels =
        if kernel.inputs.iter().filter(|input| is_real(input)).count() > 2 { 1 } else { FINENESS.panels };
    Lander::new(program(kernel, (1 << targets) - 1), Fineness { draws, panels, ..FINENESS }, Depth::Usual)
}
