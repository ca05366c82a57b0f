//! The verb `sweep`: `solve` or `learn` for each value of a param, set of actions and grid.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::report::{Body, Found, Row, Swept};
use super::run::Feed;
use super::settings::Counts;
use super::solve::theory;
use super::{Experiment, Verb, learn, setup, solve};
use crate::format::number;
use crate::grid::{Grid, Policy};
use crate::theory::Constants;
use crate::truth::{Basis, Optimum, Subject, Survey};
use crate::{Error, Result, work};

pub(super) async fn run(experiment: &Experiment, feed: &Feed) -> Result<Swept> {
    let grid = &experiment.settings.grid;
    let each = |counts: &Counts| match &counts.0[..] {
        [] => vec![Counts::default()],
        grids => grids.iter().map(|counts| Counts(vec![counts.clone()])).collect(),
    };
    let values =
        grid.over.as_ref().map_or(vec![None], |over| over.values.iter().copied().map(Some).collect());
    let (levels, bins) = (each(&grid.levels), each(&grid.bins));
    let count = values.len() as u64 * levels.len() as u64 * bins.len() as u64;
    if grid.bins.0.is_empty() && grid.over.is_none() && levels.len() == 1 {
        return Err(Error::setting("the model has no real state, so there are no bins to sweep")
            .hint("sweep a param, as in `over` K=0,10,20"));
    } else if bins.len() > 1 && experiment.model().is_ok_and(|model| experiment.gives_all_edges(&model)) {
        return Err(Error::setting("`edges` fixes the bins, so there are none to sweep")
            .hint("leave out `edges`, or sweep a param with `over`"));
    }

    // The rows of a series differ only in their bins, so they share one optimum.
    let mut series = Vec::new();
    for (value, levels) in values.iter().flat_map(|value| levels.iter().map(move |levels| (*value, levels))) {
        let mut one = Experiment { verb: Verb::Solve, ..experiment.clone() };
        (one.settings.grid.levels, one.settings.grid.bins) = (levels.clone(), bins[0].clone());
        grid.over
            .iter()
            .zip(value)
            .for_each(|(over, value)| one.settings.grid.set.insert(&over.param, value));
        one.model().map_err(|error| in_row(&one, value, error))?;
        series.push((one, value));
    }
    let over = grid.over.as_ref().map(|over| over.param.clone());
    feed.show(|| Body::Swept(Swept { over: over.clone(), planned: count, rows: Vec::new() }));
    feed.stage("Finding the optimum", 0.0, 0.0);
    let shared = work::all(
        series
            .iter()
            .map(|(one, value)| async { Shared::of(one).await.map_err(|error| in_row(one, *value, error)) }),
    );
    let shared = shared.await.into_iter().collect::<Result<Vec<_>>>()?;

    let done = AtomicUsize::new(0);
    let (series, shared, bins, done) = (&series, &shared, &bins, &done);
    let rows = work::all((0..count as usize).map(|position| async move {
        let (mut one, value) = series[position / bins.len()].clone();
        one.settings.grid.bins = bins[position % bins.len()].clone();
        let row = row(&one, position, value, &shared[position / bins.len()])
            .await
            .map_err(|error| in_row(&one, value, error))?;
        let share = (done.fetch_add(1, Ordering::Relaxed) + 1) as f64 / count as f64;
        feed.stage("Sweeping", share, share);
        feed.amend(|body| {
            if let Body::Swept(Swept { rows, .. }) = body {
                rows.insert(rows.partition_point(|earlier| earlier.position < row.position), row.clone());
            }
        });
        Ok(row)
    }));
    Ok(Swept { over, planned: count, rows: rows.await.into_iter().collect::<Result<_>>()? })
}

/// What does not depend on the bins, and so is found once for a series.
#[derive(Default)]
struct Shared {
    /// Without its fine solution. A model that is exactly finite finds its own in each row.
    optimum: Option<Optimum>,
    constants: Option<Constants>,
    survey: Option<Survey>,
}

impl Shared {
    async fn of(one: &Experiment) -> Result<Self> {
        let (problem, is_solved) = (one.even_problem().await?, one.settings.learning.learner.is_none());
        let mut shared = Self { survey: one.survey(&problem).await?, ..Self::default() };
        if !(one.settings.grid.no_grade || (is_solved && problem.model.is_enumerable())) {
            shared.optimum = Optimum::of(&problem, Subject::Optimum, one.effort(), &|_| ()).await?.map(bare);
        }
        if is_solved {
            shared.constants = theory::assumed_constants(&problem).await;
        }
        Ok(shared)
    }
}

fn bare(optimum: Optimum) -> Optimum {
    Optimum {
        grid: Grid { axes: Vec::new() },
        policy: Policy::default(),
        relative_values: Vec::new(),
        ..optimum
    }
}

async fn row(one: &Experiment, position: usize, value: Option<f64>, shared: &Shared) -> Result<Row> {
    let problem = one.respaced(one.even_problem().await?, shared.survey.as_ref()).await?;
    let unread = Feed::default();
    let mut found = match one.settings.learning.learner {
        Some(_) => Found::Learned(learn::ungraded(one, &problem, &unread).await?),
        None => Found::Solved(solve::ungraded(one, &problem, &unread).await?),
    };
    let outcome = found.outcome_mut();
    one.grade_policy(&problem, outcome, &unread).await?;
    let has_grids = outcome.performance.as_ref().is_some_and(|graded| graded.basis != Basis::Simulation);
    outcome.optimum =
        outcome.optimum.take().map(bare).or_else(|| shared.optimum.clone().filter(|_| has_grids));
    (outcome.q_values, outcome.constants) = (Vec::new(), shared.constants.clone());
    if let Found::Solved(solved) = &mut found {
        theory::add_bounds(one, &problem, solved, 32).await?;
    }
    let levels = setup::levels(&problem.model.actions, &problem.actions);
    let wide = |counts: Vec<usize>| counts.into_iter().map(|count| count as u32).collect();
    Ok(Row {
        position: position as u32,
        bins: wide(problem.states.bins()),
        levels: wide(levels),
        value,
        found,
    })
}

fn in_row(one: &Experiment, value: Option<f64>, error: Error) -> Error {
    match one.settings.grid.over.as_ref().zip(value) {
        Some((over, value)) => {
            Error { message: format!("with {} = {}: {}", over.param, number(value), error.message), ..error }
        }
        None => error,
    }
}
