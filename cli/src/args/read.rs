//! `hledit read`.

use clap::Args;
use hledit_engine::{Part, ReadRequest};

#[derive(Args)]
pub struct Read {
    /// Files or globs; PATH:N-M,P-Q shows only those lines. Folders too, with --symbol or --outline
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<String>,
    /// The first line to show
    #[arg(long, value_name = "N")]
    offset: Option<u64>,
    /// The most rows to show
    #[arg(long, value_name = "M")]
    limit: Option<usize>,
    /// Only the first line, from its Nth character on
    #[arg(long, value_name = "N", conflicts_with = "part")]
    column: Option<usize>,
    /// Only the syntax block that starts on line N
    #[arg(long, value_name = "N", group = "part")]
    block: Option<u64>,
    /// Only the definitions of NAME, or of Class.method
    #[arg(long, value_name = "NAME", group = "part")]
    symbol: Option<String>,
    /// One row for each definition; of a folder, a map that fits one page
    #[arg(long, group = "part")]
    outline: bool,
    /// Pass over K of a folder's definitions, to go on from the last page
    #[arg(long, value_name = "K", default_value_t = 0, requires = "symbol")]
    skip: usize,
    /// Take a folder's hidden files too
    #[arg(long)]
    hidden: bool,
}

impl Read {
    pub fn request(self) -> ReadRequest {
        let part = self.block.map(Part::Block).or(self.symbol.map(Part::Symbol));
        let part = part.unwrap_or(if self.outline { Part::Outline } else { Part::Whole });
        ReadRequest::new(self.paths)
            .offset(self.offset)
            .limit(self.limit)
            .column(self.column)
            .skip(self.skip)
            .hidden(self.hidden)
            .part(part)
    }
}
