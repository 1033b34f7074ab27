from tests.web.access._calls import ANYONE, DRAFT, get

CALLS = [
    *get("cards.card cards_api.get_card", ANYONE),
    *get("cards.card cards_api.get_card", DRAFT, version=2),
    *get("glimpses.film", ANYONE),
]
