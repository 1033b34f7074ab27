"""A user's own tokens. Only a page makes one, so a member's that leaks ends when it is revoked."""

from worldboard.app._api._accounts._blueprint import api, for_members
from worldboard.app._callers import bearer
from worldboard.app._current import current_site
from worldboard.schemas.accounts import TokenList
from worldboard.store.identity import api_tokens


@api.get("/tokens")
@api.output(TokenList, description="All but the revoked, and never their text.")
@for_members({})
def list_tokens() -> TokenList:
    """List your tokens"""
    return _own()


@api.delete("/tokens/<int:token_id>")
@api.output(TokenList, description="Those that are left.")
@for_members({404: "You have no such token."})
def revoke_token(token_id: int) -> TokenList:
    """Revoke one of your tokens"""
    api_tokens.revoke_token(current_site(), bearer(), token_id)
    return _own()


def _own() -> TokenList:
    return TokenList(items=api_tokens.tokens(current_site(), bearer()))
