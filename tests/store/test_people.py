"""Teams, invitations, roles and links, on each database and under races."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from functools import partial
from threading import Barrier

import pytest
from sqlmodel import update

from worldboard.errors import ConflictError, ForbiddenError, InputError, NotFoundError
from worldboard.schemas.accounts import (
    AuditFilter,
    PersonChange,
    SiteInvitationOrder,
    TeamInvitationOrder,
)
from worldboard.store.identity import (
    accounts,
    audit,
    invitations,
    memberships,
    people,
    recovery,
    teams,
)
from worldboard.store.tables import AccountLink, Invitation, now


def code_of(made):
    return made.link.partition("=")[2]


def winners(*acts):
    """How many succeed, of acts that start together."""
    start = Barrier(len(acts))

    def succeeds(act):
        start.wait()
        try:
            act()
        except InputError:
            return False
        return True

    with ThreadPoolExecutor(len(acts)) as pool:
        return sum(pool.map(succeeds, acts))


def expire(site, table):
    with site.writing() as session:
        session.exec(update(table).values(expires_at=now() - timedelta(seconds=1)))


def test_people_come_into_a_team_and_go_out_of_it(site, desk):
    ada, bo, cy, di = (accounts.ensure(site, name) for name in ("ada", "bo", "cy", "di"))
    teams.create(site, ada.id, "Lab")
    lab = teams.of_user(site, ada.id)[0]

    def invite(user="", by=ada):
        return invitations.to_team(site, by, lab.id, TeamInvitationOrder(user=user))

    declined = invite("BO").id
    invitations.decline(site, bo, declined)
    with pytest.raises(ConflictError, match="has been declined"):
        invitations.accept(site, bo, declined)
    named = invite("bo").id
    with pytest.raises(NotFoundError):
        invitations.accept(site, cy, named)
    assert invitations.accept(site, bo, named) == "Lab"
    late = code_of(invite())
    expire(site, Invitation)
    with pytest.raises(ConflictError, match="expired on"):
        invitations.join(site, cy, late)
    link = code_of(invite())
    with pytest.raises(ConflictError, match="still works for someone else"):
        invitations.join(site, bo, link)
    assert winners(*(partial(invitations.join, site, each, link) for each in (cy, di))) == 1
    assert len(teams.own(site, ada.id, lab.id).members) == 3

    with pytest.raises(ForbiddenError, match="Only an owner"):
        memberships.remove(site, bo, lab.id, ada.id)
    memberships.leave(site, bo, teams.of_user(site, bo.id)[1].id)
    ways_back = [lab.join_code, code_of(invite(by=bo)), code_of(invite())]
    memberships.remove(site, ada, lab.id, bo.id)
    for code in ways_back:
        with pytest.raises(InputError):
            invitations.join(site, bo, code)
    [alone] = teams.of_user(site, bo.id)
    assert (alone.name, alone.default, alone.owned) == ("bo 2", True, True)
    with pytest.raises(ConflictError, match="your only team"):
        memberships.leave(site, bo, alone.id)

    desk.submit(user="ada")
    heir = cy if "cy" in teams.own(site, ada.id, lab.id).members else di
    memberships.leave(site, ada, lab.id)
    assert teams.own(site, heir.id, lab.id).owned
    with pytest.raises(ConflictError, match="look after its submissions"):
        memberships.leave(site, heir, lab.id)


def test_an_admin_is_always_left_and_links_end_with_what_they_rest_on(site):
    admins = [accounts.ensure(site, name, admin=True) for name in ("ada", "bo")]
    links = [code_of(invitations.to_site(site, by, SiteInvitationOrder())) for by in admins]
    resets = [
        code_of(recovery.make_link(site, accounts.ensure(site, f"of {by.name}").id, by=by))
        for by in admins
    ]
    slips = zip(("ada", "bo"), ({"role": "member"}, {"suspended": True}), strict=True)
    assert winners(*(partial(people.change, site, n, PersonChange(**how)) for n, how in slips)) == 1
    assert any(not each.suspended for each in people.listed(site, role="admin"))
    assert winners(*(partial(invitations.behind, site, code) for code in links)) == 1
    assert winners(*(partial(recovery.owner_of, site, code, "password") for code in resets)) == 1

    accounts.ensure(site, "cy")
    code = code_of(recovery.make_link(site, "cy"))
    assert winners(*[partial(recovery.reset, site, code, "battery staple")] * 2) == 1
    for end in (
        partial(expire, site, AccountLink),
        partial(people.change, site, "cy", PersonChange(role="organiser")),
        partial(accounts.ensure, site, "cy", admin=True),
    ):
        code = code_of(recovery.make_link(site, "cy"))
        end()
        with pytest.raises(NotFoundError, match="has expired"):
            recovery.reset(site, code, "battery staple")

    for text in ("\0", "\ud800", "%", "_"):
        assert people.listed(site, search=text) == []
        for field in ("user", "action", "text"):
            assert audit.read(site, AuditFilter.model_construct(**{field: text})) == ([], None)
    audit.note(site, "odd", "\0\ud800\n")
    assert audit.read(site, AuditFilter(before=2**63 - 1))[0][0].target == "\ufffd" * 3


def test_strangers_cannot_fill_the_audit_log_nor_push_an_act_out_of_it(site, monkeypatch):
    monkeypatch.setattr(audit, "_STRANGERS_KEPT_FOR", 3)
    ada = accounts.ensure(site, "ada")
    audit.note(site, "team.code", by=ada, refused=True)
    for number in range(8):
        audit.note(site, "session.login", ada, str(number), refused=True)
    events, _ = audit.read(site, AuditFilter())
    assert [each.detail or each.action for each in events] == [
        *"765",
        "team.code",
        "account.create",
    ]
