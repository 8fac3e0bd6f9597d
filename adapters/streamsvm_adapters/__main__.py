"""`python -m streamsvm_adapters` is the `streamsvm` command."""

import sys

from streamsvm_adapters.cli import main

sys.exit(main())
