"""The real data: three sets of single cells that ship, and DMAP and STRING, downloaded once."""

import os
from contextlib import suppress
from pathlib import Path

import networkx as nx
import pandas as pd

from .studies.study import Study

DMAP_FILE = "all_pretrial_Novershtern_TF1_TFexpOnly.mat"
DMAP_URL = (
    "https://raw.githubusercontent.com/decarlin/RIGGLE/"
    f"18e970ec5bf56db8d1f2116d7ac349f1553b1cf7/results/Novershtern/{DMAP_FILE}"
)
DMAP_SHA256 = "015056d107863af09d6cf82d2fac8fae9879fd901d79906090865224991633ed"
STRING_FILE = "STRING_adj_df.rda"
STRING_URL = (
    "https://raw.githubusercontent.com/egeulgen/PANACEA/"
    f"d63e8df3bbf3f9b224e4f2e54ffb1049991ed8b4/data/{STRING_FILE}"
)
STRING_SHA256 = "6d0cad2b6002350b5034781a55bcb4342d0e1541ed4368f06f4bf88993b93799"


def shipped(folder: str) -> Path:
    """Return a folder that is inside the installed package, and beside it in a checkout."""
    package = Path(__file__).parent
    return package / folder if (package / folder).is_dir() else package.parent / folder


def pbmc_files() -> tuple[Path, Path, Path]:
    """Return the expression, sample and lineage files of `pbmc`, for `read_study`.

    >>> [path.name for path in rm.datasets.pbmc_files()]
    ['pbmc_expression.csv.gz', 'pbmc_samples.csv', 'pbmc_lineage.csv']
    """
    return _files("pbmc")


def pbmc() -> Study:
    """Return 700 blood cells of 10 types: log-normalised single-cell RNA-seq of 765 genes.

    The cells are from 10x Genomics, as reduced by scanpy. The textbook lineage is ours.

    >>> rm.datasets.pbmc()
    Study: 700 samples x 765 genes in 10 states of 8 to 240 samples, with a lineage
    """
    return _study(*pbmc_files())


def paul_files() -> tuple[Path, Path, Path]:
    """Return the expression, sample and lineage files of `paul`, for `read_study`.

    >>> rm.datasets.paul_files()[0].name
    'paul_expression.csv.gz'
    """
    return _files("paul")


def paul() -> Study:
    """Return 2,660 mouse myeloid progenitors of 7 types: raw counts of 240 abundant genes.

    The cells are from Paul et al. (2015), as reduced and labelled for the R package tradeSeq. The
    labels name what the progenitors will become. The textbook lineage is ours. `sample_info` has
    each cell's depth, and its branch and pseudotime. Pass the study through `prepare`.

    >>> rm.datasets.paul()
    Study: 2,660 samples x 240 genes in 7 states of 68 to 1,095 samples, with a lineage
    """
    return _study(*paul_files())


def sachs_files() -> tuple[Path, Path]:
    """Return the expression and sample files of `sachs`, for `read_study`.

    >>> rm.datasets.sachs_files()[0].name
    'sachs_expression.csv.gz'
    """
    return _files("sachs")[:2]


def sachs() -> Study:
    """Return 7,466 human T cells under 9 conditions: flow cytometry of 11 signalling molecules.

    The cells are from Sachs et al. (2005). A state names its reagents: "cd3_cd28" is the general
    stimulus, and "cd3_cd28+u0126" adds a MEK inhibitor. Each is one tube of cells. The values are
    intensities, with a floor of 1, so pass the study through `prepare`.

    >>> rm.datasets.sachs()
    Study: 7,466 samples x 11 genes in 9 states of 707 to 913 samples, with no lineage
    """
    return _study(*sachs_files())


def sachs_accepted() -> nx.DiGraph:
    """Return the 20 links among the molecules of `sachs` that are accepted, though not certain.

    >>> list(rm.datasets.sachs_accepted().successors("erk"))
    ['akt']
    """
    return _graph(shipped("data") / "sachs_accepted.csv")


def dmap_states() -> pd.DataFrame:
    """Return DMAP's 38 states, with their parent, number of samples, group and GEO name.

    This table is shipped, and needs no download.

    Returns:
        A row for each state: parent, samples, group and geo_name.

    Example:
        >>> int(rm.datasets.dmap_states()["samples"].sum())
        211
    """
    return _dmap_table().query("samples > 0")


def dmap_lineage() -> nx.DiGraph:
    """Return DMAP's lineage, parent to child: the 38 states, and GM, which has no samples.

    >>> list(rm.datasets.dmap_lineage().successors("GM"))
    ['GRAN1', 'MONO1']
    """
    parents = _dmap_table()["parent"].dropna()
    return nx.DiGraph(list(zip(parents, parents.index)))


def dmap_path() -> Path:
    """Return where the DMAP matrix is or would be kept: in `ROMGL_DATA`, or the user's cache.

    >>> rm.datasets.dmap_path().suffix
    '.mat'
    """
    import pooch

    folder = os.environ.get("ROMGL_DATA") or pooch.os_cache("romgl_mini")
    return Path(folder).expanduser() / DMAP_FILE


def dmap() -> Study:
    """Return the 211 arrays x 454 regulators of Novershtern et al. (2011), in 38 states.

    The matrix is not ours to ship. The first call downloads it to `dmap_path()`, and every
    call checks its hash. `sample_info` gives each array's batch.
    """
    from scipy.io import loadmat

    contents = loadmat(
        _fetch("the DMAP matrix", dmap_path(), DMAP_URL, DMAP_SHA256), squeeze_me=True
    )
    arrays, cell_types, batches = contents["D"]
    state_of = {f"cell type: {name}": state for state, name in dmap_states()["geo_name"].items()}
    # The file's first gene is a malformed row.
    expression = pd.DataFrame(contents["X"][1:].T, index=arrays, columns=contents["genes"][1:])
    info = pd.DataFrame({"batch": [batch.removeprefix("batch: ") for batch in batches]}, arrays)
    states = [state_of[cell_type] for cell_type in cell_types]
    return Study(expression, states, dmap_lineage(), sample_info=info)


def string_pairs() -> pd.DataFrame:
    """Return the human gene pairs that STRING 11.5 scores over 700: gene1, gene2 and score.

    The first call downloads them, as the R package PANACEA saved them, to the folder of
    `dmap_path()`. Reading them needs the `lab` extra. The score draws on co-expression, among much
    else, and knows nothing of cell states.

    Returns:
        A row for each pair: gene1, gene2, and its score out of 1,000.
    """
    import pooch

    path = _fetch("STRING's pairs", dmap_path().with_name(STRING_FILE), STRING_URL, STRING_SHA256)
    parsed = pooch.os_cache("romgl_mini") / f"string-{STRING_SHA256[:12]}.csv.gz"
    with suppress(OSError, EOFError, ValueError):  # R's format takes ten seconds to parse
        return pd.read_csv(parsed, keep_default_na=False)
    import rdata

    (pairs,) = rdata.read_rda(path, default_encoding="utf-8").values()
    pairs = pairs.set_axis(["gene1", "gene2", "score"], axis=1).reset_index(drop=True)
    pairs = pairs.astype({"gene1": object, "gene2": object, "score": int})
    with suppress(OSError):
        parsed.parent.mkdir(parents=True, exist_ok=True)
        pairs.to_csv(parsed, index=False)
    return pairs


def downloaded() -> bool:
    """Whether both of the case study's files are here, so that it needs no network."""
    return dmap_path().exists() and dmap_path().with_name(STRING_FILE).exists()


def _files(name: str) -> tuple[Path, Path, Path]:
    ends = "expression.csv.gz", "samples.csv", "lineage.csv"
    expression, samples, lineage = (shipped("data") / f"{name}_{end}" for end in ends)
    return expression, samples, lineage


def _study(expression: Path, samples: Path, lineage: Path | None = None) -> Study:
    graph = _graph(lineage) if lineage else None
    info = pd.read_csv(samples, index_col=0)
    return Study(pd.read_csv(expression, index_col=0), "state", graph, sample_info=info)


def _graph(links: Path) -> nx.DiGraph:
    return nx.DiGraph(pd.read_csv(links).to_numpy().tolist())


def _dmap_table() -> pd.DataFrame:
    return pd.read_csv(shipped("data") / "dmap_states.csv", index_col="state")


def _fetch(what: str, path: Path, url: str, sha256: str) -> Path:
    import pooch

    if not path.exists():
        try:
            pooch.retrieve(url, f"sha256:{sha256}", fname=path.name, path=path.parent)
        except (OSError, ValueError) as error:
            raise OSError(
                f"Could not download {what} ({error}).\nFetch {url}\nand save it as {path}, or "
                "set ROMGL_DATA to a folder that holds it."
            ) from None
    elif pooch.file_hash(str(path)) != sha256:
        raise ValueError(
            f"{path} is not {what}: its SHA-256 hash differs. Move it away, and it will be "
            f"downloaded again from {url}."
        )
    return path
