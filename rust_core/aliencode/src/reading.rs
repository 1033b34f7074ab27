//! The rules about how a program's text is read, each beside its inverse.

use crate::catalogue::Setting;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum Order {
    #[default]
    AsWritten,
    Reversed,
    FirstToEnd,
    LastToFront,
}

impl Order {
    fn named(name: &str) -> Self {
        match name {
            "reversed" => Self::Reversed,
            "with the first moved to the end" => Self::FirstToEnd,
            "with the last moved to the front" => Self::LastToFront,
            _ => unreachable!("the catalogue has no order {name:?}"),
        }
    }

    pub fn apply<T>(self, items: &mut [T]) {
        let one = items.len().min(1);
        match self {
            Self::AsWritten => {}
            Self::Reversed => items.reverse(),
            Self::FirstToEnd => items.rotate_left(one),
            Self::LastToFront => items.rotate_right(one),
        }
    }

    pub fn inverse(self) -> Self {
        match self {
            Self::FirstToEnd => Self::LastToFront,
            Self::LastToFront => Self::FirstToEnd,
            same => same,
        }
    }
}

/// Of one scope. The default is the manual's.
#[derive(Clone, Debug, Default)]
pub(crate) struct Reading {
    mask: i64,
    negative_offset: i64,
    rotation: u8,
    text_order: Order,
    swaps_case: bool,
    swaps_truths: bool,
    pub list: Order,
    pub arguments: Order,
    pub parameters: Order,
}

impl Reading {
    pub fn change(&mut self, id: &str, value: &Setting) {
        use Setting::{Choice, Number};
        match (id, value) {
            ("number_xor" | "number_xor_inside", Number(mask)) => self.mask ^= mask,
            ("negative_offset", Number(offset)) => self.negative_offset = *offset,
            ("text_rotation", Number(places)) => self.rotation = *places as u8,
            ("text_inside", Choice(name)) if name == "reversed" => {
                self.text_order = Order::Reversed;
            }
            ("text_inside", _) => self.swaps_case = true,
            ("truth_literals", _) => self.swaps_truths = true,
            ("list_order", Choice(name)) => self.list = Order::named(name),
            ("arguments_inside", Choice(name)) => self.arguments = Order::named(name),
            ("parameter_order", Choice(name)) => self.parameters = Order::named(name),
            _ => unreachable!("the catalogue's {id} has no formulas"),
        }
    }

    pub fn number(&self, minus: bool, digits: i64) -> i64 {
        let read = digits ^ self.mask;
        if minus {
            self.negative_offset - read
        } else {
            read
        }
    }

    pub fn write_number(&self, number: i64) -> String {
        if number >= 0 {
            return (number ^ self.mask).to_string();
        }
        let digits = self.negative_offset.abs_diff(number) ^ self.mask as u64;
        format!("-{digits}")
    }

    /// Its own inverse.
    pub fn truth(&self, truth: bool) -> bool {
        truth != self.swaps_truths
    }

    pub fn text(&self, written: &[u8]) -> Vec<u8> {
        self.turned(written, self.rotation)
    }

    pub fn write_text(&self, text: &[u8]) -> Vec<u8> {
        self.turned(text, 26 - self.rotation)
    }

    fn turned(&self, text: &[u8], places: u8) -> Vec<u8> {
        let turn = |&byte: &u8| {
            if !byte.is_ascii_alphabetic() {
                return byte;
            }
            let is_capital = byte.is_ascii_uppercase() != self.swaps_case;
            let first = if is_capital { b'A' } else { b'a' };
            first + (byte.to_ascii_lowercase() - b'a' + places) % 26
        };
        let mut turned: Vec<_> = text.iter().map(turn).collect();
        self.text_order.apply(&mut turned);
        turned
    }
}
