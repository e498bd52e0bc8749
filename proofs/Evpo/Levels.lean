import Evpo.Kernel
import Evpo.Ordering

/-! # Values at a level of blindness, which serves every number of steps -/

namespace Evpo

/-- How many of the coming observations are lost. `none` is all of them. -/
abbrev Level := Option Nat

def Level.after (l : Level) : Level := l.map (· - 1)

/-- The `k` to give to `sensor` and `outcome`, which ask only whether it is 0. -/
def Level.lost (l : Level) : Nat := l.getD 1

theorem le_mul_of_div_le {x y m : Rat} (hm : 0 < m) (h : x / m ≤ y) : x ≤ y * m := by
  have := Rat.mul_le_mul_of_nonneg_right h (Rat.le_of_lt hm)
  rwa [Rat.div_mul_cancel (by grind)] at this

namespace Model
variable (M : Model)

def qAt (n : Nat) (l : Level) : Belief → Nat → Rat := M.q n (l.getD n)

def vAt (n : Nat) (l : Level) : Belief → Rat := M.v n (l.getD n)

/-- The sum of `V` over what `a` may show of the prediction `x`. -/
def seen (V : Belief → Rat) (k a : Nat) (x : Belief) : Rat := ∑ o < M.observations, V fun s => x s * M.sensor k a s o

variable {M} {n k a : Nat} {l : Level} {b : Belief} {V : Belief → Rat} {U : Nat → Rat} {ε : Rat}

theorem vAt_sublinear (hM : M.Valid) : Sublinear M.states (M.vAt n l) := v_sublinear hM ..

theorem vAt_succ : M.vAt (n + 1) l b = ⨆ a < M.actions, M.qAt (n + 1) l b a := rfl

theorem qAt_succ : M.qAt (n + 1) l b a =
    M.mean b (M.R a) + M.γ * ∑ o < M.observations, M.vAt n l.after (M.outcome l.lost b a o) := by
  cases l <;> rfl

theorem qAt_some (hM : M.Valid) (hb : M.Nonneg b) (ha : a < M.actions) :
    M.qAt (n + 1) (some k) b a = M.Qk k (n + 1) b a := (Qk_eq hM hb ha k).symm

theorem qAt_none (hM : M.Valid) (hb : M.Nonneg b) (ha : a < M.actions) :
    M.qAt (n + 1) none b a = M.Qinf (n + 1) b a := by
  rw [← Qk_eq_Qinf (by omega) (Nat.le_refl _)]
  exact qAt_some hM hb ha

theorem seen_sublinear (hV : Sublinear M.states V) : Sublinear M.states (M.seen V k a) := .sum fun _ => {
  congr h := hV.congr (by grind)
  scale b hc := by simpa only [Rat.mul_assoc] using hV.scale _ hc
  split b b' := by simpa only [Rat.add_mul] using hV.split _ _ }

/-- An observation tells nothing to one who knows the state. -/
theorem seen_unit (hM : M.Valid) (hV : Sublinear M.states V) (ha : a < M.actions) {s} (hs : s < M.states) :
    M.seen V k a (unit s) = V (unit s) := by
  have ⟨nonneg, total⟩ := sensor_distribution (k := k) hM ha hs
  rw [← Rat.one_mul (V _), ← total, sum_mul]
  refine sum_congr fun o ho => ?_
  rw [← hV.scale _ (nonneg o ho)]
  exact hV.congr (by grind [unit])

theorem seen_blind (hM : M.Valid) (hV : Sublinear M.states V) (hk : k ≠ 0) : M.seen V k a b = V b := by
  rw [← sum_unit (f := fun _ => V b) hM.observations]
  refine sum_congr fun o _ => ?_
  rw [← hV.scale _ (by grind [unit])]
  exact hV.congr fun s _ => by simp [sensor, hk, Rat.mul_comm]

theorem mean_shift : (M.mean b fun s => U s + ε) = M.mean b U + ε * sum M.states b := by
  rw [mean, mean, mul_sum, ← sum_add]; exact sum_congr (by grind)

theorem mean_outcomes (hM : M.Valid) (ha : a < M.actions) :
    (∑ o < M.observations, M.mean (M.outcome k b a o) U) = M.mean (M.predict b a) U := by
  refine (sum_comm _).trans (sum_congr fun s hs => ?_)
  simp [outcome, ← sum_mul, ← mul_sum, (sensor_distribution hM ha hs).2]

end Model
end Evpo
