"""How often one caller may ask, and how much is kept so that asking is cheap."""

from typing import Annotated

from limits import RateLimitItem, parse_many
from pydantic import AfterValidator, Field

from worldboard._environment import FromEnvironment


def windows_of(rate: str) -> list[RateLimitItem]:
    """None if it is off. Raises ValueError."""
    return [] if rate.strip().lower() == "off" else parse_many(rate)


def _checked(rate: str) -> str:
    try:
        is_sound = all(window.amount > 0 for window in windows_of(rate))
    except ValueError:
        is_sound = False
    if not is_sound:
        raise ValueError("give a rate such as '10/minute' or '10/5 minutes;100/day', or 'off'")
    return rate


Rate = Annotated[str, AfterValidator(_checked)]


class RateSettings(FromEnvironment):
    rate_limits: bool = True
    """False switches all the rates off."""
    rate_requests: Rate = "30000/minute"
    """All that no other rate counts."""
    rate_costly_reads: Rate = "1200/minute"
    rate_plays: Rate = "6000/minute"
    rate_submissions: Rate = "1200/minute"
    rate_upload_parts: Rate = "12000/minute"
    rate_sign_ups: Rate = "300/hour"
    rate_password_resets: Rate = "60/hour"
    rate_wrong_codes: Rate = "20/10 minutes"
    """Of teams, invitations and reset links."""
    rate_failed_logins: Rate = "10/5 minutes"
    """For one user name from one address."""
    rate_failed_logins_by_address: Rate = "100/5 minutes"
    rate_failed_logins_by_name: Rate = "50/5 minutes"
    """From all the addresses at which that user has not logged in before."""
    board_cache_mib: int = Field(default=96, ge=0)
    """For rendered boards, in each web process."""
