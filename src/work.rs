//! Long computations that can pause and resume.
//!
//! Each is an `async fn` that counts its work. No runtime is involved: a [`Run`](crate::Run) polls it and gets control
//! back every few milliseconds, and [`finish`] runs it to the end. Work is counted, never timed, and no result depends
//! on where the pauses fall or on the number of threads.

use std::cell::Cell;
use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::task::{Context, Poll, Waker};

#[cfg(feature = "threads")]
use rayon::prelude::*;

/// Work between two pauses. One unit is about one multiplication and addition on data in memory.
pub(crate) const SLICE: usize = 4_000_000;

/// Several, so that a job that ends early in its slice leaves no thread idle.
const JOBS_PER_THREAD: usize = 4;

thread_local! {
    static SPENT: Cell<usize> = const { Cell::new(0) };
    static SHARE_DONE: Cell<f64> = const { Cell::new(0.0) };
}

/// Counts work that has just been done, and pauses once a slice is used up.
pub(crate) async fn spend(units: usize) {
    SPENT.set(SPENT.get().saturating_add(units));
    if SPENT.get() >= SLICE {
        pause().await;
    }
}

/// The same for an amount that may not fit a `usize` in a browser.
pub(crate) async fn spend_many(units: u64) {
    spend(units.min(1 << 30) as usize).await;
}

/// Gives up on a computation that spends more than `budget`. Its work must not depend on the threads.
/// Returns its result with its work.
pub(crate) async fn within<F: Future>(budget: u64, computation: F) -> Option<(F::Output, u64)> {
    let (mut computation, mut spent) = (pin!(computation), 0);
    poll_fn(|context| {
        let before = SPENT.get();
        let polled = computation.as_mut().poll(context);
        spent += (SPENT.get() - before) as u64;
        if spent > budget { Poll::Ready(None) } else { polled.map(|output| Some((output, spent))) }
    })
    .await
}

/// Hands control back to the caller once.
pub(crate) async fn pause() {
    let mut paused = false;
    poll_fn(|_| if std::mem::replace(&mut paused, true) { Poll::Ready(()) } else { Poll::Pending }).await;
}

/// Runs one slice of a computation, and returns its result if that finished it.
pub(crate) fn slice<F: Future + ?Sized>(computation: Pin<&mut F>) -> Option<F::Output> {
    SPENT.set(0);
    match computation.poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(result) => Some(result),
        Poll::Pending => None,
    }
}

/// Runs a computation to its end.
pub fn finish<F: Future>(computation: F) -> F::Output {
    // It may be called from within another computation, whose count goes on afterwards.
    let (mut computation, outer) = (pin!(computation), SPENT.get());
    loop {
        if let Some(result) = slice(computation.as_mut()) {
            SPENT.set(outer);
            return result;
        }
    }
}

/// How many computations can run at once.
pub(crate) fn threads() -> usize {
    #[cfg(feature = "threads")]
    return rayon::current_num_threads();
    #[cfg(not(feature = "threads"))]
    1
}

/// Visits every item, on all threads. Each visit should take no more than a slice.
pub(crate) fn each<T: Send>(items: &mut [T], visit: impl Fn(&mut T) + Send + Sync) {
    #[cfg(feature = "threads")]
    if items.len() > 1 && threads() > 1 {
        return items.par_iter_mut().for_each(visit);
    }
    items.iter_mut().for_each(visit);
}

/// Runs independent computations, as many at once as there are threads, and returns their results in order.
pub(crate) async fn all<F>(computations: impl IntoIterator<Item = F>) -> Vec<F::Output>
where
    F: Future<Output: Send> + Send,
{
    let mut jobs: Vec<_> = computations.into_iter().map(|job| (Box::pin(job), None)).collect();
    if threads() == 1 || jobs.len() == 1 {
        for (job, result) in &mut jobs {
            *result = Some(job.await);
        }
    }
    let at_once = JOBS_PER_THREAD * threads();
    while jobs.iter().any(|(_, result)| result.is_none()) {
        let mut running: Vec<_> =
            jobs.iter_mut().filter(|(_, result)| result.is_none()).take(at_once).collect();
        each(&mut running, |(job, result)| *result = slice(job.as_mut()));
        pause().await;
    }
    jobs.into_iter().filter_map(|(_, result)| result).collect()
}

/// Tells whoever is polling how much of the current stage is done.
pub(crate) fn announce(share_done: f64) {
    SHARE_DONE.set(share_done);
}

/// What was last announced on this thread, which is then forgotten.
pub(crate) fn take_announcement() -> f64 {
    SHARE_DONE.take()
}
