import Evpo.Stages

/-! # Q ≥ Q^k ≥ Q^(k+1) ≥ Q^∞, in every finite model -/

namespace Evpo.Model
variable {M : Model} {h k a : Nat} {b : Belief}

theorem Vk_eq_Vinf : ∀ {k h}, h ≤ k → M.Vk k h = M.Vinf h
  | 0, 0, _ | _ + 1, 0, _ => rfl
  | k + 1, h + 1, hk => by funext b; rw [Vk, Vinf, Vk_eq_Vinf (by omega)]

/-- Q^k = Q^∞ once k ≥ h. -/
theorem Qk_eq_Qinf (hh : 1 ≤ h) (hk : h ≤ k) : M.Qk k h = M.Qinf h := by
  obtain ⟨k, rfl⟩ : ∃ j, k = j + 1 := ⟨k - 1, by omega⟩
  rw [Qk, Qinf, Vk_eq_Vinf (by omega)]

variable (hM : M.Valid) (hb : IsDistribution M.states b) (ha : a < M.actions) (hh : 1 ≤ h)
include hM hb ha hh

/-- Losing more observations cannot help. -/
theorem Qk_antitone {j : Nat} (hj : j ≤ k) : M.Qk k h b a ≤ M.Qk j h b a := by
  obtain ⟨n, rfl⟩ : ∃ n, h = n + 1 := ⟨h - 1, by omega⟩
  simp only [Qk_eq hM hb.1 ha]
  induction hj with
  | refl => exact Rat.le_refl
  | step _ ih => exact Rat.le_trans (q_antitone hM _ _ b a ha) ih

/-- Q ≥ Q^k ≥ Q^(k+1) ≥ Q^∞. -/
theorem ordering (k : Nat) :
    M.Q h b a ≥ M.Qk k h b a ∧ M.Qk k h b a ≥ M.Qk (k + 1) h b a ∧ M.Qk (k + 1) h b a ≥ M.Qinf h b a := by
  refine ⟨Qk_antitone hM hb ha hh k.zero_le, Qk_antitone hM hb ha hh k.le_succ, ?_⟩
  rw [← Qk_eq_Qinf (k := k + 1 + h) hh (by omega)]
  exact Qk_antitone hM hb ha hh (by omega)

/-- Epistemic value is never negative. -/
theorem EQPO_nonneg (k : Nat) : M.EQPOk k h b a ≥ 0 ∧ M.EQPOinf h b a ≥ 0 := by
  have := ordering hM hb ha hh k
  grind [EQPOk, EQPOinf]

end Evpo.Model
