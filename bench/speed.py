"""Time for equal sweeps, and for equal quality, against other Gibbs samplers.

Parts: "basic" is brisklda against tomotopy, lda and pure Python at small K; "likelihood" holds the
same cells against exact=True and times nothing; "equal" is equal sweeps against the faster of
tomotopy and MALLET; "avx2" and "reach" add forced AVX2, and the time to reach that peer's held-out
perplexity. All train on the training split, and the parts share the peers' runs.
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections import defaultdict
from dataclasses import replace
from functools import cache, partial
from statistics import median

from bench import baselines, corpora, options, pilot, scoring
from bench.contenders import CONTENDERS, installed, time_of
from bench.corpora import Split
from bench.isolate import fresh_processes
from bench.pilot import Bounds
from bench.reach import Ladder
from bench.records import Records, Row, Table, ratios, run_key
from bench.runs import Settings, ns_per_token

SMALL_K = ["20ng", "nips", "kos"], [20, 50, 100]
EVERY_K = ["20ng", "nips", "wiki"], [20, 100, 300, 1000]
GRIDS = dict.fromkeys(["basic", "likelihood"], SMALL_K)
GRIDS |= dict.fromkeys(["equal", "avx2", "reach"], EVERY_K)
PEERS = ["tomotopy", "MALLET"]
OURS = {"basic": "brisklda", "equal": "brisklda, no warm-up", "avx2": "brisklda, no warm-up"}


def add_options(parser: ArgumentParser) -> None:
    options.add_choices(parser, "--parts", list(GRIDS))
    options.add_choices(parser, "--peers", PEERS)
    options.add_number(parser, "--topics", [], "numbers of topics (default: each part's own)")
    options.add_number(parser, "--threads", [1, 2], "numbers of threads")
    options.add_sweeps(parser, "200 wiki=20")
    options.add_number(parser, "--repeats", 3, "runs of brisklda in a cell")
    options.add_number(parser, "--peer-repeats", 1, "runs of each peer in a cell")
    options.add_number(parser, "--seeds", 3, "seeds for the likelihood")
    parser.add_argument(
        "--margin", type=float, default=1.5, help="drop a peer this much slower (default: 1.5)"
    )
    parser.add_argument(
        "--reuse-peers", action="store_true", help="take the peers' runs from earlier commands"
    )


class Race:
    """The cells of one corpus, in order of K."""

    def __init__(self, args: Namespace, split: Split, peers: list[str]) -> None:
        self.args, self.split, self.peers = args, split, peers
        self.runs = Records(args.out / "speed-runs.jsonl")

    def add(self, part: str, settings: Settings, figures: Row) -> None:
        cell = {"corpus": self.split.train.name, "K": settings.n_topics}
        if part != "likelihood":
            cell["threads"] = settings.threads
        table = Table(self.args.out, f"speed-{part}", ratios)
        table.add(cell, {"sweeps": settings.sweeps} | figures)

    def ns(self, seconds: float, settings: Settings) -> float:
        return ns_per_token(seconds, self.split.train, settings.sweeps)

    def pilot(self, settings: Settings) -> Bounds:
        if len(self.peers) < 2:
            return dict.fromkeys(self.peers, pilot.UNKNOWN)

        def project(peer: str) -> Row:
            return {"bounds": pilot.projected_seconds(peer, self.split.train, settings)}

        bounds = {}
        for peer in self.peers:
            key = run_key(peer, self.split.train, settings) | {"pilot": True}
            result = self.runs.measure(key, partial(project, peer), self.args.reuse_peers)
            bounds[peer] = tuple(result["bounds"])
        return bounds

    def run_peer(self, peer: str, settings: Settings) -> Row:
        def work() -> Row:
            fit = CONTENDERS[peer](self.split.train, settings)
            perplexity = scoring.perplexity(self.split.held_out, *fit.topics())
            return {"seconds": fit.seconds, "perplexity": perplexity}

        key = run_key(peer, self.split.train, settings)
        return self.runs.measure(key, work, self.args.reuse_peers)

    def run_ours(self, part: str, settings: Settings) -> Row:
        work = partial(time_of, OURS[part], self.split.train, settings)
        if part != "avx2":
            return {"seconds": work()}
        with fresh_processes(BRISKLDA_ISA="avx2") as process:
            return {"seconds": process.submit(work).result()}

    def alternate(
        self, parts: list[str], settings: Settings, bounds: Bounds, rivals: list[str]
    ) -> dict[str, Row]:
        """Median figures for each peer, and for brisklda in each part, from runs taken in turn.

        Each peer's run replaces its `bounds`, which may spare the next peer unless it is a rival.
        """
        runs = defaultdict(list)
        peers = dict.fromkeys(rivals + sorted(bounds, key=bounds.__getitem__))
        for repeat in range(max(self.args.repeats, self.args.peer_repeats)):
            seeded = replace(settings, seed=repeat + 1)
            for part in parts if repeat < self.args.repeats else []:
                runs[part].append(self.run_ours(part, seeded))
            for peer in peers if repeat < self.args.peer_repeats else []:
                if peer in rivals or peer in pilot.survivors(bounds, self.args.margin):
                    runs[peer].append(self.run_peer(peer, seeded))
                    bounds[peer] = (median(run["seconds"] for run in runs[peer]),) * 2
        return {
            name: {figure: median(row[figure] for row in rows) for figure in rows[0]}
            for name, rows in runs.items()
        }

    def reach(self, ladder: Ladder, settings: Settings, peer: Row) -> Row:
        row = {"peer's perplexity": peer["perplexity"], "peer s": peer["seconds"]}
        sweeps = ladder.sweeps_to(peer["perplexity"])
        if sweeps is None:
            return row | {"our perplexity": min(ladder.perplexities.values()), "x peer": None}
        shorter = replace(settings, sweeps=sweeps)
        times = [time_of("brisklda", self.split.train, shorter) for _ in range(self.args.repeats)]
        return row | {
            "our perplexity": ladder.perplexities[sweeps],
            "our sweeps": sweeps,
            "our s": median(times),
            "x peer": peer["seconds"] / median(times),
        }

    def cells(self, parts: list[str], settings: Settings, rivals: list[str]) -> None:
        """Run every thread count at one K. `rivals` are the peers of the basic part."""
        train, threads = self.split.train, sorted(self.args.threads)
        racing = [part for part in parts if GRIDS[part] is EVERY_K]
        bounds = self.pilot(replace(settings, threads=threads[0])) if racing else {}
        slow = {}
        if "basic" in parts:
            if installed(["lda"]):
                slow["lda"] = baselines.lda_ns(train, settings)
            slow["pure Python"] = baselines.pure_python_ns(train, settings)
        ladder = cache(lambda: Ladder(self.split, replace(settings, threads=threads[-1])))

        for cell in (replace(settings, threads=n) for n in threads):
            results = self.alternate([p for p in parts if p in OURS], cell, bounds, rivals)
            ns = {name: self.ns(result["seconds"], cell) for name, result in results.items()}
            if "basic" in parts:
                others = {peer: ns[peer] for peer in rivals} | slow
                row = {f"{name} ns": t for name, t in ({"brisklda": ns["basic"]} | others).items()}
                self.add(
                    "basic", cell, row | {f"x {n}": t / ns["basic"] for n, t in others.items()}
                )
            if not (racing and bounds):
                continue
            best = min(ns.keys() & bounds, key=ns.__getitem__)
            for part in (part for part in racing if part in OURS):
                theirs = {f"{peer} ns": ns.get(peer) for peer in PEERS}
                ratio = {"x peer": ns[best] / ns[part]}
                self.add(part, cell, {"brisklda ns": ns[part], **theirs, **ratio})
            if "reach" in parts:
                self.add("reach", cell, {"peer": best} | self.reach(ladder(), cell, results[best]))
            bounds = dict.fromkeys(pilot.survivors(bounds, self.args.margin), pilot.UNKNOWN)
            if "tomotopy" not in bounds:  # its cost grows with K faster than MALLET's: out for good
                self.peers = list(bounds)


def alpha_for(n_topics: int) -> float:
    return 0.05 if n_topics >= 1000 else 0.1


def run(args: Namespace) -> None:
    plan: dict[str, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
    for part in args.parts:
        names, topics = GRIDS[part]
        for name in options.corpus_names(args, names):
            for n_topics in args.topics or topics:
                plan[name][n_topics].append(part)

    peers = installed(args.peers)
    for name, parts_by_k in plan.items():
        race = Race(args, corpora.split(corpora.load(args.data, name)), peers)
        for n_topics, parts in sorted(parts_by_k.items()):
            settings = Settings(n_topics, options.sweeps_for(args, name), alpha=alpha_for(n_topics))
            rivals = ["tomotopy"] if "basic" in parts and "tomotopy" in peers else []
            race.cells(parts, settings, rivals)
            if "likelihood" in parts:
                figures = baselines.likelihoods(race.split.train, settings, args.seeds)
                race.add("likelihood", settings, figures)
