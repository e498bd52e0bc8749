import Evpo.Checker.Lower
import Evpo.Checker.SectionSoundness
import Evpo.Checker.StageSoundness

/-! # Every root of a lower section is a lower bound -/

namespace Evpo.Certificate
open Model Sparse
variable {c : Certificate} {nodes : Array Node} {vectors guess : Array Sparse} {values : Sparse} {w : Lower} {l : Level}
  {n a : Nat} {x ε : Rat} {F : Belief → Rat}

/-- The nodes' vectors hold with `n` steps left, once lowered by `ε`. -/
def Secures (c : Certificate) (nodes : Array Node) (vectors : Array Sparse) (n : Nat) (ε : Rat) : Prop :=
  ∀ i < nodes.size, c.Below (c.model.vAt n nodes[i]!.level) (vectors.getD i []) ε

theorem mem_of_lookup {α} {pairs : List (Nat × α)} {i : Nat} {y : α} (h : pairs.lookup i = some y) :
    (i, y) ∈ pairs := by
  obtain ⟨_, _, rfl, -⟩ := List.lookup_eq_some_iff.1 h
  simp

theorem Below.of_entries (h : c.Below F values ε) {other : Sparse} {δ : Rat}
    (near : ∀ s x, other.lookup s = some x → ∃ y, values.lookup s = some y ∧ x - y ≤ δ) : c.Below F other (ε + δ) := by
  refine h.imp fun α hα => ⟨hα.1, fun s hs x found => ?_⟩
  obtain ⟨y, hy, _⟩ := near s x found
  have := hα.2 s hs y hy
  grind only

theorem choiceValues_sound (hc : c.WellFormed) (hv : c.Secures nodes vectors n ε) {support next}
    (h : c.choiceValues nodes vectors l support a next = some values) :
    a < c.actions ∧ c.Below (c.model.qAt (n + 1) l · a) values (c.discount * ε) := by
  obtain ⟨fit, h⟩ := Option.ite_none_right_eq_some.1 h
  obtain ⟨ha, some, listed, -⟩ := of_decide_eq_true fit
  have each i (hi : i ∈ next.nodes) := (listed i hi).2 ▸ hv i (listed i hi).1
  refine ⟨ha, (planValues_sound hc ha (V := c.model.vAt n l.after) (fun o => ?_) h).weaken
    fun _ => Std.le_of_eq qAt_succ.symm⟩
  cases found : next.node? o with
  | none =>
    obtain ⟨i, hi⟩ := List.exists_mem_of_ne_nil _ some
    exact (each i hi).imp fun _ hα => ⟨hα.1, by simp⟩
  | some i =>
    refine each i ?_
    cases next with
    | always => simp_all [Next.node?, Next.nodes]
    | observed => exact List.mem_map.2 ⟨_, mem_of_lookup found, rfl⟩

/-- One backup, rounded down in any way, holds with one more step left, and needs only γ times the slack. -/
theorem lowerStep_sound (hc : c.WellFormed) {round : Rat → Rat} (down : ∀ x, round x ≤ x)
    (hv : c.Secures w.nodes vectors n ε) {next} (h : c.lowerStep w round vectors = some next) :
    c.Secures w.nodes next (n + 1) (c.discount * ε) := by
  intro i hi
  have := mapM_range h hi []
  simp only [Option.bind_eq_bind, Option.bind_eq_some_iff, Option.pure_def, Option.some.injEq] at this
  obtain ⟨choice, -, values, hvalues, rounded⟩ := this
  obtain ⟨ha, below⟩ := choiceValues_sound hc hv hvalues
  rw [← rounded, ← Rat.add_zero (c.discount * ε)]
  refine (below.weaken fun _ => le_greatest (n := c.actions) ha).of_entries fun s x => ?_
  clear hvalues rounded below
  induction values with
  | nil => simp
  | cons e values ih => have := down e.2; grind [List.lookup]

theorem le_greatest? {f : Nat → Option Rat} (h : greatest? n f = some x) {i} (hi : i < n) :
    ∃ y, f i = some y ∧ y ≤ x := by
  fun_induction greatest? n f generalizing x with
  | case1 | case2 => grind
  | case3 n f ih =>
    obtain ⟨y, hy, z, hz, rfl⟩ := by simpa [Option.bind_eq_some_iff] using h
    by_cases last : i = n + 1
    · exact ⟨z, last ▸ hz, by grind only [Rat.max_def]⟩
    · exact (ih hy (by omega)).imp fun _ => by grind only [Rat.max_def]

theorem Secures.overshoot (hv : c.Secures nodes vectors n ε) (h : overshoot nodes.size guess vectors = some x) :
    c.Secures nodes guess n (ε + x) := fun i hi => (hv i hi).of_entries fun s y found => by
  obtain ⟨most, hmost, _⟩ := le_greatest? h hi
  obtain ⟨j, hj, position⟩ := List.getElem_of_mem (mem_of_lookup found)
  obtain ⟨gap, hgap, _⟩ := le_greatest? hmost hj
  simp only [List.getElem?_eq_getElem hj, position, Option.bind_eq_bind, Option.bind_some, Option.bind_eq_some_iff,
    Option.pure_def, Option.some.injEq] at hgap
  exact hgap.imp fun _ => by grind only

/-- Any guess holds at the horizon, once it is lowered by the leap's slack. -/
theorem lowerLeap_sound (hc : c.WellFormed) (hv : c.Secures w.nodes w.vectors 0 0) {clock}
    (h : c.lowerLeap w guess = some clock) : c.Shows (c.Secures w.nodes guess) clock := by
  obtain ⟨next, hnext, δ, hδ, κ, hκ, rfl⟩ := by simpa [lowerLeap, Option.bind_eq_some_iff] using h
  exact leap_sound hc (Rat.zero_add κ ▸ hv.overshoot hκ)
    fun _ _ h => (lowerStep_sound hc (round := id) (fun _ => Rat.le_refl) h hnext).overshoot hδ

structure SoundLower (c : Certificate) (w : Lower) : Prop where
  vectors : c.Shows (c.Secures w.nodes w.vectors) w.clock
  roots : ∀ root ∈ w.roots, c.AtLeast root.level root.action root.bound

def NodesFit (c : Certificate) (nodes : Array Node) : Prop := ∀ node ∈ nodes, node.terminal < c.terminal.size

theorem openLower_sound (h : c.NodesFit nodes) : c.SoundLower (c.openLower nodes) := by
  refine ⟨fun i (hi : i < nodes.size) => ⟨c.model.terminal nodes[i]!.terminal, fun b => ?_, fun s _ x found => ?_⟩,
    by simp [openLower]⟩
  · exact le_greatest (f := fun t => c.model.mean b (c.model.terminal t)) (h nodes[i]! (by simp [hi]))
  · simp only [openLower, getD_vector hi] at found
    obtain ⟨_, -, ⟨⟩⟩ := List.mem_map.1 (mem_of_lookup found)
    exact Std.le_of_eq (Rat.add_zero _).symm

theorem lowerLine_sound (hc : c.WellFormed) {w' line} (hw : c.SoundLower w) (h : c.lowerLine w line = some w') :
    c.SoundLower w' := by
  have ⟨vectors, roots⟩ := hw
  cases line <;> simp only [lowerLine, Option.bind_eq_bind, Option.bind_eq_some_iff, Option.ite_some_none_eq_some] at h
  case choose | vector => obtain ⟨-, rfl⟩ := h; exact ⟨vectors, roots⟩
  case step count =>
    obtain ⟨clock, advanced, x, repeated, ⟨⟩⟩ := h
    obtain ⟨n, before, rfl⟩ := advance_spec advanced
    rw [before] at vectors
    refine ⟨repeat?_sound (P := fun n x => c.Secures w.nodes x n 0) (fun n x y hx h => ?_) vectors repeated, roots⟩
    have down (x : Rat) : -roundUp c.grid (-x) ≤ x := by have := le_roundUp c.grid_pos (-x); grind only
    exact Rat.mul_zero c.discount ▸ lowerStep_sound hc down hx h
  case leap =>
    obtain ⟨guess, -, clock, leapt, ⟨-, before⟩, rfl⟩ := h
    rw [before] at vectors
    exact ⟨lowerLeap_sound hc vectors leapt, roots⟩
  case root k a next =>
    obtain ⟨slack, arrived, values, hvalues, gain, hgain, -, rfl⟩ := h
    refine ⟨vectors, List.forall_mem_cons.2 ⟨(arrived_sound vectors arrived).imp fun n ε hv => ?_, roots⟩⟩
    have := (choiceValues_sound hc hv hvalues).2.belief hc hgain
    grind only

end Evpo.Certificate
