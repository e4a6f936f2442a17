//! What is wrong with an edit's result, and repair on a parser's evidence.

use std::path::Path;
use std::sync::Arc;

use hledit_core::{LineNumber, Repair, Review, Rewrite, Splices, SyntaxNotice};

use crate::check::blame::Edit;
use crate::check::duplicates::duplicate_keys;
use crate::check::names::Readings;
use crate::check::repair::candidates;
use crate::check::verdict::{Judge, Verdict};
use crate::check::{conflicts, makefile};
use crate::lang::limits::{Budget, Unparsed};

/// With more candidates than this, none is tried: a repair must be shown to be the only one.
const MAX_CANDIDATES: usize = 32;

enum Finding<'t> {
    Nothing,
    /// The text is valid, and has these faults all the same.
    Doubts(Vec<SyntaxNotice>),
    Repaired(Splices<'t>, SyntaxNotice),
    Broken(SyntaxNotice),
}

/// The edit to make, which is `splices` unless they were repaired, and what was found.
/// The names in a valid new text go to `readings`.
pub(crate) fn review<'t>(
    path: &Path,
    splices: Splices<'t>,
    repair: Repair,
    readings: Option<&Readings>,
) -> Review<'t> {
    let rewrite = splices.apply();
    let finding = match Judge::of(path, splices.text()).filter(|_| !rewrite.hunks().is_empty()) {
        Some(judge) => examine((path, judge), (&splices, &rewrite), repair, readings),
        None => Ok(Finding::Nothing),
    };
    let (splices, rewrite, mut notices) = match finding {
        Ok(Finding::Nothing) => (splices, rewrite, Vec::new()),
        Ok(Finding::Doubts(notices)) => (splices, rewrite, notices),
        Ok(Finding::Repaired(repaired, notice)) => {
            let rewrite = repaired.apply();
            (repaired, rewrite, vec![notice])
        }
        Ok(Finding::Broken(notice)) => (splices, rewrite, vec![notice]),
        Err(reason) => {
            (splices, rewrite, vec![SyntaxNotice::Unchecked { reason: reason.to_string() }])
        }
    };
    let marker = conflicts::left_alone(&rewrite)
        .map(|line| SyntaxNotice::ConflictMarker { line: LineNumber::of(line) });
    let recipe = makefile::is_makefile(path).then(|| makefile::spaced_recipe(&rewrite)).flatten();
    let recipe = recipe.map(|line| SyntaxNotice::RecipeSpaces { line: LineNumber::of(line) });
    notices.extend(marker.into_iter().chain(recipe));
    Review { splices, notices }
}

/// Whether [`review`] would parse, and has no repair to try.
pub(crate) fn can_wait(path: &Path, splices: &Splices, repair: Repair) -> bool {
    Budget::for_review().check_size(splices.text().as_str().len()).is_ok()
        && Judge::of(path, splices.text()).is_some()
        && (repair == Repair::Never || candidates(splices).next().is_none())
}

/// The text that `rewrite` makes, without a BOM.
fn new_body(rewrite: &Rewrite) -> String {
    let mut text = rewrite.to_text();
    if text.starts_with('\u{feff}') {
        text.remove(0);
    }
    text
}

/// The old text is read only if the new one is invalid.
fn examine<'t>(
    (path, judge): (&Path, Judge),
    (splices, rewrite): (&Splices<'t>, &Rewrite),
    repair: Repair,
    readings: Option<&Readings>,
) -> Result<Finding<'t>, Unparsed> {
    let (budget, old) = (Budget::for_review(), splices.text().body());
    budget.check_size(rewrite.new_len().max(splices.text().as_str().len()))?;
    let new = Arc::new(new_body(rewrite));
    let verdict = match readings {
        Some(readings) => readings.judge((path, judge), (rewrite, &new), budget)?,
        None => judge.verdict(&new, budget)?,
    };
    let edit = Edit { old, new: &new, hunks: rewrite.hunks() };
    let fault = match verdict {
        Verdict::Invalid(fault) => fault,
        Verdict::Valid => return Ok(Finding::Doubts(duplicate_keys(edit, judge, budget)?)),
        Verdict::Balanced | Verdict::Foreign => return Ok(Finding::Nothing),
    };
    let fault = match judge.verdict(old, budget)? {
        Verdict::Invalid(old_fault) => {
            if let Some(looser) = judge.looser()
                && matches!(looser.verdict(old, budget)?, Verdict::Valid)
            {
                return examine((path, looser), (splices, rewrite), repair, readings);
            }
            edit.further_fault((old_fault, fault), judge, budget)?
        }
        Verdict::Valid | Verdict::Balanced if repair == Repair::Allowed && !fault.parses => {
            match only_repair(judge, splices, budget) {
                Some(repaired) => return Ok(repaired),
                None => Some(fault),
            }
        }
        _ => Some(fault),
    };
    Ok(fault.map_or(Finding::Nothing, |fault| Finding::Broken(edit.notice(fault, judge))))
}

/// The repaired edit, if one text among the candidates' is certainly valid and the others are
/// certainly invalid.
fn only_repair<'t>(judge: Judge, splices: &Splices<'t>, budget: Budget) -> Option<Finding<'t>> {
    // In a shell script indentation counts only in a here-document, whose lines are text.
    let is_shell = matches!(judge, Judge::Shell(_));
    let candidates = candidates(splices).filter(|it| !(is_shell && it.is_shift()));
    let candidates: Vec<_> = candidates.take(MAX_CANDIDATES + 1).collect();
    if candidates.len() > MAX_CANDIDATES {
        return None;
    }
    let mut proven = None;
    for candidate in candidates {
        let repaired = candidate.applied_to(splices);
        let text = new_body(&repaired.apply());
        budget.check_size(text.len()).ok()?;
        let verdict = judge.verdict(&text, budget).ok()?;
        if matches!(verdict, Verdict::Invalid(_)) {
            continue;
        }
        let (first, ..) = proven.get_or_insert_with(|| (text.clone(), repaired, candidate));
        if *first != text || !judge.vouches_for(&text, &verdict, budget) {
            return None;
        }
    }
    proven.map(|(_, repaired, candidate)| Finding::Repaired(repaired, candidate.notice(splices)))
}
