import Evpo.Checker.Rules

/-! # Every term is an upper bound -/

namespace Evpo.Certificate
open Model Sparse
variable {c : Certificate} {stage : Stage} {older : List Stage} {b m : Sparse} {a k : Nat} {x u : Rat}

/-- Less `ε`, the values are at most part of a vector that never promises more than `F`. -/
def Below (c : Certificate) (F : Belief → Rat) (values : Sparse) (ε : Rat) : Prop :=
  ∃ α : Nat → Rat, (∀ b, c.model.mean b α ≤ F b) ∧ ∀ s < c.states, ∀ x, values.lookup s = some x → x ≤ α s + ε

def SoundPlan (c : Certificate) (n k : Nat) (plan : Plan) : Prop :=
  plan.action < c.model.choices n ∧ c.Below (c.model.q n k · plan.action) plan.values 0

def SoundTable (c : Certificate) (stage : Stage) : Prop :=
  ∀ a < c.model.choices stage.n, ∀ s < c.states, c.model.q stage.n stage.k (unit s) a ≤ entry stage.table a s

structure SoundStage (c : Certificate) (stage : Stage) : Prop where
  table : c.SoundTable stage
  plans : ∀ plan ∈ stage.plans, c.SoundPlan stage.n stage.k plan
  lemmas : ∀ lemma ∈ stage.lemmas, c.model.v stage.n stage.k lemma.1.get ≤ lemma.2

theorem IsRow.distribution {n row} (h : IsRow n row) : IsDistribution n row.get :=
  ⟨fun _ _ => get_nonneg h.1, mass_eq h.1 ▸ h.2⟩

theorem WellFormed.rows (hc : c.WellFormed) (ha : a < c.actions) {s} (hs : s < c.states) :
    IsRow c.states (entry c.T a s) ∧ IsRow c.observations (entry c.Z a s) := by grind [WellFormed]

theorem WellFormed.valid (hc : c.WellFormed) : c.model.Valid where
  observations := hc.2.2.2.1
  T _ ha _ hs := (hc.rows ha hs).1.distribution
  Z _ ha _ hs := (hc.rows ha hs).2.distribution
  γ := hc.2.1

theorem WellFormed.actions (hc : c.WellFormed) : 0 < c.actions := hc.2.2.2.2.1

theorem WellFormed.belief (hc : c.WellFormed) : IsRow c.states c.belief := by grind [WellFormed]

theorem IsRow.dot_shift {n row} {f : Nat → Rat} (h : IsRow n row) : (row.dot fun i => f i + x) = row.dot f + x := by
  simp only [dot_eq h.1, Rat.mul_add, sum_add, ← sum_mul, h.distribution.2, Rat.one_mul]

theorem choices_eq : c.choices stage = c.model.choices stage.n := by
  unfold choices Model.choices; split <;> split <;> simp_all [model]

theorem get_single (s : Nat) : Sparse.get [(s, 1)] = unit s := by funext j; grind [Sparse.get, unit]

theorem get_sensor {s} : (c.sensor k a s).get = c.model.sensor k a s := by
  unfold sensor Model.sensor; split <;> simp [model, get_single]

theorem after_spec {next} (h : stage.after older = some next) :
    next ∈ older ∧ stage.n = next.n + 1 ∧ next.k = stage.k - 1 :=
  ⟨List.mem_of_find?_eq_some h, by simpa using List.find?_some h⟩

theorem greatest?_sound {n : Nat} {f : Nat → Rat} {g : Nat → Option Rat} (h : greatest? n g = some x)
    (hg : ∀ i < n, ∀ y, g i = some y → f i ≤ y) : greatest n f ≤ x := by
  fun_induction greatest n f generalizing x with
  | case1 | case2 => grind [greatest?]
  | case3 n f ih =>
    obtain ⟨y, hy, z, hz, rfl⟩ := by simpa [greatest?, Option.bind_eq_some_iff] using h
    have := ih hy (by grind)
    have := hg _ (by omega) z hz
    grind

variable (hM : c.model.Valid)
include hM

theorem tableBound_sound (ht : c.SoundTable stage) (ha : a < c.model.choices stage.n)
    (h : c.tableBound stage b a = some x) : c.model.q stage.n stage.k b.get a ≤ x := by
  obtain ⟨hb, rfl⟩ : b.Within c.states ∧ _ = x := by simpa [tableBound] using h
  rw [dot_eq hb]
  exact Rat.le_trans ((q_sublinear hM ..).le_corners fun _ _ => get_nonneg hb)
    (sum_le fun s hs => Rat.mul_le_mul_of_nonneg_left (ht a ha s hs) (get_nonneg hb))

theorem bestInTable_sound (ht : c.SoundTable stage) (h : c.bestInTable stage b = some x) :
    c.model.v stage.n stage.k b.get ≤ x := by
  rw [bestInTable, choices_eq] at h
  exact greatest?_sound h fun _ ha _ => tableBound_sound hM ht ha

/-- V(t·m + rest) ≤ t·V(m) + V(rest). -/
theorem v_le_parts {n : Nat} {t : Rat} {rest : Sparse} (ht : 0 ≤ t) (parts : ∀ s, b.get s = t * m.get s + rest.get s)
    (hm : c.model.v n k m.get ≤ u) (hrest : c.model.v n k rest.get ≤ x) : c.model.v n k b.get ≤ t * u + x := by
  have split := (v_sublinear hM n k).split (fun s => t * m.get s) rest.get
  rw [(v_sublinear hM n k).scale _ ht, ← funext parts] at split
  have := Rat.mul_le_mul_of_nonneg_left hm ht
  grind

theorem cover_sound (ht : c.SoundTable stage) (hm : c.model.v stage.n stage.k m.get ≤ u)
    (h : c.cover stage b m u = some x) : c.model.v stage.n stage.k b.get ≤ x := by
  obtain ⟨nonneg, rest, hrest, rfl⟩ := by simpa [cover, Option.bind_eq_some_iff] using h
  exact v_le_parts hM nonneg (by grind [get_gather, get_append, get_scale]) hm (bestInTable_sound hM ht hrest)

theorem addLemmas_sound (hs : c.SoundStage stage) {lemmas : Sparse} {total} (h : addLemmas stage lemmas = some total) :
    c.model.v stage.n stage.k total.1.get ≤ total.2 := by
  induction lemmas generalizing total with
  | nil => cases h; exact Std.le_of_eq ((v_sublinear hM ..).zero fun _ _ => rfl)
  | cons e rest ih =>
    simp only [addLemmas, Option.bind_eq_bind, Option.bind_eq_some_iff, Option.ite_some_none_eq_some] at h
    obtain ⟨lemma, found, others, hothers, nonneg, rfl⟩ := h
    have bounded := hs.lemmas _ (Array.mem_of_getElem? found)
    exact v_le_parts hM nonneg (by simp [get_append, get_scale]) bounded (ih hothers)

theorem valueBound_sound (hs : c.SoundStage stage) {actionBound earlier term}
    (haction : ∀ term, ∀ a < c.model.choices stage.n, ∀ x,
      actionBound term b a = some x → c.model.q stage.n stage.k b.get a ≤ x)
    (hearlier : ∀ e ∈ earlier, c.model.v stage.n stage.k (Sparse.get e.1) ≤ e.2)
    (h : c.valueBound stage actionBound earlier b term = some x) : c.model.v stage.n stage.k b.get ≤ x := by
  cases term <;> simp only [valueBound, choices_eq, Option.bind_eq_bind, Option.bind_eq_some_iff,
    Option.ite_none_left_eq_some, reduceCtorEq] at h
  · exact bestInTable_sound hM hs.table h
  · exact greatest?_sound h.2 fun a => haction _ a
  · obtain ⟨m, hm, h⟩ := h
    exact cover_sound hM hs.table (funext (@get_gather m.1) ▸ addLemmas_sound hM hs hm) h
  · obtain ⟨m, hm, h⟩ := h
    exact cover_sound hM hs.table (hearlier m (List.mem_of_getElem? hm)) h

omit hM in
theorem boundOutcomes_sound {V : Sparse → Rat} (nothing : V [] = 0) {outcome bound}
    (hbound : ∀ earlier b x, (∀ e ∈ earlier, V e.1 ≤ e.2) → bound earlier b = some x → V b ≤ x) {n : Nat} {found}
    (h : boundOutcomes outcome bound n = some found) :
    (∀ e ∈ found, V e.1 ≤ e.2) ∧ (∑ o < n, V (outcome o)) ≤ (found.map (·.2)).sum := by
  induction n generalizing found with
  | zero => cases h; simp [sum]
  | succ n ih =>
    simp only [boundOutcomes, Option.bind_eq_bind, Option.bind_eq_some_iff] at h
    obtain ⟨earlier, hearlier, h⟩ := h
    obtain ⟨each, total⟩ := ih hearlier
    split at h
    · grind [sum]
    · obtain ⟨x, hx, rfl⟩ := by simpa [Option.bind_eq_some_iff] using h
      have := hbound _ _ _ each hx
      simp only [sum, List.map_append, List.sum_append]
      grind

/-- The stage's own table matters only to the term `.`. -/
theorem actionBound_sound (holder : ∀ stage ∈ older, c.SoundStage stage) {depth : Nat} {term : Term}
    (ht : term = .table → c.SoundTable stage) (ha : a < c.model.choices stage.n)
    (h : c.actionBound older depth stage term b a = some x) : c.model.q stage.n stage.k b.get a ≤ x := by
  induction depth using Nat.strongRecOn generalizing stage term b a x with | _ depth ih
  unfold actionBound at h
  split at h
  · exact tableBound_sound hM (ht rfl) ha h
  · simp only [Option.bind_eq_bind, Option.bind_eq_some_iff, Option.ite_some_none_eq_some] at h
    obtain ⟨next, hnext, outcomes, houtcomes, ⟨hb, -⟩, rfl⟩ := h
    obtain ⟨opened, hn, hk⟩ := after_spec hnext
    have sound := holder next opened
    have future := (boundOutcomes_sound (V := fun b => c.model.v next.n next.k b.get)
      ((v_sublinear hM ..).zero fun _ _ => rfl)
      (fun _ _ _ => valueBound_sound hM sound fun _ _ ha _ => ih _ (by omega) (fun _ => sound.table) ha) houtcomes).2
    rw [hn, q_succ, ← hk, dot_eq hb, mul_sum c.sign]
    refine Rat.le_trans (Std.le_of_eq ?_)
      (Rat.add_le_add_left.2 (Rat.mul_le_mul_of_nonneg_left future hM.γ))
    congr 1
    · exact sum_congr fun s _ => by simp only [model]; grind
    · refine congrArg _ (sum_congr fun o _ => congrArg _ (funext fun s' => ?_))
      rw [get_weigh, get_combine, get_sensor, dot_eq hb]
      rfl
  · cases h

end Evpo.Certificate
