//! Spreads work over threads.

use std::num::NonZeroU16;
use std::sync::Mutex;
use std::thread;

use anyhow::ensure;
use indicatif::ProgressBar;
use procstate::internal::interrupt;

/// The `--jobs` flag, for `#[command(flatten)]`.
#[derive(clap::Args, Clone, Copy)]
pub struct Jobs {
    /// How many cases run at once [default: the number of processors]
    #[arg(long, short, value_name = "N")]
    pub jobs: Option<NonZeroU16>,
}

/// Applies `work` to each item and returns the results in the items' order, advancing `progress`.
/// The first error, or Ctrl-C, stops new work from starting.
pub fn parallel_map<T: Send, R: Send>(
    items: impl IntoIterator<Item = T, IntoIter: Send>,
    jobs: Jobs,
    progress: &ProgressBar,
    work: impl Fn(T) -> anyhow::Result<R> + Sync,
) -> anyhow::Result<Vec<R>> {
    let items = items.into_iter();
    let wanted = jobs.jobs.map(Into::into).or(thread::available_parallelism().ok()).map_or(1, usize::from);
    let threads = wanted.min(items.size_hint().1.unwrap_or(usize::MAX));
    let queue = Mutex::new(Some(items.enumerate()));
    let next = || queue.lock().unwrap().as_mut()?.next();
    let results = Mutex::new(Vec::new());
    thread::scope(|scope| {
        for _ in 0..threads {
            scope.spawn(|| {
                while let Some((index, item)) = next() {
                    let result = work(item);
                    if result.is_err() || interrupt::interrupted() {
                        *queue.lock().unwrap() = None;
                    }
                    results.lock().unwrap().push((index, result));
                    progress.inc(1);
                }
            });
        }
    });
    ensure!(!interrupt::interrupted(), "interrupted");
    let mut results = results.into_inner().unwrap();
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}
