"""Our public functions beside R's packages and scikit-learn, on the same matrices."""

import shutil
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import sklearn
from scipy.optimize import brentq
from sklearn.linear_model import Lasso

import romgl_mini as rm

from .common import dmap_or_none, duration, header, row, simulated, timed

versions = {"scikit-learn": sklearn.__version__}


def run_r(package, matrix, penalty=0.0):
    """The time that an R package takes, without R's start-up, and its output; None if missing."""
    return (_run_r(package, [matrix], penalty, seconds=2) or [None])[0]


def r_edges(package, tables):
    """The pairs that an R package's test calls at 0.1 in each table; nothing if it is missing."""
    tables = [table.loc[:, table.nunique() > 1] for table in tables]  # constant genes stop SILGGM
    results = _run_r(package, tables, 0, seconds=0)
    ends = [t.columns.to_numpy()[pairs.astype(int)] for t, (_, pairs) in zip(tables, results)]
    return [pd.DataFrame(pairs, columns=["gene1", "gene2"]) for pairs in ends]


def _run_r(package, matrices, penalty, seconds):
    versions[package] = "missing"
    if not shutil.which("Rscript"):
        return []
    with tempfile.TemporaryDirectory() as folder:
        paths = [f"{folder}/{number}.csv" for number in range(len(matrices))]
        for path, matrix in zip(paths, matrices):
            np.savetxt(path, matrix, delimiter=",")
        script = Path(__file__).with_suffix(".R")
        command = ["Rscript", script, package, str(penalty), str(seconds), *paths]
        done = subprocess.run(command, stdout=subprocess.PIPE, text=True)
        if done.returncode == 3:
            return []
        done.check_returncode()
        versions[package] = done.stdout.split()[-1]
        outputs = [np.loadtxt(f"{path}.out", ndmin=1) for path in paths]
        return [
            (out[0], out[1:].reshape((-1,) if package == "ergm" else (-1, 2))) for out in outputs
        ]


def scikit_learn_mb(X, penalty):
    Z, pairs = np.asfortranarray((X - X.mean(axis=0)) / X.std(axis=0)), []
    for u in range(Z.shape[1]):
        response, Z[:, u] = Z[:, u].copy(), 0
        lasso = Lasso(penalty, fit_intercept=False, copy_X=False)
        pairs += [(u, v) for v in np.flatnonzero(lasso.fit(Z, response, check_input=False).coef_)]
        Z[:, u] = response
    return np.array(pairs)


def problems():
    """A name, a matrix, and the edges a gene at which to fit it."""
    for n, p in [(40, 100), (60, 732), (100, 2500)]:
        for density in 2, 5:
            yield f"{n} x {p:,}", simulated(n, p), density
    yield "80 x 1,200, hubs", simulated(80, 1200, partial(rm.hub_graph, hubs=20)), 3
    yield "100 x 500, dense", simulated(100, 500), 20
    yield "700 x 765, blood cells", rm.datasets.pbmc().expression.to_numpy(), 3
    if dmap := dmap_or_none():
        yield "211 x 454, DMAP", dmap.expression.to_numpy(), 3


def against(peer, seconds, network, agreement):
    """A peer's time as a multiple of ours. Also notes how far its edges agree with ours."""
    if peer is None:
        return "missing"
    pairs = {frozenset(pair) for pair in peer[1].astype(int).tolist() if pair[0] != pair[1]}
    agreement.append(rm.jaccard(network, nx.Graph(map(tuple, pairs))))
    return f"{duration(peer[0])} ({peer[0] / seconds:.1f}x)"


def networks():
    joint_rows = []
    header("samples x genes", "edges", "`fit_mb`", "huge", "glasso", "scikit-learn", "same edges")
    for name, X, density in problems():
        edges = density * X.shape[1]
        penalty = brentq(lambda at, X=X, k=edges: rm.fit_mb(X, at).n_edges - k, 0.09, 1, xtol=1e-3)
        seconds, mb = timed(partial(rm.fit_mb, X, penalty))
        huge, same = run_r("huge", X, penalty), []
        peers = [huge, run_r("glasso", X, penalty), timed(partial(scikit_learn_mb, X, penalty))]
        cells = [against(peer, seconds, mb, same) for peer in peers]
        row(name, f"{mb.n_edges:,}", duration(seconds), *cells, f"{min(same):.1%}")
        joint_rows.append(joint(name, X, edges, huge))
    header("samples x genes", "edges", "`fit_space`", "`fit_romgl`", "huge", "space", "same edges")
    for cells in joint_rows:
        row(*cells)
    print("\nPeers:", ", ".join(f"{name} {version}" for name, version in versions.items()))


def joint(name, X, edges, huge):
    """SPACE and ROMGL. The ratios are to the slower of the two; huge's time is its one MB fit."""
    target = rm.fit_romgl(X, edges=edges)
    space_time, space = timed(partial(rm.fit_space, X, target.penalty))
    romgl_time, _ = timed(partial(rm.fit_romgl, X, target.budget))
    slower, same = max(space_time, romgl_time), []
    peer = against(run_r("space", X, target.penalty), slower, space, same)
    ruler = f"{huge[0] / slower:.1f}x" if huge else "missing"
    times = duration(space_time), duration(romgl_time)
    return name, f"{space.n_edges:,}", *times, ruler, peer, f"{same[0]:.1%}" if same else ""


def p1():
    header("p1-model", "ours", "ergm")
    graph = nx.gnm_random_graph(200, 1500, seed=0)
    seconds, fit = timed(lambda: rm.fit_p1(graph, prior_scale=None))
    peer = "missing"
    if ergm := run_r("ergm", nx.to_numpy_array(graph)):
        gap = np.abs(ergm[1][1:] - (fit.alpha - fit.alpha[0]).to_numpy()[1:]).max()
        peer = f"{duration(ergm[0])} ({ergm[0] / seconds:,.0f}x); α agrees to {gap:.0e}"
    row("maximum likelihood, 200 nodes", duration(seconds), peer)
    graph = nx.barabasi_albert_graph(20_000, 3, seed=0)
    row("fit, 20,000 nodes, scale-free", duration(timed(lambda: rm.fit_p1(graph))[0]), "")
    arcs = nx.gnm_random_graph(2000, 10_000, seed=0, directed=True)
    row("directed fit, 2,000 nodes", duration(timed(lambda: rm.fit_p1(arcs))[0]), "")
    genes = (dmap_or_none() or rm.most_variable(rm.datasets.pbmc(), 454)).expression
    network = rm.fit_romgl(genes, edges=1400)
    seconds, posterior = timed(lambda: rm.sample_p1(network, seed=0))
    row("posterior, 454-gene network", duration(seconds), "")
    print(f"\n{posterior!r}\nPeer: ergm {versions['ergm']}")
