use std::collections::HashMap;

use five_game::{Color, Outcome, Position};

/// Whether a colour can force a win. A side without a legal move passes, and two passes running are a draw.
pub struct Minimax {
    attacker: Color,
    may_pass: Vec<Color>,
    known: HashMap<(Position, bool), bool>,
}

pub fn wins(position: &Position, attacker: Color, may_pass: &[Color]) -> bool {
    let (may_pass, known) = (may_pass.to_vec(), HashMap::new());
    Minimax {
        attacker,
        may_pass,
        known,
    }
    .wins(position, false)
}

impl Minimax {
    fn wins(&mut self, position: &Position, after_pass: bool) -> bool {
        if let Some(outcome) = position.outcome() {
            return outcome == Outcome::Won(self.attacker);
        }
        let key = (position.clone(), after_pass);
        if let Some(&wins) = self.known.get(&key) {
            return wins;
        }
        let (wanted, moves) = (
            position.turn() == self.attacker,
            position.legal_moves().unwrap(),
        );
        let may_pass = moves.is_empty() || self.may_pass.contains(&position.turn());
        let gets_it = !position.five_points(position.turn()).is_empty()
            || (moves.iter())
                .any(|&cell| self.wins(&position.after(cell).unwrap(), false) == wanted)
            || may_pass && (!after_pass && self.wins(&position.passed(), true)) == wanted;
        self.known.insert(key, gets_it == wanted);
        gets_it == wanted
    }
}
