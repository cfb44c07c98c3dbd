//! Plays a drill, and says what came of it.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;

use super::case::DrillCase;
use super::list::{Drill, TURNED_AWAY};
use super::survey::{Http, Service};
use crate::cases::cause::Diagnosis;
use crate::cases::diff::{latest_output, left_running, listed_sleeps};
use crate::cases::runner::{End, Invocation, Moment, NoNamespace, Outcome, Runner, Step, Stuck};

#[derive(Clone, Copy, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Grade {
    Passed,
    Failed,
    Skipped,
}

pub struct Finding {
    pub grade: Grade,
    /// One sentence, which may quote the program.
    pub summary: String,
    /// The first run that failed.
    pub failure: Option<Outcome>,
    pub diagnosis: Option<Diagnosis>,
    /// The request was not slow enough to be signalled, so the run tested nothing.
    came_too_late: bool,
    cases: Vec<DrillCase>,
}

impl Finding {
    fn new(grade: Grade, summary: String) -> Self {
        Self { grade, summary, failure: None, diagnosis: None, came_too_late: false, cases: Vec::new() }
    }

    /// The text for each of the drill's file names, unless it cannot be played here. `folder` leads from there to ours.
    pub fn case_files(&self, folder: &Path) -> Result<Vec<String>> {
        self.cases.iter().map(|case| case.text(folder)).collect()
    }

    /// The cause of a failure, or else what the service printed, made harmless.
    pub fn details(&self) -> Vec<String> {
        let Some((run, diagnosis)) = self.failure.as_ref().zip(self.diagnosis.as_ref()) else {
            return Vec::new();
        };
        // Only a program's own words tell why it chose to fail.
        let chose_to_fail =
            matches!(run.end, End::Exited(1..=128)) && !(run.stdout.is_empty() && run.stderr.is_empty());
        let needs_output = diagnosis.kind().is_none_or(|kind| chose_to_fail && kind != "uncaught");
        [diagnosis.lines(), if needs_output { latest_output(run) } else { Vec::new() }].concat()
    }
}

impl Drill {
    pub fn play(self, service: &Service, runner: &Runner) -> Result<Finding> {
        let cases = match self.cases(service) {
            Ok(cases) => cases,
            Err(reason) => return Ok(Finding::new(Grade::Skipped, reason)),
        };
        let mut finding = match self.play_case(&cases[0], service, runner) {
            Err(error) if error.is::<NoNamespace>() => {
                return Ok(Finding::new(Grade::Skipped, error.to_string()));
            }
            finding => finding?,
        };
        if let (true, Ok(http @ Http { is_slow: true, .. })) = (finding.came_too_late, &service.http) {
            let http = Ok(Http { is_slow: false, ..http.clone() });
            return self.play(&Service { http, ..service.clone() }, runner);
        }
        for case in &cases[1..] {
            if finding.diagnosis.as_ref().and_then(Diagnosis::kind).is_none() {
                let next = self.play_case(case, service, runner)?;
                finding = if next.grade == Grade::Failed { next } else { finding };
            }
        }
        Ok(Finding { cases, ..finding })
    }

    fn play_case(self, case: &DrillCase, service: &Service, runner: &Runner) -> Result<Finding> {
        let (invocation, expect) = (case.invocation()?, case.definition()?.expect.unwrap_or_default());
        let invocation = Invocation { ignores_descendants: self == Self::Start, ..invocation };
        let spread = invocation.moments();
        let once = [(Moment::default(), Duration::ZERO)];
        let (mut passed, mut failure, mut failed_at) = (None, None, Vec::new());
        for &(moment, sleep) in if spread.is_empty() { &once[..] } else { &spread } {
            let outcome = runner.run(&invocation.at(moment))?;
            if expect.is_met_by(&outcome) {
                passed = Some(outcome);
                continue;
            }
            failed_at.push((moment, sleep));
            // Each further hang would cost the whole grace period.
            let hangs = outcome.end == End::TimedOut;
            failure.get_or_insert(outcome);
            if hangs {
                break;
            }
        }
        let Some(failure) = failure else {
            let run = passed.expect("a drill has at least one run");
            let (grade, summary) = self.success(service, &run, spread.len() + 1);
            let came_too_late = self == Self::Request && was_answered_before_the_signal(&run);
            return Ok(Finding { came_too_late, ..Finding::new(grade, summary) });
        };
        let mut summary = self.fault(service, case, &failure);
        if !spread.is_empty() {
            summary += &format!(", when signalled {} into its start", listed_sleeps(&failed_at));
        } else if self == Self::Start {
            summary += ", when signalled as its start first waited for something";
        }
        let diagnosis =
            Diagnosis::of(&failure, &invocation.at(failed_at[0].0), &service.order.name(), runner)?;
        Ok(Finding {
            failure: Some(failure),
            diagnosis: Some(diagnosis),
            ..Finding::new(Grade::Failed, summary)
        })
    }

    fn success(self, service: &Service, run: &Outcome, moments: usize) -> (Grade, String) {
        let ending = format!(
            "it {} after {} ms",
            run.end,
            run.record.after_first_signal().unwrap_or_default().as_millis()
        );
        let summary = match (self, &service.http, run.record.answers.first()) {
            (Self::Request, Ok(http), Some((_, answer))) => {
                let (request, status) = (http.request.line(), answer.status);
                if status == TURNED_AWAY && http.status != TURNED_AWAY {
                    format!("{request} was turned away with a whole {status}")
                } else {
                    format!("{request} got its whole answer, {status}")
                }
            }
            (Self::Start, ..) => format!(
                "it ended in order at {moments} moments of its first {} ms",
                service.start.as_millis()
            ),
            (Self::SecondSignal, ..) if run.record.signals.len() < 2 => {
                return (Grade::Skipped, "it had ended before a second signal could be sent".to_owned());
            }
            _ => ending,
        };
        (Grade::Passed, summary)
    }

    fn fault(self, service: &Service, case: &DrillCase, run: &Outcome) -> String {
        let request = service.http.as_ref().map(|http| http.request.line()).unwrap_or_default();
        match (&run.stuck, run.record.overdue) {
            (Some(Stuck { step: Step::Request(_) | Step::Response(_), reason: Some(reason), .. }), _) => {
                format!("for {request}, {reason}")
            }
            (_, Some(grace)) => {
                format!("it was still running {} s after {}", grace.as_secs_f64(), self.signal())
            }
            _ if run.record.signals.is_empty() => format!("it {} before the signal", run.end),
            _ if case.leaves_nothing && !run.left_running.is_empty() => {
                format!("it {}, and {}", run.end, left_running(run))
            }
            _ => format!("it {}", run.end),
        }
    }
}

fn was_answered_before_the_signal(run: &Outcome) -> bool {
    let first = run.record.answers.first().zip(run.record.signals.first());
    first.is_some_and(|((_, answer), (_, signalled))| answer.at < *signalled)
}
