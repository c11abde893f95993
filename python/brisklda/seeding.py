"""Seed words as base counts: a prior that differs by topic, and so lasts as long as the chain."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np
from scipy import sparse

from brisklda.corpus import Corpus, Lexicon
from brisklda.sampler.machine import Machine
from brisklda.sampler.state import Recipe

SeedWords = Mapping[str, Iterable[str]]

# A seed word's prior count is its own frequency, so that most of its tokens follow it. Rare seeds
# are raised until together they make this share of an average topic, so that they can hold it.
LEAST_SHARE = 0.05


def seeded(recipe: Recipe, seed_words: SeedWords, corpus: Corpus, lexicon: Lexicon) -> Recipe:
    """The recipe with its first topics named and guided by the seed words."""
    if not isinstance(seed_words, Mapping):
        raise TypeError("seed_words must map each topic's name to a list of words")
    if len(seed_words) > recipe.n_topics:
        raise ValueError(
            f"seed_words names {len(seed_words)} topics, but n_topics is {recipe.n_topics}"
        )
    if not lexicon.named:
        raise ValueError("seed words need a vocabulary: use Corpus.from_matrix(X, vocabulary)")
    frequencies = corpus.word_counts()
    base = sparse.dok_matrix((len(lexicon), recipe.n_topics), dtype=np.int32)
    missing: list[str] = []
    for topic, (name, words) in enumerate(seed_words.items()):
        if isinstance(words, str) or not isinstance(words, Iterable):
            raise TypeError(f"seed_words[{name!r}] must be a list of words, not {words!r:.60}")
        ids = {word: _word_id(word, lexicon) for word in map(str, words)}
        found = {i for i in ids.values() if i is not None}
        if not found:
            raise ValueError(
                f"none of the seed words of {name!r} is in the vocabulary: {list(ids)}"
            )
        missing += [word for word, i in ids.items() if i is None]
        least = int(LEAST_SHARE * corpus.n_tokens / recipe.n_topics / len(found)) + 1
        for i in found:
            base[i, topic] = max(frequencies[i], least)
    if missing:
        warnings.warn(f"seed words not in the vocabulary: {', '.join(missing)}", stacklevel=4)
    return replace(
        recipe,
        base=base.tocsr().sorted_indices(),
        topic_names=tuple(map(str, seed_words)),
        missing_seed_words=tuple(missing),
    )


def first_topics(corpus: Corpus, recipe: Recipe, machine: Machine) -> np.ndarray:
    """A topic for each token: a seeded one in documents rich in its seeds, and else any other.

    From an unguided start a theme can form in some other topic, and then the seeds cannot move it.
    """
    assert recipe.base is not None
    n_seeded, n_topics = len(recipe.topic_names), recipe.n_topics
    seeds = (recipe.base[:, :n_seeded] > 0).astype(np.float64)
    per_usual = sparse.diags(corpus.n_tokens / np.maximum(1, seeds.T @ corpus.word_counts()))
    # RandomState, unlike Generator, gives the same stream in every release of NumPy.
    rng = np.random.RandomState(divmod(recipe.seed, 2**32))
    topics, done = machine.array(corpus.n_tokens, np.uint16), 0
    for tokens, lengths in corpus.chunks():
        cells = 1 / lengths.repeat(lengths), tokens, np.r_[0, lengths.cumsum()]
        shares = sparse.csr_matrix(cells, (len(lengths), seeds.shape[0]))
        lifts = shares @ seeds @ per_usual  # how many times its usual share of a topic's seeds
        lift = lifts.max(axis=1).toarray().ravel().repeat(lengths)
        guided = np.asarray(lifts.argmax(axis=1)).ravel().repeat(lengths)
        others = rng.randint(n_seeded % n_topics, n_topics, len(tokens), np.int32)
        topics[done : done + len(tokens)] = np.where(
            rng.rand(len(tokens)) * lift > 1, guided, others
        )
        done += len(tokens)
    return topics


def _word_id(word: str, lexicon: Lexicon) -> int | None:
    """The word as it stands, or else as the tokeniser would make it."""
    if word in lexicon.index or lexicon.tokenizer is None:
        return lexicon.index.get(word)
    corpus = lexicon.align([word])
    return int(corpus.tokens[0]) if corpus.n_tokens == 1 and not corpus.n_unknown else None
