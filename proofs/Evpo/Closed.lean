import Evpo.Levels

/-! # Values that no backup raises, on beliefs that lead only to each other, bound the infinite horizon -/

namespace Evpo

/-- One constant serves finitely many conditions, if any greater one serves each. -/
theorem exists_common {P : Nat → Rat → Prop} {n : Nat} (h : ∀ i < n, ∃ C, ∀ D, C ≤ D → P i D) :
    ∃ C, ∀ D, C ≤ D → ∀ i < n, P i D := by
  induction n with
  | zero => exact ⟨0, by simp⟩
  | succ n ih =>
    obtain ⟨C, hC⟩ := ih fun i hi => h i (by omega)
    obtain ⟨C', hC'⟩ := h n (by omega)
    refine ⟨max C C', fun D hD i hi => ?_⟩
    by_cases last : i = n
    · exact last ▸ hC' D (by grind)
    · exact hC D (by grind) i (by omega)

namespace Model
variable (M : Model) (count : Nat) (level : Nat → Level) (b : Nat → Belief) (x : Nat → Rat)

/-- Each outcome `o` of `a` at belief `i` is `t o` times belief `j o`, at the level after, and the backup of `x` is at
most `x i`. An outcome that cannot happen has `t o = 0`. -/
def Closes (i a : Nat) : Prop := ∃ (j : Nat → Nat) (t : Nat → Rat),
  (∀ o < M.observations, 0 ≤ t o ∧ (t o ≠ 0 → j o < count ∧ level (j o) = (level i).after) ∧
    ∀ s < M.states, M.outcome (level i).lost (b i) a o s = t o * b (j o) s) ∧
  M.mean (b i) (M.R a) + M.γ * (∑ o < M.observations, t o * x (j o)) ≤ x i

variable {M count level b x}

/-- A closed action shrinks the error, for each unit of mass, by γ. -/
theorem Closes.backup (hM : M.Valid) {n i a : Nat} {ε : Rat} (ha : a < M.actions) (h : M.Closes count level b x i a)
    (bounded : ∀ j < count, M.vAt n (level j) (b j) ≤ x j + ε * sum M.states (b j)) :
    M.qAt (n + 1) (level i) (b i) a ≤ x i + M.γ * ε * sum M.states (b i) := by
  obtain ⟨j, t, outcomes, backup⟩ := h
  have each : ∀ o < M.observations, M.vAt n (level i).after (M.outcome (level i).lost (b i) a o) ≤
      t o * x (j o) + ε * sum M.states (M.outcome (level i).lost (b i) a o) := fun o ho => by
    obtain ⟨nonneg, listed, multiple⟩ := outcomes o ho
    rw [(vAt_sublinear hM).congr multiple, (vAt_sublinear hM).scale _ nonneg, sum_congr multiple, ← mul_sum]
    by_cases zero : t o = 0
    · simp [zero, Rat.add_zero]
    · have := Rat.mul_le_mul_of_nonneg_left (bounded _ (listed zero).1) nonneg
      grind
  have := Rat.mul_le_mul_of_nonneg_left (sum_le each) hM.γ
  rw [sum_add, ← mul_sum, outcomes_mass hM ha] at this
  grind [qAt_succ]

/-- If every action at each belief either closes or is known to be worth at most `x i`, then so is the belief. The
masses must be positive, since the zero vector is any multiple of itself. -/
theorem closed_beliefs_sound (hM : M.Valid) (hA : 0 < M.actions) (mass : ∀ i < count, 0 < sum M.states (b i))
    (h : ∀ i < count, ∀ a < M.actions,
      M.Closes count level b x i a ∨ ∃ C, ∀ h ≥ 1, M.qAt h (level i) (b i) a ≤ x i + C * M.γ ^ h) :
    ∀ i < count, ∃ C, ∀ h, M.vAt h (level i) (b i) ≤ x i + C * M.γ ^ h := by
  have ⟨C₀, start⟩ : ∃ C, ∀ D, C ≤ D → ∀ i < count, M.vAt 0 (level i) (b i) - x i ≤ D * sum M.states (b i) :=
    exists_common fun i hi => ⟨_, fun _ => le_mul_of_div_le (mass i hi)⟩
  have ⟨C₁, known⟩ : ∃ C, ∀ D, C ≤ D → ∀ i < count, ∀ a < M.actions, M.Closes count level b x i a ∨
      ∀ h ≥ 1, M.qAt h (level i) (b i) a ≤ x i + D * sum M.states (b i) * M.γ ^ h := by
    refine exists_common fun i hi => exists_common fun a ha => ?_
    rcases h i hi a ha with closes | ⟨C, hC⟩
    · exact ⟨0, fun _ _ => .inl closes⟩
    · refine ⟨C / sum M.states (b i), fun D hD => .inr fun h hh => Rat.le_trans (hC h hh) ?_⟩
      exact Rat.add_le_add_left.2
        (Rat.mul_le_mul_of_nonneg_right (le_mul_of_div_le (mass i hi) hD) (Rat.pow_nonneg hM.γ))
  obtain ⟨C, h₀, h₁⟩ : ∃ C, C₀ ≤ C ∧ C₁ ≤ C := ⟨max C₀ C₁, by grind⟩
  have all n : ∀ i < count, M.vAt n (level i) (b i) ≤ x i + C * M.γ ^ n * sum M.states (b i) := by
    induction n with
    | zero => intro i hi; have := start C h₀ i hi; grind
    | succ n ih =>
      intro i hi
      obtain ⟨a, ha, best⟩ := greatest_attained hA (M.qAt (n + 1) (level i) (b i))
      rw [vAt_succ, best]
      rcases known C h₁ i hi a ha with closes | bounded
      · exact Rat.le_trans (closes.backup hM ha ih) (Std.le_of_eq (by grind only [Rat.pow_succ]))
      · have := bounded (n + 1) (by omega); grind
  exact fun i hi => ⟨C * sum M.states (b i), fun h => by have := all h i hi; grind⟩

end Model
end Evpo
