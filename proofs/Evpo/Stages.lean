import Evpo.Sums

/-!
# One recursion for Q, Q^k and Q^∞

A belief need not sum to 1 here: an outcome keeps its probability as its mass, so nothing is divided. A lost
observation is one that always reads 0. `q n k` and `v n k` are the values at the stage `(n, k)`.
-/

namespace Evpo.Model
variable (M : Model)

def sensor (k a s' : Nat) : Nat → Rat := if k = 0 then M.Z a s' else unit 0

def outcome (k : Nat) (b : Belief) (a o : Nat) : Belief := fun s' => M.predict b a s' * M.sensor k a s' o

/-- With no rewards to go, the choice is of a terminal vector. -/
def choices : Nat → Nat
  | 0 => M.terminals
  | _ + 1 => M.actions

def q : Nat → Nat → Belief → Nat → Rat
  | 0, _, b, i => M.mean b (M.terminal i)
  | n + 1, k, b, a =>
    M.mean b (M.R a) + M.γ * ∑ o < M.observations, ⨆ i < M.choices n, q n (k - 1) (M.outcome k b a o) i

def v (n k : Nat) (b : Belief) : Rat := ⨆ i < M.choices n, M.q n k b i

variable {M} {n k a : Nat} {b : Belief}

theorem q_succ :
    M.q (n + 1) k b a = M.mean b (M.R a) + M.γ * ∑ o < M.observations, M.v n (k - 1) (M.outcome k b a o) := rfl

theorem q_sublinear (hM : M.Valid) : ∀ n k a, Sublinear M.states fun b => M.q n k b a
  | 0, _, _ => .dot _
  | n + 1, k, _ => .add (.dot _) (.mul (.sum fun _ => .comp (.greatest (q_sublinear hM n (k - 1))) _ _) hM.γ)

theorem v_sublinear (hM : M.Valid) (n k : Nat) : Sublinear M.states (M.v n k) := .greatest (q_sublinear hM n k)

theorem q_blind (hM : M.Valid) : M.q (n + 1) (k + 1) b a = M.blind (M.v n k) b a := by
  rw [q_succ, blind, ← sum_unit (f := fun _ => M.v n k (M.predict b a)) hM.observations]
  congr 2
  refine sum_congr fun o _ => ?_
  rw [← (v_sublinear hM n k).scale _ (by grind [unit])]
  exact (v_sublinear hM n k).congr fun s _ => by simp [outcome, sensor, Rat.mul_comm]

/-- Going on with a vector `α o` after each observation `o` is worth the mean of one vector. -/
theorem mean_backup (M : Model) (b : Belief) (α : Nat → Nat → Rat) :
    (M.mean b fun s => M.R a s + M.γ * ∑ s' < M.states, M.T a s s' * ∑ o < M.observations, M.sensor k a s' o * α o s') =
      M.mean b (M.R a) + M.γ * ∑ o < M.observations, M.mean (M.outcome k b a o) (α o) := by
  simp only [mean, outcome, predict, Rat.mul_add, sum_add, mul_sum, sum_mul]
  congr 1
  rw [sum_comm, sum_comm (n := M.observations)]
  refine sum_congr fun s' _ => ?_
  rw [sum_comm]
  exact sum_congr fun o _ => sum_congr fun s _ => by grind

/-- No state has negative weight. -/
def Nonneg (M : Model) (b : Belief) : Prop := ∀ s < M.states, 0 ≤ b s

theorem predict_nonneg (hM : M.Valid) (hb : M.Nonneg b) (ha : a < M.actions) : M.Nonneg (M.predict b a) :=
  fun s' hs' => sum_nonneg fun s hs => Rat.mul_nonneg (hb s hs) ((hM.T a ha s hs).1 s' hs')

theorem seeing_eq (hM : M.Valid) (hb : M.Nonneg b) (ha : a < M.actions) {V : Belief → Rat}
    (hV : ∀ b, M.Nonneg b → V b = M.v n 0 b) : M.seeing V b a = M.q (n + 1) 0 b a := by
  rw [q_succ, seeing]
  congr 2
  refine sum_congr fun o ho => ?_
  have joint : ∀ s < M.states, 0 ≤ M.predict b a s * M.Z a s o :=
    fun s hs => Rat.mul_nonneg (predict_nonneg hM hb ha s hs) ((hM.Z a ha s hs).1 o ho)
  have chance : 0 ≤ M.P b a o := sum_nonneg joint
  have inverse : 0 ≤ (M.P b a o)⁻¹ := by have := @Rat.inv_pos (M.P b a o); grind
  rw [hV (M.posterior b a o) fun s hs => Rat.mul_nonneg (joint s hs) inverse, ← (v_sublinear hM n 0).scale _ chance]
  refine (v_sublinear hM n 0).congr fun s hs => ?_
  have : M.predict b a s * M.Z a s o ≤ M.P b a o := le_sum joint hs
  have := joint s hs
  simp only [posterior, outcome, sensor, if_true]
  by_cases M.P b a o = 0 <;> grind

theorem V_eq (hM : M.Valid) : ∀ h b, M.Nonneg b → M.V h b = M.v h 0 b
  | 0, _, _ => rfl
  | h + 1, _, hb => greatest_congr fun _ ha => seeing_eq hM hb ha (V_eq hM h)

theorem Vk_eq (hM : M.Valid) : ∀ k h b, M.Nonneg b → M.Vk k h b = M.v h k b
  | 0, h, b, hb => by rw [Vk, V_eq hM h b hb]
  | _ + 1, 0, _, _ => rfl
  | k + 1, h + 1, b, hb => greatest_congr fun a ha => by
    rw [q_blind hM, blind, blind, Vk_eq hM k h _ (predict_nonneg hM hb ha)]

theorem Qk_eq (hM : M.Valid) (hb : M.Nonneg b) (ha : a < M.actions) : ∀ k, M.Qk k (n + 1) b a = M.q (n + 1) k b a
  | 0 => seeing_eq hM hb ha (V_eq hM n)
  | k + 1 => by simp [Qk, q_blind hM, blind, Vk_eq hM k n _ (predict_nonneg hM hb ha)]

/-- One more lost observation cannot help. -/
theorem q_antitone (hM : M.Valid) : ∀ n k b, ∀ a < M.choices n, M.q n (k + 1) b a ≤ M.q n k b a
  | 0, _, _, _, _ => Rat.le_refl
  | n + 1, 0, b, a, ha => by
    rw [q_blind hM, q_succ, blind, Rat.add_le_add_left]
    refine Rat.mul_le_mul_of_nonneg_left ?_ hM.γ
    rw [(v_sublinear hM n 0).congr (b' := fun s => ∑ o < M.observations, M.outcome 0 b a o s)]
    · exact (v_sublinear hM n 0).split_sum _
    · intro s hs
      simp [outcome, sensor, ← mul_sum, (hM.Z a ha s hs).2]
  | n + 1, k + 1, b, a, _ => by
    rw [q_blind hM, q_blind hM, blind, blind, Rat.add_le_add_left]
    exact Rat.mul_le_mul_of_nonneg_left (greatest_mono (q_antitone hM n k _)) hM.γ

end Evpo.Model
