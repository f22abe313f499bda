"""The study's design: which columns group the samples, and allowing for those groups.

A column is judged by what it does. With every gene scaled to one variance, let F be the mean
square between its groups, within states, over that which is left. Chance gives F near 1.
"""

from typing import Any

import numpy as np
import pandas as pd

from ..checks import counted, listed
from ..studies.groups import crossed, less_means, totals
from ..studies.labels import unlabelled
from ..studies.study import Study
from .adjustment import adjust
from .genes import most_variable

CHANCE = 1e-5  # of an F so large; a study may have dozens of columns, and none should pass by luck
LEAST_SHARE = 0.02  # in many samples almost anything beats chance, but less than this is harmless
MOST_VALUES = 10_000_000  # samples x genes; with very many samples, fewer genes are enough
SOME = 500  # genes to judge a column on, and samples to show how far those move together
MOST_REPLICATES = 4  # of one sample. Their mean is the measurement, and must not be removed
MOST_BATCHES = 10  # so few groups, however small, are taken for batches and not for replicates
NO_LABEL = "(no label)"


def filled_in(info: pd.DataFrame) -> pd.DataFrame:
    """The columns as text, in which the samples that have no label make one more group."""
    return info.astype(str).mask(unlabelled(info), NO_LABEL)


def on_blanks(study: Study, name: Any) -> list[str]:
    """A sentence on what `filled_in` did to a column, if anything."""
    blank = study.sample_info.index[unlabelled(study.sample_info[name])]
    said = f"The samples {listed(blank)} have no '{name}', and are taken as one more group."
    return [said] if len(blank) else []


def categories(study: Study) -> pd.DataFrame:
    """The columns that could group the samples: words, or numbers that serve as names."""
    n = len(study.states)
    names = []
    for name, column in study.sample_info.items():
        sizes = column[~unlabelled(column)].astype(str).value_counts()
        is_numeric = pd.to_numeric(sizes.index, errors="coerce").notna().all()
        # Numbered plates and donors all recur, while many of a measurement's values occur once.
        is_measured = is_numeric and (sizes == 1).mean() > 0.1
        if 1 < len(sizes) <= n / 2 and not is_measured:
            names.append(name)
    return filled_in(study.sample_info[names])


def explained(study: Study, columns: pd.DataFrame) -> pd.Series:
    """The share of the variance within states that each column explains; 0 if chance could."""
    shares = pd.Series(0.0, columns.columns)
    if not any(_splits(study, labels) for _, labels in columns.items()):
        return shares
    X = _standardised(study)
    centres = study.centres
    freedom = study.freedom().sum()
    for name, labels in columns.items() if X.size else []:
        codes = pd.factorize(labels)[0]
        parts = crossed(centres, codes)
        added = parts.max() - centres.max()
        own_shifts = _share(X, parts, added, freedom)
        shared_shifts = _share(X, codes, min(codes.max(), added), freedom)
        shares[name] = max(own_shifts, shared_shifts)
    return shares.where(shares >= LEAST_SHARE, 0)


def _standardised(study: Study) -> np.ndarray:
    """The most variable genes' deviations, each of length 1, with the largest samples shrunk."""
    genes = int(np.clip(MOST_VALUES / len(study.states), 2, SOME))
    X = most_variable(study, genes).deviations().to_numpy()
    X = X[:, X.any(axis=0)]
    X /= np.abs(X).max(axis=0)  # keeps the squares of extreme units within range
    X /= np.linalg.norm(X, axis=0)
    sizes = np.linalg.norm(X, axis=1, keepdims=True)
    X /= np.maximum(sizes / (np.median(sizes) or 1), 1)
    X = less_means(X, study.centres)
    lengths = np.linalg.norm(X, axis=0)
    return X[:, lengths > 1e-9] / lengths[lengths > 1e-9]


def _share(X: np.ndarray, groups: np.ndarray, used: int, freedom: float) -> float:
    """An analysis of variance of genes of length 1, by groups that use some degrees of freedom."""
    from scipy.special import fdtrc  # slow to import

    left = freedom - used
    if used < 1 or left < 2:
        return 0
    sizes = np.bincount(groups)
    means = totals(X, groups) / sizes[:, None]
    between = sizes @ (means**2).mean(axis=1)
    F = (between / used) / max((1 - between) / left, 1e-12)
    # Genes that move together are worth fewer: (tr S)²/tr S² of them.
    rows = slice(None, None, 1 + len(X) // SOME)
    residuals = X[rows] - means[groups[rows]]
    S = residuals.T @ residuals
    worth = max(np.trace(S) ** 2 / max((S**2).sum(), 1e-300), 1)
    if fdtrc(used * worth, left * worth, F) > CHANCE:
        return 0
    return float(1 - (1 - between) * freedom / left)


def without_batches(study: Study, batches: pd.Series, insist: bool) -> Study:
    """Return the study less the shifts of its batches, unless they are too many to afford."""
    if not _splits(study, batches):
        return study
    try:
        adjusted = adjust(study, batches=batches)
    except ValueError:
        if insist:
            raise
        return study.noting("Did not remove the batches: nearly every sample has its own.")
    return adjusted.noting(f"Removed the shifts of {batches.nunique():,} batches.")


def with_donors(study: Study) -> Study:
    """Return the study less its donors' means, if each gave many samples, as with single cells."""
    n = len(study.states)
    if study.donors is None or not 1 < study.donors.nunique() < n:
        return study
    count = study.donors.nunique()
    if n / count > MOST_REPLICATES and _splits(study, study.donors):
        study = _if_affordable(study, study.donors, "Removed the donors' means.")
    return study.noting(f"Tests and resampling treat each of the {count:,} donors as one unit.")


def with_groupings(study: Study, skipped: list[Any]) -> Study:
    """Return the study less the shifts of any other column that matters, the strongest first."""
    columns = categories(study).drop(columns=skipped, errors="ignore")
    shares = explained(study, columns)
    while shares.any():
        name = shares.idxmax()
        labels = columns.pop(name)
        count = labels.nunique()
        if not _are_replicates(labels):
            said = (
                f"Removed the shifts of the {counted(count, 'group')} in '{name}', which explained "
                f"{shares[name]:.0%} of the variation within states."
            )
            study = _if_affordable(study.noting(*on_blanks(study, name)), labels, said)
        shares = explained(study, columns.loc[:, shares.drop(name) > 0])
        columns = columns[shares.index]
    return study


def _are_replicates(labels: pd.Series) -> bool:
    """Whether there are many groups of a few samples. Without their means only noise is left."""
    count = labels.nunique()
    return count > MOST_BATCHES and len(labels) <= MOST_REPLICATES * count


def _splits(study: Study, labels: pd.Series) -> bool:
    centres = study.centres
    codes = pd.factorize(labels.loc[study.states.index])[0]
    return bool(crossed(centres, codes).max() > centres.max())


def _if_affordable(study: Study, labels: pd.Series, said: str) -> Study:
    try:
        return adjust(study, batches=labels).noting(said)
    except ValueError:
        return study.noting(f"Did not remove '{labels.name}': too few samples would be left.")
