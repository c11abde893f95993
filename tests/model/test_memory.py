import re
import sys

import pytest

from contract import run_python

pytestmark = [
    pytest.mark.memory,
    pytest.mark.skipif(sys.platform != "linux", reason="reads /proc and caps the address space"),
]


def test_a_thousand_cycles_leak_nothing():
    # The collector is off, so a cycle of references would count as a leak too.
    growth = run_python("""
        import gc, pickle
        from brisklda.sampler import chain
        chain.MIN_TOKENS, corpus = 0, themed_corpus()[:30]

        def usage_after(n_cycles):
            for i in range(n_cycles):
                model = quick(4 + 200 * (i % 2), 1, exact=i % 3 == 0).fit(corpus, id)
                model.transform(corpus[:3], 2), model.doc_topic_, model.topic_word_
                model.update(corpus[:3], 1)
                del model
            resident = int(Path("/proc/self/statm").read_text().split()[1])
            return np.array([resident * os.sysconf("SC_PAGE_SIZE"), sys.getallocatedblocks()])

        gc.disable()
        before = usage_after(1300)  # until the interpreter's lists of free objects are full
        print(*usage_after(1000) - before)
    """)
    n_bytes, n_objects = map(int, growth.split())
    assert n_bytes < 1_000_000 and n_objects < 900


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("LDA(10**9).fit([[1]])", "ValueError: n_topics must be from 1 to 65,000"),
        ("LDA().fit([[2**31]])", "ValueError: .*2,147,483,647"),
        ("LDA().fit([[2**30, 2**30]])", "ValueError: .*document.*2,147,483,647"),
        ("LDA().fit([[2**30], [2**30]])", "ValueError: .*word.*2,147,483,647"),
        ("LDA().fit(one_cell(1, 2**31))", "ValueError: .*columns.*2,147,483,647"),
        ("LDA().fit(np.eye(5) * 2**30)", "MemoryError: .*5,368,709,120 tokens.* GB"),
        ("LDA().fit(one_cell(1, 2**31 - 1))", "MemoryError: .*needs about .* GB"),
        ("LDA().fit(one_cell(2**33, 1))", "MemoryError: .* Gi?B"),
        ("LDA().fit([[10**8]])", "MemoryError: training on 100,000,000 tokens needs about"),
        ("LDA(65_000, 0).fit(np.ones((1, 10**4))).topic_word_", "MemoryError: .*needs about"),
        ("LDA(65_000, 0).fit(one_cell(10**4, 1)).doc_topic_", "MemoryError: .*10,000 documents"),
        ("LDA(65_000, 0).fit([[1]]).transform(one_cell(10**4, 1))", "MemoryError: .*needs about"),
    ],
)
def test_a_job_past_a_limit_is_refused_within_little_memory_and_time(call, message):
    outcome = run_python(f"""
        import resource
        from scipy import sparse

        def one_cell(*shape):
            return sparse.coo_matrix(([1], ([0], [0])), shape)

        size = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (size + 2**30,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
        try:
            {call}
        except (ValueError, MemoryError) as error:
            print(f"{{type(error).__name__}}: {{error}}")
    """)
    assert re.match(message, outcome), outcome
