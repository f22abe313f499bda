"""Timing, tables and simulated inputs."""

from statistics import median
from time import perf_counter

import numpy as np

import romgl_mini as rm


def timed(work):
    """The median of as many runs as fill 2 s, and the last result."""
    times = []
    while sum(times) < 2:
        start = perf_counter()
        result = work()
        times.append(perf_counter() - start)
    return median(times), result


def duration(seconds):
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def header(*columns):
    print()
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def simulated(n, p, graph=rm.random_graph):
    """Samples of a graph with 2 edges a gene; past 2,500 genes, of separate 500-gene graphs."""
    rng, sizes = np.random.default_rng(1), [p] if p <= 2500 else [500] * (p // 500)
    blocks = [rm.precision_matrix(graph(size, 2 * size, rng)) for size in sizes]
    return np.hstack([rm.sample_ggm(precision, n, rng) for precision in blocks])


def dmap_or_none():
    return rm.datasets.dmap() if rm.datasets.dmap_path().exists() else None
