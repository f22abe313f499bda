"""Remake data/sachs_*.csv* from a clone of cmu-phil/example-causal-datasets, at commit a23adc3.

python tools/make_sachs.py example-causal-datasets
"""

import hashlib
import re
import sys
from io import BytesIO
from pathlib import Path

import pandas as pd

DATA = Path(__file__).parents[1] / "data"
SHA256 = {
    "data/sachs.2005.continuous.txt": (
        "a488589b0f021b2a261ff2c696a908c6823051b0d98693e0fa0e78bb12097063"
    ),
    "data/sachs.2005.continuous.discrete.experimental.mixed.maximum.2.txt": (
        "c1c4b12bdbb2c5411f7410fa65792a3191500e4b5276df2f7d1bf35a41a42c71"
    ),
    "ground.truth/sachs.2005.ground.truth.graph.txt": (
        "2406ec0f9cd34bcbcd33fb74282386232330a630dba68c0f2d01a0d985a652b9"
    ),
}


def checked(name):
    content = Path(sys.argv[1], "real/sachs", name).read_bytes()
    if hashlib.sha256(content).hexdigest() != SHA256[name]:
        sys.exit(f"{name} is not the file that the shipped data was made from.")
    return content


intensities, with_conditions, graph = map(checked, SHA256)
cells = pd.read_csv(BytesIO(intensities), sep="\t")
cells.index = pd.Index([f"cell{number + 1}" for number in cells.index], name="cell")
cells.to_csv(DATA / "sachs_expression.csv.gz", compression={"method": "gzip", "mtime": 0})

# The same cells in the same order, with a column of 0 and 1 for each reagent.
reagents = pd.read_csv(BytesIO(with_conditions), sep="\t").drop(columns=cells.columns)
conditions = ["+".join(reagents.columns[given == 1]) for given in reagents.to_numpy()]
pd.Series(conditions, cells.index, name="state").to_csv(DATA / "sachs_samples.csv")

links = re.findall(r"(\w+) --> (\w+)", graph.decode())
pd.DataFrame(links, columns=["source", "target"]).to_csv(DATA / "sachs_accepted.csv", index=False)
