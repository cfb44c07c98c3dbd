use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn run_pass(lists: &mut TimerLists, now: i64) -> Vec<u64> {
    let mut fired = Vec::new();
    while let Some(list) = lists.due_list(now) {
        while let Some(timer) = lists.due_timer(list, now) {
            lists.unlink(timer);
            fired.push(timer);
        }
    }
    fired
}

#[test]
fn a_due_list_runs_to_its_end_before_the_next() {
    let mut lists = TimerLists::default();
    for (deadline, delay, start) in [(100, 100, 0), (150, 150, 0), (200, 100, 100)] {
        lists.insert(deadline, delay, start);
    }
    assert_eq!(run_pass(&mut lists, 300), [100, 200, 150]);
    assert!(lists.is_empty());
}

#[test]
fn a_pass_in_progress_keeps_its_due_timers() {
    let mut lists = TimerLists::default();
    lists.insert(1, 10, 0);
    lists.insert(2, 10, 8);
    assert_eq!(lists.waiting(Some(12)), [Moved { timer: 2, start: 8, list_start: 8 }]);
    lists.unlink(2);
    assert_eq!(run_pass(&mut lists, 12), [1]);
}

#[derive(Clone, Debug)]
enum Step {
    /// Starts or refreshes a timer, whose delay follows from its number.
    Start(u64),
    Clear(u64),
    Wait(i64),
    Pass,
}

fn delay_of(timer: u64) -> u32 {
    [1, 5, 20][timer as usize % 3]
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let step = prop_oneof![
        4 => (0..12_u64).prop_map(Step::Start),
        1 => (0..12_u64).prop_map(Step::Clear),
        2 => (0..8_i64).prop_map(Step::Wait),
        1 => Just(Step::Pass),
    ];
    prop::collection::vec(step, 0..60)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn exactly_the_due_timers_fire_and_moving_them_keeps_their_order(steps in steps()) {
        let (mut lists, mut now) = (TimerLists::default(), 0);
        // Timer and deadline, oldest first.
        let mut waiting: Vec<(u64, i64)> = Vec::new();
        for step in steps {
            match step {
                Step::Start(timer) => {
                    lists.insert(timer, delay_of(timer), now);
                    waiting.retain(|(other, _)| *other != timer);
                    waiting.push((timer, now + i64::from(delay_of(timer))));
                }
                Step::Clear(timer) => {
                    lists.unlink(timer);
                    lists.drop_list_if_empty(delay_of(timer));
                    waiting.retain(|(other, _)| *other != timer);
                }
                Step::Wait(time) => now += time,
                Step::Pass => {
                    let mut fired = run_pass(&mut lists, now);
                    let mut due: Vec<_> = waiting.extract_if(.., |(_, at)| *at <= now).map(|(timer, _)| timer).collect();
                    prop_assert!(fired.chunk_by(|a, b| delay_of(*a) == delay_of(*b)).count() <= 3);
                    fired.sort_by_key(|timer| delay_of(*timer));
                    due.sort_by_key(|timer| delay_of(*timer));
                    prop_assert_eq!(fired, due);
                }
            }
            if let Some(first) = waiting.iter().map(|(_, deadline)| *deadline).min() {
                prop_assert!(lists.next_expiry().is_some_and(|wake| wake <= first));
            }
        }

        let (mut stayed, mut moved) = (lists.clone(), TimerLists::default());
        for Moved { timer, start, list_start } in lists.waiting(None) {
            // As the host script does: the first insertion makes the list, the second sets the start.
            moved.insert(timer, delay_of(timer), list_start);
            moved.insert(timer, delay_of(timer), start);
        }
        prop_assert_eq!(run_pass(&mut moved, now + 20), run_pass(&mut stayed, now + 20));
    }
}
