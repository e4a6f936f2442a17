//! Asks which names a call broke, and hands that check the other files that the call may reach.

use std::path::Path;
use std::time::{Duration, Instant};

use hledit_core::{NameFault, SyntaxNotice, plan};
use hledit_syntax::{ChangedFile, Hits, Project, broken_names};

use super::changes::Changes;
use super::report::Report;
use crate::call::Call;
use crate::diagnostic::notice::Notice;
use crate::disk::Source;
use crate::files::version::Version;
use crate::files::walk::Found;

/// How long the tree is searched for words.
const SEARCH_TIME: Duration = Duration::from_secs(1);

/// Adds to `reports` a warning of each thing that `changes` broke. No file should be locked.
pub(super) fn warn(call: &Call, changes: &Changes, reports: &mut [Report]) {
    let (indexes, list): (Vec<_>, Vec<_>) = (changes.iter())
        .map(|(path, changed)| {
            let [old, new] = [&changed.old, &changed.new].map(|it| it.as_ref().map(|it| &it.text));
            let (origin, names) = (changed.origin.as_deref(), changed.names.as_ref());
            (changed.report, ChangedFile { path, old, new, origin, names })
        })
        .unzip();
    let notices = if changes.is_complete() {
        let found = broken_names(&list, &Reachable(call)).into_iter();
        found.map(|(change, notice)| (indexes[change], notice)).collect()
    } else {
        let fault = NameFault::SearchCutShort;
        vec![(reports.len() - 1, SyntaxNotice::Names { fault, places: Vec::new(), total: 0 })]
    };
    for (report, notice) in notices {
        reports[report].notices.push(Notice::Plan(plan::Notice::Syntax(notice)));
    }
}

struct Reachable<'a>(&'a Call<'a>);

impl Project for Reachable<'_> {
    fn root(&self) -> &Path {
        self.0.tree()
    }

    fn shown(&self, path: &Path) -> String {
        self.0.scope.shown_name(path)
    }

    /// A protected file is listed, so that what it may define is left in doubt. It is never read,
    /// and so never named.
    fn list(&self, folder: &Path) -> Option<Vec<String>> {
        use std::io::ErrorKind::{NotADirectory, NotFound};

        match std::fs::read_dir(self.0.scope.resolve_folder(folder.to_str()?).ok()?) {
            Ok(all) => all.map(|it| Some(it.ok()?.file_name().to_string_lossy().into())).collect(),
            Err(error) => matches!(error.kind(), NotFound | NotADirectory).then(Vec::new),
        }
    }

    fn read(&self, path: &Path) -> Option<String> {
        let path = self.0.scope.resolve(path.to_str()?).ok()?;
        let bytes = Source::open(&path).ok()?.read().ok()?;
        Some(Version::decode_lossily(bytes, &self.0.format(&path)).ok()?.text.body().to_owned())
    }

    fn search(
        &self,
        is_source: &(dyn Fn(&Path) -> bool + Sync),
        is_hit: &(dyn Fn(&Path, &[u8]) -> bool + Sync),
    ) -> Hits {
        let visit = |found: &Found| {
            let bytes = is_source(&found.path).then(|| found.bytes()).flatten();
            Ok(bytes.filter(|bytes| is_hit(&found.path, bytes)).map(drop))
        };
        let deadline = Instant::now() + SEARCH_TIME;
        let tree = [self.root().to_string_lossy().into()];
        let walked =
            self.0.walk(&tree, &[], false).and_then(|walk| walk.until(deadline).run(visit));
        let is_cut_short = walked.is_err() || Instant::now() >= deadline;
        let kept = walked.into_iter().flat_map(|walked| walked.kept);
        Hits { paths: kept.map(|(found, ())| found.path).collect(), is_cut_short }
    }
}
