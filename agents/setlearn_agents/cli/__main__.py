"""`python -m setlearn_agents.cli`."""

import sys

from setlearn_agents.cli import main

if __name__ == "__main__":
    sys.exit(main())
