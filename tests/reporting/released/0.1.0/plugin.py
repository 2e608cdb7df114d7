import numpy as np

import yarps_sim as ys


@ys.house_rule("eldritch", "armour")
def grazes(armour, threat):
    return np.minimum(armour, threat - 1)
