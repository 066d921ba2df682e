"""What is kept on disk: SQLite by default, PostgreSQL for replicas, through one code path."""
