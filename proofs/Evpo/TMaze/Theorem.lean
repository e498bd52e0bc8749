import Evpo.Ordering
import Evpo.TMaze.Model

/-!
# In the T-maze, `down` is purely epistemic at every horizon from 6

The agent always knows its cell, and knows the goal either surely or not at all. Induction on the horizon gives V at
each such belief in closed form.
-/

namespace Evpo.TMaze
open Model
variable {c a n : Nat} {l r : Rat}

theorem move_lt (hc : c < 9) : move c a < 9 := by grind [move]

theorem unit_distribution {i : Nat} (hi : i < n) : IsDistribution n (unit i) :=
  ⟨by grind [unit], by simpa using sum_unit (f := fun _ => 1) hi⟩

theorem valid : maze.Valid where
  observations := by decide
  T a _ s (_ : s < 18) := unit_distribution (n := 18) (by have := @move_lt (s % 9) a; omega)
  Z _ _ s (_ : s < 18) := unit_distribution (n := 10) (by grind [shown])
  γ := by decide

theorem mean_inCell (hc : c < 9) (f : Nat → Rat) : maze.mean (inCell c l r) f = l * f c + r * f (9 + c) := by
  simp only [mean, inCell, maze, Rat.add_mul, Rat.mul_assoc, sum_add, ← mul_sum]
  rw [sum_unit (by omega), sum_unit (by omega)]

theorem predict_inCell (hc : c < 9) : maze.predict (inCell c l r) a = inCell (move c a) l r := by
  funext s
  refine (mean_inCell hc _).trans ?_
  simp [maze, inCell, Nat.mod_eq_of_lt hc, Nat.div_eq_of_lt hc]

/-- The Bellman equation of the maze: only the cue splits a belief. -/
theorem q_inCell (hc : c < 9) : maze.q (n + 1) 0 (inCell c l r) a = l * reward c + r * reward (9 + c) +
    if move c a = 1 then maze.v n 0 (inCell 1 l 0) + maze.v n 0 (inCell 1 0 r)
    else maze.v n 0 (inCell (move c a) l r) := by
  have outcome o : maze.outcome 0 (inCell c l r) a o =
      inCell (move c a) (l * unit (shown (move c a)) o) (r * unit (shown (9 + move c a)) o) := by
    funext s
    simp only [outcome, predict_inCell hc, sensor, if_true]
    simp only [maze, inCell]
    grind [unit]
  have nothing d : maze.v n 0 (inCell d 0 0) = 0 := (v_sublinear valid n 0).zero (by grind [inCell])
  simp only [q_succ, mean_inCell hc, outcome]
  refine congrArg _ ((Rat.one_mul _).trans ?_)
  have := @move_lt c a hc
  generalize move c a = d at *
  show sum 10 _ = _
  split
  · simp [*, sum, shown, unit, Rat.zero_add, Rat.add_zero]
  · have same : shown (9 + d) = shown d := by grind [shown]
    rw [same, ← sum_unit (n := 10) (i := shown d) (f := fun _ => maze.v n 0 (inCell d l r)) (by grind [shown])]
    exact sum_congr fun o _ => by by_cases o = shown d <;> simp [unit, *]

theorem v_succ (k : Nat) (b : Belief) : maze.v (n + 1) k b = ⨆ a < 5, maze.q (n + 1) k b a := rfl

theorem v_zero (k : Nat) (b : Belief) : maze.v 0 k b = 0 := rfl

/-- The steps after this one that pass before the rewards begin, cell by cell. -/
def waitLeft : Nat → Rat | 3 | 6 | 7 => 0 | 0 | 4 | 8 => 1 | 1 | 5 => 2 | _ => 3
def waitRight : Nat → Rat | 5 | 7 | 8 => 0 | 2 | 4 | 6 => 1 | 1 | 3 => 2 | _ => 3
def waitUnsure : Nat → Rat | 0 | 1 | 2 | 4 => 3 | 3 | 5 | 7 => 4 | _ => 5

/-- V with `n + 1` rewards to go: the reward here, then 1 at every step after the wait. -/
def ClosedForm (n : Nat) (l r : Rat) (wait : Nat → Rat) : Prop := ∀ c < 9,
  maze.v (n + 1) 0 (inCell c l r) = l * reward c + r * reward (9 + c) + (l + r) * max 0 (n - wait c)

theorem nine_cells (hc : c < 9) : c = 0 ∨ c = 1 ∨ c = 2 ∨ c = 3 ∨ c = 4 ∨ c = 5 ∨ c = 6 ∨ c = 7 ∨ c = 8 := by omega

theorem closed_form (n : Nat) :
    ClosedForm n (1 / 2) 0 waitLeft ∧ ClosedForm n 0 (1 / 2) waitRight ∧ ClosedForm n (1 / 2) (1 / 2) waitUnsure := by
  induction n with
  | zero =>
    refine ⟨?_, ?_, ?_⟩ <;> intro c hc <;> simp only [v_succ, q_inCell hc, v_zero] <;> revert c <;> decide +kernel
  | succ n ih =>
    obtain ⟨left, right, unsure⟩ := ih
    have nothing : maze.v (n + 1) 0 (inCell 1 0 0) = 0 := (v_sublinear valid _ 0).zero (by grind [inCell])
    have : (0 : Rat) ≤ n := Rat.natCast_nonneg
    refine ⟨?_, ?_, ?_⟩ <;> intro c hc <;> rw [v_succ] <;>
      simp only [q_inCell hc, nothing, left _ (move_lt hc), right _ (move_lt hc), unsure _ (move_lt hc),
        left 1 (by omega), right 1 (by omega)] <;>
      clear left right unsure nothing <;>
      rcases nine_cells hc with h | h | h | h | h | h | h | h | h <;> subst h <;>
      simp [greatest, move, reward, waitLeft, waitRight, waitUnsure] <;> grind (splits := 30)

/-- Without observations the best that can be done is to leave the corners alone. -/
theorem Vinf_inCell (n : Nat) :
    ∀ c < 9, maze.Vinf (n + 1) (inCell c (1 / 2) (1 / 2)) = 1 / 2 * reward c + 1 / 2 * reward (9 + c) := by
  induction n with intro c hc <;> rw [Vinf] <;> simp only [blind, mean_inCell hc, predict_inCell hc]
  | zero => simp only [show ∀ b, maze.Vinf 0 b = 0 from fun _ => rfl]; revert c; decide +kernel
  | succ n ih => simp only [ih _ (move_lt hc)]; revert c; decide +kernel

/-- `second` is the only belief that can follow `down`. -/
theorem second_is_certain : maze.P start down (shown 4) = 1 := by decide +kernel

theorem second_eq : second = inCell 4 (1 / 2) (1 / 2) := by
  funext s
  rw [second, posterior, second_is_certain, start, predict_inCell (by omega)]
  simp [maze, inCell, move, unit]
  grind [shown]

/-- `a` is the only optimal action, and without observations it would only tie with the best of the others. -/
def PurelyEpistemic (M : Model) (h : Nat) (b : Belief) (a : Nat) : Prop :=
  (∀ other < M.actions, other ≠ a → M.Q h b other < M.Q h b a) ∧
  (∀ other < M.actions, other ≠ a → M.Qinf h b other ≤ M.Qinf h b a) ∧
  (∃ other < M.actions, other ≠ a ∧ M.Qinf h b other = M.Qinf h b a)

theorem down_from (hc : c = 7 ∧ 4 ≤ n ∨ c = 4 ∧ 3 ≤ n) :
    PurelyEpistemic maze (n + 2) (inCell c (1 / 2) (1 / 2)) down := by
  have hc9 : c < 9 := by omega
  refine ⟨fun a (ha : a < 5) other => ?_, ?_⟩
  · have nonneg : maze.Nonneg (inCell c (1 / 2) (1 / 2)) := by grind [Nonneg, inCell, unit]
    have Q_eq {a} (ha : a < 5) : maze.Q (n + 2) _ a = _ := Qk_eq valid nonneg ha 0
    obtain ⟨left, right, unsure⟩ := closed_form n
    simp only [Q_eq ha, Q_eq (a := down) (by decide), q_inCell hc9, unsure _ (move_lt hc9), left 1 (by omega),
      right 1 (by omega)]
    have actions : a = 0 ∨ a = 1 ∨ a = 3 ∨ a = 4 := by grind
    clear Q_eq left right unsure nonneg
    rcases hc with ⟨rfl, hn⟩ | ⟨rfl, hn⟩ <;> have := Rat.natCast_le_natCast.2 hn <;>
      rcases actions with h | h | h | h <;> subst h <;>
      simp [move, reward, waitLeft, waitRight, waitUnsure] at this ⊢ <;> grind
  · simp only [Qinf, blind, mean_inCell hc9, predict_inCell hc9, Nat.add_one_sub_one, Vinf_inCell n _ (move_lt hc9)]
    rcases hc with ⟨rfl, -⟩ | ⟨rfl, -⟩ <;> decide +kernel

/-- At every horizon from 6, `down` is purely epistemic at each of the first two steps. At the second, that holds
whether the horizon recedes or counts down. -/
theorem down_purely_epistemic {h : Nat} (hh : 6 ≤ h) :
    PurelyEpistemic maze h start down ∧ PurelyEpistemic maze h second down ∧
    PurelyEpistemic maze (h - 1) second down := by
  obtain ⟨n, rfl⟩ : ∃ n, h = n + 3 := ⟨h - 3, by omega⟩
  rw [second_eq]
  exact ⟨down_from (n := n + 1) (by omega), down_from (n := n + 1) (by omega), down_from (n := n) (by omega)⟩

end Evpo.TMaze
