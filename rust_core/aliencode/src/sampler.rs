//! Probes that are written from the manual alone, by chance.

use crate::dice::Dice;
use crate::limits::{LINES_SHOWN, PROBE_BYTES};
use crate::primitives::Primitive;
use crate::rules::Rules;
use crate::steps::Sort;

/// Each prints a full screen, without a fault, if the manual is right.
pub fn random_probes(seed: u64, count: usize) -> Vec<String> {
    let mut key = [0; 32];
    key[..8].copy_from_slice(&seed.to_le_bytes());
    let (mut dice, manual) = (Dice::new(key), Rules::default());
    let mut probe = || loop {
        let lines = (0..LINES_SHOWN).map(|number| experiment(number, &manual, &mut dice));
        let probe = lines.collect::<Vec<_>>().join("\n");
        if probe.len() <= PROBE_BYTES {
            return probe;
        }
    };
    (0..count).map(|_| probe()).collect()
}

fn experiment(number: usize, manual: &Rules, dice: &mut Dice) -> String {
    let primitive = *dice.pick(Primitive::ALL);
    loop {
        let args = primitive.arguments().chars().map(|it| argument(it, dice));
        let call = format!(
            "{}({})",
            primitive.name(),
            args.collect::<Vec<_>>().join(", ")
        );
        let experiment = match dice.below(8) {
            0 | 1 => format!("DEF f{number}() RETURN {call} END EMIT(f{number}())"),
            2 => format!("IF {call} EMIT(1) ELSE EMIT(0) END"),
            3 => format!("FOR x IN {call} SET last{number} = x END EMIT(last{number})"),
            _ => format!("EMIT({call})"),
        };
        if !manual.probe(&experiment).failed {
            return experiment;
        }
    }
}

fn argument(letter: char, dice: &mut Dice) -> String {
    match letter {
        'n' if dice.below(4) == 0 => dice.between(-20, 126).to_string(),
        'n' => dice.between(0, 9).to_string(),
        'b' => Sort::Truth.draw(dice).to_string(),
        'l' => Sort::Numbers.draw(dice).to_string(),
        'w' => Sort::Words.draw(dice).to_string(),
        'c' => format!("\"{}\"", dice.word(1, 1)),
        't' if dice.below(4) == 0 => format!("\"{}\"", dice.between(1, 999)),
        't' => Sort::Text.draw(dice).to_string(),
        's' => argument(*dice.pick(&['l', 't']), dice),
        _ => argument(*dice.pick(&['n', 'c']), dice),
    }
}
