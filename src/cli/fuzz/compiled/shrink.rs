//! Makes a failing program small. A build costs as much as many runs, so candidates are tried in batches.
//! The smallest is then built alone and judged again.

use anyhow::Result;

use super::program::{Program, Statement};
use super::waits::Need;

/// Each takes something away, and none moves a statement to another stage.
#[derive(Clone, Copy)]
enum Edit {
    /// Of the stage or statement with this number.
    Remove(u32),
    /// Puts a statement's body in its place.
    Unwrap(u32),
    UsePipes,
}

/// `prepare` builds some candidates, and gives a test of whether the one at an index fails.
pub fn shrink<Test: FnMut(usize) -> Result<bool>>(
    mut program: Program,
    mut prepare: impl FnMut(&[Program]) -> Result<Test>,
) -> Result<Program> {
    // Whole stages go first, which leaves far fewer statements to try.
    for edits_of in [coarse_edits, all_edits] {
        loop {
            let (edits, singles): (Vec<_>, Vec<_>) = edits_of(&program)
                .into_iter()
                .filter_map(|edit| Some((edit, edited(&program, edit)?)))
                .unzip();
            if singles.is_empty() {
                break;
            }
            // Each edit that keeps the failure is tried on top of those before it, in a second batch.
            let mut fails = prepare(&singles)?;
            let mut combined = Vec::new();
            for (index, edit) in edits.into_iter().enumerate() {
                if let Some(smaller) = edited(combined.last().unwrap_or(&program), edit)
                    && fails(index)?
                {
                    combined.push(smaller);
                }
            }
            if combined.len() > 1 {
                let mut fails = prepare(&combined)?;
                while combined.len() > 1 && !fails(combined.len() - 1)? {
                    combined.pop();
                }
            }
            let Some(smallest) = combined.pop() else { break };
            program = smallest;
        }
    }
    Ok(program)
}

fn coarse_edits(program: &Program) -> Vec<Edit> {
    let stages = program.stages[1..].iter().map(|stage| Edit::Remove(stage.number));
    stages.chain([Edit::UsePipes]).collect()
}

fn all_edits(program: &Program) -> Vec<Edit> {
    let statements = program.statements().into_iter().map(|(statement, _)| statement);
    let removals = statements.clone().map(|statement| Edit::Remove(statement.number));
    let unwraps = statements.filter(|outer| !outer.body.is_empty()).map(|outer| Edit::Unwrap(outer.number));
    coarse_edits(program).into_iter().chain(removals).chain(unwraps).collect()
}

/// `None` if the edit changes nothing, or leaves code that cannot run.
fn edited(program: &Program, edit: Edit) -> Option<Program> {
    let mut copy = program.clone();
    match edit {
        Edit::Remove(number) => copy.stages.retain(|stage| stage.number != number),
        Edit::UsePipes => copy.terminal = copy.stages.iter().any(|stage| stage.wait.need == Need::Terminal),
        Edit::Unwrap(_) => {}
    }
    copy.stages.iter_mut().for_each(|stage| edit_within(&mut stage.body, edit));
    let is_smaller = copy.kinds().len() < program.kinds().len() || copy.terminal != program.terminal;
    let is_valid = copy.statements().iter().all(|(statement, side)| statement.form.suits(*side));
    (is_smaller && is_valid).then_some(copy)
}

fn edit_within(body: &mut Vec<Statement>, edit: Edit) {
    let replacement = |mut statement: Statement| match edit {
        Edit::Remove(number) if number == statement.number => Vec::new(),
        Edit::Unwrap(number) if number == statement.number => statement.body,
        _ => {
            edit_within(&mut statement.body, edit);
            vec![statement]
        }
    };
    *body = std::mem::take(body).into_iter().flat_map(replacement).collect();
}
