//! A definition in a source file, as data. `hledit-syntax` finds them.

use std::ops::Range;

/// A function, a type, a section or the like. Lines are given by index.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Definition {
    /// Its name after those of the definitions around it, with dots between: `Server.run`.
    pub name: String,
    /// What it defines.
    pub kind: DefinitionKind,
    /// Its lines, with its doc comment and decorators.
    pub lines: Range<usize>,
    /// The line that has its name.
    pub title: usize,
    /// How many definitions are around it.
    pub depth: usize,
}

/// What a [`Definition`] defines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DefinitionKind {
    /// A function, method, macro or computed property.
    Function,
    /// A class, struct, enum, trait or alias, or a block of HCL.
    Type,
    /// A module or namespace.
    Module,
    /// An `impl`, extension or instance, which is named for what it extends.
    Impl,
    /// A constant that the language declares as an item, as Rust does.
    Constant,
    /// A variable outside any function, a field, or a member of an enum.
    Variable,
    /// A section of Markdown, or a rule of CSS.
    Section,
    /// A key of JSON, YAML, TOML or Nix.
    Key,
}

impl DefinitionKind {
    /// Of the definitions that share a name, a search shows those of the lowest rank.
    pub fn rank(self) -> u8 {
        match self {
            Self::Function | Self::Type | Self::Module => 0,
            Self::Impl | Self::Constant | Self::Variable => 1,
            Self::Section | Self::Key => 2,
        }
    }
}
