//! The names that a call newly broke: undefined, unused, or gone while other files use them.
//!
//! A false warning is worse than a miss, so whatever is in doubt is passed over.
//!
//! | Module | Job |
//! |---|---|
//! | `facts`, `reader` | What one text says of names; one reader for each language fills that in |
//! | `versions` | The facts before and after an edit, from as little parsing as will do |
//! | `local` | What broke in a changed file |
//! | `files`, `imports`, `package` | The project before and after the call, and where an import leads in it |
//! | `users` | The search for other files that use what is gone |

mod facts;
mod files;
mod go;
mod imports;
mod local;
mod package;
mod python;
mod reader;
mod rust;
mod script;
#[cfg(test)]
mod tests;
mod users;
mod versions;
mod words;

use hledit_core::{NameFault, SyntaxNotice};

pub use self::facts::Names;
use self::files::Files;
pub use self::files::{ChangedFile, Hits, Project};
pub use self::reader::{Readings, matters_to_names};
use self::users::Loss;
use self::versions::Versions;

/// What `changes`, the whole effect of one call, broke. Each notice comes with the index of the
/// change that it is about.
pub fn broken_names(changes: &[ChangedFile], project: &dyn Project) -> Vec<(usize, SyntaxNotice)> {
    let files = Files::new(changes, project);
    let (mut notices, mut losses) = (Vec::new(), Vec::new());
    for (index, change) in changes.iter().enumerate() {
        let versions = Versions::of(change, &files);
        if let Some(versions) = &versions {
            notices.extend(local::faults(change, versions, &files).map(|notice| (index, notice)));
        }
        notices.extend(local::stranded_imports(change, &files).map(|notice| (index, notice)));
        losses.extend(Loss::of(index, change, versions.as_ref(), &files));
    }
    notices.extend(users::search(&losses, &files));
    if files.is_cut_short() {
        let index = losses.last().map_or(changes.len() - 1, |loss| loss.change);
        let fault = NameFault::SearchCutShort;
        notices.push((index, SyntaxNotice::Names { fault, places: Vec::new(), total: 0 }));
    }
    notices
}
