"""Data sets on the Hugging Face Hub, a file at a time. Every failure is a DatasetError."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from worldboard.errors import DatasetError
from worldboard.tracks._folders import is_ignored

_ID = re.compile(r"(?:hf://datasets/)?(\w[\w.-]*/\w[\w.-]*)(?:@([\w./-]+))?", re.ASCII)
_SNAPSHOT = re.compile(r"datasets--([^/]+?)--([^/]+)/snapshots/([0-9a-f]{40})")


def is_hub_id(text: str) -> bool:
    """Whether it is spelled as one: OWNER/NAME, with @REVISION if wanted."""
    return bool(_ID.fullmatch(text))


@dataclass(frozen=True)
class Snapshot:
    """One commit, so that all files belong together whatever is pushed meanwhile."""

    repository: str
    commit: str

    @classmethod
    def named(cls, text: str) -> "Snapshot | None":
        """None if `text` is no hub id."""
        if not (named := _ID.fullmatch(text)):
            return None
        from huggingface_hub import HfApi

        with _failures_explained(text):
            return cls(named[1], HfApi().dataset_info(named[1], revision=named[2]).sha or "")

    @classmethod
    def cached_at(cls, folder: Path) -> "Snapshot | None":
        """None unless the folder is named as the hub's cache names one."""
        found = _SNAPSHOT.fullmatch("/".join(folder.parts[-3:]))
        return cls(f"{found[1]}/{found[2]}", found[3]) if found else None

    def names(self) -> frozenset[str]:
        from huggingface_hub import HfApi

        with _failures_explained(self.repository):
            names = HfApi().list_repo_files(
                self.repository, repo_type="dataset", revision=self.commit
            )
        return frozenset(name for name in names if not any(map(is_ignored, name.split("/"))))

    def download(self, name: str) -> Path:
        from huggingface_hub import hf_hub_download

        with _failures_explained(self.repository):
            return Path(
                hf_hub_download(self.repository, name, repo_type="dataset", revision=self.commit)
            )

    def folder_with(self, name: str) -> Path:
        """The snapshot's folder in the cache, once this file is in it."""
        return self.download(name).parents[name.count("/")]


@contextmanager
def _failures_explained(name: str) -> Iterator[None]:
    from huggingface_hub import errors

    try:
        yield
    except errors.GatedRepoError:
        raise DatasetError(
            f"The hub's data set {name} is gated. Accept its terms on its page, and set HF_TOKEN."
        ) from None
    except (errors.RepositoryNotFoundError, errors.HFValidationError):
        raise DatasetError(
            f"{name} is no folder here, and no data set on the hub. Check the spelling. For a "
            "private data set, set HF_TOKEN."
        ) from None
    except errors.RevisionNotFoundError:
        raise DatasetError(
            f"The hub has no such revision as {name}. Give a branch, a tag or a commit after the @."
        ) from None
    except Exception as error:  # Which errors a network gives depends on the hub client's version.
        cause = str(error).strip().partition("\n")[0][:200] or type(error).__name__
        raise DatasetError(
            f"{name} is no folder here, and could not be fetched from the hub ({cause}). Check the "
            "spelling and the connection, or download it and give its folder."
        ) from None
