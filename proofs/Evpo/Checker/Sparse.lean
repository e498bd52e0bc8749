import Evpo.Checker.Tally
import Evpo.Sums

/-! # Sparse vectors -/

namespace Evpo

/-- (position, entry) pairs. Entries at one position add up. -/
abbrev Sparse := List (Nat × Rat)

namespace Sparse

def get : Sparse → Nat → Rat
  | [], _ => 0
  | (i, w) :: v, j => if j = i then w + get v j else get v j

def dot (f : Nat → Rat) : Sparse → Rat
  | [] => 0
  | (i, w) :: v => w * f i + dot f v

/-- `dot`, where `f` may be undefined. -/
def dot? (f : Nat → Option Rat) : Sparse → Option Rat
  | [] => some 0
  | (i, w) :: v => do return w * (← f i) + (← dot? f v)

@[inline] def quickDot (f : Nat → Rat) (v : Sparse) : Rat := (v.foldl (fun t e => t.add e.2 (f e.1)) Tally.zero).value

@[inline] def quickDot? (f : Nat → Option Rat) (v : Sparse) : Option Rat :=
  (v.foldlM (fun t e => (f e.1).map (t.add e.2)) Tally.zero).map (·.value)

@[csimp] theorem dot_eq_quick : @dot = @quickDot := by
  funext f v
  have (t : Tally) : (v.foldl (fun t e => t.add e.2 (f e.1)) t).value = t.value + dot f v := by
    induction v generalizing t <;> simp_all [dot, Tally.value_add, Rat.add_assoc, Rat.add_zero]
  rw [quickDot, this, Tally.value_zero, Rat.zero_add]

@[csimp] theorem dot?_eq_quick : @dot? = @quickDot? := by
  funext f v
  have (t : Tally) :
      (v.foldlM (fun t e => (f e.1).map (t.add e.2)) t).map (·.value) = (dot? f v).map (t.value + ·) := by
    induction v generalizing t with
    | nil => simp [dot?, Rat.add_zero]
    | cons e v ih =>
      simp only [List.foldlM_cons, dot?]
      cases f e.1 with
      | none => rfl
      | some x => refine (ih _).trans ?_; cases dot? f v <;> simp [Tally.value_add, Rat.add_assoc]
  simp [quickDot?, this, Tally.value_zero, Rat.zero_add]

def mass (v : Sparse) : Rat := v.dot fun _ => 1

/-- Every position is below `n`, and no entry is negative. -/
def Within (n : Nat) (v : Sparse) : Prop := ∀ e ∈ v, e.1 < n ∧ 0 ≤ e.2.num

instance {n v} : Decidable (Within n v) := inferInstanceAs (Decidable (∀ e ∈ v, _))

/-- Multiplies each entry by `f` at its position. -/
@[specialize] def weigh (f : Nat → Rat) : Sparse → Sparse
  | [] => []
  | (i, w) :: v => if f i = 0 then weigh f v else (i, w * f i) :: weigh f v

def scale (c : Rat) : Sparse → Sparse := weigh fun _ => c

/-- Adds an entry in front, or to the first if that has its position. -/
def push (e : Nat × Rat) : Sparse → Sparse
  | [] => [e]
  | first :: v => if e.1 = first.1 then (e.1, e.2 + first.2) :: v else e :: first :: v

/-- The same vector with one entry a position. -/
def gather (v : Sparse) : Sparse := (v.mergeSort fun x y => x.1 ≤ y.1).foldr push []

/-- The sum of the `rows`, each times its entry in `v`. -/
def combine (v : Sparse) (rows : Nat → Sparse) : Sparse := gather (v.flatMap fun e => scale e.2 (rows e.1))

/-- The values of `f` at `positions`, if it has them all. -/
@[specialize] def tabulate (f : Nat → Option Rat) : List Nat → Option Sparse
  | [] => some []
  | i :: positions => do return (i, ← f i) :: (← tabulate f positions)

variable {v u : Sparse} {f : Nat → Rat} {n j : Nat} {x : Rat}

theorem dot_cons {e : Nat × Rat} : dot f (e :: v) = e.2 * f e.1 + dot f v := by grind [dot]

theorem get_cons {e : Nat × Rat} : get (e :: v) j = unit e.1 j * e.2 + get v j := by grind [get, unit]

theorem dot_eq (hv : v.Within n) : v.dot f = ∑ i < n, v.get i * f i := by
  induction v with
  | nil => simp [dot, get]
  | cons e v ih =>
    simp only [dot_cons, get_cons, Rat.add_mul, Rat.mul_assoc, sum_add]
    rw [sum_unit (hv e (by simp)).1, ih fun e he => hv e (by simp [he])]

theorem mass_eq (hv : v.Within n) : v.mass = sum n v.get := by simp [mass, dot_eq hv]

theorem Within.weigh (hv : v.Within n) (hf : ∀ i < n, 0 ≤ f i) : (v.weigh f).Within n := by
  induction v with
  | nil => exact hv
  | cons e v ih =>
    obtain ⟨⟨position, weight⟩, rest⟩ := List.forall_mem_cons.1 hv
    unfold Sparse.weigh; split
    · exact ih rest
    · have := Rat.mul_nonneg (Rat.num_nonneg.1 weight) (hf _ position)
      exact List.forall_mem_cons.2 ⟨⟨position, Rat.num_nonneg.2 this⟩, ih rest⟩

theorem get_nonneg (hv : v.Within n) : 0 ≤ v.get j := by
  induction v <;> grind [get, Within, Rat.num_nonneg]

theorem get_weigh : (v.weigh f).get j = v.get j * f j := by
  induction v <;> grind [get, weigh]

theorem get_scale : (v.scale x).get j = x * v.get j := by rw [scale, get_weigh, Rat.mul_comm]

theorem get_append : get (v ++ u) j = v.get j + u.get j := by
  induction v <;> grind [get]

theorem get_gather : v.gather.get j = v.get j := by
  have pushed (u : Sparse) : get (u.foldr push []) j = u.get j := by
    induction u with
    | nil => rfl
    | cons e u ih => rw [List.foldr_cons, get_cons, ← ih]; unfold push; grind [get, unit]
  have permuted {u v : Sparse} (h : u.Perm v) : u.get j = v.get j := by induction h <;> grind [get_cons]
  rw [gather, pushed, permuted (List.mergeSort_perm ..)]

theorem get_combine {rows : Nat → Sparse} : (v.combine rows).get j = v.dot fun i => (rows i).get j := by
  rw [combine, get_gather]
  induction v <;> simp_all [dot_cons, get_append, get_scale] <;> rfl

theorem dot?_le {g : Nat → Option Rat} (hv : v.Within n) (h : v.dot? g = some x)
    (hg : ∀ i < n, ∀ y, g i = some y → y ≤ f i) : x ≤ v.dot f := by
  induction v generalizing x with
  | nil => cases h; exact Rat.le_refl
  | cons e v ih =>
    obtain ⟨⟨position, weight⟩, rest⟩ := List.forall_mem_cons.1 hv
    obtain ⟨y, hy, z, hz, rfl⟩ := by simpa [dot?, Option.bind_eq_some_iff] using h
    have := Rat.mul_le_mul_of_nonneg_left (hg _ position y hy) (Rat.num_nonneg.1 weight)
    have := ih rest hz
    grind [dot_cons]

theorem lookup_tabulate {g : Nat → Option Rat} {positions : List Nat} (h : tabulate g positions = some v)
    (found : v.lookup j = some x) : g j = some x := by
  induction positions generalizing v with
  | nil => grind [tabulate]
  | cons i positions ih =>
    simp only [tabulate, Option.bind_eq_bind, Option.bind_eq_some_iff] at h
    grind [List.lookup]

end Sparse
end Evpo
