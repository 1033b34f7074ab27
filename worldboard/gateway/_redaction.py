"""Finds a model's thinking in what an agent prints.

Texts are compared by their letters and digits alone. So thinking is found however it was escaped,
wrapped or cut, and when it was printed a token to a line.
"""

import json
import re
import threading
from collections.abc import Hashable, Iterable, Iterator
from functools import partial

from worldboard.gateway._json import texts_in

MARK = "[thinking]"

_LEAST_RUN = 20
"""Of letters shared with a thought. Shorter runs are common phrases."""
_LEAST_WHOLE_THOUGHT = 8
_GRAM, _STRIDE = 12, 8
"""Every run of _LEAST_RUN letters holds a gram that is in the index."""
_MOST_PLACES = 4
_CHANCE_LETTERS = 8
"""At each end, a run may go on past a public text by chance."""

_PIECE = re.compile(
    r"\\+(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|U[0-9a-fA-F]{8}|[nrtbf])?"
    r"|([^\W_\U00010000-\U0010ffff]+)"
)
_JSON_STRING = re.compile(r'("(?:[^"\\]++|\\.)*+")(\s*:)?')

_Span = tuple[int, int]


class Redactor:
    """Text is not private if the model also said it aloud, or had it from the agent first.

    Otherwise a call that the model had drafted in its thinking would be struck out.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._thoughts: dict[Hashable, str] = {}
        self._short_thoughts: dict[Hashable, str] = {}
        self._index: dict[str, list[tuple[Hashable, int]]] = {}
        self._public: dict[Hashable, str] = {}

    def note_prompt(self, texts: Iterable[str]) -> None:
        with self._lock:
            for text in texts:
                if len(text) >= _LEAST_WHOLE_THOUGHT and hash(text) not in self._public:
                    letters = _letters(text)
                    self._public[hash(text)] = _struck(letters, self._private_runs(letters))

    def note_answer(self, answer: Hashable, thoughts: Iterable[str], said: Iterable[str]) -> None:
        """May be called again as the answer grows."""
        with self._lock:
            self._public[answer] = "".join(map(_letters, said))
            for number, letters in enumerate(map(_letters, thoughts)):
                self._note_thought((answer, number), letters)

    def redact(self, data: bytes) -> bytes:
        """A line of JSON stays valid, with its keys and numbers as they were."""
        if not (self._thoughts or self._short_thoughts):
            return data
        text = data.decode(errors="surrogateescape")
        pieces, plain = [], ""
        for line in re.findall(r"[^\n]*\n|[^\n]+", text):
            if (arguments := _arguments_in(line)) is not None:
                redact = partial(self._redact_string, arguments)
                pieces += [self.redact_text(plain), _JSON_STRING.sub(redact, line)]
                plain = ""
            else:
                plain += line
        return "".join((*pieces, self.redact_text(plain))).encode(errors="surrogateescape")

    def redact_text(self, text: str, *, is_argument: bool = False) -> str:
        with self._lock:
            if not (self._thoughts or self._short_thoughts):
                return text
            runs = self._private_runs(letters := _letters(text))
            if is_argument:
                runs = [(a, b) for a, b in runs if not self._is_patchwork(letters[a:b])]
        if not runs:
            return text
        places = list(_places(text))
        return _struck(text, [(places[a][0], places[b - 1][1]) for a, b in runs], MARK)

    def _redact_string(self, arguments: set[str], string: re.Match[str]) -> str:
        if string[2] and len(string[1]) < 3 * _LEAST_RUN:
            return string[0]
        text = json.loads(string[1])
        redacted = self.redact_text(text, is_argument=text in arguments)
        return string[0] if redacted == text else json.dumps(redacted) + (string[2] or "")

    def _note_thought(self, key: Hashable, letters: str) -> None:
        self._short_thoughts.pop(key, None)
        if len(letters) < _LEAST_RUN:
            if len(letters) >= _LEAST_WHOLE_THOUGHT:
                self._short_thoughts[key] = letters
            return
        before = self._thoughts.get(key, "")
        known = len(before) if letters.startswith(before) else 0
        self._thoughts[key] = letters
        first = max(0, known - _GRAM + _STRIDE) // _STRIDE * _STRIDE
        for offset in range(first, len(letters) - _GRAM + 1, _STRIDE):
            places = self._index.setdefault(letters[offset : offset + _GRAM], [])
            places.append((key, offset))
            del places[1:-_MOST_PLACES]

    def _private_runs(self, letters: str) -> list[_Span]:
        runs = list(self._shared_runs(letters)) if self._index else []
        for thought in set(self._short_thoughts.values()):
            runs += (found.span() for found in re.finditer(thought, letters))
        texts = {letters[start:end] for start, end in runs}
        private = {text for text in texts if not self._is_public(text)}
        return sorted((start, end) for start, end in runs if letters[start:end] in private)

    def _shared_runs(self, letters: str) -> Iterator[_Span]:
        at = floor = 0
        while at <= len(letters) - _GRAM:
            if places := self._index.get(letters[at : at + _GRAM]):
                runs = (_run(letters, floor, at, self._thoughts[key], n) for key, n in places)
                start, end = max(runs, key=lambda run: run[1] - run[0])
                if end - start >= _LEAST_RUN:
                    yield start, end
                    # Looking further back again would take quadratic time on a repetitive text.
                    at, floor = max(at, end - _GRAM), end - _LEAST_RUN
            at += 1

    def _is_public(self, run: str) -> bool:
        margin = min(_CHANCE_LETTERS, len(run) // _LEAST_RUN * 2)
        core = run[margin : len(run) - margin]
        return any(core in text for text in reversed(self._public.values()))

    def _is_patchwork(self, run: str) -> bool:
        """Whether it is public texts with little between, as a file after the model's edit is."""
        at = known = 0
        while at <= len(run) - _LEAST_RUN and at - known < _LEAST_RUN:
            gram = run[at : at + _LEAST_RUN]
            if text := next((each for each in self._public.values() if gram in each), None):
                at = known = _run(run, at, at, text, text.index(gram))[1]
            else:
                at += 1
        return known > 0 and len(run) - known < _LEAST_RUN


def _run(letters: str, floor: int, at: int, thought: str, offset: int) -> _Span:
    """As far to each side as the two agree."""
    start = end = at
    shift = offset - at
    while (
        end < len(letters) and end + shift < len(thought) and letters[end] == thought[end + shift]
    ):
        end += 1
    while start > floor and 0 < start + shift <= len(thought):
        if letters[start - 1] != thought[start + shift - 1]:
            break
        start -= 1
    return start, end


def _letters(text: str) -> str:
    return "".join(word or _escaped(wide or narrow) for wide, narrow, word in _PIECE.findall(text))


def _places(text: str) -> Iterator[_Span]:
    """Where each of `_letters(text)` stands."""
    for piece in _PIECE.finditer(text):
        if piece[3]:
            yield from ((at, at + 1) for at in range(*piece.span()))
        elif _escaped(piece[1] or piece[2]):
            yield piece.span()


def _escaped(code: str | None) -> str:
    character = chr(int(code, 16)) if code else ""
    return character if character.isalnum() else ""


def _struck(text: str, spans: list[_Span], mark: str = " ") -> str:
    pieces: list[str] = []
    done = 0
    for start, end in spans:
        if start > done or not pieces:
            pieces += [text[done:start], mark]
        done = max(done, end)
    return "".join((*pieces, text[done:]))


def _arguments_in(line: str) -> set[str] | None:
    """The texts that the world would act on. None if the line is no JSON."""
    try:
        value = json.loads(line.lstrip("\ufeff"))
        if isinstance(value, dict):
            return set(texts_in(value.get("args")))
    except (ValueError, RecursionError):
        return None
    return set() if isinstance(value, list) else None
