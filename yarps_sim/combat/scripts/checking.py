"""Finding the mistakes in a script when it is loaded. Whatever passes here can be compiled."""

import ast
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from yarps_sim.base import limits
from yarps_sim.base.errors import InputError
from yarps_sim.base.names import find, fold, unknown
from yarps_sim.combat.mechanics import Mechanics
from yarps_sim.combat.past import FACTS, is_an_encounter, recall_in
from yarps_sim.combat.scripts.parsing import Script
from yarps_sim.combat.scripts.trait import Setting, Trait
from yarps_sim.dice.expression import Dice, read_dice

OF_EVERYONE = ("down", "dead", "standing", "helpless", "can_strike", "allies", "enemies", "in_party", "initiative")
CAN_BE_SUMMONED = "can_be_summoned"
PASSED_OVER = "passed_over"  # a script sets it, and then no enemy picks him
UNRESERVED = (CAN_BE_SUMMONED, PASSED_OVER, "fled", "beaten")  # everyone has these too, but a counter may take the name
ONE = ("me", "other", "enemy", "weakest_ally")
ANOTHER_ENEMY = "another_enemy"  # it is not reserved, so a setting or a combatant may take its name
SEVERAL = ("all_enemies", "all_allies")
CONSTANTS = {"true": 1, "false": 0}
KINDS_OF_ATTACK = ("melee", "missile", "area", "spell")
BEFORE_LANDING, AFTER_LANDING = ("attack", "defend"), ("after_attack", "after_defend")
WITH_A_BLOW = (*BEFORE_LANDING, "damaged", *AFTER_LANDING)
WITH_TAGS = (*WITH_A_BLOW, "ally_attacked", "afflicted")
WITH_OTHER = (*WITH_TAGS, "ally_falls", "enemy_turn_end", "enemy_flees")
ACTIONS = ("hurt", "heal", "strike", "apply", "remove", "end_turn", "intercept", "resist", "flee", "summon", "reroll")
FUNCTIONS = ("min", "max", "abs", "roll", "tagged", "has")
RESERVED = (*ONE, *SEVERAL, *CONSTANTS, "round")
_ONLY_IN = {"end_turn": ("turn",), "intercept": ("ally_attacked",), "resist": ("afflicted",), "reroll": BEFORE_LANDING}
# What some events can read, unless the script has a setting or a variable of that name.
_ALSO_READ = {"turn": ("turn_ended",), "attack": ("poor_roll",), "defend": ("poor_roll",)}
_ALSO_READ["ally_attacked"] = ("can_intercept",)
_ARITHMETIC = (ast.Add, ast.Sub, ast.Mult, ast.FloorDiv, ast.Mod)
_COMPARISONS = (ast.Eq, ast.NotEq, ast.Lt, ast.LtE, ast.Gt, ast.GtE)


@dataclass(frozen=True)
class Vocabulary:
    """The names that the scripts of one scenario can use."""

    mechanics: type[Mechanics]
    abilities: Collection[str]
    combatants: Collection[str] | None  # None where any name will do
    traits: Mapping[str, Trait]

    def facts(self, event: str) -> tuple[list[str], list[str]]:
        """What a script can read of an attack at that event, and what it can change."""
        readable: list[str] = []
        writable: list[str] = []
        if event in WITH_TAGS:
            readable += KINDS_OF_ATTACK
        if event in WITH_A_BLOW:
            readable += ["maximum", *self.mechanics.BEFORE_LANDING]
        if event in BEFORE_LANDING:
            writable += self.mechanics.BEFORE_LANDING
        if event in ("damaged", *AFTER_LANDING):
            readable += ["damage", *self.mechanics.AFTER_LANDING]
        if event == "damaged":
            writable.append("damage")
        if event in AFTER_LANDING:
            readable += ["felled", "overkill"]
        return readable, writable


class _Checker:
    def __init__(self, script: Script, vocabulary: Vocabulary, event: str, trait: Trait | None) -> None:
        self.script, self.vocabulary, self.event = script, vocabulary, event
        self.settings: dict[str, Setting] = dict(trait.settings) if trait else {}
        self.counters = list(dict(trait.counters)) if trait else []
        self.shared = list(dict(trait.shared)) if trait else []
        self.readable, self.writable = vocabulary.facts(event)
        self.assigned: dict[str, ast.Name] = {}
        self.read: set[str] = set()

    def known(self, node: ast.AST, what: str, name: str, allowed: Iterable[str]) -> str:
        allowed = list(allowed)
        if (found := find(name, allowed)) is None:
            raise self.script.mistake(node, unknown(what, name, allowed))
        return found

    def explain_stat(self, node: ast.Attribute) -> None:
        """Refuses a name that users take for a stat, and says what to write."""
        if fold(node.attr) in ("hit_points", "hp", "life"):
            raise self.script.mistake(node, f"a script calls this {self.vocabulary.mechanics.LIFE}.")
        for trait in self.vocabulary.traits.values():
            if fold(node.attr) in dict(trait.counters):
                raise self.script.mistake(node, f"only the scripts of {trait.name} can read its counter {node.attr}.")

    def statements(self, body: list[ast.stmt]) -> None:
        for node in body:
            if isinstance(node, ast.If):
                self.number(node.test)
                self.statements(node.body)
                self.statements(node.orelse)
            elif isinstance(node, ast.Assign) and len(node.targets) == 1:
                self.number(node.value)
                self.target(node.targets[0])
            elif isinstance(node, ast.AugAssign):
                self.operator(node, node.op)
                self.number(node.value)
                if isinstance(node.target, ast.Name) and fold(node.target.id) not in self.assigned:
                    self.number(node.target)
                self.target(node.target)
            elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
                self.action(node.value)
            elif isinstance(node, ast.Expr):
                raise self.script.mistake(node, "this line does nothing. Assign to something, or use an action.")
            elif not isinstance(node, ast.Pass):
                raise self.script.mistake(node, "a script has only `if`, `elif`, `else`, assignments and actions.")

    def is_someone(self, name: str) -> bool:
        """Whether a combatant, or a setting that names one, is known to have that name."""
        return isinstance(self.settings.get(name), str) or bool(find(name, self.vocabulary.combatants or ()))

    def is_shared(self, node: ast.Attribute) -> bool:
        """Whether it is a shared counter, as in `side.tokens`. A combatant may be called Side too."""
        if not (isinstance(node.value, ast.Name) and fold(node.value.id) == "side"):
            stats = [*self.counters, *self.vocabulary.mechanics.READABLE, *OF_EVERYONE, *self.vocabulary.abilities]
            if find(node.attr, self.shared) and not find(node.attr, stats):
                raise self.script.mistake(node, f"the whole side has this counter. Write side.{node.attr}.")
            return False
        if find(node.attr, self.shared):
            return True
        if self.is_someone("side") or (self.vocabulary.combatants is None and not self.shared):
            return False
        if self.shared:
            raise self.script.mistake(node, unknown("shared counter", node.attr, self.shared))
        problem = f"`side` has only a trait's shared counters. Declare one with shared = {{ {node.attr} = 0 }}."
        raise self.script.mistake(node, problem)

    def target(self, node: ast.expr) -> None:
        if isinstance(node, ast.Attribute):
            if self.is_shared(node):
                return
            self.who(node.value, several=False)
            changeable = [*self.vocabulary.mechanics.WRITABLE, *self.counters, PASSED_OVER]
            if self.event in ("start", "round_start"):
                changeable.append("initiative")
            self.known(node, f"thing that `{self.event}` can change", node.attr, changeable)
        elif not isinstance(node, ast.Name):
            raise self.script.mistake(node, "assign to one name at a time, as in `bonus = 2`.")
        elif find(node.id, self.counters):
            raise self.script.mistake(node, f"say whose counter it is, as in me.{node.id}.")
        elif find(node.id, self.shared) and fold(node.id) not in self.writable:
            raise self.script.mistake(node, f"the whole side has this counter. Write side.{node.id}.")
        elif fold(node.id) not in self.writable:
            every_fact = [fact for event in WITH_A_BLOW for fact in self.vocabulary.facts(event)[0]]
            if find(node.id, [*every_fact, *self.settings, *RESERVED]):
                allowed = ", ".join(self.writable) or "a combatant's stats"
                raise self.script.mistake(node, f"`{self.event}` cannot change {node.id}. It can change {allowed}.")
            self.assigned.setdefault(fold(node.id), node)

    def operator(self, node: ast.AST, op: ast.operator) -> None:
        if isinstance(op, ast.Div):
            raise self.script.mistake(node, "numbers are whole here. Divide with //, which rounds down.")
        if not isinstance(op, _ARITHMETIC):
            raise self.script.mistake(node, "a script has only + - * // and %, with `and`, `or` and `not`.")

    def text(self, node: ast.expr) -> str:
        """Checks for text in quotes, or a text setting. That gives "", since it is checked where it is set."""
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            return node.value
        if isinstance(node, ast.Name) and isinstance(self.settings.get(fold(node.id)), str):
            return ""
        raise self.script.mistake(node, "this should be a name in quotes.")

    def combatant(self, node: ast.expr, name: str) -> None:
        words = () if self.event == "end" else (*ONE, *SEVERAL)
        if name and self.vocabulary.combatants is not None:
            self.known(node, "combatant", name, [*self.vocabulary.combatants, *words])

    def trait(self, node: ast.expr) -> Trait:
        if not (isinstance(node, ast.Constant) and isinstance(node.value, str)):
            raise self.script.mistake(node, "this should be a trait's name in quotes.")
        return self.vocabulary.traits[self.known(node, "trait", node.value, self.vocabulary.traits)]

    def who(self, node: ast.expr, several: bool) -> None:
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and fold(node.func.id) == "who":
            (name,) = self.arguments(node, 1, 1, 'who("Orc chief")')
            self.combatant(name, self.text(name))
        elif not isinstance(node, ast.Name):
            raise self.script.mistake(node, 'say who is meant: me, other, enemy, a name, or who("Orc chief").')
        elif fold(node.id) in (*ONE, *SEVERAL) or (
            fold(node.id) == ANOTHER_ENEMY and not self.is_someone(ANOTHER_ENEMY)
        ):
            if self.event == "end":
                raise self.script.mistake(node, f"there is no `{node.id}` here. Name a combatant.")
            if fold(node.id) == "other" and self.event not in WITH_OTHER:
                raise self.script.mistake(node, f"there is no `other` in `{self.event}`.")
            if fold(node.id) in SEVERAL and not several:
                raise self.script.mistake(node, f"{node.id} can be used only in an action, such as hurt({node.id}, 1).")
        elif not isinstance(self.settings.get(fold(node.id)), str):
            self.combatant(node, node.id)

    def arguments(self, node: ast.Call, least: int, most: int, example: str, keywords: bool = False) -> list[ast.expr]:
        if not least <= len(node.args) <= most or (node.keywords and not keywords):
            raise self.script.mistake(node, f"write this like {example}.")
        return node.args

    def action(self, node: ast.Call) -> None:
        of_the_game = self.vocabulary.mechanics.ACTIONS
        actions, only_in = (*ACTIONS, *of_the_game), {**_ONLY_IN, **of_the_game}
        if not isinstance(node.func, ast.Name):
            raise self.script.mistake(node, f"this is not an action. Allowed: {', '.join(actions)}.")
        name = self.known(node, "action", node.func.id, actions)
        if name in only_in and self.event not in only_in[name]:
            events = " or ".join(f"`{event}`" for event in only_in[name])
            raise self.script.mistake(node, f"{name}() belongs in the event {events}.")
        if name in ("hurt", "heal"):
            who, amount = self.arguments(node, 2, 2, f"{name}(me, 3)")
            self.number(amount)
        elif name == "strike":
            who, *attack = self.arguments(node, 1, 2, 'strike(other) or strike(other, "rake")')
            allies = ["me", "weakest_ally", "all_allies"]
            if self.event in ("ally_attacked", "ally_falls"):
                allies.append("other")
            if isinstance(who, ast.Name) and fold(who.id) in allies:
                raise self.script.mistake(who, "only an enemy can be struck. Name one, as in strike(enemy).")
            for argument in attack:
                self.text(argument)
        elif name == "summon":
            (group,) = self.arguments(node, 1, 1, 'summon("Imp")')
            self.combatant(group, self.text(group))
            return
        elif name == "remove":
            who, condition = self.arguments(node, 2, 2, 'remove(me, "stunned")')
            self.trait(condition)
        elif name == "apply":
            who, condition, turns = self.arguments(node, 3, 3, 'apply(other, "stunned", 1)', keywords=True)
            self.number(turns)
            settings = dict(self.trait(condition).settings)
            for keyword in node.keywords:
                if isinstance(settings[self.known(keyword, "setting", keyword.arg or "**", settings)], str):
                    raise self.script.mistake(keyword, "a condition can be given only numbers and dice.")
                self.number(keyword.value)
        else:
            self.arguments(node, 0, 0, f"{name}()")
            return
        self.who(who, several=True)

    def recall(self, node: ast.expr) -> None:
        """Which encounters it may name is checked with the day."""
        if not (isinstance(node, ast.Attribute) and recall_in(node)):
            raise self.script.mistake(node, 'write this like encounter("Gate").lost, with the name in quotes.')
        assert isinstance(node.value, ast.Call)
        self.arguments(node.value, 1, 1, 'encounter("Gate").lost')
        self.known(node, "fact of an encounter", node.attr, FACTS)

    def function(self, node: ast.Call) -> None:
        if isinstance(node.func, ast.Attribute):
            self.who(node.func.value, several=False)
            name = self.known(node, "question", node.func.attr, ("has", "named"))
        elif isinstance(node.func, ast.Name):
            name = self.known(node, "function", node.func.id, FUNCTIONS)
            if name == "has":
                self.who(ast.copy_location(ast.Name("me"), node), several=False)
        else:
            raise self.script.mistake(node, f"this is not a function. Allowed: {', '.join(FUNCTIONS)}.")
        if name in ("min", "max"):
            for argument in self.arguments(node, 2, 20, f"{name}(a, b)"):
                self.number(argument)
        elif name == "abs":
            self.number(*self.arguments(node, 1, 1, "abs(a)"))
        elif name == "has":
            self.trait(*self.arguments(node, 1, 1, 'me.has("stunned")'))
        elif name == "named":
            (argument,) = self.arguments(node, 1, 1, 'other.named("Mira")')
            self.combatant(argument, self.text(argument))
        elif name == "tagged":
            self.text(*self.arguments(node, 1, 1, 'tagged("fire")'))
            if self.event not in WITH_TAGS:
                raise self.script.mistake(node, f"there is no attack in `{self.event}`.")
        else:
            self.dice(*self.arguments(node, 1, 1, 'roll("2D6")'))

    def dice(self, node: ast.expr) -> None:
        if isinstance(node, ast.Name) and isinstance(self.settings.get(fold(node.id)), Dice | int):
            return
        if isinstance(node, ast.Attribute):
            self.number(node)
            return
        if not (isinstance(node, ast.Constant) and isinstance(node.value, str)):
            problem = 'give dice in quotes, as in roll("2D6"), or a stat for its sides, as in roll(me.allies).'
            raise self.script.mistake(node, problem)
        try:
            largest = read_dice(node.value).largest
        except InputError as error:
            raise self.script.mistake(node, error) from None
        if largest > limits.IN_A_FIGHT // 4:
            raise self.script.mistake(node, f"a roll in a fight is limited to {limits.IN_A_FIGHT // 4:,}.")

    def name(self, node: ast.Name) -> None:
        numbers = [name for name, setting in self.settings.items() if not isinstance(setting, str)]
        if find(node.id, [*self.counters, *self.vocabulary.mechanics.READABLE]) and not find(
            node.id, [*numbers, *self.readable, *self.assigned]
        ):
            raise self.script.mistake(node, f"say whose it is, as in me.{node.id}.")
        allowed = [*numbers, *self.readable, *self.assigned, "round", *CONSTANTS]
        allowed += _ALSO_READ.get(self.event, ())
        if find(node.id, self.shared) and not find(node.id, allowed):
            raise self.script.mistake(node, f"the whole side has this counter. Write side.{node.id}.")
        self.read.add(self.known(node, f"name in `{self.event}`", node.id, allowed))

    def comparison(self, node: ast.Compare) -> None:
        if not all(isinstance(op, _COMPARISONS) for op in node.ops):
            raise self.script.mistake(node, "compare with ==, !=, <, <=, > or >=.")
        terms = [node.left, *node.comparators]
        for word, fact in ((terms[0], terms[-1]), (terms[-1], terms[0])):
            choices = self.vocabulary.mechanics.WORDS.get(fold(fact.id)) if isinstance(fact, ast.Name) else None
            if choices and len(terms) == 2 and isinstance(word, ast.Constant) and isinstance(word.value, str):
                self.known(word, "value", word.value, choices)
                terms.remove(word)
        for term in terms:
            self.number(term)

    def number(self, node: ast.expr) -> None:
        if isinstance(node, ast.Constant):
            if not isinstance(node.value, int) or node.value > limits.IN_A_FIGHT:
                problem = f'this should be a whole number up to {limits.IN_A_FIGHT:,}. For dice, write roll("2D6").'
                raise self.script.mistake(node, problem)
        elif isinstance(node, ast.Name):
            self.name(node)
        elif is_an_encounter(node.value if isinstance(node, ast.Attribute) else node):
            self.recall(node)
        elif isinstance(node, ast.Attribute):
            if self.is_shared(node):
                return
            self.who(node.value, several=False)
            stats = [*self.counters, *self.vocabulary.mechanics.READABLE, *OF_EVERYONE, *self.vocabulary.abilities]
            if not find(node.attr, stats):
                self.explain_stat(node)
            self.known(node, "stat", node.attr, [*stats, *UNRESERVED])
        elif isinstance(node, ast.Call):
            self.function(node)
        elif isinstance(node, ast.Compare):
            self.comparison(node)
        elif isinstance(node, ast.BinOp):
            self.operator(node, node.op)
            self.number(node.left)
            self.number(node.right)
        elif isinstance(node, ast.UnaryOp) and not isinstance(node.op, ast.Invert):
            self.number(node.operand)
        elif isinstance(node, ast.BoolOp | ast.IfExp):
            for part in node.values if isinstance(node, ast.BoolOp) else (node.test, node.body, node.orelse):
                self.number(part)
        else:
            raise self.script.mistake(node, "a script has only whole numbers, arithmetic and conditions.")


def check_script(script: Script, vocabulary: Vocabulary, event: str, trait: Trait) -> None:
    checker = _Checker(script, vocabulary, event, trait)
    checker.statements(script.body)
    for name, node in checker.assigned.items():
        if name not in checker.read:
            hint = unknown("name", name, checker.writable).problem if checker.writable else "Remove it, or use it."
            raise script.mistake(node, f"{node.id} is set and never used: {hint}")


def check_condition(script: Script, vocabulary: Vocabulary, event: str = "when") -> None:
    """Checks a script that is one expression. At the event "end" there is no `me`."""
    _Checker(script, vocabulary, event, None).number(script.expression)
