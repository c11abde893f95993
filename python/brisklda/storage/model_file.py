"""A snapshot of a model as named arrays and one JSON description, checked on the way back."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from brisklda import _core, checks
from brisklda.corpus import Corpus, Lexicon
from brisklda.corpus.sequences import Numbered
from brisklda.fitted import Snapshot
from brisklda.sampler.machine import Machine
from brisklda.sampler.state import Priors, Recipe
from brisklda.sampler.table import word_totals
from brisklda.storage import container
from brisklda.storage.container import Path
from brisklda.text import Tokenizer

Arrays = dict[str, np.ndarray]

SETTINGS = "n_topics", "n_iter", "alpha", "eta", "exact", "warm_up", "tol", "seed_words"
_DOCUMENTS = "tokens", "offsets", "assignments", "base.starts", "base.topics", "base.values"
_SWITCHES = "exact", "warm_up", "learn_alpha", "learn_eta"


def write(path: Path, snapshot: Snapshot, settings: dict[str, Any]) -> None:
    """Save a model, with those of the arguments of `LDA` that belong to it."""
    kept = {name: settings[name] for name in SETTINGS}
    if isinstance(seeds := kept["seed_words"], Mapping):
        kept["seed_words"] = {str(name): words for name, words in seeds.items()}
    container.write(path, to_arrays(snapshot, settings=kept))


def read(path: Path, machine: Machine, inference_only: bool) -> tuple[Snapshot, dict[str, Any]]:
    """A saved model, and the arguments of `LDA`."""
    arrays = read_arrays(path, machine, _DOCUMENTS if inference_only else ())
    with checking(path):
        snapshot, about = from_arrays(arrays)
        settings = {name: about["settings"][name] for name in SETTINGS if name in about["settings"]}
    if snapshot.corpus is None:
        snapshot = replace(snapshot, assignments=None)
    return snapshot, {"n_topics": snapshot.recipe.n_topics, **settings}


def read_arrays(path: Path, machine: Machine, skip: tuple[str, ...] = ()) -> Arrays:
    """The arrays of a file: in the machine's scratch folder, if it has one."""
    return container.read(path, None if machine.scratch is None else machine.array, skip)


@contextmanager
def checking(path: Path) -> Iterator[None]:
    """Report contents that make no sense as damage to the file."""
    try:
        yield
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError) as error:
        raise container.damaged(path, f"its contents do not agree ({error})") from None


def to_arrays(snapshot: Snapshot, **extra: Any) -> Arrays:
    """`extra` goes into the description."""
    lexicon, recipe, priors = snapshot.lexicon, snapshot.recipe, snapshot.priors
    about = {
        **{name: getattr(recipe, name) for name in vars(recipe) if name != "base"},
        "position": snapshot.position,
        "trace": priors.trace,
        "vocabulary": list(lexicon.vocabulary) if lexicon.named else None,
        "tokenizer": lexicon.tokenizer and lexicon.tokenizer.settings(),
        **extra,
    }
    arrays = {"alpha": priors.alpha, "eta": priors.eta, **_split("counts", snapshot.counts)}
    if snapshot.assignments is not None:
        arrays["assignments"] = snapshot.assignments
    if (corpus := snapshot.corpus) is not None:
        arrays |= {"tokens": corpus.tokens, "offsets": corpus.offsets}
        numbered = isinstance(corpus.ids, range) and corpus.ids == range(len(corpus))
        about |= {"ordered": corpus.ordered, "ids": None if numbered else list(corpus.ids)}
        if recipe.base is not None:
            arrays |= _split("base", recipe.base)
    text = json.dumps(about, default=_plain, separators=(",", ":"))
    return {**arrays, "about": np.frombuffer(text.encode(), np.uint8)}


def _plain(value: Any) -> Any:
    if isinstance(value, (set, frozenset)):
        return sorted(value)
    if hasattr(value, "tolist") and not isinstance(value, np.datetime64):
        return value.tolist()
    if hasattr(value, "keys"):
        return dict(value)
    return list(value) if isinstance(value, Collection) and type(value) is not bytes else str(value)


def _split(name: str, counts: sparse.csr_matrix) -> Arrays:
    return {
        f"{name}.starts": counts.indptr.astype(np.int64),
        f"{name}.topics": counts.indices.astype(np.uint16),
        f"{name}.values": counts.data,
    }


def from_arrays(arrays: Arrays) -> tuple[Snapshot, dict[str, Any]]:
    """The snapshot and the description. Every size and index is checked."""
    about = json.loads(arrays["about"].tobytes())
    n_topics = checks.whole_number(about["n_topics"], "n_topics", 1, _core.MAX_TOPICS)
    counts = _join("counts", arrays, n_topics)
    lexicon = _lexicon(about, counts.shape[0])
    base = _join("base", arrays, n_topics) if "base.starts" in arrays else None
    _require(base is None or base.shape == counts.shape, "the base counts' shape")
    recipe = Recipe(
        n_topics,
        checks.whole_number(about["seed"], "seed", 0, 2**64 - 1),
        **{name: bool(about[name]) for name in _SWITCHES},
        base=base,
        batch=checks.whole_number(about["batch"], "batch", 0),
        topic_names=tuple(map(str, about["topic_names"]))[:n_topics],
        missing_seed_words=tuple(map(str, about["missing_seed_words"])),
    )
    alpha = checks.prior(arrays["alpha"], "alpha", n_topics, "topics")
    eta = checks.prior(arrays["eta"].squeeze(), "eta", len(lexicon), "words")
    if alpha is None or eta is None:
        raise ValueError("the priors")
    trace = tuple(
        (checks.whole_number(sweep, "sweep", 0), float(a), float(b), float(c))
        for sweep, a, b, c in about["trace"]
    )
    sweeps, rounds = (checks.whole_number(n, "position", 0) for n in about["position"])
    assignments = arrays.get("assignments")
    _require(assignments is None or _all_below(assignments, np.uint16, n_topics), "the assignments")
    corpus = _corpus(about, arrays, lexicon) if "tokens" in arrays else None
    if corpus is not None:
        n_tokens = _total(counts) - (0 if base is None else _total(base))
        _require(n_tokens == corpus.n_tokens, "the total of the counts")
    priors = Priors(alpha, eta, trace)
    return Snapshot(lexicon, recipe, priors, (sweeps, rounds), counts, corpus, assignments), about


def _require(holds: Any, part: str) -> None:
    if not holds:
        raise ValueError(part)


def _total(counts: sparse.csr_matrix) -> int:
    return int(counts.data.sum(dtype=np.int64))


def _all_below(values: np.ndarray, dtype: Any, limit: int) -> bool:
    if values.dtype != dtype:
        return False
    return not values.size or bool(values.view(f"u{values.itemsize}").max() < limit)


def _join(name: str, arrays: Arrays, n_topics: int) -> sparse.csr_matrix:
    starts, topics, values = (arrays[f"{name}.{part}"] for part in ("starts", "topics", "values"))
    _require(_all_below(starts, np.int64, len(topics) + 1) and len(starts) > 1, f"{name}.starts")
    _require((np.diff(starts) >= 0).all() and starts[-1] == len(topics), f"{name}.starts")
    _require(_all_below(topics, np.uint16, n_topics), f"{name}.topics")
    _require(_all_below(values, np.int32, 2**31) and values.all(), f"{name}.values")
    counts = sparse.csr_matrix(
        (values, topics.astype(np.int32), starts), (len(starts) - 1, n_topics)
    )
    _require(counts.has_canonical_format and word_totals(counts).max() < 2**31, name)
    return counts


def _lexicon(about: dict[str, Any], n_words: int) -> Lexicon:
    words, tokenizer = about["vocabulary"], about["tokenizer"]
    tokenizer = None if tokenizer is None else Tokenizer.from_settings(tokenizer)
    if words is None:
        return Lexicon(Numbered(n_words), False, tokenizer)
    _require(isinstance(words, list) and len(words) == n_words, "the vocabulary")
    _require(set(map(type, words)) == {str}, "the vocabulary")
    return Lexicon(words, True, tokenizer)


def _corpus(about: dict[str, Any], arrays: Arrays, lexicon: Lexicon) -> Corpus:
    tokens, ids = arrays["tokens"], about["ids"]
    _require(_all_below(tokens, np.int32, len(lexicon)), "the tokens")
    _require(len(arrays["assignments"]) == len(tokens) > 0, "the number of assignments")
    return Corpus(
        tokens,
        arrays["offsets"],
        lexicon.vocabulary,
        ordered=bool(about["ordered"]),
        named=lexicon.named,
        tokenizer=lexicon.tokenizer,
        ids=ids and [tuple(one) if isinstance(one, list) else one for one in ids],
    )
