//! The drills, and the steps of each.

use std::time::Duration;

use nix::sys::signal::Signal::{self, SIGINT, SIGTERM};

use super::case::{DrillCase, file_name};
use super::survey::{Http, REQUEST_NAME, Service};
use crate::cases::runner::{Recipient, Request, Response, Step};

const TERMINATE: Step = Step::Signal(SIGTERM, Recipient::Program);
/// Time for a service to act on a signal, and less than the shortest usual limit for draining.
const ACTING: Duration = Duration::from_millis(250);
const BETWEEN_SIGNALS: Duration = Duration::from_millis(50);
const FIRST_WAIT: Duration = Duration::from_millis(20);
pub const TURNED_AWAY: u16 = 503;

#[derive(Clone, Copy, PartialEq, Eq, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Drill {
    AtRest,
    CtrlC,
    Request,
    KeepAlive,
    Start,
    SecondSignal,
    Pid1,
}

impl Drill {
    pub fn title(self) -> &'static str {
        match self {
            Self::AtRest => "SIGTERM at rest",
            Self::CtrlC => "Ctrl-C, to the whole group",
            Self::Request => "A request in progress",
            Self::KeepAlive => "An idle keep-alive connection",
            Self::Start => "SIGTERM at several moments of the start",
            Self::SecondSignal => "A second signal while it drains",
            Self::Pid1 => "As PID 1",
        }
    }

    pub(super) fn signal(self) -> Signal {
        if self == Self::CtrlC { SIGINT } else { SIGTERM }
    }

    /// The names of its case files.
    pub fn file_names(self) -> Vec<String> {
        let stems = [self.into()].into_iter().chain((self == Self::Start).then_some("start-waiting"));
        stems.map(file_name).collect()
    }

    /// One for each file name. An error says why the drill does not apply.
    pub(super) fn cases(self, service: &Service) -> Result<Vec<DrillCase>, String> {
        let case = self.case(service)?;
        // Listeners run when start-up waits for something, which moments that are chosen by the clock may miss.
        let limit = Duration::from_secs(2 * service.start.as_secs() + 1);
        let waiting = (self == Self::Start).then(|| DrillCase {
            comment: "SIGTERM when its start first waits for something",
            steps: vec![Step::Idle(FIRST_WAIT, Some(limit)), TERMINATE],
            ..case.clone()
        });
        Ok([case].into_iter().chain(waiting).collect())
    }

    fn case(self, service: &Service) -> Result<DrillCase, String> {
        let http = service.http.as_ref().map_err(String::clone);
        let case = match self {
            Self::AtRest => {
                DrillCase { statuses: &[0, 143], leaves_nothing: true, ..service.case([TERMINATE]) }
            }
            Self::CtrlC => {
                let case = service.case([Step::Signal(SIGINT, Recipient::Group)]);
                DrillCase { statuses: &[0, 130], leaves_nothing: true, ..case }
            }
            Self::Request => {
                let http = http?;
                let mut statuses = vec![http.status];
                statuses.extend((!http.is_slow && http.status != TURNED_AWAY).then_some(TURNED_AWAY));
                let wait = (!http.is_slow).then_some(Step::Idle(ACTING.min(service.order.grace / 4), None));
                let steps = with_request(http, [TERMINATE].into_iter().chain(wait));
                service.case(steps.chain([response(statuses)]))
            }
            Self::KeepAlive => {
                let request = Request { keep_alive: true, ..http?.request.clone() };
                service.case([
                    Step::Request(request),
                    response(Vec::new()),
                    Step::Idle(BETWEEN_SIGNALS, None),
                    TERMINATE,
                ])
            }
            Self::Start => {
                let whole_milliseconds = Duration::from_millis(service.start.as_millis() as u64);
                let steps = vec![Step::SleepBetween(Duration::ZERO, whole_milliseconds), TERMINATE];
                DrillCase { steps, statuses: &[0, 143], ..service.case([]) }
            }
            Self::SecondSignal => {
                let again = Step::OptionalSignal(SIGTERM, Recipient::Program);
                let signals = [TERMINATE, Step::Idle(BETWEEN_SIGNALS, None), again];
                let case = match http {
                    Ok(http) => service.case(with_request(http, signals)),
                    Err(_) => service.case(signals),
                };
                DrillCase { leaves_nothing: true, ..case }
            }
            Self::Pid1 => DrillCase { pid1: true, ..service.case([TERMINATE]) },
        };
        Ok(DrillCase { comment: self.title(), ..case })
    }
}

/// `steps`, while a request is in progress. A quick one is kept so by holding back its last bytes.
fn with_request(http: &Http, steps: impl IntoIterator<Item = Step>) -> impl Iterator<Item = Step> {
    let request = Request { hold: !http.is_slow, ..http.request.clone() };
    let release = request.hold.then(|| Step::Release(REQUEST_NAME.to_owned()));
    [Step::Request(request)].into_iter().chain(steps).chain(release)
}

fn response(statuses: Vec<u16>) -> Step {
    Step::Response(Response { name: REQUEST_NAME.to_owned(), statuses, ..Response::default() })
}
