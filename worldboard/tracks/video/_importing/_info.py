"""What meta/info.json says of a LeRobot data set."""

import json
import re
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from worldboard._desktops import as_text
from worldboard.errors import DatasetError
from worldboard.tracks.video._importing._files import INFO, Files

_DATA_PATH = "data/chunk-{chunk_index:03d}/file-{file_index:03d}.parquet"
_VIDEO_PATH = "videos/{video_key}/chunk-{chunk_index:03d}/file-{file_index:03d}.mp4"
_FIELD = re.compile(r"\{(\w*)(?::0?(\d?)d?)?\}")


class Feature(BaseModel):
    dtype: str = ""
    info: dict[str, Any] | None = None

    @property
    def is_depth(self) -> bool:
        return any(key.endswith("is_depth_map") and on for key, on in (self.info or {}).items())


class Info(BaseModel):
    codebase_version: str = "v3.0"
    fps: float = Field(gt=0, allow_inf_nan=False)
    features: dict[str, Feature]
    data_path: str | None = None
    video_path: str | None = None

    @classmethod
    def read(cls, files: Files) -> "Info":
        content = as_text(files.fetch(files.spelt(INFO)).read_bytes())
        try:
            info = cls.model_validate(json.loads(content))
        except ValidationError as error:
            first = error.errors()[0]
            field = ".".join(map(str, first["loc"])) or "its top"
            raise DatasetError(
                f"{INFO} is not as LeRobot writes it, at `{field}`: {first['msg']}. Correct it."
            ) from None
        except (RecursionError, ValueError) as error:
            raise DatasetError(f"{INFO} is not JSON ({error}). Correct it.") from None
        if not info.codebase_version.lstrip("v").startswith("3"):
            raise DatasetError(
                f"This is LeRobot {info.codebase_version}, but v3.0 is what is read. Convert it "
                "with lerobot's convert_dataset_v21_to_v30, or import one camera's folder of "
                "videos, which leaves out the actions."
            )
        return info

    def data_file(self, chunk: int, file: int) -> str:
        return _filled(self.data_path or _DATA_PATH, "", str(chunk), str(file))

    def video_file(self, camera: str, chunk: int, file: int) -> str:
        return _filled(self.video_path or _VIDEO_PATH, camera, str(chunk), str(file))

    def videos_among(self, names: frozenset[str], camera: str) -> list[str]:
        pattern = re.escape(_filled(self.video_path or _VIDEO_PATH, camera, "\0", "\0"))
        numbered = re.compile(re.sub("0*\0", "[0-9]+", pattern), re.IGNORECASE)
        return list(filter(numbered.fullmatch, names))


def _filled(template: str, camera: str, chunk: str, file: str) -> str:
    """Converters name the fields as they like, such as `episode_chunk` for `chunk_index`."""

    def value(field: re.Match[str]) -> str:
        name, digits = field[1], int(field[2] or 0)
        if "key" in name or "camera" in name:
            return camera
        return (chunk if "chunk" in name else file).zfill(digits)

    return _FIELD.sub(value, template)
