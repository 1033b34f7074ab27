"""Checks of the variables and files that set a site up."""

import difflib
import os
from collections.abc import Iterator
from contextlib import suppress

from worldboard import gateway
from worldboard.errors import InputError
from worldboard.hosting import exposure
from worldboard.hosting.doctor._findings import Finding, Skipped, failed, ok, warning
from worldboard.hosting.doctor._patient import Patient
from worldboard.sandboxes import SandboxSettings
from worldboard.store import Settings, webhooks
from worldboard.store._settings._hosts import listed
from worldboard.store._vault import Vault
from worldboard.store.operating import inspection

_PREFIX = "WORLDBOARD_"
_READ_ELSEWHERE = ("url", "token", "simd", "memory")
"""By the client, the core and the agent helper."""
_SET_A_VAULT_KEY = (
    "Set WORLDBOARD_VAULT_KEY for all roles, to the output of `openssl rand -hex 32`."
)


def settings(patient: Patient) -> Iterator[Finding]:
    faults = [patient.settings_fault] if patient.settings_fault else []
    try:
        SandboxSettings.from_environment()
    except InputError as error:
        faults.append(str(error))
    found = [*(failed(fault, "Correct or unset them.") for fault in faults), *_unknown_variables()]
    yield from found or [ok("Every WORLDBOARD_* variable is known and valid.")]


def _unknown_variables() -> Iterator[Finding]:
    known = {*Settings.model_fields, *SandboxSettings.model_fields, *_READ_ELSEWHERE}
    for variable in sorted(name for name in os.environ if name.upper().startswith(_PREFIX)):
        name = variable[len(_PREFIX) :].lower()
        if name not in known and not name.startswith("key_"):
            near = difflib.get_close_matches(name, sorted(known), n=1)
            fix = f"Rename it to {_PREFIX}{near[0].upper()}, or unset it." if near else "Unset it."
            yield warning(f"{variable} is no setting, so it does nothing.", fix)


def gateway_file(patient: Patient) -> Iterator[Finding]:
    if (path := patient.settings.gateway_file) is None:
        raise Skipped("No language models are on offer.")
    upstreams = gateway.read_config(path).upstreams
    yield ok(f"{path} lists: {', '.join(upstreams) or 'no upstream'}.")


def vault(patient: Patient) -> Iterator[Finding]:
    patient.need_site()
    settings = patient.settings
    file = settings.config_dir / "vault.key" if settings.config_dir else None
    has_key = bool(settings.vault_key or (file and file.exists()))
    if file and not settings.vault_key and has_key and file.stat().st_mode & 0o077:
        yield warning(f"Other users may read {file}.", f"Run `chmod 600 {file}`.")
    opener = Vault(settings) if has_key else None
    counts = {}
    with suppress(Skipped), patient.reading() as session:
        counts["model keys"] = inspection.count_model_keys(session, opener)
        counts["webhook secrets"] = webhooks.count_secrets(session, settings, opener)
    if lost := [f"{shut} of {all_} stored {what}" for what, (all_, shut) in counts.items() if shut]:
        yield failed(
            f"{' and '.join(lost)} cannot be decrypted.",
            "Give every role the WORLDBOARD_VAULT_KEY or vault.key that they were stored with, "
            "or have their owners set them again.",
        )
    elif has_key:
        stored = sum(all_ for all_, _ in counts.values())
        yield ok(f"The key is sound. Stored keys and secrets that this site opens: {stored}.")
    elif file is None and settings.gateway_file:
        yield warning("No key to a language model can be stored.", _SET_A_VAULT_KEY)
    elif file is None and listed(settings.webhook_hosts):
        yield warning(
            "Whoever reads the database can work out webhooks' secrets.", _SET_A_VAULT_KEY
        )
    else:
        raise Skipped("There is no vault key yet, and none is needed.")


def public(patient: Patient) -> Iterator[Finding]:
    patient.need_site()
    if patient.settings_fault:
        raise Skipped("It needs valid settings.")
    data, settings = patient.data, patient.settings
    if data and data.exists() and data.stat().st_mode & 0o077:
        yield warning(
            f"Other users may enter {data}, which holds the hidden answers.",
            f"Run `chmod 700 {data}`.",
        )
    if data and not (settings.proxies or settings.public_url):
        raise Skipped("Nothing says that the site is public. `serve --host` warns if it is.")
    risks = [warning(risk.danger, risk.fix) for risk in exposure.risks(settings)]
    yield from risks or [ok("No setting is a known risk in public.")]
