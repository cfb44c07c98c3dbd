//! Results as JUnit XML, with only what Jenkins's schemas allow.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use quick_xml::events::{BytesDecl, BytesText, Event};
use quick_xml::{ElementWriter, Writer};

use super::standing::Standing;
use crate::cases::Case;

/// All of its text has been made harmless by `terminal::safe`.
pub struct Suite {
    pub name: String,
    pub class: String,
    pub cases: Vec<TestCase>,
}

pub struct TestCase {
    pub name: String,
    pub time: Duration,
    pub standing: Standing,
    pub verdict: String,
    pub details: String,
    pub warnings: Vec<String>,
}

/// Opens the report's file before the cases run, so that a bad path does not cost a whole run.
pub fn create(path: &Path) -> Result<File> {
    // `--junit cases/*` is an easy slip, and would empty the first case.
    ensure!(Case::at(path).is_err(), "--junit names the report to write, but {} is a case", path.display());
    File::create(path).with_context(|| format!("cannot write the JUnit report {}", path.display()))
}

pub fn write(mut file: File, name: &str, suites: &[Suite]) -> Result<()> {
    let mut xml = Writer::new_with_indent(Vec::new(), b' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    let all = xml.create_element("testsuites").with_attribute(("name", name));
    with_totals(all, suites.iter().flat_map(|suite| &suite.cases))
        .write_inner_content(|xml| suites.iter().try_for_each(|suite| test_suite(xml, suite)))?;
    file.write_all(&xml.into_inner()).context("cannot write the JUnit report")
}

fn with_totals<'x, 'c>(
    element: ElementWriter<'x, Vec<u8>>,
    cases: impl Iterator<Item = &'c TestCase> + Clone,
) -> ElementWriter<'x, Vec<u8>> {
    element.with_attributes([
        ("tests", &*cases.clone().count().to_string()),
        ("failures", &count(cases.clone(), Standing::Failed)),
        ("errors", &count(cases, Standing::Error)),
    ])
}

fn count<'c>(cases: impl Iterator<Item = &'c TestCase>, standing: Standing) -> String {
    cases.filter(|case| case.standing == standing).count().to_string()
}

fn test_suite(xml: &mut Writer<Vec<u8>>, Suite { name, class, cases }: &Suite) -> io::Result<()> {
    with_totals(xml.create_element("testsuite").with_attribute(("name", &**name)), cases.iter())
        .with_attribute(("skipped", &*count(cases.iter(), Standing::Undecided)))
        .write_inner_content(|xml| cases.iter().try_for_each(|case| test_case(xml, class, case)))
        .map(drop)
}

fn test_case(xml: &mut Writer<Vec<u8>>, class: &str, case: &TestCase) -> io::Result<()> {
    let TestCase { name, time, standing, verdict, details, warnings } = case;
    let time = format!("{:.3}", time.as_secs_f64());
    let element = xml.create_element("testcase").with_attributes([
        ("classname", class),
        ("name", name),
        ("time", &time),
    ]);
    let warnings: Vec<_> = warnings.iter().map(|warning| format!("warning: {warning}")).collect();
    let (tag, message, text) = match standing {
        Standing::Passed if warnings.is_empty() => return element.write_empty().map(drop),
        Standing::Passed => ("system-err", None, warnings.join("\n")),
        Standing::Undecided => ("skipped", None, format!("{verdict}\n{details}")),
        Standing::Failed => ("failure", Some(&**verdict), details.clone()),
        Standing::Error => ("error", Some(&**verdict), details.clone()),
    };
    element.write_inner_content(|xml| {
        let note = xml.create_element(tag).with_attributes(message.map(|message| ("message", message)));
        note.write_text_content(BytesText::new(&text)).map(drop)
    })?;
    Ok(())
}
