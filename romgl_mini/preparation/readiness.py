"""Refusing to fit a study that plainly needs `prepare`."""

from ..checks import listed
from ..studies.labels import BATCH, column_like
from ..studies.study import Study, require_study
from .design import explained, filled_in
from .samples import FAR, outliers
from .scale import scale_of

WILD = 15  # the tests shrink a sample up to here, but beyond it drags its state's mean too far
LARGE_SHARE = 0.2  # of the variance within states; a batch that explains more wrecks a network


def require_ready(study: Study, robust: bool = False) -> None:
    """Raise an error that names what is wrong. A `robust` method bears milder outliers."""
    require_study(study)
    if study.prepared:
        return
    batch = column_like(BATCH, study.sample_info, whole=False)
    if scale := scale_of(study):
        cause = f"The values look like {scale}, which need a log scale"
    elif len(far := study.states.index[outliers(study, study.groups, WILD if robust else FAR)]):
        cause = f"The samples {listed(far)} are so unlike the rest that they would decide the edges"
    elif batch and explained(study, filled_in(study.sample_info[[batch]]))[batch] > LARGE_SHARE:
        cause = f"The column '{batch}' explains much of the variation, which would pose as edges"
    else:
        return
    raise ValueError(f"{cause}. Pass rm.prepare(study), or to insist, study.as_is().")
