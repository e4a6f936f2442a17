//! A case as a folder of files and a shell script, to replay with no runner.

use std::{fs, io, path::Path};

use tempfile::TempDir;

use crate::{
    options::Options,
    pattern::abridged,
    play::play,
    program::{Call, after_commands},
    scratch::{CALLER_VARIABLES, PROJECT_FOLDER, limit_file_size},
    suite::{NUMBER, PROJECT, Run, Step, Suite},
    transcript::{Event, Transcript},
};

/// Runs the case called `name`, and makes `folder` with a script, `replay.sh`, that takes the same
/// steps up to the first fault. Gives that fault, if there was one.
///
/// # Errors
///
/// When there is no such case, or the folder exists or cannot be written.
pub fn reproduce(options: &Options, name: &str, folder: &Path) -> io::Result<Option<String>> {
    let Suite { cases, version, .. } = Suite::embedded();
    let case = cases.iter().find(|case| case.name == name);
    let case = case.ok_or_else(|| io::Error::other(format!("no case is called {name}")))?;
    fs::create_dir(folder)?;
    let (scratch, mut transcript) = (TempDir::new()?, Transcript::default());
    let fault = play(case, options, scratch.path(), &mut transcript).err();
    let fault = fault.map(|fault| abridged(&fault.to_string()));

    let words = [options.program.as_os_str()]
        .into_iter()
        .chain(options.arguments.iter().map(AsRef::as_ref));
    let command: Vec<_> = words.map(|word| quote(&word.to_string_lossy())).collect();
    let mut script =
        Script { folder, transcript: &transcript, files: 0, quota: None, text: String::new() };
    script.line("#!/bin/sh");
    script.comment(&format!("{name} (SPEC.md:{}, suite {version})", case.line));
    script.comment(
        "Usage: sh replay.sh [COMMAND...]. It starts afresh in the folder `work` each time.",
    );
    script.comment(fault.as_deref().unwrap_or("The case passed."));
    script.line(&format!("[ $# -gt 0 ] || set -- {}", command.join(" ")));
    script.line(r#"here=$(cd "$(dirname "$0")" && pwd) || exit"#);
    script.line(&format!(r#"project="$here/work/{PROJECT_FOLDER}""#));
    script.line(r#"rm -rf "$here/work" && mkdir -p "$project" && cd "$project" || exit"#);
    script.line(r#"export HLEDIT_STATE_DIR="$here/work/state""#);
    script.line(&format!("unset {}", CALLER_VARIABLES.join(" ")));
    for event in &transcript.events {
        match event {
            Event::Setup(step) => script.setup(step)?,
            Event::Calls(run, calls) => script.calls(run, calls)?,
        }
    }
    fs::write(folder.join("replay.sh"), script.text)?;
    Ok(fault)
}

struct Script<'a> {
    folder: &'a Path,
    transcript: &'a Transcript<'a>,
    /// How many files of data lie beside the script.
    files: usize,
    quota: Option<u64>,
    text: String,
}

impl Script<'_> {
    fn setup(&mut self, step: &Step) -> io::Result<()> {
        let at = |path: &String| quote(&format!("./{path}"));
        let line = match step {
            Step::Write { path, content } => {
                let data = self.data("file", &self.transcript.bytes(content))?;
                let above = path.rsplit_once('/').map(|(above, _)| at(&above.into()));
                let made = above.map(|above| format!("mkdir -p {above} && ")).unwrap_or_default();
                format!("{made}cat {data} > {}", at(path))
            }
            Step::Files { count, path, content } => {
                let data = self.data("file", &self.transcript.bytes(content))?;
                let parts = Vec::from_iter(format!("./{path}").split(NUMBER).map(quote));
                let write = format!(r#"mkdir -p "${{file%/*}}" && cat {data} > "$file""#);
                format!("for n in $(seq {count}); do file={}; {write}; done", parts.join("$n"))
            }
            Step::Remove { path } => format!("rm -r {}", at(path)),
            Step::Folder { path } => format!("mkdir -p {}", at(path)),
            Step::Mode { path, mode } => format!("chmod {mode:o} {}", at(path)),
            Step::Symlink { path, target } => format!("ln -s {} {}", quote(target), at(path)),
            Step::Hardlink { path, target } => format!("ln {} {}", at(target), at(path)),
            Step::Fifo { path } => format!("mkfifo {}", at(path)),
            Step::Xattr { path, name, value } => {
                let bytes = self.transcript.bytes(value);
                let hex: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
                format!("setfattr -n {} -v 0x{hex} {}", quote(name), at(path))
            }
            Step::Owner { path, user, group } => format!("chown {user}:{group} {}", at(path)),
            Step::Open { path } => format!("exec 3>> {}", at(path)),
            Step::Env { name, value } => {
                let value = self.transcript.bytes(value);
                format!("export {name}={}", self.word(&String::from_utf8_lossy(&value)))
            }
            Step::Umask { mask } => format!("umask {mask:03o}"),
            Step::Quota { bytes } => {
                self.quota = Some(*bytes);
                return Ok(());
            }
            Step::Run(_) => return Ok(()),
        };
        self.line(&line);
        Ok(())
    }

    fn calls(&mut self, run: &Run, calls: &[Call]) -> io::Result<()> {
        self.line("");
        let answers = run.messages.iter().flat_map(|message| &message.answer);
        for pattern in run.reply.iter().chain(answers) {
            self.comment(&format!("The reply should have {}", abridged(&pattern.to_string())));
        }
        for pattern in &run.stdout {
            self.comment(&abridged(&format!("The output should be {pattern:?}")));
        }
        let script = |bytes| quote(&after_commands(&limit_file_size(bytes)));
        let limited = self.quota.map(|bytes| format!("sh -c {} sh ", script(bytes)));
        for call in calls {
            let args: Vec<_> = call.args.iter().map(|word| self.word(word)).collect();
            let data = self.data("stdin", &call.stdin)?;
            let project = self.transcript.kept.get(PROJECT).map_or("", String::as_str);
            let mut feed = match String::from_utf8_lossy(&call.stdin).contains(project) {
                true => format!(r#"sed {}"$project|g" {data}"#, quote(&format!("s|{project}|"))),
                false => format!("cat {data}"),
            };
            if !run.messages.is_empty() {
                feed += r#" | while read -r line; do printf '%s\n' "$line"; sleep 1; done"#;
            }
            self.line(&format!(
                r#"{{ {feed} | {}"$@" {} 3>&-; echo "exit status $?, expected {}"; }} &"#,
                limited.as_deref().unwrap_or_default(),
                args.join(" "),
                run.exit,
            ));
        }
        self.line("wait");
        for (path, content) in &run.files {
            let path = quote(&format!("./{path}"));
            let check = match content {
                Some(content) => {
                    let data = self.data("expected", &self.transcript.bytes(content))?;
                    format!("diff -au {data} {path}")
                }
                None => format!("[ ! -e {path} ] || echo {path} should not exist"),
            };
            self.line(&check);
        }
        Ok(())
    }

    /// Writes a file beside the script, and gives the shell's word for it.
    fn data(&mut self, role: &str, bytes: &[u8]) -> io::Result<String> {
        self.files += 1;
        let name = format!("{:02}-{role}", self.files);
        fs::write(self.folder.join(&name), bytes)?;
        Ok(format!(r#""$here/{name}""#))
    }

    /// The shell's word for a text that may hold the path of the project.
    fn word(&self, text: &str) -> String {
        match self.transcript.kept.get(PROJECT) {
            Some(project) => {
                text.split(project).map(quote).collect::<Vec<_>>().join(r#""$project""#)
            }
            None => quote(text),
        }
    }

    fn comment(&mut self, text: &str) {
        text.lines().for_each(|line| self.line(&format!("# {line}")));
    }

    fn line(&mut self, line: &str) {
        self.text += line;
        self.text.push('\n');
    }
}

/// No argument or path can hold a NUL, which is all that cannot be quoted.
fn quote(word: &str) -> String {
    shlex::try_quote(word).unwrap_or_default().into_owned()
}
