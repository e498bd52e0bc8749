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

def wholeOrInf (text : String) : Option (Option Nat) := if text = "inf" then some none else (whole text).map some

def orDash {α} (read : String → Option α) (text : String) : Option (Option α) :=
  if text = "-" then some none else (read text).map some

/-- One or more increasing positions below `limit`. -/
def increasing (limit : Nat) (positions : List Nat) : Bool :=
  positions ≠ [] ∧ (positions.zip (positions.tail ++ [limit])).all fun (i, j) => i < j

/-- One or more of `INDEX:ITEM`, with increasing indices below `limit`. -/
def tagged {α} (limit : Nat) (read : String → Option α) (fields : List String) : Option (List (Nat × α)) := do
  let pairs ← fields.mapM fun field => do
    let [index, item] := field.splitOn ":" | none
    return (← whole index, ← read item)
  guard (increasing limit (pairs.map (·.1)))
  return pairs

def weights (limit : Nat) : List String → Option Sparse := tagged limit fun text => (positive text).map (mkRat · 1)

def normalize (row : Sparse) : Sparse := row.scale row.mass⁻¹

def probabilities (limit : Nat) (fields : List String) : Option Sparse := (weights limit fields).map normalize

/-- The text before `stop`, and the characters after it. -/
def upTo (stop : Char) (text : List Char) : Option (String × List Char) :=
  match text.span (· ≠ stop) with
  | (before, _ :: rest) => some (.ofList before, rest)
  | _ => none

/-- `3*2,7*5`, where the multiplier 1 may be left out. -/
def multiples (text : String) : Option Sparse := (text.splitOn ",").mapM fun part => match part.splitOn "*" with
  | [index] => do return (← whole index, 1)
  | [index, times] => do return (← whole index, mkRat (← positive times) 1)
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
    return (.cover (← multiples inside), rest)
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

def stageLine (states : Nat) : List String → Option StageLine
  | ["stage", n, k] => do return .stage (← whole n) (← whole k)
  | ["tighten", state, action, text] => do return .tighten (← whole state) (← whole action) (← wholeTerm text)
  | "plan" :: support :: action :: next => do return .plan (← whole support) (← whole action) (← next.mapM whole)
  | "lemma" :: fields => do return .lemma (← weights states fields.dropLast) (← fields.getLast? >>= wholeTerm)
  | _ => none

/-- A line outside the sections. -/
def outerLine (states : Nat) : List String → Option Line
  | ["upper"] => some .upper
  | ["lower"] => some .lower
  | ["claim", k, action, lower, upper, plan, text] => do
    let claim := ⟨← wholeOrInf k, ← whole action, ← fraction lower, ← fraction upper⟩
    return .claim claim (← orDash whole plan) (← orDash wholeTerm text)
  | fields => (stageLine states fields).map .ofStage

def inVersion1 : Line → Bool
  | .ofStage _ | .claim _ (some _) (some _) => true
  | _ => false

def mixture (observations : Nat) (fields : List String) : Option Mixture := do
  let denominator ← fields.head? >>= positive
  let leg text := (multiples text).map (·.scale (mkRat 1 denominator))
  match fields.tail.map (·.splitOn ":") with
  | [] => return .whole []
  | [["-", text]] => return .whole (← leg text)
  | _ => return .split (← tagged observations leg fields.tail)

/-- A gain may be negative. -/
def guess (text : String) : Option Rat := (integer text).map (mkRat · 1)

def upperLine (states observations : Nat) : List String → Option Line
  | "point" :: level :: sensor :: fields => do
    return .point ⟨← wholeOrInf level, ← orDash whole sensor, ← weights states fields⟩
  | "move" :: point :: branch :: action :: fields => do
    return .ofUpper (.move (← whole point) (← whole branch) (← whole action) (← mixture observations fields))
  | "entry" :: level :: state :: action :: fields => do
    return .ofUpper (.entry (← wholeOrInf level) (← whole state) (← whole action) (← mixture observations fields))
  | "corners" :: level :: fields => do
    guard (fields.length = states)
    return .ofUpper (.corners (← wholeOrInf level) (← fields.toArray.mapM guess))
  | ["value", point, text] => do return .ofUpper (.value (← whole point) (← guess text))
  | ["step", count] => do return .ofUpper (.step (← whole count))
  | ["leap", denominator] => do return .ofUpper (.leap (← positive denominator))
  | "root" :: k :: action :: fields => do
    return .ofUpper (.root (← wholeOrInf k) (← whole action) (← mixture observations fields))
  | _ => none

def following (observations : Nat) (fields : List String) : Option Next :=
  match fields.map whole with
  | [some node] => some (.always node)
  | _ => (tagged observations whole fields).map .observed

def lowerLine (observations : Nat) : List String → Option Line
  | ["node", level, support, terminal] => do return .node (← wholeOrInf level) (← whole support) (← whole terminal)
  | "choose" :: node :: action :: fields => do
    return .ofLower (.choose (← whole node) (← whole action) (← following observations fields))
  | "vector" :: node :: fields => do return .ofLower (.vector (← whole node) (← fields.mapM guess))
  | ["step", count] => do return .ofLower (.step (← whole count))
  | ["leap", denominator] => do return .ofLower (.leap (← positive denominator))
  | "root" :: k :: action :: fields => do
    return .ofLower (.root (← wholeOrInf k) (← whole action) (← following observations fields))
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

/-- The lines up to `end`, which must be the last, and outside any section. -/
def body (version states observations : Nat) : Reader (List Line) := do
  let mut lines := #[]
  let mut inside := none
  for _ in 0...(← get).length - 1 do
    let line ← next fun
      | "support" :: fields => ((fields.mapM whole).filter (increasing states)).map .support
      | fields => match inside with
        | none => (outerLine states fields).filter (version = 2 || inVersion1 ·)
        | some read => if fields = ["done"] then some .done else read fields
    inside := match line with
      | .upper => some (upperLine states observations)
      | .lower => some (lowerLine observations)
      | .done => none
      | _ => inside
    lines := lines.push line
  one "end" fun fields => guard (fields.isEmpty ∧ inside.isNone)
  return lines.toList

def certificate : Reader Certificate := do
  let version ← single "evpo-certificate" fun | "1" => some 1 | "2" => some 2 | _ => none
  let sign ← single "sense" fun | "reward" => some 1 | "cost" => some (-1) | _ => none
  let discount ← single "discount" fraction
  let (states, actions, observations) := (← names "state", ← names "action", ← names "observation")
  let T ← times actions <| times states <| one "T" (probabilities states)
  let written ← times actions <| times states <| one "Z" (weights observations)
  let (Z, alike) := (written.map (·.map normalize), written.map written.idxOf)
  let vector (fields : List String) := (fields.toArray.mapM fraction).filter (·.size = states)
  let R ← times actions (one "R" vector)
  let terminal ← many "terminal" 0 vector
  let terminal := if terminal.isEmpty then #[.replicate states 0] else terminal
  let (start, belief) := (← one "start" (probabilities states), ← one "belief" (probabilities states))
  let horizon ← single "horizon" fun text => (wholeOrInf text).filter (version = 2 ∨ · ≠ none)
  let blind ← one "blind" fun fields => (fields.mapM wholeOrInf).filter (· ≠ [])
  let body ← body version states observations
  return {
    sign, discount, states, actions, observations, T, Z, alike, R, terminal, start, belief, horizon, blind, body }

/-- A text's lines, as fields. -/
def lines (text : String) : List (List String) :=
  (text.dropPrefix "\uFEFF").lines.toList.map (·.toString.splitOn " ")

end Evpo.Parse
