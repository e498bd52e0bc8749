import Evpo.Checker.Terms

/-! # Every line of a stage keeps its table, plans and lemmas sound -/

namespace Evpo.Certificate
open Model Sparse
variable {c : Certificate} {p p' : Progress} {n k a : Nat} {F G : Belief → Rat} {values : Sparse} {x ε : Rat}

theorem Below.weaken (h : c.Below F values ε) (le : ∀ b, F b ≤ G b) : c.Below G values ε :=
  h.imp fun _ hα => ⟨fun b => Rat.le_trans (hα.1 b) (le b), hα.2⟩

theorem Below.belief (hc : c.WellFormed) (h : c.Below F values ε) (hx : c.belief.dot? (values.lookup ·) = some x) :
    x ≤ F c.belief.get + ε := by
  obtain ⟨α, below, agrees⟩ := h
  have := dot?_le hc.belief.1 hx agrees
  rw [hc.belief.dot_shift, dot_eq hc.belief.1] at this
  exact Rat.le_trans this (Rat.add_le_add_right.2 (below _))

theorem sensor_row (hc : c.WellFormed) (ha : a < c.actions) {s} (hs : s < c.states) :
    IsRow c.observations (c.sensor k a s) := by
  unfold sensor; split
  · exact (hc.rows ha hs).2
  · exact ⟨List.forall_mem_singleton.2 ⟨hc.valid.observations, by decide⟩, by decide +kernel⟩

theorem planValues_sound (hc : c.WellFormed) (ha : a < c.actions) {V support follow}
    (hfollow : ∀ o, c.Below V (follow o) ε) (h : c.planValues k support a follow = some values) :
    c.Below (fun b => c.model.mean b (c.model.R a) + c.discount * ∑ o < c.observations, V (c.model.outcome k b a o))
      values (c.discount * ε) := by
  obtain ⟨α, hα⟩ := Classical.skolem.1 hfollow
  obtain ⟨ahead, hahead, hvalues⟩ := Option.bind_eq_some_iff.1 h
  let β s' := (c.sensor k a s').dot (α · s')
  refine ⟨fun s => c.model.R a s + c.discount * (entry c.T a s).dot β, fun b => ?_, fun s hs x found => ?_⟩
  · refine Rat.le_trans (Std.le_of_eq (.trans ?_ (mean_backup (k := k) (a := a) c.model b α))) ?_
    · refine sum_congr fun s hs => ?_
      simp only [dot_eq (hc.rows ha hs).1.1]
      congr 3
      exact sum_congr fun s' hs' => by simp only [β, dot_eq (sensor_row hc ha hs').1, get_sensor]; rfl
    · exact Rat.add_le_add_left.2 (Rat.mul_le_mul_of_nonneg_left (sum_le fun o _ => (hα o).1 _) hc.valid.γ)
  · obtain ⟨future, hfuture, rfl⟩ := by simpa [Option.bind_eq_some_iff] using lookup_tabulate hvalues found
    have row := (hc.rows ha hs).1
    have := dot?_le (f := (β · + ε)) row.1 hfuture fun s' hs' y hy => by
      have row := sensor_row (k := k) hc ha hs'
      exact row.dot_shift ▸ dot?_le row.1 (lookup_tabulate hahead hy) fun o _ => (hα o).2 s' hs'
    have := Rat.mul_le_mul_of_nonneg_left (row.dot_shift ▸ this) hc.2.1
    simp only [model]
    grind

theorem last_sound : c.SoundStage c.last := by
  have vectors i s : entry c.last.table i s = c.model.terminal i s := by
    simp only [last, entry, model, Array.getD_eq_getD_getElem?, Array.getElem?_map]
    cases c.terminal[i]? with
    | none => exact (Rat.mul_zero _).symm
    | some row => simp only [Option.map_some, Option.getD_some, Array.getElem?_map]
                  cases row[s]? <;> first | rfl | exact (Rat.mul_zero _).symm
  refine ⟨fun i _ s hs => ?_, fun plan listed => ?_, by simp [last]⟩
  · exact vectors i s ▸ Std.le_of_eq (sum_unit hs)
  · obtain ⟨i, hi, rfl⟩ := by simpa [last] using listed
    refine ⟨hi, c.model.terminal i, fun _ => Rat.le_refl, fun s _ x found => ?_⟩
    have := vectors i s
    obtain ⟨before, after, split, -⟩ := List.lookup_eq_some_iff.1 found
    have : (s, x) ∈ before ++ (s, x) :: after := by simp
    grind [last]

theorem mapM_getElem? {α β} {f : α → Option β} {xs : List α} {ys : List β} (h : xs.mapM f = some ys) (i : Nat) :
    ys[i]? = xs[i]?.bind f ∧ ys.length = xs.length := by
  induction xs generalizing ys i with
  | nil => simp_all
  | cons x xs ih =>
    obtain ⟨y, hy, rest, hrest, rfl⟩ := by simpa [Option.bind_eq_some_iff] using h
    cases i <;> simp [hy, (ih hrest 0).2, (ih hrest _).1]

theorem mapM_range {β} {f : Nat → Option β} {ys : Array β} (h : (Array.range n).mapM f = some ys) {i} (hi : i < n)
    (d : β) : f i = some (ys.getD i d) := by
  have listed := Array.toList_mapM (f := f) (xs := .range n)
  rw [h, Array.toList_range] at listed
  obtain ⟨found, length⟩ := mapM_getElem? (ys := ys.toList) listed.symm i
  rw [List.getElem?_range hi, Option.bind_some] at found
  have : i < ys.size := by simp_all
  simp [← found, this]

def Sound (c : Certificate) (p : Progress) : Prop := c.SoundStage p.current ∧ ∀ stage ∈ p.older, c.SoundStage stage

theorem choices_pos (hn : 0 < n) : c.model.choices n = c.actions := by
  cases n <;> first | rfl | omega

theorem stageLine_sound (hc : c.WellFormed) (hp : c.Sound p) {supports line}
    (h : c.stageLine supports p line = some p') : c.Sound p' := by
  have ⟨current, older⟩ := hp
  cases line <;> simp only [stageLine, Option.bind_eq_bind, Option.bind_eq_some_iff, Option.ite_some_none_eq_some] at h
  case stage n k =>
    obtain ⟨_, -, table, htable, ⟨hn, -⟩, rfl⟩ := h
    have all : ∀ stage ∈ p.current :: p.older, c.SoundStage stage := List.forall_mem_cons.2 hp
    refine ⟨⟨fun a ha s hs => ?_, by simp, by simp⟩, all⟩
    have := mapM_range (mapM_range htable (choices_pos hn ▸ ha) #[]) hs default
    exact get_single s ▸ actionBound_sound (stage := { n, k }) hc.valid all (by simp) ha this
  case tighten s a term =>
    obtain ⟨bound, hbound, ⟨hn, ha⟩, rfl⟩ := h
    have new := get_single s ▸ actionBound_sound hc.valid older (fun _ => current.table) (choices_pos hn ▸ ha) hbound
    refine ⟨⟨fun a' ha' s' hs' => ?_, current.plans, current.lemmas⟩, older⟩
    have old := current.table a' ha' s' hs'
    simp only [entry, Array.getD_eq_getD_getElem?, Array.getElem?_modify] at old ⊢
    split
    · revert old
      cases p.current.table[a']? with
      | none => exact id
      | some row =>
        simp only [Option.map_some, Option.getD_some, Array.getElem?_modify]
        cases row[s']? <;> grind
    · exact old
  case plan support a next =>
    obtain ⟨support, -, after, hafter, plans, hplans, first, hfirst, values, hvalues, ⟨ha, -⟩, rfl⟩ := h
    obtain ⟨opened, hn, hk⟩ := after_spec hafter
    have each : ∀ plan ∈ plans, c.SoundPlan after.n (p.current.k - 1) plan := fun plan listed => by
      obtain ⟨i, hi⟩ := List.getElem?_of_mem listed
      obtain ⟨j, -, hj⟩ := Option.bind_eq_some_iff.1 ((mapM_getElem? hplans i).1 ▸ hi)
      exact hk ▸ (older after opened).plans plan (Array.mem_of_getElem? hj)
    have follows o := each (plans.getD o first) (by grind [List.mem_of_head?])
    have below := planValues_sound hc ha (V := c.model.v after.n (p.current.k - 1))
      (fun _ => (follows _).2.weaken fun _ => le_greatest (follows _).1) hvalues
    have new : c.SoundPlan (after.n + 1) p.current.k { action := a, values } := ⟨ha, Rat.mul_zero c.discount ▸ below⟩
    exact ⟨⟨current.table, Array.forall_mem_push.2 ⟨hn ▸ new, current.plans⟩, current.lemmas⟩, older⟩
  case lemma vector term =>
    obtain ⟨bound, hbound, -, rfl⟩ := h
    have new := valueBound_sound hc.valid current
      (fun _ _ ha _ => actionBound_sound hc.valid older (fun _ => current.table) ha) (by simp) hbound
    exact ⟨⟨current.table, current.plans, Array.forall_mem_push.2 ⟨new, current.lemmas⟩⟩, older⟩

theorem planBound_sound (hc : c.WellFormed) (hp : c.Sound p) {claim plan} (h : c.planBound p claim plan = some x) :
    ∃ H, c.horizon = some H ∧ x ≤ c.model.qAt H (c.level claim.blind) c.belief.get claim.action := by
  simp only [planBound, Option.bind_eq_bind, Option.bind_eq_some_iff, Option.ite_none_right_eq_some] at h
  obtain ⟨plan, hplan, ⟨⟨hn, hk⟩, action⟩, h⟩ := h
  have := (hp.1.plans plan (Array.mem_of_getElem? hplan)).2.belief hc h
  exact ⟨_, hn, by rwa [Rat.add_zero, action, hk] at this⟩

theorem termBound_sound (hc : c.WellFormed) (hp : c.Sound p) {claim term} (ha : claim.action < c.actions)
    (h : c.termBound p claim term = some x) :
    ∃ H, c.horizon = some H ∧ c.model.qAt H (c.level claim.blind) c.belief.get claim.action ≤ x := by
  obtain ⟨⟨hn, hk⟩, h⟩ := Option.ite_none_right_eq_some.1 h
  have positive : 0 < p.current.n := by grind [WellFormed]
  have := actionBound_sound hc.valid hp.2 (fun _ => hp.1.table) (choices_pos positive ▸ ha) h
  exact ⟨_, hn, by rwa [hk] at this⟩

end Evpo.Certificate
