//! Why an edit is denied, and the words for the model.

use std::borrow::Cow;

use hledit_core::Revision;
use hledit_engine::{Code, EditRequest, ToText};

use super::scene::{File, Scene};
use crate::call::{Edit, Replace};

/// A longer command is described, since the model has its text already.
const MAX_COMMAND_BYTES: usize = 4 << 10;

const STOPPED: &str = "hledit stopped this edit, and nothing was written.";

pub(super) enum Fault {
    /// The edit has no one place. The host would choose one, or might.
    Unplaced,
    /// The file is not there, and the host may look for a namesake.
    Missing,
    /// The host's result would not be ours, for this reason.
    Elsewhere(&'static str),
    /// The host would write UTF-8. This is the file's encoding, if it is known.
    Encoding(Option<String>),
}

pub(super) struct Denial {
    name: String,
    revision: Option<Revision>,
    has_crlf: bool,
    fault: Fault,
    /// The part of the edit that has no one place, as our own editor takes it.
    request: Option<EditRequest>,
}

impl Denial {
    pub fn new(file: &File, fault: Fault, request: Option<EditRequest>) -> Box<Self> {
        let revision = file.bytes.as_ref().map(Revision::of);
        // The zeros are those of UTF-16.
        let bytes = file.bytes.iter().flatten().filter(|&&byte| byte != 0);
        let has_crlf = bytes.take_while(|&&byte| byte != b'\n').last() == Some(&b'\r');
        Box::new(Self { name: file.name.clone(), has_crlf, revision, fault, request })
    }

    pub fn text(mut self, scene: &Scene) -> String {
        let refusal = self.request.take().and_then(|request| scene.preview(request).err());
        let instead = |why: &str, flags| format!("{why}. {}", self.command(scene, flags));
        let why = match (&self.fault, refusal) {
            (Fault::Encoding(Some(label)), _) => {
                instead(&format!("its encoding is {label}, which this tool would damage"), "")
            }
            (Fault::Encoding(None), _) => instead(
                "it is not UTF-8, and this tool would damage it. The command below takes it for windows-1252; \
                 `hledit read` with the same --encoding shows whether that is right",
                " --encoding windows-1252",
            ),
            (Fault::Missing, _) => "there is no such file. Give its whole path".to_owned(),
            (Fault::Elsewhere(why), _) => instead(why, ""),
            (Fault::Unplaced, None) => {
                instead("the old text is not there just as written, so this tool would guess", "")
            }
            (Fault::Unplaced, Some(refusal)) if scene.shows_rows => {
                return format!("{STOPPED} {}", refusal.to_text().trim_end());
            }
            // The refusal's own words may quote the file too.
            (Fault::Unplaced, Some(refusal)) => {
                let lines = Vec::from_iter(refusal.diagnostic().lines.iter().map(u64::to_string));
                let lines = lines.join(", ");
                match refusal.kind().code() {
                    Code::Ambiguous => format!(
                        "the edit is ambiguous: its old text matches in several places, at lines {lines}. \
                         Quote more of the lines around the one that you mean"
                    ),
                    _ => format!(
                        "the old text has no sure place there{}, so this tool would guess. Quote the file exactly",
                        if lines.is_empty() { lines } else { format!(" (see line {lines})") }
                    ),
                }
            }
        };
        format!("{STOPPED} {}: {why}", self.name)
    }

    /// How to make the whole edit with hledit.
    fn command(&self, scene: &Scene, flags: &str) -> String {
        let path = self.revision.and_then(|_| scene.file(&self.name)).map(|file| file.path);
        let path = path.unwrap_or_else(|| scene.base.join(&self.name).to_string_lossy().into());
        let path = quoted(&path);
        let (whole, short) = match scene.edit {
            Edit::Replace(Replace { pairs, all, .. }) => {
                let head = format!("hledit edit {path}{flags}{}", if *all { " --all" } else { "" });
                let pairs = pairs
                    .iter()
                    .map(|(old, new)| format!(" --old {} --new {}", quoted(old), quoted(new)));
                (head.clone() + &String::from_iter(pairs), format!("{head} --old OLD --new NEW"))
            }
            Edit::Write { content, .. } => {
                let tag =
                    self.revision.map(|it| format!(" --tag {}", it.tag())).unwrap_or_default();
                let needs_crlf = self.has_crlf && !content.contains('\r');
                let filter = if needs_crlf { r#"awk '{printf "%s\r\n", $0}' | "# } else { "" };
                let head = format!("{filter}hledit write {path}{tag}{flags}");
                (
                    format!("printf %s {} | {head}", quoted(content)),
                    format!("printf %s CONTENT | {head}"),
                )
            }
            Edit::Patch { text, folder } => {
                let folder = folder.components().as_path().to_string_lossy();
                let head =
                    format!("cd {} && hledit apply-patch{flags} <<'END_OF_PATCH'", quoted(&folder));
                let command = |patch: &str| format!("{head}\n{}\nEND_OF_PATCH", patch.trim_end());
                (command(text), command("THE SAME PATCH"))
            }
        };
        let command = if whole.len() <= MAX_COMMAND_BYTES { whole } else { short };
        format!("Run this in the shell instead:\n{command}")
    }
}

fn quoted(text: &str) -> Cow<'_, str> {
    shlex::Quoter::new().allow_nul(true).quote(text).unwrap_or_default()
}
