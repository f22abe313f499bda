"""What a study can add to networks before they are written or shown."""

from contextlib import suppress
from copy import copy
from dataclasses import replace

import numpy as np

from ..analysis.metrics import jaccard
from ..analysis.sharing import shuffled_similarity
from ..checks import warn
from ..estimators.states import make_plan
from ..estimators.weighting import Weighting
from ..evidence.edges import with_tests
from ..evidence.observations import Source
from ..network import Networks, Origin
from ..studies.conditions import split_by_condition
from ..studies.study import Study, require_study

FDR = 0.1
MOST_VALUES, MOST_PAIRS = 5_000_000, 20_000_000  # a test of more would take over a few seconds


def origin_of(study: Study) -> Origin:
    """What to remember of a study."""
    require_study(study)
    return Origin(study.history, dict(study.files), study.sample_counts.to_dict(), study.lineage)


def completed(networks: Networks, study: Study) -> Networks:
    """The networks with their origin, its control, and q-values if those are sound and quick."""
    networks = copy(networks)
    if networks.settings.get("within"):
        study = split_by_condition(study, networks.settings["compare"], networks.settings["within"])
    networks.origin = origin_of(study)
    if not any(state in (study.lineage or study.sample_counts.index) for state in networks):
        networks.origin = replace(networks.origin, samples=None, lineage=None)  # a lone network
    if len(networks) > 1 and any(network.own_share < 1 for network in networks.values()):
        with suppress(ValueError):  # not the networks' study; the report says that it has none
            control = shuffled_similarity(networks, study).to_numpy()
            networks.origin = replace(networks.origin, shuffled_similarity=control)
    n, p = study.table[0].shape
    if networks.tested or n * p > MOST_VALUES or len(networks) * p * p / 2 > MOST_PAIRS:
        return networks
    try:
        _require_fitted_to(networks, study)
        return with_tests(networks, Source(study), networks.settings.get("fdr", FDR))
    except ValueError as error:
        warn(f"The edges were not tested. {error}")
        return networks


def _require_fitted_to(networks: Networks, study: Study) -> None:
    """Refit one state: q-values from other data, such as before an adjustment, would mislead."""
    data, (state, first) = Weighting(study), next(iter(networks.items()))
    settings = {"passes": 3, "rule": "or"} | networks.settings
    size = {"budget": first.budget, "penalty": settings.get("penalty")}
    if not any(size.values()):
        raise ValueError("Their settings are unknown; fit them with rm.fit_states or rm.analyse.")
    plan = make_plan(data, networks.method, size, first.bandwidth, [state], settings)
    sizes = [data.weights(z, net.bandwidth).sum() / net.sample_size for z, net in networks.items()]
    refit = plan.fit(data, state)
    if refit.genes != first.genes or not np.allclose(sizes, 1) or jaccard(refit, first) < 0.95:
        raise ValueError("The study that was given is not the one that they were fitted to.")
