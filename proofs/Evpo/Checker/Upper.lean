import Evpo.Checker.Mixtures
import Evpo.Checker.Sections
import Std.Data.HashMap

/-! # The rules of upper sections -/

namespace Evpo

abbrev ByLevel (α) := List (Level × Array α)

def ByLevel.at {α} (table : ByLevel α) (l : Level) : Array α := (table.lookup l).getD #[]

structure Bounds where
  corners : ByLevel Rat
  /-- One for each point. -/
  values : Array Rat

def Bounds.corner (x : Bounds) (l : Level) (s : Nat) : Rat := (x.corners.at l).getD s 0

def Bounds.value (x : Bounds) (i : Nat) : Rat := x.values.getD i 0

/-- The points, with the mixtures that have been found to fit. -/
structure Moves where
  points : Array Point
  /-- By point, branch and action. -/
  atBranch : Std.HashMap (Nat × Nat × Nat) Mixture := {}
  /-- By level, state and action. -/
  atCorner : Std.HashMap (Level × Nat × Nat) Mixture := {}

structure Upper where
  moves : Moves
  bounds : Bounds
  clock : Clock := .stepped 0
  guessedCorners : ByLevel Rat := []
  guessedValues : Std.HashMap Nat Rat := {}
  roots : List Root := []

/-- What every belief shares in one backup. -/
structure Tables where
  /-- c·p − u, for each point. -/
  gaps : Array Rat
  /-- By level, action and state. -/
  (A U : ByLevel (Array Rat))

namespace Certificate
variable (c : Certificate)

def byLevel {α} (n : Nat) (f : Level → Nat → α) : ByLevel α := c.levels.map fun l => (l, vector n (f l))

def pointFits (p : Point) : Bool :=
  c.hasLevel p.level ∧ p.weights.Within c.states ∧ 0 < p.weights.mass ∧
  p.sensor.all fun a => a < c.actions ∧ p.level = some 0

/-- The bounds that follow from `corner` at each state and `value` at each branch, given its point and number. -/
def gatherBounds (points : Array Point) (round : Rat → Rat) (corner : Level → Nat → Rat)
    (value : Nat → Nat → Sparse → Rat) : Bounds where
  corners := c.byLevel c.states fun l s => round (corner l s)
  values := vector points.size fun i => round (∑ o < c.branches points[i]!, value i o (c.branch points[i]! o))

/-- V at 0 steps. -/
def bestTerminal (b : Sparse) : Rat := ⨆ i < c.terminal.size, b.dot (c.model.terminal i)

def firstBounds (points : Array Point) : Bounds :=
  c.gatherBounds points id (fun _ s => c.bestTerminal [(s, 1)]) fun _ _ => c.bestTerminal

/-- The lesser of the table's bound on Q(b, a) and the mixture's. -/
def lesser (t : Tables) (l : Level) (b : Sparse) (a : Nat) (mixture : Option Mixture) : Rat :=
  let (A, U) := (t.A.at l, t.U.at l)
  match mixture with
  | none => b.dot (entry U a)
  | some mixture => min (b.dot (entry U a)) (b.dot (entry A a) - c.discount * c.saving (t.gaps.getD · 0) mixture)

def tables (m : Moves) (x : Bounds) : Tables :=
  let gaps := vector m.points.size fun i => m.points[i]!.weights.dot (x.corner m.points[i]!.level) - x.value i
  let A := c.byLevel c.actions fun l a => vector c.states fun s =>
    c.sign * entry c.R a s + c.discount * (entry c.T a s).dot (x.corner l.after)
  let U := c.byLevel c.actions fun l a => vector c.states fun s =>
    c.lesser { gaps, A, U := A } l [(s, 1)] a m.atCorner[(l, s, a)]?
  { gaps, A, U }

def upperStep (m : Moves) (round : Rat → Rat) (x : Bounds) : Bounds :=
  let t := c.tables m x
  c.gatherBounds m.points round (fun l s => ⨆ a < c.actions, entry (t.U.at l) a s)
    fun i o b => ⨆ a < c.actions, c.lesser t m.points[i]!.level b a m.atBranch[(i, o, a)]?

/-- The most that any bound of `x` lies above that of `y`, for each unit of mass. -/
def excess (points : Array Point) (x y : Bounds) : Rat :=
  let corners := c.levels.flatMap fun l => (List.range c.states).map fun s => x.corner l s - y.corner l s
  let values := (List.range points.size).map fun i => (x.value i - y.value i) / points[i]!.weights.mass
  (corners ++ values).max?.getD 0

def upperLeap (m : Moves) (first guess : Bounds) : Clock :=
  c.leap (c.excess m.points (c.upperStep m id guess) guess) (c.excess m.points first guess)

def upperGuess (u : Upper) (denominator : Nat) : Option Bounds := do
  let corners ← c.levels.mapM fun l => do return (l, (← u.guessedCorners.lookup l).map (· / (denominator : Rat)))
  let values ← (Array.range u.moves.points.size).mapM fun i => do return (← u.guessedValues[i]?) / (denominator : Rat)
  return { corners, values }

def openUpper (points : Array Point) : Upper := { moves := { points }, bounds := c.firstBounds points }

def upperLine (u : Upper) : UpperLine → Option Upper
  | .move i o a mixture =>
    let p := u.moves.points[i]?.getD default
    if u.roots.isEmpty ∧ i < u.moves.points.size ∧ o < c.branches p ∧ a < c.actions ∧
      c.fits u.moves.points p.level (c.branch p o) a mixture
    then some { u with moves.atBranch := u.moves.atBranch.insert (i, o, a) mixture } else none
  | .entry l s a mixture =>
    if u.roots.isEmpty ∧ c.hasLevel l ∧ s < c.states ∧ a < c.actions ∧ c.fits u.moves.points l [(s, 1)] a mixture
    then some { u with moves.atCorner := u.moves.atCorner.insert (l, s, a) mixture } else none
  | .corners l guess =>
    if u.roots.isEmpty ∧ c.hasLevel l then some { u with guessedCorners := (l, guess) :: u.guessedCorners } else none
  | .value i guess =>
    if u.roots.isEmpty ∧ i < u.moves.points.size then some { u with guessedValues := u.guessedValues.insert i guess }
    else none
  | .step count => do
    let clock ← c.advance count u.clock
    let bounds ← repeat? (fun x => some (c.upperStep u.moves (roundUp c.grid) x)) count u.bounds
    some { u with bounds, clock }
  | .leap denominator => do
    let guess ← c.upperGuess u denominator
    if u.roots.isEmpty ∧ u.clock = .stepped 0 then
      some { u with bounds := guess, clock := c.upperLeap u.moves u.bounds guess }
    else none
  | .root k a mixture => do
    let slack ← c.arrived u.clock
    let l := c.level k
    if c.hasLevel l ∧ a < c.actions ∧ c.fits u.moves.points l c.belief a mixture then
      let bound := c.lesser (c.tables u.moves u.bounds) l c.belief a mixture + c.discount * slack
      some { u with roots := ⟨l, a, bound⟩ :: u.roots }
    else none

end Certificate
end Evpo
