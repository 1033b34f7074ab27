"""Checks on the names that people choose."""

from worldboard.errors import InputError
from worldboard.schemas.names import is_control
from worldboard.schemas.names import name_key as name_key

MAX_NAME_CHARACTERS = 100


def clean_name(name: str, what: str) -> str:
    """Any text on one line is a name. Raises InputError."""
    name = " ".join(name.split())
    if not name:
        raise InputError(f"The {what} is empty. Give one.")
    if len(name) > MAX_NAME_CHARACTERS:
        raise InputError(
            f"The {what} has {len(name)} characters. Shorten it to {MAX_NAME_CHARACTERS}."
        )
    for character in name:
        if is_control(character):
            raise InputError(f"The {what} holds the control character {character!a}. Remove it.")
    return name
