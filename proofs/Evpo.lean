import Evpo.Checker.Soundness
import Evpo.Closed
import Evpo.Kernel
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

/-- info: 'Evpo.Model.q_le_ceiling' depends on axioms: [propext, Classical.choice, Quot.sound] -/
#guard_msgs (whitespace := lax) in #print axioms Model.q_le_ceiling

/-- info: 'Evpo.Model.floor_le_q' depends on axioms: [propext, Classical.choice, Quot.sound] -/
#guard_msgs (whitespace := lax) in #print axioms Model.floor_le_q

/-- info: 'Evpo.Model.cost_nonneg' depends on axioms: [propext, Classical.choice, Quot.sound] -/
#guard_msgs (whitespace := lax) in #print axioms Model.cost_nonneg

/-- info: 'Evpo.Model.cost_succ' depends on axioms: [propext, Classical.choice, Quot.sound] -/
#guard_msgs (whitespace := lax) in #print axioms Model.cost_succ

/-- info: 'Evpo.Model.q_le_of_corners' depends on axioms: [propext, Classical.choice, Quot.sound] -/
#guard_msgs (whitespace := lax) in #print axioms Model.q_le_of_corners

/-- info: 'Evpo.Model.optimal_backup' depends on axioms: [propext, Classical.choice, Quot.sound] -/
#guard_msgs (whitespace := lax) in #print axioms Model.optimal_backup

/-- info: 'Evpo.Model.optimal_of_actions' depends on axioms: [propext, Classical.choice, Quot.sound] -/
#guard_msgs (whitespace := lax) in #print axioms Model.optimal_of_actions

/-- info: 'Evpo.Model.optimal_mixture' depends on axioms: [propext, Classical.choice, Quot.sound] -/
#guard_msgs (whitespace := lax) in #print axioms Model.optimal_mixture

/-- info: 'Evpo.Model.macqueen' depends on axioms: [propext, Classical.choice, Quot.sound] -/
#guard_msgs (whitespace := lax) in #print axioms Model.macqueen

/-- info: 'Evpo.Certificate.mixture_sound' depends on axioms: [propext, Classical.choice, Quot.sound] -/
#guard_msgs (whitespace := lax) in #print axioms Certificate.mixture_sound

/-- info: 'Evpo.Certificate.upperStep_sound' depends on axioms: [propext, Classical.choice, Quot.sound] -/
#guard_msgs (whitespace := lax) in #print axioms Certificate.upperStep_sound

/-- info: 'Evpo.Certificate.lowerStep_sound' depends on axioms: [propext, Classical.choice, Quot.sound] -/
#guard_msgs (whitespace := lax) in #print axioms Certificate.lowerStep_sound

/-- info: 'Evpo.Certificate.upperLeap_sound' depends on axioms: [propext, Classical.choice, Quot.sound] -/
#guard_msgs (whitespace := lax) in #print axioms Certificate.upperLeap_sound

/-- info: 'Evpo.Certificate.lowerLeap_sound' depends on axioms: [propext, Classical.choice, Quot.sound] -/
#guard_msgs (whitespace := lax) in #print axioms Certificate.lowerLeap_sound

/-- info: 'Evpo.Model.closed_beliefs_sound' depends on axioms: [propext, Classical.choice, Quot.sound] -/
#guard_msgs (whitespace := lax) in #print axioms Model.closed_beliefs_sound
