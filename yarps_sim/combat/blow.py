"""One attack on one target, with the facts that scripts read and change."""

from yarps_sim.combat.conduct import Attack
from yarps_sim.combat.stage import Who
from yarps_sim.tracing.trace import Variable
from yarps_sim.tracing.values import Number, maximum


class Blow:
    """An attack on one target; or a spell or condition about to take hold, which has tags and no `attack`."""

    def __init__(self, attacker: Who, defender: Who, attack: Attack | None, tags: tuple[str, ...] = ()) -> None:
        self.attacker, self.defender, self.attack = attacker, defender, attack
        self.tags = (*tags, *attack.tags, attack.reach) if attack else tags
        if attack and attack.spell:
            self.tags += ("spell",)
        self.facts: dict[str, Variable] = {}

    @property
    def made_with(self) -> Attack:
        """Its attack, where it is known to have one."""
        assert self.attack
        return self.attack

    def __getitem__(self, name: str) -> Number:
        return self.facts[name].value

    def __setitem__(self, name: str, value: Number) -> None:
        if name in self.facts:
            self.facts[name].set(value)
        else:
            self.facts[name] = self.attacker.stage.variable(value)

    def floored(self, name: str) -> Number:
        """Raises a fact to at least 0, once the scripts have changed it, and gives it."""
        self[name] = self.attacker.stage.masked(maximum(self[name], 0))
        return self[name]
