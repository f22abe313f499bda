"""Gene networks that stay comparable across cell states with unequal sample sizes."""

from importlib import import_module
from typing import Any

from . import datasets
from .analysis.compare import (
    compare_edges,
    hubs,
    neighbours,
    similarity,
    similarity_along,
    subnetwork,
)
from .analysis.cross_validation import CrossValidation, cross_validate
from .analysis.known import budget_from_known, score_known
from .analysis.metrics import dispersion, edge_set, jaccard, precision_recall
from .analysis.modules import modules
from .analysis.sharing import shuffled_similarity
from .analysis.stability import Stability, edge_stability
from .checks import DataWarning, FitError
from .estimators.neighbourhood import fit_mb
from .estimators.romgl import fit_romgl
from .estimators.space import fit_space
from .estimators.states import fit_states
from .evidence.differences import differential_edges
from .evidence.edges import supported_edges
from .files.matching import read_study
from .files.tables import read_table
from .network import Network, Networks
from .p1 import GoodnessOfFit, P1Fit, P1Posterior, differential_pairs, fit_p1, sample_p1
from .preparation.adjustment import adjust, remove_batch_means
from .preparation.genes import common_genes, most_variable
from .preparation.scale import rank_gaussian
from .preparation.steps import prepare
from .preparation.timecourse import time_course
from .results.reading import read_results
from .results.report import view
from .results.writing import write_results
from .solver.projection import project_l1_ball, soft_threshold
from .studies.ggm import (
    covariance_from_precision,
    partial_correlations,
    precision_from_covariance,
    sample_ggm,
)
from .studies.simulate import (
    evolve,
    hub_graph,
    precision_matrix,
    random_graph,
    scale_free_graph,
    simulate_study,
)
from .studies.smoothing import effective_sample_sizes, kernel_weights, lineage_distances
from .studies.study import Study
from .version import __version__
from .workflow import analyse

__all__ = [
    "CrossValidation", "DataWarning", "FitError", "GoodnessOfFit", "Network", "Networks", "P1Fit",
    "P1Posterior", "Stability", "Study", "adjust", "analyse", "budget_from_known", "common_genes",
    "compare_edges", "covariance_from_precision", "cross_validate", "datasets",
    "differential_edges", "differential_pairs", "dispersion", "edge_set", "edge_stability",
    "effective_sample_sizes", "evolve", "fit_mb", "fit_p1", "fit_romgl", "fit_space", "fit_states",
    "hub_graph", "hubs", "jaccard", "kernel_weights", "lineage_distances", "modules",
    "most_variable", "neighbours", "partial_correlations", "plot", "precision_from_covariance",
    "precision_matrix", "precision_recall", "prepare", "project_l1_ball", "random_graph",
    "rank_gaussian", "read_results", "read_study", "read_table", "remove_batch_means", "sample_ggm",
    "sample_p1", "scale_free_graph", "score_known", "shuffled_similarity", "similarity",
    "similarity_along", "simulate_study", "soft_threshold", "subnetwork", "supported_edges",
    "time_course", "view", "write_results",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    # `rm.plot` loads matplotlib, which takes longer than all the rest, only when it is used.
    if name == "plot":
        return import_module(".plot", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
