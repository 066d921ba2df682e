"""Quality and speed, measured beside the papers and the peers."""
