import Evpo.Checker.Sparse
import Evpo.Levels

/-! # What a certificate holds, and what it asserts -/

namespace Evpo

/-- An action term or a value term. -/
inductive Term
  /-- `.` -/
  | table
  /-- `[…]` -/
  | outcomes (parts : List Term)
  /-- `(…)` -/
  | actions (parts : List Term)
  /-- `{…}`, with a multiplier for each lemma -/
  | cover (lemmas : Sparse)
  /-- `^…;` -/
  | earlier (outcome : Nat)
  deriving Inhabited

/-- `lower ≤ Q^blind(belief, action) ≤ upper`, where a `blind` of `none` is ∞. -/
structure Claim where
  blind : Option Nat
  action : Nat
  (lower upper : Rat)

inductive StageLine
  | stage (n k : Nat)
  | tighten (state action : Nat) (term : Term)
  | plan (support action : Nat) (next : List Nat)
  | lemma (vector : Sparse) (term : Term)

structure Point where
  level : Level
  sensor : Option Nat
  weights : Sparse
  deriving Inhabited

/-- A leg has a multiplier for each of its points, already divided by the denominator. -/
inductive Mixture
  /-- The leg `-`, or no leg. -/
  | whole (leg : Sparse)
  /-- A leg for each of some observations. -/
  | split (legs : List (Nat × Sparse))

/-- The lines of an upper section that follow its points. -/
inductive UpperLine
  | move (point branch action : Nat) (mixture : Mixture)
  | entry (level : Level) (state action : Nat) (mixture : Mixture)
  | corners (level : Level) (guess : Array Rat)
  | value (point : Nat) (guess : Rat)
  | step (count : Nat)
  | leap (denominator : Nat)
  | root (blind : Option Nat) (action : Nat) (mixture : Mixture)

/-- The node that follows an action. -/
inductive Next
  | always (node : Nat)
  | observed (nodes : List (Nat × Nat))

/-- The lines of a lower section that follow its nodes. -/
inductive LowerLine
  | choose (node action : Nat) (next : Next)
  | vector (node : Nat) (guess : List Rat)
  | step (count : Nat)
  | leap (denominator : Nat)
  | root (blind : Option Nat) (action : Nat) (next : Next)

inductive Line
  | support (states : List Nat)
  | ofStage (line : StageLine)
  | upper
  | point (point : Point)
  | ofUpper (line : UpperLine)
  | lower
  | node (level : Level) (support terminal : Nat)
  | ofLower (line : LowerLine)
  | done
  /-- A side that is `none` is left to the sections. -/
  | claim (claim : Claim) (plan : Option Nat) (term : Option Term)

/-- The entry `j` of row `i`, or `default` outside the table. -/
@[inline] def entry {α} [Inhabited α] (table : Array (Array α)) (i j : Nat) : α := (table.getD i #[]).getD j default

/-- Rows hold probabilities, and the tables are indexed by action first. -/
structure Certificate where
  /-- 1 for rewards, -1 for costs. -/
  sign : Rat
  discount : Rat
  (states actions observations : Nat)
  (T Z : Array (Array Sparse))
  /-- For each action, the first whose Z rows are written with the same weights. -/
  alike : Array Nat
  (R terminal : Array (Array Rat))
  (start belief : Sparse)
  /-- `none` is ∞. -/
  horizon : Option Nat
  blind : List (Option Nat)
  body : List Line

namespace Certificate
variable (c : Certificate)

/-- The model, with costs as negative rewards. -/
def model : Model where
  states := c.states
  actions := c.actions
  observations := c.observations
  T a s := (entry c.T a s).get
  Z a s' := (entry c.Z a s').get
  R a s := c.sign * entry c.R a s
  γ := c.discount
  terminals := c.terminal.size
  terminal i s := c.sign * entry c.terminal i s

def claims : List Claim := c.body.filterMap fun | .claim claim .. => some claim | _ => none

/-- What the claim is about, with `h` rewards to go, in the model's own sense. -/
def value (claim : Claim) (h : Nat) : Rat := c.sign * match claim.blind with
  | some k => c.model.Qk k h c.belief.get claim.action
  | none => c.model.Qinf h c.belief.get claim.action

/-- The claim is true of the definitions. At an infinite horizon γ < 1, so it bounds the limit. -/
def Holds (claim : Claim) : Prop := match c.horizon with
  | some h => claim.lower ≤ c.value claim h ∧ c.value claim h ≤ claim.upper
  | none => ∃ C : Rat, ∀ h ≥ 1,
    claim.lower - C * c.discount ^ h ≤ c.value claim h ∧ c.value claim h ≤ claim.upper + C * c.discount ^ h

/-- The level of the claims about Q^k. -/
def level (k : Option Nat) : Level := k.filter fun k => c.horizon.all (k < ·)

def IsRow (n : Nat) (row : Sparse) : Prop := row.Within n ∧ row.mass = 1

instance {n row} : Decidable (IsRow n row) := inferInstanceAs (Decidable (_ ∧ _))

def WellFormed : Prop :=
  (c.sign = 1 ∨ c.sign = -1) ∧ 0 ≤ c.discount ∧ c.discount ≤ 1 ∧ 0 < c.observations ∧ 0 < c.actions ∧
  c.horizon ≠ some 0 ∧ (c.horizon = none → c.discount < 1) ∧ IsRow c.states c.belief ∧
  ∀ a ∈ List.range c.actions, ∀ s ∈ List.range c.states,
    IsRow c.states (entry c.T a s) ∧ IsRow c.observations (entry c.Z a s)

instance : Decidable c.WellFormed := inferInstanceAs (Decidable (_ ∧ _))

end Certificate
end Evpo
