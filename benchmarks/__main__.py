import os

# One thread on both sides, and each BLAS free to pick its own kernels. R inherits these.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
os.environ.update(TQDM_DISABLE="1")
os.environ.pop("OPENBLAS_CORETYPE", None)
os.environ.pop("OPENBLAS_L2_SIZE", None)

import platform
import sys
import warnings

import numpy as np
import scipy

import romgl_mini as rm

from . import evidence, explorers, peers, workloads

PARTS = {
    "networks": peers.networks,
    "p1": peers.p1,
    "studies": workloads.studies,
    "scale": workloads.scale,
    "tests": evidence.speed,
    "edges": evidence.edges,
    "counts": evidence.counts,
    "dependence": evidence.dependence,
    "borrowing": evidence.borrowing,
    "preparation": evidence.preparation,
    "held-out": evidence.judged,
    "power": evidence.against_peers,
    "differences": evidence.differences,
    "controls": evidence.controls,
    "bandwidths": evidence.bandwidths,
    "interfaces": workloads.interfaces,
    "explorers": explorers.run,
}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(PARTS):
        sys.exit(f"Unknown parts {sorted(unknown)}; choose from {', '.join(PARTS)}.")
    warnings.simplefilter("ignore", rm.DataWarning)
    print(f"Python {platform.python_version()}, NumPy {np.__version__}, SciPy {scipy.__version__}")
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
