"""One party's rest before an encounter, by itself."""

from yarps_sim.combat.shape import PARTY, Combat
from yarps_sim.engine.compile.programs import carried_stats, learning, program_for
from yarps_sim.engine.runtime.draws import Seats, encounter_name
from yarps_sim.engine.runtime.frame import Context, frame_for
from yarps_sim.engine.tally import Tally


def after_the_rest(combat: Combat, seed: int) -> dict[str, list[int]]:
    """Each stat that the party carries, by place, as the encounter begins. The combat starts with what they bring."""

    def attempt() -> dict[str, list[int]]:
        program = program_for(combat)
        state = program.first_state(combat, program.simulated)
        if prepare := program.simulated.routines.get("prepare"):
            prepare(frame_for(Context(combat, Tally(), encounter_name(seed, 0, 1), 1), state, Seats(0, range(1)), 0))
        return {name: state[PARTY, name][:, 0].tolist() for _, name in carried_stats(combat.shape)}

    return learning([combat], frozenset(), attempt)
