"""What a site talks to for its accounts, on loopback: an OpenID Connect provider and a mailbox."""

import base64
import email
import email.policy
import hashlib
import queue
import re
import secrets
import socketserver
import threading
import time
from contextlib import contextmanager
from urllib.parse import urlencode

import httpx
from flask import Flask, redirect, request
from joserfc import jwt
from joserfc.jwk import ECKey

from tests.listening import at_url

CLIENT_ID, CLIENT_SECRET = "board", "known-to-both"


@contextmanager
def running(server):
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    try:
        yield server.server_address[1]
    finally:
        server.shutdown()
        server.server_close()


def new_key():
    return ECKey.generate_key("P-256", {"kid": "only"})


class Provider:
    """Logs in whoever `claims` says. It checks the client's secret, its address and PKCE."""

    def __init__(self):
        self.issuer, self.key, self.grants = None, new_key(), {}
        self.app = app = Flask(__name__)
        self.behave()
        app.before_request(lambda: self.answers.get(request.path))
        app.get("/.well-known/openid-configuration")(self.describe)
        app.get("/keys", endpoint="keys")(lambda: {"keys": [self.key.as_dict(private=False)]})
        app.get("/userinfo", endpoint="userinfo")(lambda: {"sub": self.claims["sub"]} | self.more)
        app.get("/authorize")(self.authorize)
        app.post("/token")(self.token)

    def behave(self, *, signer=None, answers=None, more=None, **claims):
        self.signer, self.answers, self.more = signer or self.key, answers or {}, more or {}
        self.claims = {"sub": "1", "preferred_username": "ada"} | claims

    @property
    def settings(self):
        return {
            "oidc_issuer": self.issuer,
            "oidc_client_id": CLIENT_ID,
            "oidc_client_secret": CLIENT_SECRET,
            "oidc_name": "Campus",
        }

    def visit(self, address):
        """As a browser does. Gives the address that it is sent back to."""
        return self.app.test_client().get(httpx.URL(address).raw_path.decode()).location

    def describe(self):
        return {
            "issuer": self.issuer,
            "authorization_endpoint": f"{self.issuer}/authorize",
            "token_endpoint": f"{self.issuer}/token",
            "userinfo_endpoint": f"{self.issuer}/userinfo",
            "jwks_uri": f"{self.issuer}/keys",
            "id_token_signing_alg_values_supported": ["ES256", "none"],
        }

    def authorize(self):
        asked, code = request.args.to_dict(), secrets.token_hex(8)
        assert (asked["response_type"], asked["code_challenge_method"]) == ("code", "S256")
        self.grants[code] = asked
        answer = urlencode({"code": code, "state": asked["state"]})
        return redirect(f"{asked['redirect_uri']}?{answer}")

    def token(self):
        asked = self.grants.pop(request.form["code"], None)
        proof = _base64(hashlib.sha256(request.form["code_verifier"].encode()).digest())
        if not (
            asked
            and request.authorization.username == CLIENT_ID
            and request.authorization.password == CLIENT_SECRET
            and asked["redirect_uri"] == request.form["redirect_uri"]
            and asked["code_challenge"] == proof
        ):
            return {"error": "invalid_grant"}, 400
        now = int(time.time())
        usual = {"iss": self.issuer, "aud": CLIENT_ID, "iat": now, "exp": now + 60}
        claims = usual | {"nonce": asked["nonce"]} | self.claims
        signer = self.key if self.signer == "nobody" else self.signer
        signed = jwt.encode({"alg": "ES256", "kid": "only"}, claims, signer)
        if self.signer == "nobody":
            header = _base64(b'{"alg": "none", "kid": "only"}')
            signed = f"{header}.{signed.split('.')[1]}."
        return {"access_token": "opaque", "token_type": "Bearer", "id_token": signed}


def _base64(data):
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


@contextmanager
def provider():
    made = Provider()
    with at_url(made.app) as url:
        made.issuer = url
        yield made


class Mailbox(socketserver.ThreadingTCPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Delivery)
        self.letters, self.refuses = queue.Queue(), False
        self.settings = {
            "smtp_url": f"smtp://127.0.0.1:{self.server_address[1]}",
            "mail_from": "Board <board@example.org>",
            "public_url": "https://board.example.org/",
        }

    def link(self, to):
        """The path and query of the link in the next letter."""
        letter = self.letters.get(timeout=60)
        assert letter["To"] == to
        return re.search(r"^https://board\.example\.org(/\w\S+)", letter.get_content(), re.M)[1]


class _Delivery(socketserver.StreamRequestHandler):
    def handle(self):
        self.wfile.write(b"554 Not today\r\n" if self.server.refuses else b"220 Ready\r\n")
        for line in self.rfile:
            if line.upper().startswith(b"DATA"):
                self.wfile.write(b"354 Go on\r\n")
                text = b"".join(iter(self.rfile.readline, b".\r\n"))
                self.server.letters.put(email.message_from_bytes(text, policy=email.policy.default))
            self.wfile.write(b"221 Bye\r\n" if line.upper().startswith(b"QUIT") else b"250 OK\r\n")


@contextmanager
def mailbox():
    with running(made := Mailbox()):
        yield made
