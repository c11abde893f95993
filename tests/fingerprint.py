"""Prints a digest of several models, for .ci/platforms to compare between builds and machines."""

import hashlib
import platform
import random
import sys

import numpy as np
import scipy

from brisklda import LDA, Corpus, _core

# Between them they reach the sequential sampler, each kernel, the warm-up and prior learning.
SETTINGS = [
    {"n_topics": 7, "exact": True},
    {"n_topics": 7},
    {"n_topics": 50, "seed_words": {"first": ["w0", "w1"]}},
    {"n_topics": 200},
    {"n_topics": 200, "eta": 300},
    {"n_topics": 600},
    {"n_topics": 1500, "alpha": 0.01},
]


def documents(n, rng):
    """Made with `random.random` and plain arithmetic, which are the same everywhere."""
    for _ in range(n):
        theme, length = 100 * int(8 * rng.random()), int(150 * rng.random())
        yield [f"w{theme + int(300 * rng.random() * rng.random())}" for _ in range(length)]


def digest(array):
    return hashlib.sha256(np.asarray(array).tobytes()).hexdigest()[:12]


def main():
    print(
        f"{platform.machine()}, Python {platform.python_version()}, NumPy {np.__version__}, "
        f"SciPy {scipy.__version__}, {_core.instruction_sets()[-1]} kernels",
        file=sys.stderr,
    )
    rng = random.Random(0)
    book = [word for page in documents(200, rng) for word in page]  # sampled in segments
    corpus, new = Corpus.from_tokens([*documents(300, rng), book]), list(documents(20, rng))
    for settings in SETTINGS:
        model = LDA(n_iter=70, random_state=1, progress=False, **settings).fit(corpus)
        names = "assignments_", "alpha_", "eta_", "topic_word_", "doc_topic_"
        for name in names:
            print(settings, name, digest(getattr(model, name)))
        print(settings, "transform", digest(model.transform(new)))
        print(settings, "transform, one document", digest(model.transform(new[:1])))
        print(settings, "update", digest(model.update(new, 5).assignments_))


if __name__ == "__main__":
    main()
