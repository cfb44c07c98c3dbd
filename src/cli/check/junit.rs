//! The results as JUnit XML.

use std::fs::File;
use std::io;
use std::path::Path;

use anyhow::{Context, ensure};
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::report::{Report, Standing};
use crate::case::Case;
use crate::terminal::safe_path;

/// Opens the report's file before the cases run, so that a bad path does not cost a whole run.
pub fn create(path: &Path) -> anyhow::Result<File> {
    // `--junit cases/*` is an easy slip, and would empty the first case.
    ensure!(Case::at(path).is_err(), "--junit names the report to write, but {} is a case", path.display());
    File::create(path).with_context(|| format!("cannot write the JUnit report {}", path.display()))
}

pub fn document(reports: &[Report<'_>]) -> io::Result<Vec<u8>> {
    let count = |standing| reports.iter().filter(|report| report.standing() == standing).count().to_string();
    let totals = [
        ("name", "procstate check".to_owned()),
        ("tests", reports.len().to_string()),
        ("failures", count(Standing::Failed)),
        ("errors", count(Standing::Error)),
        ("skipped", count(Standing::Undecided)),
    ];
    let totals = || totals.iter().map(|(name, value)| (*name, value.as_str()));
    let mut xml = Writer::new_with_indent(Vec::new(), b' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    xml.create_element("testsuites").with_attributes(totals()).write_inner_content(|xml| {
        let suite = xml.create_element("testsuite").with_attributes(totals());
        suite
            .write_inner_content(|xml| reports.iter().try_for_each(|report| test_case(xml, report)))
            .map(drop)
    })?;
    Ok(xml.into_inner())
}

fn test_case(xml: &mut Writer<Vec<u8>>, report: &Report<'_>) -> io::Result<()> {
    let (name, time) = (safe_path(&report.case.name), format!("{:.3}", report.time.as_secs_f64()));
    let element = xml.create_element("testcase").with_attributes([
        ("classname", "procstate"),
        ("name", &name),
        ("time", &time),
    ]);
    let tag = match report.standing() {
        Standing::Passed => return element.write_empty().map(drop),
        Standing::Undecided => "skipped",
        Standing::Failed => "failure",
        Standing::Error => "error",
    };
    element.write_inner_content(|xml| {
        let note = xml.create_element(tag).with_attribute(("message", report.verdict()));
        note.write_text_content(BytesText::new(&report.plain_details())).map(drop)
    })?;
    Ok(())
}
