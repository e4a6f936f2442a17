//! Putting the guard in a host's settings, and taking it out.

mod outcome;
mod shared;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{self, Path, PathBuf};
use std::{env, fs, io};

use hledit_engine::Store;
use serde::{Deserialize, Serialize};

use crate::host::Host;
use crate::plan::{Context, Entry, Plan, Role, SIGNATURE};
pub use outcome::{Action, FileChange, Outcome, SetupError};
use shared::Additions;

const RECEIPT: &str = "hledit-setup.json";
const SKILL: &str = "skills/hledit/SKILL.md";
const SKILL_DESCRIPTION: &str = "Edit files from the shell with hledit. Use it to change many files \
    at once, move code between files, rewrite by syntax, edit a file that is not UTF-8, or review \
    and undo edits.";

/// What setups have added to a host's folder, kept in that folder.
#[derive(Default, Serialize, Deserialize)]
struct Receipt {
    mcp: bool,
    /// Those that were made.
    folders: BTreeSet<PathBuf>,
    files: BTreeMap<String, Additions>,
}

/// Whether the guard would run in a host.
pub enum State {
    /// It would.
    Guarded,
    /// It is not in the host's settings.
    NotSetUp,
    /// It is there, and would not run, for these reasons.
    Hindered(Vec<String>),
}

/// One host of this user, as the environment describes it.
pub struct Setup {
    host: &'static Host,
    folder: PathBuf,
    program: String,
    store: Option<PathBuf>,
    skill: String,
}

impl Setup {
    /// `guide` is what the model is to learn from the skill.
    pub fn new(host: &'static Host, guide: &str) -> Result<Self, SetupError> {
        let no_home = || SetupError::at(Path::new("~"))("there is no home folder");
        let folder = (host.folder)(env::home_dir().ok_or_else(no_home)?);
        let this = env::current_exe().and_then(fs::canonicalize);
        let this = this.map_err(SetupError::at(Path::new("hledit")))?;
        // The bare name outlasts an upgrade that moves the program. But it may also be another
        // release, or a script that takes longer to start than the hook takes to run.
        let is_on_path =
            on_path("hledit").is_some_and(|it| it.canonicalize().is_ok_and(|it| it == this));
        let program = if is_on_path { "hledit".into() } else { this.to_string_lossy() };
        Ok(Self {
            host,
            folder: path::absolute(&folder)
                .map_err(SetupError::at(&folder))?
                .components()
                .collect(),
            program: program.trim_start_matches(r"\\?\").to_owned(),
            store: Store::user().folder().map(Into::into),
            skill: format!(
                "---\nname: hledit\ndescription: {SKILL_DESCRIPTION}\n---\n\n<!-- {SIGNATURE}, which replaces any change. -->\n\n{guide}"
            ),
        })
    }

    /// Whether the host's program is on `PATH`, or it has a folder of settings.
    pub fn is_found(&self) -> bool {
        self.folder.is_dir() || on_path(self.host.name).is_some()
    }

    /// Whether the guard would run if the host were started here, with this environment.
    pub fn state(&self) -> Result<State, SetupError> {
        let Outcome { changes, mut obstacles, .. } = self.install(false, false)?;
        if !self.folder.join(RECEIPT).exists() && !changes.is_empty() {
            return Ok(State::NotSetUp);
        }
        // The guard runs without the skill.
        let changes = changes.iter().filter(|it| !it.path.ends_with(SKILL));
        let stale =
            changes.map(|it| format!("{} is out of date: run the setup again", it.path.display()));
        obstacles.splice(..0, stale);
        Ok(if obstacles.is_empty() { State::Guarded } else { State::Hindered(obstacles) })
    }

    /// Adds what is missing. With `mcp` that includes the server, which then stays until a removal.
    /// With `trust`, the hooks are marked as trusted in a host that asks for that.
    pub fn install(&self, mcp: bool, trust: bool) -> Result<Outcome, SetupError> {
        if let Some(store) = self.store.as_ref().filter(|store| store.is_relative()) {
            let why = "HLEDIT_STATE_DIR is relative, so each folder would have a store of its own";
            return Err(SetupError::at(store)(why));
        }
        let (old_receipt, mut receipt) = self.receipt()?;
        receipt.mcp |= mcp;
        let mut plan = self.plan(receipt.mcp, trust);
        if self.store.is_none() {
            plan.notes.push(
                "the store is off, so edits are checked before they are made, and not after".into(),
            );
        }
        let mut changes = Vec::new();
        for (name, entries) in by_file(&plan.entries) {
            let additions = receipt.files.entry(name.to_owned()).or_default();
            changes.extend(self.change(name, |old| additions.add(old, &entries).map(Some))?);
        }
        receipt.files.retain(|_, additions| !additions.is_empty());
        for (name, text) in plan.files {
            changes.extend(self.change(name, |old| match old {
                Some(old) if !old.contains(SIGNATURE) => {
                    Err("this file is not hledit's; move it away first".into())
                }
                Some(old) if old.lines().eq(text.lines()) => Ok(Some(old.to_owned())),
                _ => Ok(Some(text)),
            })?);
        }
        let opens_store = plan.entries.iter().any(|entry| entry.role == Role::Item);
        let store = self.store.clone().filter(|_| opens_store);
        let folders = changes.iter().filter_map(|it| it.path.parent()).chain(store.as_deref());
        let missing = folders.flat_map(|it| it.ancestors().take_while(|above| !above.exists()));
        receipt.folders.extend(missing.map(Into::into));
        let path = self.folder.join(RECEIPT);
        let new = serde_json::to_string(&receipt).map_err(SetupError::at(&path))? + "\n";
        let is_needed =
            !changes.is_empty() || old_receipt.as_ref().is_some_and(|old| old.trim() != new.trim());
        let receipt = is_needed.then_some(FileChange { path, old: old_receipt, new: Some(new) });
        let Plan { obstacles, notes, .. } = plan;
        Ok(Outcome { changes, obstacles, notes, receipt, store, ..Outcome::default() })
    }

    /// Takes out what setups have added, and nothing else.
    pub fn remove(&self) -> Result<Outcome, SetupError> {
        let (old_receipt, mut receipt) = self.receipt()?;
        let mut plan = self.plan(false, false);
        // With the receipt lost, only the hooks can be told from the user's own entries.
        plan.entries.retain(|entry| entry.role == Role::Hook && old_receipt.is_none());
        let assumed = by_file(&plan.entries).into_iter();
        receipt.files.extend(assumed.map(|(name, it)| (name.to_owned(), Additions::assumed(&it))));
        let mut changes = Vec::new();
        for (name, additions) in &receipt.files {
            changes.extend(self.change(name, |old| additions.take_out(old))?);
        }
        for (name, _) in plan.files {
            let users =
                |old: Option<&str>| Ok(old.filter(|it| !it.contains(SIGNATURE)).map(Into::into));
            changes.extend(self.change(name, users)?);
        }
        let path = self.folder.join(RECEIPT);
        Ok(Outcome {
            changes,
            notes: plan.removal_notes,
            receipt: old_receipt.map(|old| FileChange { path, old: Some(old), new: None }),
            spare_folders: receipt.folders.into_iter().rev().collect(),
            ..Outcome::default()
        })
    }

    fn plan(&self, mcp: bool, trust: bool) -> Plan {
        let (host, folder, program) = (self.host.name, &self.folder, &self.program);
        let store = self.store.as_deref().and_then(Path::to_str);
        let mut plan = (self.host.plan)(&Context { host, folder, program, store, mcp, trust });
        plan.files.push((SKILL, self.skill.clone()));
        plan
    }

    /// The receipt's text, if there is one, and what it says.
    fn receipt(&self) -> Result<(Option<String>, Receipt), SetupError> {
        let path = self.folder.join(RECEIPT);
        let text = read(&path)?;
        let receipt = text.as_deref().map(serde_json::from_str).transpose();
        Ok((text, receipt.map_err(SetupError::at(&path))?.unwrap_or_default()))
    }

    /// What `edit` makes of a file of the host's folder, if that is a change.
    fn change(
        &self,
        name: &str,
        edit: impl FnOnce(Option<&str>) -> Result<Option<String>, String>,
    ) -> Result<Option<FileChange>, SetupError> {
        let path = self.folder.join(name);
        let old = read(&path)?;
        let new = edit(old.as_deref()).map_err(SetupError::at(&path))?;
        Ok((old != new).then_some(FileChange { path, old, new }))
    }
}

fn by_file(entries: &[Entry]) -> BTreeMap<&str, Vec<&Entry>> {
    let mut files = BTreeMap::<_, Vec<_>>::new();
    entries.iter().for_each(|entry| files.entry(&*entry.file).or_default().push(entry));
    files
}

fn read(path: &Path) -> Result<Option<String>, SetupError> {
    match fs::read_to_string(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        text => text.map(Some).map_err(SetupError::at(path)),
    }
}

/// The file that a shell would run for `program`.
fn on_path(program: &str) -> Option<PathBuf> {
    let extensions: &[_] = if cfg!(windows) { &["exe", "cmd"] } else { &[""] };
    let folders = Vec::from_iter(env::split_paths(&env::var_os("PATH")?));
    let mut files = folders.iter().flat_map(|folder| {
        extensions.iter().map(move |extension| folder.join(program).with_extension(extension))
    });
    files.find(|file| file.is_file())
}
