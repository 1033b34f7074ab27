"""Jobs: whose turn it is, who holds each, and what a worker writes as it goes."""
