from collections.abc import Callable
from typing import ClassVar

import numpy as np

MAX_TOPICS: int
MAX_FLOAT_LANE_TOPICS: int
MAX_LANE_TOPICS: int
MIN_PRIOR: float
MAX_PRIOR: float

_Array = np.ndarray
_Exchange = Callable[[_Array, _Array, _Array], tuple[_Array, _Array, _Array]]

def word_ids(index: dict[str, int], words: tuple[str, ...], /) -> bytes: ...
def thread_limit() -> int: ...
def token_bytes(n_words: int, n_topics: int, /) -> int: ...
def instruction_sets() -> list[str]: ...
def tidy_histogram(bins: _Array, /) -> _Array: ...
def log_rising_sum(bins: _Array, priors: _Array, /) -> float: ...
def learn_prior(
    prior: _Array,
    copies: int,
    counts: _Array,
    sizes: _Array,
    n_steps: int,
    floor: float,
    ceiling: float,
    /,
) -> _Array: ...
def uniforms(seed: int, sweep: int, document: int, n_tokens: int, draw: int, /) -> _Array: ...
def draw(weights: _Array, u_column: float, u_line: float, /) -> int: ...
def pseudo_counts(
    table: Table,
    alpha: _Array,
    eta: _Array,
    tokens: _Array,
    offsets: _Array,
    max_passes: int,
    tolerance: float,
    n_threads: int,
    /,
) -> _Array: ...

class Table:
    def __init__(self, n_topics: int, frequencies: _Array, dense_from: int, /) -> None: ...
    @staticmethod
    def bytes_needed(n_topics: int, frequencies: _Array, dense_from: int, /) -> float: ...
    def fill(self, counts: _Array, topics: _Array, starts: _Array, /) -> None: ...
    def counts(self) -> tuple[_Array, _Array, _Array]: ...
    def phi(self, eta: _Array, denominators: _Array, n_threads: int, /) -> _Array: ...
    def totals(self) -> _Array: ...
    def histogram(self, n_threads: int, /) -> _Array: ...

class Schedule:
    def __init__(self, offsets: _Array, sequential: bool, share: int, n_shares: int, /) -> None: ...
    @property
    def n_rounds(self) -> int: ...
    @property
    def n_tokens(self) -> int: ...

class Pass:
    RESAMPLE: ClassVar[Pass]
    OVERRELAX: ClassVar[Pass]
    PLACE: ClassVar[Pass]
    REPLAY: ClassVar[Pass]

class Chain:
    round: int
    def __init__(
        self,
        table: Table,
        schedule: Schedule,
        tokens: _Array,
        offsets: _Array,
        memory: _Array,
        seed: int,
        n_threads: int,
        lanes_from: int,
        /,
    ) -> None: ...
    def set_priors(self, alpha: _Array, eta: _Array, eta_share: float, /) -> None: ...
    def run(self, kind: Pass, n_rounds: int, exchange: _Exchange | None, /) -> None: ...
    def set_topics(self, topics: _Array, /) -> None: ...
    def topics(self, first: int, last: int, /) -> _Array: ...
    def histogram(self) -> _Array: ...
    @property
    def isa(self) -> str: ...
    @property
    def lane_tokens(self) -> int: ...

class Inference:
    def __init__(self, table: Table, alpha: _Array, eta: _Array, /) -> None: ...
    def expected_counts(
        self,
        tokens: _Array,
        offsets: _Array,
        seed: int,
        burn_in: int,
        n_samples: int,
        n_threads: int,
        /,
    ) -> _Array: ...

class Cooccurrence:
    def __init__(self, lists: _Array, n_words: int, window: int, /) -> None: ...
    def add(self, tokens: _Array, offsets: _Array, /) -> None: ...
    def counts(self) -> _Array: ...
    @property
    def n_windows(self) -> int: ...

def shuffle_by_content(tokens: _Array, offsets: _Array, /) -> _Array: ...
def log_mixtures(
    tokens: _Array,
    offsets: _Array,
    weights: _Array,
    counts: _Array,
    topics: _Array,
    starts: _Array,
    eta: _Array,
    /,
) -> _Array: ...
