import json
import re

import numpy as np
import pytest

from brisklda import LDA, Corpus

THEMES = [
    ["apple", "pear", "plum", "cherry", "melon", "grape"],
    ["train", "tram", "ferry", "truck", "cable", "wagon"],
    ["violin", "cello", "flute", "horn", "drum", "café"],
]


@pytest.fixture(scope="session")
def survey():
    """Texts, and a model whose topic k holds exactly theme k and a part of one common word."""
    rng = np.random.default_rng(0)
    themes = rng.choice(3, 120, p=[0.15, 0.55, 0.3])
    texts = [
        "The "
        + " ".join(rng.choice(THEMES[k], rng.integers(4, 30), p=np.arange(6, 0, -1) / 21)).title()
        + f", and {rng.choice(THEMES[(k + 1) % 3])} common common common."
        for k in themes
    ]
    texts[7] = ""
    metadata = {
        "region": [["north", "south", "east"][k] for k in themes],
        "year": [str(2000 + d % 8) for d in range(120)],
        "email": [f"person{d}@example.org" for d in range(120)],
    }
    ids = [f"r{d}" for d in range(120)]
    corpus = Corpus.from_texts(texts, min_df=1, max_df=1.0, ids=ids, metadata=metadata)
    home = {word: k for k, theme in enumerate(THEMES) for word in theme}
    topics = [home.get(word, k) for d, k in enumerate(themes) for word in corpus.words(d)]
    return texts, LDA.from_assignments(corpus, topics, n_topics=3, alpha=0.1, eta=0.01)


@pytest.fixture
def contents(tmp_path):
    """Writes a report, and reads back the data in it."""

    def write(model, *args, **options):
        model.report(tmp_path / "report.html", *args, **options)
        page = (tmp_path / "report.html").read_text("utf-8")
        return json.loads(re.search('application/json">(.*?)</script>', page)[1])

    return write
