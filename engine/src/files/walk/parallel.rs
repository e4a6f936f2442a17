//! Sharing a list of work among threads.

use std::panic::resume_unwind;
use std::sync::{LazyLock, Mutex};
use std::thread;

/// More threads than this only wait for the kernel.
const MAX_THREADS: usize = 12;

static THREADS: LazyLock<usize> =
    LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS));

/// All that `work` gives for each of `items`, in no particular order.
pub(super) fn flat_map<T: Send, I: IntoIterator<Item: Send>>(
    items: Vec<T>,
    work: impl Fn(T) -> I + Sync,
) -> Vec<I::Item> {
    let helpers = if items.len() > 1 { THREADS.min(items.len()) - 1 } else { 0 };
    let items = Mutex::new(items.into_iter());
    let next = || items.lock().expect("taking an item does not panic").next();
    let share = || Vec::from_iter(std::iter::from_fn(next).flat_map(&work));
    thread::scope(|scope| {
        // The calling thread does the share of one that cannot be started.
        let spawn = |_| thread::Builder::new().spawn_scoped(scope, share).ok();
        let helpers = Vec::from_iter((0..helpers).filter_map(spawn));
        let mut all = share();
        all.extend(
            helpers.into_iter().flat_map(|it| it.join().unwrap_or_else(|p| resume_unwind(p))),
        );
        all
    })
}

/// What `work` gives for each of `items`, in their order.
pub(crate) fn map<'i, T: Sync, R: Send>(
    items: &'i [T],
    work: impl Fn(&'i T) -> R + Sync,
) -> Vec<R> {
    let numbered = Vec::from_iter(items.iter().enumerate());
    let mut done = flat_map(numbered, |(index, item)| [(index, work(item))]);
    done.sort_unstable_by_key(|&(index, _)| index);
    done.into_iter().map(|(_, result)| result).collect()
}
