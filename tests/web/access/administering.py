from tests.web.access._calls import ADMINS, change, get

CALLS = [
    *get("operations.overview operations_api.get_site_overview monitoring.get_metrics", ADMINS),
    *change("operations.retry operations_api.retry_submission", ADMINS, id="{failed}"),
    *change("operations.run_job operations_api.run_job_now", ADMINS),
    *get("people.overview people.person people.audit_log accounts_api.read_audit_log", ADMINS),
    *get("accounts_api.list_people accounts_api.get_person accounts_api.list_tokens_of", ADMINS),
    *get("accounts_api.list_site_invitations", ADMINS),
    *change("people.add accounts_api.add_person", ADMINS, {"name": "new"}),
    *change(
        "people.change PATCH:accounts_api.change_person", ADMINS, {"role": "admin"}, user_id="{ada}"
    ),
    *change("people.make_password_link accounts_api.make_password_link", ADMINS),
    *change("people.revoke_token DELETE:accounts_api.revoke_token_of", ADMINS, user_id="{ada}"),
    *change("people.invite accounts_api.invite_to_site", ADMINS),
    *change(
        "people.revoke_invitation DELETE:accounts_api.revoke_site_invitation",
        ADMINS,
        invitation_id="{to_site}",
    ),
]
