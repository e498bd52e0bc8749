import Evpo.Checker.Rules
import Evpo.Checker.Sections
import Std.Data.HashMap

/-! # The rules of lower sections -/

namespace Evpo

structure Node where
  level : Level
  support : List Nat
  terminal : Nat
  deriving Inhabited

structure Lower where
  nodes : Array Node
  /-- One for each node. -/
  vectors : Array Sparse
  clock : Clock := .stepped 0
  choices : Std.HashMap Nat (Nat × Next) := {}
  guesses : Std.HashMap Nat (List Rat) := {}
  roots : List Root := []

def Next.nodes : Next → List Nat
  | .always node => [node]
  | .observed nodes => nodes.map (·.2)

def Next.node? (o : Nat) : Next → Option Nat
  | .always node => node
  | .observed nodes => nodes.lookup o

/-- The most that any entry of `guess` lies above that of `vectors`. -/
def overshoot (count : Nat) (guess vectors : Array Sparse) : Option Rat :=
  greatest? count fun i => greatest? (guess.getD i []).length fun j => do
    let e ← (guess.getD i [])[j]?
    return e.2 - (← (vectors.getD i []).lookup e.1)

namespace Certificate
variable (c : Certificate)

def choiceFits (nodes : Array Node) (l : Level) (a : Nat) (next : Next) : Bool :=
  a < c.actions ∧ next.nodes ≠ [] ∧ (∀ i ∈ next.nodes, i < nodes.size ∧ nodes[i]!.level = l.after) ∧
  (l = some 0 ∨ next matches .always _)

/-- An observation that is not listed leads to a vector that is defined nowhere. -/
def choiceValues (nodes : Array Node) (vectors : Array Sparse) (l : Level) (support : List Nat) (a : Nat)
    (next : Next) : Option Sparse :=
  if c.choiceFits nodes l a next then c.planValues l.lost support a fun o => (next.node? o).elim [] (vectors.getD · [])
  else none

def lowerStep (w : Lower) (round : Rat → Rat) (vectors : Array Sparse) : Option (Array Sparse) :=
  (Array.range w.nodes.size).mapM fun i => do
    let choice ← w.choices[i]?
    let values ← c.choiceValues w.nodes vectors w.nodes[i]!.level w.nodes[i]!.support choice.1 choice.2
    return values.map fun e => (e.1, round e.2)

def lowerLeap (w : Lower) (guess : Array Sparse) : Option Clock := do
  let next ← c.lowerStep w id guess
  return c.leap (← overshoot w.nodes.size guess next) (← overshoot w.nodes.size guess w.vectors)

def lowerGuess (w : Lower) (denominator : Nat) : Option (Array Sparse) := (Array.range w.nodes.size).mapM fun i => do
  return w.nodes[i]!.support.zip ((← w.guesses[i]?).map (· / (denominator : Rat)))

def openLower (nodes : Array Node) : Lower where
  nodes
  vectors := vector nodes.size fun i => nodes[i]!.support.map fun s => (s, c.model.terminal nodes[i]!.terminal s)

def lowerLine (w : Lower) : LowerLine → Option Lower
  | .choose i a next =>
    if w.roots.isEmpty ∧ w.nodes[i]?.any (c.choiceFits w.nodes ·.level a next) then
      some { w with choices := w.choices.insert i (a, next) }
    else none
  | .vector i guess =>
    if w.roots.isEmpty ∧ w.nodes[i]?.any (·.support.length = guess.length) then
      some { w with guesses := w.guesses.insert i guess }
    else none
  | .step count => do
    let clock ← c.advance count w.clock
    let grid := c.grid
    let vectors ← repeat? (c.lowerStep w fun x => -roundUp grid (-x)) count w.vectors
    some { w with vectors, clock }
  | .leap denominator => do
    let guess ← lowerGuess w denominator
    let clock ← c.lowerLeap w guess
    if w.roots.isEmpty ∧ w.clock = .stepped 0 then some { w with vectors := guess, clock } else none
  | .root k a next => do
    let slack ← c.arrived w.clock
    let l := c.level k
    let values ← c.choiceValues w.nodes w.vectors l (c.belief.map (·.1)) a next
    let gain ← c.belief.dot? (values.lookup ·)
    if c.hasLevel l then some { w with roots := ⟨l, a, gain - c.discount * slack⟩ :: w.roots } else none

end Certificate
end Evpo
