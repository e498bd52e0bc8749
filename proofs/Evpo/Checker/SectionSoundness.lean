import Evpo.Checker.Sections

/-!
# Steps and leaps get a section to the horizon

`P n ε` stands for "the section's bounds hold with `n` steps left, once moved outward by `ε` for each unit of mass".
-/

namespace Evpo

theorem getD_vector {α} {f : Nat → α} {n i : Nat} {d : α} (hi : i < n) : (vector n f).getD i d = f i := by
  simp [vector, hi]

theorem le_max?_getD {xs : List Rat} {x : Rat} (h : x ∈ xs) : x ≤ xs.max?.getD 0 := by
  have : Std.Associative (max : Rat → Rat → Rat) := ⟨by grind⟩
  induction xs with
  | nil => cases h
  | cons y xs ih => cases rest : xs.max? <;> simp_all [List.max?_cons] <;> grind

theorem le_roundUp {grid : Nat} (h : 0 < grid) (x : Rat) : x ≤ roundUp grid x := by
  unfold roundUp; split
  · exact Rat.le_refl
  · have positive : (0 : Rat) < grid := Rat.natCast_pos.2 h
    refine Rat.le_of_mul_le_mul_right ?_ positive
    rw [Rat.div_mul_cancel (by grind)]
    exact Rat.le_ceil

theorem repeat?_sound {α} {f : α → Option α} {P : Nat → α → Prop} (step : ∀ n x y, P n x → f x = some y → P (n + 1) y)
    {count n : Nat} {x y : α} (hx : P n x) (h : repeat? f count x = some y) : P (n + count) y := by
  induction count generalizing n x with
  | zero => cases h; exact hx
  | succ count ih =>
    obtain ⟨z, hz, h⟩ := Option.bind_eq_some_iff.1 h
    exact Nat.add_right_comm n 1 count ▸ ih (step n x z hx hz) h

theorem drift_zero {γ δ κ : Rat} : drift γ δ κ 0 = κ := by grind [drift]

theorem drift_succ {γ δ κ : Rat} {n : Nat} : drift γ δ κ (n + 1) = γ * drift γ δ κ n + δ := by
  unfold drift; split
  · grind
  · have : δ / (1 - γ) * (1 - γ) = δ := Rat.div_mul_cancel (by grind)
    grind

namespace Certificate
variable {c : Certificate} {P Q : Nat → Rat → Prop} {l : Level} {clock clock' : Clock} {δ κ slack : Rat}

theorem mem_levels : l ∈ c.levels ↔ c.hasLevel l := by cases l <;> simp [levels, hasLevel]

theorem hasLevel_after (h : c.hasLevel l) : c.hasLevel l.after := by
  cases l
  · exact h
  · simp_all [hasLevel, Level.after]; omega

theorem grid_pos : 0 < c.grid := Nat.two_pow_pos _

/-- `P` holds one step short of the horizon: exactly, or with an error that shrinks like γ^n. -/
def Finally (c : Certificate) (P : Nat → Rat → Prop) : Prop := match c.horizon with
  | some H => P (H - 1) 0
  | none => ∃ C : Rat, ∀ n, P n (C * c.discount ^ n)

theorem Finally.imp (h : c.Finally P) (each : ∀ n ε, P n ε → Q n ε) : c.Finally Q := by
  unfold Finally at *
  split <;> rename_i horizon <;> simp only [horizon] at h
  · exact each _ _ h
  · exact h.imp fun _ hC n => each _ _ (hC n)

def Shows (c : Certificate) (P : Nat → Rat → Prop) : Clock → Prop
  | .stepped n => P n 0
  | .leapt slack => c.Finally fun n ε => P n (slack + ε)

theorem advance_spec {count} (h : c.advance count clock = some clock') :
    ∃ n, clock = .stepped n ∧ clock' = .stepped (n + count) := by
  cases clock <;> grind [advance]

theorem leap_sound (hc : c.WellFormed) (first : P 0 κ) (next : ∀ n ε, P n ε → P (n + 1) (c.discount * ε + δ)) :
    c.Shows P (c.leap δ κ) := by
  have all n : P n (drift c.discount δ κ n) := by
    induction n with
    | zero => rwa [drift_zero]
    | succ n ih => exact drift_succ ▸ next n _ ih
  simp only [leap, Shows, Finally]
  cases horizon : c.horizon with
  | some H => simpa only [Rat.add_zero] using all (H - 1)
  | none =>
    have : c.discount ≠ 1 := by grind [WellFormed]
    exact ⟨κ - δ / (1 - c.discount), fun n => by simpa only [drift, if_neg this] using all n⟩

theorem arrived_sound (shown : c.Shows P clock) (h : c.arrived clock = some slack) :
    c.Finally fun n ε => P n (slack + ε) := by
  cases clock with
  | leapt => cases h; exact shown
  | stepped n =>
    obtain ⟨horizon, rfl⟩ := Option.ite_some_none_eq_some.1 h
    simpa [Finally, horizon, Rat.add_zero, Shows] using shown

/-- The gain of `a` at the certificate's belief and horizon is at most `x`. -/
def AtMost (c : Certificate) (l : Level) (a : Nat) (x : Rat) : Prop :=
  c.Finally fun n ε => c.model.qAt (n + 1) l c.belief.get a ≤ x + c.discount * ε

def AtLeast (c : Certificate) (l : Level) (a : Nat) (x : Rat) : Prop :=
  c.Finally fun n ε => x ≤ c.model.qAt (n + 1) l c.belief.get a + c.discount * ε

end Certificate
end Evpo
