import pickle

import pytest

from yarps_sim.base.errors import InputError, at
from yarps_sim.base.names import unknown


def test_an_error_keeps_its_parts_apart_even_from_another_process():
    with pytest.raises(InputError) as raised, at("foes", "Orc"):
        raise unknown("weapon", "ax", ["axe", "bow"], "weapon", syntax="Add it under [rules].")
    error = pickle.loads(pickle.dumps(raised.value))
    assert error.path == ("foes", "Orc", "weapon")
    assert (error.cause, error.hint, error.allowed) == ("unknown weapon 'ax'.", "Did you mean 'axe'?", ["axe", "bow"])
    assert str(error) == (
        "foes.Orc.weapon: unknown weapon 'ax'. Did you mean 'axe'? Allowed: axe, bow. Add it under [rules]."
    )
