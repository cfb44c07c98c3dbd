//! The results as JUnit XML, with only what Jenkins's schemas allow.

use std::fs::File;
use std::io;
use std::path::Path;

use anyhow::{Context, ensure};
use quick_xml::events::{BytesDecl, BytesText, Event};
use quick_xml::{ElementWriter, Writer};

use super::report::{Report, Standing};
use crate::cases::Case;
use crate::support::terminal::{safe, safe_path};

const NAME: &str = "procstate check";

/// Opens the report's file before the cases run, so that a bad path does not cost a whole run.
pub fn create(path: &Path) -> anyhow::Result<File> {
    // `--junit cases/*` is an easy slip, and would empty the first case.
    ensure!(Case::at(path).is_err(), "--junit names the report to write, but {} is a case", path.display());
    File::create(path).with_context(|| format!("cannot write the JUnit report {}", path.display()))
}

/// Each of `columns` becomes a suite.
pub fn document(columns: &[Vec<Report<'_>>]) -> io::Result<Vec<u8>> {
    let mut xml = Writer::new_with_indent(Vec::new(), b' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    let all = xml.create_element("testsuites").with_attribute(("name", NAME));
    with_totals(all, columns.iter().flatten())
        .write_inner_content(|xml| columns.iter().try_for_each(|reports| test_suite(xml, reports)))?;
    Ok(xml.into_inner())
}

fn with_totals<'x, 'r>(
    element: ElementWriter<'x, Vec<u8>>,
    reports: impl Iterator<Item = &'r Report<'r>> + Clone,
) -> ElementWriter<'x, Vec<u8>> {
    element.with_attributes([
        ("tests", &*reports.clone().count().to_string()),
        ("failures", &count(reports.clone(), Standing::Failed)),
        ("errors", &count(reports, Standing::Error)),
    ])
}

fn count<'r>(reports: impl Iterator<Item = &'r Report<'r>>, standing: Standing) -> String {
    reports.filter(|report| report.standing() == standing).count().to_string()
}

fn test_suite(xml: &mut Writer<Vec<u8>>, reports: &[Report<'_>]) -> io::Result<()> {
    let runtime = reports.first().and_then(|report| report.runtime).map(|runtime| safe(&runtime.name));
    let suite = xml.create_element("testsuite").with_attribute(("name", runtime.as_deref().unwrap_or(NAME)));
    let class = runtime.as_deref().unwrap_or("procstate");
    with_totals(suite, reports.iter())
        .with_attribute(("skipped", &*count(reports.iter(), Standing::Undecided)))
        .write_inner_content(|xml| reports.iter().try_for_each(|report| test_case(xml, class, report)))
        .map(drop)
}

fn test_case(xml: &mut Writer<Vec<u8>>, class: &str, report: &Report<'_>) -> io::Result<()> {
    let (name, time) = (safe_path(&report.case.name), format!("{:.3}", report.time.as_secs_f64()));
    let element = xml.create_element("testcase").with_attributes([
        ("classname", class),
        ("name", &name),
        ("time", &time),
    ]);
    let warnings: Vec<_> = report.warnings().map(|warning| format!("warning: {warning}")).collect();
    let (tag, message, text) = match report.standing() {
        Standing::Passed if warnings.is_empty() => return element.write_empty().map(drop),
        Standing::Passed => ("system-err", None, warnings.join("\n")),
        Standing::Undecided => ("skipped", None, format!("{}\n{}", report.verdict(), report.plain_details())),
        Standing::Failed => ("failure", Some(report.verdict()), report.plain_details()),
        Standing::Error => ("error", Some(report.verdict()), report.plain_details()),
    };
    element.write_inner_content(|xml| {
        let note = xml.create_element(tag).with_attributes(message.map(|message| ("message", message)));
        note.write_text_content(BytesText::new(&text)).map(drop)
    })?;
    Ok(())
}
