//! JSON Schemas of the requests and results, from which the MCP tools and the clients' types are made.

use schemars::generate::SchemaSettings;
use serde_json::{Map, Value};

use super::refusal::RefusalReply;
use super::request::modes::Modes;
use super::request::patch::{Operation, PatchText};
use super::request::read::Parts;
use super::request::text_editor::{Command, Create, Insert, StrReplace, View};
use super::request::{
    DiffRequest, EditRequest, GrepRequest, HistoryRequest, PatchRequest, ReadRequest,
    RollbackRequest, Search, TextEditorRequest, UndoRequest, WriteRequest,
};
use super::result::{Calls, Diff, EditResult, Forgotten, GrepResult, History, PatchAnswer};

macro_rules! definitions {
    ($settings:expr; $($type:ty),*) => {{
        let mut generator = $settings.into_generator();
        $(generator.subschema_for::<$type>();)*
        generator.take_definitions(true)
    }};
}

/// The schema of each struct that JSON arguments are read into, by its name. The arguments of a
/// call may hold the keys of several: a search has those of `Search` and of `GrepRequest`.
pub fn requests() -> Map<String, Value> {
    definitions!(SchemaSettings::default().for_deserialize();
        ReadRequest, Parts, GrepRequest, Search, EditRequest, Modes, WriteRequest, RollbackRequest,
        UndoRequest, DiffRequest, HistoryRequest, PatchRequest, PatchText, Operation, TextEditorRequest, Command, View, Create,
        StrReplace, Insert)
}

/// The schema of each result and of its parts, by its name.
pub fn results() -> Map<String, Value> {
    definitions!(SchemaSettings::default().for_serialize();
        GrepResult, EditResult, History, Calls, Diff, Forgotten, PatchAnswer, RefusalReply)
}
