use proptest::prelude::*;

use super::*;

const NATURAL: Ending = Ending::Natural { main_is_unsettled: false };
const UNSETTLED: Ending = Ending::Natural { main_is_unsettled: true };

/// What the listeners hear, and the status if they change nothing.
fn outcome(ending: Ending, code: Option<i32>) -> (Option<i32>, i32) {
    let plan = ending.plan(code, false);
    (plan.announce, plan.status(plan.new_code.or(code)))
}

#[test]
fn each_ending_gives_nodes_code() {
    assert_eq!(outcome(NATURAL, None), (Some(0), 0));
    assert_eq!(outcome(NATURAL, Some(3)), (Some(3), 3));
    assert_eq!(outcome(Ending::Requested(None), Some(3)), (Some(3), 3));
    assert_eq!(outcome(Ending::Requested(Some(0)), Some(3)), (Some(0), 0));
    assert_eq!(outcome(Ending::Crash, Some(3)), (Some(1), 1));
    assert_eq!(outcome(UNSETTLED, Some(0)), (Some(13), 13));
    assert_eq!(outcome(UNSETTLED, Some(3)), (Some(3), 3));
}

#[test]
fn a_code_that_a_listener_unsets_depends_on_the_ending() {
    let endings = [Ending::Requested(Some(2)), NATURAL, Ending::Crash];
    assert_eq!(endings.map(|ending| ending.plan(Some(2), false).status(None)), [0, 2, 1]);
}

#[test]
fn a_throw_in_an_exit_listener_keeps_a_code_that_was_set() {
    let status = |code| Ending::Crash.plan(code, true).status(code);
    assert_eq!([None, Some(0), Some(5)].map(status), [1, 0, 5]);
}

fn ending() -> impl Strategy<Value = Ending> {
    let requested = any::<Option<i32>>().prop_map(Ending::Requested);
    prop_oneof![requested, Just(NATURAL), Just(UNSETTLED), Just(Ending::Crash)]
}

proptest! {
    #[test]
    fn the_last_code_that_a_listener_sets_wins(ending in ending(), code: Option<i32>, exiting: bool, last: i32) {
        prop_assert_eq!(ending.plan(code, exiting).status(Some(last)), last);
    }

    #[test]
    fn listeners_hear_the_status_unless_they_change_it(ending in ending(), code: Option<i32>) {
        let (heard, status) = outcome(ending, code);
        prop_assert_eq!(heard, Some(status));
    }

    #[test]
    fn only_a_natural_end_emits_a_second_time(ending in ending(), code: Option<i32>) {
        let is_natural = matches!(ending, Ending::Natural { .. });
        prop_assert_eq!(ending.plan(code, true).announce.is_some(), is_natural);
    }
}
