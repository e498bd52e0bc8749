import Evpo.Stages

/-! # The rules of the Rust kernel that the checker does not have, in exact arithmetic -/

namespace Evpo.Model
variable (M : Model)

/-- R(s, a) + γ Σ T(s′ | s, a) U(s′). -/
def ahead (U : Nat → Rat) (a s : Nat) : Rat := M.R a s + M.γ * M.mean (M.T a s) U

/-- The vector of the plan that takes `a`, and goes on with the vector `α o` after each observation `o`. -/
def backup (k a : Nat) (α : Nat → Nat → Rat) : Nat → Rat :=
  M.ahead (fun s' => ∑ o < M.observations, M.sensor k a s' o * α o s') a

/-- The Bellman operator of the fully observed problem. -/
def B (U : Nat → Rat) (s : Nat) : Rat := ⨆ a < M.actions, M.ahead U a s

/-- No step rises above `Φ`. With no terminal vector, V₀ is 0. -/
structure Ceiling (Φ : Nat → Nat → Rat) : Prop where
  zero : M.terminals = 0 → ∀ s < M.states, 0 ≤ Φ 0 s
  terminal : ∀ i < M.terminals, ∀ s < M.states, M.terminal i s ≤ Φ 0 s
  step : ∀ n, ∀ a < M.actions, ∀ s < M.states, M.ahead (Φ n) a s ≤ Φ (n + 1) s

/-- No step falls below `Φ`. -/
structure Floor (Φ : Nat → Nat → Rat) : Prop where
  zero : M.terminals = 0 → ∀ s < M.states, Φ 0 s ≤ 0
  terminal : ∀ i < M.terminals, ∀ s < M.states, Φ 0 s ≤ M.terminal i s
  step : ∀ n, ∀ a < M.actions, ∀ s < M.states, Φ (n + 1) s ≤ M.ahead (Φ n) a s

/-- How far the value falls short of `Φ`. -/
def cost (Φ : Nat → Nat → Rat) (n k : Nat) (b : Belief) : Rat := M.mean b (Φ n) - M.v n k b

variable {M} {n k a : Nat} {b b₁ b₂ : Belief} {Φ : Nat → Nat → Rat} {α U W : Nat → Rat} {x c₁ c₂ lo hi : Rat}

theorem v_cases (hA : 0 < M.actions) (n k : Nat) (b : Belief) :
    (∃ i < M.choices n, M.v n k b = M.q n k b i) ∨ n = 0 ∧ M.terminals = 0 ∧ M.v n k b = M.mean b fun _ => 0 := by
  by_cases h : 0 < M.choices n
  · exact .inl (greatest_attained h _)
  · cases n <;> simp_all [choices, v, greatest, mean]

theorem mean_mono (hb : M.Nonneg b) (h : ∀ s < M.states, U s ≤ W s) : M.mean b U ≤ M.mean b W :=
  sum_le fun s hs => Rat.mul_le_mul_of_nonneg_left (h s hs) (hb s hs)

theorem mean_sub : (M.mean b fun s => U s - W s) = M.mean b U - M.mean b W := by
  rw [mean, mean, mean, ← sum_sub]; exact sum_congr (by grind)

theorem sensor_distribution (hM : M.Valid) (ha : a < M.actions) {s} (hs : s < M.states) :
    IsDistribution M.observations (M.sensor k a s) := by
  unfold sensor; split
  · exact hM.Z a ha s hs
  · exact ⟨by grind [unit], by simpa using sum_unit (f := fun _ => 1) hM.observations⟩

theorem outcome_nonneg (hM : M.Valid) (hb : M.Nonneg b) (ha : a < M.actions) {o} (ho : o < M.observations) :
    M.Nonneg (M.outcome k b a o) :=
  fun s hs => Rat.mul_nonneg (predict_nonneg hM hb ha s hs) ((sensor_distribution hM ha hs).1 o ho)

theorem outcomes_mass (hM : M.Valid) (ha : a < M.actions) :
    (∑ o < M.observations, sum M.states (M.outcome k b a o)) = sum M.states b := by
  rw [sum_comm, sum_congr (g := M.predict b a) fun s hs => by
    simp [outcome, ← mul_sum, (sensor_distribution hM ha hs).2]]
  exact (sum_comm _).trans (sum_congr fun s hs => by rw [← mul_sum, (hM.T a ha s hs).2, Rat.mul_one])

/-- What is observed does not matter when the same vector follows. -/
theorem mean_ahead (hM : M.Valid) (ha : a < M.actions) (k : Nat) :
    M.mean b (M.ahead U a) = M.mean b (M.R a) + M.γ * ∑ o < M.observations, M.mean (M.outcome k b a o) U := by
  rw [← mean_backup]
  refine sum_congr fun s _ => ?_
  simp only [ahead, mean]
  congr 3
  exact sum_congr fun s' hs' => by rw [← sum_mul, (sensor_distribution hM ha hs').2, Rat.one_mul]

/-! ## Ceilings, floors and costs -/

theorem q_le_ceiling (hM : M.Valid) (hΦ : M.Ceiling Φ) (hb : M.Nonneg b) (ha : a < M.choices n) :
    M.q n k b a ≤ M.mean b (Φ n) := by
  induction n generalizing k b a with
  | zero => exact mean_mono hb (hΦ.terminal a ha)
  | succ n ih =>
    refine Rat.le_trans ?_ (mean_mono hb (hΦ.step n a ha))
    rw [q_succ, mean_ahead hM ha k, Rat.add_le_add_left]
    refine Rat.mul_le_mul_of_nonneg_left (sum_le fun o ho => ?_) hM.γ
    have ho := outcome_nonneg (k := k) hM hb ha ho
    rcases v_cases (Nat.zero_lt_of_lt ha) n (k - 1) (M.outcome k b a o) with ⟨i, hi, h⟩ | ⟨rfl, none, h⟩ <;> rw [h]
    · exact ih ho hi
    · exact mean_mono ho (hΦ.zero none)

theorem floor_le_q (hM : M.Valid) (hΦ : M.Floor Φ) (hb : M.Nonneg b) (ha : a < M.choices n) :
    M.mean b (Φ n) ≤ M.q n k b a := by
  induction n generalizing k b a with
  | zero => exact mean_mono hb (hΦ.terminal a ha)
  | succ n ih =>
    refine Rat.le_trans (mean_mono hb (hΦ.step n a ha)) ?_
    rw [q_succ, mean_ahead hM ha k, Rat.add_le_add_left]
    refine Rat.mul_le_mul_of_nonneg_left (sum_le fun o ho => ?_) hM.γ
    have ho := outcome_nonneg (k := k) hM hb ha ho
    rcases v_cases (Nat.zero_lt_of_lt ha) n (k - 1) (M.outcome k b a o) with ⟨i, hi, h⟩ | ⟨rfl, none, h⟩ <;> rw [h]
    · exact ih ho hi
    · exact mean_mono ho (hΦ.zero none)

theorem cost_nonneg (hM : M.Valid) (hA : 0 < M.actions) (hΦ : M.Ceiling Φ) (hb : M.Nonneg b) :
    0 ≤ M.cost Φ n k b := by
  rw [cost, ← Rat.le_iff_sub_nonneg]
  rcases v_cases hA n k b with ⟨i, hi, h⟩ | ⟨rfl, none, h⟩ <;> rw [h]
  · exact q_le_ceiling hM hΦ hb hi
  · exact mean_mono hb (hΦ.zero none)

/-- An action costs its immediate cost plus the discounted costs of its outcomes, for any `Φ`. As `v` is the greatest
`q`, the least of these is `cost Φ (n + 1) k b`. -/
theorem cost_succ (hM : M.Valid) (ha : a < M.actions) :
    M.mean b (Φ (n + 1)) - M.q (n + 1) k b a = (M.mean b fun s => Φ (n + 1) s - M.ahead (Φ n) a s) +
      M.γ * ∑ o < M.observations, M.cost Φ n (k - 1) (M.outcome k b a o) := by
  simp only [cost, mean_sub, sum_sub, q_succ, mean_ahead hM ha k]
  grind

/-! ## Optimal plans -/

theorem q_le_of_corners (hM : M.Valid) (hb : M.Nonneg b) (h : ∀ s < M.states, b s ≠ 0 → M.q n k (unit s) a ≤ α s) :
    M.q n k b a ≤ M.mean b α := by
  refine Rat.le_trans ((q_sublinear hM n k a).le_corners hb) (sum_le fun s hs => ?_)
  by_cases zero : b s = 0
  · simp [zero]
  · exact Rat.mul_le_mul_of_nonneg_left (h s hs zero) (hb s hs)

theorem optimal_backup {α : Nat → Nat → Rat}
    (h : ∀ o < M.observations, M.mean (M.outcome k b a o) (α o) = M.v n (k - 1) (M.outcome k b a o)) :
    M.mean b (M.backup k a α) = M.q (n + 1) k b a := by
  rw [q_succ, ← sum_congr h]
  exact mean_backup M b α

theorem optimal_of_actions (ha : a < M.choices n) (reached : x ≤ M.q n k b a)
    (unbeaten : ∀ i < M.choices n, M.q n k b i ≤ x) : M.v n k b = x := by
  obtain ⟨i, hi, best⟩ := greatest_attained (Nat.zero_lt_of_lt ha) (M.q n k b)
  exact Rat.le_antisymm (by rw [v, best]; exact unbeaten i hi) (Rat.le_trans reached (le_greatest ha))

theorem optimal_mixture (hM : M.Valid) (below : ∀ b, M.Nonneg b → M.mean b α ≤ M.v n k b)
    (hb₁ : M.Nonneg b₁) (hb₂ : M.Nonneg b₂) (hc₁ : 0 ≤ c₁) (hc₂ : 0 ≤ c₂) (hb : ∀ s, b s = c₁ * b₁ s + c₂ * b₂ s)
    (h₁ : M.mean b₁ α = M.v n k b₁) (h₂ : M.mean b₂ α = M.v n k b₂) : M.mean b α = M.v n k b := by
  obtain rfl := funext hb
  have hv := v_sublinear hM n k
  refine Rat.le_antisymm (below _ fun s hs => ?_) (Rat.le_trans (hv.split _ _) ?_)
  · exact Rat.add_nonneg (Rat.mul_nonneg hc₁ (hb₁ s hs)) (Rat.mul_nonneg hc₂ (hb₂ s hs))
  · rw [hv.scale _ hc₁, hv.scale _ hc₂, ← h₁, ← h₂]
    simp [mean, mul_sum, Rat.add_mul, Rat.mul_assoc, sum_add]

/-! ## A Bellman step shrinks a difference by γ -/

theorem macqueen (hM : M.Valid) (hA : 0 < M.actions) (h : ∀ s < M.states, lo ≤ U s - W s ∧ U s - W s ≤ hi) :
    ∀ s < M.states, M.γ * lo ≤ M.B U s - M.B W s ∧ M.B U s - M.B W s ≤ M.γ * hi := by
  refine fun s hs => greatest_between hA fun a ha => discount_between hM.γ ?_
  have ⟨nonneg, total⟩ := hM.T a ha s hs
  have const (c : Rat) : (M.mean (M.T a s) fun _ => c) = c := by rw [mean, ← sum_mul, total, Rat.one_mul]
  rw [← mean_sub, ← const lo, ← const hi]
  exact ⟨mean_mono nonneg fun s hs => (h s hs).1, mean_mono nonneg fun s hs => (h s hs).2⟩

end Evpo.Model
