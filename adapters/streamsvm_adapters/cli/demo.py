"""`streamsvm demo`."""

import logging
from importlib.resources import files

from streamsvm_adapters.cli import replay
from streamsvm_adapters.cli.destinations import Reporting
from streamsvm_adapters.cli.output import Printing

_CREDIT = """Is this web page phishing? Each of 1,250 real pages is predicted, then learned.
Data: Website Phishing, by Neda Abdelhamid (UCI Machine Learning Repository), as shipped in river.
"""

log = logging.getLogger(__name__)


class Options(Printing, Reporting):
    """Replay a real data set that ships inside river. It needs no network and no broker."""


def main(options: Options) -> int:
    log.info(_CREDIT)
    data = files("river") / "datasets" / "phishing.csv.gz"  # importing river.datasets is slow
    settings = {"files": [str(data)], "label": "is_phishing", "window": 250}
    return replay.main(replay.Options.of(settings | options.model_dump(by_alias=True)))
