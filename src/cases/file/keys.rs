//! Which keys there are, in which table, and since which version of the format.

use std::fmt;

use super::field::{Field, Fields, Read, nearest, unknown};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Table {
    Top,
    Step,
    Expect,
}

impl Table {
    const ALL: [Self; 3] = [Self::Top, Self::Step, Self::Expect];

    /// The keys that each version added.
    fn keys_by_version(self) -> [&'static str; 2] {
        match self {
            Self::Top => [
                "version program command args env terminal steps expect",
                "timeout pid1 folder port listener",
            ],
            Self::Step => [
                "wait signal to type close stall resume sleep",
                "idle at_most port request name headers body hold keep_alive release response status run optional",
            ],
            Self::Expect => ["status signal stdout stderr terminal left_running", "within"],
        }
    }

    fn keys(self, version: Version) -> Vec<&'static str> {
        self.keys_by_version()[..version.0].iter().flat_map(|keys| keys.split(' ')).collect()
    }

    fn place(self) -> &'static str {
        match self {
            Self::Top => "at the top of the file, above any [table]",
            Self::Step => "in a step",
            Self::Expect => "under [expect]",
        }
    }

    /// Where the field belongs, if any table has its key.
    pub fn misplaced(field: &Field) -> Option<String> {
        Some(format!("`{}` belongs {}", field.key, Self::places_of(&field.key)?))
    }

    fn places_of(key: &str) -> Option<String> {
        let homes = Self::ALL.into_iter().rev().filter(|table| table.keys(Version::LATEST).contains(&key));
        homes.map(|table| table.place().to_owned()).reduce(|all, place| format!("{all} or {place}"))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Version(usize);

impl Version {
    pub const FIRST: Self = Self(1);
    pub const LATEST: Self = Self(2);

    pub fn read(field: &Field) -> Read<Self> {
        match field.number(0..=u32::MAX)? as usize {
            number if (Self::FIRST.0..=Self::LATEST.0).contains(&number) => Ok(Self(number)),
            other => field.refuse(format_args!("this procstate reads versions 1 and 2, not version {other}")),
        }
    }

    /// Refuses the first field that this table does not have in this version.
    pub fn allow(self, fields: &Fields, table: Table) -> Read<()> {
        let keys = table.keys(self);
        let strangers = || fields.0.iter().filter(|field| !keys.contains(&field.key.as_str()));
        // In a step of version 1, a `status` without its `response` was meant for [expect].
        let is_newer = |key: &str| {
            table.keys(Self::LATEST).contains(&key)
                && !Table::ALL.iter().any(|table| table.keys(self).contains(&key))
        };
        if let Some(field) = strangers().find(|field| is_newer(&field.key)) {
            return field.refuse(format_args!("`{}` needs `version = {}`", field.key, Self::LATEST));
        }
        let Some(field) = strangers().next() else { return Ok(()) };
        let (key, all) = (field.key.as_str(), Table::ALL.map(|table| table.keys(Self::LATEST)).concat());
        let meant = nearest(key, &all).filter(|_| nearest(key, &keys).is_none());
        field.refuse(match (Table::misplaced(field), meant) {
            (Some(advice), _) => advice,
            (None, Some(meant)) if table.keys(Self::LATEST).contains(&meant) => {
                format!(
                    "unknown key `{key}`; did you mean `{meant}`? That needs `version = {}`.",
                    Self::LATEST
                )
            }
            (None, Some(meant)) => {
                let places = Table::places_of(meant).unwrap_or_default();
                format!("unknown key `{key}`; did you mean `{meant}`? That belongs {places}.")
            }
            (None, None) => unknown("key", key, &keys),
        })
    }

    /// For a key that version 1 has, but only with one number.
    pub fn allow_list(self, field: &Field) -> Read<()> {
        match self {
            Self::FIRST => field.refuse(format_args!("a list in `{}` needs `version = 2`", field.key)),
            _ => Ok(()),
        }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
