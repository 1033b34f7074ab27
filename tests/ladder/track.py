"""A small track whose episodes each score many tasks, with extra conditions."""

from worldboard.protocol import Arguments, Tool
from worldboard.tracks import (
    MEAN_OF_RUNS,
    PUBLIC_SECRET,
    SPREAD_OF_RUNS,
    Aggregation,
    Condition,
    Dataset,
    Episode,
    GridChart,
    GridRow,
    Part,
    Reference,
    ShippedBenchmark,
    Track,
    Verdict,
)

RUNGS = tuple(Part(task=f"rung-{n:02}", family="low" if n < 10 else "high") for n in range(20))
RUNS = {None: 3, "blind": 1, "echo": 2}
CONDITIONS = (
    Condition(name="blind", title="Blindfold", description="It climbs once, <unseeing>."),
    Condition(name="echo", title="Echo", description="It hears its best climb.", inherits=True),
)


class Climb(Arguments):
    rungs: int


CLIMB = [Tool("climb", "Say how high.", Climb)]


def make(secret):
    worlds = {"dev": PUBLIC_SECRET} | ({"test": secret} if secret else {})
    episodes = [
        Episode(
            split=split,
            task="ladder",
            family="climb",
            run=run,
            agent_seed=run,
            files=(split,),
            parts=RUNGS,
            condition=condition,
        )
        for split in worlds
        for condition, runs in RUNS.items()
        for run in range(runs)
    ]
    return Dataset("Ladder", "", episodes, worlds, {}, conditions=CONDITIONS)


class Ladder(Track):
    name, scorer_version = "ladder", 1
    aggregation = Aggregation("best_run", 0, 1, unit="try", over="runs")
    shipped = (ShippedBenchmark("ladder", make),)
    columns = (MEAN_OF_RUNS, SPREAD_OF_RUNS)

    def references(self, rules):
        return [Reference("One step", 0.05, "Anyone takes the first.")]

    def siblings(self, rules):
        return ["ladder", "stairs", "unpublished"]

    def refine(self, result, played, rules):
        measures = {f"seen_{episode.condition or 'ranked'}": 1.0 for episode, _ in played}
        diagnostics = result.diagnostics.model_copy(
            update={"measures": result.diagnostics.measures | measures}
        )
        return result.model_copy(update={"diagnostics": diagnostics})

    def charts(self, result, rules):
        rows = [GridRow(task.task, [0.0, task.score, None]) for task in result.tasks]
        return [GridChart(title="Rungs", columns="abc", rows=rows, x_label="Step", out_of=3)]

    def judge(self, case, agent):
        agent.start("Climb.", CLIMB)
        data = {"run": case.episode.run, "under": case.episode.condition}
        data["heard"] = case.inheritance.decode()
        rungs = agent.phase("climb", CLIMB, 1).ask(data).args["rungs"]
        parts = [float(n < rungs) for n in range(len(RUNGS))]
        return Verdict(sum(parts) / len(parts), "Climbed.", parts=parts, bequest=b"%d" % rungs)


track = Ladder()
