"""Tables, summaries and sentences that report a fit."""
