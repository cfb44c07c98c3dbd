//! Makes a failing scenario small. Each edit takes something away and leaves `due` alone, so the
//! order stays as determined as it was.

use anyhow::Result;

use crate::cases::scenario::format::{Reaction, Scenario, Step, Steps};

/// Edits `scenario` for as long as some edit leaves it failing.
pub fn shrink(mut scenario: Scenario, mut fails: impl FnMut(&Scenario) -> Result<bool>) -> Result<Scenario> {
    loop {
        let before = scenario.clone();
        for edit in [cut_rest, remove, unwrap::<0>, unwrap::<1>, simplify] {
            let mut index = 0;
            while let Some(mut smaller) = edited(&scenario, index, edit) {
                if smaller != scenario && smaller.validate().is_ok() && fails(&smaller)? {
                    scenario = smaller;
                } else {
                    index += 1;
                }
            }
        }
        for name in before.functions.keys() {
            if let Some(mut flatter) = hoisted(&scenario, name)
                && flatter.validate().is_ok()
                && fails(&flatter)?
            {
                scenario = flatter;
            }
        }
        if scenario == before {
            return Ok(scenario);
        }
    }
}

/// `scenario` with a function's steps moved to the end of the main body, if it has any.
fn hoisted(scenario: &Scenario, name: &str) -> Option<Scenario> {
    let mut copy = scenario.clone();
    let function = copy.functions.get_mut(name).filter(|function| !function.steps.is_empty())?;
    copy.steps.append(&mut function.steps);
    Some(copy)
}

/// Changes a list at one of its steps.
type Edit = fn(&mut Steps, usize);

fn cut_rest(steps: &mut Steps, index: usize) {
    // Trying this at every step would cost more runs than it saves.
    if index == 0 || index == steps.len() / 2 {
        steps.truncate(index);
    }
}

fn remove(steps: &mut Steps, index: usize) {
    steps.remove(index);
}

/// Puts one of a step's bodies in its place.
fn unwrap<const BODY: usize>(steps: &mut Steps, index: usize) {
    if let Some(body) = steps[index].bodies().into_iter().nth(BODY).map(|(_, body)| body.clone()) {
        steps.splice(index..=index, body);
    }
}

fn simplify(steps: &mut Steps, index: usize) {
    match &mut steps[index] {
        Step::Island(body) if body.is_empty() => steps[index] = Step::Load,
        Step::On(listen) | Step::Once(listen) if listen.prepend => listen.prepend = false,
        Step::Once(listen) => steps[index] = Step::On(listen.clone()),
        Step::Interval(timer) => steps[index] = Step::Timeout(timer.clone()),
        Step::Then(Reaction { promise, catch, .. }) | Step::Await(Reaction { promise, catch, .. }) => {
            (*promise, *catch) = (None, None);
        }
        _ => {}
    }
}

/// `scenario` with its `index`th step edited, if it has that many.
fn edited(scenario: &Scenario, mut index: usize, edit: Edit) -> Option<Scenario> {
    let mut copy = scenario.clone();
    let found = copy.bodies().any(|(_, steps)| edit_within(steps, &mut index, edit));
    found.then(|| without_leftovers(copy))
}

fn edit_within(steps: &mut Steps, remaining: &mut usize, edit: Edit) -> bool {
    (0..steps.len()).any(|index| {
        if *remaining == 0 {
            edit(steps, index);
            return true;
        }
        *remaining -= 1;
        steps[index].bodies().into_iter().any(|(_, body)| edit_within(body, remaining, edit))
    })
}

/// Drops the functions that no step uses, and the steps whose handle is gone.
fn without_leftovers(mut scenario: Scenario) -> Scenario {
    let (mut functions, mut handles) = (Vec::new(), Vec::new());
    scenario.visit(|step, _| {
        functions.extend(step.function_used().map(str::to_owned));
        handles.extend(step.handle_made().map(str::to_owned));
    });
    scenario.functions.retain(|name, _| functions.contains(name));
    let prune = |steps: &mut Steps| {
        steps.retain(|step| {
            step.handle_used().is_none_or(|(name, _)| handles.iter().any(|made| made == name))
        });
    };
    scenario.bodies().for_each(|(_, steps)| prune(steps));
    scenario.visit(|step, _| step.bodies().into_iter().for_each(|(_, steps)| prune(steps)));
    scenario
}
