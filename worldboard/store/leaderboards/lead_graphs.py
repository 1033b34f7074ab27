"""The top of a board as a graph of significant leads."""

import rustworkx

from worldboard import schemas
from worldboard.store.leaderboards.boards import Board


def of_top(board: Board, top: int) -> schemas.LeadGraph:
    graph = board.leads(top)
    if board.head.stale:
        # The leads that bridge a withdrawn entry may follow from others.
        graph, _ = rustworkx.transitive_reduction(graph)
    order = {place.submission: index for index, place in enumerate(board.places)}
    pairs = [(graph[better], graph[worse]) for better, worse in graph.edge_list()]
    return schemas.LeadGraph(
        **dict(board.head),
        entries=board.entries(board.places[:top]),
        leads=sorted(pairs, key=lambda pair: (order[pair[0]], order[pair[1]])),
        layers=[
            sorted((graph[node] for node in layer), key=order.__getitem__)
            for layer in rustworkx.topological_generations(graph)
        ],
    )
