//! Writes a scenario for people to read: what fits on one line stays on one line.

use std::fmt;

use serde_json::Value;

use super::format::Scenario;

const WIDTH: usize = 110;

impl fmt::Display for Scenario {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Ok(Value::Object(fields)) = serde_json::to_value(self) else { return Err(fmt::Error) };
        let lines = fields.iter().map(|(key, value)| field(key, spread(value, 2)));
        writeln!(f, "{{{}}}", indented(lines, 0))
    }
}

fn field(key: &str, value: String) -> String {
    format!("{}: {value}", Value::from(key))
}

fn indented(lines: impl Iterator<Item = String>, indent: usize) -> String {
    let lines: Vec<_> = lines.map(|line| format!("\n{:indent$}  {line}", "")).collect();
    format!("{}\n{:indent$}", lines.join(","), "")
}

/// Gives each item of a list, or each field of an object, a line.
fn spread(value: &Value, indent: usize) -> String {
    let fitted = |value| {
        let line = joined(value, &one_line);
        if indent + line.len() <= WIDTH { line } else { broken(value, indent + 2) }
    };
    match value {
        Value::Array(items) if !items.is_empty() => {
            format!("[{}]", indented(items.iter().map(fitted), indent))
        }
        Value::Object(fields) => {
            format!("{{{}}}", indented(fields.iter().map(|(key, value)| field(key, fitted(value))), indent))
        }
        _ => value.to_string(),
    }
}

/// Keeps an object's fields on its line, and spreads the lists of steps in it.
fn broken(value: &Value, indent: usize) -> String {
    if value.is_array() { spread(value, indent) } else { joined(value, &|inner| broken(inner, indent)) }
}

fn one_line(value: &Value) -> String {
    joined(value, &one_line)
}

fn joined(value: &Value, inner: &dyn Fn(&Value) -> String) -> String {
    match value {
        Value::Array(items) => format!("[{}]", items.iter().map(inner).collect::<Vec<_>>().join(", ")),
        Value::Object(fields) => {
            let fields: Vec<_> = fields.iter().map(|(key, value)| field(key, inner(value))).collect();
            format!("{{{}}}", fields.join(", "))
        }
        _ => value.to_string(),
    }
}
