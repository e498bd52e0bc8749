import Evpo.Checker.Sparse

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

inductive Line
  | support (states : List Nat)
  | stage (n k : Nat)
  | tighten (state action : Nat) (term : Term)
  | plan (support action : Nat) (next : List Nat)
  | lemma (vector : Sparse) (term : Term)
  | claim (claim : Claim) (plan : Nat) (term : Term)

/-- The entry `j` of row `i`, or `default` outside the table. -/
@[inline] def entry {α} [Inhabited α] (table : Array (Array α)) (i j : Nat) : α := (table.getD i #[]).getD j default

/-- Rows hold probabilities, and the tables are indexed by action first. -/
structure Certificate where
  /-- 1 for rewards, -1 for costs. -/
  sign : Rat
  discount : Rat
  (states actions observations : Nat)
  (T Z : Array (Array Sparse))
  (R terminal : Array (Array Rat))
  (start belief : Sparse)
  horizon : Nat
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

/-- The claim is true of the definitions, in the model's own sense. -/
def Holds (claim : Claim) : Prop :=
  let value := c.sign * match claim.blind with
    | some k => c.model.Qk k c.horizon c.belief.get claim.action
    | none => c.model.Qinf c.horizon c.belief.get claim.action
  claim.lower ≤ value ∧ value ≤ claim.upper

end Certificate
end Evpo
