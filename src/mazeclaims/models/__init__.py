"""From a name to a model, and adapters between other people's models and ours."""
