"""`streamsvm promote`."""

from pathlib import Path

from pydantic import Field

from streamsvm.run.succession import promote
from streamsvm.settings import Settings
from streamsvm_adapters.cli.borrowing import borrowed_state
from streamsvm_adapters.wording import changes


class Options(Settings):
    """Make a challenger the champion. The former champion goes on as a challenger."""

    folder: Path = Field(description="a state folder; a running `consume` makes way")
    name: str = Field(description="the challenger")


def main(options: Options) -> int:
    with borrowed_state(options.folder) as folder:
        run = promote(folder, options.name)
    former = [*run.challengers][-1]
    print(f"{options.name} is the champion, from version {run.trainee.version} on.")
    print(f"The former champion is now the challenger {former.name}:{changes(former.changes)}.")
    return 0
