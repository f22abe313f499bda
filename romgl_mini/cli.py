"""The `romgl` command: from files to a results folder, and the book's chapters as notebooks."""

import signal
import sys
import warnings
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from .checks import DataWarning, listed, positive, share, tell, whole
from .datasets import paul_files, pbmc_files, sachs_files
from .files.matching import read_study
from .preparation.steps import prepare
from .results.folder import check_folder
from .results.writing import write_results
from .studies.conditions import columns_holding, split_by_condition
from .studies.smoothing import checked_bandwidth
from .studies.study import Study
from .version import __version__
from .workflow import analyse

EXAMPLES: dict[str, Callable[[], tuple[Path, ...]]]
EXAMPLES = {"pbmc": pbmc_files, "paul": paul_files, "sachs": sachs_files}
STEPS = (
    "imputed", "undetected", "normalise", "outliers", "small-states", "rare", "batch", "donors",
    "groupings", "mixtures", "genes",
)  # fmt: skip


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    options = _parser().parse_args(arguments)
    # Being told to stop is handled as Ctrl-C is, so that a write in progress is undone.
    handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("always", DataWarning)
            warnings.showwarning = lambda message, *_, **__: _tell(f"warning: {message}")
            (_fit if options.command == "fit" else _chapters)(options)
    except (ValueError, OSError) as error:
        _tell(f"error: {error}")
        return 1
    except MemoryError:
        _tell("error: out of memory. Keep fewer genes or samples.")
        return 1
    except KeyboardInterrupt:
        _tell("interrupted.")
        return 130
    finally:
        signal.signal(signal.SIGTERM, handler)
    return 0


def _tell(message: str) -> None:
    sys.stdout.flush()
    print(f"romgl: {message}", file=sys.stderr)


def _parser() -> ArgumentParser:
    parser = ArgumentParser("romgl", description="Comparable gene networks across cell states.")
    parser.add_argument("--version", action="version", version=f"romgl {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)
    about = "fit a ROMGL network to each state, and write a results folder"
    fit = commands.add_parser("fit", help=about, description=about)
    add = fit.add_argument_group("files").add_argument
    add("expression", nargs="?", metavar="EXPRESSION", help="CSV, XLSX, H5AD, 10x, GCT or GEO")
    add("samples", nargs="?", metavar="SAMPLES", help="a table of samples and states, or CLS")
    add("--out", required=True, metavar="DIR", help="the results folder")
    add("--overwrite", action="store_true", help="replace the files of an earlier run")
    add("--example", nargs="?", const="pbmc", choices=EXAMPLES, help="shipped data (default: pbmc)")
    add("--lineage", metavar="FILE", help="a table of parent and child states")
    add("--annotation", metavar="FILE", help="a table of probes and genes, such as a GEO platform")
    add("--layer", metavar="NAME", help="an .h5ad file's matrix: X, raw or a layer")
    add("--state-column", metavar="NAME", help="the column that holds the states")
    add("--drop-unlabelled", action="store_true", help="leave out samples that have no state")
    add("--ignore-columns", nargs="+", metavar="NAME", help="set these aside; patterns will do")
    add("--only-listed", action="store_true", help="set aside samples that SAMPLES does not list")
    add = fit.add_argument_group("preparing").add_argument
    add("--batch-column", metavar="NAME", help="the batches to remove (default: 'batch')")
    add("--donor-column", metavar="NAME", help="whom the samples came from (default: 'donor')")
    add("--time-column", metavar="NAME", help="fit a time course along these times")
    add("--covariates", nargs="+", metavar="NAME", help="columns to adjust for")
    add("--hidden-factors", type=int, metavar="N", help="remove N principal components")
    add("--min-cells", type=int, metavar="N", help="keep genes seen in N cells of each state")
    add("--genes", type=int, metavar="N", help="keep the N most variable genes (default: 2000)")
    add("--keep-genes", nargs="+", metavar="GENE", help="keep these too: names, patterns or a file")
    add("--drop-genes", nargs="+", metavar="GENE", help="leave these out, such as 'RP[LS]*' 'MT-*'")
    add("--rank-gaussian", action="store_true", help="replace values by normal scores of ranks")
    add("--skip", nargs="+", choices=STEPS, metavar="STEP", help=f"turn off: {', '.join(STEPS)}")
    group = fit.add_argument_group("fitting and testing")
    add, size = group.add_argument, group.add_mutually_exclusive_group().add_argument
    size("--edges", type=int, metavar="K", help="edges in each state (default: one for each gene)")
    size("--budget", type=float, metavar="C", help="total edge weight in each state")
    add("--bandwidth", type=bandwidth, metavar="H", help="share samples under H steps, or auto")
    add("--states", nargs="+", metavar="STATE", help="fit only these states")
    add("--fdr", type=float, default=0.1, metavar="Q", help="false discovery rate (default: 0.1)")
    add("--compare", nargs=2, metavar=("A", "B"), help="test two states, or lists such as A,B")
    add("--within", metavar="NAME", help="compare in each group of a column, such as the cell type")
    add("--stability", type=int, metavar="N", help="refit on N subsamples to score each edge")
    add("--jobs", type=int, default=1, metavar="N", help="processes, or -1 for one on each core")
    about = "copy the book's chapters as notebooks for JupyterLab"
    chapters = commands.add_parser("chapters", help=about, description=about)
    chapters.add_argument("folder", type=Path, metavar="DIR", help="where to put them")
    chapters.add_argument("--solutions", action="store_true", help="include the solutions")
    return parser


def bandwidth(text: str) -> float | str:
    return text if text == "auto" else float(text)


def _fit(options: Namespace) -> None:
    _check_options(options)
    paths = [options.expression, options.samples, options.lineage]
    paths = list(EXAMPLES[options.example]()) if options.example else paths
    folder = Path(options.out).expanduser()
    earlier = {(folder / name).resolve() for name in check_folder(folder, options.overwrite)}
    given = [Path(path).expanduser() for path in [*paths, options.annotation] if path]
    if inputs := [path for path in given if path.resolve() in earlier]:
        raise ValueError(f"The results would replace the input {listed(inputs)}. Change --out.")
    reading = _some(options, "annotation", "layer", "drop_unlabelled", "only_listed")
    reading |= _some(options, ignore="ignore_columns")
    steps = _some(options, "min_cells", "genes", "keep_genes", "drop_genes", "covariates") | _some(
        options,
        batch="batch_column",
        donors="donor_column",
        times="time_column",
        hidden="hidden_factors",
        ranks="rank_gaussian",
    )
    steps |= {step.replace("-", "_"): False for step in options.skip or ()}
    state_column = options.state_column or options.time_column or options.within
    study = read_study(*paths, state_column=state_column, **reading)
    compare = [_side(study, side, options.within) for side in options.compare or ()]
    if options.within:
        study = split_by_condition(study, compare, options.within)
        tell(study.history[-1:])
    study = prepare(study, states=None if options.time_column else options.states, **steps)
    check_folder(folder, options.overwrite, study.profiled(options.states))
    fit = _some(
        options, "edges", "budget", "bandwidth", "states", "fdr", "stability", n_jobs="jobs"
    )
    networks = analyse(study, compare=compare or None, within=options.within, **fit)
    unrecorded = {"command", "out", "overwrite", "jobs", *networks.settings}
    settings = {name: value for name, value in vars(options).items() if name not in unrecorded}
    files = write_results(
        networks, folder, study=study, settings=settings, overwrite=options.overwrite
    )
    print(f"Wrote {len(files)} files to {folder}. Open report.html first.")


def _side(study: Study, text: str, within: str | None) -> list[str]:
    """One side of --compare: a label, or several with commas between them."""
    if text in study.profiled():
        return [text]
    columns = columns_holding(study, {text})
    if columns and not within:
        raise ValueError(
            f"'{text}' is no state, but a label in {listed(columns)}. Name that column with "
            "--state-column, or compare in each state with --within."
        )
    return [text] if columns else text.split(",")


def _some(options: Namespace, *same: str, **renamed: str) -> dict[str, Any]:
    """The options that were given, by the names of the arguments that they stand for."""
    names = dict(zip(same, same)) | renamed
    return {name: value for name, option in names.items() if (value := getattr(options, option))}


def _check_options(options: Namespace) -> None:
    """Find a mistake in the options before any long work."""
    if bool(options.example) == bool(options.expression) or (options.example and options.lineage):
        raise ValueError("Give either your own files, the expression first, or --example.")
    borrows = options.lineage or options.time_column or options.bandwidth
    if options.within and (borrows or not options.compare):
        raise ValueError("--within needs --compare A B, and takes no lineage, times or bandwidth.")
    if not options.out:
        raise ValueError("--out needs the name of a folder.")
    lowest = {"edges": 1, "genes": 2, "stability": 2, "min_cells": 1, "hidden_factors": 0}
    for name, least in lowest.items():
        if getattr(options, name) is not None:
            whole(f"--{name.replace('_', '-')}", getattr(options, name), least)
    if options.budget is not None:
        positive("--budget", options.budget)
    if options.bandwidth != "auto":
        checked_bandwidth("--bandwidth", options.bandwidth)
    share("--fdr", options.fdr)
    if options.jobs != -1:
        whole("--jobs", options.jobs)
    has_lineage = options.lineage or options.time_column or options.example in ("pbmc", "paul")
    if options.bandwidth and not has_lineage:
        raise ValueError("--bandwidth needs --lineage, which says which states are related.")


def _chapters(options: Namespace) -> None:
    from .lesson.chapters import write_chapters

    written, kept = write_chapters(options.folder.expanduser(), solutions=options.solutions)
    print(f"Wrote {len(written)} files to {options.folder}.")
    if kept:
        print(f"Left {len(kept)} that were already there: {listed(path.name for path in kept)}.")
