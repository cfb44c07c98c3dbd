//! Which status each way of ending gives, from the exit code that listeners left.

/// An uncaught exception or unhandled rejection.
pub(crate) const UNCAUGHT: i32 = 1;
/// An `uncaughtException` listener threw.
pub(crate) const HANDLER_FAILED: i32 = 7;
/// The loop ran dry while the main module still awaited something.
pub(crate) const UNSETTLED_MAIN: i32 = 13;

/// How the exit sequence began.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Ending {
    /// `exit` was called.
    Requested,
    /// The loop ran dry, and exit listeners were given this code.
    Natural { announced: i32 },
    /// Nothing handled a throw.
    Crash,
}

impl Ending {
    /// The status, given the code as it stands after the exit listeners.
    pub(crate) fn status(self, code: Option<i32>) -> i32 {
        code.unwrap_or(match self {
            Self::Requested => 0,
            Self::Natural { announced } => announced,
            Self::Crash => UNCAUGHT,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_set_code_wins_and_an_unset_one_depends_on_the_ending() {
        let endings = [Ending::Requested, Ending::Natural { announced: 2 }, Ending::Crash];
        assert_eq!(endings.map(|ending| ending.status(Some(0))), [0, 0, 0]);
        assert_eq!(endings.map(|ending| ending.status(None)), [0, 2, 1]);
    }
}
