//! `procstate drill`: stops a service in the ways that real life does, and says which of them it survives.

mod report;
mod save;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use strum::VariantArray;

use crate::cases::drill::{Drill, Grade, Order, Service};
use crate::cases::runner::{Request, Runner, TimeLimit, header, seconds};
use crate::cli::junit::{self, Suite};
use crate::support::status::Status;
use crate::support::terminal::{self, safe};
use report::Report;
use save::Destination;

const NAME: &str = "procstate drill";
const AFTER_HELP: &str = "\
The command may be in any language. It starts about 20 times, one run after another, with your variables.

Exits 0 when no drill fails, 1 when one does, and 2 if the command does not start.

Examples:
  procstate drill node server.js
  procstate drill --grace 30 --request 'GET /checkout' npm start
  procstate drill --save drills python3 app.py";

/// Stop a service in the ways that real life does, and say which of them it survives
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// How long it may take to end after a signal
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = grace, allow_negative_numbers = true)]
    grace: Duration,
    /// The request to have in progress; a slow one tells the most [default: GET /]
    #[arg(long, value_name = "METHOD PATH", value_parser = Request::from_line)]
    request: Option<Request>,
    /// A header of that request
    #[arg(long = "header", value_name = "NAME: VALUE", value_parser = header_line, requires = "request")]
    headers: Vec<(String, String)>,
    /// The body of that request
    #[arg(long, value_name = "TEXT", requires = "request")]
    body: Option<String>,
    /// The port to wait for and use, if the service opens it late or has several
    #[arg(long, value_parser = clap::value_parser!(u16).range(1..))]
    port: Option<u16>,
    /// Write the drills into this folder as case files, for `procstate check`
    #[arg(long, value_name = "FOLDER")]
    save: Option<PathBuf>,
    /// Print the results as JSON
    #[arg(long)]
    json: bool,
    /// Also write the results to FILE as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// The command that starts the service, and its arguments
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<String>,
}

fn grace(text: &str) -> Result<Duration, &'static str> {
    let usual = Duration::from_millis(1)..=Duration::from_secs(3600);
    seconds(text)
        .ok()
        .filter(|grace| usual.contains(grace))
        .ok_or("expected a number of seconds above 0 and at most 3600")
}

fn header_line(line: &str) -> Result<(String, String)> {
    let (name, value) =
        line.split_once(':').ok_or_else(|| anyhow!("expected a name, a colon and a value"))?;
    header(name, value.trim()).map_err(|fault| anyhow!(fault))
}

pub fn main(args: Args) -> Result<Status> {
    let destination = args.save.as_deref().map(Destination::check).transpose()?;
    let junit_file = args.junit.as_deref().map(junit::create).transpose()?;
    let request =
        args.request.map(|request| Request { headers: merged(args.headers), body: args.body, ..request });
    let order = Order { command: args.command, grace: args.grace, request, port: args.port };
    let runner = Runner::without_set_up(TimeLimit { timeout: args.grace })?;

    let progress = terminal::progress("drilling", Drill::VARIANTS.len());
    progress.set_message("Starting it undisturbed");
    let service = Service::survey(order, &runner)?;
    let say = |text: &dyn std::fmt::Display| {
        if !args.json {
            progress.suspend(|| anstream::println!("{text}"));
        }
    };
    say(&report::heading(&service));
    let mut reports = Vec::new();
    for &drill in Drill::VARIANTS {
        progress.set_message(drill.title());
        let started = Instant::now();
        let report = Report { drill, finding: drill.play(&service, &runner)?, time: started.elapsed() };
        say(&report.text(&reports));
        reports.push(report);
        progress.inc(1);
    }
    progress.finish_and_clear();
    say(&format_args!("\n{}", report::summary(&reports)));

    if let Some(file) = junit_file {
        let cases = reports.iter().map(Report::test_case).collect();
        junit::write(
            file,
            NAME,
            &[Suite { name: safe(service.order.name()), class: "drill".to_owned(), cases }],
        )?;
    }
    let saved = destination.map(|destination| destination.save(&reports)).transpose()?;
    if let Some(saved) = &saved {
        say(&format_args!(
            "Saved {} case files. To run them:\n  {}",
            saved.files.len(),
            safe(&saved.command)
        ));
    }
    if args.json {
        terminal::print_json(&report::document(&service, &reports, saved))?;
    }
    let any_failed = reports.iter().any(|report| report.finding.grade == Grade::Failed);
    Ok(if any_failed { Status::Diverged } else { Status::Success })
}

/// A case file has each header's name once.
fn merged(headers: Vec<(String, String)>) -> Vec<(String, String)> {
    let mut merged: Vec<(String, String)> = Vec::new();
    for (name, value) in headers {
        let separator = if name.eq_ignore_ascii_case("Cookie") { "; " } else { ", " };
        match merged.iter_mut().find(|(known, _)| *known == name) {
            Some((_, values)) => values.extend([separator, &value]),
            None => merged.push((name, value)),
        }
    }
    merged
}
