import Evpo.Checker.Certificate

/-! # What upper and lower sections share: levels, steps and leaps -/

namespace Evpo

/-- A bound on the gain of an action at the certificate's belief. -/
structure Root where
  level : Level
  action : Nat
  bound : Rat

/-- How far a section has come. -/
inductive Clock
  | stepped (n : Nat)
  /-- The bounds are the guess, which holds once it is moved outward by `slack` for each unit of mass. A backup only
  multiplies that by γ, so it is added to the roots alone. -/
  | leapt (slack : Rat)
  deriving DecidableEq

/-- `f 0, …, f (n - 1)`. -/
@[inline] def vector {α} (n : Nat) (f : Nat → α) : Array α := (Array.range n).map f

/-- Applies `f` `n` times, unless it fails. -/
def repeat? {α} (f : α → Option α) : Nat → α → Option α
  | 0, x => some x
  | n + 1, x => (f x).bind (repeat? f n)

/-- The least fraction over `grid` that is at least `x`, or `x` if it is as short. -/
def roundUp (grid : Nat) (x : Rat) : Rat := if x.den ≤ grid then x else (x * grid).ceil / grid

/-- δ (1 + γ + … + γ^(n−1)) + κγ^n. -/
def drift (γ δ κ : Rat) (n : Nat) : Rat := if γ = 1 then δ * n + κ else δ / (1 - γ) + (κ - δ / (1 - γ)) * γ ^ n

namespace Certificate
variable (c : Certificate)

/-- The finite levels are those below this. -/
def finiteLevels : Nat := ((c.blind.filterMap c.level).map (· + 1)).max?.getD 0

def hasLevel : Level → Bool
  | some k => k < c.finiteLevels
  | none => c.blind.any (c.level · = none)

def levels : List Level := (none :: (List.range c.finiteLevels).map some).filter c.hasLevel

/-- A step rounds to fractions over this, or they would lengthen with each. It is a power of 2 above 2^56 over the
greatest magnitude, as docs/certificates.md requires. -/
def grid : Nat :=
  let magnitude := ((c.R ++ c.terminal).flatten.map Rat.abs).foldl max 0
  2 ^ ((2 ^ 56 / magnitude).ceil.toNat.log2 + 1)

def advance (count : Nat) : Clock → Option Clock
  | .stepped n => if 0 < count ∧ c.horizon.any (n + count < ·) then some (.stepped (n + count)) else none
  | .leapt _ => none

def leap (δ κ : Rat) : Clock := .leapt <| match c.horizon with
  | some H => drift c.discount δ κ (H - 1)
  | none => δ / (1 - c.discount)

/-- How far outward the bounds must be moved, if the section has arrived. -/
def arrived : Clock → Option Rat
  | .stepped n => if c.horizon = some (n + 1) then some 0 else none
  | .leapt slack => some slack

end Certificate
end Evpo
