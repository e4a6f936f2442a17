//! The words for the names that a call broke.

use hledit_core::{NameFault, NamePlace};

use super::wording::Wording;

/// `total` counts the names at fault, or for a loss the files that use it.
pub(super) fn names_message(
    fault: NameFault,
    places: &[NamePlace],
    total: usize,
    wording: &mut Wording,
) -> String {
    let own = places.iter().filter(|place| place.path.is_none());
    wording.lines(&Vec::from_iter(own.map(|place| place.line)));
    let mut paths = Vec::from_iter(places.iter().filter_map(|place| place.path.clone()));
    paths.dedup();
    wording.paths(&paths);

    let each = |what: fn(&str) -> String| {
        let said = places.iter().map(|it| format!("{} (line {})", what(&it.name), it.line));
        let rest = (total > places.len()).then(|| format!("and {} more", total - places.len()));
        Vec::from_iter(said.chain(rest)).join("; ")
    };
    let mut names = Vec::from_iter(places.iter().map(|place| format!("`{}`", place.name)));
    names.sort();
    names.dedup();
    let users = |verb: &str, object: &str| {
        let said = places.iter().map(|NamePlace { name, path, line }| {
            let name = if names.len() > 1 { format!(" (`{name}`)") } else { String::new() };
            format!("{}:{line}{name}", path.as_deref().unwrap_or_default().escape_debug())
        });
        let said = Vec::from_iter(said.chain((total > paths.len()).then(|| "…".to_owned())));
        match total {
            1 => format!("1 file still {verb}s {object}: {}", said.join(", ")),
            _ => format!("{total} files still {verb} {object}: {}", said.join(", ")),
        }
    };
    match fault {
        NameFault::Undefined => each(|name| format!("`{name}` is not defined")),
        NameFault::UnusedImport => each(|path| format!("`{path}` is imported and not used")),
        NameFault::UnusedVariable => each(|name| format!("`{name}` is declared and not used")),
        NameFault::StrandedImport => {
            each(|module| format!("`{module}` cannot be imported from the file's new folder"))
        }
        NameFault::NameGone => {
            let (is, it) = if names.len() == 1 { ("is", "it") } else { ("are", "them") };
            format!("{} {is} not defined here any more, and {}", names.join(", "), users("use", it))
        }
        NameFault::FileGone => {
            format!("The file's old path is gone, and {}", users("import", "it"))
        }
        NameFault::SearchCutShort => {
            "The search of other files for broken names was cut short, so there may be more".into()
        }
    }
}
