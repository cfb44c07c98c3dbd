//! The results of the drills, as text and as JSON.

use std::time::Duration;

use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::cases::Diagnosis;
use crate::cases::drill::{Drill, Finding, Grade, Service};
use crate::cli::junit::TestCase;
use crate::cli::standing::Standing;
use crate::support::terminal::safe;

pub struct Report {
    pub drill: Drill,
    pub finding: Finding,
    pub time: Duration,
}

impl Report {
    fn grade(&self) -> &'static str {
        self.finding.grade.into()
    }

    fn standing(&self) -> Standing {
        match self.finding.grade {
            Grade::Passed => Standing::Passed,
            Grade::Failed => Standing::Failed,
            Grade::Skipped => Standing::Undecided,
        }
    }

    /// Its lines. A cause that an `earlier` drill had is not given again.
    pub fn text(&self, earlier: &[Self]) -> String {
        let (style, summary) = (self.standing().style(), safe(&self.finding.summary));
        let line = format!("{style}{:<8}{style:#}{}: {summary}", self.grade(), self.drill.title());
        let mut details = self.finding.details();
        if let Some(same) =
            earlier.iter().find(|other| !details.is_empty() && other.finding.details() == details)
        {
            details = vec![format!("As for \"{}\".", same.drill.title())];
        }
        details.iter().fold(line, |text, detail| format!("{text}\n    {detail}"))
    }

    pub fn test_case(&self) -> TestCase {
        TestCase {
            name: self.drill.title().to_owned(),
            time: self.time,
            standing: self.standing(),
            verdict: safe(&self.finding.summary),
            details: anstream::adapter::strip_str(&self.finding.details().join("\n")).to_string(),
            warnings: Vec::new(),
        }
    }
}

pub fn heading(service: &Service) -> String {
    let port = service.number.map_or("no port".to_owned(), |number| format!("port {number}"));
    let answer = service.http.as_ref().map_or(String::new(), |http| {
        let pace = if http.is_slow { "" } else { " at once, so its last bytes are held back" };
        format!(" It answers {} with {}{pace}.", http.request.line(), http.status)
    });
    safe(format!(
        "`{}` starts in {} ms and listens on {port}.{answer}",
        service.order.name(),
        service.start.as_millis()
    ))
}

fn tally(reports: &[Report]) -> impl Iterator<Item = (&'static str, usize)> {
    let count = |grade| reports.iter().filter(|report| report.finding.grade == grade).count();
    [Grade::Passed, Grade::Failed, Grade::Skipped].map(|grade| (grade.into(), count(grade))).into_iter()
}

pub fn summary(reports: &[Report]) -> String {
    let counts =
        tally(reports).filter(|&(_, count)| count > 0).map(|(grade, count)| format!("{count} {grade}"));
    format!("{} drills: {}", reports.len(), counts.collect::<Vec<_>>().join(", "))
}

pub fn document(service: &Service, reports: &[Report], saved: Option<impl Serialize>) -> Value {
    let drill = |report: &Report| {
        json!({
            "name": <&str>::from(report.drill),
            "title": report.drill.title(),
            "verdict": report.grade(),
            "summary": report.finding.summary,
            "seconds": report.time.as_secs_f64(),
            "cause": report.finding.diagnosis.as_ref().map(Diagnosis::document),
            "run": report.finding.failure.as_ref().map(|run| run.document()),
        })
    };
    json!({
        "format": "procstate-drill",
        "version": 1,
        "command": service.order.command,
        "grace": service.order.grace.as_secs_f64(),
        "port": service.number,
        "summary": tally(reports).map(|(grade, count)| (grade.to_owned(), count.into())).collect::<Map<_, _>>(),
        "drills": reports.iter().map(drill).collect::<Value>(),
        "saved": saved,
    })
}
