//! What a change broke in the file itself.

use hledit_core::{LineNumber, NameFault, NamePlace, SyntaxNotice, count_breaks, excerpt};
use rustc_hash::{FxHashMap, FxHashSet};

use super::facts::{Fact, Name, Names, Need, Role, Use};
use super::files::{ChangedFile, Files, When};
use super::imports::{Reach, Resolver};
use super::package::{self, Import};
use super::reader::Dialect;
use super::script::is_global;
use super::versions::Versions;
use super::words::Words;

/// One notice lists at most this many names.
const MAX_NAMES: usize = 10;

pub(super) fn faults(
    change: &ChangedFile,
    versions: &Versions,
    files: &Files,
) -> impl Iterator<Item = SyntaxNotice> {
    let Versions { dialect, new, new_text, .. } = versions;
    let found = match dialect {
        Dialect::Python | Dialect::Script => {
            vec![(NameFault::Undefined, undefined(change, versions, files))]
        }
        Dialect::Go if new.package().is_none() || package::is_left_out(change.path, new_text) => {
            Vec::new()
        }
        Dialect::Go => vec![
            (NameFault::Undefined, undefined_in_package(change, versions, files)),
            (NameFault::UnusedImport, unused_imports(versions)),
            (NameFault::UnusedVariable, unused_variables(versions)),
        ],
        Dialect::Rust => Vec::new(),
    };
    found.into_iter().filter_map(|(fault, facts)| notice(fault, facts, new_text))
}

pub(super) fn line_of(text: &str, at: usize) -> LineNumber {
    LineNumber::of(count_breaks(&text.as_bytes()[..at.min(text.len())]))
}

/// Lists each name with its first line.
fn notice(fault: NameFault, mut facts: Vec<&Fact>, text: &str) -> Option<SyntaxNotice> {
    let mut seen = FxHashSet::default();
    facts.sort_by_key(|fact| fact.at);
    facts.retain(|fact| seen.insert(&fact.name));
    let places = facts.iter().take(MAX_NAMES).map(|fact| NamePlace {
        name: excerpt(&fact.name),
        path: None,
        line: line_of(text, fact.at),
    });
    let total = facts.len();
    (total > 0).then(|| SyntaxNotice::Names { fault, places: places.collect(), total })
}

/// The uses that the new text does not bind, of names that the old one bound or did not need.
fn newly_unbound<'v>(versions: &'v Versions) -> Vec<(&'v Fact, &'v Use)> {
    let mut unbound = versions.new.unbound();
    unbound.retain(|(_, used)| used.need != Need::Unknown);
    if unbound.is_empty() || versions.new.has(&Role::AnyBinding) {
        return Vec::new();
    }
    let Some(old) = &versions.old else {
        let mut is_new = FxHashMap::default();
        unbound.retain(|(fact, used)| {
            let is_absent = || !Words::new([&fact.name]).occur_in(versions.old_text.as_bytes());
            used.need == Need::Certain && *is_new.entry(&fact.name).or_insert_with(is_absent)
        });
        return unbound;
    };
    let before = if old.has(&Role::AnyBinding) { Vec::new() } else { old.unbound() };
    let before = before.into_iter().filter(|(_, used)| used.need != Need::Unknown);
    let before = FxHashSet::from_iter(before.map(|(fact, _)| &fact.name));
    let mut declared = old.bound();
    declared.extend(old.with(&Role::Local).map(|fact| fact.name.as_str()));
    unbound.retain(|(fact, used)| {
        let is_needed = used.need != Need::IfOnceBound || declared.contains(fact.name.as_str());
        is_needed && !before.contains(&fact.name)
    });
    unbound
}

fn undefined<'v>(change: &ChangedFile, versions: &'v Versions, files: &Files) -> Vec<&'v Fact> {
    let after = files.at(When::After);
    let may_be_bound = |fact: &Fact, used: &Use| match (versions.dialect, used.need) {
        (Dialect::Script, _) => {
            is_global(&fact.name)
                || moved_between_scripts(fact, versions, files)
                || may_be_made_global(&fact.name, change, files)
        }
        (_, Need::Listed) if versions.new.has(&Role::AnyExport) => true,
        (_, Need::Listed) if change.path.file_stem().is_some_and(|stem| stem == "__init__") => {
            let submodule =
                Resolver::new(after, &[]).follow(change.path, &format!(".{}", fact.name), &[]);
            !matches!(submodule, Reach::Missing(_))
        }
        _ => false,
    };
    let unbound = newly_unbound(versions).into_iter();
    unbound.filter(|(fact, used)| !may_be_bound(fact, used)).map(|(fact, _)| fact).collect()
}

/// Whether the file is a script that is no module, and the call changed another such that binds
/// the name. Those share their top levels.
fn moved_between_scripts(used: &Fact, versions: &Versions, files: &Files) -> bool {
    let is_module = |names: &Names| {
        names.facts.iter().any(|fact| matches!(fact.role, Role::Import(_) | Role::Export))
    };
    let scripts = files.changes().filter(|it| Dialect::of(it.path) == Some(Dialect::Script));
    let others =
        scripts.filter(|it| it.new.is_some_and(|it| !std::ptr::eq(it.body(), versions.new_text)));
    let mut others = others.filter_map(|other| files.at(When::After).names(other.path));
    !is_module(&versions.new)
        && others.any(|it| !is_module(&it) && it.bound().contains(&*used.name))
}

/// Whether the call changed another file that mentions `name` and declares globals.
fn may_be_made_global(name: &Name, change: &ChangedFile, files: &Files) -> bool {
    let mut others = files.declaring_globals().iter().filter(|(path, _)| *path != change.path);
    others.any(|(_, text)| Words::new([name]).occur_in(text.as_bytes()))
}

/// The names in a Go text that stand before a dot, and that it does not declare.
fn qualifiers(names: &Names) -> FxHashSet<&str> {
    let selections = names.unbound().into_iter().filter(|(_, used)| used.member.is_some());
    selections.map(|(fact, _)| fact.name.as_str()).collect()
}

fn undefined_in_package<'v>(
    change: &ChangedFile,
    versions: &'v Versions,
    files: &Files,
) -> Vec<&'v Fact> {
    let Versions { old, new, .. } = versions;
    let (Some(folder), Some(package)) = (change.path.parent(), new.package()) else {
        return Vec::new();
    };
    let imported = |names| FxHashSet::from_iter(package::imports(names).map(|import| import.name));
    let (now, before) = (imported(new), old.as_ref().map(imported).unwrap_or_default());
    let mut unbound = newly_unbound(versions);
    if !before.is_subset(&now) && !new.has(&Role::AnyBinding) {
        let selections = new.unbound().into_iter().filter(|(_, used)| used.member.is_some());
        unbound.extend(selections.filter(|(fact, _)| before.contains(fact.name.as_str())));
    }
    unbound.retain(|(fact, _)| !now.contains(fact.name.as_str()));
    if unbound.is_empty() {
        return Vec::new();
    }

    // An import that is not used by its usual name may have any other. It cannot have the name
    // of one that stood beside it.
    let used = qualifiers(new);
    let nameless = package::imports(new).filter(|it| !it.is_certain && !used.contains(it.name));
    let nameless = Vec::from_iter(nameless.map(|import| import.name));
    let may_be_import =
        |name: &str| nameless.iter().any(|other| !before.contains(name) || !before.contains(other));
    let (after, mut lacking) = (files.at(When::After), FxHashMap::default());
    unbound.retain(|(fact, used)| {
        let lacks = || package::lacks(after, (folder, package), &fact.name, change.path);
        !(used.member.is_some() && may_be_import(&fact.name))
            && *lacking.entry(&fact.name).or_insert_with(lacks)
    });
    unbound.into_iter().map(|(fact, _)| fact).collect()
}

fn unused_imports<'v>(versions: &'v Versions) -> Vec<&'v Fact> {
    let Versions { old: Some(old), new, .. } = versions else { return Vec::new() };
    let used = qualifiers(new);
    let is_unused = |import: &Import| import.fact.name != "C" && !used.contains(import.name);
    let mut unused = Vec::from_iter(package::imports(new).filter(is_unused));
    if unused.is_empty() {
        return Vec::new();
    }
    let imported = FxHashSet::from_iter(package::imports(new).map(|import| import.name));
    let (was_used, is_all_explained) = (qualifiers(old), used.is_subset(&imported));
    unused.retain(|import| {
        let is_same = |it: Import| it.fact.name == import.fact.name && it.name == import.name;
        match package::imports(old).any(is_same) {
            true => was_used.contains(import.name),
            false => import.is_certain || is_all_explained,
        }
    });
    unused.into_iter().map(|import| import.fact).collect()
}

fn unused_variables<'v>(versions: &'v Versions) -> Vec<&'v Fact> {
    let Versions { old: Some(old), new, is_touched, .. } = versions else { return Vec::new() };
    let mut more = FxHashMap::<&Name, isize>::default();
    for (names, count) in [(new, 1), (old, -1)] {
        names.with(&Role::Unread).for_each(|fact| *more.entry(&fact.name).or_default() += count);
    }
    let unread = new.with(&Role::Unread);
    unread.filter(|fact| more[&fact.name] > 0 && is_touched[new.statement(fact.at)]).collect()
}

/// The relative imports of a file that moved, which led somewhere from its old folder and do not now.
pub(super) fn stranded_imports(change: &ChangedFile, files: &Files) -> Option<SyntaxNotice> {
    let origin = change.origin.filter(|origin| origin.parent() != change.path.parent())?;
    Dialect::of(change.path).filter(|it| matches!(it, Dialect::Python | Dialect::Script))?;
    let [before, after] = [When::Before, When::After].map(|when| files.at(when));
    let names = after.names(change.path)?;
    let stranded = names.facts.iter().filter(|fact| {
        let Role::Import(members) = &fact.role else { return false };
        let follow = |state, path| Resolver::new(state, &[]).follow(path, &fact.name, members);
        fact.name.starts_with('.')
            && follow(after, change.path) == Reach::Missing(None)
            && matches!(follow(before, origin), Reach::Found(_))
    });
    notice(NameFault::StrandedImport, stranded.collect(), change.new?.body())
}
