"""From a table's columns to one for each gene: probes mapped, others dropped, repeats combined."""

import re
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..checks import counted, listed, warn
from ..studies.cells import SYMBOLS
from ..studies.tables import stored
from .tables import MISSING

TOTAL = re.compile(
    r"(Grand )?[Tt]otal|TOTAL|[Ss]um|[Mm]ean|[Aa]verage|__[a-z]\w+"
    r"|N_(unmapped|multimapping|noFeature|ambiguous)"
)
MONTH = "(Jan|Feb|Mar|Mär|Mrz|Apr|May|Jun|Jul|Aug|Sept?|Oct|Okt|Nov|Dec|Dez)"
DATE = re.compile(
    rf"(?i)\d\d?[-. ]+{MONTH}([- ]\d+)?|{MONTH}[- ]0\d|\d+([-/.])\d\d?\4\d+( 00:00(:00)?)?"
)
SERIAL = re.compile(r"3[6-9]\d{3}|4\d{4}")  # Excel's numbers for the dates of 1998 to 2036
HEADINGS = [SYMBOLS[0], re.compile(r"(?i)gene[ _.]?assignment"), *SYMBOLS[1:]]
MOST_SIGNED = 0.2  # of the genes; past this, negative values belong to the data's own scale


def symbols(probes: pd.Index, annotation: pd.DataFrame) -> pd.Index:
    """Each probe's gene, or "" if it has none or several."""
    table = annotation.astype(object).fillna("").astype(str)
    key = table.apply(lambda column: probes.isin(column).sum())
    if not key.any():
        raise ValueError(
            f"The annotation has none of the probes, such as {listed(probes, 3)}. Give the table "
            "of the platform that they were measured on."
        )
    others = [name for name in table if name != key.idxmax()]
    named = [name for heading in HEADINGS for name in others if heading.fullmatch(name)]
    if not named and len(others) != 1:
        raise ValueError(f"Head the annotation's genes 'symbol'; it has {listed(others, 20)}.")

    def only_gene(cell: str) -> str:
        # Affymetrix lists "A /// B", or "accession // A // title /// accession // B // title".
        genes = {part.split("//")[int("//" in part)].strip() for part in cell.split("///")}
        return genes.pop() if len(genes) == 1 else ""

    genes = table[[*named, *others][0]].map(only_gene).groupby(table[key.idxmax()])
    return pd.Index(genes.first().where(genes.nunique() == 1).reindex(probes).fillna(""))


def only_genes(values: Any, genes: pd.Index) -> tuple[Any, pd.Index, list[str]]:
    """Return the values and the names of the genes alone, and what was set aside."""
    _check_spelling(genes)
    # One gene may be called NA, but R writes that for every gene with no name.
    blank = genes.isin(["", "---"]) | genes.str.lower().isin(MISSING) & genes.duplicated(False)
    totals, scores = np.array([bool(TOTAL.fullmatch(gene)) for gene in genes]), _scores(values)
    said = [f"Dropped {counted(blank.sum(), 'row')} with no single gene name."] * int(blank.any())
    for some, why in (totals, "are totals and not genes"), (scores, "go below 0 among counts"):
        said += [f"Set aside {listed(genes[some], 10)}, which {why}."] * int(some.any())
    if (kept := ~(blank | totals | scores)).sum() < 2:
        raise ValueError(f"Under 2 genes are left. {' '.join(said)} Check the column of names.")
    return values[:, np.flatnonzero(kept)] if said else values, genes[kept], said


def combined(values: Any, genes: pd.Index) -> tuple[Any, pd.Index, list[str]]:
    """Return the values with one column for each gene, the genes, and what was done."""
    if genes.is_unique:
        return values, genes, []
    repeated = genes[genes.duplicated()].unique()
    codes, genes = pd.factorize(genes)
    are_counts = stored(values).min(initial=0) >= 0 and not (stored(values) % 1).any()
    weights = np.ones(len(codes)) if are_counts else 1 / np.bincount(codes)[codes]
    weights = weights.astype(np.result_type(values.dtype, np.float32))
    values = values @ sparse.csr_array((weights, (np.arange(len(codes)), codes)))
    done = "Summed" if are_counts else "Averaged"
    return values, genes, [f"{done} the repeats of {listed(repeated)}."]


def _scores(values: Any) -> np.ndarray:
    """The few columns that go below zero, as an embedding does, where the rest cannot."""
    signed = np.zeros(values.shape[1], bool) if sparse.issparse(values) else (values < 0).any(0)
    if not 0 < signed.mean() <= MOST_SIGNED:
        return np.zeros_like(signed)
    rest = np.nan_to_num(values[:1000, ~signed])
    return signed & (not (rest % 1).any() or (rest == 0).mean() > 0.5)


def _check_spelling(genes: pd.Index) -> None:
    mostly_words = genes.str.isdecimal().mean() < 0.5  # or the numbers are Entrez ids
    dates = genes[[bool(DATE.fullmatch(g) or mostly_words and SERIAL.fullmatch(g)) for g in genes]]
    message = (
        f"The genes {listed(dates.unique())} look like names that a spreadsheet turned into "
        "dates, as it does SEPT7 and MARCH1. Restore them from the original file."
    )
    if not dates.is_unique:  # MARCH1 and MARC1 become one date, and must not be combined
        raise ValueError(message)
    if len(dates):
        warn(message)
    if twins := [gene for gene in genes if gene.endswith(".1") and gene[:-2] in genes]:
        warn(
            f"The genes {listed(twins)} look like repeats that R or pandas renamed. They were kept "
            "as genes of their own; give repeats one name, and they will be combined."
        )
