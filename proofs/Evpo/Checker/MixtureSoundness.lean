import Evpo.Checker.Mixtures
import Evpo.Checker.Terms

/-! # A mixture that fits bounds Q -/

namespace Evpo
open Model Sparse

/-- Splits `x` into multiples of points and a rest, which is valued at the corners `C`. -/
theorem Sublinear.le_sawtooth {n : Nat} {F : Belief → Rat} (hF : Sublinear n F) {C gap : Nat → Rat} {p : Nat → Belief}
    (corners : ∀ s < n, F (unit s) ≤ C s) {leg : Sparse} {x : Belief}
    (parts : ∀ e ∈ leg, 0 ≤ e.2 ∧ F (p e.1) ≤ (∑ s < n, p e.1 s * C s) - gap e.1)
    (fit : ∀ s < n, leg.dot (p · s) ≤ x s) : F x ≤ (∑ s < n, x s * C s) - leg.dot gap := by
  induction leg generalizing x with
  | nil =>
    have := sum_le fun s hs => Rat.mul_le_mul_of_nonneg_left (corners s hs) (fit s hs)
    have := hF.le_corners fit
    grind [Sparse.dot]
  | cons e leg ih =>
    obtain ⟨⟨nonneg, bounded⟩, others⟩ := List.forall_mem_cons.1 parts
    have rest := ih (x := fun s => x s - e.2 * p e.1 s) others fun s hs => by have := fit s hs; grind [dot_cons]
    have split := hF.split (fun s => e.2 * p e.1 s) fun s => x s - e.2 * p e.1 s
    rw [hF.scale _ nonneg, hF.congr (b' := x) (by grind)] at split
    have total : (∑ s < n, (x s - e.2 * p e.1 s) * C s) = (∑ s < n, x s * C s) - e.2 * ∑ s < n, p e.1 s * C s := by
      rw [mul_sum, ← sum_sub]; exact sum_congr (by grind)
    have := Rat.mul_le_mul_of_nonneg_left bounded nonneg
    rw [dot_cons]
    grind

namespace Certificate
variable {c : Certificate} {points : Array Point} {p : Point} {l : Level} {b : Sparse} {n a : Nat}
  {V : Belief → Rat} {C gap : Nat → Rat}

/-- W(p): the sum of `V` over the point's branches. -/
def worth (c : Certificate) (V : Belief → Rat) (p : Point) : Rat := ∑ o < c.branches p, V (c.branch p o).get

theorem worth_plain (h : p.sensor = none) : c.worth V p = V p.weights.get := by
  simp [worth, branches, branch, h, sum, Rat.zero_add]

theorem worth_sensor (h : p.sensor = some a) : c.worth V p = c.model.seen V 0 a p.weights.get := by
  simp only [worth, branches, branch, h, reduceCtorEq, if_false]
  exact sum_congr fun o _ => congrArg V (funext fun _ => get_weigh)

theorem worth_showsLike (hM : c.model.Valid) (hV : Sublinear c.states V) (h : c.showsLike l a p.sensor) :
    c.worth V p = c.model.seen V l.lost a p.weights.get := by
  cases sensor : p.sensor <;> simp only [sensor, showsLike, decide_eq_true_eq] at h
  · rw [worth_plain sensor, seen_blind hM hV (by cases l <;> simp_all [Level.lost])]
  · rw [worth_sensor sensor, h.1]
    simp only [seen, Model.sensor, Level.lost, Option.getD_some, model, entry, h.2.2]
    rfl

theorem legFits_sound {F : Belief → Rat} (hF : Sublinear c.states F) {allowed x leg}
    (h : c.legFits points l allowed x leg) (corners : ∀ s < c.states, F (unit s) ≤ C s)
    (gaps : ∀ i < points.size, points[i]!.level = l → allowed points[i]!.sensor →
      F points[i]!.weights.get ≤ c.model.mean points[i]!.weights.get C - gap i) :
    F x.get ≤ c.model.mean x.get C - leg.dot gap := by
  simp only [legFits, Bool.and_eq_true, List.all_eq_true, decide_eq_true_eq, List.mem_range] at h
  refine hF.le_sawtooth (p := (points[·]!.weights.get)) corners (fun e he => ?_) h.2
  obtain ⟨listed, nonneg, level, sensor⟩ := h.1 e he
  exact ⟨nonneg, gaps _ listed level sensor⟩

/-- A mixture that fits bounds Q, given corners `C` and gaps that hold at the level after. -/
theorem mixture_sound (hM : c.model.Valid) (hb : b.Within c.states) (ha : a < c.actions) {mixture : Mixture}
    (h : c.fits points l b a mixture) (corners : ∀ s < c.states, c.model.vAt n l.after (unit s) ≤ C s)
    (gaps : ∀ i < points.size, points[i]!.level = l.after →
      c.worth (c.model.vAt n l.after) points[i]! ≤ c.model.mean points[i]!.weights.get C - gap i) :
    c.model.qAt (n + 1) l b.get a ≤ c.model.mean b.get (c.model.ahead C a) - c.discount * c.saving gap mixture := by
  have hV : Sublinear c.states (c.model.vAt n l.after) := vAt_sublinear hM
  have predicted : (b.combine (entry c.T a)).get = c.model.predict b.get a :=
    funext fun _ => by rw [get_combine, dot_eq hb]; rfl
  suffices future : (∑ o < c.model.observations, c.model.vAt n l.after (c.model.outcome l.lost b.get a o)) ≤
      (∑ o < c.model.observations, c.model.mean (c.model.outcome l.lost b.get a o) C) - c.saving gap mixture by
    have := Rat.mul_le_mul_of_nonneg_left future hM.γ
    rw [qAt_succ, mean_ahead hM ha l.lost, show c.discount = c.model.γ from rfl]
    grind only
  cases mixture with
  | whole leg =>
    have := legFits_sound (gap := gap) (seen_sublinear (M := c.model) (k := l.lost) (a := a) hV) h
      (fun s hs => seen_unit hM hV ha hs ▸ corners s hs)
      fun i hi level sensor => worth_showsLike hM hV sensor ▸ gaps i hi level
    rwa [predicted, ← mean_outcomes (k := l.lost) hM ha] at this
  | split legs =>
    simp only [fits, Bool.and_eq_true, List.all_eq_true, decide_eq_true_eq, List.mem_range] at h
    obtain ⟨rfl, each⟩ := h
    refine Rat.le_trans (sum_le fun o ho => ?_) (Std.le_of_eq sum_sub)
    have := legFits_sound (gap := gap) hV (each o ho) corners
      fun i hi level sensor => by simpa only [worth_plain (of_decide_eq_true sensor)] using gaps i hi level
    rwa [funext (@get_weigh _ _), predicted] at this

end Certificate
end Evpo
