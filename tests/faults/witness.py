"""What really happened, as the database saw it."""

from collections import Counter, defaultdict

# Triggers see every write, where polling the API could miss a second ending.
_TRIGGERS = """
CREATE SCHEMA witness;
CREATE TABLE witness.event (what text, submission text);
CREATE FUNCTION witness.note() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO witness.event VALUES (TG_NAME, to_jsonb(OLD) ->> TG_ARGV[0]);
    RETURN NULL;
END $$;
CREATE TRIGGER ended AFTER UPDATE ON submission FOR EACH ROW
    WHEN ((OLD.status, OLD.ended_at) IS DISTINCT FROM (NEW.status, NEW.ended_at)
        AND NEW.status NOT IN ('queued', 'running'))
    EXECUTE FUNCTION witness.note('id');
CREATE TRIGGER rewritten AFTER UPDATE OR DELETE ON episode_result FOR EACH ROW
    EXECUTE FUNCTION witness.note('submission_id');
CREATE TRIGGER expired AFTER UPDATE ON job FOR EACH ROW
    WHEN (OLD.leased_until < now() AND NEW.leased_until IS DISTINCT FROM OLD.leased_until)
    EXECUTE FUNCTION witness.note('submission_id');
CREATE TRIGGER reclaimed AFTER UPDATE ON job FOR EACH ROW
    WHEN (OLD.fence > 0 AND NEW.fence > OLD.fence)
    EXECUTE FUNCTION witness.note('submission_id');
"""


def install(stack):
    stack.sql(_TRIGGERS)


def events(stack):
    """For each kind of event, how often it befell each submission."""
    counts = defaultdict(Counter)
    for row in stack.rows("SELECT * FROM witness.event"):
        counts[row["what"]][row["submission"]] += 1
    return counts


def endings(stack):
    """For each submission, all that must be the same with and without faults."""
    episodes = """
        SELECT json_agg(json_build_array(position, outcome, evidence_blob) ORDER BY position)
        FROM episode_result WHERE submission_id = submission.id
    """
    columns = "id, status, error, charged, result, scores, episodes_done, episodes_total"
    rows = stack.rows(f"SELECT {columns}, ({episodes}) AS episodes FROM submission")
    return {row.pop("id"): row for row in rows}


def is_idle(stack):
    return not stack.rows(
        "SELECT 1 FROM job UNION SELECT 1 FROM submission WHERE status IN ('queued', 'running')"
    )
