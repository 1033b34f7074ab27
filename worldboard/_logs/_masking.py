"""Takes secrets out of text. Libraries quote addresses, headers and rows in their errors."""

import os
import re
from urllib.parse import unquote

_MASK = "***"
_SHORTEST_SECRET = 12
"""A shorter one, such as `worldboard`, would blot out common words. The patterns still find it."""
_SECRET_VARIABLE = re.compile(
    r"(WORLDBOARD|AWS)_\w*(KEY|SECRET|TOKEN|PASSWORD)|WORLDBOARD_KEY_\w+|PGPASSWORD"
)
_URL_PASSWORD = re.compile(r"://[^\s:/@]*:(\S+)@")
# The first group of each is kept, and the rest of the match is the secret.
_PATTERNS = tuple(
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(://)[^\s/:@]{0,256}(?::\S{0,512})?(?=@)",
        r"(\b(?:bearer|basic) )(?=[a-z]*[\d_=+/-])[\w.~+/=-]{12,}",
        r"(\b(?:authorization|cookie)['\"]?: )[^\n]+",
        # API tokens, and the codes in invitations and reset links.
        r"(\bwb_|\b)[0-9a-f]{48}\b",
        r"((?:password|secret|token|signature|credential|[_-]key|key_id|[?&;](?:code|state|next))=)"
        r"[^\s&'\"]+",
        # What SQLAlchemy and PostgreSQL quote of the rows in a statement that failed.
        r"(\[parameters: )[^\n]+(?=\])",
        r"(\bDETAIL:  (?:Failing row contains|Key) )[^\n]+",
    )
)


def masked(text: str) -> str:
    for secret in _in_environment():
        text = text.replace(secret, _MASK)
    for pattern in _PATTERNS:
        text = pattern.sub(rf"\1{_MASK}", text)
    return text


def _in_environment() -> list[str]:
    found = set()
    for name in os.environ:
        if _SECRET_VARIABLE.fullmatch(name):
            found.add(os.environ[name])
        elif name == "WORLDBOARD_REGISTRY_LOGINS":
            found |= {each.partition("=")[2].partition(":")[2] for each in os.environ[name].split()}
        elif name.startswith("WORLDBOARD_") and (url := _URL_PASSWORD.search(os.environ[name])):
            found |= {url[1], unquote(url[1])}
    return sorted((each for each in found if len(each) >= _SHORTEST_SECRET), key=len, reverse=True)
