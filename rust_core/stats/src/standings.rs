//! A board. Every pair of entries is tested, and an entry could hold any rank that the real leads
//! leave open.

use crate::graph::{Places, close};
use crate::holm::{Level, Test};
use crate::lead::Entry;
use crate::threads::share;
use crate::{Aggregate, Error, Over, Table, Threads};

/// Values this close, relative to their size, differ by rounding alone.
const ROUNDING: f64 = 1e-12;
/// What preparing an episode and testing a pair cost, in scores read.
const EPISODE_WORK: usize = 100;
const PAIR_WORK: usize = 100;

/// An entry's place on a board. Ranks and tiers count from 1.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Rank {
    /// Which of the tables given this is.
    pub entry: usize,
    pub value: f64,
    pub rank: usize,
    pub best: usize,
    pub worst: usize,
    pub tier: usize,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Standings {
    /// Best first. Ties keep the order given.
    pub ranks: Vec<Rank>,
    /// The real leads that follow from no others, as places in `ranks`: leader, then trailer.
    pub essential_leads: Vec<(usize, usize)>,
    /// Where no lead is real, about how many units would tell the best from the worst.
    pub units_needed: Option<u64>,
    led: Vec<Places>,
}

impl Standings {
    /// Every real lead, as places in `ranks`.
    pub fn leads(&self) -> impl Iterator<Item = (usize, usize)> {
        let rows = self.led.iter().enumerate();
        rows.flat_map(|(leader, led)| led.iter().map(move |trailer| (leader, trailer)))
    }
}

/// Ranks the tables. The rank intervals and the leads hold all together at 95%.
pub fn standings(
    tables: &[&Table],
    aggregate: Aggregate,
    over: Over,
    seed: u64,
    threads: Threads,
) -> Result<Standings, Error> {
    for table in tables {
        tables[0].check_same_tasks(table)?;
    }
    let episodes: usize = tables.iter().map(|table| table.scores().len()).sum();
    let entries = share(tables.len(), episodes * EPISODE_WORK, threads, |index| {
        Entry::new(tables[index], aggregate, over, seed)
    });
    let ranks = point_ranks(&entries, aggregate);
    let board = Board {
        entries: ranks.iter().map(|rank| &entries[rank.entry]).collect(),
        ranks: &ranks,
    };
    let work = board.pairs() * PAIR_WORK + tables.len() * episodes / 2;
    let mut led = board.real_leads(work, threads);
    let essential_leads = close(&mut led);
    // The best of more runs is another score.
    let more_would_help = essential_leads.is_empty() && aggregate != Aggregate::BestRun;
    let units_needed = more_would_help.then(|| board.units_needed());
    let mut standings = Standings {
        ranks: with_tiers(ranks.clone(), &led),
        essential_leads,
        units_needed: units_needed.flatten(),
        led,
    };
    for (leader, led) in standings.led.iter().enumerate() {
        standings.ranks[leader].worst -= led.len();
        led.iter()
            .for_each(|trailer| standings.ranks[trailer].best += 1);
    }
    Ok(standings)
}

/// Best first. Ties share the best of their places.
fn point_ranks(entries: &[Entry], aggregate: Aggregate) -> Vec<Rank> {
    let unplaced = |(entry, of): (usize, &Entry)| Rank {
        entry,
        value: of.value,
        rank: 1,
        best: 1,
        worst: entries.len(),
        tier: 1,
    };
    let mut ranks: Vec<Rank> = entries.iter().enumerate().map(unplaced).collect();
    ranks.sort_by(|a, b| b.value.total_cmp(&a.value));
    if aggregate.lower_is_better() {
        ranks.reverse();
    }
    for place in 1..ranks.len() {
        let (above, this) = (ranks[place - 1], &mut ranks[place]);
        let size = above.value.abs().max(this.value.abs());
        let tied = (above.value - this.value).abs() <= ROUNDING * size;
        this.rank = if tied { above.rank } else { place + 1 };
    }
    ranks.sort_by_key(|rank| (rank.rank, rank.entry));
    ranks
}

/// Going down the board, a tier ends at the first rank with an entry that one of the tier's
/// best really leads.
fn with_tiers(mut ranks: Vec<Rank>, led: &[Places]) -> Vec<Rank> {
    let (mut tier, mut leaders) = (0, 0..0);
    for tied in ranks.chunk_by_mut(|a, b| a.rank == b.rank) {
        let places = tied[0].rank - 1..tied[0].rank - 1 + tied.len();
        let leads_any = |led: &Places| places.clone().any(|place| led.contains(place));
        if tier == 0 || led[leaders.clone()].iter().any(leads_any) {
            (tier, leaders) = (tier + 1, places);
        }
        tied.iter_mut().for_each(|rank| rank.tier = tier);
    }
    ranks
}

/// Entries in the order of their ranks.
struct Board<'a> {
    entries: Vec<&'a Entry>,
    ranks: &'a [Rank],
}

impl Board<'_> {
    fn pairs(&self) -> usize {
        self.entries.len() * self.entries.len().saturating_sub(1) / 2
    }

    /// The places ranked below `leader` whose gap to it is worth enough episodes for `level`.
    fn within_reach(&self, leader: usize, level: Level) -> impl Iterator<Item = usize> {
        let rank = self.ranks[leader].rank;
        let below = self.ranks.partition_point(|other| other.rank <= rank)..self.ranks.len();
        let entry = self.entries[leader];
        below.filter(move |&trailer| entry.worth(self.entries[trailer]) >= level.worth)
    }

    /// Whom each place leads. Only the pairs that Holm's first step leaves open are kept in memory.
    fn real_leads(&self, work: usize, threads: Threads) -> Vec<Places> {
        let (places, strictest) = (self.entries.len(), Level::among(self.pairs()));
        if (0..places).all(|leader| self.within_reach(leader, strictest).next().is_none()) {
            return vec![Places::none_of(places); places];
        }
        let loosest = Level::among(1);
        let rows = share(places, work, threads, |leader| {
            let (mut led, mut open, mut scratch) = (Places::none_of(places), vec![], vec![]);
            for trailer in self.within_reach(leader, loosest) {
                match self.entries[leader].test(self.entries[trailer], &mut scratch) {
                    Some(test) if test.passes(strictest) => led.insert(trailer),
                    Some(test) if test.might_pass(loosest) => open.push((trailer, test)),
                    _ => {}
                }
            }
            (led, open)
        });
        let (mut led, mut open): (Vec<Places>, Vec<Vec<(usize, Test)>>) = rows.into_iter().unzip();
        Level::step_down(self.pairs(), |level| {
            for (led, open) in led.iter_mut().zip(&mut open) {
                let passed = open.extract_if(.., |(_, test)| test.passes(level));
                passed.for_each(|(trailer, _)| led.insert(trailer));
            }
            led.iter().map(Places::len).sum()
        });
        led
    }

    fn units_needed(&self) -> Option<u64> {
        self.ranks.last().filter(|last| last.rank > 1)?;
        let (best, worst) = (self.entries.first()?, self.entries.last()?);
        Some(best.units_needed(worst, Level::among(self.pairs())))
    }
}
