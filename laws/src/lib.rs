//! The laws of hledit, a naive model, and the drivers that check one against the other.
