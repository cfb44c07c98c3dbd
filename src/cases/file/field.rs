//! Typed access to TOML, whose refusals know their place and the nearest valid word.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::time::Duration;

use nix::sys::signal::Signal;
use toml_edit::Item;

use crate::cases::runner;

/// What is wrong with a file, and at which byte.
pub struct Refusal {
    pub at: usize,
    pub reason: String,
}

pub type Read<T> = Result<T, Refusal>;

/// A key with its value, or an element of the list under that key.
pub struct Field {
    pub key: String,
    item: Item,
    at: usize,
}

/// A table's fields, in the file's order.
pub struct Fields(pub Vec<Field>);

impl Fields {
    pub fn get(&self, key: &str) -> Option<&Field> {
        self.0.iter().find(|field| field.key == key)
    }

    /// Reads the field, if it is there.
    pub fn read<T>(&self, key: &str, read: impl FnOnce(&Field) -> Read<T>) -> Read<Option<T>> {
        self.get(key).map(read).transpose()
    }

    /// The only one of these keys that is there, if any is.
    pub fn one_of(&self, keys: &[&str]) -> Read<Option<&Field>> {
        let mut present = self.0.iter().filter(|field| keys.contains(&field.key.as_str()));
        match (present.next(), present.next()) {
            (Some(first), Some(second)) => {
                second.refuse(format_args!("`{}` cannot stand together with `{}`", second.key, first.key))
            }
            (only, _) => Ok(only),
        }
    }
}

impl Field {
    pub fn document(item: Item) -> Self {
        Self { key: String::new(), item, at: 0 }
    }

    pub fn refuse<T>(&self, reason: impl Display) -> Read<T> {
        Err(Refusal { at: self.at, reason: reason.to_string() })
    }

    fn wrong_type<T>(&self, wanted: &str) -> Read<T> {
        let found = self.item.type_name();
        let article = if found.starts_with(['a', 'i']) { "an" } else { "a" };
        self.refuse(format_args!("`{}` needs {wanted}, but has {article} {found}", self.key))
    }

    pub fn text(&self) -> Read<String> {
        self.item.as_str().map_or_else(|| self.wrong_type("a string in quotes"), |text| Ok(text.to_owned()))
    }

    /// Text for a command line or the environment.
    pub fn word(&self) -> Read<String> {
        match self.text()? {
            text if text.contains('\0') => self.refuse(format_args!("`{}` cannot hold a NUL", self.key)),
            text => Ok(text),
        }
    }

    pub fn flag(&self) -> Read<bool> {
        self.item.as_bool().map_or_else(|| self.wrong_type("a boolean, true or false"), Ok)
    }

    pub fn number(&self, range: RangeInclusive<u32>) -> Read<u32> {
        let Some(number) = self.item.as_integer() else { return self.wrong_type("an integer") };
        let (low, high) = (range.start(), range.end());
        match number.try_into() {
            Ok(number) if range.contains(&number) => Ok(number),
            _ => self.refuse(format_args!("`{}` must be from {low} to {high}, but is {number}", self.key)),
        }
    }

    pub fn milliseconds(&self) -> Read<Duration> {
        const DAY: u32 = 86_400_000;
        Ok(Duration::from_millis(self.number(0..=DAY)?.into()))
    }

    pub fn seconds(&self) -> Read<Duration> {
        let number = self.item.as_float().or(self.item.as_integer().map(|whole| whole as f64));
        let Some(number) = number else { return self.wrong_type("a number of seconds") };
        runner::seconds(&number.to_string())
            .or_else(|fault| self.refuse(format_args!("`{}`: {fault}", self.key)))
    }

    /// One number, or a list with at least one.
    pub fn numbers(&self, range: RangeInclusive<u32>) -> Read<Vec<u32>> {
        match self.is_list().then(|| self.list()).transpose()?.as_deref() {
            None => Ok(vec![self.number(range)?]),
            Some([]) => self.refuse(format_args!("`{}` is empty", self.key)),
            Some(list) => list.iter().map(|field| field.number(range.clone())).collect(),
        }
    }

    pub fn words(&self) -> Read<Vec<String>> {
        self.list()?.iter().map(Self::word).collect()
    }

    /// What a program prints. A terminal's line ends are read as LF, however a case spells them.
    pub fn output(&self, terminal: bool) -> Read<String> {
        self.text().map(|text| if terminal { text.replace("\r\n", "\n") } else { text })
    }

    pub fn signal(&self) -> Read<Signal> {
        self.choice("signal", Signal::iterator().map(|signal| (signal.as_str(), signal)))
    }

    pub fn is_list(&self) -> bool {
        self.item.is_array()
    }

    /// The value whose name the field holds. `noun` says what the names are of.
    pub fn choice<T>(&self, noun: &str, choices: impl IntoIterator<Item = (&'static str, T)>) -> Read<T> {
        let word = self.text()?;
        let (names, values): (Vec<_>, Vec<_>) = choices.into_iter().unzip();
        let chosen = names.iter().zip(values).find(|(name, _)| **name == word);
        chosen.map_or_else(|| self.refuse(unknown(noun, &word, &names)), |(_, value)| Ok(value))
    }

    pub fn list(&self) -> Read<Vec<Self>> {
        let items: Vec<_> = match (self.item.as_array(), self.item.as_array_of_tables()) {
            (Some(values), _) => values.iter().cloned().map(Item::Value).collect(),
            (_, Some(tables)) => tables.iter().cloned().map(Item::Table).collect(),
            _ => return self.wrong_type("an array in brackets"),
        };
        let element = |item: Item| {
            let at = item.span().map_or(self.at, |span| span.start);
            Self { key: self.key.clone(), item, at }
        };
        Ok(items.into_iter().map(element).collect())
    }

    pub fn table(&self) -> Read<Fields> {
        let Some(table) = self.item.as_table_like() else { return self.wrong_type("a table") };
        let field = |(key, item): (&str, &Item)| {
            let at = table.key(key).and_then(|key| key.span()).map_or(self.at, |span| span.start);
            Self { key: key.to_owned(), item: item.clone(), at }
        };
        Ok(Fields(table.iter().map(field).collect()))
    }
}

pub fn unknown(noun: &str, word: &str, valid: &[&str]) -> String {
    const MOST_LISTED: usize = 20;
    let mut message = format!("unknown {noun} `{word}`");
    message += &nearest(word, valid).map_or(".".to_owned(), |nearest| format!("; did you mean `{nearest}`?"));
    match valid {
        [only] => message += &format!(" The only choice is {only}."),
        [_, ..] if valid.len() <= MOST_LISTED => {
            message += &format!(" The choices are {}.", valid.join(", "))
        }
        _ => {}
    }
    message
}

/// The valid word of which `word` is a slip, a part or a longer form, if any is.
pub fn nearest<'a>(word: &str, valid: &[&'a str]) -> Option<&'a str> {
    const LEAST_LIKENESS: f64 = 0.65;
    // Enough of a long word to tell which was meant.
    let typed: String = word.to_lowercase().chars().take(64).collect();
    let likeness = |name: &str| {
        let name = name.to_lowercase();
        let (short, long) = if name.len() < typed.len() { (&name, &typed) } else { (&typed, &name) };
        let is_part = short.len() >= 3 && (long.starts_with(short) || *long == format!("sig{short}"));
        strsim::normalized_damerau_levenshtein(&name, &typed) + f64::from(u8::from(is_part))
    };
    let best = valid.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    best.copied().filter(|name| likeness(name) >= LEAST_LIKENESS)
}
