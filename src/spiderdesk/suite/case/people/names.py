"""Names and places, the commonest first."""

import itertools

# Each with the short forms that a person may go by.
_FIRST = """
    Michael:Mike Jennifer:Jen:Jenny David:Dave Maria James:Jim Sarah Christopher:Chris Jessica:Jess Robert:Bob:Rob Emily
    John:Jack Elizabeth:Liz:Beth Daniel:Dan Ashley Matthew:Matt Amanda:Mandy William:Bill:Will Laura Joseph:Joe
    Megan:Meg Andrew:Andy:Drew Katherine:Kate:Kathy José Rachel Thomas:Tom Nicole Anthony:Tony Stephanie:Steph
    Joshua:Josh Anna Ryan Rebecca:Becky Nicholas:Nick Hannah Brian Samantha:Sam Kevin Olivia:Liv Benjamin:Ben
    Christine:Chris Eric Patricia:Pat:Trish Jonathan:Jon Emma Richard:Rick Susan:Sue Alexander:Alex
    Margaret:Maggie:Peggy Steven:Steve Lisa Carlos Alexandra:Alex Samuel:Sam Karen Timothy:Tim Victoria:Vicky
    Charles:Charlie Julia Patrick:Pat Grace Juan Sofía Mark Deborah:Deb Jacob:Jake Natalie Paul Abigail:Abby
    Zachary:Zach Heather Edward:Ed:Ted Kimberly:Kim Luis Erin Gregory:Greg Cynthia:Cindy Nathan:Nate Priya Peter:Pete
    Mei Kenneth:Ken Chloé Wei Fatima Jeffrey:Jeff Ana Omar Leah Douglas:Doug Diana Minh Barbara:Barb Raymond:Ray Claire
    Francisco:Paco Pamela:Pam Ahmed Naomi Lawrence:Larry Ingrid Philip:Phil Guadalupe:Lupe Hiroshi Theresa:Terry
    Vincent:Vince Aisha Arjun Judith:Judy Frederick:Fred Yuki Ivan Renée Gabriel:Gabe Eleanor:Ellie Kwame Svetlana
    Theodore:Theo:Ted Josephine:Jo Björn Imani Dmitri Siobhán Tariq Zoë Lars
"""
_LAST = """
    Smith Johnson García Williams Brown Miller Jones Martínez Davis Anderson Rodríguez Wilson Nguyen Lee Taylor Thomas
    Hernández Moore Thompson López Martin White Clark Nelson Kim Lewis Young Hall Allen Peterson Baker Patel Wright Chen
    Sánchez King Hill Scott Adams Green Campbell Olson Roberts Carter Mitchell Romero Murphy Cook Morgan Larson Hansen
    Bell Cooper Reed Chávez Stewart Ward Wood Tran Kelly Sullivan Meyer Price Myers O'Brien Foster Jensen Wang Begay
    Schmidt Fisher Snyder Wagner Singh Ortiz Yazzie Hoffman Weber Park Walsh Cohen Novak Müller Kowalski Tanaka Okafor
"""
_STARTS = """
    Ash Black Brook Carl Dun East Fair Gold Hal Hart Kirk Lang Lind Mar Nor Oak Pem Rad Rose Sand Stan Thorn Wake West
    Whit Win Ald Berg Cald Dahl Eng Fen Gar Holm Jar Kel Lock Mid Ny Os Pren Quin Ruth Sed Tal Up Van Wal Yar Zim
"""
_ENDS = (
    "berg by dale er feld field ford gren ham ing land ley man mann more quist sen son stein strom ton well wick worth"
)
_ROADS = """
    Main Oak Pine Maple Cedar Elm Lake Hill Park Aspen Spruce Willow Canyon Mesa Ridge River Summit Meadow Juniper Birch
    Granite Falcon Harbor Prairie Sunset Orchard Mill Quarry Depot Laurel Alder Sage Lincoln Grant Madison Franklin
"""

SHORT_FORMS = {name: short for name, *short in (each.split(":") for each in _FIRST.split())}
FIRST_NAMES = list(SHORT_FORMS)
LAST_NAMES = [*_LAST.split(), *(start + end for end, start in itertools.product(_ENDS.split(), _STARTS.split()))]
ROADS = _ROADS.split()
ROAD_KINDS = {"Street": "St", "Avenue": "Ave", "Drive": "Dr", "Road": "Rd", "Lane": "Ln", "Court": "Ct"}
PROVIDERS = ("postbox.example", "inkwell.example", "skymail.example", "ridgenet.example")
TOWNS = {
    "Denver": (80202, "303"),
    "Seattle": (98101, "206"),
    "Portland": (97201, "503"),
    "Boulder": (80301, "720"),
    "Salt Lake City": (84101, "801"),
    "Boise": (83702, "208"),
    "Burlington": (5401, "802"),
    "Flagstaff": (86001, "928"),
    "Santa Fe": (87501, "505"),
    "Duluth": (55802, "218"),
}
"""Each with its first ZIP code and its area code."""
