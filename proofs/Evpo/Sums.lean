import Evpo.Definitions

/-! # Finite sums and maxima, and functions that are convex and homogeneous -/

namespace Evpo
variable {n m : Nat} {f g : Nat → Rat}

/-- The vector with 1 at `i` and 0 elsewhere. -/
def unit (i : Nat) : Nat → Rat := fun j => if j = i then 1 else 0

theorem sum_le (h : ∀ i < n, f i ≤ g i) : sum n f ≤ sum n g := by
  induction n <;> grind [sum]

theorem sum_congr (h : ∀ i < n, f i = g i) : sum n f = sum n g := by
  induction n <;> grind [sum]

@[simp] theorem sum_zero : (sum n fun _ => 0) = 0 := by
  induction n <;> grind [sum]

theorem sum_add : (∑ i < n, (f i + g i)) = sum n f + sum n g := by
  induction n <;> grind [sum]

theorem sum_sub : (∑ i < n, (f i - g i)) = sum n f - sum n g := by
  induction n <;> grind [sum]

theorem mul_sum (c : Rat) : c * sum n f = ∑ i < n, c * f i := by
  induction n <;> grind [sum]

theorem sum_mul (c : Rat) : sum n f * c = ∑ i < n, f i * c := by
  induction n <;> grind [sum]

theorem sum_comm (f : Nat → Nat → Rat) : (∑ i < n, ∑ j < m, f i j) = ∑ j < m, ∑ i < n, f i j := by
  induction n <;> simp_all [sum, sum_add]

theorem sum_nonneg (h : ∀ i < n, 0 ≤ f i) : 0 ≤ sum n f := by
  simpa using sum_le h

theorem le_sum (h : ∀ i < n, 0 ≤ f i) {i : Nat} (hi : i < n) : f i ≤ sum n f := by
  induction n with
  | zero => omega
  | succ n ih => have := @sum_nonneg n f; grind [sum]

theorem sum_unit {i : Nat} (hi : i < n) : (∑ j < n, unit i j * f j) = f i := by
  have : ∀ n, (∑ j < n, unit i j * f j) = if i < n then f i else 0 := by
    intro n; induction n <;> grind [sum, unit]
  grind

theorem le_greatest {i : Nat} (hi : i < n) : f i ≤ greatest n f := by
  fun_induction greatest <;> grind

theorem greatest_attained (hn : 0 < n) (f : Nat → Rat) : ∃ i < n, greatest n f = f i := by
  fun_induction greatest n f <;> grind

theorem greatest_between {lo hi : Rat} (hn : 0 < n) (h : ∀ i < n, lo ≤ f i - g i ∧ f i - g i ≤ hi) :
    lo ≤ greatest n f - greatest n g ∧ greatest n f - greatest n g ≤ hi := by
  obtain ⟨i, hi, _⟩ := greatest_attained hn f
  obtain ⟨j, hj, _⟩ := greatest_attained hn g
  grind [h i hi, h j hj, le_greatest (f := g) hi, le_greatest (f := f) hj]

theorem discount_between {c r x y lo hi : Rat} (hc : 0 ≤ c) (h : lo ≤ x - y ∧ x - y ≤ hi) :
    c * lo ≤ r + c * x - (r + c * y) ∧ r + c * x - (r + c * y) ≤ c * hi := by
  have := Rat.mul_le_mul_of_nonneg_left h.1 hc
  have := Rat.mul_le_mul_of_nonneg_left h.2 hc
  grind

theorem greatest_mono (h : ∀ i < n, f i ≤ g i) : greatest n f ≤ greatest n g := by
  fun_induction greatest n f <;> grind [greatest]

theorem greatest_congr (h : ∀ i < n, f i = g i) : greatest n f = greatest n g :=
  Rat.le_antisymm (greatest_mono (by grind)) (greatest_mono (by grind))

theorem greatest_add : (⨆ i < n, (f i + g i)) ≤ greatest n f + greatest n g := by
  fun_induction greatest n f <;> grind [greatest]

theorem mul_greatest {c : Rat} (hc : 0 ≤ c) : c * greatest n f = ⨆ i < n, c * f i := by
  have mul_max (x y : Rat) : c * max x y = max (c * x) (c * y) := by
    have := @Rat.mul_le_mul_of_nonneg_left x y c
    have := @Rat.mul_le_mul_of_nonneg_left y x c
    grind
  fun_induction greatest n f <;> simp_all [greatest]

/-- `F` reads only the first `n` weights, scales with them, and loses nothing when they are split in two. -/
structure Sublinear (n : Nat) (F : Belief → Rat) : Prop where
  congr {b b' : Belief} : (∀ s < n, b s = b' s) → F b = F b'
  scale {c : Rat} (b : Belief) : 0 ≤ c → F (fun s => c * b s) = c * F b
  split (b b' : Belief) : F (fun s => b s + b' s) ≤ F b + F b'

namespace Sublinear
variable {F G : Belief → Rat} {H : Nat → Belief → Rat}

theorem zero (hF : Sublinear n F) {b : Belief} (hb : ∀ s < n, b s = 0) : F b = 0 := by
  rw [hF.congr (b' := fun s => 0 * b s) (by grind), hF.scale b Rat.le_refl, Rat.zero_mul]

theorem split_sum (hF : Sublinear n F) (b : Nat → Belief) : F (fun s => ∑ i < m, b i s) ≤ ∑ i < m, F (b i) := by
  induction m with
  | zero => simp [sum, hF.zero]
  | succ m ih => have := hF.split (fun s => ∑ i < m, b i s) (b m); simp only [sum]; grind

/-- Being told the state cannot hurt. -/
theorem le_corners (hF : Sublinear n F) {b : Belief} (hb : ∀ s < n, 0 ≤ b s) : F b ≤ ∑ s < n, b s * F (unit s) := by
  rw [← sum_congr fun s hs => hF.scale (unit s) (hb s hs), hF.congr (b' := fun s => ∑ i < n, b i * unit i s)]
  · exact hF.split_sum _
  · intro s hs
    rw [← sum_unit (f := b) hs]
    exact sum_congr (by grind [unit])

theorem dot (v : Nat → Rat) : Sublinear n fun b => ∑ s < n, b s * v s where
  congr h := sum_congr (by grind)
  scale b _ := by simp [mul_sum, Rat.mul_assoc]
  split b b' := by simp [Rat.add_mul, sum_add]

theorem add (hF : Sublinear n F) (hG : Sublinear n G) : Sublinear n fun b => F b + G b where
  congr h := by rw [hF.congr h, hG.congr h]
  scale b hc := by rw [hF.scale b hc, hG.scale b hc, Rat.mul_add]
  split b b' := by have := hF.split b b'; have := hG.split b b'; grind

theorem mul (hF : Sublinear n F) {c : Rat} (hc : 0 ≤ c) : Sublinear n fun b => c * F b where
  congr h := by rw [hF.congr h]
  scale b hd := by rw [hF.scale b hd]; grind
  split b b' := Rat.mul_add .. ▸ Rat.mul_le_mul_of_nonneg_left (hF.split b b') hc

theorem sum (h : ∀ i, Sublinear n (H i)) : Sublinear n fun b => ∑ i < m, H i b where
  congr hb := sum_congr fun i _ => (h i).congr hb
  scale b hc := mul_sum _ ▸ sum_congr fun i _ => (h i).scale b hc
  split b b' := sum_add ▸ sum_le fun i _ => (h i).split b b'

theorem greatest (h : ∀ i, Sublinear n (H i)) : Sublinear n fun b => ⨆ i < m, H i b where
  congr hb := greatest_congr fun i _ => (h i).congr hb
  scale b hc := mul_greatest hc ▸ greatest_congr fun i _ => (h i).scale b hc
  split b b' := Rat.le_trans (greatest_mono fun i _ => (h i).split b b') greatest_add

/-- `F` after a linear map. -/
theorem comp (hF : Sublinear n F) (A : Nat → Nat → Rat) (z : Nat → Rat) :
    Sublinear n fun b => F fun s' => (∑ s < n, b s * A s s') * z s' where
  congr h := hF.congr fun s' _ => congrArg (· * z s') ((dot _).congr h)
  scale b hc := by rw [← hF.scale _ hc]; exact hF.congr fun s' _ => by rw [(dot _).scale b hc, Rat.mul_assoc]
  split b b' := by simpa only [Rat.add_mul, sum_add] using hF.split _ _

end Sublinear
end Evpo
