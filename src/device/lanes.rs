//! Several tasks at once, where one of them would leave most of a GPU, or most cores, idle.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use super::lists::*;
use super::watch::wait_after;
use super::{Backend, CancellationToken, Device, cuda};
use crate::{Error, Result, catch_panic};

impl Device {
    /// The results of so many tasks, which neither depend on one another nor change any buffer that is there already.
    /// On a GPU, each thread has a stream of its own.
    pub(crate) fn side_by_side<T: Send>(
        &self,
        count: usize,
        task: impl Fn(usize) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        self.synchronize()?;
        let token = &CancellationToken::default();
        self.on_host_with(token, || self.share_out(count, token, &task))
    }

    /// Runs `work` on this thread, and some such tasks as a [chore](Self::with_chore).
    pub(crate) fn with_tasks<W, T: Send>(
        &self,
        (count, task): (usize, impl Fn(usize) -> Result<T> + Sync),
        work: impl FnOnce() -> Result<W>,
    ) -> Result<(W, Vec<T>)> {
        if count == 0 {
            return Ok((work()?, Vec::new()));
        }
        self.synchronize()?;
        self.with_chore(|token| self.share_out(count, token, &task), work)
    }

    /// Runs `work` on this thread, and a `chore` on the host's others: on a GPU meanwhile, and on the CPU beforehand.
    pub(crate) fn with_chore<W, T: Send>(
        &self,
        chore: impl FnOnce(&CancellationToken) -> Result<T> + Send,
        work: impl FnOnce() -> Result<W>,
    ) -> Result<(W, T)> {
        let (token, mut outcome) = (&CancellationToken::default(), Err(Error::Cancelled));
        if !matches!(self.backend, Backend::Cuda(_)) || rayon::current_thread_index().is_some() {
            let done = self.on_host_with(token, || chore(token))?;
            return Ok((work()?, done));
        }
        let done =
            wait_after(None, token, || chore(token), || outcome = catch_panic(work).inspect_err(|_| token.cancel()));
        Ok((outcome?, done?))
    }

    fn share_out<T: Send>(
        &self,
        count: usize,
        token: &CancellationToken,
        task: impl Fn(usize) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let taken = AtomicUsize::new(0);
        let take_tasks = || {
            let numbers = std::iter::repeat_with(|| taken.fetch_add(1, Relaxed)).take_while(|&number| number < count);
            let done = numbers.map(|number| token.check().and_then(|()| Ok((number, task(number)?)))).try_listed();
            done.inspect_err(|_| _ = taken.fetch_max(count, Relaxed))
        };
        let lanes = if let Backend::Cpu(threads) = &self.backend { threads.count() } else { cuda::SIDE_LANES };
        let shares = (0..lanes.min(count)).into_par_iter().with_max_len(1).map(|lane| match &self.backend {
            Backend::Cpu(_) => take_tasks(),
            Backend::Cuda(stream) => stream.on_side_lane(lane, take_tasks),
        });
        let mut results = shares.collect::<Result<Vec<_>>>()?.into_iter().flatten().listed();
        results.sort_unstable_by_key(|result| result.0);
        Ok(results.into_iter().map(|result| result.1).listed())
    }
}
