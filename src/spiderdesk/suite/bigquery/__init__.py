"""`_project` has what the set-ups and checks of BigQuery's templates share."""
