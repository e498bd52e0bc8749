/-!
# A sum of products that is reduced only at the end

The time goes on operations with long numbers. The two sides of the products keep their own common denominators, which
mostly fit in a machine word, so a product costs two such operations.
-/

namespace Evpo

/-- `num / (left * right)`. -/
structure Tally where
  num : Int
  (left right : Nat)
  nonzero : left ≠ 0 ∧ right ≠ 0

namespace Tally
variable (t : Tally) (x y : Rat)

def zero : Tally := ⟨0, 1, 1, by decide⟩

def value : Rat := mkRat t.num (t.left * t.right)

/-- The same value, over denominators that serve `x` and `y`. -/
@[inline] def widen : Tally :=
  if t.left % x.den = 0 ∧ t.right % y.den = 0 then t else
  let left := t.left.lcm x.den
  let right := t.right.lcm y.den
  ⟨t.num * (left / t.left * (right / t.right) : Nat), left, right,
    Nat.lcm_ne_zero t.nonzero.1 x.den_nz, Nat.lcm_ne_zero t.nonzero.2 y.den_nz⟩

/-- Adds `x * y`. -/
def add : Tally :=
  if y.num = 0 then t else
  let t := t.widen x y
  { t with num := t.num + y.num * (x.num * (t.left / x.den * (t.right / y.den) : Nat)) }

theorem value_zero : zero.value = 0 := by simp [zero, value]

theorem mkRat_widen {num : Int} {a b A B : Nat} (nonzero : A ≠ 0 ∧ B ≠ 0) (ha : a ∣ A) (hb : b ∣ B) :
    mkRat (num * (A / a * (B / b) : Nat)) (A * B) = mkRat num (a * b) := by
  have product : A * B = a * b * (A / a * (B / b)) := by
    rw [Nat.mul_mul_mul_comm, Nat.mul_div_cancel' ha, Nat.mul_div_cancel' hb]
  rw [product, Rat.mkRat_mul_right (Nat.ne_zero_of_mul_ne_zero_right (product ▸ Nat.mul_ne_zero nonzero.1 nonzero.2))]

theorem widen_spec : (t.widen x y).value = t.value ∧ x.den ∣ (t.widen x y).left ∧ y.den ∣ (t.widen x y).right := by
  have nonzero := (t.widen x y).nonzero
  unfold widen at nonzero ⊢; split <;> rename_i serves
  · exact ⟨rfl, serves.imp Nat.dvd_of_mod_eq_zero Nat.dvd_of_mod_eq_zero⟩
  · rw [if_neg serves] at nonzero
    exact ⟨mkRat_widen nonzero (Nat.dvd_lcm_left ..) (Nat.dvd_lcm_left ..), Nat.dvd_lcm_right .., Nat.dvd_lcm_right ..⟩

theorem value_add : (t.add x y).value = t.value + x * y := by
  have apart {a b : Int} {den : Nat} : mkRat (a + b) den = mkRat a den + mkRat b den := by
    simp only [Rat.mkRat_eq_div]; grind
  have ⟨same, left, right⟩ := t.widen_spec x y
  unfold add; split
  · simp_all [Rat.add_zero]
  · rw [← same]
    simp only [value, apart]
    rw [← Int.mul_assoc, mkRat_widen (t.widen x y).nonzero left right, Int.mul_comm, ← Rat.mkRat_mul_mkRat,
      Rat.mkRat_self, Rat.mkRat_self]

end Tally
end Evpo
