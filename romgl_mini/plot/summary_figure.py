"""The one figure of a whole fit, for a slide."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke
from matplotlib.ticker import EngFormatter, MaxNLocator

from ..analysis.compare import require_same_genes
from ..analysis.layouts import shared_layout
from ..checks import counted, names
from ..network import Network, Networks, as_several
from .palette import COLOURS, MOST_NAMES, legible, short

PANELS, NAMED, MOST_DRAWN = 4, 22, 1500
INK, SOFT, PALE, DOT = "#1C2430", "#566070", "#DDE2E8", "#5BA3CF"


def overview(networks: Networks) -> Figure:
    """Return one figure of a whole fit, shaped for a slide: what is supported, and the networks.

    On the left are each state's edges, and its own share of the weight. On the right, on one
    layout, are the supported edges of the four states with most evidence of their own, and of any
    two that were compared. If the edges have not been tested it draws them all, and says so.
    """
    require_same_genes((networks := as_several(networks)).values())
    sure = networks.trusted()
    spacing = ConstrainedLayoutEngine(w_pad=0.12, h_pad=0.06)
    figure = Figure(figsize=(12.8, 7.2), dpi=150, layout=spacing, facecolor="white")
    top, body = figure.subfigures(2, height_ratios=[1, 7.5], squeeze=False).flat
    left, right = body.subfigures(1, 2, width_ratios=[1, 2.1], squeeze=False).flat
    title, subtitle = _titles(networks, sure)
    top.text(0.015, 0.55, title, size=20, weight="bold", color=INK)
    top.text(0.015, 0.17, subtitle, size=11.5, color=SOFT)
    _bars(left.subplots(), networks, sure)

    shown = _shown(networks, sure)
    xy = shared_layout(Networks({state: sure[state] for state in shown}, sure.method))
    genes = names(networks[shown[0]].genes)
    grid = right.subplots(1 + (len(shown) > 2), min(len(shown), 2), squeeze=False)
    for ax in grid.flat:
        ax.set_axis_off()
    for ax, state in zip(grid.flat, shown):
        network = sure[state]
        about = counted(network.n_edges, "supported edge" if networks.tested else "edge")
        about += f", the strongest {MOST_DRAWN:,} drawn" * (network.n_edges > MOST_DRAWN)
        about += f"; own share {network.own_share:.0%}" * (network.own_share < 1)
        ax.set_title(short(state), size=12, weight="bold", color=INK, pad=16)
        ax.text(0.5, 1.015, about, transform=ax.transAxes, ha="center", size=9, color=SOFT)
        _network(ax, network, genes, xy, 1 if len(shown) > 1 else 2)
    signs = {"positive": "-", "negative": "--"}
    key = [Line2D([], [], c=COLOURS[sign], ls=ls, label=sign) for sign, ls in signs.items()]
    key.insert(0, Line2D([], [], ls="", label="Partial correlation:"))
    right.legend(handles=key, loc="outside lower center", ncols=3, frameon=False, fontsize=9)
    return legible(figure)


def _titles(networks: Networks, sure: Networks) -> tuple[str, str]:
    total, fitted = sure.edge_counts.sum(), counted(networks.edge_counts.sum(), "fitted edge")
    about = f"Networks of {counted(len(next(iter(networks.values())).genes), 'gene')} in "
    about += counted(len(networks), "state")
    if networks.tested:
        title = f"The data support {f'{total:,}' if total else 'none'} of the {fitted}"
        title += ", with borrowed samples" * networks.only_shared
        about += f" (false discovery rate {networks.settings['fdr']:g})"
    else:
        title = f"{fitted}, not tested: some may be chance"
    return title, about + f"; {PANELS} of them are drawn, on one layout" * (len(networks) > PANELS)


def _shown(networks: Networks, sure: Networks) -> list[Any]:
    sides = networks.settings.get("compare") or []
    compared = [side[0] for side in sides if len(side) == 1]

    def merit(state: Any) -> tuple[bool, float]:
        amount = sure[state].n_edges if networks.tested else sure[state].sample_size
        return state in compared, amount * np.nan_to_num(sure[state].own_share, nan=1)

    best = sorted(networks, key=merit, reverse=True)[:PANELS]
    return [state for state in networks if state in best]


def _bars(ax: Axes, networks: Networks, sure: Networks) -> None:
    rows, size = np.arange(len(networks)), float(np.clip(270 / len(networks), 6, 10))
    ax.barh(rows, networks.edge_counts, 0.7, color=PALE, label="fitted")
    if networks.tested:
        bars = ax.barh(rows, sure.edge_counts, 0.7, color=COLOURS["romgl"], label="supported")
        if len(rows) <= MOST_NAMES:
            ax.bar_label(bars, fmt="{:,.0f}", padding=3, size=size, color=INK)
    named, spare = rows[:: -(-len(rows) // MOST_NAMES)], max(8 - len(rows), 0) / 2
    states = [list(networks)[row] for row in named]
    ax.set_yticks(named, [short(state) for state in states], size=size)
    ax.set(xlabel="edges", ylim=(len(rows) - 0.4 + spare, -0.6 - spare))
    ax.set_xlim(0, max(networks.edge_counts.max(), 1) * 1.02)
    ax.xaxis.set_major_locator(MaxNLocator(3, integer=True))
    ax.xaxis.set_major_formatter(EngFormatter(sep=""))
    ax.spines[["top", "right", "left"]].set_visible(False)
    ax.tick_params(axis="y", length=0)
    ax.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, frameon=False, fontsize=9)
    if any(network.own_share < 1 for network in networks.values()):
        shares = ax.secondary_yaxis("right")
        shares.set_yticks(named, [f"{networks[z].own_share:.0%}" for z in states], size=size)
        shares.set_ylabel("own share: the weight on the state's own samples", size=9, color=SOFT)
        shares.tick_params(length=0, labelcolor=SOFT)
        shares.spines["right"].set_visible(False)


def _network(ax: Axes, network: Network, genes: Any, xy: np.ndarray, scale: int) -> None:
    edges, placed = network.to_frame().head(MOST_DRAWN), xy[np.isfinite(xy[:, 0])]
    if edges.empty:
        ax.text(0.5, 0.5, "Nothing to draw", ha="center", color=SOFT, transform=ax.transAxes)
        return
    ends = np.column_stack([genes.get_indexer(edges[end]) for end in ("gene1", "gene2")])
    rho, ink = edges["partial_correlation"].to_numpy(), min(1, 12 / np.sqrt(len(edges)))
    for sign, kept, dashes in [("positive", rho > 0, "-"), ("negative", rho < 0, "--")]:
        widths = ink * np.minimum(0.6 + 5 * abs(rho[kept]), 2.5)
        pen = {"colors": COLOURS[sign], "lw": widths, "ls": dashes, "alpha": 0.75 * ink}
        if kept.any():
            ax.add_collection(LineCollection(list(xy[ends[kept]]), zorder=1, **pen))
    degrees = np.bincount(ends.ravel(), minlength=len(xy))
    ax.scatter(placed[:, 0], placed[:, 1], s=4 * ink, c=PALE, lw=0, zorder=0)
    dots = ink**2 * scale * np.minimum(8 * degrees**0.8, 45)
    ax.scatter(xy[:, 0], xy[:, 1], s=dots, c=DOT, lw=0, zorder=2)
    ax.margins(0.07, 0.09)
    # Name the best-connected genes whose names, as shares of the panel, would not touch.
    spots, taken = xy / (np.ptp(placed, axis=0) + 1e-9), []  # type: Any, Any
    halo = [withStroke(linewidth=2, foreground="white")]
    for u in np.argsort(-degrees, kind="stable")[: np.count_nonzero(degrees)]:
        (x, y), half = spots[u], 0.012 * len(name := short(genes[u], 18)) / scale + 0.01
        clear = all(abs(x - a) > half + w or abs(y - b) > 0.075 / scale for a, b, w in taken)
        if clear and len(taken) < NAMED * scale:
            taken.append((x, y, half))
            place: dict[str, Any] = {
                "xytext": (0, 4),
                "textcoords": "offset points",
                "ha": "center",
            }
            ax.annotate(name, xy[u], size=8, path_effects=halo, in_layout=False, **place)
