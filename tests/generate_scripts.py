"""Seeded random scripts that use all of the language, and never divide by 0 or grow without bound."""

from yarps_sim.combat.scripts.parsing import EVENTS

BEFORE_LANDING, AFTER_LANDING = ("attack", "defend"), ("after_attack", "after_defend")
WITH_A_BLOW = (*BEFORE_LANDING, "damaged", *AFTER_LANDING)
WITH_TAGS = (*WITH_A_BLOW, "ally_attacked", "afflicted")
OF_ANYONE = ["down", "dead", "standing", "helpless", "can_strike", "allies", "enemies", "in_party", "can_be_summoned"]
WORDS = {
    "eldritch": {
        "changeable": ["toughness", "toughness", "weaponry", "dodge", "resilience", "spell_points"],
        "fixed": ["full_toughness", "full_weaponry", "monster", "disarmed", "armoured", "endurance", "phase"],
        "sides": ["Endurance", "basic_die", "allies", "count"],
        "before": ["threat", "armour"],
        "after": ["absorbed", "(pool == 'weaponry')", "(pool != 'none')"],
    },
    "yarps": {
        "changeable": ["hits_left"],
        "fixed": ["hits", "hits_to_down", "attack", "guard", "health"],
        "sides": ["guard", "hits_left", "allies", "count"],
        "before": ["margin"],
        "after": ["critical"],
    },
}
LOCAL_NAMES = ["x", "hit", "stopped", "resisted", "side", "reroll"]  # all but the first have another meaning elsewhere


class Writer:
    def __init__(self, rng, system, combatants):
        self.rng, self.words, self.combatants = rng, WORDS[system], combatants
        self.event, self.names, self.counters = "when", [], []
        self.system, self.conjured = system, []

    def who(self, several=False):
        options = ["me", "me", "me", "enemy", "another_enemy", "weakest_ally", self.rng.choice(self.combatants)]
        if self.event in (*WITH_TAGS, "ally_falls", "enemy_turn_end", "enemy_flees"):
            options += ["other"] * 4
        return self.rng.choice([*options, "all_enemies", "all_allies"] if several else options)

    def facts(self):
        facts = ["turn_ended"] if self.event == "turn" else []
        if self.event in BEFORE_LANDING:
            facts += ["poor_roll"]
        if self.event in WITH_TAGS:
            facts += ["melee", self.rng.choice(["missile", "area", "spell", "tagged('fire')"])]
        if self.event in WITH_A_BLOW:
            facts += ["maximum", *self.words["before"]]
        if self.event in ("damaged", *AFTER_LANDING):
            facts += ["damage", *self.words["after"]]
        return [*facts, "felled", "overkill"] if self.event in AFTER_LANDING else facts

    def term(self):
        rng = self.rng
        stats = rng.choice([OF_ANYONE, self.words["fixed"], self.words["changeable"], self.counters or OF_ANYONE])
        question = rng.choice(["has('stunned')", "has('poisoned')", f"named('{rng.choice(self.combatants)}')"])
        options = [rng.choice(["0", "1", "2", "5", "-3", "round", "70"]), f"roll('{rng.choice(['D2', 'D4', 'D6-3'])}')"]
        options += [f"{self.who()}.{rng.choice(stats)}"] * 3 + [f"{self.who()}.{question}"]
        if self.counters:
            options += ["side.pot", f"roll({self.who()}.{rng.choice(self.words['sides'])})"]
        return rng.choice(options + [rng.choice(own) for own in (self.facts(), self.facts(), self.names) if own])

    def number(self, depth=2):
        if not depth or self.rng.random() < 0.3:
            return self.term()
        form = self.rng.choice(
            [
                *("({} + {})", "({} - {})", "({} * {})", "({} // (abs({}) + 1))", "({} % (-2 - abs({})))", "({} % 3)"),
                *("min({}, {})", "max({}, {})", "(-{})", "({} if {} else {})", "({} and {})", "({} or {})"),
                *("({} > {})", "({} == {})", "({} <= {} < {})", "(not {})"),
            ]
        )
        return form.format(*(self.number(depth - 1) for _ in range(3)))

    def amount(self):
        return self.rng.choice(["1", "2", f"max(-9, min({self.number()}, 9))", f"({self.number()} % 4)"])

    def test(self):
        comparison = f"{self.number(1)} {self.rng.choice(['>', '>=', '!=', '<'])} {self.number(1)}"
        return self.rng.choice([comparison, self.number(), "roll('D2') == 1"])

    def condition(self):
        """For `when` and `flees`."""
        self.event, self.names, self.counters = "when", [], []
        return self.rng.choice([self.test(), f"{self.rng.choice(self.combatants)}.down", "round >= 3"])

    def action(self):
        rng, who, assign = self.rng, self.who(several=True), self.rng.choice(["=", "+=", "-="])
        condition = rng.choice(["marked", "marked", "stunned", "poisoned"])
        given = "" if condition == "stunned" else rng.choice(["", ", amount=amount", f", amount={self.amount()}"])
        allies = ["me", "weakest_ally", "all_allies", *(["other"] if self.event.startswith("ally") else [])]
        options = [
            f"hurt({who}, {self.amount()})",
            f"heal({who}, {self.amount()})",
            f"apply({who}, '{condition}', {self.amount()}{given})",
            rng.choice([f"remove({who}, '{condition}')", f"if {self.test()}: flee()"]),
            f"strike({'enemy' if who in allies else who})",
            f"{self.who()}.{rng.choice(self.words['changeable'])} {assign} {self.amount()}",
            f"{rng.choice([self.who() + '.count', 'side.pot'])} {assign} {self.amount()}",
        ]
        options += [f"summon('{name}')" for name in self.conjured]
        if self.event in BEFORE_LANDING:
            options += ["reroll()"] * 2
        if self.system == "eldritch":
            options += {"turn": ["sacrifice()", "split_attack()"], "turn_end": ["sacrifice()"]}.get(self.event, [])
        own = dict.fromkeys(BEFORE_LANDING, f"{rng.choice(self.words['before'])} {assign} {self.amount()}")
        own |= {"turn": "end_turn()", "ally_attacked": "intercept()", "afflicted": "resist()"}
        own |= {"damaged": f"damage {assign} {self.amount()}", "falls": f"heal(me, {self.amount()})"}
        own["round_start"] = f"{self.who()}.initiative {assign} {self.amount()}"
        return own[self.event] if self.event in own and rng.random() < 0.35 else rng.choice(options)

    def lines(self, depth=2):
        lines = []
        for _ in range(self.rng.choice([1, 1, 2])):
            if depth and self.rng.random() < 0.5:
                for heading in [f"if {self.test()}:", *self.rng.choice([[], [], ["else:"], [f"elif {self.test()}:"]])]:
                    lines += [heading, *(f" {line}" for line in self.lines(depth - 1))]
            else:
                lines.append(self.action())
        return lines

    def script(self, event):
        self.event, self.names, self.counters = event, ["amount"], ["count"]
        if self.rng.random() < 0.7:
            return "\n".join(self.lines())
        name = self.rng.choice(LOCAL_NAMES)
        first = [f"{name} = {self.amount()}", f"if {self.test()}: {name} += 1"]
        self.names.append(name)
        return "\n".join([*first, f"if {name} > 1:", *(f" {line}" for line in self.lines(1))])

    def trait(self):
        own = {"settings": {"amount": self.rng.choice([1, "D3"])}, "counters": {"count": self.rng.choice([0, 2])}}
        own["shared"] = {"pot": self.rng.choice([0, 3])}
        own["lasting"] = self.rng.random() < 0.5
        return own | {event: self.script(event) for event in self.rng.sample(EVENTS, self.rng.randint(1, 3))}

    def traits(self, count):
        """`marked` serves as a condition."""
        return {name: self.trait() for name in ["marked", *(f"trait{n}" for n in range(count))]} if count else {}
