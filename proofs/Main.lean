import Evpo.Checker.Check
import Evpo.Checker.Parse
import Evpo.TMaze.Model

/-! # `evpo-check [--t-maze] CERTIFICATE` -/

open Evpo

/-- Whether the certificate's model and start belief equal those of the T-maze theorem, entry by entry. -/
def isTMaze (c : Certificate) : Bool :=
  let (M, N) := (c.model, TMaze.maze)
  c.sign = 1 ∧ M.γ = N.γ ∧ M.states = N.states ∧ M.actions = N.actions ∧ M.observations = N.observations ∧
  c.terminal.all (·.all (· = 0)) ∧
  (List.range N.states).all fun s => c.start.get s = TMaze.start s ∧ (List.range N.actions).all fun a =>
    M.R a s = N.R a s ∧ (List.range N.states).all (fun s' => M.T a s s' = N.T a s s') ∧
    (List.range N.observations).all fun o => M.Z a s o = N.Z a s o

def fail (code : UInt32) (message : String) : IO UInt32 := do
  IO.eprintln s!"error: {message}"
  return code

def verify (path : String) (tMaze : Bool) : IO UInt32 := do
  let lines := Parse.lines (← IO.FS.readFile path)
  let count := lines.length
  match Parse.certificate.run' lines with
  | .error left => fail 2 s!"{path}:{count + 1 - left}: the line is missing or not in the format"
  | .ok c => match c.check with
    | .illFormed => fail 2 s!"{path}: the discount or the horizon is out of range"
    | .unproved back => fail 1 s!"{path}:{count - back}: the line does not follow"
    | .incomplete => fail 1 s!"{path}: every k needs one claim for every action"
    | .accepted =>
      if tMaze ∧ ¬ isTMaze c then return ← fail 1 s!"{path}: the model is not the T-maze"
      for claim in c.claims do
        IO.println s!"{claim.lower} ≤ Q^{claim.blind.elim "inf" toString}({claim.action}) ≤ {claim.upper}"
      return 0

def main (arguments : List String) : IO UInt32 := do
  try
    match arguments with
    | ["--t-maze", path] => verify path true
    | [path] => verify path false
    | _ => fail 2 "usage: evpo-check [--t-maze] CERTIFICATE"
  catch error => fail 2 (toString error)
