/-!
# Q, Q^k and Q^∞

Every theorem here is about these definitions, so they are the part to check by eye. States, actions and observations
are numbered from 0. The horizon `h` counts rewards, and Q is meant for `h ≥ 1`. A cost is a negative reward.
-/

namespace Evpo

/-- `f 0 + … + f (n - 1)`. -/
def sum : Nat → (Nat → Rat) → Rat
  | 0, _ => 0
  | n + 1, f => sum n f + f n

/-- The greatest of `f 0, …, f (n - 1)`, or 0 if there are none. -/
def greatest : Nat → (Nat → Rat) → Rat
  | 0, _ => 0
  | 1, f => f 0
  | n + 2, f => max (greatest (n + 1) f) (f (n + 1))

macro "∑ " i:ident " < " n:term:51 ", " x:term:67 : term => `(sum $n fun $i => $x)
macro "⨆ " i:ident " < " n:term:51 ", " x:term:67 : term => `(greatest $n fun $i => $x)

abbrev Belief := Nat → Rat

/-- `p` is a probability distribution over `0, …, n - 1`. -/
def IsDistribution (n : Nat) (p : Nat → Rat) : Prop := (∀ i < n, 0 ≤ p i) ∧ (∑ i < n, p i) = 1

structure Model where
  (states actions observations : Nat)
  /-- `T a s s'` is T(s′ | s, a). -/
  T : Nat → Nat → Nat → Rat
  /-- `Z a s' o` is Z(o | a, s′). -/
  Z : Nat → Nat → Nat → Rat
  /-- `R a s` is R(s, a). -/
  R : Nat → Nat → Rat
  γ : Rat
  /-- V₀ is the best of the vectors `terminal 0, …, terminal (terminals - 1)`. -/
  terminals : Nat := 0
  terminal : Nat → Nat → Rat := fun _ _ => 0

namespace Model
variable (M : Model)

structure Valid : Prop where
  observations : 0 < M.observations
  T : ∀ a < M.actions, ∀ s < M.states, IsDistribution M.states (M.T a s)
  Z : ∀ a < M.actions, ∀ s < M.states, IsDistribution M.observations (M.Z a s)
  γ : 0 ≤ M.γ

/-- The mean of `v` under `b`. -/
def mean (b : Belief) (v : Nat → Rat) : Rat := ∑ s < M.states, b s * v s

/-- The belief after `a`, with nothing observed. -/
def predict (b : Belief) (a : Nat) : Belief := fun s' => ∑ s < M.states, b s * M.T a s s'

/-- P(o | b, a). -/
def P (b : Belief) (a o : Nat) : Rat := ∑ s' < M.states, M.predict b a s' * M.Z a s' o

/-- The belief after `a` and `o`. -/
def posterior (b : Belief) (a o : Nat) : Belief := fun s' => M.predict b a s' * M.Z a s' o / M.P b a o

/-- The value of `a` when the outcome is observed and `V` follows. -/
def seeing (V : Belief → Rat) (b : Belief) (a : Nat) : Rat :=
  M.mean b (M.R a) + M.γ * ∑ o < M.observations, M.P b a o * V (M.posterior b a o)

/-- The value of `a` when the observation is lost and `V` follows. -/
def blind (V : Belief → Rat) (b : Belief) (a : Nat) : Rat :=
  M.mean b (M.R a) + M.γ * V (M.predict b a)

def V : Nat → Belief → Rat
  | 0, b => ⨆ i < M.terminals, M.mean b (M.terminal i)
  | h + 1, b => ⨆ a < M.actions, M.seeing (V h) b a

def Q (h : Nat) : Belief → Nat → Rat := M.seeing (M.V (h - 1))

/-- `Vk k h` is V^k with `h` rewards to go: the next `k` observations are lost. -/
def Vk : Nat → Nat → Belief → Rat
  | 0, h, b => M.V h b
  | _ + 1, 0, b => M.V 0 b
  | k + 1, h + 1, b => ⨆ a < M.actions, M.blind (Vk k h) b a

def Qk : Nat → Nat → Belief → Nat → Rat
  | 0, h => M.Q h
  | k + 1, h => M.blind (M.Vk k (h - 1))

/-- V^∞: every observation is lost. -/
def Vinf : Nat → Belief → Rat
  | 0, b => M.V 0 b
  | h + 1, b => ⨆ a < M.actions, M.blind (Vinf h) b a

def Qinf (h : Nat) : Belief → Nat → Rat := M.blind (M.Vinf (h - 1))

def EQPOk (k h : Nat) (b : Belief) (a : Nat) : Rat := M.Q h b a - M.Qk k h b a

def EQPOinf (h : Nat) (b : Belief) (a : Nat) : Rat := M.Q h b a - M.Qinf h b a

end Model
end Evpo
