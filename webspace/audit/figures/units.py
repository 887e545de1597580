"""Units and currencies, in English, Chinese and Japanese."""

from __future__ import annotations

import re

from webspace.audit.figures.model import Unit

PERCENT = Unit("percent")
_YEAR = 365.25 * 86_400

# Each row has a dimension, the size in its base unit, and the names. A name that ends in "+" may take an
# "s". A name of over three letters matches in any case.
_TABLE = (
    (
        "percent",
        1,
        "%|percent|per cent|pct|Prozent|パーセント|percentage point+|percentage|个百分点|個百分點|ポイント",
    ),
    ("percent", 10, "成(?![员員本果长長功为為])|割"),
    ("percent", 0.01, "basis point+|bps|个基点|個基點"),
    ("length", 1e-9, "nm|nanometer+|nanometre+|纳米|奈米"),
    ("length", 1e-6, "μm|micron+|micrometer+|micrometre+|微米"),
    ("length", 1e-3, "mm|millimeter+|millimetre+|毫米|ミリ"),
    ("length", 1e-2, "cm|centimeter+|centimetre+|厘米|公分|センチ"),
    ("length", 1, "m|meter+|metre+|米|公尺|メートル"),
    ("length", 1e3, "km|kilometer+|kilometre+|公里|千米|キロメートル"),
    ("length", 0.0254, "inch|inches|英寸|インチ"),
    ("length", 0.3048, "ft|foot|feet|英尺|フィート"),
    ("length", 0.9144, "yd|yard+"),
    ("length", 1609.344, "mi|mile+|英里|マイル"),
    ("area", 1, "m2|m²|sq m|square meter+|square metre+|平方米|平方公尺|平方メートル"),
    ("area", 1e6, "km2|km²|sq km|square kilometer+|square kilometre+|平方公里|平方千米|平方キロメートル"),
    ("area", 0.09290304, "sq ft|square foot|square feet|平方英尺|平方フィート"),
    ("area", 2_589_988.11, "sq mi|square mile+|平方英里|平方マイル"),
    ("area", 1e4, "ha|hectare+|公顷|公頃|ヘクタール"),
    ("area", 4046.856, "acre+|英亩|英畝|エーカー"),
    ("volume", 1e-3, "ml|mL|milliliter+|millilitre+|毫升"),
    ("volume", 1, "L|liter+|litre+|升|公升|リットル"),
    ("volume", 3.785412, "gallon+|加仑|加侖|ガロン"),
    ("mass", 1e-9, "μg|mcg|microgram+|微克"),
    ("mass", 1e-6, "mg|milligram+|毫克"),
    ("mass", 1e-3, "g|gram+|克|グラム"),
    ("mass", 1, "kg|kilo+|kilogram+|公斤|千克|キログラム"),
    ("mass", 1e3, "t|ton+|tonne+|metric ton+|吨|噸|公吨|公噸|トン"),
    ("mass", 0.45359237, "lb+|磅"),
    ("speed", 1, "km/h|kph|kilometers per hour|kilometres per hour"),
    ("speed", 1.609344, "mph|miles per hour|miles an hour"),
    ("time", 1e-3, "ms|millisecond+|毫秒"),
    ("time", 1, "sec+|second+|秒"),
    ("time", 60, "min+|minute+|分钟|分鐘|分間"),
    ("time", 3600, "h|hr+|hour+|小时|个小时|小時|個小時|時間"),
    ("time", 86_400, "day+|天|日間"),
    ("time", 7 * 86_400, "week+|周(?!年)|週(?!年)|週間"),
    ("time", _YEAR / 12, "month+|个月|個月|か月|ヶ月|カ月|ヵ月|ケ月"),
    ("time", _YEAR, "yr+|year+|年"),
    ("time", 10 * _YEAR, "decade+"),
    ("power", 1, "W|watt+|瓦|ワット"),
    ("power", 1e3, "kW|kilowatt+|千瓦|キロワット"),
    ("power", 1e6, "MW|megawatt+|兆瓦|メガワット"),
    ("power", 1e9, "GW|gigawatt+|吉瓦|ギガワット"),
    ("power", 1e12, "TW|terawatt+"),
    ("energy", 1, "Wh|watt hour+|瓦时|瓦時"),
    ("energy", 1e3, "kWh|kilowatt hour+|千瓦时|千瓦時|キロワット時"),
    ("energy", 1e6, "MWh|megawatt hour+|兆瓦时|兆瓦時|メガワット時"),
    ("energy", 1e9, "GWh|gigawatt hour+|吉瓦时|吉瓦時|ギガワット時"),
    ("energy", 1e12, "TWh|terawatt hour+|太瓦时|太瓦時|テラワット時"),
    ("frequency", 1, "Hz|hertz"),
    ("frequency", 1e3, "kHz"),
    ("frequency", 1e6, "MHz|兆赫"),
    ("frequency", 1e9, "GHz"),
    ("data", 1e3, "kB|KB|kilobyte+"),
    ("data", 1e6, "MB|megabyte+"),
    ("data", 1e9, "GB|gigabyte+"),
    ("data", 1e12, "TB|terabyte+"),
    ("temperature", 1, "° C|degrees Celsius|degrees C|Celsius|摄氏度|攝氏度"),
    ("dollar", 1, "US\\$|\\$|USD|dollar+|US dollar+|美元|美金|米ドル|ドル"),
    ("dollar", 0.01, "cent+|美分"),
    ("euro", 1, "€|EUR|euro+|欧元|歐元|ユーロ"),
    ("sterling", 1, "£|GBP|英镑|英鎊"),
    ("rupee", 1, "₹|Rs\\.?|INR|rupee+|卢比|盧比|ルピー"),
    # The two share a sign, so they cannot be told apart.
    ("yen or yuan", 1, "¥|JPY|CNY|RMB|yen|yuan|日元|日圓|円|元|人民币|人民幣"),
)
_CURRENCIES = ("dollar", "euro", "sterling", "rupee", "yen or yuan")


def _pattern(name: str) -> str:
    pattern = name.replace("+", "s?").replace(" ", "[ -]?")
    if name.isascii() and len(name) > 4:
        pattern = f"(?i:{pattern})"
    return pattern + ("(?![A-Za-z0-9])" if re.search(r"[A-Za-z2+]$", name) else "")


_NAMED = [
    *((name, Unit(kind, factor)) for kind, factor, names in _TABLE for name in names.split("|")),
    *((name, Unit("temperature", 5 / 9, -160 / 9)) for name in ("° F", "degrees Fahrenheit", "degrees F")),
]
# The longest name is tried first, so that "km/h" is not read as "km".
_NAMED.sort(key=lambda named: -len(named[0]))
_SUFFIX = re.compile("[ -]?(?:" + "|".join(f"({_pattern(name)})" for name, _ in _NAMED) + ")")
_PER = re.compile(" ?[/／]| per|每")
_PREFIX = re.compile(r"(?:(US\$|[$€£₹¥]|\b(?:USD|EUR|GBP|INR|JPY|CNY|RMB|Rs\.?)) ?|(百分之))$")


def unit_after(text: str, position: int) -> tuple[Unit | None, int]:
    """The unit that starts at `position`, if any, and where it ends."""
    match = _SUFFIX.match(text, position)
    return (_NAMED[match.lastindex - 1][1], match.end()) if match and match.lastindex else (None, position)


def per_unit(text: str, position: int) -> tuple[Unit | None, int]:
    """The unit of a "/kWh" or "per year" that starts at `position`, if any, and where it ends."""
    per = _PER.match(text, position)
    unit, end = unit_after(text, per.end()) if per else (None, position)
    return unit, end if unit else position


def unit_before(text: str, position: int) -> tuple[Unit | None, int]:
    """The currency, or 百分之, that ends at `position`, if any, and where it starts."""
    match = _PREFIX.search(text, max(0, position - 4), position)
    if match is None:
        return None, position
    return PERCENT if match[2] else unit_after(match[1], 0)[0], match.start()


def is_currency(unit: Unit | None) -> bool:
    return unit is not None and unit.dimension in _CURRENCIES
