"""The report's sentences: what the data support, and the methods with their actual settings."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..analysis.metrics import edge_set
from ..checks import counted, listed, spread
from ..network import Networks
from ..version import __version__

ESTIMATORS = {
    "romgl": "ROMGL, which minimises a joint regression loss under a budget on the total of the "
    "absolute partial correlations",
    "mb": "neighbourhood selection (a lasso regression for each gene)",
    "space": "SPACE (a joint lasso regression of all the genes)",
}


def findings(networks: Networks) -> Iterator[str]:
    """The answer, then what qualifies it."""
    fitted = counted(networks.edge_counts.sum(), "fitted edge")
    if not networks.tested:
        yield f"The {fitted} have not been tested."
        yield (
            "A fit returns as many edges as its settings allow, even from noise. To learn which "
            "the data support, use romgl fit or rm.analyse."
        )
    else:
        yield from _support(networks, fitted)
    if networks.differences is not None:
        first, second = sides(networks)
        found = counted(n, "pair") if (n := len(networks.differences)) else "no pair"
        between = f"Between {first} and {second}{where_compared(networks)}"
        yield f"{between}, the data show a difference in {found} of genes."


def _support(networks: Networks, fitted: str) -> Iterator[str]:
    sure = networks.trusted()
    counts = sure.edge_counts
    total, rate = counts.sum(), f"a false discovery rate of {networks.settings['fdr']:g}"
    yield f"The data support {f'{total:,}' if total else 'none'} of the {fitted}."
    if "tested_by" in networks.settings:
        yield earlier_tests(networks.settings)
    elif networks.only_shared:
        yield (
            "No state has enough samples to be tested alone, so this is a claim about each state "
            "and its relatives together."
        )
    if not total:
        yield (
            f"No edge passes at {rate}, so no single edge can be told from chance. More "
            "samples, or fewer genes, would give the test more power."
        )
    else:
        pairs = set().union(*map(edge_set, sure.values()))
        each = f": {spread(counts, 'edge')} in a state, and {counted(len(pairs), 'pair')}"
        each = f"{each} of genes in all" * (len(counts) > 1)
        yield f"That is at {rate}{each}. The other edges may be chance, or indirect."
        if none := list(counts.index[counts == 0]):
            yield f"No edge is supported in {listed(none, 4)}."
    if not networks.only_shared and any(network.own_share < 1 for network in networks.values()):
        shared = networks.summary()["shared_edges"].sum()
        yield (
            "Each state is judged on its own samples. With those that it borrows, "
            f"{f'{shared:,}' if shared else 'none'} pass, as edges of the state and its relatives "
            "together."
        )


def earlier_tests(settings: dict[str, Any]) -> str:
    """What to know of q-values that were read from a folder of format 2."""
    return (
        f"The tests were those of version {settings['tested_by']}, which counted borrowed samples "
        "as a state's own, and called too many pairs on counts, strong links and repeats. Repeat "
        "the analysis for today's tests."
    )


def sides(networks: Networks) -> list[str]:
    """The names of the two sides that were compared."""
    compared = networks.settings.get("compare") or [["the first"], ["the second"]]
    return [" + ".join(map(str, side)) for side in compared]


def where_compared(networks: Networks) -> str:
    """The words to add if the sides were compared within the groups of a column."""
    within = networks.settings.get("within")
    return f", within each group in '{within}'" if within else ""


def methods(networks: Networks) -> Iterator[str]:
    """A paragraph for a paper, a sentence at a time."""
    settings, fits = networks.settings, list(networks.values())
    estimator = ESTIMATORS.get(networks.method.split("-")[0], networks.method)
    samples = networks.origin.samples
    data = f" of a study of {counted(sum(samples.values()), 'sample')}" if samples else ""
    yield (
        f"Partial correlation networks of {counted(len(fits[0].genes), 'gene')} were estimated "
        f"for {counted(len(fits), 'state')}{data} with {estimator}, in romgl-mini {__version__}."
    )
    budgets = [network.budget for network in fits if network.budget is not None]
    setting = f"budget of {_range(budgets)}" if budgets else None
    setting = setting or f"penalty of {_range([network.penalty for network in fits])}"
    yield f"A {setting} gave {spread(networks.edge_counts, 'edge')} in a state."
    if widths := [network.bandwidth for network in fits if network.bandwidth]:
        finite, pooled = [h for h in widths if h < np.inf], widths.count(np.inf)
        uses = [f"a bandwidth of {_range(finite)}"] if finite else []
        uses += [f"all samples pooled for {counted(pooled, 'state')}"] if pooled else []
        auto = isinstance(asked := settings.get("bandwidth"), str) and asked == "auto"
        yield (
            "Genes were centred, and samples were weighted by an Epanechnikov kernel of their "
            f"distance from the state, with {' and '.join(uses)}"
            f"{', chosen for each state by cross-validation on its own samples' * auto}."
        )
    if aside := [len(network.genes_set_aside) for network in fits if network.genes_set_aside]:
        yield (
            f"Up to {counted(max(aside), 'gene')} in a state got no edges because they were "
            "constant, duplicated or seldom expressed."
        )
    if "tested_by" in settings:
        yield earlier_tests(settings)
    elif networks.tested:
        yield (
            "Every pair of genes was screened by the bias-corrected correlation of its lasso "
            "residuals (after Liu, 2013), and confirmed by its partial correlation given both "
            "genes' neighbours, allowing for dependent samples and for any counting noise. A "
            "fitted edge was called supported if its Benjamini–Hochberg q-value over all pairs was "
            f"at most {settings['fdr']:g}."
        )
        if networks.only_shared:
            yield "Each state was tested on the weighted samples of itself and its relatives."
        elif widths:
            yield (
                "Each state was tested on its own samples, with more weight on the pairs that "
                "passed in its relatives (Genovese, Roeder and Wasserman, 2006)."
            )
    if any("stability" in network.evidence for network in fits):
        refits = settings.get("stability") or "the"
        yield f"An edge's stability is the share of {refits} subsamples in which it recurred."
    if networks.differences is not None:
        how = "comparing Fisher's transform of each pair's partial correlation"
        yield (
            f"Differences between {' and '.join(sides(networks))} were tested on their own samples "
            f"by {'permuting the labels' if 'tested_by' in settings else how}, at the same false "
            f"discovery rate{where_compared(networks)}."
        )
    yield (
        f"Modules are Louvain communities of the {'supported' if networks.tested else 'fitted'} "
        "edges, of three genes or more, matched across states by the overlap of their genes."
    )


def _range(values: list[float]) -> str:
    return " to ".join(dict.fromkeys(f"{value:.3g}" for value in (min(values), max(values))))
