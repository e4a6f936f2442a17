//! The messages, watched for what `rmcp` does not keep: it runs calls in no set
//! order, and gives them only 5 seconds once the input has ended.

use std::collections::HashSet;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use rmcp::RoleServer;
use rmcp::model::{
    CallToolRequestParams, ClientJsonRpcMessage, ClientNotification, ClientRequest, JsonRpcMessage,
    RequestId, ServerJsonRpcMessage,
};
use rmcp::transport::Transport;
use tokio::sync::watch;

use super::lines::Lines;
use super::queue::{Claim, Queue, one_file};
use super::tools::Tools;

/// Gives each call of a tool its ticket as it arrives, and holds back the end of the input until
/// all are answered.
pub struct Ordered {
    lines: Lines,
    /// A message that is read, and not yet handed over.
    next: Option<ClientJsonRpcMessage>,
    tools: Arc<Tools>,
    root: PathBuf,
    queue: Queue,
    unanswered: watch::Sender<HashSet<RequestId>>,
}

impl Ordered {
    pub fn new(lines: Lines, tools: Arc<Tools>, root: PathBuf) -> Self {
        Self {
            lines,
            next: None,
            tools,
            root,
            queue: Queue::default(),
            unanswered: watch::Sender::default(),
        }
    }

    fn note(&self, message: &mut ClientJsonRpcMessage) {
        match message {
            JsonRpcMessage::Request(message) => {
                if let ClientRequest::CallToolRequest(call) = &mut message.request
                    && let Some(claim) = self.claim(&call.params)
                {
                    call.extensions.insert(Arc::new(self.queue.join(message.id.clone(), claim)));
                    self.unanswered.send_modify(|ids| _ = ids.insert(message.id.clone()));
                }
            }
            JsonRpcMessage::Notification(message) => {
                if let ClientNotification::CancelledNotification(cancel) = &message.notification
                    && let Some(id) = &cancel.params.request_id
                {
                    self.queue.cancel(id);
                    // The protocol wants no answer to it.
                    self.unanswered.send_modify(|ids| _ = ids.remove(id));
                }
            }
            _ => {}
        }
    }

    /// `None` if there is no such tool.
    fn claim(&self, call: &CallToolRequestParams) -> Option<Claim> {
        let tool = self.tools.named(&call.name)?;
        let path = tool.handler.touches.only_path(tool.arguments(call.arguments.clone()));
        let file = path.and_then(|path| one_file(&self.root.join(path)));
        Some(Claim { file, writes: tool.writes() })
    }
}

impl Transport<RoleServer> for Ordered {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let answers = match &message {
            JsonRpcMessage::Response(response) => Some(response.id.clone()),
            JsonRpcMessage::Error(error) => error.id.clone(),
            _ => None,
        };
        let sent = self.lines.send(&message);
        self.unanswered.send_if_modified(|ids| answers.is_some_and(|id| ids.remove(&id)));
        std::future::ready(sent)
    }

    // `rmcp` drops this future whenever it has something else to do, and then calls it anew.
    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        if self.next.is_none() {
            self.next = self.lines.receive().await;
        }
        // `rmcp` gives one answer to two open requests that have the same ID.
        if let Some(JsonRpcMessage::Request(request)) = &self.next {
            _ = self.unanswered.subscribe().wait_for(|ids| !ids.contains(&request.id)).await;
        }
        if let Some(mut message) = self.next.take() {
            self.note(&mut message);
            return Some(message);
        }
        self.queue.emptied().await;
        _ = self.unanswered.subscribe().wait_for(HashSet::is_empty).await;
        None
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}
