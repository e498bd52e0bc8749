import Evpo.Checker.Soundness
import Evpo.Ordering
import Evpo.TMaze.Theorem

/-! # The main theorems rest on Lean's three standard axioms alone: this file does not build otherwise -/

open Evpo

/-- info: 'Evpo.Model.ordering' depends on axioms: [propext, Classical.choice, Quot.sound] -/
#guard_msgs (whitespace := lax) in #print axioms Model.ordering

/-- info: 'Evpo.Model.EQPO_nonneg' depends on axioms: [propext, Classical.choice, Quot.sound] -/
#guard_msgs (whitespace := lax) in #print axioms Model.EQPO_nonneg

/-- info: 'Evpo.Model.Qk_eq_Qinf' depends on axioms: [propext, Classical.choice, Quot.sound] -/
#guard_msgs (whitespace := lax) in #print axioms Model.Qk_eq_Qinf

/-- info: 'Evpo.TMaze.valid' depends on axioms: [propext, Classical.choice, Quot.sound] -/
#guard_msgs (whitespace := lax) in #print axioms TMaze.valid

/-- info: 'Evpo.TMaze.down_purely_epistemic' depends on axioms: [propext, Classical.choice, Quot.sound] -/
#guard_msgs (whitespace := lax) in #print axioms TMaze.down_purely_epistemic

/-- info: 'Evpo.Certificate.check_sound' depends on axioms: [propext, Classical.choice, Quot.sound] -/
#guard_msgs (whitespace := lax) in #print axioms Certificate.check_sound
