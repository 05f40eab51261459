//! Reading the mistakes off the standings.

use std::fmt;

use five_game::{Color, Foul, Outcome, Point};
use five_records::Move;

use crate::{Reviewer, Standing};

/// A move that loses, or misses a win, or both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mistake {
    /// Counted from 1.
    pub number: usize,
    pub play: Move,
    /// The opponent's win is proved after it, and the last position that is known before it was not his.
    pub loses: bool,
    /// It loses, but the position before it is unknown: the game may have been lost already.
    pub at_the_latest: bool,
    pub miss: Option<Miss>,
    pub after: Standing,
    /// If the move is forbidden.
    pub foul: Option<Foul>,
}

/// A proved win that was there before a move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Miss {
    pub by: Point,
    /// Passing over a five counts even if the game stays won.
    pub is_five: bool,
    /// Whether its side is proved unable to win after the move.
    pub is_thrown_away: bool,
    /// If nothing is known after the move, the later one after which its side's win is proved again.
    pub regained: Option<usize>,
}

pub fn find(game: &Reviewer) -> Vec<Mistake> {
    let standings = &game.standings;
    let judge = |index: usize| {
        let (position, play) = (&game.positions[index], game.line[index]);
        let (before, after) = (standings[index], standings[index + 1]);
        let (mover, opponent) = (Some(play.color), Some(play.color.opponent()));
        let foul = play
            .point
            .filter(|_| play.color == Color::Black)
            .and_then(|point| position.foul(point));
        // Nothing shows that a side which was lost before some unknown positions ever got out.
        let since = (1..=index).rfind(|&at| !game.follows(at - 1)).unwrap_or(0);
        let was_safe = |at: usize| game.cannot_win_at(at).has(play.color.opponent());
        let last_known =
            (since..=index).rfind(|&at| was_safe(at) || standings[at].winner() == opponent);
        let loses = after.winner() == opponent && last_known.is_none_or(was_safe);
        let miss = match before {
            Standing::Proved { by: Some(by), .. }
                if after != Standing::Over(Outcome::Won(play.color)) =>
            {
                let is_five = position.five_points(play.color).contains(&by);
                let next_known =
                    (index + 1..standings.len()).find(|&at| standings[at] != Standing::Unknown);
                let regained =
                    next_known.filter(|&at| at > index + 1 && standings[at].winner() == mover);
                (is_five || after.winner() != mover).then_some(Miss {
                    by,
                    is_five,
                    is_thrown_away: game.cannot_win_at(index + 1).has(play.color),
                    regained,
                })
            }
            _ => None,
        };
        let is_mistake = (loses || miss.is_some()) && game.follows(index);
        is_mistake.then_some(Mistake {
            number: index + 1,
            play,
            loses,
            at_the_latest: loses && before == Standing::Unknown && !was_safe(index),
            miss,
            after,
            foul,
        })
    };
    (0..standings.len() - 1).filter_map(judge).collect()
}

impl fmt::Display for Mistake {
    /// One line for people. The wording may change.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (number, Move { color, point }) = (self.number, self.play);
        let played = point.map_or("pass".into(), |point| point.to_string());
        if self.at_the_latest
            && let Standing::Proved { winner, by } = self.after
        {
            write!(
                f,
                "lost by move {number} at the latest: after {color}'s {played}, {winner} wins"
            )?;
            return by.map_or(Ok(()), |by| write!(f, " by {by}"));
        }
        write!(f, "move {number}: {color}'s {played} ")?;
        let is_thrown_away = self.miss.is_some_and(|miss| miss.is_thrown_away);
        if let Some(Miss { by, is_five, .. }) = self.miss {
            let misses = match (is_five, self.loses) {
                (true, _) => "misses five at",
                (false, true) => "misses a win by",
                (false, false) if is_thrown_away => "throws away the win by",
                (false, false) => "may miss a win by",
            };
            write!(
                f,
                "{misses} {by}{}",
                if self.loses { " and " } else { "; " }
            )?;
        }
        match (self.after, self.foul) {
            (_, Some(foul)) => write!(f, "loses, as it is forbidden ({foul})"),
            (Standing::Proved { winner, by }, _) if winner != color => {
                write!(f, "loses; {winner} then wins")?;
                by.map_or(Ok(()), |by| write!(f, " by {by}"))
            }
            (Standing::Proved { .. }, _) => write!(f, "{color} still wins"),
            (Standing::Over(outcome), _) => write!(f, "{outcome}"),
            (Standing::Drawn { .. }, _) => f.write_str("it is then a draw"),
            (Standing::Unknown, _) if is_thrown_away => write!(f, "{color} can no longer win"),
            (Standing::Unknown, _) => {
                f.write_str("no win was found after it")?;
                let regained = self.miss.and_then(|miss| miss.regained);
                regained.map_or(Ok(()), |at| {
                    write!(
                        f,
                        ", but {} has lost by move {at} at the latest",
                        color.opponent()
                    )
                })
            }
        }
    }
}
