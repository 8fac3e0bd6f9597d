"""`streamsvm rollback`."""

import shlex
from pathlib import Path

from pydantic import Field

from streamsvm.run.succession import roll_back
from streamsvm.settings import Settings
from streamsvm_adapters.cli.borrowing import borrowed_state
from streamsvm_adapters.wording import changes


class Options(Settings):
    """Restore an earlier model. The stream's position and the waiting labels stay as they are."""

    folder: Path = Field(description="a state folder; a running `consume` makes way")
    to: int = Field(ge=0, description="restore the latest kept model at or before this version")


def main(options: Options) -> int:
    with borrowed_state(options.folder) as folder:
        restored, version, settings, challengers = roll_back(folder, options.to)
    print(f"The model of version {restored} answers again, as version {version}.")
    if settings:
        print(f"Its settings are back too: {changes(settings)}")
    if challengers is not None:
        print(f"The challengers are now: {', '.join(challengers) or 'none'}")
    print(f"To undo this: streamsvm rollback {shlex.quote(str(folder.path))} --to {version - 1}")
    return 0
