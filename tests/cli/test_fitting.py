import csv
import errno
import os
from pathlib import Path

import numpy as np
import pytest

import brisklda
from brisklda import LDA, Corpus
from brisklda.storage.checkpoint import Checkpoint

FIT = "fit answers.csv --topics 3 --iterations 40"
RESULTS = ["doc_topics.csv", "model.blda", "report.html", "topics.csv"]


def table(path):
    assert Path(path).read_bytes().startswith(b"\xef\xbb\xbf")
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def files_in(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def interrupt(run, line):
    def save_if_due(self, fitted):
        if fitted.source.position[0] == 20:
            raise KeyboardInterrupt

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Checkpoint, "save_if_due", save_if_due)
        assert "the same command resumes" in run(line, 130).err


def test_fit_writes_the_librarys_model_with_its_tables(answers, run):
    said = run(f"{FIT} --seed 5 --by Region")
    assert sorted(os.listdir("results")) == RESULTS
    assert "1,200 documents (1 empty)" in said.err and "40/40" in said.err
    model = LDA(3, 40, random_state=5).fit(Corpus.read("answers.csv"))
    np.testing.assert_array_equal(
        brisklda.load("results/model.blda").assignments_, model.assignments_
    )

    rows = table("results/doc_topics.csv")
    assert [row["id"] for row in rows] == ["r0", "'=1+1", *(row[0] for row in answers[2:])]
    assert [row["region"] for row in rows] == [row[1] for row in answers]
    shares = [[float(row[f"topic_{k}"]) for k in range(3)] for row in rows]
    np.testing.assert_allclose(shares, model.doc_topic_, atol=1e-6)

    topics = table("results/topics.csv")
    assert [row["topic"] for row in topics] == ["0", "1", "2"]
    assert [row["words"].split(", ")[:5] for row in topics] == model.top_words(5)
    np.testing.assert_allclose(
        [float(row["coherence"]) for row in topics], model.coherence(), atol=1e-6
    )
    page = Path("results/report.html").read_text("utf-8")
    for word in "葱", "हिन्दी", "café", "null", "nan":
        assert any(word in row["words"].split(", ") for row in topics) and f'"{word}"' in page
    assert '["The ",' in page and os.getcwd() not in page


def test_earlier_results_are_replaced_only_when_asked_and_only_by_a_whole_set(answers, run):
    run(FIT)
    earlier = files_in("results")
    assert "--force" in run(f"{FIT} --seed 1", 1).err
    assert files_in("results") == earlier

    def full_disk(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device", "report.html")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(LDA, "report", full_disk)
        assert "No space left" in run(f"{FIT} --seed 1 --force", 1).err
    assert {name: files_in("results")[name] for name in RESULTS} == earlier
    assert run(f"{FIT} --seed 1 --force --quiet").err == ""
    assert sorted(files_in("results")) == RESULTS and files_in("results") != earlier


def test_an_interrupted_fit_resumes_and_ends_as_if_it_had_not_been(answers, run):
    run(f"{FIT} --out whole")
    interrupt(run, FIT)
    assert "--restart" in run(f"{FIT} --topics 4", 1).err
    said = run(FIT).err
    assert " 20/40" in said and " 0/40" not in said
    assert files_in("results") == files_in("whole")


def test_restart_discards_an_interrupted_run(answers, run):
    interrupt(run, FIT)
    run(f"{FIT} --topics 4 --restart")
    assert len(table("results/topics.csv")) == 4


def test_resume_trains_a_finished_model_further_but_never_another_runs(answers, run):
    run(f"{FIT} --out whole")
    run(f"{FIT} --iterations 25")
    earlier = files_in("results")
    assert "differs in: --topics" in run(f"{FIT} --topics 4 --resume", 1).err
    assert files_in("results") == earlier
    assert " 25/40" in run(f"{FIT} --resume").err
    assert files_in("results") == files_in("whole")


def test_a_prepared_corpus_with_assignments_on_disk_gives_the_same_tables(answers, run):
    run(f"{FIT} --out direct")
    assert "1,200 documents" in run("prepare answers.csv").err
    assert "--force" in run("prepare answers.csv", 1).err
    run(FIT.replace("answers.csv", "corpus.bldc") + " --scratch .")
    for name in "topics.csv", "doc_topics.csv":
        assert files_in("results")[name] == files_in("direct")[name]


def test_scratch_changes_no_result_and_is_left_empty(answers, run):
    os.mkdir("scratch")
    said = {}
    for out, option in ("memory", ""), ("disk", "--scratch scratch"):
        run(f"{FIT} --iterations 20 --out {out} {option}")
        run(f"{FIT} --resume --out {out} {option}")
        run(f"export {out} --out {out} {option}")
        run(f"report {out} answers.csv --out {out}/again.html {option}")
        said[out] = [run(f"{c} {out} answers.csv {option}").out for c in ("infer", "evaluate")]
    assert files_in("disk") == files_in("memory") and said["disk"] == said["memory"]
    assert os.listdir("scratch") == []


def test_auto_finds_the_planted_number_of_topics(answers, run):
    assert "recommended" in run(f"{FIT} --topics auto").err
    assert len(table("results/topics.csv")) == 3


@pytest.mark.parametrize(
    "seeds",
    [
        "music: violin, Cello, oboe\n\n# a comment\nfruit: plum pear\n",
        '\ufeff"music: violin; Cello; oboe";\r\n;\r\nfruit：plum，pear',
        "music:,violin,Cello,oboe\nfruit: plum pear,,,\n",
        '{"music": ["violin", "Cello", "oboe"], "fruit": ["plum", "pear"]}',
    ],
)
def test_seed_words_name_and_guide_the_first_topics(answers, run, seeds):
    Path("seeds.txt").write_text(seeds, "utf-8")
    assert (
        "warning: seed words not in the vocabulary: oboe\n"
        in run(f"{FIT} --seed-words seeds.txt").err
    )
    music, fruit, other = table("results/topics.csv")
    assert [music["name"], fruit["name"], other["name"]] == ["music", "fruit", ""]
    assert "flute" in music["words"].split(", ")[:6] and "melon" in fruit["words"].split(", ")[:6]


def test_text_options_reach_the_tokeniser(answers, run):
    Path("stop.txt").write_text("plum")
    run(f"{FIT} --stop-words stop.txt --keep-stop-words --max-df 1.0")
    vocabulary = brisklda.load("results/model.blda").vocabulary_
    assert "the" in vocabulary and "plum" not in vocabulary


def test_the_demo_fits_the_standard_library(tmp_path, run, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run("demo --iterations 5 --topics 4")
    assert len(table("results/doc_topics.csv")) > 1000
    assert "--force" in run("demo", 1).err
