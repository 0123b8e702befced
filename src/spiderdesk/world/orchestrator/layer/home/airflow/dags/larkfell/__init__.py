"""What our Dags share."""
