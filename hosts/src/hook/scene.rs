//! What both hooks of one call work with: the edit, and the files that they may look at.

use std::env;
use std::path::{Path, PathBuf};

use hledit_core::{Code, Revision};
use hledit_engine::{
    Diagnostic, EditRequest, EditResult, Error, Fs, NoticeLevel, Permit, Store, working_tree,
};

use crate::call::{Edit, Event, Habits, Reach};
use crate::host::Host;

pub(super) struct Scene<'a> {
    pub event: &'a Event,
    pub edit: &'a Edit,
    pub habits: Habits,
    /// Reaches no protected path, nothing outside the host's folder, and nothing that the model is
    /// known to be kept from.
    pub fs: Fs,
    /// Whether the model is known to be free to read all that `fs` reaches.
    pub shows_rows: bool,
    /// Where the edit's relative paths start.
    pub base: &'a Path,
    /// The name of this call's notes.
    pub key: String,
}

/// A file of the call, as it is now.
pub(super) struct File {
    /// As the model wrote it.
    pub name: String,
    /// Resolved.
    pub path: String,
    pub bytes: Option<Vec<u8>>,
}

impl<'a> Scene<'a> {
    pub fn new(host: &Host, event: &'a Event, edit: &'a Edit) -> Option<Self> {
        let Reach { folder, sandbox } = (host.reach)(event);
        let folder = Some(folder).filter(|it| it.is_absolute())?.canonicalize().ok()?;
        // The same order as in the host's shell, so that both are one caller.
        let caller = env::var("HLEDIT_CALLER").unwrap_or_else(|_| event.session_id.clone());
        let shows_rows = sandbox.is_some();
        let fs = Fs::new().cwd(working_tree(&folder)).caller(caller).restrict(move |path| {
            let is_hidden = sandbox.as_ref().is_some_and(|it| it.permit(path) == Permit::Nothing);
            // Whether it may be written is for the host to say, which may ask the user.
            if path.starts_with(&folder) && !is_hidden { Permit::Write } else { Permit::Nothing }
        });
        let id = event.tool_use_id.clone().unwrap_or_else(|| event.tool_input.to_string());
        let key = Revision::of_pieces([&event.session_id, &event.tool_name, &id]).hex();
        let base = if let Edit::Patch { folder, .. } = edit { folder } else { &event.cwd };
        Some(Self { event, edit, habits: host.habits, fs, shows_rows, base, key })
    }

    /// `None` for a file that the hook must leave alone, or cannot read.
    pub fn file(&self, name: &str) -> Option<File> {
        let is_in_home = Path::new(name).starts_with("~");
        let whole = if is_in_home { PathBuf::from(name) } else { self.base.join(name) };
        let (path, bytes) = self.fs.peek(whole.to_str()?).ok()?;
        Some(File { name: name.to_owned(), path: path.into_os_string().into_string().ok()?, bytes })
    }

    /// The text of a file, if the host would write it back in the same encoding.
    pub fn text(&self, bytes: &[u8]) -> Option<String> {
        let text = match bytes.as_chunks() {
            (units @ [[0xff, 0xfe], ..], []) if self.habits.keeps_utf16 => {
                let units = units.iter().map(|&unit| u16::from_le_bytes(unit));
                char::decode_utf16(units).collect::<Result<_, _>>().ok()?
            }
            _ => str::from_utf8(bytes).ok()?.to_owned(),
        };
        (!text.contains('\0')).then_some(text)
    }

    /// What our own editor would answer. Every file of `request` must have come from [`Self::file`].
    pub fn preview(&self, request: EditRequest) -> Result<Vec<EditResult>, Error> {
        let fs = self.fs.clone().cwd(self.base).unconfined().store(Store::off());
        fs.apply(request.dry_run(true)).map_err(|refusal| refusal.error)
    }
}

/// Whether the model should hear of `notice`. Some are of how hledit would write, and the host does that.
pub(super) fn is_warning_of_the_edit(notice: &Diagnostic) -> bool {
    notice.level == NoticeLevel::Warning
        && ![Code::NoJournal, Code::NewPermissions].iter().any(|code| *code == notice.code)
}
