//! `hledit read`.

use clap::Args;
use hledit_engine::{Part, ReadRequest};

#[derive(Args)]
pub struct Read {
    /// Files or globs; PATH:N-M shows only those lines
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<String>,
    /// The first line to show
    #[arg(long, value_name = "N")]
    offset: Option<u64>,
    /// The most rows to show
    #[arg(long, value_name = "M")]
    limit: Option<usize>,
    /// Only the syntax block that starts on line N
    #[arg(long, value_name = "N", group = "part")]
    block: Option<u64>,
    /// Only the definition NAME, or Class.method
    #[arg(long, value_name = "NAME", group = "part")]
    symbol: Option<String>,
    /// One row for each definition
    #[arg(long, group = "part")]
    outline: bool,
}

impl Read {
    pub fn request(self) -> ReadRequest {
        let part = self.block.map(Part::Block).or(self.symbol.map(Part::Symbol));
        let part = part.unwrap_or(if self.outline { Part::Outline } else { Part::Whole });
        ReadRequest::new(self.paths).offset(self.offset).limit(self.limit).part(part)
    }
}
