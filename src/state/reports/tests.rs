use proptest::prelude::*;

use super::*;

/// One phase, in which a child ended after `before_child` signals and each listener raises `raised`.
fn phase(mut waiting: u64, before_child: u64, raised: u64) -> Vec<Report> {
    let (mut reports, mut taken) = (Reports::default(), 0);
    let next = || {
        let report = reports.next(waiting, taken >= before_child)?;
        if report == Report::Signal {
            (waiting, taken) = (waiting - 1 + raised, taken + 1);
        }
        Some(report)
    };
    std::iter::from_fn(next).take(1000).collect()
}

#[test]
fn a_signal_that_a_listener_raises_waits_a_turn_unless_the_batch_was_full() {
    assert_eq!(phase(1, u64::MAX, 1), [Report::Signal, Report::Children]);
    assert_eq!(phase(BATCH, u64::MAX, 1).len(), 1000);
}

proptest! {
    #[test]
    fn children_are_reported_once_at_the_place_where_they_ended(waiting in 0..200_u64, before in 0..220_u64) {
        let mut expected = vec![Report::Signal; waiting as usize];
        expected.insert(before.min(waiting) as usize, Report::Children);
        prop_assert_eq!(phase(waiting, before, 0), expected);
    }
}
