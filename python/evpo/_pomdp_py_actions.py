"""Which actions a pomdp-py agent may take in which states."""

import inspect
from collections.abc import Callable, Iterable
from typing import Any

from ._native import EvpoError


class Availability:
    """Asks the policy model as pomdp-py's planners do, with whichever of their keywords it takes."""

    def __init__(self, agent: Any, actions: list[Any]) -> None:
        self._list = agent.policy_model.get_all_actions
        self._keywords = _keywords(self._list)
        self._past = tuple(agent.history)
        self._names = [str(action) for action in actions]

    def unavailable(self, state: Any) -> list[int]:
        """The positions of the actions that `state` does not offer."""
        offered = self._offered(state, self._past)
        if unlisted := offered.difference(self._names):
            raise EvpoError(
                f"the action `{min(unlisted)}` is available in `{state}`, but is not among the agent's actions\n"
                "help: have get_all_actions list every action when it is given no state"
            )
        return [at for at, name in enumerate(self._names) if name not in offered]

    def refuse_dependence_on_history(self, arrivals: Iterable[tuple[Any, Any, Any]]) -> None:
        """Tries each (action, state reached, observation) as the last step, and as the last two."""
        if "history" not in self._keywords:
            return
        for action, state, seen in arrivals:
            usual = self._offered(state, self._past)
            for repeats in 1, 2:
                if changed := usual ^ self._offered(state, self._past + ((action, seen),) * repeats):
                    raise EvpoError(
                        f"whether the action `{min(changed)}` is available in `{state}` depends on the history\n"
                        "help: keep what it depends on in the state"
                    )

    def _offered(self, state: Any, history: tuple[Any, ...]) -> set[str]:
        given = {"state": state, "history": history}
        return set(map(str, self._list(**{keyword: given[keyword] for keyword in self._keywords})))


def _keywords(function: Callable[..., Any]) -> list[str]:
    wanted = ["state", "history"]
    try:
        parameters = inspect.signature(function).parameters
    except ValueError:
        # A compiled model may not say what it takes.
        return wanted
    takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values())
    return [keyword for keyword in wanted if takes_any or keyword in parameters]
