//! The verb `sweep`: `solve` or `learn` for each value of a param, set of actions and grid.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::bounds::{add_bounds, assumed_constants};
use super::grading::grade_policy;
use super::{learn, solve};
use crate::experiment::feed::Feed;
use crate::experiment::results::{Body, Found, SweepRow, Swept};
use crate::experiment::settings::Counts;
use crate::experiment::setup;
use crate::format::number;
use crate::grid::{Grid, Policy, Survey};
use crate::theory::Constants;
use crate::truth::{Optimum, Subject};
use crate::{Error, Experiment, Result, Verb, work};

/// The most bins on which a row's L_c and L_T are measured.
const MOST_MEASURED_BINS: usize = 32;

pub async fn run(experiment: &Experiment, feed: &Feed) -> Result<Swept> {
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
    } else if bins.len() > 1
        && experiment.model().is_ok_and(|model| setup::gives_all_edges(experiment, &model))
    {
        return Err(Error::setting("`edges` fixes the bins, so there are none to sweep")
            .hint("leave out `edges`, or sweep a param with `over`"));
    }

    // The rows of a series differ only in their bins, so they share one optimum.
    let mut series = Vec::new();
    for (value, levels) in values.iter().flat_map(|value| levels.iter().map(move |levels| (*value, levels))) {
        let mut one = Experiment { verb: Verb::Solve, ..experiment.clone() };
        one.settings.grid.levels = levels.clone();
        one.settings.grid.bins = bins[0].clone();
        if let Some(value) = value {
            one.settings.grid.set_swept(value);
        }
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
        let (problem, is_solved) = (setup::even_problem(one).await?, one.settings.learning.learner.is_none());
        let mut shared = Self { survey: setup::survey(one, &problem).await?, ..Self::default() };
        if !(one.settings.grid.no_grade || (is_solved && problem.model.is_enumerable())) {
            shared.optimum = Optimum::of(&problem, Subject::Optimum, one.effort(), &|_| ()).await?.map(bare);
        }
        if is_solved {
            shared.constants = assumed_constants(&problem).await;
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

async fn row(one: &Experiment, position: usize, value: Option<f64>, shared: &Shared) -> Result<SweepRow> {
    let problem = setup::respaced(one, setup::even_problem(one).await?, shared.survey.as_ref()).await?;
    let unread = Feed::default();
    let mut found = match one.settings.learning.learner {
        Some(_) => Found::Learned(learn::ungraded(one, &problem, &unread).await?),
        None => Found::Solved(solve::ungraded(one, &problem, &unread).await?),
    };
    let outcome = found.outcome_mut();
    grade_policy(one, &problem, outcome, &unread).await?;
    let shared_optimum = shared.optimum.clone().filter(|_| outcome.is_graded_on_grids());
    outcome.optimum = outcome.optimum.take().map(bare).or(shared_optimum);
    outcome.q_values = Vec::new();
    outcome.constants = shared.constants.clone();
    if let Found::Solved(solved) = &mut found {
        add_bounds(one, &problem, solved, MOST_MEASURED_BINS).await?;
    }
    let levels = setup::level_counts(&problem.model.actions, &problem.actions);
    let wide = |counts: Vec<usize>| counts.into_iter().map(|count| count as u32).collect();
    Ok(SweepRow {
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
