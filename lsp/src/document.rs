//! One text that a server has been shown, and what it has said of it so far.

use std::collections::BTreeMap;
use std::time::Instant;

use crate::diagnostics::{Diagnostic, notes};
use crate::fault::Fault;
use crate::notes::{Edited, LspNotes};
use crate::settings::Server;
use crate::status::{Health, Identifier, Status};
use crate::workspace::uri;

/// The outcome for one file, from a server that is still usable.
pub(super) type Answer = Result<LspNotes, Fault>;

/// One response to a pull, or one push.
pub(super) type Report = Result<Vec<Diagnostic>, Fault>;

pub(super) enum Pull {
    Due(Instant),
    Sent(u64),
    Answered(Report),
}

pub(super) struct Document<'a> {
    pub(super) file: &'a Edited<'a>,
    pub(super) uri: String,
    pub(super) language: String,
    pub(super) version: u64,
    pub(super) pulls: BTreeMap<Identifier, Pull>,
    /// The latest push, which replaces all before it.
    pub(super) pushed: Option<Report>,
}

impl<'a> Document<'a> {
    pub(super) fn new(file: &'a Edited<'a>, server: &Server, version: u64) -> Self {
        let (uri, language) = (uri(file.path), server.language_of(file.path));
        Self { file, uri, language, version, pulls: BTreeMap::new(), pushed: None }
    }

    /// Has one pull for each source that the server now offers. Sources come and go at any time.
    pub(super) fn follow_sources(&mut self, status: &Status) {
        let sources = status.sources_for(&self.language);
        self.pulls.retain(|identifier, _| sources.contains(identifier));
        for identifier in sources {
            self.pulls.entry(identifier.clone()).or_insert_with(|| Pull::Due(Instant::now()));
        }
    }

    /// Whether every pull is answered or, if there is none to make, a push has come.
    pub(super) fn is_answered(&self) -> bool {
        self.pulls.values().all(|pull| matches!(pull, Pull::Answered(_)))
            && (self.pushed.is_some() || !self.pulls.is_empty())
    }

    /// All that was pulled and pushed. One source that failed leaves the file unchecked.
    pub(super) fn reported(&self, status: &Status) -> Result<Vec<&Diagnostic>, Fault> {
        if status.loading || !self.is_answered() {
            return Err(Fault::Slow);
        }
        let pulled = self.pulls.values().filter_map(|pull| match pull {
            Pull::Answered(report) => Some(report),
            _ => None,
        });
        let mut all = Vec::new();
        for report in pulled.chain(&self.pushed) {
            all.extend(report.as_ref().map_err(|fault| match (fault, &status.complaint) {
                // Without Go, gopls refuses with "no views", and has given the cause before.
                (Fault::Refused(why), Some(cause)) => {
                    Fault::Refused(format!("{why}, after {cause:?}"))
                }
                _ => fault.clone(),
            })?);
        }
        Ok(all)
    }

    /// The notes, without what the server said `earlier` of the old text.
    pub(super) fn answer(
        &self,
        earlier: &[&Diagnostic],
        status: &Status,
        server: &Server,
    ) -> Answer {
        let doubt = match &status.health {
            Health::Doubtful(why) => Some(why.as_str()),
            _ => None,
        };
        notes((self.reported(status)?, earlier), doubt, self.file, server)
    }
}
