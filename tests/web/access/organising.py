from tests.web.access._calls import ORGANISERS, change, get

CALLS = [
    *get("organising.overview organising.draft_form organising.version", ORGANISERS),
    *get("organising_api.list_imports organising_api.get_import", ORGANISERS),
    *get("organising_api.preview_retirement organising_api.assess_version", ORGANISERS),
    *get("organising.template organising.dry_run", ORGANISERS),
    *get("organising.dry_run", ORGANISERS, import_id="{dry_run_id}"),
    *change(
        "organising.draft_from_dry_run organising_api.draft_from_dry_run",
        ORGANISERS,
        import_id="{dry_run_id}",
    ),
    *get("organising.confirm", ORGANISERS, step="close"),
    *change(
        "organising.order_draft organising_api.order_draft",
        ORGANISERS,
        {"benchmark": "mine", "file": b"a data set"},
        kind="multipart",
    ),
    *change("organising.set_terms PATCH:organising_api.set_terms", ORGANISERS, {"daily_quota": 3}),
    *change("organising.take_step", ORGANISERS, {"digest": "{digest_1}"}, step="close"),
    *change(
        "organising.take_step", ORGANISERS, {"digest": "{digest_2}"}, step="publish", version=2
    ),
    *change("organising_api.publish_draft organising_api.discard_draft", ORGANISERS, version=2),
    *change("organising_api.close_version", ORGANISERS),
    *change("organising_api.retire_version", ORGANISERS, {"confirm": True}),
    *change("organising.rerun organising_api.rerun_submissions", ORGANISERS, version=2),
    *change("organising.take_snapshot organising_api.take_snapshot", ORGANISERS, {"label": "new"}),
]
