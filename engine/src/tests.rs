//! Tests that need the seam in front of the file system.

#[cfg(unix)]
mod commits;
#[cfg(unix)]
mod evidence;
mod faults;
mod holds;
#[cfg(unix)]
mod mishaps;
#[cfg(unix)]
mod power;
#[cfg(unix)]
mod signals;
#[cfg(unix)]
mod verbs;
mod views;
