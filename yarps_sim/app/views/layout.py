"""Everything that the page shows of a draft, short of the answers, which are worked out apart."""

import posixpath
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from yarps_sim.app.drafts import bestiary, links, opening, tables
from yarps_sim.app.drafts.draft import Draft, fingerprint
from yarps_sim.app.drafts.mistakes import Mistake, examine
from yarps_sim.app.drafts.shelves import Shelves
from yarps_sim.app.drafts.tables import look, put
from yarps_sim.app.hosts.folder import Folder
from yarps_sim.app.run.tab import RunTab
from yarps_sim.app.views import branches, objectives, scenario_forms
from yarps_sim.app.views.fields import Form, as_typed, element_id
from yarps_sim.base.merging import merge
from yarps_sim.base.names import Table, find, fold, get
from yarps_sim.games.api.game import all_games
from yarps_sim.games.api.sheet import Sheet, in_gms_words
from yarps_sim.games.forms.controls import Control, Fieldset, KeyPath, controls, in_prose, table_at, words
from yarps_sim.results.figures import DangerRows
from yarps_sim.stats.phrases import capitalised, listed

TABS = {"build": "Build", "balance": "Balance", "story": "Read a fight", "rules": "Rules", "card": "Card", "run": "Run"}
WHOLE_SCENARIO = ("rules", "traits", "seed", "runs")
FIRST_HERO_GOAL: Table = {"hero": "", "state": "dead", "most": "2"}


@dataclass(frozen=True)
class CombatantRow:
    at: KeyPath
    name: str
    entry: Table
    sheet: Sheet | None
    mistake: Mistake | None
    is_changed_hero: bool

    @property
    def label(self) -> str:
        return "Everyone" if self.is_changed_hero and self.name == tables.EVERYONE else self.name

    @property
    def count(self) -> str:
        return as_typed(get(self.entry, "count", 1))

    @property
    def is_rolled(self) -> bool:
        return bool(self.sheet and self.sheet.conduct.rolled_count)


@dataclass
class PageLayout:
    draft: Draft
    view: Table
    shelves: Shelves
    folder: Folder | None

    def __post_init__(self) -> None:
        self.sheets, self.mistakes = examine(self.draft)
        self.tab = self.view.get("tab", "build")

    id = staticmethod(element_id)  # for the templates

    @property
    def shows_the_run(self) -> bool:
        return self.tab == "run" and self.draft.has_a_run and not self.mistakes

    @cached_property
    def run_tab(self) -> RunTab:
        return RunTab(self.draft, self.view)

    def is_shown(self, what: str, at: KeyPath) -> bool:
        return tuple(self.view.get(what) or ()) == at

    @property
    def is_saved(self) -> bool:
        return self.view.get("saved") == fingerprint(self.draft.table)

    @property
    def cast(self) -> str:
        """Who is in it, foes first, to tell apart unsaved fights of one title."""
        everyone = sorted(tables.combatants(self.draft.table), key=lambda one: one[0][-2] == "party")
        counts = ((name, as_typed(get(entry, "count", 1))) for _, name, entry in everyone)
        return listed([name if count == "1" else f"{name} ×{count}" for name, count in counts], 5)

    def refused_name(self, at: KeyPath) -> str:
        refused = self.view.get("refused_name")
        return refused["text"] if refused and tuple(refused["at"]) == at else ""

    def mistake_at(self, at: KeyPath) -> Mistake | None:
        return next((mistake for mistake in self.mistakes if mistake.at == at), None)

    def side(self, side: KeyPath) -> list[CombatantRow]:
        return [
            CombatantRow(
                at, name, entry, self.sheets.get(at), self.mistake_at(at), tables.is_changed_hero(self.draft.table, at)
            )
            for at, name, entry in tables.combatants(self.draft.table)
            if at[:-1] == side
        ]

    def side_name(self, side: KeyPath) -> str:
        where = f" of {tables.name_at(self.draft.table, side[:-1])}" if len(side) > 1 else ""
        is_for_guests = side[-1] == "party" and (where or self.view.get("as_guest"))
        return f"the {'guests' if is_for_guests else side[-1]}{where}"

    def summary(self, who: CombatantRow) -> tuple[str, list[tuple[str, str]]]:
        """A line on the combatant, and any defences to show in a row under it."""
        assert who.sheet
        target = [f"goes for {who.sheet.target}"] if who.sheet.target else []
        summary, defences = self.draft.game.forms.with_defences_apart(in_gms_words(who.sheet.summary, who.sheet))
        summary = re.sub(r"; an npc(, who)?", lambda found: ";" if found[1] else "", summary)  # a tag says so
        return capitalised("; ".join([summary, *target, *map(in_prose, who.sheet.notes)])), defences

    def figures(self, sheet: Sheet) -> list[tuple[str, Any]]:
        return self.draft.game.forms.figures(sheet.figures, sheet.points)

    def form_of(self, who: CombatantRow) -> Form:
        forms, around = self.draft.game.forms, self.draft.surroundings(who.at)
        is_a_gain = who.at[-2] == "gains"
        entry = forms.spread(
            merge(tables.before_gains(self.draft.table, who.at) if is_a_gain else {}, who.entry), around
        )
        if tables.is_guest(self.draft.table, who.at):
            entry = tables.as_a_guest(entry)
        sections = forms.combatant(entry, who.sheet.figures if who.sheet else {}, around)
        if is_a_gain:
            sections = [one for one in scenario_forms.gains_form(sections) if isinstance(one, Fieldset)]
        elif who.is_changed_hero:
            sections = scenario_forms.changed_hero_form(self.draft, sections)
        covered = {"count", "assumed", *(fold(str(control.key[0])) for control in controls(sections))}
        others = [
            Control((key,), f"Take out {words(key).lower()}", "button", hint=as_typed(value))
            for key, value in who.entry.items()
            if fold(key) not in covered
        ]
        if others:
            sections.append(Fieldset("Also in its entry", others, folded=True, about="These are kept as they are."))
        return Form(who.at, sections, entry, who.mistake)

    @property
    def is_day(self) -> bool:
        return "encounters" in self.draft.table

    @cached_property
    def encounters(self) -> list[Table]:
        found = []
        for at in tables.encounters(self.draft.table):
            encounter = look(self.draft.table, at)
            mistake = self.mistake_at(at)
            of_rest = mistake if mistake and mistake.is_under("rest") else None
            other = mistake if mistake and not mistake.is_under("rest", *(() if at else WHOLE_SCENARIO)) else None
            has_rest = bool(at) and (at[-1] != 0 or get(encounter, "rest") is not None)
            found.append(
                {
                    "at": at,
                    "name": tables.name_at(self.draft.table, at) if at else "Foes",
                    "is_hazard": get(encounter, "hazard") is not None,
                    "form": Form(
                        at, scenario_forms.encounter_form(self.draft, at), objectives.spread(encounter), other
                    ),
                    "rest": Form(at, scenario_forms.rest_form(self.draft), encounter, of_rest) if has_rest else None,
                    "party": self.side((*at, "party")) if at else [],
                    "gains": self.side((*at, "gains")) if at else [],
                    "tags": list(branches.tags(self.draft, at)) if at else [],
                    "is_a_branch": bool(tables.route_of(encounter) or get(encounter, "only_if")),
                    "rules": [
                        words(name) if value else f"No {words(name).lower()}"
                        for name, value in (table_at(encounter, "rules") if at else {}).items()
                    ],
                    "rest_words": as_typed(get(encounter, "rest")).replace("_", " ").replace(" yes", " return"),
                }
            )
        return found

    @cached_property
    def day_form(self) -> Form:
        """What holds in every encounter of a day, unless that says otherwise."""
        mistake = self.mistake_at(())
        mistake = mistake if mistake and self.is_day and not mistake.is_under(*WHOLE_SCENARIO) else None
        return Form((), scenario_forms.day_form(self.draft), objectives.spread(self.draft.table), mistake)

    @property
    def party_plans(self) -> bool:
        return bool(self.draft.ruleset().rules.party_plans)

    @property
    def danger_rows(self) -> DangerRows:
        rows: DangerRows = self.draft.ruleset().rules.danger
        return rows

    @property
    def rules_at(self) -> KeyPath:
        """The encounter whose house rules are on show, or () for the whole scenario's."""
        return next((at for at in tables.encounters(self.draft.table) if self.is_shown("rules_at", at)), ())

    def rules(self, at: KeyPath = ()) -> tuple[list[tuple[Form, Form]], Form]:
        """Each house rule's switch and settings, and then all the other rules."""
        draft = scenario_forms.with_rules_of(self.draft, at)
        values = {**draft.table, "seed": draft.seed, "runs": draft.runs}
        mistake, house = self.mistake_at(at), []
        if mistake and not mistake.is_under(*WHOLE_SCENARIO):
            mistake = None
        switches = list(scenario_forms.house_rules(draft))
        for switch, settings in switches:
            its_mistake = mistake if mistake and mistake.key[:2] == ("rules", fold(str(switch.key[1]))) else None
            spread = put(values, switch.key, scenario_forms.house_rule_settings(draft, str(switch.key[1])))
            with_settings = Form(at, settings, spread, its_mistake, do="set_setting")
            house.append((Form(at, [switch], values, its_mistake if with_settings.stray else None), with_settings))
            mistake = None if its_mistake else mistake
        if not at:
            return house, Form((), scenario_forms.rules_form(draft, mistake), values, mistake)
        others = [
            Control(("rules", name), f"Take out {words(name).lower()}", "button", hint=as_typed(value))
            for name, value in table_at(look(draft.table, at), "rules").items()
            if not find(name, (str(switch.key[1]) for switch, _ in switches))
        ]
        return house, Form(at, others, values, mistake)

    @cached_property
    def trouble(self) -> Table | None:
        """The first mistake, as it is told in place of the verdict, with the way to its field."""
        if not self.mistakes:
            return None
        mistake = self.mistakes[0]
        names = tables.names_along(self.draft.table, mistake.at)[-1:]
        way: Table = {"tab": "build"}
        if tables.is_combatant(mistake.at):
            who = next(who for who in self.side(mistake.at[:-1]) if who.at == mistake.at)
            forms, way = [self.form_of(who)], {"tab": "build", "open": mistake.at}
        elif mistake.is_under(*WHOLE_SCENARIO):
            house, others = self.rules(mistake.at)
            forms = [*(form for pair in house for form in pair), others]
            way = {"tab": "rules", "rules_at": mistake.at}
        else:
            forms = [form for encounter in self.encounters for form in (encounter["form"], encounter["rest"]) if form]
            forms.append(self.day_form)
        wrong = next((form for form in forms if form.first_wrong), None)
        where = [] if mistake.is_gap else [*names, wrong.wrong_label if wrong else ""]
        text = wrong.told if wrong else mistake.text + mistake.allowed
        way["focus"] = wrong.first_wrong if wrong else element_id(mistake.at, "name")
        if more := [one for one in self.mistakes[1:] if not one.is_gap]:
            text += f" There {'is 1 more mistake' if len(more) == 1 else f'are {len(more)} more mistakes'}."
        return {"text": text, "where": ", ".join(filter(None, where)), "is_gap": mistake.is_gap, "way": way}

    def _how_many(self, side: KeyPath, creature: bestiary.BestiaryRow) -> str:
        entry = tables.for_side(creature.entry, side, bool(self.view.get("as_guest")))
        twin = tables.twin(self.draft.table, side, creature.name, entry)
        return as_typed(get(look(self.draft.table, twin), "count", 1)) if twin else ""

    def creatures(self, side: KeyPath) -> tuple[list[tuple[bestiary.BestiaryRow, str, str]], int]:
        """Those shown in the picker, each with a summary and how many the side has; and how many more there are."""
        found = bestiary.search(self.draft, self.shelves, side[-1] == "party", self.view.get("search", ""))
        shown = found[: bestiary.MOST_SHOWN]
        rows = [(one, bestiary.summary(self.draft, one), self._how_many(side, one)) for one in shown]
        return rows, len(found) - len(shown)

    @cached_property
    def foes(self) -> list[tuple[KeyPath, str]]:
        return [
            (at, ": ".join(tables.names_along(self.draft.table, at)[1::2]))
            for at, _, _ in tables.combatants(self.draft.table)
            if at[-2] == "foes"
        ]

    @property
    def suggested_side(self) -> KeyPath | None:
        """The foes for whom others are offered: those asked for, or else an empty side, if that is the only mistake."""
        if not self.mistakes:
            return next((side for side in tables.sides(self.draft.table) if self.is_shown("suggest_at", side)), None)
        gaps = [(*mistake.at, "foes") for mistake in self.mistakes if mistake.is_gap and mistake.is_under("foes")]
        return gaps[0] if gaps and len(self.mistakes) == 1 and not look(self.draft.table, gaps[0]) else None

    @property
    def heroes(self) -> list[str]:
        return [who.name for who in self.side(("party",)) if who.count != "0"]

    def unchanged_heroes(self, side: KeyPath) -> list[tuple[str, str]]:
        offered = [*((name, name) for name in self.heroes), (tables.EVERYONE, "Everyone")]
        return [(name, label) for name, label in offered if look(self.draft.table, [*side, name]) is None]

    def changes_in_words(self, who: CombatantRow) -> str:
        return capitalised(as_typed(who.entry).replace("_", " ")) or "Nothing yet."

    @property
    def party_to_rate(self) -> Table | None:
        """All that the bestiary's ratings depend on, while that shows foes and the party can be played."""
        is_open = (
            self.tab == "build" and (self.view.get("picker") or [""])[-1] == "foes" and not self.view.get("pasting")
        )
        if not (
            is_open and self.heroes and all(mistake.is_under("foes") and mistake.is_gap for mistake in self.mistakes)
        ):
            return None
        return {key: value for key, value in self.draft.table.items() if key in ("system", "rules", "traits", "party")}

    @property
    def at_risk(self) -> list[str]:
        """The heroes and the guests."""
        everyone = tables.whole_entries(self.draft.table)
        names = (name for at, name, entry in everyone if at[-2] == "party" and str(get(entry, "count")) != "0")
        return list(dict.fromkeys(names))

    @property
    def hero_goal(self) -> Table:
        want = self.view.get("want")
        return want if isinstance(want, dict) else FIRST_HERO_GOAL

    @property
    def want(self) -> str | Table | None:
        """The goal on the Balance tab: a label, or a limit on the risk of someone who is still in the party."""
        want: str | Table | None = self.view.get("want")
        return None if isinstance(want, dict) and want["hero"] not in self.at_risk else want

    @property
    def ladder_foe(self) -> KeyPath:
        return next((at for at, _ in self.foes if self.is_shown("ladder", at)), self.foes[0][0])

    @property
    def games(self) -> dict[str, str]:
        return dict(sorted((game.name, game.title) for game in all_games()))

    @property
    def examples(self) -> dict[str, Draft]:
        return {
            name: draft for name, draft in opening.examples().items() if draft.table.keys() & {"foes", "encounters"}
        }

    @property
    def file_name(self) -> str:
        stem = posixpath.basename(self.draft.origin.name).removesuffix(".toml")
        is_example = self.draft.origin.name in opening.examples()
        return stem if stem and not is_example else "-".join(re.findall(r"\w+", self.draft.title.lower()))[:60]

    @property
    def link(self) -> str:
        return links.fragment(self.draft)
