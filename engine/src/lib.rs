//! Hash-anchored file editing for coding agents, as a library.
