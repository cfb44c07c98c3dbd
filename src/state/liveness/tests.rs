use proptest::prelude::*;

use super::*;

fn ms(count: Option<u16>) -> Option<Duration> {
    count.map(|count| Duration::from_millis(count.into()))
}

#[test]
fn a_closing_signal_holds_the_loop_until_its_deliveries_are_read() {
    assert!(!Closing::default().begin(None).after_turn(Some(0)).is_pending);
    let closing = Closing::default().begin(Some(40)).begin(Some(7));
    assert!(closing.after_turn(Some(40)).is_pending);
    assert!(!closing.after_turn(Some(41)).is_pending);
    assert!(!closing.after_turn(None).is_pending);
}

proptest! {
    #[test]
    fn a_loop_that_hears_only_of_changes_always_knows(toggled in prop::collection::vec(0..4_usize, 0..60)) {
        let (mut holders, mut holds, mut told) = (Holders::default(), [false; 4], false);
        for index in toggled {
            holds[index] ^= true;
            told ^= holders.count(holds[index]);
            prop_assert_eq!((told, holders.any()), (holds.contains(&true), holds.contains(&true)));
        }
    }

    #[test]
    fn a_live_loop_sleeps_until_the_earliest_deadline(caps: Vec<Option<u16>>, timer: Option<u16>) {
        let patience = caps.iter().fold(Patience::default(), |patience, &cap| patience.at_most(ms(cap)));
        let earliest = caps.iter().chain([&timer]).flatten().min().copied();
        prop_assert_eq!(patience.unless(false).of_loop(true, || ms(timer)), Patience(ms(earliest)));
    }

    #[test]
    fn a_loop_with_ready_work_or_no_holder_never_sleeps(cap: Option<u16>, timer: Option<u16>) {
        prop_assert_eq!(Patience(ms(cap)).unless(true).of_loop(true, || ms(timer)), Patience::NONE);
        prop_assert_eq!(Patience(ms(cap)).of_loop(false, || ms(timer)), Patience::NONE);
    }
}
