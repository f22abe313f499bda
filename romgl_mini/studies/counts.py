"""The counts behind a study's values, which the tests need in order to allow for their noise."""

from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True, eq=False)
class Counts:
    """Samples x genes `molecules`, dense or sparse; each sample's `depth`; genes' `share` in it."""

    molecules: Any
    depth: np.ndarray
    share: np.ndarray

    def part(self, rows: np.ndarray, columns: np.ndarray) -> "Counts":
        """The same for some samples and genes."""
        return Counts(self.molecules[:, columns][rows], self.depth[rows], self.share[columns])
