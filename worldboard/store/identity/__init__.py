"""Who someone is and what they may do: users, teams, tokens and the audit log."""
