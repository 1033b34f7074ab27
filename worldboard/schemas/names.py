"""When two names that people chose are the same name. The site and its client agree on that."""

import unicodedata

# These turn the text that follows them around, past the end of the name.
_DIRECTION_CONTROLS = frozenset(map(chr, (*range(0x202A, 0x202F), *range(0x2066, 0x206A))))


def name_key(name: str) -> str:
    """Equal for names that differ only in case or spacing, and safe in any query."""
    folded = unicodedata.normalize("NFKC", " ".join(name.split())).casefold()
    return "".join("\ufffd" if is_control(character) else character for character in folded)


def is_control(character: str) -> bool:
    return unicodedata.category(character) in ("Cc", "Cs") or character in _DIRECTION_CONTROLS
