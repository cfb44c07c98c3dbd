use std::time::Duration;

use proptest::prelude::*;

use super::{GRACE, HandOver, Silence, Step, Waiter};

const OWNERS_STATUS: i32 = 40;

/// The owner's next action in each way that it can end.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Owner {
    Looping,
    Serving,
    ShuttingDown,
    Ending,
    Gone,
}

/// The state, with the threads that act on it.
#[derive(Default)]
struct World {
    state: HandOver,
    waiters: Vec<Waiter>,
    gone_on: Vec<i32>,
}

impl World {
    /// An event below 3 moves the owner on. Any other is a thread that asks to exit with that status.
    fn play(&mut self, mut owner: Owner, event: u8) -> Owner {
        match event {
            0..3 => owner = self.advance(owner, event),
            status => {
                let waiter = self.state.ask(status.into(), true);
                self.waiters.push(waiter);
            }
        }
        self.wake_all();
        owner
    }

    fn wake_all(&mut self) {
        let steps = self.waiters.iter().map(|&waiter| self.state.step(waiter, None));
        self.gone_on
            .extend(steps.filter_map(|step| if let Step::GoOn(status) = step { Some(status) } else { None }));
    }

    fn advance(&mut self, owner: Owner, choice: u8) -> Owner {
        match (owner, choice % 3) {
            (Owner::Looping, 0) => self.state.take_request().map_or(owner, |_| Owner::Serving),
            (Owner::Looping, 1) => Owner::ShuttingDown,
            // An exit listener may itself end the process.
            (Owner::Looping, _) | (Owner::Serving | Owner::ShuttingDown, 0) => {
                self.state.begin_ending(OWNERS_STATUS);
                Owner::Ending
            }
            (Owner::Serving | Owner::ShuttingDown, _) => {
                self.state.shut_down(OWNERS_STATUS);
                Owner::Gone
            }
            (Owner::Ending, _) => {
                self.waiters.push(self.state.leave(OWNERS_STATUS));
                Owner::Gone
            }
            (Owner::Gone, _) => owner,
        }
    }
}

proptest! {
    #[test]
    fn one_thread_runs_the_exit_handlers_and_only_after_the_owner(events in prop::collection::vec(0..6_u8, 0..12)) {
        let (mut world, mut owner) = (World::default(), Owner::Looping);
        for event in events.into_iter().chain([3, 1, 1]) {
            owner = world.play(owner, event);
            prop_assert!(world.gone_on.is_empty() || owner == Owner::Gone);
        }
        prop_assert_eq!(world.gone_on.len(), 1);
    }

    #[test]
    fn nobody_waits_for_ever_but_for_exit_listeners(events in prop::collection::vec(0..6_u8, 0..8), looping: bool) {
        let (mut world, mut owner) = (World::default(), Owner::Looping);
        for event in events.into_iter().chain([3]) {
            owner = world.play(owner, event);
        }
        let silence = Silence { waited: Duration::from_secs(10), owner_is_looping: looping };
        for waiter in world.waiters {
            prop_assert_eq!(matches!(world.state.step(waiter, Some(silence)), Step::Quit(_)), owner != Owner::Serving);
        }
    }
}

#[test]
fn the_status_is_the_owners_unless_it_only_shut_down() {
    let status_after = |owner: fn(&mut HandOver)| {
        let mut state = HandOver::default();
        let waiter = state.ask(3, true);
        owner(&mut state);
        state.step(waiter, None)
    };
    assert_eq!(status_after(|state| state.shut_down(8)), Step::GoOn(3));
    assert_eq!(status_after(|state| _ = state.take_request().map(|_| state.shut_down(8))), Step::GoOn(8));
    assert_eq!(status_after(|state| _ = state.leave(8)), Step::GoOn(8));
}

#[test]
fn a_busy_owner_is_interrupted_only_inside_its_loop() {
    let mut state = HandOver::default();
    let waiter = state.ask(3, true);
    let mut step = |owner_is_looping| state.step(waiter, Some(Silence { waited: GRACE, owner_is_looping }));
    assert_eq!([step(true), step(false)], [Step::Interrupt, Step::Quit(3)]);
}
