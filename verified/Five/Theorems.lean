import Five.Draw.Check
import Five.Plan

/-! What `five-check` accepts is true. `Claim.Holds` is defined in `Five/Game.lean`. -/
namespace Five

/-- If each part of a certificate is accepted, in however many runs, its claim holds. -/
theorem parts_sound (c : Certificate) {plan} (_ : c.plan = .ok plan)
    (accepted : ∀ part ∈ plan.parts, (part.check ()).isOk) : c.claim.Holds :=
  plan.suffices_all fun part mem =>
    match part.check (), accepted part mem with
    | .ok trace, _ => trace.property

theorem checkParts_ok {parts visits} (h : (checkParts visits parts).isOk) :
    ∀ part ∈ parts, (part.check ()).isOk := by
  fun_induction checkParts <;> simp_all [Except.isOk, Except.toBool, throw, throwThe, MonadExceptOf.throw]

/-- If a certificate is accepted, its claim holds. -/
theorem check_sound (c : Certificate) (accepted : (check c).isOk) : c.claim.Holds := by
  unfold check at accepted
  split at accepted
  · exact parts_sound c ‹_› (checkParts_ok accepted)
  · contradiction

/-- If a certificate of format 3 is accepted, none of the colours that it names can force a win. -/
theorem checkDenial_sound (d : Denial) (accepted : (checkDenial d).isOk) : ∀ c ∈ d.claims, ¬c.1.Holds := by
  unfold checkDenial at accepted
  match denyAll d.nodes d.claims, accepted with
  | .ok visits, _ => exact visits.property

end Five
