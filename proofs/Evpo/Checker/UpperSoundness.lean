import Evpo.Checker.MixtureSoundness
import Evpo.Checker.SectionSoundness
import Evpo.Checker.Upper

/-! # Every root of an upper section is an upper bound -/

namespace Evpo.Certificate
open Model Sparse
variable {c : Certificate} {points : Array Point} {p : Point} {m : Moves} {x y : Bounds} {l : Level} {b : Sparse}
  {n a : Nat} {ε : Rat} {round : Rat → Rat}

/-- The bounds hold with `n` steps left, once raised by `ε` for each unit of mass. -/
structure Above (c : Certificate) (points : Array Point) (x : Bounds) (n : Nat) (ε : Rat) : Prop where
  corners : ∀ l, c.hasLevel l → ∀ s < c.states, c.model.vAt n l (unit s) ≤ x.corner l s + ε
  values : ∀ i < points.size,
    c.worth (c.model.vAt n points[i]!.level) points[i]! ≤ x.value i + ε * points[i]!.weights.mass

def PointsFit (c : Certificate) (points : Array Point) : Prop := ∀ p ∈ points, c.pointFits p

structure MovesFit (c : Certificate) (m : Moves) : Prop where
  points : c.PointsFit m.points
  atBranch : ∀ i o a : Nat, ∀ mixture ∈ m.atBranch[(i, o, a)]?,
    c.fits m.points m.points[i]!.level (c.branch m.points[i]! o) a mixture
  atCorner : ∀ l s a, ∀ mixture ∈ m.atCorner[(l, s, a)]?, c.fits m.points l [(s, 1)] a mixture

theorem PointsFit.get (h : c.PointsFit points) {i} (hi : i < points.size) :
    c.hasLevel points[i]!.level ∧ points[i]!.weights.Within c.states ∧ 0 < points[i]!.weights.mass ∧
    ∀ a, points[i]!.sensor = some a → a < c.actions := by
  have := of_decide_eq_true (h points[i]! (by simp [hi]))
  grind

theorem at_byLevel {α} {f : Level → Nat → α} (hl : c.hasLevel l) : (c.byLevel n f).at l = vector n (f l) := by
  have listed := mem_levels.2 hl
  unfold byLevel ByLevel.at
  generalize c.levels = levels at listed
  induction levels <;> grind

theorem entry_byLevel {f : Level → Nat → Nat → Rat} {s} (hl : c.hasLevel l) (ha : a < c.actions) (hs : s < c.states) :
    entry ((c.byLevel c.actions fun l a => vector c.states (f l a)).at l) a s = f l a s := by
  rw [entry, at_byLevel hl, getD_vector ha, getD_vector hs]

theorem single_within {s} (hs : s < n) : Within n [(s, 1)] :=
  List.forall_mem_singleton.2 ⟨hs, (by decide : 0 ≤ (1 : Rat).num)⟩

theorem dot_single {s} {f : Nat → Rat} : dot f [(s, 1)] = f s := by grind [dot]

/-- The branches of a point share out its mass. -/
theorem branches_spec (hM : c.model.Valid) (hp : p.weights.Within c.states)
    (sensor : ∀ a, p.sensor = some a → a < c.actions) :
    (∀ o < c.branches p, (c.branch p o).Within c.states) ∧ c.worth (sum c.states) p = p.weights.mass := by
  rw [mass_eq hp]
  cases h : p.sensor with
  | none => exact ⟨fun _ _ => by simpa [branch, h], worth_plain h⟩
  | some a =>
    have rows := hM.Z a (sensor a h)
    refine ⟨fun o ho => ?_, (worth_sensor h).trans ((sum_comm _).trans (sum_congr fun s hs => ?_))⟩
    · simp only [branch, branches, h] at ho ⊢
      exact hp.weigh fun s hs => (rows s hs).1 o ho
    · rw [← mul_sum]; exact (congrArg _ (rows s hs).2).trans (Rat.mul_one _)

theorem gatherBounds_sound (hM : c.model.Valid) (hp : c.PointsFit points) (up : ∀ x, x ≤ round x) {corner value}
    (corners : ∀ l, c.hasLevel l → ∀ s < c.states, c.model.vAt n l (unit s) ≤ corner l s + ε)
    (values : ∀ i < points.size, ∀ o, (c.branch points[i]! o).Within c.states →
      c.model.vAt n points[i]!.level (c.branch points[i]! o).get ≤
        value i o (c.branch points[i]! o) + ε * (c.branch points[i]! o).mass) :
    c.Above points (c.gatherBounds points round corner value) n ε where
  corners l hl s hs := by
    simp only [gatherBounds, Bounds.corner, at_byLevel hl, getD_vector hs]
    exact Rat.le_trans (corners l hl s hs) (Rat.add_le_add_right.2 (up _))
  values i hi := by
    have ⟨_, weights, _, sensor⟩ := hp.get hi
    have ⟨within, total⟩ := branches_spec hM weights sensor
    simp only [gatherBounds, Bounds.value, getD_vector hi]
    refine Rat.le_trans ?_ (Rat.add_le_add_right.2 (up _))
    rw [← total, worth, worth, mul_sum, ← sum_add]
    exact sum_le fun o ho => mass_eq (within o ho) ▸ values i hi o (within o ho)

theorem firstBounds_sound (hM : c.model.Valid) (hp : c.PointsFit points) :
    c.Above points (c.firstBounds points) 0 0 := by
  have best {l} {b : Sparse} (hb : b.Within c.states) : c.model.vAt 0 l b.get ≤ c.bestTerminal b :=
    greatest_mono fun _ _ => Std.le_of_eq (dot_eq hb).symm
  refine gatherBounds_sound hM hp (fun _ => Rat.le_refl) (fun l _ s hs => ?_) fun i _ o hb => ?_
  · simpa only [get_single, Rat.add_zero] using best (single_within hs)
  · simpa only [Rat.zero_mul, Rat.add_zero] using best hb

/-- The tables bound the action `a` at the level `l`, with `n` steps left. -/
structure SoundTables (c : Certificate) (points : Array Point) (t : Tables) (n : Nat) (l : Level) (a : Nat) (ε : Rat) :
    Prop where
  table : ∀ s < c.states, c.model.qAt n l (unit s) a ≤ entry (t.U.at l) a s + ε
  mixtures : ∀ b mixture, b.Within c.states → c.fits points l b a mixture → c.model.qAt n l b.get a ≤
    b.dot (entry (t.A.at l) a) - c.discount * c.saving (t.gaps.getD · 0) mixture + ε * b.mass

theorem lesser_sound (hM : c.model.Valid) {t mixture} (ht : c.SoundTables points t n l a ε) (hb : b.Within c.states)
    (fit : ∀ m ∈ mixture, c.fits points l b a m) :
    c.model.qAt n l b.get a ≤ c.lesser t l b a mixture + ε * b.mass := by
  have table : c.model.qAt n l b.get a ≤ _ :=
    q_le_of_corners hM (fun _ _ => get_nonneg hb) fun s hs _ => ht.table s hs
  have : c.model.qAt n l b.get a ≤ b.dot (entry (t.U.at l) a) + ε * b.mass := by
    rw [dot_eq hb, mass_eq hb]; exact mean_shift (M := c.model) ▸ table
  cases mixture with
  | none => exact this
  | some mixture => have := ht.mixtures b mixture hb (fit _ rfl); grind only [lesser, Rat.min_def]

theorem tables_sound (hc : c.WellFormed) (hm : c.MovesFit m) (hx : c.Above m.points x n ε) (hl : c.hasLevel l)
    (ha : a < c.actions) : c.SoundTables m.points (c.tables m x) (n + 1) l a (c.discount * ε) := by
  have hM := hc.valid
  have corners := hx.corners _ (hasLevel_after hl)
  let t := c.tables m x
  have ahead s (hs : s < c.states) :
      c.model.ahead (x.corner l.after · + ε) a s = entry (t.A.at l) a s + c.discount * ε := by
    have row := (hc.rows ha hs).1
    have : c.model.mean (c.model.T a s) (x.corner l.after · + ε) = _ := (dot_eq row.1).symm.trans row.dot_shift
    rw [Model.ahead, this, show entry (t.A.at l) a s = _ from entry_byLevel hl ha hs]
    simp only [model]
    grind only
  have mixtures b mixture (hb : b.Within c.states) (fit : c.fits m.points l b a mixture) :
      c.model.qAt (n + 1) l b.get a ≤
        b.dot (entry (t.A.at l) a) - c.discount * c.saving (t.gaps.getD · 0) mixture + c.discount * ε * b.mass := by
    -- Raising the corners and a point's bound alike leaves its gap as it was.
    have := mixture_sound (gap := (t.gaps.getD · 0)) hM hb ha fit corners fun i hi level => by
      have weights := (hm.points.get hi).2.1
      have := hx.values i hi
      rw [mean_shift, show t.gaps = vector _ _ from rfl, getD_vector hi, dot_eq weights, ← level]
      simp only [mass_eq weights, mean, show c.model.states = c.states from rfl] at this ⊢
      grind only
    have shifted : c.model.mean b.get (c.model.ahead (x.corner l.after · + ε) a) =
        b.dot (entry (t.A.at l) a) + c.discount * ε * b.mass := by
      rw [dot_eq hb, mass_eq hb]
      exact (sum_congr fun s hs => congrArg _ (ahead s hs)).trans (mean_shift (M := c.model))
    grind only
  have plain : c.SoundTables m.points { t with U := t.A } (n + 1) l a (c.discount * ε) := by
    refine ⟨fun s hs => ?_, mixtures⟩
    rw [← ahead s hs, ← sum_unit (f := c.model.ahead _ a) hs, qAt_succ]
    refine Rat.le_trans ?_ (Std.le_of_eq (mean_ahead hM ha l.lost).symm)
    refine Rat.add_le_add_left.2 (Rat.mul_le_mul_of_nonneg_left (sum_le fun o ho => ?_) hM.γ)
    have nonneg := outcome_nonneg (k := l.lost) (b := unit s) hM (fun _ _ => by grind only [unit]) ha ho
    exact Rat.le_trans ((vAt_sublinear hM).le_corners nonneg) (mean_mono nonneg corners)
  refine ⟨fun s hs => ?_, mixtures⟩
  have := lesser_sound hM plain (single_within hs) (hm.atCorner l s a)
  rw [get_single, mass, dot_single, Rat.mul_one] at this
  rwa [show entry (t.U.at l) a s = _ from entry_byLevel hl ha hs]

theorem vAt_le (hc : c.WellFormed) {b : Belief} {f : Nat → Rat}
    (h : ∀ a < c.actions, c.model.qAt (n + 1) l b a ≤ f a + ε) :
    c.model.vAt (n + 1) l b ≤ greatest c.actions f + ε := by
  obtain ⟨a, ha, best⟩ := greatest_attained hc.actions (c.model.qAt (n + 1) l b)
  exact Rat.le_trans (Std.le_of_eq best) (Rat.le_trans (h a ha) (Rat.add_le_add_right.2 (le_greatest ha)))

/-- One backup, rounded up in any way, holds with one more step left, and needs only γ times the slack. -/
theorem upperStep_sound (hc : c.WellFormed) (hm : c.MovesFit m) (up : ∀ x, x ≤ round x)
    (hx : c.Above m.points x n ε) : c.Above m.points (c.upperStep m round x) (n + 1) (c.discount * ε) := by
  unfold upperStep
  refine gatherBounds_sound hc.valid hm.points up (fun _ hl s hs => ?_) fun i hi o hb => ?_
  · exact vAt_le hc fun _ ha => (tables_sound hc hm hx hl ha).table s hs
  · exact vAt_le hc fun a ha =>
      lesser_sound hc.valid (tables_sound hc hm hx (hm.points.get hi).1 ha) hb (hm.atBranch i o a)

theorem Above.excess (hp : c.PointsFit points) (hx : c.Above points x n ε) :
    c.Above points y n (ε + c.excess points x y) where
  corners l hl s hs := by
    have : x.corner l s - y.corner l s ≤ c.excess points x y := le_max?_getD (List.mem_append_left _
      (List.mem_flatMap.2 ⟨l, mem_levels.2 hl, List.mem_map.2 ⟨s, List.mem_range.2 hs, rfl⟩⟩))
    have := hx.corners l hl s hs
    grind only
  values i hi := by
    have : x.value i - y.value i ≤ c.excess points x y * points[i]!.weights.mass :=
      le_mul_of_div_le (hp.get hi).2.2.1
        (le_max?_getD (List.mem_append_right _ (List.mem_map.2 ⟨i, List.mem_range.2 hi, rfl⟩)))
    have := hx.values i hi
    grind only

/-- Any guess holds at the horizon, once it is raised by the leap's slack. -/
theorem upperLeap_sound (hc : c.WellFormed) (hm : c.MovesFit m) (hx : c.Above m.points x 0 0) (guess : Bounds) :
    c.Shows (c.Above m.points guess) (c.upperLeap m x guess) :=
  leap_sound hc (Rat.zero_add (c.excess ..) ▸ hx.excess hm.points)
    fun _ _ h => (upperStep_sound hc hm (round := id) (fun _ => Rat.le_refl) h).excess hm.points

structure SoundUpper (c : Certificate) (u : Upper) : Prop where
  moves : c.MovesFit u.moves
  bounds : c.Shows (c.Above u.moves.points u.bounds) u.clock
  roots : ∀ root ∈ u.roots, c.AtMost root.level root.action root.bound

theorem openUpper_sound (hc : c.WellFormed) (hp : c.PointsFit points) : c.SoundUpper (c.openUpper points) :=
  ⟨⟨hp, by simp [openUpper], by simp [openUpper]⟩, firstBounds_sound hc.valid hp, by simp [openUpper]⟩

theorem upperLine_sound (hc : c.WellFormed) {u u' line} (hu : c.SoundUpper u) (h : c.upperLine u line = some u') :
    c.SoundUpper u' := by
  have ⟨moves, bounds, roots⟩ := hu
  cases line <;> simp only [upperLine, Option.bind_eq_bind, Option.bind_eq_some_iff, Option.ite_some_none_eq_some] at h
  case move i o a mixture =>
    obtain ⟨⟨-, hi, -, -, fit⟩, rfl⟩ := h
    refine ⟨⟨moves.points, fun i' o' a' mixture' found => ?_, moves.atCorner⟩, bounds, roots⟩
    simp only [Std.HashMap.getElem?_insert] at found
    split at found
    · simp_all
    · exact moves.atBranch _ _ _ _ found
  case entry l s a mixture =>
    obtain ⟨⟨-, -, -, -, fit⟩, rfl⟩ := h
    refine ⟨⟨moves.points, moves.atBranch, fun l' s' a' mixture' found => ?_⟩, bounds, roots⟩
    simp only [Std.HashMap.getElem?_insert] at found
    split at found
    · simp_all
    · exact moves.atCorner _ _ _ _ found
  case corners | value => obtain ⟨-, rfl⟩ := h; exact ⟨moves, bounds, roots⟩
  case step count =>
    obtain ⟨clock, advanced, x, repeated, ⟨⟩⟩ := h
    obtain ⟨n, before, rfl⟩ := advance_spec advanced
    rw [before] at bounds
    refine ⟨moves, repeat?_sound (P := fun n x => c.Above u.moves.points x n 0) ?_ bounds repeated, roots⟩
    rintro n x _ hx ⟨⟩
    exact Rat.mul_zero c.discount ▸ upperStep_sound hc moves (le_roundUp grid_pos) hx
  case leap =>
    obtain ⟨guess, -, ⟨-, before⟩, rfl⟩ := h
    rw [before] at bounds
    exact ⟨moves, upperLeap_sound hc moves bounds guess, roots⟩
  case root k a mixture =>
    obtain ⟨slack, arrived, ⟨hl, ha, fit⟩, rfl⟩ := h
    refine ⟨moves, bounds, List.forall_mem_cons.2 ⟨(arrived_sound bounds arrived).imp fun n ε hx => ?_, roots⟩⟩
    have := lesser_sound (mixture := some mixture) hc.valid (tables_sound hc moves hx hl ha) hc.belief.1 (by simpa)
    rw [hc.belief.2] at this
    grind only

end Evpo.Certificate
