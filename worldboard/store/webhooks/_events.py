"""What a webhook is told, and the row that holds it until it is sent."""

from sqlmodel import Session, select

from worldboard.schemas.webhooks import EndedSubmission, Event
from worldboard.store._clock import database_time
from worldboard.store._site import Site
from worldboard.store.tables import Delivery, Submission, Team, Version, Webhook

_LONGEST_ERROR = 2000


def announce(site: Site, session: Session, submission: Submission) -> None:
    """In the transaction that ends the submission, so that both are kept or neither."""
    # FOR KEY SHARE: a webhook that is removed meanwhile must not fail that transaction.
    theirs = select(Webhook.id).where(Webhook.team_id == submission.team_id)
    webhook_ids = session.exec(theirs.with_for_update(read=True, key_share=True)).all()
    if not webhook_ids:
        return
    version = session.get_one(Version, submission.version_id)
    # Only organisers may know of a draft, and a team's other members are none.
    if version.draft:
        return
    result, root = submission.result or {}, site.settings.public_url
    ended = EndedSubmission(
        **{name: getattr(submission, name) for name in ("id", "status", "name", "private")},
        team=session.get_one(Team, submission.team_id).name,
        benchmark=version.slug,
        version=version.number,
        rerun_of=submission.rerun_of,
        score=result.get("score"),
        ci=result.get("ci"),
        error=submission.error and submission.error[:_LONGEST_ERROR],
        url=root and f"{root}/submissions/{submission.id}",
    )
    event = Event.model_validate(
        {"type": f"submission.{ended.status}", "timestamp": submission.ended_at, "data": ended}
    )
    for webhook_id in webhook_ids:
        enqueue(session, webhook_id, event)


def enqueue(session: Session, webhook_id: str, event: Event) -> Delivery:
    delivery = Delivery(
        webhook_id=webhook_id,
        type=event.type,
        submission_id=event.data.id if isinstance(event.data, EndedSubmission) else None,
        body=event.model_dump_json(),
        created_at=event.timestamp,
        due_at=database_time(session.connection()),
    )
    session.add(delivery)
    return delivery
