"""The tests' error rates and power over many seeds, and the choice of bandwidth."""

import tracemalloc
import warnings
from functools import partial

import numpy as np
from joblib import Parallel, delayed

import romgl_mini as rm
from romgl_mini.preparation.scale import counts_of

from . import designs, held_out, scenarios, worlds
from .common import dmap_or_none, duration, header, row, simulated, timed
from .peers import r_edges, run_r
from .scenarios import one_network, tally, two_networks, with_donors


def analysed(study, **options):
    return rm.analyse(rm.prepare(study, quiet=True), quiet=True, **options)


def own_edges(study, state=0):
    supported = analysed(study, states=[state]).supported
    return supported[supported["state"] == state]


def differing(study):
    return analysed(study).differences


def _trial(draw, test, seed):
    warnings.simplefilter("ignore", rm.DataWarning)
    study, truth = draw(seed)
    return tally(test(study), truth)


def trials(draw, test, seeds):
    """A cell for `test` on the study that `draw` makes of each seed."""
    return cell(Parallel(-1)(delayed(_trial)(draw, test, seed) for seed in range(seeds)))


def cell(tallies):
    true, false = np.mean(list(tallies), axis=0)
    return f"{true:.{int(true < 10)}f}, {false:.2f}"


def by_size(title, unit, seeds, rows):
    """A table with a column for each size in `seeds`. A row is a name, a world and a test."""
    header(title, *(f"{n:,} {unit}" for n in seeds))
    for name, world, test in rows:
        row(name, *(trials(partial(world, n), test, count) for n, count in seeds.items()))


def edges():
    def alone(study):
        return rm.supported_edges(rm.prepare(study, quiet=True))

    def smoothed(study):
        ready = rm.prepare(study, quiet=True)
        return rm.supported_edges(ready, bandwidth=2.5, states=[2], shared=True)

    sizes = [10, 30, 80, 300, 1000]
    header("graph, noise", *(f"{n:,} samples" for n in sizes))
    kinds = [(graph, "Gaussian") for graph in scenarios.GRAPHS]
    kinds += [(g, noise) for noise in ("heavy tails", "log counts") for g in ("random", "empty")]
    for test in alone, smoothed:
        for graph, noise in [*kinds, ("random", "sparse counts")]:
            world = partial(one_network, graph=graph, noise=noise, smoothed=test is smoothed)
            seeds = {n: 300 if n < 80 or graph == "empty" else 60 for n in sizes}
            cells = [trials(partial(world, n), test, seeds[n]) for n in sizes]
            row(f"{graph}, {noise}{', smoothed' * (test is smoothed)}", *cells)
    row("chain, Gaussian", *(trials(partial(worlds.chain, n), own_edges, 60) for n in sizes))


def counts():
    seeds = {300: 60, 1000: 30, 5000: 12, 20_000: 6}
    rows = [
        (f"{graph}, {means}", partial(worlds.counts, graph=graph, means=means), own_edges)
        for graph in ("random", "hubs", "chain")
        for means in worlds.MEANS
    ]
    by_size("graph, counts", "cells", seeds, rows)
    wide = "means of 0.1 to 100"
    kinds = {
        "one network, unequal": {"moved": 0},
        "40 pairs differ": {"unequal": False},
        "40 pairs differ, unequal": {},
        f"the same, {wide}": {"means": wide},
        f"a chain with 20 links cut, unequal, {wide}": {"means": wide, "graph": "chain"},
    }
    rows = [(name, partial(worlds.two_counts, **kind), differing) for name, kind in kinds.items()]
    by_size("differences", "cells a side", {300: 60, 1000: 40, 4000: 30, 20_000: 8}, rows)


def dependence():
    header("unnamed", "samples a side", "edges, of none", "edges, of 300", "differences, of none")
    sizes = {"run twice": (30, 300), "three sub-groups": (12, 300), "ten donors": (30, 300)}
    for kind, each in (sizes | {"a hidden factor": (30, 300)}).items():
        for n in each:
            empty = partial(worlds.dependent, n, kind=kind)
            joined = partial(empty, graph="random")
            cells = trials(empty, own_edges, 200), trials(joined, own_edges, 40)
            row(kind, n, *cells, trials(empty, differing, 100))
    header("where it fails", "edges", "differences, of none")
    for name, n, kind, graph in [
        ("ten donors on the chain, 90 samples", 90, "ten donors", "chain"),
        ("a hidden factor on 100 genes with hubs, 2,000 samples", 2000, "a hidden factor", "hubs"),
    ]:
        world = partial(worlds.dependent, n, kind=kind, graph=graph, genes=100)
        row(name, trials(world, own_edges, 20), trials(world, differing, 20))
    header("six named donors a side", "none differs", "40 pairs differ")
    for name, variation in ("alike in their links", 0), ("links vary by half", 0.5):
        world = partial(worlds.mice, variation=variation)
        row(name, *(trials(partial(world, moved=k), differing, 60) for k in (0, 20)))


def borrowing():
    def alone(study):
        return rm.supported_edges(study, states=[1])

    rows = [("alone", partial(worlds.child, moved=0.25), alone)]
    for name, moved in ("a quarter", 0.25), ("half", 0.5), ("all", 1):
        world = partial(worlds.child, moved=moved)
        rows.append((f"{name} of its edges moved", world, partial(own_edges, state=1)))
    by_size("the child", "samples", {10: 200, 30: 100, 80: 40, 200: 40}, rows)


def preparation():
    def unaided(study):
        options = dict.fromkeys(["undetected", "groupings", "mixtures"], False)
        return rm.supported_edges(rm.prepare(study, quiet=True, **options), states=[0])

    header("600 samples", "prepared", "with that step skipped")
    for name, world in {
        "six plates": designs.grouped,
        "six plates, with other shifts in each of two states": partial(designs.grouped, states=2),
        "120 plates": partial(designs.grouped, groups=120),
        "a second population, of 30%": designs.mixed,
        "a second population, of 5%": partial(designs.mixed, shares=(0.95, 0.05)),
        "three populations": partial(designs.mixed, shares=(0.4, 0.3, 0.3)),
        "zeros for undetected proteins": designs.undetected,
    }.items():
        row(name, *(trials(partial(world, 600), test, 30) for test in (own_edges, unaided)))
    header("twelve donors, three cell types", "none differs", "20 pairs differ in one type")
    for variation in 0, 0.3:
        world = partial(designs.cohort, variation=variation)
        cells = [trials(partial(world, moved=k), within_types, 60) for k in (0, 10)]
        row(f"links vary between donors by {variation}", *cells)


def within_types(study):
    """The differences, with those of any type but the first made to count as false."""
    found = analysed(study, compare=["ill", "well"], within="cell_type").differences
    return found.assign(gene1=found["gene1"].where(found["within"] == "type 0", -1))


def judged():
    """The family that nothing was tuned on."""

    def each_graph(world, test, *models):
        return [
            (", ".join(filter(None, [graph, model])), partial(world, graph=graph, **kind), test)
            for model, kind in [(m, {"model": m}) for m in models] or [(None, {})]
            for graph in held_out.GRAPHS
        ]

    edge, change = (held_out.one_state, own_edges), (held_out.rewiring, differing)
    by_size("Gaussian edges", "samples", {50: 100, 200: 30, 2000: 20}, each_graph(*edge))
    seeds = {300: 60, 2000: 20, 20_000: 6}
    by_size("edges behind counts", "cells", seeds, each_graph(*edge, *held_out.COUNTS))
    by_size("Gaussian differences", "and twice that", {200: 100, 1500: 40}, each_graph(*change))
    rows = each_graph(*change, *held_out.COUNTS)
    by_size("differences behind counts", "and twice that", {1000: 40, 8000: 20}, rows)
    by_size("drift", "samples", {100: 60, 600: 30}, each_graph(held_out.drifting, own_edges))
    rows = each_graph(held_out.small_state, own_edges)
    by_size("a small state", "samples", {25: 60, 100: 30}, rows)


def against_peers():
    header("samples", "ours", "SILGGM", "GeneNet")
    for name, world, seeds in [
        ("30", partial(one_network, 30), 100),
        ("80", partial(one_network, 80), 40),
        ("300", partial(one_network, 300), 20),
        ("300, hubs", partial(one_network, 300, graph="hubs"), 20),
        ("300, heavy tails", partial(one_network, 300, noise="heavy tails"), 20),
        ("100, chain", partial(worlds.chain, 100), 20),
        ("12, no edges", partial(one_network, 12, graph="empty"), 100),
        ("200, of 1,000 genes", partial(one_network, 200, genes=1000), 5),
    ]:
        row(name, *_contest(world, seeds, "SILGGM", "GeneNet"))
    header("cells", "ours", "SILGGM", "GeneNet", "CS-CORE")
    for means in worlds.MEANS:
        for n, seeds in (300, 20), (1000, 10), (5000, 5), (20_000, 2):
            world = partial(worlds.counts, n, means=means)
            row(f"{n:,}, {means}", *_contest(world, seeds, "SILGGM", "GeneNet", "CSCORE"))


def _contest(world, seeds, *peers):
    """CS-CORE gets the counts, and the other peers the values that `prepare` makes of them."""
    studies, truths = zip(*map(world, range(seeds)))
    ready = [rm.prepare(study, quiet=True) for study in studies]
    found = [list(map(rm.supported_edges, ready))]
    for peer in peers:
        found.append(
            r_edges(peer, [s.expression for s in (studies if peer == "CSCORE" else ready)])
        )
    return [cell(map(tally, each, truths)) if each else "missing" for each in found]


def differences():
    def compared(study):
        return rm.differential_edges(rm.prepare(study, quiet=True), 0, 1)

    header("samples", "40 pairs differ", "with hubs", "heavy tails", "log counts", "none differs")
    kinds = [{}, {"graph": "hubs"}, {"noise": "heavy tails"}, {"noise": "log counts"}, {"swaps": 0}]
    for sizes in (10, 10), (30, 200), (25, 400), (100, 300), (300, 300), (800, 800):
        seeds = [50 if min(sizes) >= 300 and "swaps" not in kind else 200 for kind in kinds]
        drawn = [partial(two_networks, sizes, **kind) for kind in kinds]
        row("{} and {}".format(*sizes), *map(trials, drawn, [compared] * 5, seeds))
    rows = [("10 links cut", worlds.cut_chain, differing)]
    by_size("the chain", "samples a side", {100: 100, 300: 100, 2000: 100}, rows)


def _shuffled(study, seed, states=None):
    """Counts are shuffled as counts, so that the tests take them for what they are."""
    counts = counts_of(study)
    if counts:
        study = scenarios.shuffled(study.with_values(counts.molecules), seed, states)
        return rm.prepare(study, quiet=True)
    return scenarios.shuffled(rm.prepare(study, quiet=True), seed, states)


def controls():
    header("control", "runs", "share with any call")

    def report(name, calls):
        calls = list(calls)
        row(name, len(calls), f"{np.mean(np.array(calls) > 0):.2f}")

    real = {"Paul": rm.datasets.paul(), "blood cells": rm.datasets.pbmc(), "DMAP": dmap_or_none()}
    for name, study in (real | {"Sachs": rm.datasets.sachs()}).items():
        if study is not None:
            states = study.sample_counts.index
            test = partial(rm.supported_edges, bandwidth=5 if name == "DMAP" else None, shared=True)
            found = (test(_shuffled(study, s)) for s in range(200 // len(states)))
            report(f"{name}, shuffled", [(t.state == z).sum() for t in found for z in states])
    for name, state, width in ("Paul", "GMP", 3), ("DMAP", "CMP", 5), ("DMAP", "TCELLA2", 5):
        if real[name] is not None:
            shuffles = (_shuffled(real[name], seed, [state]) for seed in range(100))
            calls = (len(rm.supported_edges(s, bandwidth=width, states=[state])) for s in shuffles)
            report(f"{state} shuffled, and its relatives not", calls)
    for name, state in ("Paul", "Erythrocyte"), ("Paul", "Monocytes"), ("blood cells", "Dendritic"):
        Y = scenarios.molecules(real[name], state)
        for change in "as it is", "thinned", "levels changed":
            parts = (worlds.halves(Y, seed, change)[0] for seed in range(50))
            report(f"{state} in halves, {change}", map(len, map(differing, parts)))
    report(
        "a gene holds half the counts",
        (len(own_edges(worlds.panel(1000, s)[0])) for s in range(100)),
    )
    for name, donors in ("8 donors", np.arange(240) // 30), ("80 donors", np.arange(240) // 3):
        noise = (with_donors(one_network(240, s, "empty")[0], donors, 1, s) for s in range(100))
        report(f"no edges, {name}", (len(rm.supported_edges(study)) for study in noise))
        same = (with_donors(two_networks((120, 120), s, 0)[0], donors, 1, s) for s in range(100))
        report(f"no difference, {name}", (len(rm.differential_edges(s, 0, 1)) for s in same))


def bandwidths():
    def precision(study, graphs, bandwidth):
        networks = rm.fit_states(study, edges=200, bandwidth=bandwidth)
        return np.mean([rm.precision_recall(networks[z], graphs[z])[0] for z in networks])

    header("lineage", "h = 3", "the best single h", '`"auto"`')
    grid = [1.5, 2, 3, 5, 8, 13, np.inf]
    for kind in "chain", "chain with hubs", "tree", "unlike":
        drawn = [scenarios.lineage_study(kind, seed) for seed in range(8)]
        *fixed, auto = np.mean([[precision(*d, h) for h in [*grid, "auto"]] for d in drawn], axis=0)
        best = f"{max(fixed):.3f} (h = {grid[np.argmax(fixed)]})"
        row(kind, f"{fixed[grid.index(3)]:.3f}", best, f"{auto:.3f}")


def speed():
    header("work", "time", "peers, or peak memory")
    study = one_network(200, 0, genes=1000)[0]
    seconds = timed(partial(rm.supported_edges, study))[0]
    peers = {name: run_r(name, study.expression) for name in ("GeneNet", "SILGGM")}
    cells = [f"{name} {duration(r[0])} ({r[0] / seconds:.0f}x)" for name, r in peers.items() if r]
    row("`supported_edges`, 200 x 1,000", duration(seconds), "; ".join(cells) or "missing")
    paul = rm.prepare(rm.datasets.paul(), quiet=True)
    jobs = {
        "`supported_edges`, 200 x 20,000": partial(
            rm.supported_edges, rm.Study(simulated(200, 20_000), [0] * 200)
        ),
        "`differential_edges`, 1,654 x 240 (Paul)": partial(
            rm.differential_edges, paul, "Erythrocyte", "Monocytes"
        ),
        "`differential_edges`, 200 x 5,000": partial(
            rm.differential_edges, rm.Study(simulated(200, 5000), [0, 1] * 100), 0, 1
        ),
    }
    if dmap := dmap_or_none():
        jobs['38 DMAP networks, `"auto"`'] = partial(
            rm.fit_states, dmap, budget=80, bandwidth="auto"
        )
    for name, job in jobs.items():
        seconds = timed(job)[0]
        tracemalloc.start()
        job()
        row(name, duration(seconds), f"{tracemalloc.get_traced_memory()[1] / 1e6:,.0f} MB")
        tracemalloc.stop()
