"""Training jobs: asking for one, and the worker that runs them."""
