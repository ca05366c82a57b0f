//! Runs an experiment in slices, with progress and previews.

use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::report::{Body, Report};
use super::{Experiment, Verb, evaluate, learn, solve, sweep};
use crate::{Error, Result, work};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Progress {
    /// From 0 to 1. It never falls.
    pub fraction: f64,
    pub stage: &'static str,
    /// Rises whenever there is a newer report.
    pub revision: u64,
}

#[derive(Default)]
struct News {
    stage: &'static str,
    /// The part of the whole run that the stage stands for.
    span: (f64, f64),
    body: Option<Body>,
    revision: u64,
}

/// Where a running verb says how it is getting on. The default one has no reader, and skips the work.
#[derive(Clone, Default)]
pub(super) struct Feed(Option<Arc<Mutex<News>>>);

impl Feed {
    fn news(&self) -> Option<MutexGuard<'_, News>> {
        self.0.as_ref().map(|news| news.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Begins a stage. What it announces through [`work::announce`] moves the progress from `from` to `to`.
    pub fn stage(&self, stage: &'static str, from: f64, to: f64) {
        if let Some(mut news) = self.news() {
            work::take_announcement();
            (news.stage, news.span) = (stage, (from, to));
        }
    }

    pub fn show(&self, body: impl FnOnce() -> Body) {
        if let Some(mut news) = self.news() {
            (news.body, news.revision) = (Some(body()), news.revision + 1);
        }
    }

    /// Changes the preview that was last shown.
    pub fn amend(&self, change: impl FnOnce(&mut Body)) {
        if let Some(mut news) = self.news() {
            news.body.as_mut().map(change);
            news.revision += 1;
        }
    }
}

/// An experiment under way. Dropping it cancels it.
pub struct Run {
    /// `None` once it has ended.
    work: Option<Pin<Box<dyn Future<Output = Result<Body>> + Send>>>,
    feed: Feed,
    /// A report without its body, or why there can be none.
    heading: Result<Report>,
    fraction: f64,
}

impl Run {
    pub(super) fn new(experiment: Experiment) -> Self {
        let heading = experiment.check_size().and_then(|()| Report::heading(&experiment));
        let feed = Feed(Some(Arc::default()));
        let (writer, experiment) = (feed.clone(), experiment.explicit());
        let work = async move {
            match experiment.verb {
                Verb::Solve => solve::run(&experiment, &writer).await.map(Body::Solved),
                Verb::Learn => learn::run(&experiment, &writer).await.map(Body::Learned),
                Verb::Sweep => sweep::run(&experiment, &writer).await.map(Body::Swept),
                Verb::Evaluate => evaluate::run(&experiment, &writer).await.map(Body::Evaluated),
                Verb::Export => Err(Error::setting(format!("`{}` has no report", experiment.verb.name()))),
            }
        };
        Self { work: Some(Box::pin(work)), feed, heading, fraction: 0.0 }
    }

    /// Does a few milliseconds of work. Returns whether the run is over.
    pub fn advance(&mut self) -> Result<bool> {
        self.heading.as_ref().map_err(Error::clone)?;
        let Some(running) = &mut self.work else { return Ok(true) };
        match work::slice(running.as_mut()) {
            None => {
                let (from, to) = self.feed.news().map_or((0.0, 0.0), |news| news.span);
                self.fraction = self.fraction.max(from + (to - from) * work::take_announcement());
                return Ok(false);
            }
            Some(Ok(body)) => {
                self.heading.iter_mut().for_each(|heading| heading.fingerprint = Some(body.fingerprint()));
                self.feed.show(|| body);
            }
            Some(Err(error)) => self.heading = Err(error),
        }
        (self.work, self.fraction) = (None, 1.0);
        self.advance()
    }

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
        self.heading.map(|heading| body.into_iter().fold(heading, Report::with_body))
    }
}
