"""The benchmark: brisklda beside its peers. Run ``python -m bench --help``."""
