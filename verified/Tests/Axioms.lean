import Five.Theorems

/-! The theorems say what the manual quotes, and rest on Lean's three standard axioms alone. -/
open Five

example : ∀ c : Certificate, (check c).isOk → c.claim.Holds := check_sound

/-- info: 'Five.check_sound' depends on axioms: [propext, Classical.choice, Quot.sound] -/
#guard_msgs in #print axioms check_sound

/-- info: 'Five.parts_sound' depends on axioms: [propext, Classical.choice, Quot.sound] -/
#guard_msgs in #print axioms parts_sound

example : ∀ d : Denial, (checkDenial d).isOk → ∀ c ∈ d.claims, ¬c.1.Holds := checkDenial_sound

/-- info: 'Five.checkDenial_sound' depends on axioms: [propext, Classical.choice, Quot.sound] -/
#guard_msgs in #print axioms checkDenial_sound
