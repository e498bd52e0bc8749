import Evpo.Sums

/-!
# The T-maze

The cell `(x, y)` is number `3 y + x`. State `c` is the cell `c` with the goal on the left, and state `9 + c` is the
same cell with the goal on the right.

    6 7 8     goals at 6 and 8, start at 7
    3 4 5
    0 1 2     cue at 1
-/

namespace Evpo.TMaze

abbrev up := 0
abbrev right := 1
abbrev down := 2
abbrev left := 3

/-- The cell that an action leads to. The fifth action is `stay`. -/
def move (c a : Nat) : Nat :=
  if a = up ∧ c < 6 then c + 3
  else if a = right ∧ c % 3 < 2 then c + 1
  else if a = down ∧ 3 ≤ c then c - 3
  else if a = left ∧ 0 < c % 3 then c - 1
  else c

/-- Observations 0 to 7 are the cells other than the cue. At the cue, 8 shows left and 9 shows right. -/
def shown (s : Nat) : Nat := if s % 9 = 1 then 8 + s / 9 else s % 9 - 1

def reward (s : Nat) : Rat := if s = 6 ∨ s = 9 + 8 then 1 else if s = 8 ∨ s = 9 + 6 then -10 else 0

def maze : Model where
  states := 18
  actions := 5
  observations := 10
  T a s := unit (s / 9 * 9 + move (s % 9) a)
  Z _ s' := unit (shown s')
  R _ s := reward s
  γ := 1

/-- In cell `c`, with weight `l` on the left goal and `r` on the right. -/
def inCell (c : Nat) (l r : Rat) : Belief := fun s => l * unit c s + r * unit (9 + c) s

def start : Belief := inCell 7 (1 / 2) (1 / 2)

/-- The belief after one step down, which shows the middle cell. -/
def second : Belief := maze.posterior start down (shown 4)

end Evpo.TMaze
