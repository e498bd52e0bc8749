"""Storm's exact value of a model: `storm_peer.py MODEL.json HORIZON [--forget]` prints it and Storm's CPU seconds.

Storm answers reachability questions, so the horizon is unrolled into the states, and rewards become positive costs on
the way to a goal. This is the fastest encoding that we know for it:

- Before unfolding the beliefs, Storm evaluates some randomised policies, whose fractions explode. So every state also
  offers a wager that may never reach the goal. No optimal policy takes it, but every randomised one does, and so
  costs nothing to evaluate.
- With `--forget`, an idle step drops the last observation, so that Storm can merge equal beliefs. That helps on tiger.
"""

import json
import sys
import tempfile
import time
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any

import stormpy
import stormpy.pomdp

# (step, last observation, state). The special places have step -1 and no state unless it is hidden.
Place = tuple[int, str | None, str]
Choice = tuple[Fraction, dict[Place, Fraction]]

START: Place = (-1, "start", "")
GOAL: Place = (-1, "goal", "")
TRAP: Place = (-1, "trap", "")
COIN: list[Place] = [(-1, "coin", "heads"), (-1, "coin", "tails")]
ZERO, ONE = Fraction(0), Fraction(1)


class Unrolled:
    def __init__(self, model: dict[str, Any], horizon: int, forget: bool) -> None:
        self.model, self.horizon, self.forget = model, horizon, forget
        self.discount = Fraction(model["discount"])
        self.sign = -1 if model["values"] == "cost" else 1
        self.ceiling = max(self.gain(action, state) for action in model["actions"] for state in model["states"])

    def gain(self, action: str, state: str) -> Fraction:
        return self.sign * Fraction(self.model["rewards"].get(action, {}).get(state, 0))

    def value(self, cost: Fraction) -> Fraction:
        return self.sign * (sum(1 + self.ceiling * self.discount**step for step in range(self.horizon)) - cost)

    def choices(self, place: Place) -> Iterator[Choice]:
        step, seen, state = place
        if place == START:
            yield ZERO, {(0, None, first): Fraction(chance) for first, chance in self.model["start"].items()}
        elif place in (GOAL, TRAP):
            yield ZERO, {place: ONE}
        elif place in COIN:
            yield from ((ZERO, {GOAL if guess == place else TRAP: ONE}) for guess in COIN)
        elif self.forget and seen is not None:
            yield ZERO, {(step, None, state): ONE}
        else:
            for action in self.model["actions"]:
                cost = 1 + (self.ceiling - self.gain(action, state)) * self.discount**step
                yield cost, self.outcomes(step + 1, action, state)
            yield ZERO, dict.fromkeys(COIN, ONE / 2)

    def outcomes(self, step: int, action: str, state: str) -> dict[Place, Fraction]:
        if step == self.horizon:
            return {GOAL: ONE}
        return {
            (step, seen, reached): Fraction(move) * Fraction(sight)
            for reached, move in self.model["transitions"][action][state].items()
            for seen, sight in self.model["emissions"][action][reached].items()
        }

    def explicit_form(self) -> str:
        """The model in Storm's DRN format."""
        places, numbers, choice_count = [START], {START: 0}, 0
        observations: dict[tuple[int, str | None], int] = {}
        lines = []
        for number, place in enumerate(places):
            label = {START: " init", GOAL: " goal"}.get(place, "")
            lines.append(f"state {number} {{{observations.setdefault(place[:2], len(observations))}}} [0]{label}")
            for index, (cost, targets) in enumerate(self.choices(place)):
                for target in (target for target in targets if target not in numbers):
                    numbers[target] = len(places)
                    places.append(target)
                choice_count += 1
                lines.append(f"\taction a{index} [{cost}]")
                lines += [
                    f"\t\t{numbers[target]} : {targets[target]}" for target in sorted(targets, key=numbers.__getitem__)
                ]
        header = ["@type: POMDP", "@parameters", "", "@reward_models", "cost"]
        return "\n".join(
            [*header, "@nr_states", str(len(places)), "@nr_choices", str(choice_count), "@model", *lines, ""]
        )


def main() -> None:
    sys.set_int_max_str_digits(0)
    model = json.loads(Path(sys.argv[1]).read_text(), parse_float=str)
    unrolled = Unrolled(model, int(sys.argv[2]), "--forget" in sys.argv)
    options = stormpy.io.DirectEncodingParserOptions()
    options.build_choice_labeling = True
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.drn")
        path.write_text(unrolled.explicit_form())
        built = stormpy.build_model_from_drn[stormpy.Rational](str(path), options=options)
    question = stormpy.parse_properties('Rmin=? [F "goal"]')[0]
    start = time.process_time()
    answer = stormpy.pomdp.verify_with_belief_unfolding(built, question, build_choice_labeling=False)
    seconds = time.process_time() - start
    if not answer.statistics.completed_exploration:
        sys.exit("Storm did not finish")
    print(unrolled.value(Fraction(str(answer.value))), seconds)


if __name__ == "__main__":
    main()
