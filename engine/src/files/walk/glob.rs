//! Globs, as filters and as paths. Both have the syntax of a `.gitignore` line.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use globset::GlobSet;
use hledit_core::excerpt;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::diagnostic::{ArgumentError, MAX_PATH_BYTES};
use crate::files::protect::anchored;

pub(crate) fn has_wildcard(text: &str) -> bool {
    text.contains(['*', '?', '[', '{'])
}

pub(super) struct Glob {
    pub written: String,
    /// Whether it leaves out what it matches.
    pub negated: bool,
    lines: Gitignore,
    /// Its components that spell out a leading dot, and so name hidden entries.
    dotted: Vec<GlobSet>,
    /// Its components such as `[id]`, which may be real names, with what they match as globs.
    bracketed: Vec<(String, GlobSet)>,
    selected_a_file: AtomicBool,
}

impl Glob {
    /// A filter. Without a `/` it matches a name at any depth. If it ends in a plain name, it also
    /// selects all that is in a folder of that name.
    pub fn filter(written: &str, root: &Path) -> Result<Self, ArgumentError> {
        let (negated, glob) = written.strip_prefix('!').map_or((false, written), |g| (true, g));
        let is_plain = !glob.trim_end_matches('/').rsplit('/').next().is_some_and(has_wildcard);
        Self::new(written, negated, anchored(glob, root), is_plain && !negated)
    }

    /// The part of the path `written` from its first wildcard on. If it ends in a plain name, as
    /// `*/src` does, it also selects all that is in a folder of that name; after a `/`, only that.
    pub fn path(written: &str, parts: &[&str]) -> Result<Self, ArgumentError> {
        let glob = format!("/{}", parts.join("/"));
        match written.ends_with('/') {
            true => Self::new(written, false, &format!("{glob}/**"), false),
            false => {
                Self::new(written, false, &glob, !parts.last().is_some_and(|p| has_wildcard(p)))
            }
        }
    }

    fn new(
        written: &str,
        negated: bool,
        glob: &str,
        with_contents: bool,
    ) -> Result<Self, ArgumentError> {
        if written.len() > MAX_PATH_BYTES {
            return Err(ArgumentError::Glob(excerpt(written)));
        }
        let compile = |part: &str| GlobSet::new([globset::Glob::new(part).ok()?]).ok();
        let mut bracketed = Vec::new();
        let parts = glob.split('/').map(|part| {
            if !is_bracketed_name(part) {
                return part.to_owned();
            }
            let name = globset::escape(part);
            // `[post-id]` is no class, so it can only be a name.
            let Some(class) = compile(part) else { return name };
            bracketed.push((part.to_owned(), class));
            format!("{{{name},{part}}}")
        });
        let mut line = parts.collect::<Vec<_>>().join("/");
        if line.starts_with(['#', '!']) {
            line.insert(0, '\\');
        }
        let mut builder = GitignoreBuilder::new(".");
        builder.allow_unclosed_class(false).add_line(None, &line).map_err(ArgumentError::glob)?;
        if with_contents {
            let folder = line.trim_end_matches('/');
            let depth = if folder.contains('/') { "" } else { "**/" };
            builder.add_line(None, &format!("{depth}{folder}/**")).map_err(ArgumentError::glob)?;
        }
        let is_dotted = |part: &&str| {
            part.starts_with('.')
                || part.starts_with('{') && (part.starts_with("{.") || part.contains(",."))
        };
        Ok(Self {
            written: written.to_owned(),
            negated,
            lines: builder.build().map_err(ArgumentError::glob)?,
            dotted: glob.split('/').filter(is_dotted).filter_map(compile).collect(),
            bracketed,
            selected_a_file: AtomicBool::new(false),
        })
    }

    /// Whether it matches the entry at `path`, of which `name` is a relative form.
    pub fn matches(&self, name: &Path, path: &Path, is_folder: bool) -> bool {
        // Beside a folder that is really called `[id]`, the folder `i` is not meant.
        let is_shadowed = |(real, class): &(String, GlobSet)| {
            !name.iter().any(|part| part == real.as_str())
                && path.ancestors().take(name.iter().count()).any(|entry| {
                    entry.file_name().is_some_and(|part| class.is_match(part))
                        && entry.with_file_name(real).exists()
                })
        };
        self.lines.matched(name, is_folder).is_ignore() && !self.bracketed.iter().any(is_shadowed)
    }

    /// Whether it spells out the name of the hidden entry at `path`, as `.github/**` does.
    pub fn names_hidden(&self, path: &Path) -> bool {
        let name = path.file_name().unwrap_or_default();
        !self.negated && self.dotted.iter().any(|part| part.is_match(name))
    }

    pub fn record_file(&self) {
        self.selected_a_file.store(true, Ordering::Relaxed);
    }

    pub fn selected_nothing(&self) -> bool {
        !self.negated && !self.selected_a_file.load(Ordering::Relaxed)
    }
}

fn is_bracketed_name(part: &str) -> bool {
    part.find('[').is_some_and(|open| part[open..].contains(']'))
        && !part.contains(['*', '?', '{', '}', ',', '\\'])
}
