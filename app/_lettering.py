"""Text for SVG, which wraps nothing by itself and is read with whatever fonts its reader has."""

import re
import unicodedata

_NOT_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
_MEASURED_AT = 11


def for_xml(text: str) -> str:
    """Without the characters that XML cannot hold, even escaped."""
    return _NOT_XML.sub("\N{REPLACEMENT CHARACTER}", text)


def width(text: str, size: float = _MEASURED_AT) -> float:
    """Roughly, in pixels, in a wide sans-serif."""
    return sum(map(_width_of, text)) * size / _MEASURED_AT


def wrap(text: str, size: float, room: float) -> list[str]:
    """Lines that fit. A word is cut only if it is longer than a line."""
    lines = []
    for paragraph in text.splitlines():
        line = ""
        for word in paragraph.split():
            if line and width(f"{line} {word}", size) > room:
                lines.append(line)
                line = ""
            if line or width(word, size) <= room:
                line = f"{line} {word}".lstrip()
                continue
            for character in word:
                if width(line + character, size) > room:
                    lines.append(line)
                    line = ""
                line += character
        lines.append(line)
    return lines


def _width_of(character: str) -> float:
    if unicodedata.combining(character):
        return 0
    if unicodedata.east_asian_width(character) in "WF" or character in "mwMW@%":
        return 11
    return 4 if character in " .,:;!'|·-()[]fijlrtI" else 7.7 if character.isupper() else 6.8
