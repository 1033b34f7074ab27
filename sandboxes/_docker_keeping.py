"""Notes what is used on a Docker engine, and collects what is not.

The notes are in the engine, as its users may share nothing else. An image is tagged again, which
the engine dates. A shared volume has an empty one beside it, which is made anew. Nothing is removed
by force, so the engine keeps whatever a container has.
"""

import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any

from docker.errors import APIError, NotFound

from worldboard.sandboxes._docker_folders import SHARED
from worldboard.sandboxes._docker_sandbox import OWNER_LABEL
from worldboard.sandboxes._keeping import Rule

NAME_LABEL = "worldboard.image"
_BASE = "worldboard-base"
_USED = "-used"
_FRESH_SECONDS = 60
_MOST_REMEMBERED = 256


class EngineKeeping:
    def __init__(self, api: Any) -> None:
        self._api = api
        self._touched: dict[str, tuple[str, float]] = {}

    def touch_image(self, image_id: str, name: str) -> bool:
        """False if it has just been collected."""
        if self._is_due(image_id, name):
            try:
                self._api.tag(image_id, *name.split(":"), force=True)
            except NotFound:
                return False
        return True

    def touch_again(self, image_id: str) -> None:
        if known := self._touched.get(image_id):
            self.touch_image(image_id, known[0])

    def touch_base(self, image_id: str, *, is_new: bool) -> None:
        """A pulled image is ours only if the engine did not have it before."""
        name = _base_name(image_id)
        if is_new or name in _tags(self._api.inspect_image(image_id)):
            self._api.tag(image_id, *name.split(":"), force=True)

    def touch_volume(self, name: str) -> None:
        if self._is_due(name, name):
            with suppress(NotFound):
                self._api.remove_volume(name + _USED)
            self._api.create_volume(name + _USED)

    def collect(self, rule: Rule) -> list[str]:
        # The engine's clock, since it may be on another machine.
        now = datetime.fromisoformat(self._api.info()["SystemTime"]).timestamp()
        return [
            *self._collect_containers(rule, now),
            *self._collect_volumes(rule, now),
            *self._collect_images(rule, now),
        ]

    def _is_due(self, key: str, name: str) -> bool:
        known, now = self._touched.get(key), time.monotonic()
        if known and known[0] == name and now - known[1] < _FRESH_SECONDS:
            return False
        if len(self._touched) > _MOST_REMEMBERED:
            self._touched = {}
        self._touched[key] = name, now
        return True

    def _collect_containers(self, rule: Rule, now: float) -> Iterator[str]:
        """Those that ended, of an owner that never came back to sweep."""
        for item in self._api.containers(all=True, filters={"label": OWNER_LABEL}):
            owner = item["Labels"][OWNER_LABEL]
            name = f"worldboard-sandbox:{owner}"
            if owner and item["State"] != "running" and now - item["Created"] > rule.seconds(name):
                with suppress(APIError):
                    self._api.remove_container(item["Id"], v=True)
                    yield name

    def _collect_volumes(self, rule: Rule, now: float) -> Iterator[str]:
        listed = self._api.volumes({"name": "worldboard-"})["Volumes"] or ()
        made = {volume["Name"]: _seconds(volume["CreatedAt"]) for volume in listed}
        owners = {volume["Name"]: (volume["Labels"] or {}).get(OWNER_LABEL) for volume in listed}
        for name in sorted(made):
            shared = name.removesuffix(_USED)
            if not (owners[name] or (name.startswith(SHARED) and len(shared) == len(SHARED) + 32)):
                continue
            used_at = max(made[name], made.get(shared + _USED, 0))
            if now - used_at > rule.seconds(name):
                with suppress(APIError):
                    self._api.remove_volume(name)
                    yield name

    def _collect_images(self, rule: Rule, now: float) -> Iterator[str]:
        labelled = self._api.images(filters={"label": NAME_LABEL})
        for item in [*labelled, *self._api.images(_BASE)]:
            with suppress(APIError):  # It is in use, or another collector was quicker.
                if name := self._collect_image(self._api.inspect_image(item["Id"]), rule, now):
                    yield name

    def _collect_image(self, image: dict[str, Any], rule: Rule, now: float) -> str | None:
        tags = _tags(image)
        pulled = _base_name(image["Id"]) in tags
        labels = (image.get("Config") or {}).get("Labels") or {}
        name: str = _base_name(image["Id"]) if pulled else labels.get(NAME_LABEL, "")
        # A user's image inherits our labels, but neither our tag nor our comment. Ours loses its
        # tag when two workers build it at once.
        is_ours = name in tags or (not tags and image.get("Comment") == name)
        if not (name and is_ours) or name.partition(":")[0] + ":latest" in tags:
            return None
        used_at = _seconds((image.get("Metadata") or {}).get("LastTagTime"))
        if used_at <= 0 and tags:  # Just loaded, or made before uses were noted.
            self._api.tag(image["Id"], *name.split(":"), force=True)
            return None
        if now - max(used_at, _seconds(image.get("Created"))) <= rule.seconds(name):
            return None
        self._api.remove_image(name if tags else image["Id"])
        if pulled and tags == [name]:
            for reference in image.get("RepoDigests") or ():
                with suppress(NotFound):
                    self._api.remove_image(reference)
        return name


def _base_name(image_id: str) -> str:
    return f"{_BASE}:{image_id.rpartition(':')[2][:32]}"


def _tags(image: dict[str, Any]) -> list[str]:
    """Docker's containerd store lists a digest among them."""
    return [tag for tag in image.get("RepoTags") or () if "@" not in tag]


def _seconds(stamp: str | None) -> float:
    return datetime.fromisoformat(stamp).timestamp() if stamp else 0
