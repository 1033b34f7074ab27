//! Any bytes, parsed and run as a probe and as an answer. The first byte chooses the rules.

#![no_main]

use std::sync::LazyLock;

use worldboard_aliencode::{Rules, catalogue};

#[path = "../../tests/aliencode/promises.rs"]
mod promises;

/// Between them they hold every value of every rule.
static WORLDS: LazyLock<Vec<Rules>> = LazyLock::new(|| {
    let world = |byte: usize| {
        let entries = catalogue().iter().enumerate();
        let chosen = entries
            .filter(|(at, _)| byte >> 6 != at % 4)
            .map(|(_, entry)| {
                let variant = &entry.variants[byte % entry.variants.len()];
                (entry.id.clone(), variant.value.clone())
            });
        Rules::new(&chosen.collect()).expect("rules from the catalogue")
    };
    (0..255).map(world).chain([Rules::default()]).collect()
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Some((&world, source)) = bytes.split_first() {
        promises::hold(
            &String::from_utf8_lossy(source),
            &WORLDS[usize::from(world)],
        );
    }
});
