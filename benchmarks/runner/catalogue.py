"""Every benchmark, in the order of a run. Each owns the block of its name in the docs."""

from dataclasses import dataclass

from benchmarks.harness.peers import AUTUMN_CPP, OPENCV, RLIABLE, TORCH, WRK, Need


@dataclass(frozen=True)
class Benchmark:
    name: str
    seconds: int
    """Roughly, on two idle cores."""
    smoke: str
    """Arguments that make it tiny."""
    script: str = ""
    """The module and its arguments, if they are more than the name."""
    needs: tuple[Need, ...] = ()

    def arguments(self, *, smoke: bool = False) -> list[str]:
        """For Python."""
        return f"-m benchmarks.{self.script or self.name} {self.smoke if smoke else ''}".split()


def _coverage(report: str, seconds: int, *needs: Need) -> Benchmark:
    script = f"coverage_of_intervals --only {report}"
    return Benchmark(f"coverage_of_{report}", seconds, "--trials 2", script, needs)


def _scaling(measure: str, seconds: int, smoke: str) -> Benchmark:
    return Benchmark(f"worker_{measure}", seconds, smoke, f"worker_scaling {measure}")


TIMED = (
    Benchmark("autumn_speed", 80, "--seconds 0.01 --steps 3", needs=(AUTUMN_CPP,)),
    Benchmark("service_overhead", 210, "--repeats 1 --tasks 1"),
    Benchmark("bootstrap_speed", 60, "--entries 20 --share 0.05", needs=(RLIABLE,)),
    Benchmark("video_metrics_speed", 25, "--rounds 1", needs=(OPENCV,)),
    Benchmark("state_scoring_speed", 20, "--rounds 1 --most-windows 64"),
    Benchmark("large_board", 120, "--entries 45", "large_board --views"),
    Benchmark("web_load", 180, "--entries 5 --submissions 10 --rounds 1", needs=(WRK,)),
    _scaling("cpu", 160, "--episodes 3 --spin 1000"),
    _scaling("waiting", 110, "--episodes 3 --teams 2 --workers 2 --seconds 3"),
    _scaling("backlog", 35, "--episodes 3 --teams 2 --jobs 20"),
    Benchmark("blob_store", 150, "--mib 20 --blobs 20"),
    Benchmark("big_upload", 480, "--mib 20"),
    Benchmark("video_speed", 75, "--rollouts 2 --size 64x48", "video_evaluation time", (OPENCV,)),
    Benchmark("search_speed", 40, "--worlds 2"),
    Benchmark("sandbox_start", 30, "--rounds 1"),
    Benchmark("state_generation_speed", 10, "2"),
    Benchmark("request_counting", 10, "--requests 20"),
)
"""Their figures are times or rates, and need a quiet machine."""

UNTIMED = (
    Benchmark("clearing_blind", 5, "--seeds 1"),
    Benchmark("game_events", 15, "--episodes 5"),
    Benchmark("clearing_baseline", 90, "--seeds 1"),
    Benchmark("alien_code_draws", 20, "--secrets 1"),
    Benchmark("alien_logic_draws", 30, "--secrets 2"),
    Benchmark("state_baselines", 30, ""),
    Benchmark("video_fairness", 140, "--baselines"),
    Benchmark("video_memory", 60, "--rollouts 2", "video_evaluation memory"),
    Benchmark("starter_memory", 60, "--episodes 20", needs=(TORCH,)),
    Benchmark("worldtest_fairness", 180, "--worlds rink geyser --runs 12"),
    Benchmark("coverage_of_best_run", 20, "--trials 2"),
    _coverage("rliable", 120, RLIABLE),
    _coverage("aggregates", 500),
    _coverage("ranks", 300),
    _coverage("boards", 300),
    _coverage("estimates", 300),
    _coverage("units", 300),
    _coverage("means", 300),
    Benchmark("autumn_differential", 400, "--programs 150", needs=(AUTUMN_CPP,)),
    Benchmark("alien_baselines", 400, "--kits trusting"),
    Benchmark("worldtest_baselines", 600, "--benchmarks worldtest-mini --kits random"),
    Benchmark("state_memory", 600, "--times 0.005 --game pong"),
    Benchmark("big_upload_scored", 500, "--mib 20", "big_upload --stores s3 --ways parts --score"),
    Benchmark("research_smoke", 900, "tasks=pong/maskgit", needs=(TORCH,)),
    Benchmark("starter_scores", 1500, "--games pong --starters maskgit", needs=(TORCH,)),
)
"""Seeded scores, coverage and memory, which other work only delays."""

BENCHMARKS = (*TIMED, *UNTIMED)
