//! The generator.

use std::collections::BTreeSet;

use super::generate::generate;
use super::grammar::{CROSSING, EXACT, INEXACT};

#[test]
fn programs_have_every_kind_of_statement_and_no_unfilled_place() {
    let samples: Vec<_> = (0..1000).map(|case| generate(1, case).sample()).collect();
    let kinds: BTreeSet<_> = samples.iter().flat_map(|sample| sample.kinds.clone()).collect();
    assert_eq!(kinds, [EXACT, CROSSING, INEXACT].concat().into_iter().map(|(kind, _)| kind).collect());
    for (_, source) in samples.iter().flat_map(|sample| &sample.files) {
        assert!(
            ["$n", "$s", "$b", "$a", "$t", "$N", "#n", "#s"].iter().all(|place| !source.contains(place)),
            "{source}"
        );
    }
}
