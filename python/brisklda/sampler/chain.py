"""A Markov chain in the core, with the buffers that it borrows."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from brisklda import _core
from brisklda.corpus import Corpus
from brisklda.corpus.stream import document_ranges
from brisklda.resources import require_memory
from brisklda.sampler.histograms import BaseHistograms, histogram_of
from brisklda.sampler.machine import Machine, usable_threads
from brisklda.sampler.state import Priors, Recipe
from brisklda.sampler.table import choose_form, make_table, row_costs, table_bytes, word_totals

# A corpus below either size cannot fill the rounds, and is sampled sequentially.
MIN_DOCUMENTS = 16
MIN_TOKENS = 20_000
# Each thread needs this many tokens of a round to repay its waiting; fewer at larger K.
THREAD_TOKENS = 8_000
# With fewer documents in a slice, a kernel that pays for every lane is the slower one.
LANES_FROM = 5

DOCUMENT_BYTES = 72  # the schedule, at its peak
ROUND_TOKEN_BYTES = 20  # the log of moves, and the work space to apply it


class Chain:
    """The sampler's state. Sweep 0 enters the tokens into the table; the rest resample them."""

    def __init__(self, corpus: Corpus, recipe: Recipe, machine: Machine) -> None:
        self.corpus, self.machine = corpus, machine
        cluster = machine.cluster
        corpus.verify(cluster.number, cluster.size)
        cluster.join(np.zeros(1))  # no one reads tokens until every share has been verified
        self.length_histogram = histogram_of(np.diff(corpus.offsets))
        _, lengths, times = self.length_histogram.T
        n_documents = int(times.sum())
        self.sequential = (
            recipe.exact or n_documents < MIN_DOCUMENTS or corpus.n_tokens < MIN_TOKENS
        )
        frequencies = corpus.word_counts()
        self.base = None
        if recipe.base is not None:
            self.base = BaseHistograms(recipe.base, frequencies)
            frequencies = frequencies + word_totals(recipe.base)
        side_by_side = 0 if self.sequential else n_documents
        form = choose_form(recipe.n_topics, frequencies, side_by_side, corpus.n_tokens)
        token_bytes = _core.token_bytes(len(frequencies), recipe.n_topics)
        self._require_memory(
            table_bytes(recipe.n_topics, frequencies, form), token_bytes, int(lengths[-1])
        )

        schedule = _core.Schedule(corpus.offsets, self.sequential, cluster.number, cluster.size)
        self.n_rounds = schedule.n_rounds
        round_tokens = corpus.n_tokens // self.n_rounds
        work = round_tokens // cluster.size * min(5, 1 + recipe.n_topics // 32)
        worth = 1 if self.sequential else max(1, work // THREAD_TOKENS)
        self.n_threads = min(usable_threads(machine.n_threads), worth)
        # A call into the core takes a fraction of a second, so that Ctrl-C is prompt.
        self._rounds_per_call = 1 + 10**8 // (30 + recipe.n_topics // 10) // round_tokens
        self.table = make_table(recipe.n_topics, frequencies, recipe.base, form)
        self.core = _core.Chain(
            self.table,
            schedule,
            corpus.tokens,
            corpus.offsets,
            machine.array(token_bytes * schedule.n_tokens, np.uint8),
            (recipe.seed + recipe.batch * 0x9E3779B97F4A7C15) % 2**64,
            self.n_threads,
            LANES_FROM,
            row_costs(recipe.n_topics, form, frequencies, corpus.n_tokens / n_documents),
        )

    def _require_memory(self, table: int, token_bytes: int, longest: int) -> None:
        corpus, on_disk = self.corpus, self.machine.scratch is not None
        tokens = 0 if on_disk else token_bytes * corpus.n_tokens // self.machine.cluster.size
        round_tokens = min(corpus.n_tokens, max(2**20, 2 * longest))
        rest = DOCUMENT_BYTES * len(corpus) + ROUND_TOKEN_BYTES * round_tokens + 30 * longest
        advice = " (a scratch folder would keep their assignments on disk)" * (
            tokens > table + rest
        )
        require_memory(table + tokens + rest, f"training on {corpus.n_tokens:,} tokens{advice}")

    @property
    def position(self) -> tuple[int, int]:
        """The sweeps completed, and the rounds completed of the next."""
        sweep, round_in_sweep = divmod(self.core.round, self.n_rounds)
        return sweep - 1, round_in_sweep

    def place(self, priors: Priors) -> None:
        """Draw each token's first topic from the tokens that came before it."""
        self._finish_pass(_core.Pass.PLACE, priors)

    def restore(self, assignments: np.ndarray, position: tuple[int, int]) -> None:
        """Continue from assignments in reading order."""
        sweeps, round_in_sweep = position
        if round_in_sweep >= self.n_rounds:
            raise ValueError(f"the chain stopped in round {round_in_sweep} of {self.n_rounds}")
        self.core.set_topics(assignments)
        self._finish_pass(_core.Pass.REPLAY, Priors(np.ones(len(self.table.totals())), np.ones(1)))
        self.core.round = (sweeps + 1) * self.n_rounds + round_in_sweep

    def _finish_pass(self, kind: _core.Pass, priors: Priors) -> None:
        self.core.set_priors(priors.alpha, priors.eta, priors.eta_share)
        for _ in self._calls(kind, 0):
            pass

    def resample(self, priors: Priors, until: int, overrelax: bool) -> Iterator[None]:
        """Run until that many sweeps are complete, yielding now and then."""
        self.core.set_priors(priors.alpha, priors.eta, priors.eta_share)
        return self._calls(_core.Pass.OVERRELAX if overrelax else _core.Pass.RESAMPLE, until)

    def _calls(self, kind: _core.Pass, until: int) -> Iterator[None]:
        while (left := (until + 1) * self.n_rounds - self.core.round) > 0:
            self.core.run(kind, min(left, self._rounds_per_call), self.machine.cluster.exchange)
            yield

    def doc_histogram(self) -> np.ndarray:
        """Rows of (topic, n_dk, how many documents have it)."""
        return _core.tidy_histogram(self.machine.cluster.join(self.core.histogram()))

    def word_histogram(self) -> np.ndarray:
        """Rows of (0, n_kw, how many cells have it)."""
        bins = self.table.histogram(self.n_threads)
        return _core.tidy_histogram(np.vstack([bins, self.base.idle_cells])) if self.base else bins

    def assignments(self) -> np.ndarray | None:
        """Every token's topic in reading order, on the cluster's first process."""
        offsets, cluster = self.corpus.offsets, self.machine.cluster
        topics = None if cluster.number else self.machine.array(self.corpus.n_tokens, np.uint16)
        for start, stop in document_ranges(offsets):
            part = cluster.add_up(self.core.topics(start, stop))
            if topics is not None:
                topics[offsets[start] : offsets[stop]] = part
        return topics
