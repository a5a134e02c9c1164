"""The database: records, marks, decisions, lateness and totals."""
