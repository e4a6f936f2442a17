//! Files on disk: reading them, locking them, and the one routine that changes them.
//!
//! A caller opens its files with [`Held::open_all`], reads them, and describes what is to become of
//! each path as a [`FileChange`]. [`check`] says if that would be refused, [`stage`] prepares it,
//! and [`install`](commit::Staged::install) makes it. [`Unsettled`] mends what a crash left half made.

pub(crate) mod case;
mod change;
mod commit;
pub(crate) mod digest;
mod error;
mod evidence;
mod folders;
mod held;
mod journal;
pub(crate) mod journal_v1;
mod judge;
mod lock;
mod names;
mod pipeline;
#[cfg_attr(unix, path = "disk/unix.rs")]
#[cfg_attr(windows, path = "disk/windows.rs")]
pub(crate) mod platform;
mod properties;
mod rescue;
mod schedule;
pub(crate) mod seam;
mod settle;
mod signals;
mod source;
mod step;
mod sync;
mod temp;

pub(crate) use change::{CommitError, CommitOptions, FileChange, Mode, NewFile, OldFile, Restore};
#[cfg(all(test, unix))]
pub(crate) use commit::commit;
pub(crate) use commit::stage;
pub use error::DiskError;
pub(crate) use error::check_size;
#[cfg(all(unix, any(test, feature = "simulation")))]
pub(crate) use evidence::{FORMER_STAMPS, Stamp};
pub(crate) use evidence::{Receipt, Verdict};
pub(crate) use folders::FolderMove;
pub(crate) use held::{Access, Held};
pub(crate) use lock::lock_file;
pub(crate) use pipeline::HASH_ASIDE_BYTES;
pub(crate) use properties::Properties;
pub(crate) use rescue::rescue_abandoned;
pub(crate) use schedule::check;
pub(crate) use settle::{SettleError, Unsettled};
pub(crate) use signals::Deferral;
pub(crate) use source::Source;
pub(crate) use sync::create_lasting_folder;
pub(crate) use temp::unique_name;
