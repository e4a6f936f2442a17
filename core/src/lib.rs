//! The no-I/O core of hledit: lines, hashes, splices and stale recovery.
