use std::collections::HashSet;

use worldboard_games::{Entity, Field};

use crate::steps::{alive, rules};

fn cell(entity: &Entity) -> (i32, i32) {
    ((entity.x * 20.0) as i32, (entity.y * 20.0) as i32)
}

fn ahead(entity: &Entity, direction: f32) -> (i32, i32) {
    let ((x, y), (dx, dy)) = (
        cell(entity),
        [(0, -1), (1, 0), (0, 1), (-1, 0)][direction as usize],
    );
    (x + dx, y + dy)
}

rules! { "snake";
    fn the_snake_is_one_chain_that_shares_no_cell_with_itself_or_the_food(step) {
        let length = alive(&step.after[..47]);
        for (index, pair) in step.after[..length].windows(2).enumerate() {
            assert!(pair[1].alive && pair[0][Field::SegmentIndex] == index as f32);
            assert_eq!(ahead(&pair[1], pair[0][Field::Direction]), cell(&pair[0]));
        }
        let cells: HashSet<_> = step.after.iter().filter(|each| each.alive).map(cell).collect();
        assert_eq!(cells.len(), length + 1);
    }

    fn the_head_moves_a_cell_never_backwards_and_the_body_follows(step) {
        for (was, is) in step.survivors(0..1) {
            assert_eq!(cell(is), ahead(was, is[Field::Direction]));
            assert_ne!((is[Field::Direction] - was[Field::Direction]).abs(), 2.0);
            for slot in 1..alive(&step.after[..47]) {
                assert_eq!(cell(&step.after[slot]), cell(&step.before[slot - 1]));
            }
        }
    }

    fn it_grows_by_one_exactly_when_it_eats(step) {
        for (_, head) in step.survivors(0..1) {
            let eats = cell(head) == cell(&step.before[47]);
            assert_eq!(alive(step.after), alive(step.before) + usize::from(eats));
            assert_eq!(step.world.points == 1, eats);
            assert_eq!(step.before[47] != step.after[47], eats);
        }
    }

    fn it_dies_whole_and_only_beside_a_wall_or_itself(step) {
        if step.lives_lost == 1 {
            assert_eq!(alive(&step.after[..47]), 0);
            let around = [0.0, 1.0, 2.0, 3.0].map(|way| ahead(&step.before[0], way));
            let body = &step.before[2..alive(&step.before[..47]) - 1];
            assert!(if step.saw("wall_hit") {
                around.iter().any(|&(x, y)| x.min(y) < 0 || x.max(y) > 19)
            } else {
                body.iter().any(|segment| around.contains(&cell(segment)))
            });
        }
    }
}
