"""The page about a user's own models, and its charts."""
