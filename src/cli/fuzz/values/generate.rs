//! Fills the grammar's templates with chosen expressions.

use super::grammar::{self, CLOSING, CROSSING, EXACT, INEXACT, OPENING};
use crate::cli::fuzz::dice::Dice;
use crate::cli::fuzz::sample::Sample;

const MAX_DEPTH: u32 = 2;

#[derive(Clone)]
pub struct Program {
    opening: String,
    /// Each with its kind. None needs another, so any can be left out.
    pub statements: Vec<(&'static str, String)>,
}

impl Program {
    pub fn sample(&self) -> Sample {
        let blocks: String = self.statements.iter().map(|(_, code)| format!("{{ {code} }}\n")).collect();
        Sample {
            files: vec![(".mts", format!("{}{blocks}{CLOSING}", self.opening))],
            beside: if blocks.contains("import(") { grammar::PACKAGE } else { &[] },
            kinds: self.statements.iter().map(|(kind, _)| *kind).collect(),
        }
    }
}

pub fn generate(seed: u64, case: u64) -> Program {
    let mut writer = Writer { dice: Dice::new(seed, case), is_in_loop: false };
    let dice = &mut writer.dice;
    let is_inexact = dice.percent(50);
    let mut templates: Vec<_> = (0..dice.between(3, 9)).map(|_| dice.pick(EXACT)).collect();
    for (is_wanted, choices) in [(dice.percent(15), CROSSING), (is_inexact, INEXACT)] {
        if is_wanted {
            templates.insert(dice.between(0, templates.len() as u32) as usize, dice.pick(choices));
        }
    }
    let statements = templates.into_iter().map(|(kind, code)| (kind, writer.fill(code, 0))).collect();
    Program { statements, opening: writer.fill(OPENING, 0) }
}

struct Writer {
    dice: Dice,
    /// Whether `item`, `word` and `index` are declared.
    is_in_loop: bool,
}

impl Writer {
    fn fill(&mut self, template: &str, depth: u32) -> String {
        let (mut code, mut letters) = (String::new(), template.chars().peekable());
        while let Some(letter) = letters.next() {
            match letters.next_if(|next| "$#".contains(letter) && "nsbatNSB".contains(*next)) {
                Some('n') if letter == '#' => code += self.dice.pick(grammar::NUMBER_LITERALS),
                Some(_) if letter == '#' => code += self.dice.pick(grammar::STRING_LITERALS),
                Some(sort) => {
                    let outer = self.is_in_loop;
                    self.is_in_loop |= sort.is_uppercase();
                    code += &self.expression(sort.to_ascii_lowercase(), depth);
                    self.is_in_loop = outer;
                }
                None => code.push(letter),
            }
        }
        code
    }

    fn expression(&mut self, sort: char, depth: u32) -> String {
        let is_leaf = depth >= MAX_DEPTH || self.dice.percent(25);
        let (is_local, is_literal) = (self.is_in_loop && self.dice.percent(60), self.dice.percent(40));
        let choices: &[&str] = match (sort, is_leaf) {
            ('n', true) if is_local => &["item", "index"],
            ('n', true) if is_literal => grammar::NUMBER_LITERALS,
            ('n', true) => grammar::NUMBER_NAMES,
            ('n', false) => grammar::NUMBERS,
            ('s', true) if is_local => &["word"],
            ('s', true) if is_literal => grammar::STRING_LITERALS,
            ('s', true) => grammar::STRING_NAMES,
            ('s', false) => grammar::STRINGS,
            ('a', true) => &["numbers"],
            ('a', false) => grammar::NUMBER_LISTS,
            ('t', true) => &["words"],
            ('t', false) => grammar::STRING_LISTS,
            _ if depth > MAX_DEPTH => &["(one > two)"],
            _ => grammar::BOOLEANS,
        };
        let template = self.dice.pick(choices);
        self.fill(template, depth + 1)
    }
}
