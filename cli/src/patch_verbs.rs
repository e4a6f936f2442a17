//! `apply-patch` and `text-editor`: the verbs that stand in for other editors' tools.

use std::ffi::OsString;
use std::io;
use std::path::Path;

use hledit_engine::{
    EditBatchError, Fs, MAX_REQUEST_BYTES, PatchAnswer, PatchRequest, TextEditorRequest, ToText,
};

use crate::output::{self, FAILED, Format};

/// The options that both verbs pass on.
pub struct Options<'a> {
    pub dry_run: bool,
    pub encoding: Option<&'a str>,
    pub format: Format,
}

/// Puts the verb into the arguments of a program that was started as `apply_patch`.
pub fn with_implied_verb(mut args: Vec<OsString>) -> Vec<OsString> {
    if args.first().and_then(|program| Path::new(program).file_stem())
        == Some("apply_patch".as_ref())
    {
        args.insert(1, "apply-patch".into());
    }
    args
}

/// The exit status, or what is wrong with the command line.
pub fn apply_patch(fs: &Fs, patch: Option<String>, options: &Options) -> Result<u8, String> {
    let input = match patch {
        Some(patch) if patch != "-" => patch.into_bytes(),
        _ => output::read_stdin(MAX_REQUEST_BYTES)?,
    };
    if input.is_empty() {
        return Err("give a patch, as the argument or on stdin".to_owned());
    }
    let outcome = PatchRequest::parse(&input).map_err(EditBatchError::from).and_then(|request| {
        fs.apply_patch(request.dry_run(options.dry_run).encoding(options.encoding))
    });
    Ok(match (options.format, outcome) {
        (Format::Text, outcome) if PatchRequest::is_json(&input) => {
            let status = if outcome.is_ok() { 0 } else { FAILED };
            let answer = serde_json::to_string(&PatchAnswer::from(outcome));
            let line = answer.expect("it is two strings") + "\n";
            output::finish_call(&output::safe_for(&io::stdout(), line), status)
        }
        (Format::Text, Err(refusal)) => {
            output::write_stderr(refusal.to_text());
            FAILED
        }
        (format, outcome) => format.reply(outcome),
    })
}

/// As [`apply_patch`].
pub fn text_editor(fs: &Fs, options: &Options) -> Result<u8, String> {
    let request = TextEditorRequest::parse(&output::read_stdin(MAX_REQUEST_BYTES)?);
    Ok(options.format.reply(request.and_then(|request| {
        fs.text_editor(request.dry_run(options.dry_run).encoding(options.encoding))
    })))
}
