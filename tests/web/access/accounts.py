from tests.web.access._calls import ANYONE, MEMBERS, OWNER, Call, change, get
from tests.web.visits import PASSWORD

CURRENT = {"current": PASSWORD}


CALLS = [
    *get("sessions.sign_up sessions.log_in provider.set_out recovery.forgot", ANYONE),
    *change("sessions.sign_up", ANYONE, {"username": "new", "password": PASSWORD}),
    *change("sessions.log_in", ANYONE, {"username": "ada", "password": PASSWORD}, writes=False),
    *change("sessions.log_out", ANYONE, writes=False),
    *change("recovery.forgot", ANYONE, {"who": "nobody"}, writes=False),
    Call("GET", "provider.come_back", ANYONE, {}, kind="from the provider", writes=True),
    *get("provider.come_back", (422,) * 5, code="guessed", state="guessed"),
    *get("recovery.reset", ANYONE, code="{reset_link}"),
    *change("recovery.reset", ANYONE, {"password": PASSWORD}, code="{reset_link}"),
    *get("recovery.confirm_address", ANYONE, code="{email_link}"),
    *change("recovery.confirm_address", ANYONE, code="{email_link}"),
    *change("recovery.reset recovery.confirm_address", (404,) * 5, {"password": PASSWORD}),
    *get("account.overview accounts_api.list_tokens", MEMBERS),
    *change("account.create_token account.forget_address provider.unlink", MEMBERS),
    *change("account.change_password", MEMBERS, CURRENT | {"new": PASSWORD}),
    *change("account.offer_address", MEMBERS, CURRENT | {"email": "new@example.org"}),
    *change("provider.link", MEMBERS, CURRENT, writes=False),
    *change("account.revoke_token", OWNER, id="{token_id}"),
    *change("DELETE:accounts_api.revoke_token", OWNER),
]
