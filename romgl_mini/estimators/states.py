"""One network for each state of a study, by any of the five methods."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

from ..checks import FitError, listed, positive, whole
from ..network import Network, Networks
from ..parallel import run_all
from ..solver.rounds import TOL
from ..studies.study import Study
from .assembly import caution
from .bandwidth import resolve
from .neighbourhood import mb
from .romgl import romgl
from .space import space
from .weighting import Weighting, for_each


class Method(NamedTuple):
    """An estimator, what may set its sparsity, its own option, and the γ of penalty/n_z^γ."""

    fit: Callable[..., Network]
    sparsity: tuple[str, ...]
    option: str
    power: float = 0


METHODS = {
    "romgl": Method(romgl, ("budget", "edges"), "passes"),
    "mb-naive": Method(mb, ("penalty",), "rule", 1),
    "mb-scaled": Method(mb, ("penalty",), "rule", 0.5),
    "space-naive": Method(space, ("penalty",), "passes", 1),
    "space-scaled": Method(space, ("penalty",), "passes", 0.5),
}


def fit_states(
    study: Study,
    method: str = "romgl",
    *,
    budget: Any = None,
    edges: Any = None,
    penalty: Any = None,
    bandwidth: Any = None,
    states: Iterable[Any] | None = None,
    passes: int = 3,
    rule: str = "or",
    tol: float = TOL,
    n_jobs: int = 1,
    progress: bool = True,
) -> Networks:
    """Fit a network for each state, optionally borrowing samples from related states.

    Genes are centred within each state, samples are weighted by the kernel, and genes are then
    scaled by their weighted standard deviation. n_z is the sum of state z's weights.

    Args:
        study: The samples, their states and the lineage.
        method: "romgl", which takes `budget` or `edges`; or "mb-naive", "space-naive" (which
            apply penalty/n_z), "mb-scaled" or "space-scaled" (which apply penalty/√n_z).
        budget: Total edge weight: one value, or a mapping with one for each state.
        edges: The number of edges, met within 1% or one edge: one value, or a mapping.
        penalty: The penalty before it is divided: one value, or a mapping.
        bandwidth: States fewer than this many steps apart share samples: one value, or a
            mapping. None shares none, and infinity pools them. "auto" gives each state the one
            that best predicts its own held-out samples; `summary()` shows the choices.
        states: The states to fit; by default, all that have samples. All still lend theirs.
        passes: As in `fit_space`, for SPACE and ROMGL.
        rule: As in `fit_mb`, for MB.
        tol: The largest violation of an optimality condition to accept.
        n_jobs: The number of processes, or -1 for one on each core.
        progress: Whether to show a progress bar once the work has taken two seconds.

    Returns:
        `Networks`, which maps each state to its `Network`.

    Example:
        >>> study = rm.most_variable(rm.datasets.pbmc(), 100)
        >>> networks = rm.fit_states(study, "romgl", budget=10, bandwidth=3)
        >>> len(networks), round(networks["CD19+ B"].total_weight, 6)
        (10, 10.0)
    """
    data, sparsity = Weighting(study), {"budget": budget, "edges": edges, "penalty": penalty}
    options = {"passes": passes, "rule": rule, "tol": tol}
    plan = make_plan(data, method, sparsity, bandwidth, states, options, n_jobs, progress)
    fits = run_all(partial(plan.fit, data), plan.states, n_jobs, progress, "state")
    networks = Networks(dict(zip(plan.states, fits)), method, plan.settings)
    caution(networks)
    return networks


@dataclass(frozen=True, eq=False)
class Plan:
    """How to fit each state, to all of a study's samples or to some.

    `arguments` are the estimator's for each state, and `settings` are as the user gave them.
    """

    estimator: Callable[..., Network]
    bandwidths: dict[Any, float | None]
    arguments: dict[Any, dict[str, Any]]
    settings: dict[str, Any]

    @property
    def states(self) -> list[Any]:
        return list(self.arguments)

    def fit(self, data: Weighting, state: Any) -> Network:
        """Fit one state's network."""
        weights = data.weights(state, bandwidth := self.bandwidths[state])
        try:
            if not data.is_enough(weights):
                raise FitError("Too few samples are left once some are held out.")
            network = self.estimator(data.samples(weights, state), **self.arguments[state])
        except FitError as error:
            raise FitError(f"State '{state}': {error}") from None
        return replace(network, bandwidth=bandwidth, own_share=data.own_share(state, weights))


def make_plan(
    data: Weighting,
    method: str,
    sparsity: Mapping[str, Any],
    bandwidth: Any,
    states: Iterable[Any] | None,
    options: Mapping[str, Any],
    n_jobs: int = 1,
    progress: bool = False,
) -> Plan:
    """Check the settings for every state, so that a mistake shows before any fit."""
    if method not in METHODS:
        raise ValueError(f"method must be one of {listed(METHODS)}, not {method!r}.")
    chosen, targets = METHODS[method], data.targets(states)
    given = {name: value for name, value in sparsity.items() if value is not None}
    if len(given) != 1 or (name := next(iter(given))) not in chosen.sparsity:
        raise ValueError(
            f"The method '{method}' takes one setting, {' or '.join(chosen.sparsity)}; "
            f"it was given {' and '.join(given) or 'none'}."
        )
    values = for_each(targets, name, given[name], whole if name == "edges" else positive)
    widths = resolve(data, targets, bandwidth, n_jobs, progress)
    options = {chosen.option: options[chosen.option], "tol": options.get("tol", TOL)}
    divisors = {z: float(data.weights(z, widths[z]).sum()) ** chosen.power for z in targets}
    arguments = {z: {name: values[z] / divisors[z], **options} for z in targets}
    settings = {**given, "bandwidth": bandwidth, "states": targets, **options}
    return Plan(chosen.fit, widths, arguments, settings)
