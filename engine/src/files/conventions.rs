//! What a project's `.gitattributes` and `.editorconfig` files declare about one of its files.

use std::path::Path;

use ec4rs::{ConfigParser, Properties, PropertiesSource};
use gix_attributes::glob::pattern::Case;
use gix_attributes::search::{MetadataCollection, Outcome};
use gix_attributes::{Search, State};

use crate::files::repository::{Repository, git_path};
use crate::files::small_file;

/// Where the two disagree, `.gitattributes` wins, since git enforces it at each checkout.
#[derive(Debug, Default)]
pub(crate) struct Conventions {
    /// Whether lines end in CRLF.
    pub crlf: bool,
    /// The label of the encoding, in lower case.
    pub encoding: Option<String>,
    /// Whether a new file starts with a BOM.
    pub bom: bool,
}

impl Conventions {
    /// Of the file at a resolved `path`, which need not exist.
    pub fn of(path: &Path) -> Self {
        let [text, eol, git_encoding] =
            git_attributes(path, ["text", "eol", "working-tree-encoding"]);
        let value = |state: State| state.as_ref().as_bstr().map(|it| it.to_string().to_lowercase());
        let properties = editor_config(path);
        let property = |key| properties.get_raw_for_key(key).into_option().map(str::to_lowercase);
        let ending = value(eol).or_else(|| property("end_of_line"));
        let git_encoding = value(git_encoding);
        // To git, `utf-16le` means that there is no BOM. Editors write one.
        let is_gits = git_encoding.is_some();
        let label = git_encoding.or_else(|| property("charset"));
        let bom = label.as_deref().is_some_and(|it| {
            it.ends_with("-bom") || it == "utf-16" || !is_gits && it.starts_with("utf-16")
        });
        Self {
            crlf: text != State::Unset && ending.as_deref() == Some("crlf"),
            encoding: label.map(|it| it.trim_end_matches("-bom").to_owned()),
            bom,
        }
    }
}

/// The states of the attributes `names`.
fn git_attributes<const N: usize>(path: &Path, names: [&str; N]) -> [State; N] {
    let mut states = [const { State::Unspecified }; N];
    let (mut files, mut top) = (Vec::new(), path);
    for folder in path.ancestors().skip(1) {
        top = folder;
        files.extend(small_file::read(&folder.join(".gitattributes")).map(|it| (folder, it)));
        if folder.join(".git").exists() {
            let own = small_file::read(&Repository::at(folder).shared_file("info/attributes"));
            files.splice(..0, own.map(|bytes| (folder, bytes)));
            break;
        }
    }
    let (mut known, no_files) = (MetadataCollection::default(), None::<&Path>);
    let Ok(mut search) = Search::new_globals(no_files, &mut Vec::new(), &mut known) else {
        return states;
    };
    for (folder, bytes) in files.iter().rev() {
        let (source, may_define_macros) = (folder.join(".gitattributes"), *folder == top);
        _ = search.add_patterns_buffer(bytes, source, Some(top), &mut known, may_define_macros);
    }
    let inside = git_path(path.strip_prefix(top).unwrap_or(path));
    let mut outcome = Outcome::default();
    outcome.initialize_with_selection(&known, names);
    let is_folder = Some(false);
    search.pattern_matching_relative_path(
        inside[..].into(),
        Case::Sensitive,
        is_folder,
        &mut outcome,
    );
    for (state, found) in states.iter_mut().zip(outcome.iter_selected()) {
        *state = found.assignment.state.to_owned();
    }
    states
}

/// `ec4rs::properties_of` would open a pipe, and give up on all files for a fault in one.
fn editor_config(path: &Path) -> Properties {
    let mut files = Vec::new();
    for folder in path.ancestors().skip(1) {
        let Some(text) = small_file::text(&folder.join(".editorconfig")) else { continue };
        let Ok(parser) = ConfigParser::new(std::io::Cursor::new(text)) else { continue };
        let is_root = parser.is_root;
        files.push((folder, parser));
        if is_root {
            break;
        }
    }
    let mut properties = Properties::new();
    for (folder, mut parser) in files.into_iter().rev() {
        _ = parser.apply_to(&mut properties, path.strip_prefix(folder).unwrap_or(path));
    }
    properties
}
