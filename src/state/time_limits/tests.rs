use proptest::prelude::*;

use super::*;

fn ms(count: u64) -> Duration {
    Duration::from_millis(count)
}

/// Request 1 has begun, and ran out at 10 ms. Request 2 has begun, and has no limit.
fn one_ran_out() -> TimeLimits {
    let mut limits = TimeLimits::default();
    limits.limit(1, ms(10), ms(0));
    assert!(limits.begin(1) && limits.begin(2));
    assert_eq!(
        limits.chores(ms(10), 0),
        Chores { failures: vec![(1, Failure::TimedOut)], ask_for_look: true }
    );
    limits
}

/// When looks at each millisecond from 10 on first stop it.
fn stopped_at(limits: &mut TimeLimits, turn: fn(u64) -> u64, context: Context, place: Place) -> Option<u64> {
    (10..2000).find(|&now| limits.judge(ms(now), turn(now), context, || place) == Verdict::Stop)
}

#[test]
fn each_place_is_stopped_after_its_own_wait() {
    let places = [Place::Program, Place::Node, Place::Loading, Place::Host];
    let times = places.map(|place| stopped_at(&mut one_ran_out(), |_| 0, Context::Of(Some(1)), place));
    assert_eq!(times, [Some(60), Some(110), Some(1010), None]);
}

#[test]
fn short_callbacks_of_a_request_that_ran_out_are_left_alone() {
    assert_eq!(stopped_at(&mut one_ran_out(), |now| now / 20, Context::Of(Some(1)), Place::Program), None);
}

#[test]
fn native_code_on_the_stack_counts_before_the_context() {
    for (running, context, stopped) in [(1, 2, Some(10)), (2, 1, None)] {
        let mut limits = one_ran_out();
        limits.set_running(Some(running));
        assert_eq!(stopped_at(&mut limits, |_| 0, Context::Of(Some(context)), Place::Program), stopped);
    }
}

#[test]
fn without_a_context_only_a_loop_that_stands_is_stopped() {
    assert_eq!(stopped_at(&mut one_ran_out(), |_| 0, Context::Unknown, Place::Program), Some(60));
    assert_eq!(stopped_at(&mut one_ran_out(), |_| 1, Context::Unknown, Place::Program), None);
}

#[test]
fn an_interrupt_stops_one_thing_and_fails_its_request() {
    let mut limits = one_ran_out();
    assert!(limits.interrupt());
    assert_eq!(stopped_at(&mut limits, |_| 0, Context::Of(Some(2)), Place::Program), Some(60));
    assert_eq!(limits.chores(ms(60), 0).failures, [(2, Failure::Interrupted)]);
    assert_eq!(stopped_at(&mut limits, |_| 0, Context::Of(None), Place::Program), None);
}

#[test]
fn the_queue_counts_and_loading_does_not() {
    let mut limits = TimeLimits::default();
    limits.limit(1, ms(10), ms(0));
    limits.set_clock_standing(true, ms(4));
    assert_eq!((limits.chores(ms(50), 0), limits.until_chores(ms(50))), (Chores::default(), Duration::MAX));
    limits.set_clock_standing(false, ms(100));
    assert_eq!(limits.until_chores(ms(100)), ms(6));
    assert_eq!(
        limits.chores(ms(106), 0),
        Chores { failures: vec![(1, Failure::TimedOut)], ask_for_look: false }
    );
    assert!(!limits.begin(1));
}

proptest! {
    #[test]
    fn only_requests_past_their_deadline_fail_or_are_stopped(
        given in prop::collection::vec(prop::option::of(0..300_u64), 4),
        events in prop::collection::vec((0..4_u8, 0..4_usize, 0..60_u64), 0..60),
    ) {
        let (mut limits, mut now, mut running) = (TimeLimits::default(), 0, None);
        let deadlines: Vec<_> = (0..).zip(&given).map(|(id, limit)| limit.map(|limit| limits.limit(id, ms(limit), ms(0)))).collect();
        let (mut failed, mut answered) = ([false; 4], [false; 4]);
        for (event, index, step) in events {
            now += step;
            for (id, _) in limits.chores(ms(now), 0).failures {
                prop_assert!(!std::mem::replace(&mut failed[id as usize], true));
            }
            for each in 0..4 {
                prop_assert_eq!(failed[each], !answered[each] && given[each].is_some_and(|limit| limit <= now));
            }
            let id = index as u64;
            match event {
                0 => {
                    running = limits.begin(id).then_some(id);
                    limits.set_running(running);
                }
                1 => answered[index] = limits.finish(id, deadlines[index]).is_none(),
                _ => {
                    let verdict = limits.judge(ms(now), 0, Context::Of(Some(id)), || Place::Program);
                    prop_assert!(verdict == Verdict::Leave || failed[running.unwrap_or(id) as usize]);
                }
            }
        }
    }
}
