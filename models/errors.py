"""The one error that models and trainers raise on purpose."""


class ModelError(Exception):
    """A model cannot be prepared, trained or loaded. The message is fit for the user."""
