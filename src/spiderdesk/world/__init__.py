"""One company: a ledger that is the truth, and each of its systems as a projection of that. See docs/world.md."""
