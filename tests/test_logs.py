"""What a role's log holds, and what it never does."""

import json
import re
import subprocess
import sys

import pytest

from worldboard._logs import masked

CODE = "5f" * 24
FORGERY = 'x\n2031-01-01 00:00:00 INFO web: forged\r\x1b[2J\u2028\ud800"}\n{"level": "forged"}'
PROGRAM = f"""
import logging, sys, threading, warnings
from worldboard import _logs
_logs.start("worker", sys.argv[1])
_logs.set_level("debug")
with _logs.about(submission="ab12", job=7, role="spoofed"), _logs.about(name={FORGERY!a}):
    logging.getLogger("worldboard.worker").debug("%s", {FORGERY!a})
logging.getLogger("httpx").info("Not shown.")
logging.getLogger("rq.worker").warning("%d", "redis://:hunter2@queue")
warnings.warn("Old.")
thread = threading.Thread(target=int, args=["wb_{CODE}"])
thread.start()
thread.join()
raise RuntimeError({FORGERY!a})
"""


def log_in(layout):
    done = subprocess.run([sys.executable, "-c", PROGRAM, layout], capture_output=True, text=True)
    assert done.returncode == 1
    assert not any(each in done.stderr for each in ("hunter2", CODE, "\x1b", "Not shown"))
    return done.stderr.splitlines()


def test_every_line_is_one_json_object_crashes_too():
    lines = [json.loads(line) for line in log_in("json")]
    assert [it["level"] for it in lines] == ["debug", "warning", "warning", "critical", "critical"]
    assert {it["role"] for it in lines} == {"worker"}
    assert (lines[0]["submission"], lines[0]["job"], lines[0]["message"]) == ("ab12", 7, FORGERY)
    assert "submission" not in lines[1]
    assert "ValueError" in lines[3]["exception"] and "RuntimeError" in lines[4]["exception"]


def test_no_text_passes_for_a_record():
    firsts = [line for line in log_in("text") if not line.startswith("  | ")]
    assert len(firsts) == 5
    assert all(re.match(r"[-\d]+ [:\d]+ [A-Z]+ worker", line) for line in firsts)
    assert "[submission=ab12 job=7 " in firsts[0]


@pytest.mark.parametrize(
    "text",
    [
        "postgresql://ada:{}@db/site",
        "postgresql://ada:p/@{}@db/site",
        "s3://KEY:{}@bucket?endpoint=http://storage",
        "postgresql://db/site?password={}&sslmode=require",
        "Error handling request GET /reset?code={}",
        "GET /login?next=%2Finvitation%3Fcode%3D{}",
        "GET https://bucket/key?X-Amz-Signature={}",
        "headers={{'authorization': 'Basic {}'}}",
        "Invalid header: Bearer {}",
        "[SQL: INSERT INTO team]\n[parameters: ('ada', '{}')]",
        "DETAIL:  Key (join_code)=({}) already exists.",
    ],
)
def test_secrets_are_masked(text):
    assert "tops3cret-word" not in masked(text.format("tops3cret-word"))


def test_configured_secrets_are_masked_anywhere_and_other_text_is_kept(monkeypatch):
    monkeypatch.setenv("WORLDBOARD_VAULT_KEY", "the vault's own key")
    monkeypatch.setenv("WORLDBOARD_REDIS_URL", "redis://:the%20queue's%20key@queue")
    monkeypatch.setenv("WORLDBOARD_REGISTRY_LOGINS", "example.org=USER:the-registry-key")
    assert masked("the vault's own key, the queue's key, the-registry-key") == "***, ***, ***"
    plain = f"Blob {'ab' * 32} of {'cd' * 8} is not at http://storage:8333/a. Basic understanding."
    assert masked(plain) == plain
