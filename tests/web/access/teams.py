from tests.web.access._calls import ANYONE, ITS_TEAM, MEMBERS, OWNER, change, get

CALLS = [
    *get("accounts_api.list_teams accounts_api.list_invitations", MEMBERS),
    *get("team.overview", OWNER),
    *change("account.create_team", MEMBERS, {"new_team": "New"}),
    *change("accounts_api.create_team", MEMBERS, {"name": "New"}),
    *change("account.join_team accounts_api.join_team", MEMBERS, {"code": "{join_code}"}),
    *change("account.choose_team", ITS_TEAM, {"team": "ada"}, writes=False),
    *get("invitation.show", ANYONE, code="{team_link}"),
    *change("invitation.accept", MEMBERS, code="{team_link}"),
    *change("team.invite team.renew_code team.remove_member team.make_owner team.leave", OWNER),
    *change("accounts_api.invite_to_team accounts_api.renew_join_code", OWNER),
    *change("accounts_api.make_owner accounts_api.leave_team", OWNER),
    *change("DELETE:accounts_api.remove_member", OWNER),
    *change(
        "team.revoke_invitation DELETE:accounts_api.revoke_invitation",
        OWNER,
        invitation_id="{sent}",
    ),
    *change(
        """account.accept_invitation accounts_api.accept_invitation
        account.decline_invitation accounts_api.decline_invitation""",
        OWNER,
        invitation_id="{received}",
    ),
]
