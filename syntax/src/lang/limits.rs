//! How much may be parsed, and the reasons for which a text is not.

use std::time::{Duration, Instant};

/// YAML's scanner counts lines in an `i16`, and invents errors past that.
pub(crate) const MAX_YAML_LINES: usize = i16::MAX as usize;

/// The longest pattern or template that is parsed.
pub(crate) const MAX_PATTERN_BYTES: usize = 64 << 10;

/// Why a file has no tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's message describes it")]
pub enum Unparsed {
    #[error("the file is over {} MiB, too large to parse", .0 >> 20)]
    Large(usize),
    #[error("the file takes too long to parse")]
    Slow,
    #[error("the file is nested too deeply to parse")]
    Deep,
    #[error("the file has over {MAX_YAML_LINES} lines, too many to parse as YAML")]
    LongYaml,
    #[error("the parser failed")]
    Failed,
}

/// The size of each text, and the time for all of them, that one job may parse.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Budget {
    bytes: usize,
    deadline: Instant,
}

impl Budget {
    /// For the probe and repair, which nobody asked for.
    pub(crate) fn for_review() -> Self {
        Self::new(2 << 20, Duration::from_secs(5))
    }

    /// For blocks, symbols and rewrites.
    pub(crate) fn for_request() -> Self {
        Self::new(16 << 20, Duration::from_secs(20))
    }

    pub(crate) fn new(bytes: usize, time: Duration) -> Self {
        Self { bytes, deadline: Instant::now() + time }
    }

    /// This budget with at most `time`, if that is given.
    pub(crate) fn within(self, time: Option<Duration>) -> Self {
        time.map_or(self, |time| Self::new(self.bytes, time.min(self.time_left())))
    }

    pub(crate) fn check_size(self, bytes: usize) -> Result<(), Unparsed> {
        if bytes > self.bytes { Err(Unparsed::Large(self.bytes)) } else { Ok(()) }
    }

    pub(crate) fn time_left(self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }

    pub(crate) fn check_time(self) -> Result<(), Unparsed> {
        if Instant::now() >= self.deadline { Err(Unparsed::Slow) } else { Ok(()) }
    }
}
