//! The registry beside a plain vector, under random edits inside nested emits.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

#[derive(Clone, Debug)]
enum Step {
    Add {
        function: u64,
        placement: Placement,
    },
    Off {
        function: u64,
    },
    RemoveAll,
    /// Starts an emit inside those in progress.
    Emit,
    /// The innermost emit visits its next entry, or ends.
    Advance,
}

fn step() -> impl Strategy<Value = Step> {
    let add = |(function, once, prepend)| Step::Add { function, placement: Placement { once, prepend } };
    prop_oneof![
        8 => (0..4_u64, any::<bool>(), any::<bool>()).prop_map(add),
        4 => (0..4_u64).prop_map(|function| Step::Off { function }),
        1 => Just(Step::RemoveAll),
        3 => Just(Step::Emit),
        12 => Just(Step::Advance),
    ]
}

#[derive(Clone, Copy)]
struct Plain {
    id: u64,
    function: u64,
    once: bool,
}

#[derive(Default)]
struct Model {
    list: Vec<Plain>,
    fired: Vec<u64>,
}

impl Model {
    fn take_turn(&mut self, entry: Plain) -> Turn {
        if entry.once && self.fired.contains(&entry.id) {
            return Turn::Skip;
        }
        self.fired.push(entry.id);
        let before = self.list.len();
        self.list.retain(|other| !(entry.once && other.id == entry.id));
        if self.list.len() < before { Turn::ExpireAndCall } else { Turn::Call }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn it_behaves_like_a_vector(steps in prop::collection::vec(step(), 0..80)) {
        let (mut registry, mut model) = (Registry::default(), Model::default());
        let mut emits = Vec::new();
        for (id, step) in (0..).zip(steps) {
            match step {
                Step::Add { function, placement } => {
                    let position = if placement.prepend { 0 } else { model.list.len() };
                    model.list.insert(position, Plain { id, function, once: placement.once });
                    prop_assert_eq!(registry.add(id, function, (), placement), position);
                }
                Step::Off { function } => {
                    let found = model.list.iter().rposition(|entry| entry.function == function);
                    let removed = registry.rightmost(function).and_then(|id| registry.remove(id));
                    prop_assert_eq!(removed.map(|entry| entry.id), found.map(|index| model.list.remove(index).id));
                }
                Step::RemoveAll => {
                    for entry in model.list.drain(..) {
                        prop_assert!(registry.remove(entry.id).is_some());
                        prop_assert!(registry.remove(entry.id).is_none());
                    }
                }
                Step::Emit => emits.push(std::iter::zip(registry.snapshot(), model.list.clone())),
                Step::Advance => match emits.last_mut().and_then(Iterator::next) {
                    Some((real, plain)) => prop_assert_eq!(registry.take_turn(&real), model.take_turn(plain)),
                    None => _ = emits.pop(),
                },
            }
            let real: Vec<_> = registry.snapshot().iter().map(|entry| (entry.id, entry.once)).collect();
            prop_assert_eq!(real, model.list.iter().map(|entry| (entry.id, entry.once)).collect::<Vec<_>>());
            prop_assert_eq!([registry.rank_of_id.len(), registry.ranks_of_function.len()], [model.list.len(); 2]);
        }
    }
}
