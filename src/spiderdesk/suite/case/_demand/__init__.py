"""The Trail Pantry, a range that the ledger does not hold, and the demand for it. Two families are set there."""
