//! What a host's sandbox lets the model do with each file.

use std::env;
use std::path::{Path, PathBuf};

use globset::{Glob, GlobMatcher};
use hledit_engine::Permit;
use serde_json::Value;

/// Rules for files. The one for the nearest folder decides, and of two for one folder the stricter.
#[derive(Clone, Debug)]
pub struct Sandbox {
    rules: Vec<(PathBuf, Permit)>,
    /// These outrank the rules, and can only take away.
    globs: Vec<(GlobMatcher, Permit)>,
}

impl Sandbox {
    /// The capability for which Codex describes its sandbox, under this key of each call's `_meta`.
    pub const CODEX_CAPABILITY: &str = "codex/sandbox-state-meta";

    pub(crate) fn open() -> Self {
        Self::uniform(Permit::Write)
    }

    fn uniform(permit: Permit) -> Self {
        Self { rules: vec![(PathBuf::new(), permit)], globs: Vec::new() }
    }

    /// From the value of [`Self::CODEX_CAPABILITY`], for a server at `root`. A state that cannot be
    /// understood permits nothing.
    pub fn of_codex_state(state: &Value, root: &Path) -> Self {
        Self::of_codex(&state["permissionProfile"], root).unwrap_or(Self::uniform(Permit::Nothing))
    }

    /// From a permission profile of Codex, which works in `project`.
    pub(crate) fn of_codex(profile: &Value, project: &Path) -> Option<Self> {
        let files = &profile["file_system"];
        // An external sandbox is around Codex, and so around us too.
        if profile["type"] == "disabled"
            || profile["type"] == "external"
            || files["type"] == "unrestricted"
        {
            return Some(Self::open());
        }
        let project = resolved(project);
        let project = project.components().as_path();
        let mut sandbox = Self { rules: Vec::new(), globs: Vec::new() };
        for entry in files["entries"].as_array()? {
            let permit = match entry["access"].as_str() {
                Some("write") => Permit::Write,
                Some("read") => Permit::Read,
                _ => Permit::Nothing,
            };
            let path = &entry["path"];
            if let Some(pattern) = path["pattern"].as_str() {
                let pattern = match Path::new(pattern).is_absolute() {
                    true => pattern.to_owned(),
                    false => format!("{}/{pattern}", globset::escape(project.to_str()?)),
                };
                sandbox.globs.push((Glob::new(&pattern).ok()?.compile_matcher(), permit));
            } else if let Some(path) = place(path, project) {
                sandbox.rules.push((resolved(&path), permit));
            } else if permit != Permit::Write && path["value"]["kind"] != "minimal" {
                // It may take something away, and what is unknown.
                return None;
            }
        }
        Some(sandbox)
    }

    /// The same, with nothing permitted where it only permitted reading.
    pub(crate) fn writable_part(mut self) -> Self {
        let rules = self.rules.iter_mut().map(|it| &mut it.1);
        let permits = rules.chain(self.globs.iter_mut().map(|it| &mut it.1));
        permits.filter(|it| **it == Permit::Read).for_each(|it| *it = Permit::Nothing);
        self
    }

    /// What may be done with the file at a resolved path.
    pub fn permit(&self, path: &Path) -> Permit {
        let permits = |folder| self.rules.iter().filter(move |it| it.0 == folder).map(|it| it.1);
        let nearest = path.ancestors().chain([Path::new("")]).find_map(|it| permits(it).min());
        let globs =
            self.globs.iter().filter(|(glob, _)| path.ancestors().any(|it| glob.is_match(it)));
        globs.map(|it| it.1).fold(nearest.unwrap_or(Permit::Nothing), Permit::min)
    }
}

/// The empty path stands for the top of every drive.
fn place(path: &Value, project: &Path) -> Option<PathBuf> {
    let special = &path["value"];
    Some(match special["kind"].as_str() {
        None => Some(PathBuf::from(path["path"].as_str()?)).filter(|it| it.is_absolute())?,
        Some("root") => PathBuf::new(),
        Some("project_roots") => project.join(special["subpath"].as_str().unwrap_or_default()),
        Some("tmpdir") => env::var_os("TMPDIR").filter(|it| !it.is_empty())?.into(),
        Some("slash_tmp") => "/tmp".into(),
        Some(_) => return None,
    })
}

/// `path` with the symlinks resolved in as much of it as exists.
fn resolved(path: &Path) -> PathBuf {
    let known = path
        .ancestors()
        .find_map(|above| Some(above.canonicalize().ok()?.join(path.strip_prefix(above).ok()?)));
    known.unwrap_or_else(|| path.to_owned())
}
