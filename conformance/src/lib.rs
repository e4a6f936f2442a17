//! Runs the hledit conformance suite on any implementation.
