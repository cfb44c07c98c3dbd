//! The handler's queue under loom, which tries every interleaving and every reordering it allows.

use loom::sync::{Arc, atomic};
use loom::thread;

#[allow(dead_code)]
#[path = "../src/sys/queue.rs"]
mod queue;

use queue::Queue;

fn drain(queue: &Queue) -> Vec<u8> {
    std::iter::from_fn(|| queue.pop()).map(|(_, entry)| entry).collect()
}

fn produce<T: 'static>(
    queue: &Arc<Queue>,
    work: impl FnOnce(&Queue) -> T + 'static,
) -> thread::JoinHandle<T> {
    let queue = Arc::clone(queue);
    thread::spawn(move || work(&queue))
}

#[test]
fn each_entry_arrives_once_and_in_its_producers_order_or_is_counted() {
    loom::model(|| {
        // Small, so that it both wraps and overflows.
        let queue = Arc::new(Queue::new(2));
        let first = produce(&queue, |queue| [1, 2].into_iter().for_each(|entry| queue.push(entry)));
        let second = produce(&queue, |queue| queue.push(3));
        let mut got: Vec<_> = queue.pop().map(|(_, entry)| entry).into_iter().collect();
        first.join().unwrap();
        second.join().unwrap();
        got.extend(drain(&queue));

        assert_eq!(got.len() as u64 + queue.overflow(), 3);
        assert!(got.len() >= 2, "{got:?}");
        assert!(got.iter().filter(|entry| **entry == 3).count() <= 1);
        got.retain(|entry| *entry != 3);
        assert!(got.is_sorted_by(|a, b| a < b), "{got:?}");
    });
}

#[test]
fn a_consumer_never_sleeps_through_an_entry() {
    loom::model(|| {
        let queue = Arc::new(Queue::new(2));
        queue.stay_awake();
        let producers = [1, 2].map(|entry| {
            produce(&queue, move |queue| {
                queue.push(entry);
                queue.needs_wake()
            })
        });
        queue.fall_asleep();
        let seen = drain(&queue).len();
        let woken = producers.map(|producer| producer.join().unwrap());
        assert!(seen == 2 || woken.contains(&true));
    });
}
