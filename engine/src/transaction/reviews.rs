//! Judging the syntax of an edit while it is written and synced.
//!
//! A review holds up the planner only if it may repair the rows. Any other adds nothing but
//! notices, so it runs on a second thread and is collected after the commit.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread;

use hledit_core::plan;
use hledit_core::{
    Repair, Review, SharedGap, Splice, Splices, Structure, Syntax, SyntaxNotice, SyntaxRefusal,
    Text,
};

use crate::diagnostic::notice::Notice;
use crate::syntax::{Readings, reviewing};
use crate::transaction::report::Report;

/// The reviews that one plan has put off.
#[derive(Clone, Default)]
pub(super) struct Reviews {
    reviewer: Rc<RefCell<Option<Reviewer>>>,
    /// The names that any review of the plan has read.
    pub readings: Readings,
}

/// The two ends of the thread, which is started for the first review.
struct Reviewer {
    edits: Sender<(PathBuf, Text, Vec<Splice>)>,
    findings: Receiver<Vec<SyntaxNotice>>,
    /// The file of each edit that was sent. The findings come in the same order.
    paths: Vec<PathBuf>,
}

impl Reviewer {
    fn start(readings: Readings) -> Option<Self> {
        let (edits, queue) = channel::<(PathBuf, Text, Vec<Splice>)>();
        let (found, findings) = channel();
        let work = move || {
            for (path, text, list) in queue {
                let splices = Splices::new(&text, list, SharedGap::InOrder)
                    .expect("they were splices of this text");
                let notices = reviewing(&path, &readings).review(splices, Repair::Never).notices;
                if found.send(notices).is_err() {
                    break;
                }
            }
        };
        thread::Builder::new().spawn(work).ok().map(|_| Self { edits, findings, paths: Vec::new() })
    }
}

impl Reviews {
    /// The language of the file at `path`, with its reviews put off where they can be.
    pub fn syntax_of(&self, path: &Path) -> Box<dyn Syntax> {
        Box::new(Deferring {
            syntax: reviewing(path, &self.readings),
            path: path.into(),
            reviews: self.clone(),
        })
    }

    /// Waits for the reviews, and adds what each found to the last report for its file.
    pub fn finish(&self, reports: &mut [Report]) {
        let Some(Reviewer { findings, paths, .. }) = self.reviewer.take() else { return };
        let failed = |_| vec![SyntaxNotice::Unchecked { reason: "the parser failed".to_owned() }];
        let next = |path| (path, findings.recv().unwrap_or_else(failed));
        let mut findings: HashMap<_, _> = paths.into_iter().map(next).collect();
        for report in reports.iter_mut().rev() {
            let notices = findings.remove(&report.path).into_iter().flatten();
            report.notices.extend(notices.map(plan::Notice::Syntax).map(Notice::Plan));
        }
    }

    /// Whether the thread took the review.
    fn put_off(&self, path: &Path, splices: &Splices) -> bool {
        let mut reviewer = self.reviewer.borrow_mut();
        *reviewer = reviewer.take().or_else(|| Reviewer::start(self.readings.clone()));
        let edit = (path.into(), splices.text().clone(), splices.as_slice().to_vec());
        let taker = reviewer.as_mut().filter(|reviewer| reviewer.edits.send(edit).is_ok());
        taker.map(|reviewer| reviewer.paths.push(path.into())).is_some()
    }
}

struct Deferring {
    syntax: Box<dyn Syntax>,
    path: PathBuf,
    reviews: Reviews,
}

impl Syntax for Deferring {
    fn parse<'t>(&self, text: &'t Text) -> Result<Box<dyn Structure + 't>, SyntaxRefusal> {
        self.syntax.parse(text)
    }

    fn review<'t>(&self, splices: Splices<'t>, repair: Repair) -> Review<'t> {
        if self.syntax.review_can_wait(&splices, repair)
            && self.reviews.put_off(&self.path, &splices)
        {
            return Review { splices, notices: Vec::new() };
        }
        self.syntax.review(splices, repair)
    }
}
