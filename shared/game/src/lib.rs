//! Boards, rules, symmetry and notation of five in a row.
