"""What the Pantry sells. A group's products are alike, so one can stand in for another."""

from typing import NamedTuple


class Group(NamedTuple):
    department: str
    name: str
    dollars: float
    warmth: float
    """From -1, for what sells in the cold, to 1."""
    variants: str


IN_A_GROUP = 5

_SWEET = "Chocolate, Peanut, Berry, Maple, Coconut"
_SAVORY = "Original, Peppered, Teriyaki, Green Chile, Smoked"
_FRUIT = "Lemon, Orange, Cherry, Mango, Apple"
_DISHES = "Chicken, Beef, Mushroom, Three Bean, Garden"
_MAKES = "Ridgeway, Alpenglow, Two Pines, Cairn, North Fork"
GROUPS = (
    Group("Snacks", "Energy Bar", 2.8, 0.4, _SWEET),
    Group("Snacks", "Trail Mix", 5.5, 0.3, _SWEET),
    Group("Snacks", "Jerky", 7.5, 0.2, _SAVORY),
    Group("Snacks", "Energy Gel", 2.2, 0.8, _FRUIT),
    Group("Snacks", "Dried Fruit", 4.5, -0.2, _FRUIT),
    Group("Snacks", "Waffle", 2.0, -0.4, _SWEET),
    Group("Meals", "Freeze-Dried Stew", 11.0, 0.5, _DISHES),
    Group("Meals", "Noodle Pot", 4.5, -0.5, _DISHES),
    Group("Meals", "Instant Soup", 3.0, -0.9, _DISHES),
    Group("Meals", "Oatmeal Cup", 3.2, -0.6, _SWEET),
    Group("Meals", "Rice Pouch", 6.0, 0.5, _DISHES),
    Group("Meals", "Tuna Pouch", 3.4, 0.4, _SAVORY),
    Group("Drinks", "Electrolyte Tablets", 7.0, 1.0, _FRUIT),
    Group("Drinks", "Hot Cocoa", 2.4, -1.0, _MAKES),
    Group("Drinks", "Instant Coffee", 8.5, -0.4, _MAKES),
    Group("Drinks", "Sparkling Water", 2.2, 0.9, _FRUIT),
    Group("Drinks", "Tea", 5.0, -0.8, _FRUIT),
    Group("Drinks", "Recovery Shake", 4.2, 0.5, _SWEET),
    Group("Fresh", "Wrap", 7.5, 0.3, _DISHES),
    Group("Fresh", "Yogurt", 2.6, 0.4, _FRUIT),
    Group("Fresh", "Pressed Juice", 5.5, 0.7, _FRUIT),
    Group("Fresh", "Hand Pie", 6.0, -0.7, _DISHES),
    Group("Fresh", "Muffin", 3.2, -0.3, _SWEET),
    Group("Fresh", "Cheese Sticks", 3.8, 0.2, _SAVORY),
    Group("Sundries", "Fuel Canister", 6.5, 0.6, _MAKES),
    Group("Sundries", "Hand Warmers", 2.5, -1.0, _MAKES),
    Group("Sundries", "Sunscreen", 9.5, 0.9, _MAKES),
    Group("Sundries", "Lip Balm", 3.5, -0.6, _MAKES),
    Group("Sundries", "Blister Pads", 6.5, 0.5, _MAKES),
    Group("Sundries", "Fire Starters", 4.8, -0.4, _MAKES),
)
DEPARTMENTS = tuple(dict.fromkeys(group.department for group in GROUPS))
