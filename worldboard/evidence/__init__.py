"""Evidence: what was said in each episode, chained and packed so that anyone can replay it."""

from worldboard.evidence._bundle import Subject, write_bundle
from worldboard.evidence._provenance import dossier_of, provenance_of
from worldboard.evidence._record import Dossier, Record, canonical
from worldboard.evidence._verify import Report, Witness, verify

__all__ = [
    "Dossier",
    "Record",
    "Report",
    "Subject",
    "Witness",
    "canonical",
    "dossier_of",
    "provenance_of",
    "verify",
    "write_bundle",
]
