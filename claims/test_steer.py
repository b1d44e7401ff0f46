"""Adding, removing and moving a wall inside the network."""

from mazeclaims.audit.claiming import Discrimination, Finding, Verdict, claim
from mazeclaims.experiments.steering import Steering


def steered(models, directions):
    for name in models.each():
        steering = Steering(models[name], models.dissection(name))
        for change in ("move", "remove", "add"):
            values = steering.success(change, directions(steering))
            yield f"{name}_{change}", Finding(values, [values["steered"] - values["random"] > 20])


@claim("steer.probe", Verdict.HOLDS, Discrimination.NOT_APPLICABLE, controls=None)
def test_a_probes_direction_gives_the_edited_mazes_path(models):
    return steered(models, lambda steering: steering.probe)


@claim("steer.features", Verdict.HOLDS, Discrimination.NOT_APPLICABLE, controls=None)
def test_an_autoencoders_features_do_too(models):
    return steered(models, lambda steering: steering.features)
