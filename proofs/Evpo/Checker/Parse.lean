import Evpo.Checker.Certificate

/-!
# Reads a certificate's text

Nothing here is proved. A fault in reading the body can only lose a proof, but the header and the claims must be read as
docs/certificates.md describes them.
-/

namespace Evpo.Parse

def whole (text : String) : Option Nat := if text.all Char.isDigit then text.toNat? else none

def positive (text : String) : Option Nat := (whole text).filter (0 < ·)

def integer (text : String) : Option Int :=
  if text.startsWith "-" then (whole (text.drop 1).toString).map (- Int.ofNat ·) else (whole text).map Int.ofNat

def fraction (text : String) : Option Rat :=
  match text.splitOn "/" with
  | [above] => do return mkRat (← integer above) 1
  | [above, below] => do return mkRat (← integer above) (← positive below)
  | _ => none

def blind (text : String) : Option (Option Nat) := if text = "inf" then some none else (whole text).map some

/-- One or more increasing positions below `limit`. -/
def increasing (limit : Nat) (positions : List Nat) : Bool :=
  positions ≠ [] ∧ (positions.zip (positions.tail ++ [limit])).all fun (i, j) => i < j

def weights (limit : Nat) (fields : List String) : Option Sparse := do
  let pairs ← fields.mapM fun field => do
    let [index, weight] := field.splitOn ":" | none
    return (← whole index, mkRat (← positive weight) 1)
  guard (increasing limit (pairs.map (·.1)))
  return pairs

def probabilities (limit : Nat) (fields : List String) : Option Sparse := do
  let row ← weights limit fields
  return row.scale (row.dot fun _ => 1)⁻¹

/-- The text before `stop`, and the characters after it. -/
def upTo (stop : Char) (text : List Char) : Option (String × List Char) :=
  match text.span (· ≠ stop) with
  | (before, _ :: rest) => some (.ofList before, rest)
  | _ => none

mutual
/-- A term with brackets at most `depth` deep, and the characters after it. -/
partial def term (depth : Nat) : List Char → Option (Term × List Char)
  | '.' :: rest => some (.table, rest)
  | '[' :: rest => (parts depth ']' #[] rest).map (·.map .outcomes id)
  | '(' :: rest => (parts depth ')' #[] rest).map (·.map .actions id)
  | '^' :: rest => do
    let (outcome, rest) ← upTo ';' rest
    return (.earlier (← whole outcome), rest)
  | '{' :: rest => do
    let (inside, rest) ← upTo '}' rest
    let lemmas ← (inside.splitOn ",").mapM fun part => match part.splitOn "*" with
      | [lemma] => do return (← whole lemma, 1)
      | [lemma, times] => do return (← whole lemma, mkRat (← positive times) 1)
      | _ => none
    return (.cover lemmas, rest)
  | _ => none

partial def parts (depth : Nat) (stop : Char) (found : Array Term) (text : List Char) :
    Option (List Term × List Char) := do
  guard (0 < depth)
  if text.head? = stop then return (found.toList, text.tail)
  let (part, rest) ← term (depth - 1) text
  parts depth stop (found.push part) rest
end

/-- The depth leaves room for 64 of `[` with a `(` around and inside each. -/
def wholeTerm (text : String) : Option Term := do
  let (found, []) ← term 129 text.toList | none
  return found

def line (states : Nat) : List String → Option Line
  | "support" :: fields => ((fields.mapM whole).filter (increasing states)).map .support
  | ["stage", n, k] => do return .stage (← whole n) (← whole k)
  | ["tighten", state, action, text] => do return .tighten (← whole state) (← whole action) (← wholeTerm text)
  | "plan" :: support :: action :: next => do return .plan (← whole support) (← whole action) (← next.mapM whole)
  | "lemma" :: fields => do return .lemma (← weights states fields.dropLast) (← fields.getLast? >>= wholeTerm)
  | ["claim", k, action, lower, upper, plan, text] => do
    let claim := { blind := ← blind k, action := ← whole action, lower := ← fraction lower, upper := ← fraction upper }
    return .claim claim (← whole plan) (← wholeTerm text)
  | _ => none

/-- Reads lines of fields. A failure gives the number of lines left. -/
abbrev Reader := StateT (List (List String)) (Except Nat)

def next {α} (read : List String → Option α) : Reader α := fun lines =>
  match lines.head? >>= read with
  | some item => .ok (item, lines.tail)
  | none => .error lines.length

def one {α} (keyword : String) (read : List String → Option α) : Reader α :=
  next fun fields => if fields.head? = keyword then read fields.tail else none

def single {α} (keyword : String) (read : String → Option α) : Reader α :=
  one keyword fun | [field] => read field | _ => none

def times {α} (count : Nat) (read : Reader α) : Reader (Array α) := (Array.range count).mapM fun _ => read

/-- At least `least` lines that start with `keyword`, and as many more as there are. -/
def many {α} (keyword : String) (least : Nat) (read : List String → Option α) : Reader (Array α) := do
  times (max least ((← get).takeWhile (·.head? = some keyword)).length) (one keyword read)

/-- Names are counted and not decoded, since no claim depends on them. -/
def names (keyword : String) : Reader Nat := Array.size <$> many keyword 1 fun fields =>
  let name := " ".intercalate fields
  guard (2 ≤ name.length ∧ name.startsWith "\"" ∧ name.endsWith "\"")

def certificate : Reader Certificate := do
  single "evpo-certificate" fun version => guard (version = "1")
  let sign ← single "sense" fun | "reward" => some 1 | "cost" => some (-1) | _ => none
  let discount ← single "discount" fraction
  let (states, actions, observations) := (← names "state", ← names "action", ← names "observation")
  let T ← times actions <| times states <| one "T" (probabilities states)
  let Z ← times actions <| times states <| one "Z" (probabilities observations)
  let vector (fields : List String) := (fields.toArray.mapM fraction).filter (·.size = states)
  let R ← times actions (one "R" vector)
  let terminal ← many "terminal" 0 vector
  let terminal := if terminal.isEmpty then #[.replicate states 0] else terminal
  let (start, belief) := (← one "start" (probabilities states), ← one "belief" (probabilities states))
  let horizon ← single "horizon" whole
  let blind ← one "blind" fun fields => (fields.mapM blind).filter (· ≠ [])
  let body := (← times ((← get).length - 1) (next (line states))).toList
  one "end" fun fields => guard (fields = [])
  return { sign, discount, states, actions, observations, T, Z, R, terminal, start, belief, horizon, blind, body }

/-- A text's lines, as fields. -/
def lines (text : String) : List (List String) :=
  (text.dropPrefix "\uFEFF").lines.toList.map (·.toString.splitOn " ")

end Evpo.Parse
