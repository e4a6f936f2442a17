//! The results of a run, as text, JSON and JUnit XML.

use std::fmt;

use serde::Serialize;
use serde_json::json;

use crate::suite::Level;

/// The results of a run. It displays as each failure, and then `N passed, N failed`.
#[derive(Debug)]
pub struct Report {
    pub(crate) outcomes: Vec<Outcome>,
    /// Known failures that name no case.
    pub(crate) strays: Vec<String>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Outcome {
    pub name: String,
    pub rule: String,
    pub level: Level,
    pub line: usize,
    pub status: Status,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<String>,
    pub seconds: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Status {
    Passed,
    Failed,
    KnownFailure,
    NowPasses,
    Skipped,
}

impl Report {
    /// Whether some case was chosen, and none failed but the known failures.
    pub fn is_success(&self) -> bool {
        !self.outcomes.is_empty() && self.count(Status::Failed) == 0
    }

    /// The totals, and the status of every case.
    pub fn to_json(&self) -> String {
        let report = json!({
            "passed": self.passed(),
            "failed": self.count(Status::Failed),
            "known_failures": self.count(Status::KnownFailure),
            "skipped": self.count(Status::Skipped),
            "cases": self.outcomes,
        });
        format!("{report:#}\n")
    }

    /// JUnit XML, in which a known failure counts as skipped.
    pub fn to_junit(&self) -> String {
        let cases: String = self.outcomes.iter().map(Outcome::to_junit).collect();
        format!(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n\
             <testsuite name=\"hledit-conformance\" tests=\"{}\" failures=\"{}\" errors=\"0\" skipped=\"{}\">\n\
             {cases}</testsuite>\n</testsuites>\n",
            self.outcomes.len(),
            self.count(Status::Failed),
            self.count(Status::KnownFailure) + self.count(Status::Skipped),
        )
    }

    fn count(&self, status: Status) -> usize {
        self.outcomes.iter().filter(|outcome| outcome.status == status).count()
    }

    fn passed(&self) -> usize {
        self.count(Status::Passed) + self.count(Status::NowPasses)
    }
}

impl Outcome {
    fn to_junit(&self) -> String {
        let Self { name, rule, line, seconds, .. } = self;
        let body = match (self.status, &self.failure) {
            (Status::Failed, Some(failure)) => {
                format!("<failure message=\"SPEC.md:{line}\">{}</failure>", xml_text(failure))
            }
            (Status::KnownFailure, _) => "<skipped message=\"known failure\"/>".into(),
            (Status::Skipped, _) => "<skipped message=\"needs Unix\"/>".into(),
            _ => String::new(),
        };
        format!(
            "<testcase classname=\"{rule}\" name=\"{name}\" time=\"{seconds:.3}\">{body}</testcase>\n"
        )
    }
}

/// XML has no way to write most control characters, even escaped.
fn xml_text(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace(
        |c: char| c.is_control() && c != '\n' || matches!(c, '\u{FFFE}' | '\u{FFFF}'),
        "\u{FFFD}",
    )
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Outcome { name, rule, line, status, failure, .. } in &self.outcomes {
            match (status, failure) {
                (Status::Failed, Some(failure)) => {
                    writeln!(out, "FAILED {name} (rule {rule}, SPEC.md:{line})")?;
                    writeln!(out, "    {}\n", failure.replace('\n', "\n    "))?;
                }
                (Status::NowPasses, _) => writeln!(out, "known failure now passes: {name}")?,
                _ => {}
            }
        }
        for name in &self.strays {
            writeln!(out, "known failure names no case: {name}")?;
        }
        if self.outcomes.is_empty() {
            writeln!(out, "no case was chosen")?;
        }
        for (status, label) in [
            (Status::KnownFailure, "known failures"),
            (Status::Skipped, "skipped on this platform"),
        ] {
            if let count @ 1.. = self.count(status) {
                writeln!(out, "{label}: {count}")?;
            }
        }
        write!(out, "{} passed, {} failed", self.passed(), self.count(Status::Failed))
    }
}
