//! A generated program, as a tree that can be edited.

use std::iter::once;

use super::statements::{Form, Side};
use super::waits::{Wait, line};
use crate::cases::runner::{Script, Step};

#[derive(Clone, Debug)]
pub struct Program {
    pub terminal: bool,
    pub stages: Vec<Stage>,
}

/// Stages and statements each have a number of their own, which their output shows.
#[derive(Clone, Debug)]
pub struct Stage {
    pub number: u32,
    pub wait: &'static Wait,
    pub body: Vec<Statement>,
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub number: u32,
    pub form: &'static Form,
    pub body: Vec<Statement>,
}

impl Program {
    /// Every statement, each before those inside it, with the side that runs it.
    pub fn statements(&self) -> Vec<(&Statement, Side)> {
        fn gather<'a>(body: &'a [Statement], side: Side, found: &mut Vec<(&'a Statement, Side)>) {
            for statement in body {
                found.push((statement, side));
                gather(&statement.body, statement.form.inner_side(side), found);
            }
        }
        let mut found = Vec::new();
        self.stages.iter().for_each(|stage| gather(&stage.body, Side::Compiled, &mut found));
        found
    }

    pub fn kinds(&self) -> Vec<&'static str> {
        let waits = self.stages[1..].iter().map(|stage| stage.wait.kind);
        waits.chain(self.statements().iter().map(|(statement, _)| statement.form.kind)).collect()
    }

    /// What drives it from outside.
    pub fn script(&self) -> Script {
        let of_stage =
            |stage: &Stage| Some(once(line("ready", stage.number)).chain(stage.wait.steps?(stage.number)));
        // A listener on stdin would hold the program for as long as that is open.
        let steps = self.stages.iter().filter_map(of_stage).flatten().chain([Step::CloseStdin]).collect();
        Script { terminal: self.terminal, steps }
    }
}
