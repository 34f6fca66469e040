//! Spreads work over the cores, once a run has lasted long enough to pay for the threads.

use std::sync::{LazyLock, Once};
use std::time::{Duration, Instant};

use rayon::prelude::*;

use crate::limits;

/// Starting and ending the threads costs about half of this, and a small project is done within it.
const ALONE_FOR: Duration = Duration::from_millis(2);

static BEGAN: LazyLock<Instant> = LazyLock::new(Instant::now);
static POOL: Once = Once::new();

/// The results are in the order of the items, whichever thread took each.
pub fn map<T: Send, U: Send>(items: impl IntoIterator<Item = T>, work: impl Fn(T) -> U + Sync) -> Vec<U> {
    let mut items = Vec::from_iter(items).into_iter();
    let mut results = Vec::with_capacity(items.len());
    while BEGAN.elapsed() < ALONE_FOR || items.len() <= 1 {
        let Some(item) = items.next() else { return results };
        results.push(work(item));
    }
    POOL.call_once(|| {
        // This fails only where a pool has been started already.
        _ = rayon::ThreadPoolBuilder::new().stack_size(limits::STACK_BYTES).use_current_thread().build_global();
    });
    results.par_extend(Vec::from_iter(items).into_par_iter().map(&work));
    results
}

#[test]
fn order_holds_across_the_change_to_threads() {
    let slowly = |number: usize| {
        std::thread::sleep(ALONE_FOR / 4);
        map([number, number], |it| it)
    };
    assert_eq!(map(0..20, slowly), Vec::from_iter((0..20).map(|number| [number, number])));
}
