"""Templates on Airbyte's connectors, which PyAirbyte runs. `_project` has what they share."""
