"""One evaluator for every model, from its topic-word matrix and its alpha alone."""

from __future__ import annotations

import numpy as np
from scipy import sparse

from bench.corpora import Dataset, row_lengths

SHORT = 16  # tokens
BURN_IN, SWEEPS = 10, 100
PASSES = 30
BLOCK_CELLS = 100_000  # (word, topic) pairs worked on at once, to stay in the cache
MAX_CELLS = 20_000_000  # (word, topic) pairs in a held-out set: about a second of work
MAX_LABELLED = 4000


def halves(counts: sparse.csr_matrix) -> tuple[sparse.csr_matrix, sparse.csr_matrix]:
    """Send each token, by a fixed coin, to the observed half or to the scored half."""
    observed = counts.copy()
    observed.data = np.random.RandomState(0).binomial(counts.data, 0.5)
    observed.eliminate_zeros()
    return observed, counts - observed


def expected_topic_counts(
    counts: sparse.csr_matrix, word_topic: np.ndarray, alpha: np.ndarray
) -> np.ndarray:
    """The sampler's update with probabilities in place of draws (CVB0, Asuncion et al. 2009)."""
    rows = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))
    by_document = sparse.csr_matrix(
        (counts.data.astype(np.float32), np.arange(counts.nnz), counts.indptr),
        shape=(counts.shape[0], counts.nnz),
    )
    phi = word_topic[counts.indices]
    shares = np.zeros_like(phi)
    n_dk = earlier = by_document @ shares
    for _ in range(PASSES):
        weights = n_dk[rows]
        weights -= shares
        weights += alpha
        weights *= phi
        weights *= 1 / np.einsum("ik->i", weights)[:, None]
        shares, earlier, n_dk = weights, n_dk, by_document @ weights
    # All tokens move at once, so a document can swing between two states.
    return (n_dk + earlier) / 2


def sampled_topic_counts(
    counts: sparse.csr_matrix, word_topic: np.ndarray, alpha: np.ndarray
) -> np.ndarray:
    """Gibbs sampling from a fixed seed, one token of every document at a time."""
    lengths = row_lengths(counts)
    starts = np.cumsum(lengths) - lengths
    phi = word_topic[np.repeat(counts.indices, counts.data)]
    rng = np.random.RandomState(0)
    z = np.zeros(len(phi), dtype=int)
    n_dk = np.zeros((len(lengths), len(alpha)), dtype=np.float32)
    total = np.zeros_like(n_dk)
    for sweep in range(BURN_IN + SWEEPS):
        for place in range(lengths.max()):
            d = np.flatnonzero(lengths > place)
            i = starts[d] + place
            n_dk[d, z[i]] -= sweep > 0  # the first sweep adds the tokens one by one
            weights = (n_dk[d] + alpha) * phi[i]
            cumulative = weights.cumsum(axis=1)
            z[i] = (cumulative >= rng.rand(len(d), 1) * cumulative[:, -1:]).argmax(axis=1)
            n_dk[d, z[i]] += 1
            if sweep >= BURN_IN:
                total[d] += weights / cumulative[:, -1:]
    return total / SWEEPS


def infer(counts: sparse.csr_matrix, topic_word: np.ndarray, alpha: np.ndarray) -> np.ndarray:
    """Topic proportions of each document, with the topics fixed. The same on every call.

    The quick estimate is too sure of a short document when alpha is small, so those are sampled.
    """
    used = np.flatnonzero(counts.getnnz(axis=0))
    counts = counts[:, used]
    word_topic = np.ascontiguousarray(topic_word[:, used].T, dtype=np.float32)
    model = word_topic, alpha.astype(np.float32)
    theta = np.tile(alpha.astype(np.float64), (counts.shape[0], 1))
    is_short = row_lengths(counts) <= SHORT
    if is_short.any():
        theta[is_short] += sampled_topic_counts(counts[is_short], *model)
    if len(long := np.flatnonzero(~is_short)):
        n_blocks = min(len(long), 1 + counts.nnz * len(alpha) // BLOCK_CELLS)
        for rows in np.array_split(long, n_blocks):
            theta[rows] += expected_topic_counts(counts[rows], *model)
    return theta / theta.sum(axis=1, keepdims=True)


def perplexity_of(scored: sparse.csr_matrix, theta: np.ndarray, topic_word: np.ndarray) -> float:
    """exp(-mean log p(token)) of `scored`, given each document's topic proportions."""
    cells = scored.tocoo()
    p = np.zeros(cells.nnz)
    for in_document, of_word in zip(theta.T.copy(), topic_word, strict=True):
        p += in_document[cells.row] * of_word[cells.col]
    return float(np.exp(-(cells.data @ np.log(p)) / cells.data.sum()))


def perplexity(held_out: sparse.csr_matrix, topic_word: np.ndarray, alpha: np.ndarray) -> float:
    """Document completion. Large K scores fewer documents, so compare only at equal K."""
    observed, scored = halves(held_out)
    n_documents = np.searchsorted(observed.indptr, MAX_CELLS // len(alpha))
    theta = infer(observed[:n_documents], topic_word, alpha)
    return perplexity_of(scored[:n_documents], theta, topic_word)


def npmi(counts: sparse.csr_matrix, topic_word: np.ndarray, n_top: int = 10) -> float:
    """Mean NPMI over pairs of a topic's top words, by the documents they share."""
    present = (counts > 0).astype(np.float64).tocsc()
    first, second = np.triu_indices(n_top, 1)
    scores = []
    for weights in topic_word:
        columns = present[:, np.argsort(-weights, kind="stable")[:n_top]]
        p = (columns.T @ columns).toarray() / counts.shape[0]
        joint = p[first, second] + 1e-12
        scores.append(np.log(joint / (p[first, first] * p[second, second])) / -np.log(joint))
    return float(np.mean(scores))


def label_agreement(data: Dataset, topic_word: np.ndarray, alpha: np.ndarray) -> float | None:
    """Normalised mutual information between documents' top topics and their labels."""
    if data.labels is None:
        return None
    from sklearn.metrics import normalized_mutual_info_score

    top_topics = infer(data.counts[:MAX_LABELLED], topic_word, alpha).argmax(axis=1)
    return float(normalized_mutual_info_score(data.labels[:MAX_LABELLED], top_topics))
