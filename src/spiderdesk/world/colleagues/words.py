"""Reduces text to terms that different wordings of one question share."""

import functools
import re
import unicodedata

_COMMON = """
    a about actually after all also am an and any anybody anyone anything are aren as ask at be because been before
    being best both but by can cannot cant could couldn d dear did didn do does doesn doing don done dont else ever
    few for from get gets getting give go goes going good got had has hasn have haven having he hello her here hey hi
    him his how i if im in into is isn it its just kindly know let like ll m make may maybe me might mind mine more much
    must my need needs no not now of off ok okay on one only or other our ours out over please pls possible possibly put
    question quick quickly rather re really regarding regards s say see shall she should shouldn so some someone
    something sorry still such supposed sure t take tell than thank thanks that the their them then there these they
    thing things think this those to too treat treated trying understand up us use used uses using ve very via want was
    wasn way we were weren what whats when where whether which while who why will with won wonder wondering would
    wouldn yes you your yours confirm clarify explain remind curious happen happens
"""
COMMON = frozenset(_COMMON.split())

_PHRASES = {
    r"\bre-(?=\w)": "re",
    r"\b[a-z]{3}\d\d-\d\d\b": "promo code name",
    r"\b[a-z]{3}-\d{4}\b": "sku",
    r"\b(did|does|do|what's|what is) .{0,40}\bstands? for\b": r"abbreviation \g<0>",
    r"\bstill (works?|with us|here|employed)\b": "employed",
    r"\b(send|sent|sending|upload\w*|transmit\w*|export\w*|drop|issue|push)\b[^.?!]{0,60}?\b(again|once more)\b": (
        r"resend \g<0>"
    ),
    r"\b(load|import|ingest)\w*\b[^.?!]{0,50}?\bagain\b": r"reload \g<0>",
    r"\btime[- ]zones?\b": "timezone",
    r"\bfile ?names?\b|\bfiles? (be )?(called|named)\b": "filename",
    r"\b(point[- ]of[- ]sale|cash registers?)\b": "till",
    r"\b(exchange|conversion|currency|fx) rates?\b": "fx rate",
    r"\bsign(s|ed|ing)?[- ](up|off)s?\b": r"sign\2",
    r"\b(pay|pays|paid)[- ]outs?\b": "payout",
    r"\bgift[- ]?cards?\b": "giftcard",
    r"\breal[- ]time\b|\bup[- ]to[- ]date\b": "realtime",
    r"\bread[- ]only\b": "readonly",
    r"\bhard[- ]cod\w+": "hardcode",
    r"\bon[- ]time\b": "punctual",
    r"\b(take|takes|took|taking|taken|hand|hands|handed)[- ]over\b": "handover",
    r"\b(take|takes|took|taking|taken|net|netted) (off|out|of)\b": "deduct",
    r"\b(leave|leaves|left|leaving) out\b": "exclude",
    r"\b(work|works|worked|working) out\b": "calculate",
    r"\b(go|goes) into\b|\b(make|makes|made) up\b": "consist",
    r"\bmoney back\b": "refund",
    r"\bback(ed|s)? up\b": "backup",
    r"\b(was|is|been|got|looks) cut[- ]?(off|short)\b": "truncated",
    r"\bback(ed)? out\b": "undo",
    r"\bcut[- ]off\b": "cutoff",
    r"\b(time|days?|week) off\b": "vacation",
    r"\bmore than (one|once)\b": "multiple",
    r"\bhow (long|soon|quickly|fast)\b": "howlong",
    r"\bhow (often|frequently)\b": "often",
    r"\b(which|what) (calendar |business |reporting )?(day|date)\b(?! format)": "whichday day",
    r"\bwhen (do|does|is|are|will|should|can|did|would|exactly)\b|\bwhat time\b(?!zone)": "whattime",
    r"\bhow (do|can|should|would) (i|we)\b": "howto",
    r"\b(satur|sun)days?\b": r"weekend \g<0>",
    r"\bwho(m|'s)?\b": "whom",
}
_PATTERNS = [(re.compile(pattern), words) for pattern, words in _PHRASES.items()]

_SYNONYMS = """
    resend resent retransmit reissue reupload reexport redeliver resubmit regenerate redrop
    reload reimport reingest reprocess backfill rerun replay
    till register pos terminal
    store branch outlet location site shop
    supplier vendor manufacturer
    carrier courier shipper haulier
    parcel package shipment consignment
    refund return reimburse chargeback
    payout settlement deposit remittance disbursement
    provider processor psp acquirer
    fee commission surcharge
    promotion promo coupon voucher offer discount markdown deal
    advertising ad advert campaign media
    customer shopper client buyer consumer
    staff employee worker personnel colleague associate
    product item sku article goods merchandise
    stock inventory
    revenue turnover income
    margin profit
    tax vat gst
    fx forex currency exchange
    kg kilo kilogram kgs
    lb lbs pound
    euro eur
    dollar usd
    yen jpy
    sterling gbp
    canadian cad
    weight weigh heavy mass
    quantity qty
    case carton pack box
    timezone utc gmt offset dst daylight
    delimiter separator delimited separated
    format layout structure schema
    column field heading header
    file export extract csv feed
    timestamp datetime
    round decimal precision
    hire join joiner
    leaver quit resign depart
    manager supervisor
    fake dummy test
    rule policy convention
    category department
    unique distinct
    rebuild recompute refresh
    delete remove erase purge drop
    cancel void abort
    duplicate twice double repeat dupe
    broken corrupt garbled truncated damaged malformed incomplete unreadable
    missing absent gap lost
    change alter modify edit amend switch revise adjust differently
    fix repair correct patch mend
    wrong mistake error incorrect accident
    define definition mean meaning
    calculate compute derive formula method methodology
    include contain cover incorporate
    exclude omit ignore skip
    deduct subtract minus less
    figure number total amount
    access permission privilege rights grant
    allowed permitted
    approve authorize signoff approval
    late overdue delayed tardy punctual
    begin start commence
    end finish expire stop
    old older earlier previous past historical prior former
    keep kept retain retention
    arrive arrival land reach
    bill invoice
    multiple several
    contact reach call
    often frequency cadence schedule
    whattime whichday howlong
    weekend saturday sunday
    database db postgres
    bookmark watermark checkpoint
    notice announcement notification memo
    color colour
    dashboard chart graph
    workbook spreadsheet sheet excel
"""
_ENDINGS = re.compile(r"(?<=\w{3})(ations?|ating|ated|ates?|ments?|ings?|ions?|ed|ly|(?<![su])s)$")
_IRREGULAR = {"sent": "send", "sold": "sell", "built": "build", "rebuilt": "rebuild", "ran": "run", "ads": "ad"}


def words(text: str) -> list[str]:
    """In lower case and without accents. A name such as deleted_at also gives its parts."""
    text = "".join(each for each in unicodedata.normalize("NFKD", text.lower()) if not unicodedata.combining(each))
    found = re.findall(r"[a-z][a-z_]*", text)
    return [part for word in found for part in dict.fromkeys([word, *word.split("_")]) if part]


def terms(text: str) -> list[str]:
    text = text.lower()
    for pattern, replacement in _PATTERNS:
        text = pattern.sub(replacement, text)
    return [stem(word) for word in words(text) if word not in COMMON and len(word) > 1]


@functools.lru_cache(8192)
def stem(word: str) -> str:
    word = re.sub(r"ie[sd]$", "y", _IRREGULAR.get(word, word))
    word = re.sub(r"(?<=\w{3})is(e[sd]?|ing|ation)$", r"iz\1", word)
    word = re.sub(r"(?<=\w{3})e$", "", _ENDINGS.sub("", word))
    return re.sub(r"(?<=\w\w)(\w)\1$", r"\1", word)


def _kin() -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for line in _SYNONYMS.splitlines():
        group = set(map(stem, line.split()))
        for each in group:
            found.setdefault(each, set()).update(group - {each})
    return found


KIN = _kin()
"""Each term's synonyms."""
SPELLINGS = frozenset(_SYNONYMS.split()) | COMMON
