from tests.web.access._calls import ADMINS, ITS_TEAM, MEMBERS, change, get
from tests.web.town import KEY

CALLS = [
    *get("gateway_api.list_upstreams keys.overview", MEMBERS),
    *get("gateway_api.get_spending", ADMINS),
    *change("PUT:gateway_api.set_key", ITS_TEAM, {"key": KEY, "team": "ada"}),
    *change("PUT:gateway_api.set_key", ADMINS, {"key": KEY, "organiser": True}),
    *change("DELETE:gateway_api.remove_key", ITS_TEAM, {"team": "ada"}),
    *change("DELETE:gateway_api.remove_key", ADMINS, {"organiser": True}),
    *change("keys.set_key keys.remove_key", ITS_TEAM, {"key": KEY, "owner": "team:ada"}),
    *change("keys.set_key keys.remove_key", ADMINS, {"key": KEY, "owner": "organiser"}),
]
