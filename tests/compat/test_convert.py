import subprocess
import sys

import numpy as np
import pytest

import brisklda
from brisklda import LDA, Corpus
from brisklda.compat import to_gensim, to_pyldavis


@pytest.fixture(scope="module")
def model(counts):
    return LDA(4, 200, random_state=0).fit(Corpus.from_matrix(counts, [f"w{i}" for i in range(60)]))


def test_pyldavis_shows_each_topic_under_its_own_number(model, counts, assert_shown):
    pytest.importorskip("pyLDAvis")
    for data in to_pyldavis(model, n_jobs=1), to_pyldavis(model, counts[:30], n_jobs=1):
        assert data.topic_order == data.topic_coordinates.topics.tolist() == [0, 1, 2, 3]
        assert_shown(data, model.topic_word_, model.vocabulary_, first=0)
        assert '"Topic0"' in data.to_json()


def test_gensim_gets_the_same_topics_and_infers_about_the_same(model, counts):
    gensim = pytest.importorskip("gensim")
    theirs = to_gensim(model)
    assert type(theirs) is gensim.models.LdaModel
    np.testing.assert_allclose(theirs.get_topics(), model.topic_word_, rtol=1e-12)
    texts = [model.corpus_.words(d) for d in range(len(counts))]
    gamma = theirs.inference([theirs.id2word.doc2bow(text) for text in texts])[0]
    np.testing.assert_allclose(
        gamma / gamma.sum(axis=1)[:, None], model.transform(counts), atol=0.03
    )
    counted = gensim.corpora.Dictionary(texts)
    assert theirs.id2word.dfs[7] == counted.dfs[counted.token2id["w7"]]


def test_a_model_without_its_documents_converts_too(model, tmp_path):
    pytest.importorskip("gensim")
    model.save(tmp_path / "m", inference_only=True)
    theirs = to_gensim(brisklda.load(tmp_path / "m"))
    np.testing.assert_allclose(theirs.get_topics(), model.topic_word_, rtol=1e-12)


def test_the_exchange_and_the_lda_adapter_import_no_peer():
    code = (
        "import sys, brisklda.compat.lda, brisklda.compat.mallet;"
        "sys.exit(bool({'lda', 'gensim', 'sklearn', 'pyLDAvis'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
