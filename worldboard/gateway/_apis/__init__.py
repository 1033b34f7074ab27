"""The endpoints that are passed on to an upstream."""

from worldboard.gateway._apis._api import Api, Assembly, Role
from worldboard.gateway._apis._chat import Chat
from worldboard.gateway._apis._messages import CountTokens, Messages
from worldboard.gateway._apis._responses import Responses

__all__ = ["APIS", "Api", "Assembly", "Role"]

APIS: tuple[Api, ...] = (Chat(), Responses(), Messages(), CountTokens())
