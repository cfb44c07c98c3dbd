//! The results of several runtimes, side by side.

use std::iter::once;

use anstyle::Style;

use super::report::Report;
use crate::cli::standing::Standing;
use crate::support::terminal::{BOLD, safe_path};

type Row = Vec<(Style, String)>;

/// `columns` holds each runtime's reports, on the same cases in the same order.
pub fn lines(columns: &[Vec<Report<'_>>]) -> Vec<String> {
    let row = |style, first: String, cell: &dyn Fn(&[Report<'_>]) -> (Style, String)| -> Row {
        once((style, first)).chain(columns.iter().map(|column| cell(column))).collect()
    };
    let mut rows = vec![row(BOLD, "case".to_owned(), &|column| (BOLD, column[0].subject()))];
    rows.extend(columns[0].iter().enumerate().map(|(index, report)| {
        let verdict =
            |column: &[Report<'_>]| (column[index].standing().style(), column[index].verdict().to_owned());
        row(Style::new(), safe_path(&report.case.name), &verdict)
    }));
    rows.push(row(BOLD, "total that match".to_owned(), &|column| {
        let count =
            |wanted: fn(Standing) -> bool| column.iter().filter(|report| wanted(report.standing())).count();
        let (passed, judged) = (count(|it| it == Standing::Passed), count(|it| it != Standing::Undecided));
        (BOLD, format!("{passed} of {judged}"))
    }));

    let width = |column: usize| rows.iter().map(|row| row[column].1.chars().count()).max().unwrap_or(0);
    let widths: Vec<_> = (0..columns.len()).map(width).chain([0]).collect();
    let padded =
        |((style, text), width): (&(Style, String), &usize)| format!("{style}{text:width$}{style:#}");
    rows.iter().map(|row| row.iter().zip(&widths).map(padded).collect::<Vec<_>>().join("  ")).collect()
}
