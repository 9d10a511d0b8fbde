"""Optimisers over a batch objective. Nothing here knows about networks."""
