//! Structural edits: finding the files, and working out each one's splices as a job.

use hledit_core::{FileHash, SyntaxNotice, plan};
use hledit_syntax::{Language, Rewriter};

use crate::api::request::{AstEdit, MAX_TARGETS, not_empty, within};
use crate::call::Call;
use crate::diagnostic::{Error, ErrorKind, Notice};
use crate::files::walk::{self, Found, Walked};
use crate::syntax::{language, languages};
use crate::transaction::{Job, Place};

const MAX_OPS: usize = 1000;
const DEFAULT_MAX_FILES: usize = 1000;
const MAX_NOTES: usize = 20;

pub(super) fn jobs(call: &Call, edit: &AstEdit) -> Result<(Vec<Job>, Vec<Notice>), Error> {
    not_empty("ops", &edit.ops)?;
    not_empty("paths", &edit.paths)?;
    within(edit.ops.len(), MAX_OPS, "ops in one structural edit")?;
    within(edit.paths.len(), MAX_TARGETS, "paths in one structural edit")?;
    let mut rewriter = Rewriter::new(edit.ops.iter().map(|op| (&*op.pat, &*op.out)))?;
    let walk = call.walk(&edit.paths, &edit.globs, edit.hidden)?;
    let Walked { kept, mut skipped, notices: mut passed_over } = walk.run(language)?;
    within(
        kept.len(),
        edit.max_files.unwrap_or(DEFAULT_MAX_FILES).min(MAX_TARGETS),
        "source files under these paths; narrow them, or raise max_files (10000 at most)",
    )?;
    passed_over.extend(hidden_matches(call, edit, walk.hidden(&kept, language)));
    rewriter
        .prepare(&languages(&kept))
        .map_err(|error| Error::from(error).noting(passed_over.clone()))?;

    let is_searched =
        |found: &Found| Language::of(&found.path).is_some_and(|it| rewriter.handles(it));
    let in_other_files = |found: &Found| {
        Ok(if is_searched(found) { None } else { likely_matches(call, found, &rewriter) })
    };
    let mut left: Vec<_> =
        walk.run(in_other_files)?.kept.into_iter().map(|(_, places)| places).collect();

    let (mut jobs, mut notes, mut searched, mut matched) = (Vec::new(), Vec::new(), 0, false);
    for (found, language) in kept.into_iter().filter(|(_, language)| rewriter.handles(*language)) {
        let version = match call.load(&found) {
            Err(_) if !found.named => {
                skipped += 1;
                left.extend(likely_matches(call, &found, &rewriter));
                continue;
            }
            loaded => loaded.map_err(|kind| kind.at(&found.shown))?,
        };
        searched += 1;
        let mut notices = Vec::new();
        let rewritten = rewriter.rewrite(language, &version.text, &mut notices);
        let splices = rewritten.map_err(|error| ErrorKind::from(error).at(&found.shown))?;
        let shown = found.result_name().to_owned();
        matched |= splices.is_some();
        match splices.filter(|splices| !splices.as_slice().is_empty()) {
            Some(splices) => {
                let tag = Some(FileHash::Revision(version.revision()));
                let edit = plan::Edit::Splices(splices.as_slice().to_vec());
                let notices = notices.into_iter().map(plan::Notice::Syntax).collect();
                jobs.push(Job {
                    notices,
                    ..Job::new(Place { shown, path: found.path }, tag, edit)
                });
            }
            None => notes.extend(notices.into_iter().map(|notice| (shown.clone(), notice))),
        }
    }
    // A refusal has no room for whole notes, nor has a result for many.
    let unsaid = notes.split_off(if matched { notes.len().min(MAX_NOTES) } else { 0 });
    left.extend(unsaid.iter().filter_map(|(shown, notice)| match notice {
        SyntaxNotice::MatchesLeft { lines, .. } | SyntaxNotice::LongerMatch { lines } => {
            Notice::places(shown, lines)
        }
        _ => None,
    }));
    passed_over.extend(Notice::listing(Notice::LikelyMatches, left));
    if !matched {
        return Err(
            Error::from(ErrorKind::NoStructuralMatch { searched, skipped }).noting(passed_over)
        );
    }
    passed_over.extend((skipped > 0).then_some(Notice::Unsearched(skipped)));
    let notes = notes.into_iter().map(|(shown, notice)| Notice::OtherFile(shown, notice));
    Ok((jobs, notes.chain(passed_over).collect()))
}

/// Where a file that cannot be rewritten has the words of a pattern.
fn likely_matches(call: &Call, found: &Found, rewriter: &Rewriter) -> Option<String> {
    let lines = match call.load(found) {
        Ok(version) => rewriter.likely_matches(version.text.as_str()),
        Err(_) => {
            let is_binary = |bytes: &[u8]| bytes.contains(&0);
            let bytes =
                found.open().ok()?.read_unless(is_binary).ok().filter(|it| !is_binary(it))?;
            rewriter.likely_matches(&String::from_utf8_lossy(&bytes))
        }
    };
    Notice::places(found.result_name(), &lines)
}

/// Names those of the `hidden` files that the edit would not leave alone if it were let at them.
fn hidden_matches(call: &Call, edit: &AstEdit, hidden: Vec<(Found, Language)>) -> Vec<Notice> {
    // One op may not parse in these languages while another matches, so each is tried by itself.
    let languages = languages(&hidden);
    let rewriters = edit.ops.iter().filter_map(|op| {
        let mut rewriter = Rewriter::new([(&*op.pat, &*op.out)]).ok()?;
        rewriter.prepare(&languages).ok().map(|()| rewriter)
    });
    let rewriters = Vec::from_iter(rewriters);
    let matching = hidden.iter().filter(|(found, language)| {
        rewriters.iter().any(|rewriter| rewriter.handles(*language))
            && call.load(found).is_ok_and(|version| {
                let rewrite = |it: &Rewriter| it.rewrite(*language, &version.text, &mut Vec::new());
                rewriters.iter().any(|rewriter| !matches!(rewrite(rewriter), Ok(None)))
            })
    });
    walk::passed_over(matching.map(|(found, _)| found), Found::result_name).collect()
}
