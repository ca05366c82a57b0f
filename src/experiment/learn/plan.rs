//! From a learner's name and settings to the learner itself, with its samples and its limit.

use super::samples::Samples;
use crate::experiment::settings::{Delta, LearnerName, LearningSettings};
use crate::format::{number, significant};
use crate::grid::Problem;
use crate::learn::{
    Averaged, Discount, Discounted, Empirical, Learner, Limit, MeanValue, Online, Pack, Rule, Shift,
    StepSize, Synchronous, Temporal, differential,
};
use crate::simulate::Streams;
use crate::{Experiment, Result};

/// The step size of the Q-learners that the paper does not print.
const STEP_SIZE: StepSize = StepSize::Delayed(10.0);
/// The [thin share](Limit::thin_share) from which a lack of samples, not the learner, is to blame for an error.
const THIN_SHARE: f64 = 0.05;

/// Makes so many replicas of a learner.
type Build = Box<dyn Fn(&Problem, usize) -> Result<Box<dyn Learner>> + Send + Sync>;

pub struct Plan {
    pub samples: Samples,
    build: Build,
    is_averaged: bool,
    /// The samples that the learner takes in between two updates of its estimates.
    pub unit: u64,
    /// δ times the first step size.
    pub feedback: f64,
    pub method: String,
    pub advice: String,
    pub discounts: Vec<Discount>,
}

impl Plan {
    pub async fn new(experiment: &Experiment, problem: &Problem, all_replicas: usize) -> Result<Self> {
        let settings = &experiment.settings.learning;
        let (name, mut samples) =
            (settings.learner.unwrap_or_default(), Samples::new(experiment, problem).await?);
        let is_printed = matches!(name, LearnerName::Sync | LearnerName::Async);
        let step_size = settings.step_size.unwrap_or(if is_printed { StepSize::Harmonic } else { STEP_SIZE });
        let (mut delta, is_paper) = match settings.delta {
            Delta::Number(delta) => (delta, false),
            Delta::Paper => (1.0, true),
        };
        let mut discounts = Vec::new();
        let empirical: Build = Box::new(move |problem, replicas| {
            let learner = Empirical::new(problem, replicas, all_replicas)?;
            Ok(Box::new(if name == LearnerName::Smoothed { learner.smoothed() } else { learner }))
        });
        let (mut method, build): (String, Build) = match name {
            LearnerName::Sync => (
                "Algorithm 1".into(),
                Box::new(move |problem, _| Ok(Box::new(Synchronous::new(problem, step_size)))),
            ),
            LearnerName::Async => {
                let (shift, basis) = match is_paper {
                    true => (samples.limit.paper_shift()?, " as in Theorem 19"),
                    false => (Shift { delta, reference: samples.limit.busiest_cell(problem).await? }, ""),
                };
                delta = shift.delta;
                (
                    format!("Algorithm 2, shift δ = {}{basis}", significant(delta, 3)),
                    temporal(shift, step_size),
                )
            }
            LearnerName::Rvi => (
                format!("RVI Q-learning, δ = {}", number(delta)),
                temporal(MeanValue::new(problem, delta), step_size),
            ),
            LearnerName::Differential => {
                let rule = differential(problem, delta);
                (
                    format!("Differential Q-learning, η = {}", significant(rule.weight, 3)),
                    temporal(rule, step_size),
                )
            }
            LearnerName::Discounted => {
                delta = if is_paper { 0.0 } else { delta };
                let shift = Shift { delta, reference: samples.limit.busiest_cell(problem).await? };
                let rule = Discounted { discount: settings.discount.0, shift };
                discounts = rule.sweep(problem, &samples.limit).await?;
                samples.limit = rule.limit(problem, samples.limit).await?;
                let method =
                    format!("Discounted Q-learning, β = {}, shift δ = {}", rule.discount, number(delta));
                (method, temporal(rule, step_size))
            }
            LearnerName::Empirical => ("The empirical model".into(), empirical),
            LearnerName::Smoothed => ("The empirical model, smoothed across bins".into(), empirical),
            LearnerName::SyncEmpirical => ("The empirical model of synchronous sweeps".into(), empirical),
            LearnerName::Online => ("Online control with an empirical model".into(), empirical),
        };
        let is_averaged = name.has_step_size() && settings.averaging;
        if name.has_step_size() {
            method += &format!(", step size {step_size}{}", if is_averaged { ", averaged" } else { "" });
        }
        let unit = if name.is_synchronous() { problem.pair_count() as u64 } else { 1 };
        let feedback =
            if name.has_step_size() && !name.is_synchronous() { delta * step_size.at(2.0) } else { 0.0 };
        let advice = advice(settings, problem, &samples).await?;
        Ok(Self { samples, build, is_averaged, unit, feedback, method, advice, discounts })
    }

    pub fn pack(&self, problem: &Problem, replicas: usize, streams: Streams) -> Result<Pack> {
        let learner = (self.build)(problem, replicas)?;
        let (learner, source): (Box<dyn Learner>, _) = match &self.samples.source {
            Some(open) if self.is_averaged => {
                (Box::new(Averaged::new(learner, replicas)), open(streams, replicas)?)
            }
            Some(open) => (learner, open(streams, replicas)?),
            None => {
                let (online, steering) = Online::new(problem, learner, replicas, streams)?;
                (Box::new(online), steering)
            }
        };
        Ok(Pack::new(replicas, source, learner))
    }
}

fn temporal<R: Rule + Sync + 'static>(rule: R, step_size: StepSize) -> Build {
    Box::new(move |problem, replicas| Ok(Box::new(Temporal::new(problem, replicas, rule, step_size))))
}

/// What to change if the learner ends far from its limit.
async fn advice(settings: &LearningSettings, problem: &Problem, samples: &Samples) -> Result<String> {
    let name = settings.learner.unwrap_or_default();
    let explores = samples.log.is_none() && samples.source.is_some() && !name.is_synchronous();
    let thin_share = if explores { samples.limit.thin_share(problem, samples.steps).await? } else { 0.0 };
    if thin_share > THIN_SHARE {
        return Ok(format!(
            "The best policy spends {}% of its time on pairs that exploration tries fewer than {} times. Lead it there with an `explore` line, or use `learner` sync-empirical, which samples all pairs alike.",
            significant(100.0 * thin_share, 2),
            Limit::ENOUGH_SAMPLES
        ));
    }
    Ok(match (name, settings.delta) {
        _ if samples.log.is_some() => "Use `learner` empirical, which goes straight to that limit.",
        (LearnerName::Empirical | LearnerName::Smoothed, _) => "Raise `steps`, or use `learner` sync-empirical, which samples all pairs alike.",
        (LearnerName::SyncEmpirical, _) => "Raise `steps`, or lower `bins` or `levels`.",
        (LearnerName::Sync, _) => "Use `learner` sync-empirical, which needs far fewer samples, or raise `steps`.",
        (LearnerName::Online, _) if problem.model.is_finite() => "Raise `steps`, so that exploration counts for less.",
        (LearnerName::Online, _) => {
            "Raise `steps`, so that exploration counts for less, and `bins`, so that the policy’s own regret does."
        }
        (LearnerName::Async | LearnerName::Discounted, Delta::Paper) => {
            "So small a shift closes the gap very slowly: use `delta` 1, or `learner` recommended."
        }
        _ => "Use `learner` recommended, which needs far fewer samples, or raise `steps`.",
    }
    .into())
}
