"""Make the values that the tests of dp's accountants compare against.

    pip install dp-accounting==0.7.0
    python benchmarks/peers/dp_reference.py > dp/testdata/dp_accounting.csv

Give it an environment of its own: its pins conflict with requirements.txt's.

Each row is a Poisson-subsampled Gaussian, in some rows composed with a pure
release, and three values of ε from Google's dp_accounting 0.7.0: the lower and
upper bounds of its PLD accountant, and that of its RDP accountant.
"""

import csv
import functools
import itertools
import math
import sys
from collections.abc import Iterator
from typing import Any

import dp_accounting
from dp_accounting.pld import privacy_loss_distribution as pld

NOISES = [0.3, 0.7, 1.5, 5, 100]
RATES = [1e-5, 1e-3, 0.04, 0.5, 1]
STEPS = [1, 20, 2000, 100_000]
DELTAS = [1e-2, 1e-5, 1e-9]

# Noise, rate, steps and the ε of the pure release, or 0 for none.
Setting = tuple[float, float, int, float]
EXTRAS: list[Setting] = [
    (0.1, 0.02, 1, 0),
    (0.1, 1, 1, 0),
    (1, 0.999, 10, 0),
    (2, 1e-4, 1_000_000, 0),
    (10_000, 0.5, 10_000, 0),
    (1, 0.01, 1000, 0.5),
    (1.5, 0.04, 2249, 4),
    (4, 1, 1, 1),
    (10, 0.1, 100, 0.125),
]

# Grids for the upper bound, by noise and rate, where interval's leaves it more
# than 1% loose. Most are coarser: dp_accounting's round-off adds mass on a very
# fine grid, and many steps multiply it.
UPPER_INTERVALS = {
    (0.7, 1e-5): 2**-18,
    (2, 1e-4): 2**-17,
    (5, 1e-5): 2**-23,
    (5, 1e-3): 2**-17,
    (100, 1e-5): 2**-26,
    (100, 1e-3): 2**-20,
}

# Near 700, dp_accounting's exp(-ε) underflows.
MAX_EPSILON = 500


def interval(noise: float, rate: float) -> float:
    """Return a grid that is fine beside one step's loss, yet affordable.

    The default of 1e-4 is too coarse to be a reference at low rates. A power of
    two puts the pure releases exactly on the grid.
    """
    spread = min(1 / noise, rate * math.sqrt(math.expm1(noise**-2)))
    reach = math.log1p(rate * math.expm1(10 / noise + 0.5 / noise**2))
    wanted = max(min(spread / 16, reach / 4000), reach / 100_000)
    return math.ldexp(1, math.floor(math.log2(wanted)))


@functools.lru_cache(maxsize=2)
def one_step(noise: float, rate: float, grid: float, pessimistic: bool) -> Any:
    return pld.from_gaussian_mechanism(
        noise,
        sampling_prob=rate,
        value_discretization_interval=grid,
        pessimistic_estimate=pessimistic,
        use_connect_dots=pessimistic,
    )


def distribution(setting: Setting, pessimistic: bool) -> Any:
    noise, rate, steps, pure = setting
    grid = interval(noise, rate)
    if pessimistic:
        grid = UPPER_INTERVALS.get((noise, rate), grid)
    losses = one_step(noise, rate, grid, pessimistic)
    if steps > 1:
        losses = losses.self_compose(steps)
    if pure:
        release = pld.PrivacyLossDistribution.create_from_rounded_probability(
            {
                round(pure / grid): 1 / (1 + math.exp(-pure)),
                round(-pure / grid): 1 / (1 + math.exp(pure)),
            },
            infinity_mass=0,
            value_discretization_interval=grid,
            pessimistic_estimate=pessimistic,
        )
        losses = losses.compose(release)
    return losses


def rows(setting: Setting) -> Iterator[list[float | str]]:
    noise, rate, steps, pure = setting
    step = dp_accounting.PoissonSampledDpEvent(
        rate, dp_accounting.GaussianDpEvent(noise)
    )
    rdp = dp_accounting.rdp.RdpAccountant().compose(step, steps)
    if rdp.get_epsilon(min(DELTAS)) > MAX_EPSILON:
        return
    bounds = [distribution(setting, pessimistic) for pessimistic in (False, True)]
    for delta in DELTAS:
        epsilons = [bound.get_epsilon_for_delta(delta) for bound in bounds]
        # Its RDP accountant has no event for an arbitrary pure release.
        epsilons.append(math.nan if pure else rdp.get_epsilon(delta))
        yield [*setting, delta, *(f"{epsilon:.10g}" for epsilon in epsilons)]


def main() -> None:
    print("noise,rate,steps,pure,delta,optimistic,pessimistic,rdp")
    out = csv.writer(sys.stdout, lineterminator="\n")
    for setting in [*itertools.product(NOISES, RATES, STEPS, [0]), *EXTRAS]:
        out.writerows(rows(setting))


if __name__ == "__main__":
    main()
