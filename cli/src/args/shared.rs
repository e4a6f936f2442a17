//! Flags that several verbs have.

use clap::Args;

/// Which files under a folder are taken.
#[derive(Args)]
pub struct Walk {
    /// Take only the files that G matches; with a leading !, leave them out
    #[arg(long, short, value_name = "G", visible_alias = "include")]
    glob: Vec<String>,
    /// Leave out the files and folders that G matches
    #[arg(long, value_name = "G", alias = "exclude-dir")]
    exclude: Vec<String>,
    /// Take hidden files and folders too, but never .git
    #[arg(long)]
    pub hidden: bool,
}

impl Walk {
    pub fn globs(&self) -> impl Iterator<Item = String> {
        self.glob.iter().cloned().chain(self.exclude.iter().map(|glob| format!("!{glob}")))
    }
}

#[derive(Args)]
pub struct LspFlag {
    /// Report a language server's errors and warnings after an edit
    #[cfg(feature = "lsp")]
    #[arg(long)]
    pub lsp: bool,
}
