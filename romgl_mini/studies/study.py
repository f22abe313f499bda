"""A study: expression values, the state of each sample, and how the states are related."""

from collections.abc import Iterable, Mapping
from copy import copy
from functools import cached_property
from typing import Any, Literal

import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse

from ..checks import as_html, counted, listed, names, spread
from .cells import from_anndata
from .counts import Counts
from .groups import basis_of, crossed, less_means, totals
from .labels import DONOR, column_like, matched, unlabelled
from .tables import centred, check_size, checked_table, dense

BY_SAMPLE = "states", "sample_info", "donors", "times", "conditions", "adjusted_for", "strata"


class Study:
    """Samples from several cell states, checked and matched by name.

    Args:
        expression: Samples x genes: a DataFrame, an array, an AnnData object or its `raw`.
        states: The state of each sample. A Series or dict is matched to the samples by name,
            and a list by position. A string names a column of `sample_info`.
        lineage: A networkx graph of the states, which may include states with no samples.
            Distance is the number of steps; directions and edge weights do not count.
        sample_info: Anything else known about the samples, such as their batch, a row each.
            An AnnData object's `obs` by default.
        donors: Whom each sample came from, in any form that `states` takes. By default, a column
            with a name such as "donor" or "patient"; False if the samples are independent.
        layer: Which of an AnnData object's matrices to take: "X", "raw" or a layer's name. By
            default X, unless that has been scaled and there is a `raw`.

    Attributes:
        states: A Series with each sample's state.
        lineage: The graph, or None.
        sample_info: A DataFrame with a row for each sample.
        donors: A Series, or None. Tests and resampling treat a donor as one unit.
        independent: Whether the samples were said to have no donors in common.
        conditions: Each sample's condition, if the states have been split by one; otherwise None.
        times: Each sample's time, if `time_course` made this study; otherwise None.
        adjusted_for: The covariates that `adjust` has removed, a column each.
        strata: A number for each sample. `adjust` has removed the mean of those that share one.
        history: What has been done to the data, in plain sentences.
        files: The SHA-256 hash of each file that was read, by name.
        prepared: Whether the study has been through `prepare` or `as_is`.
        keep_rare: Whether genes that vary in five samples or fewer may have edges.

    Example:
        >>> X = np.random.default_rng(0).normal(size=(9, 4))
        >>> rm.Study(X, ["stem"] * 3 + ["B"] * 6, nx.DiGraph([("stem", "B")]))
        Study: 9 samples x 4 genes in 2 states of 3 to 6 samples, with a lineage
    """

    def __init__(
        self,
        expression: Any,
        states: Any,
        lineage: nx.Graph | None = None,
        *,
        sample_info: pd.DataFrame | None = None,
        donors: Any = None,
        layer: str | None = None,
    ) -> None:
        self.history: tuple[str, ...] = ()
        self.files: dict[str, str] = {}
        self.times: pd.Series | None = None
        self.conditions: pd.Series | None = None
        self.prepared = self.keep_rare = False
        self._is_seen: pd.DataFrame | None = None  # kept once the values no longer show it
        self._counts: Counts | Literal[False] | None = None  # None until they are looked for
        table: Any = [expression]
        if hasattr(expression, "var_names"):
            table, obs, self.history = from_anndata(expression, layer)
            sample_info = obs if sample_info is None else sample_info
        values, samples, genes = checked_table(*table, keep_sparse=True)
        self._hold(values if sparse.issparse(values) else values.copy(), samples, genes)
        self.adjusted_for = pd.DataFrame(index=samples)
        self.strata = pd.Series(0, samples)
        info = self.adjusted_for if sample_info is None else sample_info
        self.sample_info = matched(info, samples, "sample_info")
        self.states = self.labels(states, "state")
        self.independent = donors is False
        donors = column_like(DONOR, self.sample_info) if donors is None else donors
        self.donors = None if donors is None or donors is False else self.labels(donors, "donor")
        self.lineage = lineage
        if lineage is not None:
            if not isinstance(lineage, nx.Graph):
                raise ValueError(f"lineage must be a networkx graph, not {type(lineage).__name__}.")
            if unknown := [state for state in self.states.unique() if state not in lineage]:
                raise ValueError(
                    f"The lineage lacks the states {listed(unknown)}; it has {listed(lineage)}. "
                    "Add them to it, or correct the labels."
                )

    def _hold(self, values: Any, samples: pd.Index, genes: pd.Index) -> None:
        vars(self).pop("expression", None)
        self._sparse = (values, samples, genes) if sparse.issparse(values) else None
        if self._sparse is None:
            self.expression = pd.DataFrame(values, samples, genes, copy=False)

    @cached_property
    def expression(self) -> pd.DataFrame:
        """A DataFrame of floats, samples x genes. Sparse data stays sparse until this is used."""
        values, samples, genes = self.table
        check_size(*values.shape)
        self._sparse = None
        return pd.DataFrame(dense(values), samples, genes, copy=False)

    @property
    def table(self) -> tuple[Any, pd.Index, pd.Index]:
        """The values as they are held, dense or sparse; the samples' names; the genes' names."""
        if self._sparse and "expression" not in vars(self):
            return self._sparse
        return self.expression.to_numpy(), self.expression.index, self.expression.columns

    @property
    def sample_counts(self) -> pd.Series:
        """The number of samples in each state that has any, in the lineage's order."""
        counts = self.states.value_counts().to_dict()
        sorted_states = pd.Categorical(names(self.states.unique())).categories
        order = sorted_states if self.lineage is None else self.lineage
        index = names((state for state in order if state in counts), "state")
        return pd.Series([counts[state] for state in index], index, name="samples")

    @property
    def codes(self) -> np.ndarray:
        """Each sample's state, as a position in `sample_counts`."""
        codes, states = pd.factorize(self.states)
        return self.sample_counts.index.get_indexer(names(states))[codes]

    @property
    def groups(self) -> np.ndarray:
        """Which samples share a mean. They are those of a state or, in a time course, all."""
        return self.codes * (self.times is None)

    @property
    def centres(self) -> np.ndarray:
        """Which samples share a mean once `adjust` has removed those of its strata."""
        return crossed(self.groups, self.strata.to_numpy())

    @property
    def is_adjusted(self) -> bool:
        """Whether `adjust` has removed anything."""
        return bool(self.adjusted_for.shape[1] or self.strata.any())

    def profiled(self, states: Iterable[Any] | None = None) -> list[Any]:
        """Return `states` as a list, checking that each has samples; by default, all that do."""
        known = self.sample_counts.index.tolist()
        if states is None:
            return known
        several = isinstance(states, Iterable) and not isinstance(states, str)
        if not several or (isinstance(states, tuple) and states in known):
            states = [states]
        states = list(states)
        if unknown := [state for state in states if state not in known]:
            raise ValueError(
                f"The study has no samples of the states {listed(unknown)}; it has "
                f"{listed(known, 12)}."
            )
        return list(dict.fromkeys(states))

    def labels(self, labels: Any, name: str) -> pd.Series:
        """Return a label for each sample, given in any of the forms that `states` takes."""
        if isinstance(labels, str):
            if labels not in self.sample_info:
                raise ValueError(
                    f"There is no {name} column '{labels}'; the samples' columns are: "
                    f"{listed(self.sample_info, 20) or 'none'}."
                )
            labels = self.sample_info[labels]
        if not isinstance(labels, pd.Series | Mapping):
            labels = list(labels) if np.iterable(labels) and getattr(labels, "ndim", 1) == 1 else []
            if not labels or any(isinstance(label, list) for label in labels):
                raise ValueError(f"Give one {name} for each sample, as a list or a Series.")
        series = matched(pd.Series(labels, dtype=object), self.table[1], f"{name} labels")
        if (missing := unlabelled(series)).any():
            raise ValueError(
                f"The samples {listed(series.index[missing])} have no {name}. "
                "Label them or drop them."
            )
        return series.rename(name)

    def deviations(self) -> pd.DataFrame:
        """Return the expression less each gene's mean within each state: what networks fit."""
        values, samples, genes = checked_table(self.expression)
        return pd.DataFrame(centred(values, self.groups), samples, genes, copy=False)

    def freedom(self) -> np.ndarray:
        """Return what centring and `adjust` have left of each sample's one degree of freedom."""
        centres = self.centres
        used = 1 / np.bincount(centres)[centres]
        if self.adjusted_for.shape[1]:
            design = less_means(self.adjusted_for.to_numpy(), centres)
            used += (basis_of(design) ** 2).sum(axis=1)
        return (1 - used).round(12).clip(0)

    def seen(self) -> pd.DataFrame:
        """Return in how many of each state's samples (rows) each gene (columns) is seen.

        A gene is not seen where it is zero or, as in scaled data, at a lowest value that several
        samples share. An adjusted study gives the counts from before `adjust` hid its zeros.
        """
        counts = totals(self._where_seen(), self.codes).astype(int)
        return pd.DataFrame(counts, self.sample_counts.index, self.table[2])

    def _where_seen(self) -> Any:
        if self._is_seen is not None:
            return self._is_seen.to_numpy()
        values = self.table[0]
        floor = 0 if sparse.issparse(values) else values.min(axis=0)
        if np.any(floor):
            floor = np.where((values == floor).sum(axis=0) > 1, floor, 0)
        return values != floor

    def remembering_zeros(self) -> "Study":
        """Return the study with `seen` fixed as it is now, whatever becomes of the values."""
        other = copy(self)
        other._is_seen = pd.DataFrame(self._where_seen(), columns=self.table[2])
        return other

    def as_is(self, *, keep_rare: bool | None = None) -> "Study":
        """Return the study, marked to be fitted as it is even if it seems to need `prepare`."""
        other = copy(self)
        other.prepared, other.keep_rare = True, self.keep_rare if keep_rare is None else keep_rare
        return other

    def noting(self, *sentences: str) -> "Study":
        """Return the study with some more sentences in its `history`."""
        other = copy(self)
        other.history += sentences
        return other

    def select(self, *, genes: Iterable[Any] | None = None, samples: Any = None) -> "Study":
        """Return a study of some genes (by name) and samples (by name, or a boolean mask)."""
        values, all_samples, all_genes = self.table
        rows = pd.Series(range(len(all_samples)), all_samples)
        rows = (rows if samples is None else rows.loc[samples]).to_numpy()
        wanted = all_genes if genes is None else names(genes)
        if ((columns := all_genes.get_indexer(wanted)) < 0).any():
            raise ValueError(f"The study has no genes {listed(wanted[columns < 0])}.")
        if sparse.issparse(values):
            values = values if genes is None else values[:, columns]
            values = values if samples is None else values[rows]
        else:
            values = values[rows] if genes is None else values[np.ix_(rows, columns)]
        other = self._with((values, all_samples[rows], all_genes[columns]), rows)
        return other.with_counts(self._counts and self._counts.part(rows, columns))

    def with_expression(self, expression: Any) -> "Study":
        """Return a study of the same samples with other values, such as transformed ones."""
        values, samples, genes = checked_table(expression)
        if not isinstance(expression, pd.DataFrame) and values.shape == self.table[0].shape:
            return self.with_values(values.copy())  # an array keeps the study's names
        rows = matched(pd.Series(range(len(self.states)), self.table[1]), samples, "state labels")
        return self._with((values.copy(), samples, genes), rows.to_numpy())

    def with_values(self, values: Any, genes: pd.Index | None = None) -> "Study":
        """Return a study of the same samples that holds this very array, dense or sparse."""
        _, samples, own = self.table
        return self._with((values, samples, own if genes is None else genes), slice(None))

    def with_counts(self, counts: Counts | Literal[False] | None) -> "Study":
        """Return the study with the counts behind its values, or with False if there are none."""
        other = copy(self)
        other._counts = counts
        return other

    def _with(self, table: tuple[Any, pd.Index, pd.Index], rows: Any) -> "Study":
        other = self.with_counts(None)
        other._hold(*checked_table(*table, keep_sparse=True))
        for name in BY_SAMPLE:
            if (facts := getattr(self, name)) is not None:
                setattr(other, name, facts.iloc[rows].set_axis(table[1]))
        if self._is_seen is not None and table[2].isin(self._is_seen.columns).all():
            other._is_seen = self._is_seen[table[2]].iloc[rows]
        else:
            other._is_seen = None
        return other

    def __repr__(self) -> str:
        (n, p), counts = self.table[0].shape, self.sample_counts
        return (
            f"Study: {n:,} samples x {p:,} genes in {counted(len(counts), 'state')} of "
            f"{spread(counts, 'sample')}, with {'no' if self.lineage is None else 'a'} lineage"
        )

    def _repr_html_(self) -> str:
        return as_html(self, self.sample_counts.to_frame(), max_rows=40)


def require_study(study: Any) -> None:
    """Refuse anything else where a study is needed."""
    if not isinstance(study, Study):
        raise ValueError("study must be a Study: use rm.Study(expression, states, lineage).")
