//! The moves of the position that is asked about, and how the walks are shared among them.

use five_game::{Point, Position};
use five_search::engine::{Assessment, Edge, EngineBoard, News, Value, WIN, choose, edges_for};

use crate::{Line, Source, Verdict};

/// The evaluator rules no move out.
const MIN_PRIOR: f32 = 1e-4;
/// An open move's score stays below that of odds of some thousands to one.
const MAX_MEAN: f32 = 0.9995;

pub struct Root {
    pub edge: Edge,
    pub proved: Option<Line>,
}

impl Root {
    pub fn point(&self) -> Point {
        self.edge.point()
    }

    pub fn score(&self) -> i32 {
        match self.edge.value {
            Value::Open(mean) => {
                (2.0 * mean.clamp(-MAX_MEAN, MAX_MEAN).atanh() * Line::SCALE) as i32
            }
            Value::Settled(score) => score.into(),
        }
    }

    pub fn is_settled(&self) -> bool {
        matches!(self.edge.value, Value::Settled(_))
    }

    /// Whether it is seen to win or to lose.
    pub fn is_decided(&self) -> bool {
        self.edge.value.is_won() || self.edge.value.is_lost()
    }

    /// Takes in a draw, or a win or a loss so many plies away unless the search has seen that already.
    pub fn settle(&mut self, verdict: Verdict, plies: i16) {
        match verdict {
            Verdict::Win if !self.edge.value.is_won() => {
                self.edge.value = Value::Settled(WIN - plies)
            }
            Verdict::Loss if !self.edge.value.is_lost() => {
                self.edge.value = Value::Settled(plies - WIN)
            }
            Verdict::Draw => self.edge.value = Value::Settled(0),
            _ => {}
        }
    }

    /// A proved win stays ahead of one that is only seen.
    fn rank(&self) -> (bool, f32) {
        let is_proved_win = self.proved.is_some() && self.edge.value.is_won();
        (is_proved_win, self.edge.merit())
    }
}

/// The best first.
pub struct Roots {
    pub moves: Vec<Root>,
    /// How many are wanted.
    lines: usize,
    guess: f32,
    walks: usize,
}

impl Roots {
    pub fn new(
        position: &Position,
        board: &mut EngineBoard,
        moves: &[Point],
        lines: usize,
    ) -> Roots {
        let mut candidates = Vec::new();
        let assessment = board.assess(&mut candidates);
        let guess = match assessment {
            Assessment::Open { guess, .. } => guess,
            _ => board.list_moves(&mut candidates),
        };
        candidates.retain(|(point, _)| moves.contains(point));
        let mut edges: Vec<Edge> = edges_for(&mut candidates, usize::MAX).collect();
        let is_listed = |point: &Point| candidates.iter().any(|(other, _)| other == point);
        let unlisted = moves.iter().filter(|point| !is_listed(point));
        edges.extend(unlisted.map(|&point| Edge::new(point, 0.0)));

        let fives = position.five_points(position.turn());
        let threats = position.five_points(position.turn().opponent());
        let root = |mut edge: Edge| {
            let (point, mut proved) = (edge.point(), None);
            edge.prior += MIN_PRIOR;
            edge.value = match assessment {
                _ if fives.contains(&point) => {
                    proved = Some(Line::proved(point, Verdict::Win, Source::Search));
                    Value::Settled(WIN)
                }
                // Of the moves that lose at once, a block still comes first.
                _ if threats.iter().any(|&five| five != point) => {
                    Value::Settled(1 - WIN + i16::from(threats.contains(&point)))
                }
                Assessment::Wins(first, size) if first == point => Value::of_proof(size),
                _ => Value::Open(guess),
            };
            Root { edge, proved }
        };
        let mut roots = Roots {
            moves: edges.into_iter().map(root).collect(),
            lines: lines.min(moves.len()),
            guess,
            walks: 0,
        };
        roots.sort();
        roots
    }

    pub fn sort(&mut self) {
        self.moves.sort_by(|a, b| {
            let (a, b) = (a.rank(), b.rank());
            b.0.cmp(&a.0).then(b.1.total_cmp(&a.1))
        });
    }

    pub fn best(&self) -> &[Root] {
        &self.moves[..self.lines]
    }

    pub fn find(&mut self, point: Point) -> Option<&mut Root> {
        self.moves.iter_mut().find(|root| root.point() == point)
    }

    /// The move for the next walk, or `None` if no walk could change the best ones. Each wanted
    /// line has its turn, in which the better lines' moves are left out.
    pub fn next(&mut self) -> Option<Edge> {
        for _ in 0..self.lines {
            let line = self.walks % self.lines;
            self.walks += 1;
            if line == 0 && self.lines > 1 {
                self.sort();
            }
            let moves = &mut self.moves[line..];
            if !moves[0].edge.value.is_won()
                && let Some(at) = choose(moves.iter().map(|root| &root.edge), self.guess)
            {
                moves[at].edge.busy += 1;
                return Some(moves[at].edge);
            }
        }
        None
    }

    pub fn record(&mut self, point: Point, news: News) {
        if let Some(root) = self.find(point) {
            root.edge.record(news);
        }
        if news.value.is_won() {
            self.sort();
        }
    }
}
