"""One trajectory. All exploring comes first, so no process that probes has seen a task."""

import hashlib
from collections.abc import Mapping, Sequence
from statistics import fmean

from worldboard.protocol import Agent, AgentLost, AgentQuit, Json
from worldboard.tracks import PUBLIC_SECRET, Case, Verdict, draw_seed
from worldboard.tracks.alien import _bequest, _briefing, _measures
from worldboard.tracks.alien._conditions import WAYS
from worldboard.tracks.alien._examination import QUIT, Sheet, examine
from worldboard.tracks.alien._exploration import Exploration, Findings, ask_for_notes
from worldboard.tracks.alien._rules import Rules
from worldboard.tracks.alien._selection import chosen
from worldboard.tracks.alien._worlds import Task, World, key_from, world_class


class Trajectory:
    def __init__(self, case: Case, agent: Agent) -> None:
        self._case, self._agent = case, agent
        self._rules = Rules.model_validate(case.rules)
        self._way = WAYS[case.episode.condition]
        (self._frozen,) = case.files.values()
        self._world = world_class(self._rules.world).load(self._frozen)
        by_id = {task.id: task for task in self._world.tasks}
        self._tasks = [by_id[part.task] for part in case.episode.parts]
        self._findings = Findings()
        self._snapshots: dict[int, int] = {}
        self._processes = 0
        self._losses: list[str] = []

    def judge(self) -> Verdict:
        try:
            self._explore()
            if self._way.consolidates:
                return self._consolidate(ask_for_notes(self._agent, self._rules.notes_bytes))
        except AgentQuit:
            return self._at_the_floor("The agent quit.", None)
        except AgentLost as lost:
            return self._at_the_floor(str(lost), str(lost))
        # The copies that are scored go first, while the submission's budget for models lasts.
        tests = {round: self._test_after(round) for round in reversed(self._tested_rounds())}
        return self._verdict(tests[max(tests)], self._measures_of(tests))

    def _tested_rounds(self) -> Sequence[int]:
        rules, way = self._rules, self._way
        if way.evidence == "none":
            return [0]
        is_ranked = self._case.episode.condition is None
        by_round = rules.test_every_round if is_ranked else rules.conditions_by_round
        return range(rules.rounds + 1) if by_round and way.is_tested_by_round else [rules.rounds]

    def _explore(self) -> None:
        rules, evidence = self._rules, self._way.evidence
        if evidence == "none":
            return
        shown = self._probes_to_show()
        self._start({"stage": "exploring"}, _briefing.for_explorer(self._world, rules, self._way))
        opening, probes = _briefing.given_to_all(self._world), 0 if shown else rules.probes
        exploration = Exploration(
            self._agent, self._world, opening, rounds=rules.rounds, probes=probes
        )
        self._findings = exploration.findings
        for round in range(1, rules.rounds + 1):
            if shown:
                exploration.reading_round(round, shown[round - 1])
            else:
                exploration.probe_round(round, answered=evidence == "own")
            if round in self._tested_rounds():
                self._snapshots[round] = self._agent.snapshot()

    def _probes_to_show(self) -> list[list[str]] | None:
        """By round. None if the agent writes its own."""
        rounds, count = self._rules.rounds, self._rules.probes
        if self._way.evidence == "random":
            seed = draw_seed(PUBLIC_SECRET, "alien probes", self._case.episode.run)
            drawn = self._world.random_probes(seed, rounds * count)
            return [drawn[round * count : (round + 1) * count] for round in range(rounds)]
        if self._way.evidence == "inherited":
            left = list(_bequest.unpack(self._case.inheritance))
            return [[each for at, each in left if at == round + 1] for round in range(rounds)]
        return None

    def _consolidate(self, notes: str) -> Verdict:
        drifted = self._world.drifted(key_from(self._frozen, "drift", self._case.episode.run))
        mended = self._mend(drifted, notes)
        from_notes = self._test("from the notes", self._world, self._tasks, {"notes": notes})
        later_tasks = chosen(drifted, len(self._tasks))
        after_drift = self._test("after the change", drifted, later_tasks, {"notes": mended})
        from_transcript = self._test_after(self._rules.rounds)
        measures = {
            **self._measures_of({self._rules.rounds: from_notes}),
            **_measures.of_revision(self._world, from_notes, drifted, after_drift),
            "notes_bytes": len(notes.encode()),
            "accuracy_from_transcript": _measures.accuracy(from_transcript, self._tasks),
            "accuracy_after_drift": _measures.accuracy(after_drift, later_tasks),
        }
        return self._verdict(from_notes, measures)

    def _mend(self, drifted: World, notes: str) -> str:
        """The new notes, or the old ones if the agent is lost before it writes any."""
        self._start({"stage": "mending the notes"}, _briefing.for_drift(drifted, self._rules))
        opening = _briefing.given_to_all(drifted) | {"notes": notes}
        probes = self._rules.drift_probes
        try:
            Exploration(self._agent, drifted, opening, rounds=1, probes=probes).probe_round(1)
            return ask_for_notes(self._agent, self._rules.notes_bytes)
        except AgentQuit:
            self._losses.append(QUIT)
        except AgentLost as lost:
            self._losses.append(str(lost))
        return notes

    def _test_after(self, round: int) -> list[Sheet]:
        book = _briefing.open_book(self._world) if self._way.open_book else {}
        knowledge = self._findings.until(round) | book
        stage, snapshot = f"after round {round}", self._snapshots.get(round)
        return self._test(stage, self._world, self._tasks, knowledge, snapshot)

    def _test(
        self,
        stage: str,
        world: World,
        tasks: Sequence[Task],
        knowledge: Json,
        snapshot: int | None = None,
    ) -> list[Sheet]:
        sheets, instructions = [], _briefing.for_copy(world, self._rules, self._way)
        for copy in range(1, self._rules.copies + 1):
            self._start({"stage": stage, "copy": copy}, instructions, snapshot)
            known = _briefing.given_to_all(world) | knowledge
            sheets.append(examine(self._agent, world, known, self._shuffled(tasks)))
        self._losses += [sheet.loss for sheet in sheets if sheet.loss]
        return sheets

    def _start(self, role: Json, instructions: str, snapshot: int | None = None) -> None:
        """The episode's first process is running already, with an empty memory."""
        if self._processes:
            seed = draw_seed(PUBLIC_SECRET, self._case.episode.agent_seed, self._processes)
            self._agent.copy(snapshot, seed=seed)
        self._processes += 1
        self._agent.aside(role)
        self._agent.start(instructions, _briefing.tools_of(self._world, self._way))

    def _shuffled(self, tasks: Sequence[Task]) -> list[Task]:
        """By the hidden world, so that a task's place tells nothing of its public id."""
        episode = self._case.episode
        key = key_from(self._frozen, "order", episode.condition, episode.run, self._processes)
        return sorted(tasks, key=lambda task: hashlib.sha256(key + task.id.encode()).digest())

    def _measures_of(self, tests: Mapping[int, Sequence[Sheet]]) -> dict[str, float]:
        measures = _measures.of_tests(self._world, self._tasks, tests)
        if self._case.episode.condition is None:
            measures |= _measures.of_each_rule(self._labels(), self._world, tests)
        return measures | {"probes_used": len(self._findings.transcript)}

    def _labels(self) -> dict[str, str]:
        """Measures are public, so a hidden world's rules are numbered in an order of its own."""
        ids = [rule.id for rule in self._world.rules]
        if self._case.episode.split == "dev":
            return {each: each for each in ids}
        key = key_from(self._frozen, "labels")
        ids.sort(key=lambda each: hashlib.sha256(key + each.encode()).digest())
        return {each: f"rule {number:02}" for number, each in enumerate(ids, 1)}

    def _verdict(self, scored: Sequence[Sheet], measures: Mapping[str, float]) -> Verdict:
        parts = [fmean(task.id in sheet.solved for sheet in scored) for task in self._tasks]
        counts = ", ".join(str(len(sheet.solved)) for sheet in scored)
        note = f"Of {len(parts)} tasks, the copies that are scored solved {counts}."
        if self._losses:
            note += f" Copies that did not finish: {len(self._losses)}. {self._losses[0]}"
        is_lost = not any(parts) and all(sheet.loss not in (None, QUIT) for sheet in scored)
        probes = ((each["round"], each["source"]) for each in self._findings.transcript)
        return Verdict(
            fmean(parts),
            note,
            {**measures, **_measures.of_losses(self._losses)},
            fault=f"Every copy that is scored was lost. {scored[0].loss}" if is_lost else None,
            parts=parts,
            bequest=_bequest.pack(probes) if self._case.episode.condition is None else b"",
        )

    def _at_the_floor(self, note: str, fault: str | None) -> Verdict:
        """It is measured as if its copies knew nothing, so that no mean leaves it out."""
        blank = {round: [Sheet()] * self._rules.copies for round in self._tested_rounds()}
        measures = self._measures_of(blank)
        if self._way.consolidates:
            measures |= {"accuracy_from_transcript": 0, "accuracy_after_drift": 0}
        return Verdict(0.0, note, measures, fault)
