"""``python -m brisklda``."""

from brisklda.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
