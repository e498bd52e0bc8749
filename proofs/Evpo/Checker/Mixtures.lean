import Evpo.Checker.Certificate

/-! # The points of an upper section, and the mixtures that fit under a prediction -/

namespace Evpo

def Mixture.leg (legs : List (Nat × Sparse)) (o : Nat) : Sparse := (legs.lookup o).getD []

namespace Certificate
variable (c : Certificate)

def branches (p : Point) : Nat := if p.sensor = none then 1 else c.observations

def branch (p : Point) (o : Nat) : Sparse := match p.sensor with
  | none => p.weights
  | some a => p.weights.weigh fun s => (entry c.Z a s).get o

/-- Whether a point with this sensor shows what `a` does at the level `l`. -/
def showsLike (l : Level) (a : Nat) : Option Nat → Bool
  | none => l ≠ some 0
  | some sensor => l = some 0 ∧ c.alike[sensor]? = c.alike[a]? ∧ c.Z.getD sensor #[] = c.Z.getD a #[]

/-- The leg's points are at the level `l`, have a sensor that is `allowed`, and add up to at most `x`. -/
def legFits (points : Array Point) (l : Level) (allowed : Option Nat → Bool) (x leg : Sparse) : Bool :=
  leg.all (fun e => e.1 < points.size ∧ 0 ≤ e.2 ∧ points[e.1]!.level = l ∧ allowed points[e.1]!.sensor) &&
  (List.range c.states).all fun s => leg.dot (points[·]!.weights.get s) ≤ x.get s

/-- Whether the mixture may serve the action `a` at the belief `b` and the level `l`. -/
def fits (points : Array Point) (l : Level) (b : Sparse) (a : Nat) (mixture : Mixture) : Bool :=
  let x := b.combine (entry c.T a)
  match mixture with
  | .whole leg => c.legFits points l.after (c.showsLike l a) x leg
  | .split legs => l = some 0 && (List.range c.observations).all fun o =>
    c.legFits points l.after (· = none) (x.weigh fun s => (entry c.Z a s).get o) (Mixture.leg legs o)

/-- Σ multiplier × gap, where the gap of a point is how far its bound lies below the corners. -/
def saving (gap : Nat → Rat) : Mixture → Rat
  | .whole leg => leg.dot gap
  | .split legs => ∑ o < c.observations, (Mixture.leg legs o).dot gap

end Certificate
end Evpo
