"""An OCI registry on loopback, with a token service and, if asked, a CDN."""

import json

from werkzeug import Request, Response

from tests.sandboxes.uploads import Layout, digest


class Registry:
    def __init__(self):
        self.layout, self.host = Layout(), None
        self.reset()

    def reset(self):
        self.tags, self.seen, self.tokens = {}, [], set()
        self.challenge = "bearer"
        self.login = self.cdn = self.realm = None
        self.interfere = lambda request: None

    def push(self, tag, descriptor):
        self.tags[tag] = descriptor["digest"]
        return f"{self.host}/lab/agent:{tag}"

    @Request.application
    def __call__(self, request):
        self.seen.append(request)
        if answer := self.interfere(request):
            return answer
        given = request.authorization
        login = (given.username, given.password) if given and given.type == "basic" else None
        if request.path == "/token":
            assert request.args["service"] == "a, registry"
            if login != self.login:
                return Response(status=401)
            self.tokens.add(token := f"{request.args['scope']}-{len(self.seen)}")
            return Response(json.dumps({"access_token": token}))
        if self.challenge == "basic" and login != self.login:
            return Response(status=401, headers={"WWW-Authenticate": 'Basic realm="x"'})
        if self.challenge == "bearer":
            if not given or given.token not in self.tokens:
                realm = self.realm or f"http://{self.host}/token"
                challenge = f'Bearer realm="{realm}",service="a, registry"'
                return Response(status=401, headers={"WWW-Authenticate": challenge})
            # As a token may expire in the middle of a pull.
            self.tokens.remove(given.token)
        repository, kind, name = request.path.rsplit("/", 2)
        data = self.layout.files.get(Layout.path(self.tags.get(name, name)))
        if (self.challenge and repository != "/v2/lab/agent") or data is None:
            return Response(status=404)
        if kind == "blobs" and self.cdn:
            return Response(status=307, headers={"Location": f"{self.cdn}/v2/blobs/{name}?sig=1"})
        if kind == "manifests" and json.loads(data)["mediaType"] not in request.headers["Accept"]:
            return Response(status=404)
        return Response(data, headers={"Docker-Content-Digest": digest(b"not to be believed")})
