"""A fitted network, and a collection of them with one for each state."""

from collections.abc import Collection, Hashable, Iterator, Mapping
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse

from .checks import as_html, counted, listed, names, share, spread


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """One gene network, as `fit_mb`, `fit_space` and `fit_romgl` return it.

    Attributes:
        method: "MB", "SPACE" or "ROMGL".
        genes: The gene names, in the order of the input's columns.
        partial_correlations: ρ, a sparse and symmetric genes x genes matrix, zero off the edges.
        coefficients: β, a sparse genes x genes matrix. Row u regresses standardised gene u.
        sigma: Each gene's σ, the inverse of its residual variance. For SPACE and ROMGL it is
            the σ that the last pass used.
        penalty: The ℓ1 penalty; for ROMGL, the one that its budget implies.
        budget: ROMGL's budget, and otherwise None.
        violation: The certificate: the largest violation of any optimality condition.
        sample_size: The number of samples, or the effective number after smoothing.
        constant_genes: Genes with no edges because they do not vary.
        duplicate_genes: Genes with no edges because they are exact copies of one another.
        rare_genes: Genes with no edges because they vary in five samples or fewer, or are off in
            the state's own samples.
        bandwidth: The kernel's bandwidth: None for no smoothing, and infinity for pooling.
        own_share: The share of the weight that was on the state's own samples.
        evidence: More about each of `edges`, in that order, such as "q_value", which speaks for
            the state itself, "shared_q_value", for it and its relatives together, and "stability".
    """

    method: str
    genes: list[Any]
    partial_correlations: sparse.csr_array
    coefficients: sparse.csr_array
    sigma: np.ndarray
    penalty: float
    budget: float | None
    violation: float
    sample_size: float
    constant_genes: list[Any]
    duplicate_genes: list[Any]
    rare_genes: list[Any]
    bandwidth: float | None = None
    own_share: float = 1.0
    evidence: Mapping[str, np.ndarray] = field(default_factory=dict)

    @property
    def n_edges(self) -> int:
        """The number of edges."""
        return self.partial_correlations.nnz // 2

    @property
    def edges(self) -> list[tuple[Any, Any]]:
        """The edges, as pairs of gene names."""
        return [(self.genes[u], self.genes[v]) for u, v in zip(*self._upper.coords)]

    @property
    def genes_set_aside(self) -> list[Any]:
        """The genes that were given no edges, for whichever reason."""
        return self.constant_genes + self.duplicate_genes + self.rare_genes

    @property
    def total_weight(self) -> float:
        """The sum of absolute partial correlations over the edges, which a budget limits."""
        return float(np.abs(self._upper.data).sum())

    @cached_property
    def _upper(self) -> sparse.coo_array:
        return sparse.triu(self.partial_correlations.sorted_indices())

    @property
    def degrees(self) -> pd.Series:
        """The number of edges at each gene."""
        counts = np.diff(self.partial_correlations.indptr).astype(int)
        return pd.Series(counts, index=self.genes, name="degree")

    def to_frame(self) -> pd.DataFrame:
        """Return the edges as a table.

        Returns:
            A row for each edge, the strongest first: gene1, gene2, partial_correlation, and a
            column for each piece of `evidence`, such as q_value and stability.
        """
        (u, v), rho, genes = self._upper.coords, self._upper.data, names(self.genes)
        edges = pd.DataFrame({"gene1": genes[u], "gene2": genes[v], "partial_correlation": rho})
        edges = edges.assign(**self.evidence)
        return edges.iloc[np.argsort(-np.abs(rho), kind="stable")].reset_index(drop=True)

    def to_networkx(self) -> nx.Graph:
        """Return a graph of all genes. An edge has `partial_correlation` and its size, `weight`."""
        graph = nx.empty_graph(self.genes)
        for (u, v), rho in zip(self.edges, self._upper.data.tolist()):
            graph.add_edge(u, v, partial_correlation=rho, weight=abs(rho))
        for name, values in self.evidence.items():
            nx.set_edge_attributes(graph, dict(zip(self.edges, values.tolist())), name)
        return graph

    def with_evidence(self, table: pd.DataFrame, column: str) -> "Network":
        """Return the network with one more piece of `evidence`, from a table of gene1 and gene2."""
        known = dict(zip(map(frozenset, zip(table["gene1"], table["gene2"])), table[column]))
        values = np.array([known.get(frozenset(edge), np.nan) for edge in self.edges], float)
        return replace(self, evidence={**self.evidence, column: values})

    def passes(self, fdr: float, shared: bool = False) -> np.ndarray:
        """Which of `edges` have a q_value, or a shared_q_value, of at most `fdr`."""
        return self.evidence["shared_q_value" if shared else "q_value"] <= fdr

    def _only(self, kept: np.ndarray) -> "Network":
        (u, v), shape = self._upper.coords, self._upper.shape
        mask = sparse.csr_array((np.ones(kept.sum()), (u[kept], v[kept])), shape)
        return replace(
            self,
            partial_correlations=self.partial_correlations * (mask + mask.T),
            coefficients=self.coefficients * (mask + mask.T),
            evidence={name: values[kept] for name, values in self.evidence.items()},
        )

    def __repr__(self) -> str:
        setting = f"penalty {self.penalty:.3g}"
        if self.budget is not None:
            setting = f"budget {self.budget:.3g}, implied {setting}"
        return (
            f"{self.method} network: {len(self.genes):,} genes, {counted(self.n_edges, 'edge')} "
            f"({setting}, sample size {self.sample_size:,.5g})"
        )

    def _repr_html_(self) -> str:
        return as_html(self, self.to_frame().head(5), index=False)


@dataclass(frozen=True, eq=False)
class Origin:
    """What a results folder remembers of the study, so that its report can be made again."""

    history: tuple[str, ...] = ()
    files: Mapping[str, str] = field(default_factory=dict)
    samples: Mapping[Any, int] | None = None
    lineage: nx.Graph | None = None
    shuffled_similarity: np.ndarray | None = None


class Networks(Mapping[Any, Network]):
    """A read-only mapping from each state to its `Network`, as `fit_states` returns it.

    Attributes:
        method: The method's name, such as "romgl".
        settings: The choices behind the fit, which `write_results` records.
        supported: From `analyse`, the table of `supported_edges`, fitted or not: the pairs that
            each state's own samples support. Otherwise None.
        shared: The same for the pairs that pass by `shared_q_value`, if any state borrows samples.
        differences: From `analyse`, the table of `differential_edges`, if states were compared.
        origin: From `analyse` or `read_results`, the study's `history`, its `files` with their
            hashes, each state's number of `samples`, and the `lineage`.
    """

    def __init__(
        self, networks: Mapping[Any, Network], method: str, settings: Mapping[str, Any] = {}
    ) -> None:
        self._networks, self.method, self.settings = dict(networks), method, dict(settings)
        self.supported: pd.DataFrame | None = None
        self.shared: pd.DataFrame | None = None
        self.differences: pd.DataFrame | None = None
        self.origin = Origin()

    def __getitem__(self, state: Hashable) -> Network:
        return self._networks[state]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._networks)

    def __len__(self) -> int:
        return len(self._networks)

    @property
    def edge_counts(self) -> pd.Series:
        """The number of edges in each state."""
        counts = [network.n_edges for network in self.values()]
        return pd.Series(counts, index=names(self, "state"), name="edges")

    @property
    def tested(self) -> bool:
        """Whether every edge has its q-values, and the settings an `fdr` to judge them by."""
        both = {"q_value", "shared_q_value"}
        return "fdr" in self.settings and all(both <= set(net.evidence) for net in self.values())

    @property
    def only_shared(self) -> bool:
        """Whether the edges were tested, but no state's on its own samples, as in a time course."""
        if not self.tested or not self.edge_counts.any():
            return False
        return all(np.isnan(network.evidence["q_value"]).all() for network in self.values())

    def only_supported(self, fdr: float | None = None, *, shared: bool = False) -> "Networks":
        """Return the networks with only the edges that each state's own samples support.

        Those have a q_value of at most `fdr`, which by default is the rate in `settings`. With
        `shared`, it is the shared_q_value that counts. Nothing is refitted.
        """
        if not self.tested:
            raise ValueError("These edges have not been tested. Fit them with rm.analyse.")
        if self.only_shared and not shared:
            raise ValueError(
                "No state has been tested on its own samples: each has too few, or these are the "
                "results of version 0.2. For the edges of a state and its relatives together, use "
                "only_supported(shared=True)."
            )
        fdr = self.settings["fdr"] if fdr is None else share("fdr", fdr)
        return self._with({z: net._only(net.passes(fdr, shared)) for z, net in self.items()})

    def trusted(self) -> "Networks":
        """Return the networks with the edges of the best claim that was tested, or with all."""
        return self.only_supported(shared=self.only_shared) if self.tested else self

    def with_evidence(self, table: pd.DataFrame, column: str) -> "Networks":
        """Return the networks with one more piece of evidence, from state, gene1 and gene2."""
        rows = {state: table[table["state"].isin([state])] for state in self}
        return self._with({z: net.with_evidence(rows[z], column) for z, net in self.items()})

    def _with(self, networks: Mapping[Any, Network]) -> "Networks":
        other = copy(self)
        other._networks, other.settings = dict(networks), dict(self.settings)
        return other

    def summary(self) -> pd.DataFrame:
        """Return a row for each state: its size, its setting and its certificate.

        Returns:
            The columns sample_size, edges, total_weight, penalty, the counts of constant_genes
            and duplicate_genes, violation, the count of rare_genes, bandwidth and own_share; see
            `Network`. If the edges have been tested, supported_edges counts those that the state's
            own samples support, and shared_edges those that pass with its relatives' samples too.
        """
        rows = [
            {
                "sample_size": network.sample_size,
                "edges": network.n_edges,
                "total_weight": network.total_weight,
                "penalty": network.penalty,
                "constant_genes": len(network.constant_genes),
                "duplicate_genes": len(network.duplicate_genes),
                "violation": network.violation,
                "rare_genes": len(network.rare_genes),
                "bandwidth": network.bandwidth or np.nan,
                "own_share": network.own_share,
            }
            for network in self.values()
        ]
        table = pd.DataFrame(rows, index=self.edge_counts.index)
        if self.tested:
            for column, shared in ("supported_edges", False), ("shared_edges", True):
                passes = [net.passes(self.settings["fdr"], shared) for net in self.values()]
                table[column] = list(map(np.count_nonzero, passes))
        return table

    def to_frame(self) -> pd.DataFrame:
        """Return every state's edges as one table.

        Returns:
            A row for each edge, each state's strongest first: state, gene1, gene2,
            partial_correlation, and any evidence, such as q_value and stability.
        """
        return by_state({state: network.to_frame() for state, network in self.items()})

    def __repr__(self) -> str:
        many = counted(len(self), f"{self.method} network")
        return f"{many} of {spread(self.edge_counts, 'edge')}"

    def _repr_html_(self) -> str:
        return as_html(self, self.summary().drop(columns="violation"))


def by_state(frames: Mapping[Any, pd.DataFrame]) -> pd.DataFrame:
    """Stack each state's table, with the state as a first column."""
    table = pd.concat(frames.values(), ignore_index=True)
    table.insert(0, "state", names(frames).repeat(list(map(len, frames.values()))))
    return table


def as_several(networks: Any) -> Networks:
    """Networks by state, where a lone network serves as the only one."""
    if isinstance(networks, Network):
        networks = {"network": networks}
    fits = list(networks.values()) if isinstance(networks, Mapping) else []
    if not fits or not all(isinstance(network, Network) for network in fits):
        raise ValueError(
            "This takes the result of rm.fit_states, or a dict of one or more networks by name."
        )
    return (
        networks if isinstance(networks, Networks) else Networks(networks, fits[0].method.lower())
    )


def for_states(networks: Any, states: Collection[Any]) -> Networks:
    """Networks by state, where a lone network is that of the only one of `states`."""
    if isinstance(networks, Network):
        if len(states) != 1:
            raise ValueError("Say which state this network is of, as in {'B': network}.")
        networks = dict.fromkeys(states, networks)
    return as_several(networks)


def as_one(network: Any, or_graph: bool = False) -> Any:
    """One network, where a collection of one serves as its member."""
    if isinstance(network, Mapping) and len(network) > 1:
        raise ValueError(
            f"This takes one network, and was given those of {listed(network)}. Pick a state, as "
            f"in networks[{next(iter(network))!r}]."
        )
    network = next(iter(network.values()), None) if isinstance(network, Mapping) else network
    if not isinstance(network, Network) and not (or_graph and isinstance(network, nx.Graph)):
        wanted = "a fitted network" + " or a networkx graph" * or_graph
        raise ValueError(f"This takes {wanted}, not a {type(network).__name__}.")
    return network
