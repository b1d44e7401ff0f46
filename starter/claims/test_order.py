"""The order of the list.

100 forks of test mazes, each with its entries in reverse order.
"""

from experiment import backwards
from mazeclaims.audit.claiming import Discrimination, Finding, Verdict, claim


@claim(
    "order.backwards", Verdict.HOLDS, Discrimination.NON_DISCRIMINATING, models=["prim"], ours=True
)
def test_order_does_not_matter(models):
    """The choice at a fork survives a reversed list."""
    accuracy = backwards(models["prim"]).accuracy()
    return Finding({"accuracy": accuracy}, direction=[accuracy > 75])
