//! Certificates that are wrong only through a spare four, or through a stone that changes a verdict
//! of Renju. The checker has one reason each to look there.

use five_game::Point;
use five_proof::{Certificate, CheckError, CheckOptions, Zone, check, longest_win};

/// Two open threes, far from the corner in which the cases are set.
const CROSS: &str = "19,20 20,20 21,20 20,19 20,21";
/// Node 0 extends the row, and node 1 the column.
const EXTENSIONS: &str = "0 22,20\n1 20,22";

/// A certificate in which the winner has the cross as well.
#[derive(Clone)]
struct Case {
    rule: &'static str,
    winner: &'static str,
    black: String,
    white: String,
    nodes: String,
}

impl Case {
    /// The winner extends whichever three the loser leaves alone. `game` is the rule and the winner.
    fn new(game: &'static str, black: &str, white: &str) -> Case {
        let (rule, winner) = game.split_once(' ').unwrap();
        let case = Case {
            rule,
            winner,
            black: black.into(),
            white: white.into(),
            nodes: "2 - 18,20=1 22,20=1 23,20=1 *=0".into(),
        };
        match winner {
            "black" => case.with(CROSS, ""),
            _ => case.with("", CROSS),
        }
    }

    fn with(&self, black: &str, white: &str) -> Case {
        Case {
            black: format!("{} {black}", self.black),
            white: format!("{} {white}", self.white),
            ..self.clone()
        }
    }

    /// Replaces the nodes from 2 on.
    fn nodes(&self, nodes: &str) -> Case {
        Case {
            nodes: nodes.into(),
            ..self.clone()
        }
    }

    /// The winner answers s21, and no other reply, with `play`.
    fn after_one_reply(&self, play: &str) -> Case {
        self.nodes(&format!("2 {play}\n3 - 18,20=2 22,20=1 23,20=1 *=0"))
    }

    /// The winner answers the pass with `play`, and the replies in the corner, but for those
    /// `unlisted`, with the cross.
    fn after_the_pass(&self, play: &str, unlisted: &[&str]) -> Case {
        let listed: String = (0..144)
            .map(|index| format!("{},{}", index % 12, index / 12))
            .filter(|cell| !unlisted.contains(&cell.as_str()))
            .map(|cell| format!(" {cell}=0"))
            .collect();
        self.nodes(&format!("2 {play}\n3 -{listed} *=2"))
    }

    fn loser(&self) -> &'static str {
        match self.winner {
            "black" => "white",
            _ => "black",
        }
    }

    fn read(&self, turn: &str, nodes: &str) -> Certificate {
        let text = format!(
            "five-proof 1\nrule {}\nboard 26\nblack {}\nwhite {}\nturn {turn}\nwinner {}\n{nodes}",
            self.rule, self.black, self.white, self.winner
        );
        Certificate::read(text.as_bytes()).unwrap()
    }

    fn certificate(&self) -> Certificate {
        self.read(self.loser(), &format!("{EXTENSIONS}\n{}", self.nodes))
    }

    /// The same stones with the winner to move, who wins with `play`.
    fn won_by(&self, play: &str) -> Certificate {
        self.read(self.winner, &format!("0 {play}"))
    }

    /// "verified", or the line that fails. Playing every four out has to agree.
    fn verdict(&self) -> String {
        let (certificate, options) = (self.certificate(), CheckOptions::default());
        let paired = check(&certificate, &options);
        assert_eq!(paired.is_ok(), longest_win(&certificate, &options).is_ok());
        match paired {
            Ok(_) => "verified".into(),
            Err(CheckError::Rejected { line, .. }) => {
                let steps = line
                    .iter()
                    .map(|step| step.map_or("pass".into(), |cell| cell.to_string()));
                steps.collect::<Vec<_>>().join(" ")
            }
            Err(error @ CheckError::Undecided(_)) => panic!("{error}"),
        }
    }

    #[track_caller]
    fn is_spoilt_by(&self, black: &str, white: &str, line: &str) {
        assert_eq!(self.verdict(), "verified");
        assert_eq!(self.with(black, white).verdict(), line);
    }
}

fn zone(certificate: &Certificate) -> Zone {
    check(certificate, &CheckOptions::default()).unwrap().zone
}

fn level(case: &Case, x: i32, y: i32) -> u8 {
    zone(&case.certificate()).level(Point::new(x, y))
}

/// A closed three on the edge, with the pair d4 and e4.
const THREE: &str = "0,3 1,3 2,3";

/// After White's e4 the block on f4 is a double three. A black stone on f1 makes one of them false.
fn banned_block() -> Case {
    Case::new("renju white", "0,3 5,4 5,5 6,2 7,1", "1,3 2,3 3,3 5,7")
}

/// Black's f6 makes a straight four, a three, and a three that is false since h6 would be a double
/// four. A white stone on h7 lifts that ban.
fn false_three() -> Case {
    Case::new(
        "renju black",
        "2,2 3,3 4,4 5,6 5,7 6,5 8,5 7,2 7,3 7,4",
        "7,1",
    )
}

#[test]
fn an_exchange_takes_the_winners_move() {
    Case::new("freestyle black", "16,22", "").is_spoilt_by(
        "",
        "17,22 18,22 19,22",
        "u23 v23 s21 u23",
    );
}

#[test]
fn an_exchange_takes_the_winners_five() {
    Case::new("freestyle black", "16,23", "").is_spoilt_by(
        "",
        "17,23 18,23 19,23",
        "u24 v24 s21 u23 u19",
    );
}

#[test]
fn a_listed_four_is_no_exchange() {
    Case::new("freestyle black", "", "")
        .nodes("2 - 3,3=0 18,20=1 22,20=1 23,20=1 *=0")
        .is_spoilt_by("", THREE, "d4 w21 e4");
}

#[test]
fn an_exchange_makes_an_open_three() {
    Case::new("freestyle black", "", "3,4 3,5").is_spoilt_by("", THREE, "d4 e4 d3 d2 d7");
}

#[test]
fn two_exchanges_make_an_open_three() {
    let case = Case::new("freestyle black", "8,5", "3,6");
    assert_eq!(case.with("", THREE).verdict(), "verified");
    case.with("", "5,5 6,5 7,5")
        .is_spoilt_by("", THREE, "d4 e4 d6 e6 d5 d3 d8");
}

#[test]
fn a_block_makes_six_of_the_winners_five() {
    let three = "17,24 18,24 19,24";
    Case::new("standard black", "16,24", "").is_spoilt_by("", three, "v25 u25 s21 u23 u19");
    assert_eq!(
        Case::new("freestyle black", "16,24", three).verdict(),
        "verified"
    );
}

#[test]
fn a_block_is_forbidden() {
    Case::new("renju black", "4,4 4,5 5,4 6,5", "").is_spoilt_by("", THREE, "d4 e4");
}

#[test]
fn one_block_forbids_another() {
    let (case, other) = (
        Case::new("renju black", "4,4 4,5 5,4 6,10", ""),
        "6,7 6,8 6,9",
    );
    assert_eq!(case.with("", other).verdict(), "verified");
    case.with("", THREE).is_spoilt_by("", other, "g7 g6 d4 e4");
}

#[test]
fn a_block_forbids_the_winners_move() {
    Case::new("renju black", "2,2 3,3 4,4 5,6 5,7 6,5 7,0", "")
        .after_one_reply("5,5")
        .is_spoilt_by("", "7,1 7,2 7,3", "h5 h6 s21 f6");
}

#[test]
fn an_exchange_lifts_a_ban() {
    banned_block()
        .after_one_reply("4,3")
        .is_spoilt_by("2,0 3,0 4,0", "1,0", "f1 g1 s21 e4 f4");
}

#[test]
fn an_exchange_makes_a_false_three_real() {
    false_three()
        .after_one_reply("5,5")
        .is_spoilt_by("12,6", "8,6 10,6 11,6", "h7 j7 s21 f6");
}

#[test]
fn exchanges_that_hold_one_by_one_fail_together() {
    // After Black's i6 every block of either pair is a four, so White has time for one exchange only.
    // Before it he can have both e6 and j6 blocked, and then f6 makes six.
    let black = "6,5 7,5 1,6 2,6 3,6 10,6 11,6 12,6 4,10 9,10";
    let (first, second) = ("4,7 4,8 4,9", "9,7 9,8 9,9");
    let case = Case::new("standard black", black, "10,5");
    let nodes =
        |listed: &str| format!("2 5,5\n3 8,5 5,5=1 {listed} *=2\n4 - 18,20=3 22,20=1 23,20=1 *=0");
    assert_eq!(
        case.nodes(&nodes("4,5=1")).with("", second).verdict(),
        "verified"
    );
    assert_eq!(
        case.nodes(&nodes("9,5=1")).with("", first).verdict(),
        "verified"
    );
    let both = case.nodes(&nodes("")).with("", first).with("", second);
    assert_eq!(both.verdict(), "e7 e6 j7 j6 s21 i6 pass f6 pass");
}

#[test]
fn a_zone_allows_for_exchanges() {
    let idle = Case::new("freestyle black", "", THREE);
    assert_eq!([level(&idle, 3, 3), level(&idle, 4, 3)], [1, 1]);
    // Two stones on d5 to d8 would make a three with d4.
    assert_eq!([level(&idle, 3, 8), level(&idle, 3, 7)], [3, 2]);
    // This pair is played out, since d4 makes a closed three.
    let played = idle.with("3,6", "3,4 3,5");
    assert_eq!([level(&played, 3, 3), level(&played, 4, 3)], [1, 1]);
}

#[test]
fn a_stone_that_would_cancel_a_spare_four_is_at_level_one() {
    let beyond = |game| level(&Case::new(game, "", THREE), 5, 3);
    assert_eq!(
        [beyond("standard black"), beyond("freestyle black")],
        [1, 2]
    );
}

#[test]
fn a_reply_lifts_a_ban_below_the_pass() {
    let case = banned_block();
    assert_eq!(case.after_the_pass("4,3", &[]).verdict(), "verified");
    assert_eq!(case.after_the_pass("4,3", &["5,0"]).verdict(), "f1 e4 f4");
}

#[test]
fn a_reply_makes_a_false_three_real_below_the_pass() {
    let case = false_three();
    assert_eq!(case.after_the_pass("5,5", &[]).verdict(), "verified");
    assert_eq!(case.after_the_pass("5,5", &["7,6"]).verdict(), "h7 f6");
}

#[test]
fn a_derived_zone_keeps_a_ban() {
    let four = banned_block().with("", "4,3");
    let position = four.certificate().position().clone();
    let five = zone(&four.won_by("5,3"));
    assert_eq!(five.open_replies(&position), Some(Vec::new()));
    let derived = Zone::of_loser_node(&position, &five, []);
    assert_eq!(derived.level(Point::new(5, 0)), 1);
}

#[test]
fn a_derived_zone_keeps_a_three_false() {
    let (case, lifter) = (false_three(), Point::new(7, 6));
    let after = zone(&case.with("5,5", "").certificate());
    assert!(after.level(lifter) > 1);
    let before = after.with_winner_move(case.won_by("5,5").position(), Point::new(5, 5));
    assert_eq!(before.level(lifter), 1);
}

#[test]
fn a_pair_near_the_rim_of_the_grid_is_counted_as_on_a_wider_one() {
    // The idle stone decides how wide a grid the unbounded board gets at first.
    for idle in ["0,5", "9,5"] {
        let text = format!(
            "five-proof 1\nrule freestyle\nboard unbounded\n\
            black -12,10 -11,10 -10,10 -11,9 -11,11 -18,0 {idle}\nwhite -21,0 -20,0 -19,0\n\
            turn white\nwinner black\n0 -9,10\n1 -11,12\n2 - -13,10=1 -9,10=1 -8,10=1 *=0"
        );
        let certificate = Certificate::read(text.as_bytes()).unwrap();
        let zone = check(&certificate, &CheckOptions::default()).unwrap().zone;
        assert_eq!(zone.level(Point::new(-26, 0)), 2, "{idle}");
    }
}
