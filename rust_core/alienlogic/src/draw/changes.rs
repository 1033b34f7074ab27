//! Draws the places where a world differs from the manual.

use crate::catalogue::{Catalogue, Change, Changes, Kind, Place};
use crate::dice::Dice;
use crate::system::Condition;

pub(super) const CHANGES: usize = 24;
/// A derived rule has a way round it, so only these bars make valid tasks unprovable.
const BASIC_BARS: usize = 6;
/// So many rules get another value, so many go back to the manual's, and so many leave it.
const DRIFTS_OF_EACH_SORT: usize = 2;

fn offers(place: &Place, kind: Kind) -> bool {
    place.changes.iter().any(|change| change.kind == kind)
}

fn pick_change(dice: &mut Dice, place: &Place, kind: Kind) -> String {
    // There are many conditions on letters, and they would crowd out the rest.
    let weight = |change: &Change| match change.clause.condition {
        Condition::Never => 3,
        Condition::OutsideSubproofs => 2,
        _ => 1,
    };
    let of_kind = place.changes.iter().filter(|change| change.kind == kind);
    let urn = Vec::from_iter(of_kind.flat_map(|it| std::iter::repeat_n(it, weight(it))));
    dice.pick(&urn).value.clone()
}

fn add(dice: &mut Dice, changes: &mut Changes, places: &[&Place], kind: Kind, count: usize) {
    let is_free = |place: &&&Place| !changes.contains_key(&place.id) && offers(place, kind);
    for place in dice
        .shuffled(places.iter().filter(is_free))
        .iter()
        .take(count)
    {
        changes.insert(place.id.clone(), pick_change(dice, place, kind));
    }
}

pub(super) fn draw(dice: &mut Dice) -> Changes {
    let all = Vec::from_iter(&Catalogue::get().places);
    let basic = Vec::from_iter(all.iter().copied().filter(|place| place.is_basic));
    let (allowed, altered) = (5 + dice.below(3), 4 + dice.below(3));
    let other_bars = CHANGES - BASIC_BARS - allowed - altered;
    let mut changes = Changes::new();
    add(dice, &mut changes, &basic, Kind::Barred, BASIC_BARS);
    add(dice, &mut changes, &all, Kind::Allowed, allowed);
    add(dice, &mut changes, &all, Kind::Altered, altered);
    add(dice, &mut changes, &all, Kind::Barred, other_bars);
    changes
}

/// Keeps the number of changes of each kind.
pub(super) fn drift(dice: &mut Dice, before: &Changes) -> Changes {
    let places = Catalogue::get().places.iter();
    let (changed, unchanged): (Vec<_>, Vec<_>) = places.partition(|it| before.contains_key(&it.id));
    let kind_of = |place: &Place| place.change(&before[&place.id]).map(|change| change.kind);
    let changed = changed
        .into_iter()
        .filter_map(|it| Some((it, kind_of(it)?)));
    let mut changed = dice.shuffled(changed).into_iter();
    let mut after = before.clone();
    for (place, kind) in changed.by_ref().take(DRIFTS_OF_EACH_SORT) {
        after.remove(&place.id);
        add(dice, &mut after, &unchanged, kind, 1);
    }
    let has_choice = |(place, kind): &(&Place, Kind)| {
        place.changes.iter().filter(|it| it.kind == *kind).count() > 1
    };
    for (place, kind) in changed.filter(has_choice).take(DRIFTS_OF_EACH_SORT) {
        while after[&place.id] == before[&place.id] {
            after.insert(place.id.clone(), pick_change(dice, place, kind));
        }
    }
    after
}
