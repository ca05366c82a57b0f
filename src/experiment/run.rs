//! Runs an experiment in slices, with progress and previews.

use std::pin::Pin;

use super::feed::Feed;
use super::limits::check_size;
use super::results::{Begun, Body, ENGINE_VERSION, Report, fingerprint};
use super::{Experiment, link, setup, verbs};
use crate::{Error, Result, work};

/// How far a [`Run`] has come.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Progress {
    /// From 0 to 1. It never falls.
    pub fraction: f64,
    /// What is being done, as in `Grading the policy`.
    pub stage: &'static str,
    /// Rises whenever there is a newer report.
    pub revision: u64,
}

/// An experiment under way. Dropping it cancels it.
pub struct Run {
    /// `None` once it has ended.
    work: Option<Pin<Box<dyn Future<Output = Result<Body>> + Send>>>,
    feed: Feed,
    /// A report with nothing found yet, or why there can be none.
    heading: Result<Report>,
    fraction: f64,
}

impl Run {
    pub(super) fn new(experiment: &Experiment) -> Self {
        let heading = check_size(experiment).and_then(|()| heading(experiment));
        let feed = Feed::with_reader();
        let writer = feed.clone();
        let experiment = setup::explicit(experiment);
        let work = async move { verbs::run(&experiment, &writer).await };
        Self { work: Some(Box::pin(work)), feed, heading, fraction: 0.0 }
    }

    /// Does a few milliseconds of work. Returns whether the run is over.
    pub fn advance(&mut self) -> Result<bool> {
        let heading = self.heading.as_mut().map_err(|error| Error::clone(error))?;
        let Some(running) = &mut self.work else { return Ok(true) };
        let Some(ended) = work::slice(running.as_mut()) else {
            let span = self.feed.news().map(|news| news.span.clone()).unwrap_or_default();
            self.fraction =
                self.fraction.max(span.start + (span.end - span.start) * work::take_announcement());
            return Ok(false);
        };
        self.work = None;
        self.fraction = 1.0;
        match ended {
            Ok(body) => {
                let fingerprint = fingerprint(&body);
                if let Some(link) = &mut heading.link {
                    *link = link::signed(link, Some(ENGINE_VERSION), Some(&fingerprint));
                }
                heading.fingerprint = Some(fingerprint);
                self.feed.show(|| body);
                Ok(true)
            }
            Err(error) => {
                self.heading = Err(error.clone());
                Err(error)
            }
        }
    }

    /// How far it has come.
    pub fn progress(&self) -> Progress {
        let (stage, revision) = self.feed.news().map_or(("", 0), |news| (news.stage, news.revision));
        Progress { fraction: self.fraction, stage, revision }
    }

    /// The final report, or the latest preview, which has no fingerprint.
    pub fn report(&self) -> Option<Report> {
        Some(self.heading.clone().ok()?.with_body(self.feed.news()?.body.clone()?))
    }

    /// Runs to the end.
    pub fn finish(mut self) -> Result<Report> {
        while !self.advance()? {}
        let body = self.feed.news().and_then(|mut news| news.body.take());
        Ok(self.heading?.with_body(body.expect("a run that has ended has shown its result")))
    }
}

fn heading(experiment: &Experiment) -> Result<Report> {
    let model = experiment.model()?;
    // A param may serve the density alone. A mistake in that formula is reported where it is used.
    let with_density = match experiment.settings.grid.density.as_str() {
        "" => None,
        density => model.with_report("density", density).ok(),
    };
    Ok(Report {
        remarks: with_density.map_or(model.remarks, |model| model.remarks),
        link: experiment.dynamics.is_none().then(|| link::fragment(experiment)),
        fingerprint: None,
        title: model.title,
        objective: model.objective,
        states: model.states,
        actions: model.actions,
        reports: model.reports,
        body: Body::Begun(Begun::default()),
    })
}
