"""Recognise and read dates and times of day."""

import re
import unicodedata
import warnings
from collections.abc import Sequence

import pandas as pd

from fastswarm.tables.names import name_words

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_CLOCK = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]m)?"
_CHINESE_CLOCK = r"(\d{1,2})[时点](?:(\d{1,2})分)?(?:(\d{1,2})秒)?"
_EITHER_WAY = r"\d{1,2}(?:[-/]\d{1,2}[-/](?:\d{4}|\d\d)|\.\d{1,2}\.(?:\d{4}|\d\d))"
_DAYS = (
    r"[12]\d{3}(?:[-/]\d{1,2}(?:[-/]\d{1,2})?|\.\d{1,2}\.\d{1,2}|年\d{1,2}月(?:\d{1,2}日)?|-?Q[1-4]|M\d\d)",
    r"(?:0?[1-9]|1[0-2])/(?:19|20)\d\d",
    _EITHER_WAY,
    rf"(?:\d{{1,2}}[- ])?{_MONTH}[- ]\d{{2,4}}",
    rf"{_MONTH} \d{{1,2}},? \d{{4}}",
)
_ZONE = r"(?:z|utc|gmt|[+-]\d\d(?::?\d\d)?)"
_PARTED_DAY = r"([12]\d{3})[-/:._](\d\d)[-/:._](\d\d)[-_ :T]"
_PACKED_DAY = r"([12]\d{3})(\d\d)(\d\d)[_ T]"  # with a dash it is more often a lot's number
_MINUTE = r"(\d\d)[-_.:]?(\d\d)"
# Loggers' forms, which often keep to the characters that a file name may have; and what pandas reads instead
_LOGGED = {
    **{rf"{day}{_MINUTE}[-_.:]?(\d\d(?:\.\d+)?)": r"\1-\2-\3 \4:\5:\6" for day in (_PARTED_DAY, _PACKED_DAY)},
    **{day + _MINUTE: r"\1-\2-\3 \4:\5" for day in (_PARTED_DAY, _PACKED_DAY)},
    r"([12]\d{3})[-/]?(\d\d)[-/]?(\d\d)[ T](\d\d)": r"\1-\2-\3 \4:00",
    r"([12]\d{3}):(\d\d):(\d\d)": r"\1-\2-\3",
}
_USUAL = rf"(?:{'|'.join(_DAYS)})(?:,?[ T]*(?:{_CLOCK}|{_CHINESE_CLOCK}) ?{_ZONE}?)?"
DATE = re.compile("|".join([_USUAL, *_LOGGED]), re.IGNORECASE)
_MONTH_AND_NUMBER = re.compile(rf"({_MONTH})[- ](\d\d)(,? +{_CLOCK})?", re.IGNORECASE)
_LAST_YEAR = 40  # of two digits, in this century
_NO_YEAR = rf"(?:{_MONTH}[- ]\d\d?|\d\d?[- ]{_MONTH}|\d\d?月\d\d?日|\d\d?[-/.]\d\d?)"
_DATE_WITHOUT_YEAR = re.compile(rf"({_NO_YEAR})\.?,? *({_CLOCK}|{_CHINESE_CLOCK})?", re.IGNORECASE)
LEAP_YEAR = 2000  # of dates that were written without one, since it has every day
TIME = re.compile(rf"{_CLOCK}|\d\d\.\d\d\.00", re.IGNORECASE)
_OFFSET = rf"(?i)(:\d\d(?:\.\d+)?) ?({_ZONE})$"
_END_OF_DAY = r"[ T]24(:00(?::00(?:\.0+)?)?(?:$|[^:\d]))"
_DAY = pd.Timedelta(days=1)
_MOST_CLOCK_CHANGES = 1000  # more are several zones in one column
_DATE_WORDS = {"date", "datetime", "timestamp"}
_TIME_WORDS = {"time", "day"}  # which also name durations
_UNIT_WORDS = {"h", "hr", "hrs", "hour", "hours", "min", "minutes", "days"}


def is_date(texts: Sequence[str]) -> bool:
    """Whether most of these different texts are dates."""
    return _mostly(DATE, texts)


def is_time(texts: Sequence[str]) -> bool:
    return _mostly(TIME, texts)


def _mostly(pattern: re.Pattern[str], texts: Sequence[str]) -> bool:
    return sum(bool(pattern.fullmatch(unicodedata.normalize("NFKC", text))) for text in texts) > 0.7 * len(texts)


def parse_dates(
    texts: pd.Series, day_first: bool | str, usual: bool | None = None, in_utc: bool | None = None
) -> tuple[pd.Series, bool | None]:
    """The dates, and whether their days came first if that mattered. With "auto", the `usual` order yields to proof.

    `texts` is indexed by line. Times with UTC offsets are converted to UTC if `in_utc`, or by default if they differ.
    """
    spelled = _respelled(texts)
    if _mostly(_MONTH_AND_NUMBER, spelled.dropna().head(200).tolist()):
        spelled = _with_centuries(spelled)
    ends_day = spelled.str.contains("24:00", regex=False, na=False)
    if ends_day.any():
        plain = spelled.str.replace(_END_OF_DAY, r" 00\1", regex=True)
        ends_day &= plain.ne(spelled).fillna(False)
        spelled = plain
    if in_utc is None:
        in_utc = has_several_offsets(spelled)
    if not in_utc:
        spelled = spelled.str.replace(_OFFSET, r"\1", regex=True)
    order = None
    if (either_way := spelled.str.match(_EITHER_WAY, na=False)).any():
        order = day_first if isinstance(day_first, bool) else _day_first(spelled, spelled[either_way], usual)
    dates = _parse(spelled, bool(order), in_utc)
    if (unread := dates.isna() & texts.notna()).any():
        raise ValueError(f"line {unread.idxmax()} has {texts[unread.idxmax()]!r}, which is not a date")
    return dates.mask(ends_day, dates + _DAY), order


def _respelled(texts: pd.Series) -> pd.Series:
    """Chinese and loggers' dates, as pandas can read them."""
    sample = texts.dropna().head(200).tolist()
    if not "".join(sample).isascii():
        texts = texts.str.normalize("NFKC").str.replace("[年月]", "-", regex=True).str.replace("日", " ")
        texts = texts.str.replace(_CHINESE_CLOCK, _plain_clock, regex=True).str.strip("- ")
        return texts.str.replace(" +", " ", regex=True)
    if any("M" in text[4:5] for text in sample):
        return texts.str.replace(r"^(\d{4})M", r"\1-", regex=True)
    if not any(re.fullmatch(_USUAL, text, re.IGNORECASE) for text in sample):
        for logged, plain in _LOGGED.items():
            texts = texts.str.replace(f"^{logged}$", plain, regex=True)
    return texts


def _with_centuries(texts: pd.Series) -> pd.Series:
    """Mar 01 is a month if the number stays while the months go by, and else a day."""
    parts = texts.str.extract(f"(?i)^{_MONTH_AND_NUMBER.pattern}$")
    numbers = pd.to_numeric(parts[1])
    changes = (parts != parts.shift()).sum()
    if parts[2].notna().any() or (numbers.max() <= 31 and changes[1] > changes[0]):
        raise ValueError(f"{texts.dropna().iloc[0]!r} has no year")
    return (parts[0] + " " + (numbers <= _LAST_YEAR).map({True: "20", False: "19"}) + parts[1]).fillna(texts)


def _plain_clock(chinese: re.Match[str]) -> str:
    return ":".join((part or "").zfill(2) for part in chinese.groups())


def parse_by_format(texts: pd.Series, date_format: str) -> pd.Series:
    """Missing where a text does not fit. With %z they are in UTC."""
    if not names_year(date_format):
        texts = f"{LEAP_YEAR} " + texts
        date_format = f"%Y {date_format}"
    return pd.to_datetime(texts, format=date_format, errors="coerce", utc=True).dt.tz_localize(None)


def names_year(date_format: str) -> bool:
    return bool(re.search("%[YyG]", date_format))


def with_leap_year(texts: pd.Series) -> pd.Series | None:
    """Dates that have no year, with one written in; None if these are no such dates."""
    if not _mostly(_DATE_WITHOUT_YEAR, texts.dropna().head(200).tolist()):
        return None
    parts = texts.str.normalize("NFKC").str.extract(f"(?i)^{_DATE_WITHOUT_YEAR.pattern}$")
    days = parts[0].str.replace(r"(\d)[-.](\d)", r"\1/\2", regex=True)
    if days.str.contains("月").any():
        days = f"{LEAP_YEAR}年" + days
    else:
        days = days.str.replace("-", " ") + (f"/{LEAP_YEAR}" if days.str.contains("/").any() else f" {LEAP_YEAR}")
    return (days + " " + parts[1].fillna("00:00")).fillna(texts)


def utc_offsets(texts: pd.Series, dates: pd.Series) -> tuple[tuple[float, int], ...]:
    """The UTC offsets that `texts` state, in seconds: each with the first of its `dates`, in seconds since 1970."""
    sample = texts.dropna().head(200)
    if not sample.str.extract(_OFFSET)[1].notna().any():
        return ()
    codes, zones = pd.factorize(texts.str.extract(_OFFSET)[1].fillna("Z").str.upper())
    by_zone = [pd.Timestamp(f"2000-01-01 00:00 {zone}").utcoffset().total_seconds() for zone in zones]
    seconds = (dates - pd.Timestamp(0)).dt.total_seconds().to_numpy()
    offsets = pd.Series(pd.Index(by_zone, dtype=int)[codes], seconds)[dates.notna().to_numpy()].sort_index()
    changes = offsets[offsets.diff() != 0]
    if len(changes) > _MOST_CLOCK_CHANGES:
        return ((float(changes.index[0]), 0),)
    return tuple(zip(changes.index.tolist(), changes.tolist(), strict=True))


def _parse(texts: pd.Series, day_first: bool, utc: bool) -> pd.Series:
    with warnings.catch_warnings(action="ignore"):
        dates = pd.to_datetime(texts, dayfirst=day_first, errors="coerce", utc=utc).dt.tz_localize(None)
        for line in texts.index[dates.isna() & texts.notna()]:  # spelled differently from the first
            text = texts[line]
            date = pd.to_datetime(text, dayfirst=day_first and not text[:4].isdigit(), errors="coerce", utc=utc)
            dates[line] = date.tz_localize(None)
    return dates


def has_several_offsets(texts: pd.Series) -> bool:
    if not texts.str.contains(rf"(?i):\d\d(?:\.\d+)? ?{_ZONE}$", na=False).any():  # much quicker than extracting them
        return False
    return bool(texts.dropna().str.extract(_OFFSET)[1].nunique(dropna=False) > 1)


def since_midnight(column: pd.Series) -> pd.Series:
    """Of times of day; missing where one cannot be read."""
    codes, clocks = pd.factorize(column.astype("string"), use_na_sentinel=False)
    clocks = clocks.str.replace(r"^(\d\d)\.(\d\d)\.", r"\1:\2:", regex=True)
    times = pd.to_datetime("2000-01-01 " + clocks, format="mixed", errors="coerce") - pd.Timestamp("2000-01-01")
    times = times.where(~clocks.to_series().str.fullmatch("24:00(?::00)?", na=False).to_numpy(bool), _DAY)
    return pd.Series(times[codes], column.index)


def _day_first(texts: pd.Series, either_way: pd.Series, usual: bool | None) -> bool | None:
    """None if the order makes no difference."""
    first, second = either_way.str.extract(r"(\d+)\D(\d+)").astype(int).to_numpy().T
    if first.max() > 12 and second.max() > 12:
        raise ValueError("some dates put the day first and others the month; spell them one way")
    if first.max() > 12 or second.max() > 12:
        return bool(first.max() > 12)
    if usual is not None or (first == second).all():
        return usual
    # The first of each month, or consecutive days: only one reading moves in even steps.
    even = [_spread(_parse(texts, way, utc=True).dropna().diff().dt.days) <= 3 for way in (True, False)]
    if even[0] != even[1]:
        return bool(even[0])
    line = texts.first_valid_index()
    raise ValueError(f"{texts[line]!r} on line {line} could be day or month first; pass --day-first true or false")


def _spread(steps: pd.Series) -> float:
    return float(steps.max() - steps.min())


def numbers_as_dates(name: str, values: pd.Series, named_as_date: bool = False) -> pd.Series | None:
    """The dates that a numeric column spells as 20240131, Excel serials or Unix times, if it does."""
    low = values.min()
    high = values.max()
    if 19000101 <= low <= high <= 21001231 and not (values % 1).any():
        dates = pd.to_datetime(values.astype("Int64").astype("string"), format="%Y%m%d", errors="coerce")
        return dates if dates.notna().sum() == values.notna().sum() else None
    if not (named_as_date or _names_dates(name, values)):
        return None
    if 20_000 <= low <= high <= 60_000 and high - low < 20_000:
        return pd.to_datetime(values, unit="D", origin="1899-12-30").dt.round("s")
    for unit, scale in ("s", 1), ("ms", 1000):
        if 1e8 * scale <= low <= high <= 4e9 * scale:
            return pd.to_datetime(values, unit=unit)
    return None


def is_date_name(name: str) -> bool:
    return bool(_DATE_WORDS.intersection(name_words(name)) or "日期" in name)


def _names_dates(name: str, values: pd.Series) -> bool:
    """A "time" may be a duration, so its values also have to come in order."""
    if is_date_name(name):
        return True
    words = set(name_words(name))
    if not (words & _TIME_WORDS or "时间" in name or "时刻" in name) or words & _UNIT_WORDS:
        return False
    steps = values.diff().dropna()
    return bool(max((steps >= 0).mean(), (steps <= 0).mean()) > 0.9)
