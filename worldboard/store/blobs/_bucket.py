"""The requests about a whole bucket, which obstore does not make."""

import hashlib
import hmac
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from urllib.parse import quote, urlencode
from xml.etree import ElementTree

import httpx

from worldboard.store.blobs._address import Keys, S3Address


class Bucket:
    """Raises httpx.HTTPError. Requests are unsigned where the address has no keys."""

    def __init__(self, address: S3Address) -> None:
        self._address = address

    def make(self) -> None:
        region = self._address.region
        where = f"<LocationConstraint>{region}</LocationConstraint>"
        body = f"<CreateBucketConfiguration>{where}</CreateBucketConfiguration>"
        reply = self.request("PUT", body=b"" if region == "us-east-1" else body.encode())
        # Another role may have made it a moment ago.
        if reply.status_code != httpx.codes.CONFLICT:
            reply.raise_for_status()

    def unfinished_uploads(self) -> Iterator[tuple[str, str, datetime | None]]:
        """The first thousand under the prefix: whole name, id, and start if the store tells it."""
        reply = self.request("GET", query={"uploads": "", "prefix": self._address.prefix})
        for upload in _parse(reply).iterfind("{*}Upload"):
            name, upload_id = upload.findtext("{*}Key", ""), upload.findtext("{*}UploadId", "")
            started = upload.findtext("{*}Initiated")
            if started is None:
                parts = _parse(self.request("GET", name, {"uploadId": upload_id}))
                started = parts.findtext("{*}Part/{*}LastModified")
            yield name, upload_id, datetime.fromisoformat(started) if started else None

    def abort(self, name: str, upload_id: str) -> None:
        self.request("DELETE", name, {"uploadId": upload_id}).raise_for_status()

    def request(
        self, method: str, name: str = "", query: Mapping[str, str] = {}, body: bytes = b""
    ) -> httpx.Response:
        address = self._address
        url = address.bucket_url + (f"/{quote(name)}" if name else "")
        if query:
            url += "?" + urlencode(sorted(query.items()), quote_via=quote)
        with httpx.Client(timeout=address.timeout) as client:
            request = client.build_request(method, url, content=body)
            if address.keys:
                _sign(request, address.keys, address.region)
            return client.send(request)


def _parse(reply: httpx.Response) -> ElementTree.Element:
    try:
        return ElementTree.fromstring(reply.raise_for_status().content)
    except ElementTree.ParseError as error:
        raise httpx.DecodingError(f"the reply is no XML: {error}") from None


def _sign(request: httpx.Request, keys: Keys, region: str) -> None:
    """AWS Signature Version 4. The query must be sorted already."""
    moment = datetime.now(UTC).strftime("%Y%m%dT%H%M%SZ")
    content = hashlib.sha256(request.content).hexdigest()
    headers = {
        "host": request.headers["host"],
        "x-amz-content-sha256": content,
        "x-amz-date": moment,
    } | ({"x-amz-security-token": keys.token} if keys.token else {})
    names = ";".join(headers)
    path, _, query = request.url.raw_path.decode().partition("?")
    lines = "".join(f"{name}:{value}\n" for name, value in headers.items())
    canonical = "\n".join((request.method, path, query, lines, names, content))
    scope = f"{moment[:8]}/{region}/s3/aws4_request"
    digest = hashlib.sha256(canonical.encode()).hexdigest()
    signature = f"AWS4{keys.secret}".encode()
    for part in (*scope.split("/"), f"AWS4-HMAC-SHA256\n{moment}\n{scope}\n{digest}"):
        signature = hmac.digest(signature, part.encode(), "sha256")
    request.headers.update(headers)
    request.headers["authorization"] = (
        f"AWS4-HMAC-SHA256 Credential={keys.access}/{scope}, "
        f"SignedHeaders={names}, Signature={signature.hex()}"
    )
