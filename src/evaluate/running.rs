//! Running averages of many runs, noted at times that are evenly spaced on a logarithmic axis.

use serde::{Deserialize, Serialize};

use super::totals::Totals;
use super::verdict::ROUNDING;
use super::{Diagnosis, SolvedChain, Verdict};
use crate::extremes::extremes;
use crate::model::{Chunk, LANES};
use crate::simulate::{BLOCK, Relay, RunSums, Streams, System};
use crate::statistics::{
    Averages, Basis, Estimate, Student, mean_and_deviation, standard_error, weighted_mean,
};
use crate::{Result, work};

const TIMES_A_DECADE: f64 = 40.0;
/// The most runs whose curves are kept in a [`RunCurves`].
const MAX_CURVES: usize = 32;

/// Where fewer than sixteen runs are asked for, sixteen still take so many steps, and at least a hundredth of all.
const LEAST_TRIAL_STEPS: u64 = 1_000_000;
const TRIAL_DIVISOR: u64 = 100;

/// The warm-up is the steps over this. A trial must end within it.
const WARM_UP_DIVISOR: u64 = 10;

/// Independent runs of a system. A verdict needs sixteen, so there are at least that many at first. If fewer are
/// asked for and the sixteen settle, the others wait while those go on, and catch up only if one of them strays.
pub struct RunningAverages<'a> {
    system: &'a System,
    groups: Vec<Totals<'a>>,
    asked: usize,
    /// The number of the time at which the runs that were asked for may go on alone.
    trial: Option<usize>,
    leaders: Option<Leaders<'a>>,
    times: Vec<u64>,
    /// At each time so far, each run's average in the model's own sign.
    averages: Vec<Vec<f64>>,
    path: Vec<Vec<f64>>,
    /// The sums at the end of the warm-up, which is about a tenth of the whole, and at the latest time. Leaders keep
    /// those of the times between too.
    marks: Vec<SumsAtTime>,
}

/// The runs that were asked for, going on alone.
struct Leaders<'a> {
    totals: Totals<'a>,
    /// Where the sixteen settled, and how far from there an average may be without having strayed.
    mean: f64,
    margin: f64,
}

/// The sums of each sixteen runs at one time.
struct SumsAtTime {
    time: u64,
    sums: Vec<RunSums>,
}

impl SumsAtTime {
    fn of(running: &[Totals<'_>]) -> Self {
        Self { time: running[0].time, sums: running.iter().map(|totals| totals.sums.clone()).collect() }
    }
}

/// What figures show of runs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RunCurves {
    pub times: Vec<f64>,
    /// At each time, the running averages of the first few runs.
    pub averages: Vec<Vec<f64>>,
    /// At each time, their mean over all runs.
    pub means: Vec<f64>,
    /// At each time, the states and memories of the first run.
    pub path: Vec<Vec<f64>>,
    /// Each run's average at the last time.
    pub finals: Vec<f64>,
}

impl<'a> RunningAverages<'a> {
    pub fn new(
        system: &'a System,
        chain: Option<&'a SolvedChain>,
        steps: u64,
        replicas: usize,
        seed: u64,
    ) -> Result<Self> {
        let group = |first| Totals::new(system, chain, Streams::new(seed, first));
        let groups: Vec<_> = (0..replicas).step_by(LANES).map(group).collect::<Result<_>>()?;
        let earlier =
            |back: u32| (steps as f64 * libm::exp10(-f64::from(back) / TIMES_A_DECADE)).round() as u64;
        let mut times: Vec<u64> = (0..).map(earlier).take_while(|time| *time > 0).collect();
        times.dedup();
        times.reverse();
        let trial = times.iter().position(|time| *time >= LEAST_TRIAL_STEPS.max(steps / TRIAL_DIVISOR));
        let trial = trial.filter(|trial| times[*trial] <= steps / WARM_UP_DIVISOR);
        let marks = vec![SumsAtTime::of(&groups)];
        Ok(Self {
            system,
            groups,
            asked: replicas,
            trial,
            leaders: None,
            times,
            averages: Vec::new(),
            path: Vec::new(),
            marks,
        })
    }

    /// The runs that have come as far as [`time`](Self::time).
    pub fn count(&self) -> usize {
        if self.leaders.is_some() { self.asked } else { self.asked.max(LANES) }
    }

    pub fn time(&self) -> u64 {
        self.running()[0].time
    }

    fn running(&self) -> &[Totals<'a>] {
        self.leaders.as_ref().map_or(&self.groups, |leaders| std::slice::from_ref(&leaders.totals))
    }

    /// Goes on to the next time at which averages are noted. Returns false if there is none.
    pub async fn advance(&mut self) -> Result<bool> {
        let Some(&time) = self.times.get(self.averages.len()) else { return Ok(false) };
        let running = self
            .leaders
            .as_mut()
            .map_or(&mut self.groups[..], |leaders| std::slice::from_mut(&mut leaders.totals));
        work::all(running.iter_mut().map(|group| group.run_to(time)))
            .await
            .into_iter()
            .collect::<Result<()>>()?;
        let sums = self.running().iter().flat_map(|group| group.sums.payoff).take(self.count());
        self.averages.push(sums.map(|sum| self.system.model.objective.signed(sum / time as f64)).collect());
        self.path.push(self.running()[0].state());
        if time <= self.times[self.times.len() - 1] / WARM_UP_DIVISOR {
            self.marks.clear();
        } else if self.leaders.is_none() {
            self.marks.truncate(1);
        }
        self.marks.push(SumsAtTime::of(self.running()));
        self.choose_who_runs().await?;
        Ok(true)
    }

    async fn choose_who_runs(&mut self) -> Result<()> {
        let now = self.averages.len() - 1;
        let (Some(trial), Some(relay)) = (self.trial, Relay::new(self.asked)) else { return Ok(()) };
        if let Some(Leaders { mean, margin, .. }) = self.leaders {
            if self.averages[now].iter().any(|average| (average - mean).abs() > margin) {
                self.resume_all(trial);
            }
        } else if now == trial {
            let diagnosis = self.diagnose();
            if diagnosis.verdict() != Verdict::Settles {
                self.resume_all(trial);
                return Ok(());
            }
            let (mean, _) = mean_and_deviation(&self.averages[trial]);
            let margin = diagnosis.unrest + 2.0 * diagnosis.spread + ROUNDING * mean.abs();
            let group = &mut self.groups[0];
            group.run_to(group.time.next_multiple_of(BLOCK as u64)).await?;
            self.leaders = Some(Leaders { totals: group.leaders(relay)?, mean, margin });
        }
        Ok(())
    }

    /// Goes on with all sixteen runs from the end of the trial, and forgets what leaders did after it.
    fn resume_all(&mut self, trial: usize) {
        self.trial = None;
        self.leaders = None;
        self.averages.truncate(trial + 1);
        self.path.truncate(trial + 1);
        self.marks = vec![SumsAtTime::of(&self.groups)];
    }

    /// The averages after the warm-up, in the model's own sign. Each error is half a 95% interval. It comes from the
    /// spread between whole runs, so correlation within a run cannot shrink it. Leaders are too few for that, and
    /// are cut into stretches of about the length in which they settled or more.
    pub fn estimates(&self) -> Averages<Estimate> {
        let student = Student::for_samples(self.count() * (self.marks.len() - 1));
        let all: Vec<RunSums> = self.marks.iter().flat_map(|mark| mark.sums.clone()).collect();
        let estimate = |sums: &[&Chunk]| {
            let at_marks: Vec<_> = self.marks.iter().zip(sums.chunks(self.running().len())).collect();
            let mut stretches = Vec::new();
            for ((began, early), (ended, late)) in at_marks.iter().zip(&at_marks[1..]) {
                let steps = (ended.time - began.time) as f64;
                for run in 0..self.count() {
                    let (group, lane) = (run / LANES, run % LANES);
                    stretches.push(((late[group][lane] - early[group][lane]) / steps, steps));
                }
            }
            let value = weighted_mean(stretches.iter().copied());
            let error = student.half_width(standard_error(stretches.iter().copied(), value));
            Estimate { value, error, basis: Basis::Simulation }
        };
        Averages::combine(&all, estimate).signed(self.system.model.objective)
    }

    /// Of the time for which there are at least sixteen runs.
    pub fn diagnose(&self) -> Diagnosis {
        let noted = self.averages.partition_point(|runs| runs.len() >= LANES);
        Diagnosis::new(&self.times[..noted], &self.averages[..noted])
    }

    /// A time by which every run was in a recurrent class of the chain, or infinity.
    pub fn entered(&self) -> f64 {
        let [_, latest] = extremes(self.groups.iter().flat_map(|group| group.entered).take(self.count()));
        latest
    }

    /// What has been seen so far, showing so many runs.
    pub fn trace(&self, shown: usize) -> RunCurves {
        RunCurves {
            times: self.times[..self.averages.len()].iter().map(|time| *time as f64).collect(),
            averages: self.averages.iter().map(|runs| runs[..shown.min(MAX_CURVES)].to_vec()).collect(),
            means: self.averages.iter().map(|runs| mean_and_deviation(runs).0).collect(),
            path: self.path.clone(),
            finals: self.averages.last().map_or_else(Vec::new, |runs| runs[..shown].to_vec()),
        }
    }
}
