//! The conversation with one server.
//!
//! A document is open only during the call that wrote it. So the server never holds a text that
//! the disk has left behind, and it checks each text anew against the files around it.

use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::diagnostics::{Diagnostic, brief};
use crate::document::{Answer, Document, Pull};
use crate::fault::Fault;
use crate::notes::Edited;
use crate::process::Process;
use crate::project::Project;
use crate::settings::Server;
use crate::status::{Health, OnSave, Status, elements};
use crate::workspace::{Survey, identity, uri};

/// Nothing marks a push as the last, so we listen until a server has been silent for this long.
const DEFAULT_QUIET: Duration = Duration::from_millis(500);
const LEAST_WAIT_FOR_OLD: Duration = Duration::from_secs(1);
const PAUSE_BEFORE_PULLING_AGAIN: Duration = Duration::from_millis(50);
/// Each is a copy of the user's settings, so one request could otherwise fill memory.
const MAX_SECTIONS: usize = 1000;

const METHOD_NOT_FOUND: i64 = -32601;
/// `ServerCancelled`, `ContentModified` and `RequestCancelled`.
const TRY_AGAIN: std::ops::RangeInclusive<i64> = -32802..=-32800;
const INITIALIZE_ID: u64 = 0;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Texts {
    New,
    /// These are not reported as saved, since a check that a save starts reads the disk.
    Old,
}

#[derive(Debug)]
pub(super) struct Session {
    process: Process,
    server: Server,
    project: Project,
    status: Status,
    /// The disk as the server was last told of it.
    survey: Option<Arc<Survey>>,
    /// Numbers both requests and versions of documents, so that none is used twice.
    counter: u64,
    initialized: bool,
    /// It left a text unanswered, and the answer may yet come.
    owes: bool,
    /// It did not respond at all in the last call.
    silent: bool,
}

impl Session {
    pub(super) fn start(
        mut server: Server,
        command: Command,
        project: Project,
    ) -> Result<Self, Fault> {
        let process = Process::start(command).map_err(|fault| server.unusable(fault))?;
        if let Some(settings) = &mut server.settings {
            project.packages.fill_in(settings);
        }
        let params = json!({
            "processId": std::process::id(),
            "clientInfo": {"name": "hledit"},
            "rootUri": uri(&project.root),
            "workspaceFolders": project.workspace_folders(),
            "initializationOptions": server.options,
            "capabilities": {
                "textDocument": {
                    "synchronization": {"didSave": true},
                    "publishDiagnostics": {"versionSupport": true},
                    "diagnostic": {"dynamicRegistration": true},
                },
                "workspace": {
                    "configuration": true,
                    "workspaceFolders": true,
                    "didChangeWatchedFiles": {"dynamicRegistration": true},
                },
                "window": {"workDoneProgress": true},
                "experimental": {"serverStatusNotification": true},
            },
        });
        // If the process is already gone, the wait for the response says why.
        let _ =
            process.send(json!({"id": INITIALIZE_ID, "method": "initialize", "params": params}));
        Ok(Self {
            process,
            server,
            project,
            status: Status::default(),
            survey: None,
            counter: INITIALIZE_ID,
            initialized: false,
            owes: false,
            silent: false,
        })
    }

    pub(super) fn project(&self) -> &Project {
        &self.project
    }

    pub(super) fn has_surveyed(&self) -> bool {
        self.survey.is_some()
    }

    /// One answer for each of `files`. After an error the session is of no further use.
    pub(super) fn diagnose(
        &mut self,
        files: &[Edited<'_>],
        survey: Option<Arc<Survey>>,
        deadline: Instant,
    ) -> Result<Vec<Answer>, Fault> {
        self.survey = self.survey.take().or_else(|| survey.clone());
        match self.catch_up(survey, deadline) {
            // It may be slow to start, so it has until the end of the next call.
            Err(Fault::Slow) if !self.silent => {
                self.silent = true;
                return Ok(files.iter().map(|_| Err(Fault::Slow)).collect());
            }
            other => other?,
        }
        self.silent = false;
        // Tasks that began before these texts are not about them.
        self.status.tasks.clear();

        let started = Instant::now();
        let documents = self.show(files, Texts::New, deadline)?;
        let answer = |document: &Document<'_>| {
            let notes = document.answer(&[], &self.status, &self.server)?;
            self.awaited_task().map_or(Ok(notes), |title| Err(Fault::Unfinished(title.clone())))
        };
        let mut answers = Vec::from_iter(documents.iter().map(answer));
        if files.iter().zip(&answers).any(|(file, answer)| may_be_older(file, answer)) {
            // A server that checks only on a save may never answer, so this wait is a short one.
            let deadline = deadline.min(Instant::now() + LEAST_WAIT_FOR_OLD + started.elapsed());
            // Without an answer about the old texts, all the notes stand.
            let _ = self.leave_out_older(&documents, &mut answers, deadline);
        }
        Ok(answers)
    }

    /// Shows the server the old texts, all at once since one file's errors may come from another.
    fn leave_out_older(
        &mut self,
        documents: &[Document<'_>],
        answers: &mut [Answer],
        deadline: Instant,
    ) -> Result<(), Fault> {
        let (olds, edited): (Vec<_>, Vec<_>) = (documents.iter().zip(answers))
            .filter_map(|(new, answer)| {
                Some((Edited { text: new.file.before?.text, ..*new.file }, (new, answer)))
            })
            .unzip();
        self.catch_up(self.survey.clone(), deadline)?;
        for (old, (new, answer)) in self.show(&olds, Texts::Old, deadline)?.iter().zip(edited) {
            let earlier = old.reported(&self.status);
            let notes = earlier.and_then(|it| new.answer(&it, &self.status, &self.server));
            if answer.is_ok() && notes.is_ok() {
                *answer = notes;
            }
        }
        Ok(())
    }

    /// Opens `files`, listens for what the server says of them, and closes them.
    fn show<'a>(
        &mut self,
        files: &'a [Edited<'a>],
        texts: Texts,
        deadline: Instant,
    ) -> Result<Vec<Document<'a>>, Fault> {
        let opened = files.iter().map(|file| self.open(file, texts));
        let mut documents = opened.collect::<Result<Vec<_>, _>>()?;
        self.collect(&mut documents, deadline)?;
        for document in &documents {
            self.owes |= !document.is_answered() || self.awaited_task().is_some();
            // A server that has just exited still gave its answers; the next call replaces it.
            let closed = json!({"textDocument": {"uri": document.uri}});
            let _ = self.notify("textDocument/didClose", closed);
        }
        Ok(documents)
    }

    /// Tells the server what changed on disk, and passes over all it said of earlier texts.
    fn catch_up(&mut self, survey: Option<Arc<Survey>>, deadline: Instant) -> Result<(), Fault> {
        if !self.initialized {
            let response = self.response(INITIALIZE_ID, deadline).map_err(|fault| match fault {
                Fault::Slow => fault,
                _ => self.server.unusable(self.process.explain(fault)),
            })?;
            if let Some(refusal) = refusal(&response) {
                return Err(refusal);
            }
            self.status.note_capabilities(&response["result"]["capabilities"]);
            self.initialized = true;
            self.notify("initialized", json!({}))?;
        }
        if let (Some(now), Some(before)) = (&survey, &self.survey) {
            let changes = now.events_since(before);
            if !changes.is_empty() {
                self.notify("workspace/didChangeWatchedFiles", json!({"changes": changes}))?;
            }
        }
        self.survey = survey;
        // LSP has no ping, but JSON-RPC obliges a server to refuse an unknown request.
        let ping = self.request("hledit/ping", json!({}))?;
        self.response(ping, deadline).map(drop)
    }

    fn open<'a>(&mut self, file: &'a Edited<'a>, texts: Texts) -> Result<Document<'a>, Fault> {
        self.counter += 1;
        let document = Document::new(file, &self.server, self.counter);
        let Document { uri, language, version, .. } = &document;
        let item =
            json!({"uri": uri, "languageId": language, "version": version, "text": file.text});
        self.notify("textDocument/didOpen", json!({"textDocument": item}))?;
        // Some servers run their slower checks only on a save.
        let saved = match self.status.on_save {
            _ if texts == Texts::Old => return Ok(document),
            OnSave::Nothing => return Ok(document),
            OnSave::Notice => json!({"textDocument": {"uri": uri}}),
            OnSave::Text => json!({"textDocument": {"uri": uri}, "text": file.text}),
        };
        self.notify("textDocument/didSave", saved)?;
        Ok(document)
    }

    /// Listens until every document has its answer and the server has gone quiet, or until
    /// `deadline`.
    fn collect(&mut self, documents: &mut [Document<'_>], deadline: Instant) -> Result<(), Fault> {
        let quiet = self.server.quiet_ms.map_or(DEFAULT_QUIET, Duration::from_millis);
        let mut last_heard = Instant::now();
        loop {
            if let (Health::Failed(why), false) = (&self.status.health, self.status.loading) {
                // This ends the session, so a mended project is never judged by an old status.
                return Err(Fault::NoProject(why.split_whitespace().collect::<Vec<_>>().join(" ")));
            }
            let next_pull = self.pull(documents)?;
            let complete = documents.iter().all(Document::is_answered)
                && !self.status.loading
                && self.awaited_task().is_none();
            let settled = last_heard.checked_add(quiet).filter(|_| complete);
            let end = settled.map_or(deadline, |settled| settled.min(deadline));
            if Instant::now() >= end {
                return Ok(());
            }
            let wake = next_pull.map_or(end, |due| due.min(end));
            let Some(message) = self.receive(wake)? else { continue };
            let heard = match message["method"].as_str() {
                Some("textDocument/publishDiagnostics") => {
                    self.take_pushed(&message["params"], documents)?
                }
                Some("$/progress" | "experimental/serverStatus") => !complete,
                Some(_) => false,
                None => self.take_pulled(&message, documents),
            };
            if heard {
                last_heard = Instant::now();
            }
        }
    }

    /// The title of a task that may yet bring diagnostics. Where the settings say how long to
    /// listen, tasks are not waited for: some, such as indexing, take minutes and bring none.
    fn awaited_task(&self) -> Option<&String> {
        self.status.tasks.values().next().filter(|_| self.server.quiet_ms.is_none())
    }

    /// Sends the pulls that are due, and returns when the next one is.
    fn pull(&mut self, documents: &mut [Document<'_>]) -> Result<Option<Instant>, Fault> {
        let mut next = None;
        for document in documents {
            document.follow_sources(&self.status);
            for (identifier, pull) in &mut document.pulls {
                match *pull {
                    // What it said before it began to load is of a project that it did not know.
                    _ if self.status.loading => *pull = Pull::Due(Instant::now()),
                    Pull::Due(due) if due <= Instant::now() => {
                        let mut params = json!({"textDocument": {"uri": document.uri}});
                        if let Some(identifier) = identifier {
                            params["identifier"] = identifier.as_str().into();
                        }
                        *pull = Pull::Sent(self.request("textDocument/diagnostic", params)?);
                    }
                    Pull::Due(due) => next = Some(due),
                    Pull::Sent(_) | Pull::Answered(_) => {}
                }
            }
        }
        Ok(next)
    }

    /// Whether `response` answers a pull for one of `documents`.
    fn take_pulled(&self, response: &Value, documents: &mut [Document<'_>]) -> bool {
        let mut pulls = documents.iter_mut().flat_map(|document| document.pulls.values_mut());
        let asked = pulls.find(|pull| matches!(pull, Pull::Sent(id) if response["id"] == *id));
        let Some(pull) = asked else { return false };
        *pull = if response["error"]["code"].as_i64().is_some_and(|code| TRY_AGAIN.contains(&code))
        {
            Pull::Due(Instant::now() + PAUSE_BEFORE_PULLING_AGAIN)
        } else {
            let report = || Diagnostic::list(&response["result"]["items"]);
            Pull::Answered(refusal(response).map_or_else(report, Err))
        };
        true
    }

    /// Whether the push is about the text of one of `documents`.
    fn take_pushed(&self, params: &Value, documents: &mut [Document<'_>]) -> Result<bool, Fault> {
        let about = identity(params["uri"].as_str().unwrap_or_default());
        let subject = documents.iter_mut().find(|document| identity(&document.uri) == about);
        let Some(document) = subject else { return Ok(false) };
        match params["version"].as_u64() {
            Some(version) if version != document.version => return Ok(false),
            None if self.status.versions => return Ok(false),
            None if self.owes => return Err(Fault::Ambiguous),
            _ => {}
        }
        document.pushed = Some(Diagnostic::list(&params["diagnostics"]));
        Ok(true)
    }

    pub(super) fn ask_to_exit(&mut self) -> Result<(), Fault> {
        self.counter += 1;
        self.process.send(json!({"id": self.counter, "method": "shutdown"}))
    }

    /// Follows [`Self::ask_to_exit`].
    pub(super) fn await_exit(mut self, deadline: Instant) {
        if self.response(self.counter, deadline).is_ok() {
            let _ = self.process.send(json!({"method": "exit"}));
            while let Ok(Some(_)) = self.process.receive(deadline) {}
        }
    }

    fn notify(&self, method: &str, params: Value) -> Result<(), Fault> {
        self.process.send(json!({"method": method, "params": params}))
    }

    fn request(&mut self, method: &str, params: Value) -> Result<u64, Fault> {
        self.counter += 1;
        self.process.send(json!({"id": self.counter, "method": method, "params": params}))?;
        Ok(self.counter)
    }

    fn response(&mut self, id: u64, deadline: Instant) -> Result<Value, Fault> {
        loop {
            let message = self.receive(deadline)?.ok_or(Fault::Slow)?;
            if response_id(&message) == Some(id) {
                return Ok(message);
            }
        }
    }

    /// The next message, once we have noted what it tells of the server, and answered it.
    fn receive(&mut self, deadline: Instant) -> Result<Option<Value>, Fault> {
        let Some(message) = self.process.receive(deadline)? else { return Ok(None) };
        let Some(method) = message["method"].as_str() else { return Ok(Some(message)) };
        let params = &message["params"];
        self.status.note(method, params);
        if let Some(id) = message.get("id") {
            self.process.send(match self.result_for(method, params) {
                Some(result) => json!({"id": id, "result": result}),
                None => {
                    json!({"id": id, "error": {"code": METHOD_NOT_FOUND, "message": "unknown"}})
                }
            })?;
        }
        Ok(Some(message))
    }

    /// Our answer to a request of the server's.
    fn result_for(&self, method: &str, params: &Value) -> Option<Value> {
        Some(match method {
            "workspace/configuration" => {
                let section = |item: &Value| {
                    json!(self.server.section(item["section"].as_str().unwrap_or_default()))
                };
                elements(&params["items"]).take(MAX_SECTIONS).map(section).collect()
            }
            "workspace/workspaceFolders" => self.project.workspace_folders(),
            "workspace/applyEdit" => json!({"applied": false}),
            "client/registerCapability"
            | "client/unregisterCapability"
            | "window/showMessageRequest"
            | "window/workDoneProgress/create"
            | "workspace/diagnostic/refresh" => Value::Null,
            _ => return None,
        })
    }
}

/// Whether a note is on a line that the call did not write.
fn may_be_older(file: &Edited<'_>, answer: &Answer) -> bool {
    let (Some(before), Ok(notes)) = (file.before, answer) else { return false };
    notes.errors.iter().chain(&notes.warnings).any(|note| before.old_line(note.line).is_some())
}

/// The server numbers its own requests too, so an id alone does not make a response.
fn response_id(message: &Value) -> Option<u64> {
    message["id"].as_u64().filter(|_| message["method"].is_null())
}

fn refusal(response: &Value) -> Option<Fault> {
    response["error"]["message"].as_str().map(|why| Fault::Refused(brief(why)))
}
