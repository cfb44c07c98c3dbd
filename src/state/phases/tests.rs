use proptest::prelude::*;

use super::Step::*;
use super::*;

/// The steps to the end, when the loop is found alive as `answers` say and dry after that.
fn steps(finished: Phase, answers: &[bool]) -> Vec<Step> {
    let mut answers = answers.iter();
    let mut is_alive = || answers.next() == Some(&true);
    let first = Step::after(finished, &mut is_alive);
    std::iter::successors(Some(first), |step| (*step != Exit).then(|| step.next(&mut is_alive))).collect()
}

#[test]
fn a_program_with_no_work_runs_no_turn() {
    assert_eq!(steps(Phase::Main, &[]), [BeforeExit, Exit]);
}

#[test]
fn the_first_turn_runs_even_if_its_timers_were_the_last_work() {
    assert_eq!(steps(Phase::Module, &[true]), [FirstTimers, Poll, Check, Timers, BeforeExit, Exit]);
}

#[test]
fn work_from_before_exit_starts_the_loop_afresh() {
    let expected = [BeforeExit, FirstTimers, Poll, Check, Timers, BeforeExit, Exit];
    assert_eq!(steps(Phase::Main, &[false, true]), expected);
}

#[test]
fn a_foreign_loops_turn_is_finished() {
    assert_eq!(steps(Phase::Poll, &[]), [Check, Timers, BeforeExit, Exit]);
    assert_eq!(steps(Phase::Check, &[]), [Timers, BeforeExit, Exit]);
    assert_eq!(steps(Phase::Timers, &[true]), [Poll, Check, Timers, BeforeExit, Exit]);
}

proptest! {
    #[test]
    fn every_turn_is_whole_and_each_answer_buys_one(answers: Vec<bool>) {
        let steps = steps(Phase::Main, &answers);
        let polls: Vec<_> = (0..steps.len()).filter(|&index| steps[index] == Poll).collect();
        for &poll in &polls {
            prop_assert_eq!(&steps[poll..poll + 3], [Poll, Check, Timers]);
        }
        let end = answers.windows(2).position(|pair| pair == [false, false]).unwrap_or(answers.len());
        prop_assert_eq!(polls.len(), answers[..end].iter().filter(|alive| **alive).count());
        prop_assert!(steps.ends_with(&[BeforeExit, Exit]));
    }
}
