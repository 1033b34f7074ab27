"""Charts as typed values. A page's template and the SVG file are both drawn from one of these."""

from worldboard.app._pages._figures._of_boards import (
    of_changes,
    of_comparison,
    of_leads,
    of_ranking,
)
from worldboard.app._pages._figures._of_methods import of_method
from worldboard.app._pages._figures._of_results import of_chart, of_score, of_tasks
from worldboard.app._pages._figures._scatters import of_agreement, of_costs, of_progress
from worldboard.app._pages._figures._shapes import (
    OUTLINES,
    Figure,
    Graph,
    Grid,
    Key,
    Plot,
    Reading,
    Role,
    Row,
    Rows,
    Shape,
)

__all__ = [
    "OUTLINES",
    "Figure",
    "Graph",
    "Grid",
    "Key",
    "Plot",
    "Reading",
    "Role",
    "Row",
    "Rows",
    "Shape",
    "of_agreement",
    "of_changes",
    "of_chart",
    "of_comparison",
    "of_costs",
    "of_leads",
    "of_method",
    "of_progress",
    "of_ranking",
    "of_score",
    "of_tasks",
]
