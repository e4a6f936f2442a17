//! `hledit mcp`: the tag verbs as tools, on stdio. `tools.json` has their schemas.

use std::error::Error;
use std::io::{self, Write};

use hledit_engine::{
    EditBatchError, Fs, GrepRequest, ReadRequest, RollbackRequest, ToText, WriteRequest,
};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::Value;

use crate::FAILED;

/// Calls that run at once; the rest wait their turn.
const MAX_PARALLEL_CALLS: usize = 8;

struct Server {
    fs: Fs,
    tools: Vec<Tool>,
}

/// Serves until stdin closes, and gives the exit status.
pub fn serve(fs: Fs) -> u8 {
    let run = || {
        let server = Server { fs, tools: serde_json::from_str(include_str!("tools.json"))? };
        // Two more threads serve stdin and stdout.
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_time()
            .max_blocking_threads(MAX_PARALLEL_CALLS + 2)
            .build()?;
        runtime.block_on(async {
            Ok::<_, Box<dyn Error>>(server.serve(rmcp::transport::stdio()).await?.waiting().await?)
        })
    };
    run().inspect_err(|error| _ = writeln!(io::stderr(), "error: {error}")).map_or(FAILED, |_| 0)
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("hledit", env!("CARGO_PKG_VERSION")))
            .with_instructions("read and grep give each file a header, ¶path#TAG. Pass TAG as file_hash to edit. Every edit and refusal gives the current header and line numbers, so there is no need to read again.")
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.tools.clone()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let call = tool(&request.name).ok_or_else(|| {
            ErrorData::invalid_params(format!("unknown tool {:?}", request.name), None)
        })?;
        let (fs, arguments) =
            (self.fs.clone(), Value::Object(request.arguments.unwrap_or_default()));
        let outcome = tokio::task::spawn_blocking(move || call(&fs, arguments)).await;
        Ok(CallToolResponse::Complete(
            match outcome.map_err(|error| ErrorData::internal_error(error.to_string(), None))? {
                Ok(text) => CallToolResult::success(vec![ContentBlock::text(text)]),
                Err(text) => CallToolResult::error(vec![ContentBlock::text(text)]),
            },
        ))
    }
}

/// A tool's work: the text of its result, or of its refusal.
type Call = fn(&Fs, Value) -> Result<String, String>;

fn tool(name: &str) -> Option<Call> {
    Some(match name {
        "read" => |fs, arguments| {
            text(ReadRequest::from_json(arguments).and_then(|request| fs.read(request)).as_deref())
        },
        "grep" => |fs, arguments| {
            text(GrepRequest::from_json(arguments).and_then(|request| fs.grep(request)).as_ref())
        },
        "edit_lines" | "edit_text" | "edit_ast" => {
            |fs, arguments| text(fs.edit(arguments).as_deref())
        }
        "write" => |fs, arguments| {
            text(
                WriteRequest::from_json(arguments)
                    .map_err(EditBatchError::from)
                    .and_then(|request| fs.write(request))
                    .as_ref(),
            )
        },
        "rollback" => |fs, arguments| {
            text(
                RollbackRequest::from_json(arguments)
                    .map_err(EditBatchError::from)
                    .and_then(|request| fs.rollback(request))
                    .as_ref(),
            )
        },
        _ => return None,
    })
}

fn text(outcome: Result<&(impl ToText + ?Sized), &impl ToText>) -> Result<String, String> {
    outcome.map(ToText::to_text).map_err(ToText::to_text)
}
