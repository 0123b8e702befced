"""What no seed changes: the stores, the suppliers, the carriers and the campaigns."""

from typing import NamedTuple

from spiderdesk.world.people import CONTACTS

TAX_RATES = {"Mountain": 760, "Pacific": 890, "Southwest": 815, "Midwest": 705, "Northeast": 640, "Southeast": 730}
"""By region, in hundredths of a percent."""
REGIONS = tuple(TAX_RATES)
ONLINE_CHANNELS = ("web", "app", "phone", "marketplace")
CHANNELS = (*ONLINE_CHANNELS, "store")
REFUND_REASONS = ("damaged", "wrong_size", "late", "changed_mind", "not_as_described", "wrong_item")
USUAL_RATES = {"USD": 1_000_000, "EUR": 1_085_000, "GBP": 1_270_000, "CAD": 730_000, "JPY": 6_700}
"""Millionths of a dollar for one unit."""


class Store(NamedTuple):
    store_code: str
    name: str
    region: str
    time_zone: str
    size: int


class Supplier(NamedTuple):
    supplier_code: str
    name: str
    country: str
    currency: str
    weekday: int
    """On which it delivers. Monday is 0."""
    category: str


class Carrier(NamedTuple):
    carrier: str
    name: str
    base_cents: int
    cents_per_kg: int
    usual_days: int


class Campaign(NamedTuple):
    campaign: str
    platform: str
    daily_dollars: int


STORES = (
    Store("DEN", "Denver", "Mountain", "America/Denver", 17),
    Store("BOU", "Boulder", "Mountain", "America/Denver", 12),
    Store("SLC", "Salt Lake City", "Mountain", "America/Denver", 11),
    Store("BOI", "Boise", "Mountain", "America/Boise", 8),
    Store("PDX", "Portland", "Pacific", "America/Los_Angeles", 12),
    Store("SEA", "Seattle", "Pacific", "America/Los_Angeles", 14),
    Store("FLG", "Flagstaff", "Southwest", "America/Phoenix", 7),
    Store("SAF", "Santa Fe", "Southwest", "America/Denver", 7),
    Store("DLH", "Duluth", "Midwest", "America/Chicago", 7),
    Store("BTV", "Burlington", "Northeast", "America/New_York", 8),
)
SUPPLIERS = tuple(
    Supplier(code, CONTACTS[code].department, *facts)
    for code, facts in {
        "tallpine": ("US", "USD", 0, "Camping"),
        "redmesa": ("US", "USD", 1, "Clothing"),
        "quarry": ("US", "USD", 3, "Climbing"),
        "bergwerk": ("DE", "EUR", 2, "Camping"),
        "valdorso": ("IT", "EUR", 5, "Footwear"),
        "fellside": ("GB", "GBP", 3, "Clothing"),
        "laurentide": ("CA", "CAD", 5, "Paddling"),
        "kitayama": ("JP", "JPY", 4, "Cycling"),
    }.items()
)
CARRIERS = tuple(
    Carrier(code, CONTACTS[code].department, *tariff)
    for code, tariff in {"bluejay": (595, 88, 3), "overland": (480, 61, 5), "zipline": (1140, 135, 1)}.items()
)
CAMPAIGNS = (
    Campaign("Brand search", "search", 310),
    Campaign("Generic search", "search", 920),
    Campaign("Shopping feed", "search", 740),
    Campaign("Retargeting", "display", 280),
    Campaign("Trail stories", "video", 450),
    Campaign("Lookalike audiences", "social", 560),
    Campaign("Local stores", "social", 120),
    Campaign("Gear review partners", "affiliate", 370),
)
GOODS = {
    "Camping": {"Tent": (289, 2300), "Stove": (74, 420), "Lantern": (38, 310), "Hammock": (66, 640)}
    | {"Sleeping Bag": (189, 1150)},
    "Clothing": {"Jacket": (179, 620), "Fleece": (84, 430), "Gloves": (36, 110), "Base Layer": (58, 210)}
    | {"Rain Shell": (139, 340)},
    "Footwear": {"Boots": (184, 1350), "Trail Shoes": (128, 660), "Sandals": (69, 520), "Gaiters": (44, 230)}
    | {"Socks": (21, 80)},
    "Climbing": {"Rope": (199, 3700), "Harness": (72, 380), "Helmet": (79, 290), "Chalk Bag": (22, 90)}
    | {"Carabiner": (13, 55)},
    "Cycling": {"Pannier": (94, 900), "Pump": (34, 260), "Saddle": (82, 310), "Bike Light": (46, 130)}
    | {"Repair Kit": (19, 170)},
    "Paddling": {"Paddle": (149, 950), "Dry Bag": (28, 190), "Life Vest": (104, 720), "Spray Skirt": (88, 480)}
    | {"Throw Line": (49, 560)},
}
"""A usual price in dollars, and weight in grams."""
