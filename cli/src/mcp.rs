//! `hledit mcp`: the tag verbs as tools, on stdio.

mod lines;
mod queue;
mod tools;
mod transport;

use std::error::Error;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{env, fs};

use hledit_engine::Fs;
use hledit_hosts::Sandbox;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use tokio::sync::Semaphore;

use crate::output::FAILED;
use queue::Ticket;
pub use tools::ToolSet;
use tools::Tools;
use transport::Ordered;

/// Calls that run at once; the rest wait their turn.
const MAX_PARALLEL_CALLS: usize = 32;

struct Server {
    /// Or the refusal that every call gets.
    fs: Result<Fs, String>,
    root: PathBuf,
    instructions: String,
    tools: Arc<Tools>,
    running: Semaphore,
}

/// Serves until stdin closes and every call is answered, and gives the exit status. `fs` is
/// confined to `root`, or else to the current folder.
pub fn serve(fs: Fs, root: Option<&Path>, set: ToolSet) -> u8 {
    let run = || {
        let folder = root.unwrap_or(Path::new("."));
        let folder = fs::canonicalize(folder).unwrap_or_else(|_| folder.to_owned());
        let shown = shown(&folder);
        let (fs, instructions) = if root.is_none() && is_no_project(&folder) {
            let why = format!(
                "this server was started in {shown}, which is no project, so it refuses every call; start it as `hledit mcp --root PROJECT`"
            );
            (Err(format!("error[denied]: {why}\n")), why)
        } else {
            let root = format!(
                "The root is {shown}. Relative paths start there, whatever your working folder, and nothing outside it is reached."
            );
            (Ok(fs), format!("{} {root}", set.instructions()))
        };
        let tools = Arc::new(Tools::of(set)?);
        let (lines, writer) = lines::stdio();
        let transport = Ordered::new(lines, Arc::clone(&tools), folder.clone());
        let running = Semaphore::new(MAX_PARALLEL_CALLS);
        let server = Server { fs, root: folder, instructions, tools, running };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
        let outcome = runtime.block_on(async {
            Ok::<_, Box<dyn Error>>(server.serve(transport).await?.waiting().await?)
        });
        // The writer ends once the transport is gone and the last answer is out.
        drop(runtime);
        _ = writer.join();
        outcome
    };
    run().inspect_err(|error| _ = writeln!(io::stderr(), "error: {error}")).map_or(FAILED, |_| 0)
}

/// Desktop clients start their servers in `/` or the home folder, which nobody meant to hand over.
fn is_no_project(folder: &Path) -> bool {
    let home = env::home_dir().and_then(|home| fs::canonicalize(home).ok());
    folder.parent().is_none() || home.as_deref() == Some(folder)
}

/// A resolved path as people write it, without the prefix that Windows gives such paths.
fn shown(path: &Path) -> String {
    path.to_string_lossy().replacen(r"\\?\UNC\", r"\\", 1).trim_start_matches(r"\\?\").to_owned()
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let mut capabilities = ServerCapabilities::builder().enable_tools().build();
        capabilities.experimental =
            Some([(Sandbox::CODEX_CAPABILITY.into(), Default::default())].into());
        ServerConfig::new(capabilities)
            .with_server_info(Implementation::new("hledit", env!("CARGO_PKG_VERSION")))
            .with_instructions(&self.instructions)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.tools.definitions()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        mut context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let ticket = context.extensions.remove::<Arc<Ticket>>();
        let (tool, ticket) = self.tools.named(&request.name).zip(ticket).ok_or_else(|| {
            ErrorData::invalid_params(format!("unknown tool {:?}", request.name), None)
        })?;
        let fs = match &self.fs {
            Ok(fs) => fs.clone().cancelled_by(ticket.cancellation.clone()),
            Err(refusal) => return Ok(response(Err(refusal.clone()))),
        };
        // Codex runs its servers outside its sandbox, and describes that with each call.
        let state = context.meta.get(Sandbox::CODEX_CAPABILITY);
        let fs = match state.map(|state| Sandbox::of_codex_state(state, &self.root)) {
            Some(sandbox) => fs.restrict(move |path| sandbox.permit(path)),
            None => fs,
        };
        let arguments = tool.arguments(request.arguments);
        ticket.turn().await;
        let _permit = self.running.acquire().await;
        let run = tool.handler.run;
        let outcome = tokio::task::spawn_blocking(move || run(&fs, arguments)).await;
        outcome.map(response).map_err(|error| ErrorData::internal_error(error.to_string(), None))
    }
}

fn response(outcome: Result<String, String>) -> CallToolResponse {
    CallToolResponse::Complete(match outcome {
        Ok(text) => CallToolResult::success(vec![ContentBlock::text(text)]),
        Err(text) => CallToolResult::error(vec![ContentBlock::text(text)]),
    })
}
