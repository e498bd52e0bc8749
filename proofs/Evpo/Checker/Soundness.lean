import Evpo.Checker.Check
import Evpo.Checker.LowerSoundness
import Evpo.Checker.UpperSoundness

/-! # If the checker accepts, the claims hold -/

namespace Evpo.Certificate
open Model Sparse
variable {c : Certificate} {state state' : State} {claim : Claim} {inside : Section} {x least most : Rat}

def SoundSection (c : Certificate) : Section → Prop
  | .closed => True
  | .points points => c.PointsFit points
  | .upper upper => c.SoundUpper upper
  | .nodes nodes => c.NodesFit nodes
  | .lower lower => c.SoundLower lower

structure SoundState (c : Certificate) (state : State) : Prop where
  stages : c.Sound state.stages
  inside : c.SoundSection state.inside
  uppers : ∀ root ∈ state.uppers, c.AtMost root.level root.action root.bound
  lowers : ∀ root ∈ state.lowers, c.AtLeast root.level root.action root.bound

theorem asUpper_sound (hc : c.WellFormed) (hs : c.SoundSection inside) {u} (h : c.asUpper inside = some u) :
    c.SoundUpper u := by
  cases inside <;> cases h
  · exact openUpper_sound hc hs
  · exact hs

theorem asLower_sound (hs : c.SoundSection inside) {w} (h : c.asLower inside = some w) : c.SoundLower w := by
  cases inside <;> cases h
  · exact openLower_sound hs
  · exact hs

theorem step_sound (hc : c.WellFormed) (hs : c.SoundState state) {line : Line} (h : c.step state line = some state') :
    c.SoundState state' := by
  have ⟨stages, inside, uppers, lowers⟩ := hs
  unfold step at h
  split at h <;> try simp only [Option.bind_eq_bind, Option.bind_eq_some_iff, Option.ite_some_none_eq_some] at h
  · cases h; exact ⟨stages, inside, uppers, lowers⟩
  · obtain ⟨_, h, ⟨⟩⟩ := h
    exact ⟨stageLine_sound hc stages h, inside, uppers, lowers⟩
  · obtain ⟨_, -, ⟨⟩⟩ := h
    exact hs
  · exact h.2 ▸ ⟨stages, by simp [SoundSection, PointsFit], uppers, lowers⟩
  · rw [‹state.inside = _›] at inside
    exact h.2 ▸ ⟨stages, Array.forall_mem_push.2 ⟨h.1, inside⟩, uppers, lowers⟩
  · obtain ⟨_, opened, _, h, ⟨⟩⟩ := h
    exact ⟨stages, upperLine_sound hc (asUpper_sound hc inside opened) h, uppers, lowers⟩
  · exact h.2 ▸ ⟨stages, by simp [SoundSection, NodesFit], uppers, lowers⟩
  · rw [‹state.inside = _›] at inside
    obtain ⟨_, -, ⟨-, terminal⟩, rfl⟩ := h
    exact ⟨stages, Array.forall_mem_push.2 ⟨terminal, inside⟩, uppers, lowers⟩
  · obtain ⟨_, opened, _, h, ⟨⟩⟩ := h
    exact ⟨stages, lowerLine_sound hc (asLower_sound inside opened) h, uppers, lowers⟩
  · rw [‹state.inside = _›] at inside
    cases h; exact ⟨stages, trivial, List.forall_mem_append.2 ⟨SoundUpper.roots inside, uppers⟩, lowers⟩
  · rw [‹state.inside = _›] at inside
    cases h; exact ⟨stages, trivial, uppers, List.forall_mem_append.2 ⟨SoundLower.roots inside, lowers⟩⟩
  · cases h; exact ⟨stages, trivial, uppers, lowers⟩
  · cases h; exact ⟨stages, trivial, uppers, lowers⟩
  · cases h

theorem rootsFor_sound {P : Level → Nat → Rat → Prop} {roots : List Root}
    (h : ∀ root ∈ roots, P root.level root.action root.bound) (listed : x ∈ c.rootsFor roots claim) :
    P (c.level claim.blind) claim.action x := by
  obtain ⟨root, ⟨proved, level, action⟩, rfl⟩ := by simpa [rootsFor] using listed
  exact level ▸ action ▸ h root proved

theorem Finally.of_horizon (hc : c.WellFormed) {P : Nat → Rat → Prop}
    (h : ∃ H, c.horizon = some H ∧ P H 0) : c.Finally fun n ε => P (n + 1) (c.discount * ε) := by
  obtain ⟨H, horizon, h⟩ := h
  have : H - 1 + 1 = H := by grind [WellFormed]
  simpa only [Finally, horizon, this, Rat.mul_zero]

/-- The level of a claim has the claim's value, at every horizon that the claim is about. -/
theorem value_eq (hc : c.WellFormed) (ha : claim.action < c.actions) {n : Nat} (hn : ∀ H ∈ c.horizon, H = n + 1) :
    c.value claim (n + 1) = c.sign * c.model.qAt (n + 1) (c.level claim.blind) c.belief.get claim.action := by
  have nonneg := hc.belief.distribution.1
  unfold value level
  cases claim.blind with
  | none => exact congrArg _ (qAt_none hc.valid nonneg ha).symm
  | some k =>
    simp only [Option.filter_some]
    split
    · rw [qAt_some hc.valid nonneg ha]
    · rw [qAt_none hc.valid nonneg ha, Qk_eq_Qinf (by omega) (by cases h : c.horizon <;> simp_all)]

theorem holds_of_bounds (hc : c.WellFormed) (ha : claim.action < c.actions)
    (below : c.AtLeast (c.level claim.blind) claim.action least)
    (above : c.AtMost (c.level claim.blind) claim.action most)
    (lower : claim.lower ≤ if c.sign = 1 then least else -most)
    (upper : (if c.sign = 1 then most else -least) ≤ claim.upper) : c.Holds claim := by
  have between {gain ε : Rat} (h₁ : least ≤ gain + ε) (h₂ : gain ≤ most + ε) :
      claim.lower - ε ≤ c.sign * gain ∧ c.sign * gain ≤ claim.upper + ε := by
    rcases hc.1 with sign | sign <;> rw [sign] at lower upper ⊢ <;> grind only
  cases horizon : c.horizon <;> simp only [Holds, AtLeast, AtMost, Finally, horizon] at below above ⊢
  case some H =>
    obtain ⟨n, rfl⟩ : ∃ n, H = n + 1 := ⟨H - 1, by grind [WellFormed]⟩
    have := between below above
    rw [value_eq hc ha (by simp [horizon])]
    simp only [Nat.add_sub_cancel] at this
    grind only
  case none =>
    obtain ⟨⟨C₁, below⟩, C₂, above⟩ := And.intro below above
    refine ⟨max C₁ C₂, fun h hh => ?_⟩
    obtain ⟨n, rfl⟩ : ∃ n, h = n + 1 := ⟨h - 1, by omega⟩
    have widen {C} (le : C ≤ max C₁ C₂) : c.discount * (C * c.discount ^ n) ≤ max C₁ C₂ * c.discount ^ (n + 1) :=
      Rat.le_trans (Std.le_of_eq (by grind only [Rat.pow_succ]))
        (Rat.mul_le_mul_of_nonneg_right le (Rat.pow_nonneg hc.2.1))
    rw [value_eq hc ha (by simp [horizon])]
    exact between (Rat.le_trans (below n) (Rat.add_le_add_left.2 (widen (by grind only [Rat.max_def]))))
      (Rat.le_trans (above n) (Rat.add_le_add_left.2 (widen (by grind only [Rat.max_def]))))

theorem follows_sound (hc : c.WellFormed) (hs : c.SoundState state) {plan term}
    (h : c.follows state claim plan term = some ()) : c.Holds claim := by
  simp only [follows, Option.bind_eq_bind, Option.bind_eq_some_iff, Option.ite_some_none_eq_some] at h
  obtain ⟨least, hleast, most, hmost, ⟨ha, lower, upper⟩, -⟩ := h
  refine holds_of_bounds (least := least) (most := most) hc ha ?_ ?_ (by grind only) (by grind only)
  · cases plan with
    | none =>
      have : Std.MaxEqOr Rat := ⟨by grind only [Rat.max_def]⟩
      exact rootsFor_sound hs.lowers (List.max?_mem hleast)
    | some plan =>
      exact Finally.of_horizon (P := fun h ε => least ≤ c.model.qAt h _ _ _ + ε) hc
        (by simpa only [Rat.add_zero] using planBound_sound hc hs.stages hleast)
  · cases term with
    | none => exact rootsFor_sound hs.uppers (List.min?_mem hmost)
    | some term =>
      exact Finally.of_horizon (P := fun h ε => c.model.qAt h _ _ _ ≤ most + ε) hc
        (by simpa only [Rat.add_zero] using termBound_sound hc hs.stages ha hmost)

theorem unproved_sound (hc : c.WellFormed) (hs : c.SoundState state) {lines : List Line}
    (h : c.unproved state lines = 0) {plan term} (listed : .claim claim plan term ∈ lines) : c.Holds claim := by
  fun_induction unproved c state lines with
  | case1 => cases listed
  | case2 state line lines state' stepped ih =>
    rcases List.mem_cons.1 listed with rfl | later
    · cases inside : state.inside <;> simp only [step, inside, reduceCtorEq] at stepped
      obtain ⟨_, followed, -⟩ := Option.bind_eq_some_iff.1 stepped
      exact follows_sound hc hs followed
    · exact ih (step_sound hc hs stepped) h later
  | case3 => omega

/-- An accepted certificate has a valid model, a true belief and a claim for every listed k and every action, and each
of its claims holds. -/
theorem check_sound (h : c.check = .accepted) :
    c.model.Valid ∧ IsDistribution c.states c.belief.get ∧ c.Complete ∧ ∀ claim ∈ c.claims, c.Holds claim := by
  obtain ⟨hc, proved, complete⟩ : c.WellFormed ∧ c.unproved { stages.current := c.last } c.body = 0 ∧ c.Complete := by
    grind [check]
  refine ⟨hc.valid, hc.belief.distribution, complete, fun claim listed => ?_⟩
  obtain ⟨line, listed, made⟩ := List.mem_filterMap.1 listed
  cases line <;> cases made
  refine unproved_sound hc ?_ proved listed
  exact ⟨⟨last_sound, by simp⟩, trivial, by simp, by simp⟩

end Evpo.Certificate
