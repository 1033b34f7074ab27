"""Any text as LaTeX that prints it, with no package, under pdfTeX, XeTeX and LuaTeX."""

import re
import unicodedata
from itertools import groupby

_ASCII = {sign: f"\\{sign}" for sign in "#$%&_"} | {
    "\\": r"\textbackslash{}",
    # BibTeX counts even an escaped brace, and a name's need not be balanced.
    "{": r"\textbraceleft{}",
    "}": r"\textbraceright{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    # Babel makes it a command, and the default text font has no straight one.
    '"': r"\texttt{\char34}",
    # After `\\` or a rule, these would be read as its options.
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
}
_IN_EVERY_FONT = {
    **{"ß": "ss", "æ": "ae", "Æ": "AE", "œ": "oe", "Œ": "OE", "ø": "o", "Ø": "O", "ł": "l"},
    **{"Ł": "L", "\N{LATIN SMALL LETTER DOTLESS I}": "i", "…": "dots", "°": "textdegree"},
    **{"\N{LEFT SINGLE QUOTATION MARK}": "textquoteleft", "“": "textquotedblleft"},
    **{"\N{RIGHT SINGLE QUOTATION MARK}": "textquoteright", "”": "textquotedblright"},
    **{"¡": "textexclamdown", "¿": "textquestiondown", "§": "S", "£": "pounds", "€": "texteuro"},
    **{"©": "copyright", "®": "textregistered", "™": "texttrademark", "†": "dag"},
    **{"\N{EM DASH}": "textemdash"},
}
_IN_T1 = {"ð": "dh", "Ð": "DH", "þ": "th", "Þ": "TH", "đ": "dj", "Đ": "DJ", "ŋ": "ng"} | {
    "«": "guillemotleft",
    "»": "guillemotright",
}
_GREEK = """alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma
    tau upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"""
_IN_MATH = dict(zip("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ", _GREEK.split(), strict=True)) | {
    **{"\N{MICRO SIGN}": "mu", "\N{MULTIPLICATION SIGN}": "times", "±": "pm", "·": "cdot"},
    **{"→": "to", "←": "gets", "≤": "leq", "≥": "geq", "≈": "approx", "∞": "infty"},
}
_SIGNS = {
    **_ASCII,
    **{sign: f"{{\\{name}}}" for sign, name in _IN_EVERY_FONT.items()},
    **{sign: rf"\UseTextSymbol{{T1}}{{\{name}}}" for sign, name in _IN_T1.items()},
    **{sign: rf"\ensuremath{{\{name}}}" for sign, name in _IN_MATH.items()},
    **{sign: rf"\textsuperscript{{{digit}}}" for digit, sign in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")},
    "\N{MINUS SIGN}": r"\ensuremath{-}",
    "\N{EN DASH}": "--",
}
_ACCENTS = {
    **{"\u0300": r"\`", "\u0301": r"\'", "\u0302": r"\^", "\u0303": r"\~", "\u0304": r"\="},
    **{"\u0306": r"\u", "\u0307": r"\.", "\u0308": r"\"", "\u030a": r"\r", "\u030b": r"\H"},
    **{"\u030c": r"\v", "\u0323": r"\d", "\u0327": r"\c", "\u0328": r"\UseTextAccent{T1}{\k}"},
}
# The pairs that fonts join into another sign. LuaTeX joins them across an empty group too.
_LIGATURE = re.compile("(?<=[-\N{EN DASH}])(?=[-\N{EN DASH}])|(?<=')(?=')|(?<=,)(?=,)")


def escaped(text: str) -> str:
    """On one line. Where pdfTeX has no such letter, it prints the code, as in [U+4E16]."""
    line = unicodedata.normalize("NFC", " ".join(text.split()))
    return r"\/".join(map(_piece, _LIGATURE.split(line)))


def _piece(text: str) -> str:
    runs = groupby(text, lambda sign: _spelling(sign) is not None)
    return "".join(
        "".join(filter(None, map(_spelling, run))) if is_known else _foreign("".join(run))
        for is_known, run in runs
    )


def _spelling(sign: str) -> str | None:
    if sign in _SIGNS:
        return _SIGNS[sign]
    letter, *marks = list(unicodedata.normalize("NFD", sign))
    if not (letter.isascii() and letter.isprintable() and _ACCENTS.keys() >= set(marks)):
        return None
    # Those above first: TeX can set one of them only on a bare letter.
    for mark in sorted(marks, key=unicodedata.combining, reverse=True):
        letter = f"{{{_ACCENTS[mark]}{{{letter}}}}}"
    return letter


def _foreign(text: str) -> str:
    codes = "".join(f"[U+{ord(sign):04X}]" for sign in text)
    if not text.isprintable():
        return f"{{{codes}}}"
    return rf"{{\ifdefined\Umathcode {text}\else{codes}\fi}}"
