"""An exact reference solver for POMDPs, over a finite or an infinite horizon.

>>> import evpo
>>> evpo.load("t-maze").solve(horizon=10).q["down"]
Fraction(5, 1)
>>> evpo.load("tiger").audit(lambda belief, steps_left: "listen", horizon=3).regret
Fraction(51623, 10000)
"""

from ._arrays import from_arrays
from ._belief import Belief
from ._native import (
    Audit,
    Cases,
    Decision,
    DecisionLoss,
    Enclosure,
    EstimateError,
    EvpoError,
    InfiniteHorizon,
    InternalError,
    LimitReached,
    Model,
    Solution,
    Verified,
    __version__,
    load,
    loads,
    verify,
)
from ._pomdp_py import from_pomdp_py
from ._pymdp import from_pymdp

__all__ = [
    "Audit",
    "Belief",
    "Cases",
    "Decision",
    "DecisionLoss",
    "Enclosure",
    "EstimateError",
    "EvpoError",
    "InfiniteHorizon",
    "InternalError",
    "LimitReached",
    "Model",
    "Solution",
    "Verified",
    "__version__",
    "from_arrays",
    "from_pomdp_py",
    "from_pymdp",
    "load",
    "loads",
    "verify",
]
