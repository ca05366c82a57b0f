//! Which cells of a grid are built: all of them, or failing that, those that can be reached.

use crate::{Error, ErrorKind, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    Whole,
    Reachable,
}

impl Extent {
    pub fn whole_if(is_whole: bool) -> Self {
        if is_whole { Self::Whole } else { Self::Reachable }
    }

    /// Does some work on this extent. If a whole grid gives an error that unreachable cells may be `blamed` for, does
    /// it again on the reachable ones. Where those are too many, the first error stands, and says so.
    pub async fn or_reachable<T, F>(self, blamed: &[ErrorKind], work: impl Fn(Self) -> F) -> Result<T>
    where
        F: Future<Output = Result<T>>,
    {
        let first = match work(self).await {
            Err(error) if self == Self::Whole && blamed.contains(&error.kind) => error,
            done => return done,
        };
        work(Self::Reachable).await.map_err(|second| match second.kind {
            ErrorKind::TooLarge => Error {
                message: format!("{}; {}", first.message, second.message),
                hint: first.hint.or(second.hint),
                ..first
            },
            _ => second,
        })
    }
}
