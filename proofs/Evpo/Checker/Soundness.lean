import Evpo.Checker.Terms
import Evpo.Ordering

/-! # If the checker accepts, the claims hold -/

namespace Evpo.Certificate
open Model Sparse
variable {c : Certificate} {p p' : Progress} {n k a : Nat}

theorem planValues_sound (hc : c.WellFormed) (ha : a < c.actions) {support follow values}
    (hfollow : ∀ o, c.SoundPlan n (k - 1) (follow o)) (h : c.planValues k support a follow = some values) :
    c.SoundPlan (n + 1) k { action := a, values } := by
  obtain ⟨α, hα⟩ := Classical.skolem.1 fun o => (hfollow o).2
  obtain ⟨ahead, hahead, hvalues⟩ := Option.bind_eq_some_iff.1 h
  let β s' := (c.sensor k a s').dot (α · s')
  refine ⟨ha, fun s => c.model.R a s + c.discount * (entry c.T a s).dot β, fun b => ?_, fun s x found => ?_⟩
  · have within {s} (hs : s < c.states) : (c.sensor k a s).Within c.observations := by
      unfold sensor; split
      · exact (hc.rows ha hs).2.1
      · exact List.forall_mem_singleton.2 ⟨hc.valid.observations, by decide⟩
    refine Rat.le_trans (Std.le_of_eq (.trans ?_ (mean_backup (k := k) (a := a) c.model b α))) ?_
    · refine sum_congr fun s hs => ?_
      simp only [dot_eq (hc.rows ha hs).1.1]
      congr 3
      exact sum_congr fun s' hs' => by simp only [β, dot_eq (within hs'), get_sensor]; rfl
    · refine Rat.add_le_add_left.2 (Rat.mul_le_mul_of_nonneg_left (sum_le fun o _ => ?_) hc.valid.γ)
      exact Rat.le_trans ((hα o).1 _) (le_greatest (hfollow o).1)
  · obtain ⟨future, hfuture, rfl⟩ := by simpa [Option.bind_eq_some_iff] using lookup_tabulate hvalues found
    have := dot?_eq (f := β) hfuture fun s' y hy => dot?_eq (lookup_tabulate hahead hy) fun o => (hα o).2 s'
    simp only [this, model]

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
    refine ⟨hi, c.model.terminal i, fun _ => Rat.le_refl, fun s x found => ?_⟩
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

theorem step_sound (hc : c.WellFormed) (hp : c.Sound p) {line : Line} (h : c.step p line = some p') : c.Sound p' := by
  have ⟨current, older⟩ := hp
  cases line <;> simp only [step, Option.bind_eq_bind, Option.bind_eq_some_iff, Option.ite_some_none_eq_some] at h
  case support => cases h; exact hp
  case stage n k =>
    obtain ⟨table, htable, ⟨hn, -⟩, rfl⟩ := h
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
    have new := planValues_sound hc ha (fun o => each _ (by grind [List.mem_of_head?])) hvalues
    exact ⟨⟨current.table, Array.forall_mem_push.2 ⟨hn ▸ new, current.plans⟩, current.lemmas⟩, older⟩
  case lemma vector term =>
    obtain ⟨bound, hbound, -, rfl⟩ := h
    have new := valueBound_sound hc.valid current
      (fun _ _ ha _ => actionBound_sound hc.valid older (fun _ => current.table) ha) (by simp) hbound
    exact ⟨⟨current.table, current.plans, Array.forall_mem_push.2 ⟨new, current.lemmas⟩⟩, older⟩
  case claim => grind

theorem claim_sound (hc : c.WellFormed) (hp : c.Sound p) {claim plan term}
    (h : c.step p (.claim claim plan term) = some p') : c.Holds claim := by
  simp only [step, Option.bind_eq_bind, Option.bind_eq_some_iff, Option.ite_some_none_eq_some] at h
  obtain ⟨plan, hplan, least, hleast, most, hmost, ⟨hn, hk, action, lower, upper⟩, -⟩ := h
  have ⟨sign, _, _, _, horizon, belief, _⟩ := hc
  obtain ⟨ha, α, below, agrees⟩ := hp.1.plans plan (Array.mem_of_getElem? hplan)
  rw [action] at ha below
  have above := actionBound_sound hc.valid hp.2 (fun _ => hp.1.table) ha hmost
  have achieved : c.model.mean c.belief.get α = least := (dot_eq belief.1).symm.trans (dot?_eq hleast agrees)
  have below := achieved ▸ below c.belief.get
  rw [hn, choices_pos horizon] at ha
  obtain ⟨n, steps⟩ : ∃ n, c.horizon = n + 1 := ⟨c.horizon - 1, by omega⟩
  rw [hn, hk, steps, ← Qk_eq hc.valid belief.distribution.1 ha, ← steps] at above below
  have same : c.model.Qk (c.lost claim.blind) c.horizon =
      claim.blind.elim (c.model.Qinf c.horizon) (c.model.Qk · c.horizon) := by
    have := @Qk_eq_Qinf c.model c.horizon
    cases claim.blind <;> grind [lost]
  rw [same] at above below
  unfold Holds
  generalize claim.blind = blind at above below
  cases blind <;> rcases sign with sign | sign <;> simp only [sign, Option.elim] at * <;> grind

theorem unproved_sound (hc : c.WellFormed) (hp : c.Sound p) {lines : List Line} (h : c.unproved p lines = 0)
    {claim plan term} (listed : .claim claim plan term ∈ lines) : c.Holds claim := by
  fun_induction unproved c p lines with
  | case1 => cases listed
  | case2 p line lines p' stepped ih =>
    rcases List.mem_cons.1 listed with rfl | later
    · exact claim_sound hc hp stepped
    · exact ih (step_sound hc hp stepped) h later
  | case3 => omega

/-- An accepted certificate has a valid model, a true belief and a claim for every listed k and every action, and each
of its claims holds. -/
theorem check_sound (h : c.check = .accepted) :
    c.model.Valid ∧ IsDistribution c.states c.belief.get ∧ c.Complete ∧ ∀ claim ∈ c.claims, c.Holds claim := by
  obtain ⟨hc, proved, complete⟩ : c.WellFormed ∧ c.unproved { current := c.last } c.body = 0 ∧ c.Complete := by
    grind [check]
  refine ⟨hc.valid, hc.2.2.2.2.2.1.distribution, complete, fun claim listed => ?_⟩
  obtain ⟨line, listed, made⟩ := List.mem_filterMap.1 listed
  cases line <;> cases made
  exact unproved_sound hc ⟨last_sound, by simp⟩ proved listed

end Evpo.Certificate
