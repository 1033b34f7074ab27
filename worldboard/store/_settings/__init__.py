"""A site's settings, read from WORLDBOARD_* variables."""

from pathlib import Path
from typing import Self

from pydantic import Field

from worldboard.errors import InputError
from worldboard.store._settings._accounts import AccountSettings
from worldboard.store._settings._operations import OperationSettings
from worldboard.store._settings._rates import RateSettings
from worldboard.store._settings._scheduling import SchedulingSettings
from worldboard.store._settings._storage import StorageSettings
from worldboard.store._settings._uploads import UploadSettings
from worldboard.store._settings._webhooks import WebhookSettings

REDIS_ADDRESS_FILE = "redis.url"
"""In a data folder, while `serve` runs: where its private Redis listens."""
SHORTEST_VAULT_KEY = 32


class Settings(
    AccountSettings,
    OperationSettings,
    RateSettings,
    SchedulingSettings,
    StorageSettings,
    UploadSettings,
    WebhookSettings,
):
    database_url: str = Field(repr=False)
    blob_url: str = Field(repr=False)
    redis_url: str | None = Field(default=None, repr=False)
    """Workers need it. Other roles use it to wake them sooner than their reconcilers would."""
    daily_submissions: int = Field(default=100, ge=1)
    """For one team on one benchmark, in any 24 hours."""
    total_submissions: int = Field(default=1000, ge=1)
    """For one team on one version. A version may set its own quotas."""
    shipped: str = "all"
    """The shipped benchmarks that the site publishes by itself: slugs, `all` or `none`."""
    proxies: int = Field(default=0, ge=0)
    """Reverse proxies in front of the web role, whose X-Forwarded-* headers are believed."""
    gateway: Path | None = None
    """The TOML file that lists the upstreams of language models."""
    vault_key: str | None = Field(default=None, min_length=SHORTEST_VAULT_KEY, repr=False)
    """The secret that encrypts their keys, and the secrets of webhooks."""
    config_dir: Path | None = None
    """Where gateway.toml and vault.key are, for the two settings above if they are not given."""

    @property
    def gateway_file(self) -> Path | None:
        if self.gateway is None and self.config_dir is not None:
            usual = self.config_dir / "gateway.toml"
            return usual if usual.exists() else None
        return self.gateway

    def as_environment(self) -> dict[str, str]:
        """For a child process."""
        return {
            f"WORLDBOARD_{name.upper()}": str(value) for name, value in self if value is not None
        }

    @classmethod
    def embedded(cls, data: Path) -> Self:
        """The site in a data folder, which is made if it is new."""
        data = data.expanduser().resolve()
        try:
            # Only the owner may enter: the folder holds hidden answers and the site's secret.
            data.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(
                f"{data} cannot be the data folder: {error.strerror}. Name another with --data."
            ) from None
        address = data / REDIS_ADDRESS_FILE
        return cls.from_environment(
            database_url=f"sqlite:///{data / 'worldboard.db'}",
            blob_url=str(data / "blobs"),
            config_dir=str(data),
            redis_url=address.read_text() if address.exists() else None,
        )
