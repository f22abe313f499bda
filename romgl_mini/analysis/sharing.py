"""How alike smoothed networks would be if they shared nothing but samples."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from ..checks import FitError, Seed
from ..estimators.resampling import places
from ..estimators.romgl import romgl
from ..estimators.weighting import Weighting
from ..network import Network, as_several
from ..solver.rounds import TOL
from ..studies.samples import standardise
from ..studies.study import Study, require_study
from ..studies.tables import members
from .metrics import edge_set, overlap

# Past these, a random part of the samples or the genes stands for the whole.
SAMPLES, GENES, EDGES_EACH, EDGES_IN_ALL = 2000, 800, 1000, 10_000


def shuffled_similarity(
    networks: Mapping[Any, Network], study: Study, *, seed: Seed = 0
) -> pd.DataFrame:
    """Return the `similarity` that shared samples alone would give.

    Each gene is shuffled within each state, which leaves no true edge. ROMGL is then fitted, in one
    pass, with each state's own weights and number of edges. States that borrow the same
    samples still pick the same false edges. A large study is represented by some of its samples,
    and a large fit by some of its genes, with the same share of pairs as edges.

    Returns:
        A row and a column for each state, as from `similarity`; NaN where a refit failed.

    Example:
        >>> study = rm.most_variable(rm.datasets.pbmc(), 40)
        >>> pooled = rm.fit_states(study, edges=30, bandwidth=np.inf)
        >>> bool(rm.shuffled_similarity(pooled, study).loc["CD19+ B", "Dendritic"] > 0.5)
        True
    """
    require_study(study)
    networks, rng = as_several(networks), np.random.default_rng(seed)
    genes, counts = next(iter(networks.values())).genes, networks.edge_counts.clip(1)
    density = min(1, (GENES / len(genes)) ** 2, EDGES_EACH / counts.max())
    density = min(density, EDGES_IN_ALL / counts.sum())
    genes = [genes[u] for u in rng.permutation(len(genes))[: int(len(genes) * density**0.5)]]
    sizes, codes = np.bincount(study.codes), study.codes
    most = max(SAMPLES // len(sizes), 2) if sizes.sum() > SAMPLES else SAMPLES
    part = Weighting(study.select(genes=genes, samples=places(codes, rng) < most).as_is())
    # The root keeps each state's share of the noise in a weighted correlation as it was.
    stands_for = np.sqrt(np.maximum(sizes / most, 1))[part.codes]
    noise, index = np.empty_like(part.deviations), part.study.table[2]
    for rows in members(part.groups):
        noise[rows] = rng.permuted(part.deviations[rows], axis=0)

    sets: dict[Any, set] = {}
    for state, network in networks.items():
        weights, sets[state] = part.weights(state, network.bandwidth) * stands_for, set()
        used, aside = weights > 0, index.isin(network.genes_set_aside)
        if (edges := round(network.n_edges * density)) and used.any():
            with suppress(FitError):
                samples = standardise(noise[used], index, weights[used], aside)
                sets[state] = edge_set(romgl(samples, edges=edges, passes=1, tol=TOL))
    table = [[overlap(a, b) if a and b else np.nan for b in sets.values()] for a in sets.values()]
    return pd.DataFrame(table, index=list(networks), columns=list(networks))
