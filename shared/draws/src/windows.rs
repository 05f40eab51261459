//! The attacker's open windows, each as the cells that he still needs. Those of a line stand together, in order.

use crate::cells::{Cells, PerCell};

/// By the cells needed. Fitted on 7x7, 8x7 and one line of 8x8, for the attacker's moves and the defender's.
const ATTACK_WEIGHTS: [f32; 6] = [5.4, 3.8, 2.7, 2.0, 1.4, 1.0];
const DEFENCE_WEIGHTS: [f32; 6] = [14.2, 8.4, 4.9, 2.9, 1.7, 1.0];

/// What the defender can settle by pairs without loss.
pub struct Reduction<const N: usize> {
    pub pairs: Vec<Cells<N>>,
    /// The cells of the attacker's fours that were played out.
    pub forced: Cells<N>,
    /// For each cell, those that lie in all its windows, and so are at least as good for either side.
    pub betters: PerCell<Cells<N>, N>,
}

/// Whatever blocks a window blocks those that need more.
pub fn drop_larger<const N: usize>(windows: &mut Vec<Cells<N>>) {
    let mut kept = 0;
    for at in 0..windows.len() {
        let window = windows[at];
        while kept > 0 && window.is_within(windows[kept - 1]) {
            kept -= 1;
        }
        if kept == 0 || !windows[kept - 1].is_within(window) {
            windows[kept] = window;
            kept += 1;
        }
    }
    windows.truncate(kept);
}

pub fn after_attack<const N: usize>(windows: &[Cells<N>], cell: usize) -> Vec<Cells<N>> {
    let mut after = Vec::from_iter(windows.iter().map(|window| window.without(cell)));
    drop_larger(&mut after);
    after
}

pub fn after_defence<const N: usize>(windows: &[Cells<N>], cell: usize) -> Vec<Cells<N>> {
    let mut after = windows.to_vec();
    after.retain(|window| !window.has(cell));
    after
}

/// The cells of each way to win at once, or by two fours with one move.
pub fn quick_wins<const N: usize>(windows: &[Cells<N>]) -> impl Iterator<Item = Cells<N>> {
    let threes = |count| windows[..count].iter().copied().filter(|it| it.len() == 2);
    let fives = windows.iter().copied().filter(|it| it.len() <= 1);
    let later = windows.iter().enumerate().filter(|(_, it)| it.len() == 2);
    fives.chain(later.flat_map(move |(at, &own)| {
        let crossing = threes(at).filter(move |&other| other != own && other.meets(own));
        crossing.map(move |other| other | own)
    }))
}

/// The defender's moves that stop each quick win, and the cells of the wins that rule the others out.
pub fn urgent_cells<const N: usize>(windows: &[Cells<N>]) -> (Cells<N>, Cells<N>) {
    let (mut left, mut needed) = (Cells::union(windows), Cells::NONE);
    for win in quick_wins(windows) {
        if left.len() > 1 || !left.is_within(win) {
            (left, needed) = (left & win, needed | win);
        }
    }
    (left, needed)
}

pub fn betters<const N: usize>(windows: &[Cells<N>]) -> PerCell<Cells<N>, N> {
    let mut betters = PerCell::filled(Cells::ALL);
    for &window in windows {
        window.iter().for_each(|cell| betters[cell] &= window);
    }
    betters
}

/// For the attacker to move. The error is the cells with which he wins.
pub fn reduce<const N: usize>(windows: &mut Vec<Cells<N>>) -> Result<Reduction<N>, Cells<N>> {
    let (mut pairs, mut forced) = (Vec::new(), Cells::NONE);
    loop {
        drop_larger(windows);
        if let Some(win) = quick_wins(windows).next() {
            return Err(win | forced);
        }
        let betters = betters(windows);
        let (mut blocked, mut given) = (Cells::NONE, Cells::NONE);
        for cell in Cells::union(windows).iter() {
            if (blocked | given).has(cell) {
                continue;
            }
            for better in (betters[cell].without(cell) - blocked - given).iter() {
                let pair = Cells::one(cell).with(better);
                if betters[better].has(cell) {
                    blocked |= pair;
                } else if betters[cell] == pair && windows.contains(&pair) {
                    // A four whose block does nothing else costs the attacker nothing.
                    (blocked, given) = (blocked.with(cell), given.with(better));
                    forced |= pair;
                } else {
                    continue;
                }
                pairs.push(pair);
                break;
            }
        }
        if blocked.is_empty() {
            return Ok(Reduction {
                pairs,
                forced,
                betters,
            });
        }
        windows.retain(|window| !window.meets(blocked));
        windows
            .iter_mut()
            .for_each(|window| *window = *window - given);
    }
}

/// Takes out some that share no cell with the rest, and cannot be split so themselves.
pub fn take_part<const N: usize>(windows: &mut Vec<Cells<N>>) -> Option<Vec<Cells<N>>> {
    let (mut cells, mut before) = (*windows.first()?, Cells::NONE);
    while cells != std::mem::replace(&mut before, cells) {
        for &window in windows.iter() {
            if window.meets(cells) {
                cells |= window;
            }
        }
    }
    Some(
        windows
            .extract_if(.., |window| window.meets(cells))
            .collect(),
    )
}

/// The same for any order of the windows.
pub fn key<const N: usize>(windows: impl IntoIterator<Item = Cells<N>>) -> u64 {
    (windows.into_iter().map(Cells::hash)).fold(0, u64::wrapping_add)
}

fn summed<const N: usize>(
    windows: &[Cells<N>],
    weight: impl Fn(Cells<N>) -> f32,
) -> PerCell<f32, N> {
    let mut sums = PerCell::filled(0.0);
    for &window in windows {
        let weight = weight(window);
        window.iter().for_each(|cell| sums[cell] += weight);
    }
    sums
}

pub fn attack_scores<const N: usize>(windows: &[Cells<N>]) -> PerCell<f32, N> {
    summed(windows, |window| ATTACK_WEIGHTS[window.len()])
}

/// A window counts for more if its cells lie in many others, since it is then hard to pair off.
pub fn defence_scores<const N: usize>(windows: &[Cells<N>]) -> PerCell<f32, N> {
    let attack = attack_scores(windows);
    summed(windows, |window| {
        let mean = window.iter().map(|cell| attack[cell]).sum::<f32>() / window.len() as f32;
        DEFENCE_WEIGHTS[window.len()] * mean * mean
    })
}

/// The fives that the attacker would get on average in the heaviest part, if each cell went by a coin.
/// It is 1.9 on the empty 7x7 board, 3 on 8x8 and 4.4 on 9x9.
pub fn weight<const N: usize>(mut windows: Vec<Cells<N>>) -> f32 {
    drop_larger(&mut windows);
    let of_part = |part: Vec<Cells<N>>| part.iter().map(|it| 0.5f32.powi(it.len() as i32)).sum();
    (std::iter::from_fn(|| take_part(&mut windows)).map(of_part)).fold(0.0, f32::max)
}
