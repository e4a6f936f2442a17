//! The quick size of each space. `--nocapture` shows the counts.

use hledit_laws::spaces::{self, Size};

macro_rules! spaces {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            let count = spaces::$name(Size::Quick);
            println!("{}: {count:?}", stringify!($name));
            assert!(count.accepted > 50, "too few cases get past the refusals");
        }
    )*};
}

spaces!(bytes search batch proof ops one_edit content recovery alignment);
