"""What a table keeps track of in YARPS: hits, and who is too badly hurt to go on."""

from collections.abc import Sequence

from yarps_sim.base import limits
from yarps_sim.base.errors import InputError, at
from yarps_sim.base.names import Table
from yarps_sim.combat.mechanics import Mechanics
from yarps_sim.games.api.tracker import Company, Gauge, Mark, Tracked, Tracker
from yarps_sim.games.api.validation import read_switch, read_whole
from yarps_sim.games.yarps.combat.mechanics import ALREADY_BADLY_HURT
from yarps_sim.games.yarps.sheet.combatant import StartingHits, YarpsSheet


class YarpsTracker(Tracker):
    AFTERWARDS = "Make a Health check for each hero who is down, and mark those who fail it as badly hurt."

    def keys(self, mechanics: type[Mechanics]) -> Sequence[str]:
        return [*StartingHits.model_fields, "badly_hurt"]

    def gauges(self, sheet: YarpsSheet, given: Table, mechanics: type[Mechanics]) -> list[Gauge]:
        return [Gauge("hits", "hits_left", "Hits left", counts_losses=True)]

    def marks(self, member: Tracked, company: Company, is_down: bool) -> list[Mark]:
        return [Mark(("badly_hurt",), "Badly hurt")] if is_down else []

    def carried(self, sheet: YarpsSheet, stats: dict[str, int]) -> Table:
        return {"badly_hurt": True} if stats["lost"] else {}

    def read(self, member: Tracked, given: Table, company: Company) -> None:
        most = member.sheet.hits_to_down
        if "hits" in given:
            with at("hits"):
                hits = read_whole(given["hits"], -limits.POOL if "hits_left" in company.assigned else 0, limits.POOL)
                if hits > most:
                    raise InputError(f"{hits} is more than the {most} that put them down.")
            member.stats["hits_left"] = most - hits
        with at("badly_hurt"):
            if read_switch(given.get("badly_hurt", False)):
                if member.stats.get("hits_left"):
                    raise InputError("one who is badly hurt is down.", hint=f"Give hits = {most}.")
                member.stats.update({"hits_left": 0, "lost": 1, ALREADY_BADLY_HURT: 1})
