"""A whole analysis, with the choices that the command makes where its user makes none."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from .analysis.stability import edge_stability
from .checks import FitError, counted, listed, share, tell, warn, whole
from .estimators.assembly import caution
from .estimators.bandwidth import resolve
from .estimators.states import Plan, make_plan
from .estimators.weighting import Weighting
from .evidence.differences import compared, compared_within
from .evidence.edges import with_tests
from .evidence.observations import Source
from .network import Network, Networks
from .parallel import run_all
from .preparation.readiness import require_ready
from .preparation.samples import without_small_states
from .results.completion import origin_of
from .results.wording import where_compared
from .studies.conditions import as_sides, split_by_condition
from .studies.study import Study

SPARSE = 8  # genes, and samples, that it takes to hold an edge for each gene


def analyse(
    study: Study,
    *,
    edges: Any = None,
    budget: Any = None,
    bandwidth: Any = None,
    states: Iterable[Any] | None = None,
    fdr: float = 0.1,
    compare: Any = None,
    within: str | None = None,
    stability: int | None = None,
    n_jobs: int = 1,
    quiet: bool = False,
) -> Networks:
    """Fit ROMGL to each state, test every edge, and say what the data support.

    This is what `romgl fit` does between `prepare` and `write_results`.

    Args:
        study: A study that is ready to fit.
        edges: As in `fit_states`. With no budget either, one for each gene; fewer only where genes
            or a state's samples are too few for that.
        budget: As in `fit_states`.
        bandwidth: As in `fit_states`, but "auto" by default if there is a lineage.
        states: The states to fit; by default, all that have samples.
        fdr: The false discovery rate of the tests.
        compare: Two states, or lists of states, for `differential_edges`. By default, the two
            that are fitted, if there are just two; False for none.
        within: A column such as the cell type. Each of its groups then gets a network in each
            condition, and the two conditions of `compare` are compared in every group.
        stability: If given, the number of subsamples for `edge_stability`.
        n_jobs: The number of processes, or -1 for one on each core.
        quiet: Whether to print nothing.

    Returns:
        The networks. Their edges have a q_value and a shared_q_value, as in `supported_edges`, and
        perhaps a stability. Their `supported`, `shared` and `differences` hold the tests' tables.

    Example:
        >>> study = rm.simulate_study({"B": rm.random_graph(30, 20, seed=0)}, {"B": 400}, seed=0)
        >>> networks = rm.analyse(study, edges=20, quiet=True)
        >>> list(networks.to_frame())
        ['state', 'gene1', 'gene2', 'partial_correlation', 'q_value', 'shared_q_value']
    """
    fdr, stability = share("fdr", fdr), stability and whole("stability", stability, 2)
    require_ready(study)
    if within is not None:
        compare = as_sides(compare)
        study = without_small_states(split_by_condition(study.as_is(), compare, within))
    elif compare:
        as_sides(compare)
        compare = [study.profiled(side) for side in compare]
    source = Source(study)
    differences = None
    if within is not None:
        differences = compared_within(source, compare, within, fdr)
    elif compare:
        differences = compared(source, compare, fdr)
    if bandwidth is None and study.lineage is not None:
        bandwidth = "auto"
    fits, settings = _fit(source.weighting, edges, budget, bandwidth, states, n_jobs)
    networks = Networks(fits, "romgl", settings)
    caution(networks)

    networks = with_tests(networks, source, fdr, n_jobs)
    if stability:
        widths = {state: network.bandwidth for state, network in fits.items()}
        same: dict[str, Any] = {"bandwidth": widths, "states": list(fits), "n_jobs": n_jobs}
        size: dict[str, Any] = {name: settings.get(name) for name in ("edges", "budget")}
        try:
            refits = edge_stability(study, subsamples=stability, **size, **same)
            networks = networks.with_evidence(refits.to_frame(networks), "stability")
        except ValueError as error:
            warn(f"Stability was not measured. {error}")
    counts = study.sample_counts
    if compare is None and len(fits) == 2 and all(counts.get(z, 0) > 3 for z in fits):
        compare = [[state] for state in fits]
        differences = compared(source, compare, fdr)

    networks.settings |= {"compare": compare or None, "stability": stability}
    networks.settings |= {"within": within} if within else {}
    networks.origin = origin_of(study)
    networks.differences = differences
    if not quiet:
        tell(verdicts(networks))
    return networks


def verdicts(networks: Networks) -> Iterator[str]:
    """A sentence for each state on what the data support, and one on any comparison."""
    yield f"At a false discovery rate of {networks.settings['fdr']:g}:"
    for state, network in networks.items():
        yield f"{state}: {_verdict(network, networks.settings['fdr'])}."
    if networks.differences is not None:
        first, second = map(listed, networks.settings["compare"])
        found = (
            counted(len(networks.differences), "pair") if len(networks.differences) else "no pair"
        )
        between = f"Between {first} and {second}{where_compared(networks)}"
        yield f"{between}, the data show a difference in {found}."


def _verdict(network: Network, fdr: float) -> str:
    """What a state's own samples support, and then what they do with its relatives'."""
    own, shared = (network.passes(fdr, claim).sum() for claim in (False, True))
    fitted = counted(network.n_edges, "edge")
    said = f"its own samples support {f'{own:,}' if own else 'none'} of its {fitted}"
    if network.own_share == 1:
        return said
    if np.isnan(network.evidence["q_value"]).all():
        said = f"too few samples of its own to test its {fitted}"
    sharing = "pooled" if network.bandwidth == np.inf else f"bandwidth {network.bandwidth:g}"
    return (
        f"{said}; together with its relatives', {f'{shared:,}' if shared else 'none'} "
        f"({sharing}; {network.own_share:.0%} of the weight is its own)"
    )


def _fit(
    data: Weighting, edges: Any, budget: Any, bandwidth: Any, states: Any, n_jobs: int
) -> tuple[dict[Any, Network], dict[str, Any]]:
    """Each state's network, and the settings that gave them."""
    targets, unasked = data.targets(states), edges is None and budget is None
    widths = resolve(data, targets, bandwidth, n_jobs)
    if unasked:
        p, sizes = data.n_varying, {z: data.weights(z, h).sum() for z, h in widths.items()}
        edges = {z: max(1, int(p * min(SPARSE, p - 1, n - 1) / SPARSE)) for z, n in sizes.items()}
    plan = make_plan(
        data, "romgl", {"edges": edges, "budget": budget}, widths, targets, {"passes": 3}
    )
    results = run_all(partial(_fit_state, plan, data, unasked), targets, n_jobs, True, "state")
    settings = plan.settings | {"bandwidth": bandwidth}
    if unasked:
        counts = [count for _, count in results]
        settings["edges"] = counts[0] if len(set(counts)) == 1 else dict(zip(targets, counts))
    return {state: network for state, (network, _) in zip(targets, results)}, settings


def _fit_state(plan: Plan, data: Weighting, may_halve: bool, state: Any) -> tuple[Network, Any]:
    """A network and its number of edges, which if we chose it is halved until the fit succeeds."""
    arguments = plan.arguments[state]
    try:
        return plan.fit(data, state), arguments.get("edges")
    except FitError:
        if not may_halve or arguments["edges"] < 2:
            raise
        fewer = {state: arguments | {"edges": arguments["edges"] // 2}}
        return _fit_state(replace(plan, arguments=fewer), data, may_halve, state)
