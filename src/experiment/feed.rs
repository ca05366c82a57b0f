//! Where a running verb says how it is getting on.

use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::results::Body;
use crate::work;

#[derive(Default)]
pub struct News {
    pub stage: &'static str,
    /// The part of the whole run that the stage stands for.
    pub span: Range<f64>,
    pub body: Option<Body>,
    /// Rises whenever the body changes.
    pub revision: u64,
}

/// The default feed has no reader, and skips the work.
#[derive(Clone, Default)]
pub struct Feed(Option<Arc<Mutex<News>>>);

impl Feed {
    pub fn with_reader() -> Self {
        Self(Some(Arc::default()))
    }

    pub fn news(&self) -> Option<MutexGuard<'_, News>> {
        self.0.as_ref().map(|news| news.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Begins a stage. What it announces through [`work::announce`] moves the progress from `from` to `to`.
    pub fn stage(&self, stage: &'static str, from: f64, to: f64) {
        if let Some(mut news) = self.news() {
            work::take_announcement();
            news.stage = stage;
            news.span = from..to;
        }
    }

    pub fn show(&self, body: impl FnOnce() -> Body) {
        if let Some(mut news) = self.news() {
            news.body = Some(body());
            news.revision += 1;
        }
    }

    /// Changes the preview that was last shown.
    pub fn amend(&self, change: impl FnOnce(&mut Body)) {
        if let Some(mut news) = self.news() {
            if let Some(body) = &mut news.body {
                change(body);
            }
            news.revision += 1;
        }
    }
}
