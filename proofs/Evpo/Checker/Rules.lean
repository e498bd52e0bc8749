import Evpo.Checker.Certificate

/-!
# The rules of stages

These are the rules of docs/certificates.md, in fractions and with no rounding. A rule that fails gives `none`.
-/

namespace Evpo

structure Plan where
  action : Nat
  values : Sparse

structure Stage where
  (n k : Nat)
  table : Array (Array Rat) := #[]
  plans : Array Plan := #[]
  /-- Each vector with its bound. -/
  lemmas : Array (Sparse × Rat) := #[]

structure Progress where
  current : Stage
  /-- The latest first. -/
  older : List Stage := []

/-- The stage after `stage`. -/
def Stage.after (stage : Stage) (older : List Stage) : Option Stage :=
  older.find? fun next => stage.n = next.n + 1 ∧ next.k = stage.k - 1

/-- The greatest of `f 0, …, f (n - 1)`, if each is defined. -/
@[specialize] def greatest? : Nat → (Nat → Option Rat) → Option Rat
  | 0, _ => some 0
  | 1, f => f 0
  | n + 2, f => do return max (← greatest? (n + 1) f) (← f (n + 1))

/-- How deep `[` may nest. -/
def maxDepth := 64

namespace Certificate
variable (c : Certificate)

def choices (stage : Stage) : Nat := if stage.n = 0 then c.terminal.size else c.actions

/-- The observation after `a` leads to `s'`. One that is lost always reads 0. -/
def sensor (k a s' : Nat) : Sparse := if k = 0 then entry c.Z a s' else [(0, 1)]

/-- The action term `.`. -/
def tableBound (stage : Stage) (b : Sparse) (a : Nat) : Option Rat :=
  if b.Within c.states then some (b.dot (entry stage.table a)) else none

/-- The value term `.`. -/
def bestInTable (stage : Stage) (b : Sparse) : Option Rat := greatest? (c.choices stage) (c.tableBound stage b)

/-- The greatest t with t·m ≤ b. -/
def share (b m : Sparse) : Rat := (m.map fun e => b.get e.1 / e.2).min?.getD 0

/-- A cover of `b` by a vector `m` whose bound is `u`. -/
def cover (stage : Stage) (b m : Sparse) (u : Rat) : Option Rat :=
  let t := share b m
  if 0 ≤ t then do return t * u + (← c.bestInTable stage (b ++ m.scale (-t)).gather) else none

/-- The sum of lemmas, with its bound. -/
def addLemmas (stage : Stage) : Sparse → Option (Sparse × Rat)
  | [] => some ([], 0)
  | (i, times) :: rest => do
    let lemma ← stage.lemmas[i]?
    let others ← addLemmas stage rest
    if 0 ≤ times then some (lemma.1.scale times ++ others.1, times * lemma.2 + others.2) else none

/-- A value term, given the way to evaluate an action term and the earlier outcomes. -/
def valueBound (stage : Stage) (actionBound : Term → Sparse → Nat → Option Rat) (earlier : List (Sparse × Rat))
    (b : Sparse) : Term → Option Rat
  | .table => c.bestInTable stage b
  | .actions parts =>
    if stage.n = 0 ∨ c.actions < parts.length then none
    else greatest? (c.choices stage) fun a => actionBound (parts.getD a .table) b a
  | .cover lemmas => do let m ← addLemmas stage lemmas; c.cover stage b m.1.gather m.2
  | .earlier i => do let m ← earlier[i]?; c.cover stage b m.1 m.2
  | .outcomes _ => none

/-- The outcomes of the first `o` observations that have any weight, each with its bound. -/
def boundOutcomes (outcome : Nat → Sparse) (bound : List (Sparse × Rat) → Sparse → Option Rat) :
    Nat → Option (List (Sparse × Rat))
  | 0 => some []
  | o + 1 => do
    let earlier ← boundOutcomes outcome bound o
    if outcome o = [] then some earlier else return earlier ++ [(outcome o, ← bound earlier (outcome o))]

/-- An action term in which `[` may nest `depth` deep. -/
def actionBound (older : List Stage) : (depth : Nat) → Stage → Term → Sparse → Nat → Option Rat
  | _, stage, .table, b, a => c.tableBound stage b a
  | depth + 1, stage, .outcomes parts, b, a => do
    let next ← stage.after older
    let predicted := b.combine (entry c.T a)
    let outcomes ← boundOutcomes (fun o => predicted.weigh fun s' => (c.sensor stage.k a s').get o)
      (fun earlier b => c.valueBound next (actionBound older depth next) earlier b (parts.getD earlier.length .table))
      c.observations
    if b.Within c.states ∧ parts.length ≤ outcomes.length then
      some (c.sign * b.dot (entry c.R a) + c.discount * (outcomes.map (·.2)).sum)
    else none
  | _, _, _, _, _ => none

/-- The positions that any of the `rows` at `positions` has, in order. -/
def reach (positions : List Nat) (rows : Nat → Sparse) : List Nat :=
  (positions.flatMap fun i => (rows i).map (·.1)).mergeSort.eraseReps

/-- The vector of a plan on `support` that takes `a`, and after each observation goes on with `follow`. -/
def planValues (k : Nat) (support : List Nat) (a : Nat) (follow : Nat → Sparse) : Option Sparse := do
  let ahead ← Sparse.tabulate (fun s' => (c.sensor k a s').dot? fun o => (follow o).lookup s')
    (reach support (entry c.T a))
  Sparse.tabulate (fun s => do return c.sign * entry c.R a s + c.discount * (← (entry c.T a s).dot? (ahead.lookup ·)))
    support

/-- The stage `(0, 0)`. -/
def last : Stage :=
  let vectors := c.terminal.map (·.map (c.sign * ·))
  let plan i := { action := i, values := (List.range c.states).map fun s => (s, entry vectors i s) }
  { n := 0, k := 0, table := vectors, plans := (Array.range vectors.size).map plan }

def stageLine (supports : Array (List Nat)) (p : Progress) : StageLine → Option Progress
  | .stage n k => do
    let horizon ← c.horizon
    let older := p.current :: p.older
    let table ← (Array.range c.actions).mapM fun a => (Array.range c.states).mapM fun s =>
      c.actionBound older 1 { n, k } (.outcomes []) [(s, 1)] a
    if 0 < n ∧ n ≤ horizon ∧ c.blind.any (fun claimed => (c.level claimed).getD horizon - (horizon - n) = k) ∧
      older.all (fun s => (s.n, s.k) ≠ (n, k))
    then some { p with current := { n, k, table }, older } else none
  | .tighten s a term => do
    let bound ← c.actionBound p.older maxDepth p.current term [(s, 1)] a
    if 0 < p.current.n ∧ a < c.actions then
      some { p with current.table := p.current.table.modify a (·.modify s (min bound)) }
    else none
  | .plan support a next => do
    let support ← supports[support]?
    let after ← p.current.after p.older
    let plans ← next.mapM (after.plans[·]?)
    let first ← plans.head?
    let possible := reach (reach support (entry c.T a)) (c.sensor p.current.k a)
    let values ← c.planValues p.current.k support a fun o => (plans.getD (possible.idxOf o) first).values
    if a < c.actions ∧ (plans.length = 1 ∨ plans.length = possible.length) then
      some { p with current.plans := p.current.plans.push { action := a, values } }
    else none
  | .lemma vector term => do
    let bound ← c.valueBound p.current (c.actionBound p.older maxDepth p.current) [] vector term
    if 0 < p.current.n then some { p with current.lemmas := p.current.lemmas.push (vector, bound) } else none

/-- Whether the open stage is that of the claim. -/
def Stands (p : Progress) (claim : Claim) : Prop :=
  c.horizon = some p.current.n ∧ p.current.k = (c.level claim.blind).getD p.current.n

instance {p claim} : Decidable (c.Stands p claim) := inferInstanceAs (Decidable (_ ∧ _))

/-- The gain that a plan secures for a claim. -/
def planBound (p : Progress) (claim : Claim) (plan : Nat) : Option Rat := do
  let plan ← p.current.plans[plan]?
  if c.Stands p claim ∧ plan.action = claim.action then c.belief.dot? (plan.values.lookup ·) else none

/-- The gain that a term allows for a claim. -/
def termBound (p : Progress) (claim : Claim) (term : Term) : Option Rat :=
  if c.Stands p claim then c.actionBound p.older maxDepth p.current term c.belief claim.action else none

end Certificate
end Evpo
