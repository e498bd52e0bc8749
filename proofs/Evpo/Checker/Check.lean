import Evpo.Checker.Lower
import Evpo.Checker.Upper

/-! # The checker: hands each line to its stage or section, and judges the claims -/

namespace Evpo

/-- The section that is open. It gathers its points or nodes before any other line can use them. -/
inductive Section
  | closed
  | points (points : Array Point)
  | upper (upper : Upper)
  | nodes (nodes : Array Node)
  | lower (lower : Lower)

structure State where
  stages : Progress
  supports : Array (List Nat) := #[]
  inside : Section := .closed
  /-- The roots of the sections that are done. -/
  (uppers lowers : List Root := [])

namespace Certificate
variable (c : Certificate)

def asUpper : Section → Option Upper
  | .points points => some (c.openUpper points)
  | .upper upper => some upper
  | _ => none

def asLower : Section → Option Lower
  | .nodes nodes => some (c.openLower nodes)
  | .lower lower => some lower
  | _ => none

/-- The bounds that `roots` have for a claim. -/
def rootsFor (roots : List Root) (claim : Claim) : List Rat :=
  (roots.filter fun root => root.level = c.level claim.blind ∧ root.action = claim.action).map (·.bound)

def follows (state : State) (claim : Claim) (plan : Option Nat) (term : Option Term) : Option Unit := do
  let least ← plan.elim (c.rootsFor state.lowers claim).max? (c.planBound state.stages claim)
  let most ← term.elim (c.rootsFor state.uppers claim).min? (c.termBound state.stages claim)
  -- The model's own sense swaps the sides of a cost.
  let (lower, upper) := if c.sign = 1 then (least, most) else (-most, -least)
  if claim.action < c.actions ∧ claim.lower ≤ lower ∧ upper ≤ claim.upper then some () else none

def step (state : State) (line : Line) : Option State :=
  match line, state.inside with
  | .support states, _ => some { state with supports := state.supports.push states }
  | .ofStage line, .closed => do some { state with stages := ← c.stageLine state.supports state.stages line }
  | .claim claim plan term, .closed => do c.follows state claim plan term; some state
  | .upper, .closed =>
    -- An infinite horizon needs a line of corners for each level, so a vast k is refused before its levels are listed.
    if state.stages.current.n = 0 ∧ (c.horizon = none → c.finiteLevels ≤ c.body.length) then
      some { state with inside := .points #[] }
    else none
  | .point point, .points points =>
    if c.pointFits point then some { state with inside := .points (points.push point) } else none
  | .ofUpper line, inside => do some { state with inside := .upper (← c.upperLine (← c.asUpper inside) line) }
  | .lower, .closed => if state.stages.current.n = 0 then some { state with inside := .nodes #[] } else none
  | .node level support terminal, .nodes nodes => do
    let support ← state.supports[support]?
    if c.hasLevel level ∧ terminal < c.terminal.size then
      some { state with inside := .nodes (nodes.push { level, support, terminal }) }
    else none
  | .ofLower line, inside => do some { state with inside := .lower (← c.lowerLine (← c.asLower inside) line) }
  | .done, .upper upper => some { state with inside := .closed, uppers := upper.roots ++ state.uppers }
  | .done, .lower lower => some { state with inside := .closed, lowers := lower.roots ++ state.lowers }
  | .done, .points _ | .done, .nodes _ => some { state with inside := .closed }
  | _, _ => none

/-- The number of lines at the end that are not proved. -/
def unproved (state : State) : List Line → Nat
  | [] => 0
  | line :: lines => match c.step state line with
    | some state => unproved state lines
    | none => lines.length + 1

/-- Every listed k has one claim for every action. -/
def Complete : Prop :=
  c.blind.Nodup ∧ c.claims.length = c.blind.length * c.actions ∧
  ∀ k ∈ c.blind, ∀ a ∈ List.range c.actions, ∃ claim ∈ c.claims, claim.blind = k ∧ claim.action = a

instance : Decidable c.Complete := inferInstanceAs (Decidable (_ ∧ _))

inductive Verdict
  | accepted
  | illFormed
  | incomplete
  /-- The first line that fails, counted back from `end`. -/
  | unproved (line : Nat)

def check : Verdict :=
  if ¬ c.WellFormed then .illFormed
  else match c.unproved { stages.current := c.last } c.body with
    | 0 => if c.Complete then .accepted else .incomplete
    | line => .unproved line

end Certificate
end Evpo
