"""Reads numbers as dashboards and spreadsheets format them: "1.2 s", "98,5 %", "1,024 MiB"."""

import polars as pl

MILLISECONDS = {"ns": 1e-6, "µs": 1e-3, "μs": 1e-3, "us": 1e-3, "ms": 1.0, "s": 1e3, "sec": 1e3}
MILLISECONDS |= {"min": 6e4, "mins": 6e4, "h": 3.6e6, "hour": 3.6e6, "hours": 3.6e6, "day": 8.64e7, "days": 8.64e7}
_BYTES = {"B": 1.0, "kB": 1e3, "KB": 1e3, "MB": 1e6, "GB": 1e9, "TB": 1e12}
_BYTES |= {"KiB": 2.0**10, "MiB": 2.0**20, "GiB": 2.0**30, "TiB": 2.0**40}
_BITS = {"b/s": 1.0, "kb/s": 1e3, "Kb/s": 1e3, "Mb/s": 1e6, "Gb/s": 1e9}
_MULTIPLES = {"k": 1e3, "K": 1e3, "M": 1e6, "Mil": 1e6, "Bil": 1e9, "Tri": 1e12}

# Grafana scales each cell by itself, so one series can hold "950 ms" and "1.2 s".
_COMMON_UNITS = {
    **{unit: ("ms", factor) for unit, factor in MILLISECONDS.items()},
    **{unit: ("MiB", factor / 2**20) for unit, factor in _BYTES.items()},
    **{f"{unit}/s": ("MiB/s", factor / 2**20) for unit, factor in _BYTES.items()},
    **{unit: ("Mb/s", factor / 1e6) for unit, factor in _BITS.items()},
}
_QUANTITY = (
    r"^[$€£¥]?\s*(?P<digits>[-+]?[0-9.,]*[0-9](?:[eE][-+]?[0-9]+)?)\s*"
    rf"(?:(?P<multiple>{'|'.join(_MULTIPLES)})\b\s*)?(?P<unit>[%\p{{L}}°/][\p{{L}}/]{{0,11}})?$"
)
_SURELY_DECIMAL_POINT = r"\.(?:[0-9]{1,2}|[0-9]{4,})(?:[eE].*)?$|^[-+]?(?:0|[0-9]{4,})\.|,.*\."
_SURELY_DECIMAL_COMMA = r",(?:[0-9]{1,2}|[0-9]{4,})(?:[eE].*)?$|^[-+]?(?:0|[0-9]{4,}),|\..*,"


def read_quantities(texts: pl.Series, *, comma_may_be_decimal: bool = False) -> pl.DataFrame:
    """Columns `value` and `unit`. What is not a finite number is null.

    Other cells settle whether "1,234" has a decimal comma. If none does, `comma_may_be_decimal` decides.
    """
    plain = texts.cast(pl.Float64, strict=False)
    if plain.null_count() == texts.null_count():
        quantities = pl.DataFrame({"value": plain}).with_columns(unit=pl.lit(""))
    else:
        quantities = _read_formatted(texts, comma_may_be_decimal)
    return quantities.with_columns(value=pl.when(pl.col("value").abs() < 1e100).then("value"))


def _read_formatted(texts: pl.Series, comma_may_be_decimal: bool) -> pl.DataFrame:
    ungrouped = (
        texts.str.normalize("NFKC").str.replace_all(r"[\s'’]([0-9]{3})", "$1").str.replace("−", "-", literal=True)
    )
    parts = ungrouped.str.strip_chars().str.strip_chars_start("'").str.extract_groups(_QUANTITY).struct.unnest()
    digits = parts["digits"]
    with_comma = digits.str.contains(_SURELY_DECIMAL_COMMA).sum()
    with_point = digits.str.contains(_SURELY_DECIMAL_POINT).sum()
    if with_comma > with_point or (comma_may_be_decimal and not digits.str.contains(".", literal=True).any()):
        digits = digits.str.replace_all(r"\.([0-9]{3})\b", "$1").str.replace(",", ".", literal=True)
    else:
        digits = digits.str.replace_all(r",([0-9]{3})\b", "$1").str.replace(",", ".", literal=True)
    multiple = pl.col("multiple").replace_strict(_MULTIPLES, default=1.0)
    factor = pl.col("unit").replace_strict({unit: common[1] for unit, common in _COMMON_UNITS.items()}, default=1.0)
    return parts.select(
        value=digits.cast(pl.Float64, strict=False) * multiple * factor,
        unit=pl.col("unit").replace({unit: common[0] for unit, common in _COMMON_UNITS.items()}).fill_null(""),
    )
