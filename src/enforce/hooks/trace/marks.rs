//! Flags that travel with values and ways, so that an ending shows what led to it.

use std::ops::{BitOr, BitOrAssign};

use super::value::Value;

/// What a value depends on, or what led to a point in a script.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Marks {
    flags: u32,
    /// Stands for why something is not known, or is 0. Of two causes, the greater is kept.
    cause: u32,
}

impl Marks {
    pub const NONE: Self = Self::flags(0);
    pub const CALL: Self = Self::flags(1);
    /// A pattern was tried on the call.
    pub const MATCH: Self = Self::flags(1 << 1);
    /// Input that the client never sends.
    pub const PHANTOM: Self = Self::flags(1 << 2);
    /// The result of code that was not read.
    pub const UNREAD: Self = Self::flags(1 << 3);
    pub const PROJECT_DIR: Self = Self::flags(1 << 4);
    pub const UNQUOTED_DIR: Self = Self::flags(1 << 5);
    pub const REFUSED: Self = Self::flags(1 << 6);
    pub const ADVISED: Self = Self::flags(1 << 7);
    pub const DECIDED_ON_STDERR: Self = Self::flags(1 << 8);
    pub const DECIDED: Self = Self::flags(1 << 9);
    /// An `exit` that the author wrote.
    pub const EXITED: Self = Self::flags(1 << 10);
    /// A variable of the client's that is not set for this hook.
    pub const EMPTY_DIR: Self = Self::flags(1 << 11);
    /// A message says that something is not allowed, as opposed to not yet good enough.
    pub const FORBADE: Self = Self::flags(1 << 12);
    /// Output that an `exit 2` followed.
    pub const BLOCKED: Self = Self::flags(1 << 13);
    /// A field that stands for any number of the call's words.
    pub const UNSPLIT: Self = Self::flags(1 << 14);
    /// A word that starts with a `~` which is not expanded.
    pub const LITERAL_TILDE: Self = Self::flags(1 << 15);
    /// Any cause.
    pub const CAUSE: Self = Self::caused_by(u32::MAX);
    /// The marks that printing leaves.
    pub const SAID: Self = Self::flags(
        Self::REFUSED.flags
            | Self::ADVISED.flags
            | Self::DECIDED_ON_STDERR.flags
            | Self::DECIDED.flags
            | Self::FORBADE.flags,
    );
    pub const APPROVALS: usize = 16;

    const fn flags(flags: u32) -> Self {
        Self { flags, cause: 0 }
    }

    pub const fn caused_by(cause: u32) -> Self {
        Self { flags: 0, cause }
    }

    pub fn cause(self) -> u32 {
        self.cause
    }

    pub fn approval(index: usize) -> Self {
        Self::flags(1 << (16 + index))
    }

    pub fn has(self, any: Self) -> bool {
        self.only(any) != Self::NONE
    }

    pub fn only(self, kept: Self) -> Self {
        Self { flags: self.flags & kept.flags, cause: self.cause.min(kept.cause) }
    }

    pub fn without(self, dropped: Self) -> Self {
        Self { flags: self.flags & !dropped.flags, cause: if dropped.cause == 0 { self.cause } else { 0 } }
    }

    pub fn of<'a>(values: impl IntoIterator<Item = &'a Value>) -> Self {
        values.into_iter().fold(Self::NONE, |marks, value| marks | value.marks)
    }
}

impl BitOr for Marks {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self { flags: self.flags | other.flags, cause: self.cause.max(other.cause) }
    }
}

impl BitOrAssign for Marks {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}
