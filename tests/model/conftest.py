import functools

import pytest

from contract import is_fast, quick, themed_corpus


@pytest.fixture
def corpus():
    return themed_corpus()


@pytest.fixture(params=["fast", "exact"])
def make(request, corpus):
    """Makes an unfitted model that takes one of the two paths on `corpus`."""
    maker = functools.partial(quick, exact=request.param == "exact")
    assert is_fast(maker(n_iter=0).fit(corpus)) == (request.param == "fast")
    return maker


@pytest.fixture
def model(make, corpus):
    return make().fit(corpus)
