//! A call's paths in memory: which document is at each, and the steps that got it there.

use std::collections::HashSet;
use std::rc::Rc;

use super::document::Document;
use super::outcome::FileChange;
use super::request::{Found, Request, Version};
use crate::history::steps::{Step, StepId};
use crate::text::hash::Tag;

/// How much a call stores of the versions between two of its targets on one file. Without a limit,
/// many targets on a large file would push all else out of the store.
const BETWEEN_BYTES: usize = 64 << 20;

pub(super) struct Workspace<'a, V: Version> {
    request: &'a Request<'a, V>,
    /// First one for each path, as the call found it, and then those that it made.
    pub documents: Vec<Document<'a, V>>,
    /// The index of the document that is at each path now.
    pub occupants: Vec<Option<usize>>,
    named_tags: HashSet<Tag>,
    step_count: usize,
    between_bytes: usize,
}

impl<'a, V: Version> Workspace<'a, V> {
    pub fn new(request: &'a Request<'a, V>) -> Self {
        let files = request.files.iter();
        let is_present = files.clone().map(|file| matches!(file.found, Found::Present(_)));
        Self {
            request,
            documents: files.map(|file| Document::new(Some(file))).collect(),
            occupants: is_present.enumerate().map(|(at, is)| is.then_some(at)).collect(),
            named_tags: request.targets.iter().filter_map(|it| Some(it.tag?.tag())).collect(),
            step_count: 0,
            between_bytes: 0,
        }
    }

    pub fn current(&self, file: usize) -> Option<Rc<V>> {
        self.documents[self.occupants[file]?].current.clone()
    }

    /// The document for a file that is created at `file`. A file that is deleted and created again
    /// is one document, and so keeps its history and its metadata.
    pub fn document_to_create(&mut self, file: usize) -> usize {
        if self.documents[file].current.is_none() {
            return file;
        }
        self.documents.push(Document::new(None));
        self.documents.len() - 1
    }

    /// A step of this call that leads to `new` from what `document` is now.
    pub fn step_to(&mut self, document: usize, new: Option<&V>) -> Step {
        let before = self.documents[document].current.as_deref().map(V::revision);
        self.step_count += 1;
        Step::between(StepId(self.request.call, self.step_count), before, new.map(V::revision))
    }

    /// Takes `step`, which the target at index `target` makes.
    pub fn advance(&mut self, document: usize, target: usize, mut step: Step, new: Option<Rc<V>>) {
        let document = &mut self.documents[document];
        if !document.steps.is_empty() {
            let is_left = step.before != step.after;
            let left = document.current.clone().filter(|_| is_left);
            self.between_bytes += left.as_ref().map_or(0, |left| left.text().as_str().len());
            let fits = self.between_bytes <= BETWEEN_BYTES;
            document.between.extend(left.filter(|_| fits));
            step.joined = self.request.all_or_nothing || !fits;
        }
        document.first_target.get_or_insert(target);
        let is_named = step.after.is_some_and(|after| self.named_tags.contains(&after.tag()));
        document.advance(step, new, is_named);
    }

    /// The net change of each path.
    pub fn into_changes(mut self) -> Vec<FileChange<V>> {
        let files = 0..self.occupants.len();
        let exits: Vec<_> = files.clone().map(|file| self.exit(file)).collect();
        let change = |(file, exit): (usize, Vec<Step>)| {
            let own = &mut self.documents[file];
            let (old, left_by) = (own.found.clone(), own.first_target.filter(|_| !exit.is_empty()));
            let Some(index) = self.occupants[file] else {
                let is_deleted = own.current.is_none();
                return Some(FileChange {
                    file,
                    old,
                    new: None,
                    origin: None,
                    mode: None,
                    steps: exit,
                    displaced: Vec::new(),
                    between: if is_deleted { std::mem::take(&mut own.between) } else { Vec::new() },
                    first_target: left_by?,
                });
            };
            let document = &mut self.documents[index];
            Some(FileChange {
                file,
                old,
                new: document.current.clone(),
                origin: document.found.is_some().then_some(index),
                mode: document.mode,
                first_target: document.first_target.into_iter().chain(left_by).min()?,
                steps: std::mem::take(&mut document.steps),
                displaced: exit,
                between: std::mem::take(&mut document.between),
            })
        };
        files.zip(exits).filter_map(change).collect()
    }

    /// The steps by which the file that was found at `file` went from that path, if it did.
    fn exit(&self, file: usize) -> Vec<Step> {
        let document = &self.documents[file];
        let has_left = self.occupants[file] != Some(file);
        let (true, Some(found), Some(last)) = (has_left, &document.found, document.steps.last())
        else {
            return Vec::new();
        };
        if document.current.is_none() {
            return document.steps.clone();
        }
        // The steps of a file that moves go with it, and its old path records only that it left.
        // That has the last one's name, so that it is undone with them.
        let requests = document.steps.iter().flat_map(|step| &step.requests);
        vec![Step {
            requests: requests.chain(&document.departure).copied().collect(),
            undoes: document.steps.iter().flat_map(|step| &step.undoes).copied().collect(),
            ..Step::between(last.id, Some(found.revision()), None)
        }]
    }
}
