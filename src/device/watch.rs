//! Keeping the caller's thread free to hear of a cancel, however long a launch, a sort or a piece of host work takes.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use rayon::ThreadPool;

use crate::{Error, Result};

/// How long a waiting thread sleeps before it looks up.
const NAP: Duration = Duration::from_millis(25);

scoped_tls_hkt::scoped_thread_local!(static WATCHER: for<'a> &'a (dyn Fn() -> Result<()> + 'a));

/// Runs `work`, in which devices call `watcher` often, on this thread, and stop at its first error.
pub(crate) fn watched<T>(watcher: &dyn Fn() -> Result<()>, work: impl FnOnce() -> T) -> T {
    WATCHER.set(watcher, work)
}

/// Asks this thread's watcher, if it has one. Long loops of host code on the caller's thread do so too.
pub(crate) fn look_up() -> Result<()> {
    if WATCHER.is_set() { WATCHER.with(|watcher| watcher()) } else { Ok(()) }
}

/// How work on other threads hears that it should stop, and tells how far it is.
#[derive(Default)]
pub(crate) struct CancellationToken {
    stop: AtomicBool,
    done: AtomicU64,
}

impl CancellationToken {
    #[inline]
    pub fn check(&self) -> Result<()> {
        if self.stop.load(Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }

    pub(super) fn cancel(&self) {
        self.stop.store(true, Relaxed);
    }

    /// Passes on an outcome. After a cancel, a thread of its own frees `remains`, since millions of lists take seconds.
    pub fn tidy_up<T>(outcome: Result<T>, remains: impl Send + 'static) -> Result<T> {
        if let Err(Error::Cancelled) = outcome {
            _ = std::thread::Builder::new().spawn(move || drop(remains));
        }
        outcome
    }

    pub fn advance(&self, steps: u64) {
        self.done.fetch_add(steps, Relaxed);
    }

    pub fn done(&self) -> u64 {
        self.done.load(Relaxed)
    }
}

/// Cancels a token when it is dropped, so that a watcher's panic does not wait for all the work.
struct CancelOnDrop<'a>(&'a CancellationToken);

impl Drop for CancelOnDrop<'_> {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

/// Runs host work that needs no device on the shared threads, where it can be cancelled.
pub(crate) fn on_shared_threads<T: Send>(work: impl FnOnce(&CancellationToken) -> Result<T> + Send) -> Result<T> {
    let token = &CancellationToken::default();
    super::threads::try_shared_threads()?;
    let outcome = wait_for(None, token, || work(token));
    token.check().and(outcome)
}

/// Runs `work` in a pool, or else in the global one. This thread looks up meanwhile, and cancels `token` if it is told to.
pub(super) fn wait_for<T: Send>(
    pool: Option<&ThreadPool>,
    token: &CancellationToken,
    work: impl FnOnce() -> T + Send,
) -> T {
    // A thread of the pool must not sleep on it.
    if pool.map_or(rayon::current_thread_index(), ThreadPool::current_thread_index).is_some() || !WATCHER.is_set() {
        return if let Some(pool) = pool { pool.install(work) } else { work() };
    }
    wait_after(pool, token, work, || ())
}

/// The same on a thread that is in no pool, and has work of its own to do `first`.
pub(super) fn wait_after<T: Send>(
    pool: Option<&ThreadPool>,
    token: &CancellationToken,
    work: impl FnOnce() -> T + Send,
    first: impl FnOnce(),
) -> T {
    let (mut outcome, (finished, wait)) = (None, mpsc::channel::<()>());
    let task = |_: &_| {
        let _dropped_at_the_end = finished;
        outcome = Some(work());
    };
    let watch = || {
        let guard = CancelOnDrop(token);
        first();
        while wait.recv_timeout(NAP) == Err(RecvTimeoutError::Timeout) {
            if look_up().is_err() {
                return;
            }
        }
        std::mem::forget(guard);
    };
    match pool {
        Some(pool) => pool.in_place_scope(|scope| (scope.spawn(task), watch())),
        None => rayon::in_place_scope(|scope| (scope.spawn(task), watch())),
    };
    outcome.expect("a scope passes on the panic of its task")
}
