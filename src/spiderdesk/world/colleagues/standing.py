"""What each person knows in every episode."""

from spiderdesk.world import people
from spiderdesk.world.colleagues.fact import Fact

STANDING = (
    Fact(people.CONTROLLER, "what counts as revenue", "definition net sales", "Net sales plus shipping, less refunds."),
)
