//! The scratch folder, the sample text, and the timing of one process.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use hledit_core::{Anchor, LineNumber, Revision};
use serde_json::json;
use tempfile::TempDir;

pub type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// The file that the verbs work on.
pub const FILE: &str = "sample.py";

/// How the JSON reply to a call that succeeded starts.
pub const OK: &str = r#"{"ok":true"#;

pub struct Bench {
    pub ours: PathBuf,
    scratch: TempDir,
    /// The text of each source file, in path order.
    pub sources: Vec<String>,
}

/// What a process printed, and how long it took from its start to its end.
pub struct Run {
    pub milliseconds: f64,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    /// The time, if the output shows that the work was done.
    pub fn expecting(self, fragment: &str) -> Outcome<f64> {
        match self.stdout.contains(fragment) {
            true => Ok(self.milliseconds),
            false => {
                Err(format!("no {fragment:?} in: {:.300}{:.300}", self.stdout, self.stderr).into())
            }
        }
    }
}

impl Bench {
    pub fn new(ours: &Path, source: &Path) -> Outcome<Self> {
        let sources = sources(source, "py")?;
        Ok(Self { ours: ours.canonicalize()?, scratch: tempfile::tempdir()?, sources })
    }

    /// The source text from its start, in whole lines, up to `bytes`.
    pub fn text(&self, bytes: usize) -> String {
        let mut left = bytes;
        self.lines()
            .take_while(|line| left.checked_sub(line.len()).inspect(|rest| left = *rest).is_some())
            .collect()
    }

    pub fn lines(&self) -> impl Iterator<Item = &str> {
        self.sources.iter().cycle().flat_map(|text| text.split_inclusive('\n'))
    }

    /// Whole files, joined into one valid text of nearly `bytes`.
    pub fn modules(&self, file: &str, sources: &[String], bytes: usize) -> Outcome<String> {
        let mut text = String::new();
        for source in sources {
            if text.len() >= bytes - bytes / 100 {
                return Ok(text);
            } else if text.len() + source.len() <= bytes {
                // A file that can follow itself has nothing that must come first, or only once.
                let probe = format!("new-{file}");
                let run = self.run(&self.ours, &["write", &probe, "--json"], &source.repeat(2))?;
                if self.path(&probe).exists() {
                    fs::remove_file(self.path(&probe))?;
                }
                if run.stdout.contains(OK) && !run.stdout.contains(r#""code":"syntax_"#) {
                    text += source;
                }
            }
        }
        Err(format!("too few files to make {bytes} bytes of {file}").into())
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.scratch.path().join(file)
    }

    pub fn state(&self) -> PathBuf {
        self.scratch.path().join("state")
    }

    pub fn put(&self, text: &str) -> Outcome {
        self.put_as(FILE, text)
    }

    /// Synced, so that no timed process pays for this write.
    pub fn put_as(&self, file: &str, text: &str) -> Outcome {
        let path = self.scratch.path().join(file);
        fs::write(&path, text)?;
        Ok(File::open(path)?.sync_all()?)
    }

    pub fn run(&self, program: &Path, args: &[&str], stdin: &str) -> Outcome<Run> {
        let input = self.scratch.path().join("stdin");
        fs::write(&input, stdin)?;
        let mut command = Command::new(program);
        command
            .args(args)
            .current_dir(self.scratch.path())
            .env("HLEDIT_STATE_DIR", self.state())
            .stdin(File::open(input)?);
        let start = Instant::now();
        let output = command.output()?;
        let milliseconds = start.elapsed().as_secs_f64() * 1000.0;
        Ok(Run {
            milliseconds,
            stdout: String::from_utf8(output.stdout)?,
            stderr: String::from_utf8(output.stderr)?,
        })
    }

    pub fn read(&self, text: &str) -> Outcome<String> {
        self.read_as(FILE, text)
    }

    /// Writes `text` and reads it, as an agent would before an edit; gives its header.
    pub fn read_as(&self, file: &str, text: &str) -> Outcome<String> {
        self.put_as(file, text)?;
        let header = format!("¶{file}#{}", Revision::of(text).tag());
        self.run(&self.ours, &["read", file, "--limit", "1"], "")?.expecting(&header)?;
        Ok(header)
    }
}

/// The text of each file under `folder` with that extension and plain line endings, in path order.
pub fn sources(folder: &Path, extension: &str) -> Outcome<Vec<String>> {
    let mut paths = Vec::new();
    find_files(folder, extension, &mut paths)?;
    paths.sort();
    let is_plain = |text: &String| text.ends_with('\n') && !text.contains(['\0', '\r', '\u{feff}']);
    let texts = paths.iter().filter_map(|path| fs::read_to_string(path).ok());
    let texts: Vec<_> = texts.filter(is_plain).collect();
    if texts.is_empty() {
        return Err(format!("{} has no .{extension} file", folder.display()).into());
    }
    Ok(texts)
}

fn find_files(folder: &Path, extension: &str, found: &mut Vec<PathBuf>) -> Outcome {
    for entry in fs::read_dir(folder)? {
        let (kind, path) = entry.and_then(|entry| Ok((entry.file_type()?, entry.path())))?;
        if kind.is_dir() {
            find_files(&path, extension, found)?;
        } else if path.extension().is_some_and(|it| it == extension) {
            found.push(path);
        }
    }
    Ok(())
}

/// The number and the text of the middle line.
pub fn middle_line(text: &str) -> (LineNumber, &str) {
    let index = text.lines().count() / 2;
    (LineNumber::of(index), text.lines().nth(index).unwrap_or_default())
}

/// A batch, with its proof, that inserts one line in the middle.
pub fn batch_request(text: &str) -> String {
    let (number, line) = middle_line(text);
    let anchor = Anchor::of(number, line);
    json!({"edits": [{"op": "insert", "pos": anchor, "lines": ["# inserted"]}], "proof": {"revision": Revision::of(text), "anchors": [anchor]}}).to_string()
}

/// The median time of each of `contenders`, run in turn `rounds` times.
pub fn medians<const N: usize>(
    rounds: usize,
    contenders: [&dyn Fn() -> Outcome<f64>; N],
) -> Outcome<[f64; N]> {
    let mut times = [const { Vec::new() }; N];
    for _ in 0..rounds {
        for (contender, times) in contenders.iter().zip(&mut times) {
            times.push(contender()?);
        }
    }
    Ok(times.map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[times.len() / 2]
    }))
}
