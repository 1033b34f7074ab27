"""What the verdicts so far leave possible at each place."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from .catalogue import Option, Place, all_places, places_by_rule
from .steps import Step

TRUST_IN_ADOPTED = 0.75
"""The rest is left for a rule that has drifted since."""


@cache
def acceptors(step: Step) -> dict[Place, frozenset[int]]:
    """The places that might accept `step`, each with the options under which it does."""
    found = {place: place.accepting(step) for place in places_by_rule().get(step.rule, ())}
    return {place: options for place, options in found.items() if options}


class Beliefs:
    def __init__(self, adopted: Mapping[str, Any] | None = None) -> None:
        self._priors = {place: _prior(place, adopted) for place in all_places()}
        self._verdicts: dict[str, list[tuple[Step, bool]]] = {}
        self._possible = {place: set(range(len(place.options))) for place in all_places()}

    def learn(self, step: Step, is_accepted: bool) -> None:
        if not acceptors(step):
            return
        verdicts = self._verdicts.setdefault(step.rule, [])
        verdicts.append((step, is_accepted))
        places = places_by_rule()[step.rule]
        self._possible |= {place: set(range(len(place.options))) for place in places}
        # An acceptance tells something only once a single place can account for it.
        while any(self._narrow(place, verdicts) for place in places):
            pass

    def _narrow(self, place: Place, verdicts: list[tuple[Step, bool]]) -> bool:
        """Goes back in time as far as the verdicts agree: before that, the rule was another."""
        possible = self._possible[place]
        for step, is_accepted in reversed(verdicts):
            if not (options := acceptors(step).get(place)):
                continue
            others = (self._possible[it] & of for it, of in acceptors(step).items() if it != place)
            if is_accepted and any(others):
                continue
            if not (left := possible & options if is_accepted else possible - options):
                break
            possible = left
        has_narrowed = possible != self._possible[place]
        self._possible[place] = possible
        return has_narrowed

    def chance_of_acceptance(self, step: Step) -> float:
        refusal = 1.0
        for place, options in acceptors(step).items():
            prior, possible = self._priors[place], self._possible[place]
            refusal *= sum(prior[it] for it in possible - options) / sum(
                prior[it] for it in possible
            )
        return 1 - refusal

    def likeliest(self) -> dict[Place, Option]:
        return {
            place: place.options[max(sorted(possible), key=self._priors[place].__getitem__)]
            for place, possible in self._possible.items()
        }


def _prior(place: Place, adopted: Mapping[str, Any] | None) -> list[float]:
    if adopted is None:
        return [option.prior for option in place.options]
    value = adopted.get(place.id, place.options[0].value)
    return [
        (1 - TRUST_IN_ADOPTED) * option.prior + TRUST_IN_ADOPTED * (option.value == value)
        for option in place.options
    ]
