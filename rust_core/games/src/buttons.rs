use std::ops::BitOr;

/// The buttons held during one step. All games share them, and each heeds some.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Buttons(u8);

impl Buttons {
    pub const NONE: Self = Self(0);
    pub const LEFT: Self = Self(1);
    pub const RIGHT: Self = Self(2);
    pub const UP: Self = Self(4);
    pub const DOWN: Self = Self(8);
    pub const FIRE: Self = Self(16);
    pub const JUMP: Self = Self(32);
    /// By channel. The last is on when no other is.
    pub const NAMES: [&str; 7] = ["left", "right", "up", "down", "fire", "jump", "idle"];

    pub const fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn only(self, allowed: Self) -> Self {
        Self(self.0 & allowed.0)
    }

    pub fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::NONE }
    }

    pub fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// -1 for left, 1 for right, and 0 for both or neither.
    pub fn across(self) -> f32 {
        f32::from(self.has(Self::RIGHT)) - f32::from(self.has(Self::LEFT))
    }

    pub fn downwards(self) -> f32 {
        f32::from(self.has(Self::DOWN)) - f32::from(self.has(Self::UP))
    }

    /// Left or right, whichever closes a gap of more than `slack`.
    pub fn closing(gap: f32, slack: f32) -> Self {
        Self::LEFT.when(gap < -slack) | Self::RIGHT.when(gap > slack)
    }

    pub fn channels(self) -> [bool; 7] {
        std::array::from_fn(|bit| match bit {
            6 => self == Self::NONE,
            _ => self.has(Self(1 << bit)),
        })
    }

    pub fn from_channels(channels: &[bool]) -> Self {
        let bits = channels.iter().take(6).enumerate();
        Self(bits.map(|(bit, &on)| u8::from(on) << bit).sum())
    }
}

impl BitOr for Buttons {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.and(other)
    }
}
