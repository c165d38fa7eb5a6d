"""Rows as an XLSX workbook, sent while it is being written.

XlsxWriter and openpyxl give no byte until they have the last row, and a month's journal would outlast any
proxy's patience. This writes the little of the format (ECMA-376) that a plain table needs.
"""

import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from itertools import chain, islice
from string import ascii_uppercase
from typing import Any
from xml.sax.saxutils import escape

#: Excel's limit, with the header. Further rows go on further sheets.
SHEET_ROWS = 1_048_576
PIECE_BYTES = 64 * 1024
#: The day that Excel counts from.
EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
WIDTHS = {str: 18, int: 14, date: 12, datetime: 20}

XML = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
SCHEMAS = "http://schemas.openxmlformats.org"
MAIN = f"{SCHEMAS}/spreadsheetml/2006/main"
RELATIONS = f"{SCHEMAS}/officeDocument/2006/relationships"
RELATIONS_TYPE = "application/vnd.openxmlformats-package.relationships+xml"
PART_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"

#: Positions among the `cellXfs` below.
HEADING, DAY, MOMENT = 1, 2, 3
STYLES = f"""<styleSheet xmlns="{MAIN}">
<numFmts count="2">
<numFmt numFmtId="164" formatCode="yyyy-mm-dd"/><numFmt numFmtId="165" formatCode="yyyy-mm-dd hh:mm:ss"/>
</numFmts>
<fonts count="2">
<font><sz val="11"/><name val="Calibri"/></font><font><b/><sz val="11"/><name val="Calibri"/></font>
</fonts>
<fills count="2">
<fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill>
</fills>
<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>
<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>
<cellXfs count="4">
<xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>
<xf numFmtId="0" fontId="1" fillId="0" borderId="0" xfId="0" applyFont="1"/>
<xf numFmtId="164" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>
<xf numFmtId="165" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>
</cellXfs>
<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>
</styleSheet>"""
FROZEN_HEADER = (
    '<sheetViews><sheetView workbookViewId="0">'
    '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>'
)

#: What XML cannot hold is written as `_x0001_`, and so is the start of text that already looks like that.
UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


@lru_cache(maxsize=1024)
def _text(text: str) -> str:
    safe = UNWRITABLE.sub(lambda found: f"_x{ord(found[0]):04X}_", escape(text))
    return f' t="inlineStr"><is><t xml:space="preserve">{safe}</t></is></c>'


@lru_cache(maxsize=16)
def _day(text: str) -> str:
    return f' s="{DAY}"><v>{(date.fromisoformat(text) - EPOCH.date()).days}</v></c>'


@lru_cache(maxsize=16)
def _moment(text: str) -> str:
    return f' s="{MOMENT}"><v>{(datetime.fromisoformat(text) - EPOCH) / timedelta(days=1)}</v></c>'


#: For each type of column, all of a cell that follows its address.
CELLS: dict[type, Callable[[Any], str]] = {
    str: _text,
    int: "><v>{:d}</v></c>".format,
    date: _day,
    datetime: _moment,
}


class _Outbox:
    """Takes what `ZipFile` writes. It cannot seek, so each part's size is put after the part."""

    def __init__(self) -> None:
        self.waiting = bytearray()

    def write(self, data: bytes) -> int:
        self.waiting += data
        return len(data)

    def flush(self) -> None:
        pass

    def take(self) -> bytes:
        piece, self.waiting = bytes(self.waiting), bytearray()
        return piece


def as_xlsx(columns: Mapping[str, type], rows: Iterable[Mapping[str, Any]]) -> Iterator[bytes]:
    """At most 26 columns. One of type `date` or `datetime` holds ISO text, and times are shown in UTC."""
    outbox: Any = _Outbox()
    rows = iter(rows)
    with zipfile.ZipFile(outbox, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        sheets, ahead = 0, list(islice(rows, 1))
        while ahead or not sheets:
            sheets += 1
            with archive.open(f"xl/worksheets/sheet{sheets}.xml", "w") as part:
                for text in _sheet(columns, islice(chain(ahead, rows), SHEET_ROWS - 1)):
                    part.write(text.encode())
                    if len(outbox.waiting) >= PIECE_BYTES:
                        yield outbox.take()
            ahead = list(islice(rows, 1))
        for name, text in _other_parts(range(1, sheets + 1)).items():
            archive.writestr(name, XML + text)
    yield outbox.take()


def _sheet(columns: Mapping[str, type], rows: Iterable[Mapping[str, Any]]) -> Iterator[str]:
    cells = [(ascii_uppercase[n], name, CELLS[kind]) for n, (name, kind) in enumerate(columns.items())]
    widths = "".join(
        f'<col min="{n}" max="{n}" width="{WIDTHS[kind]}" customWidth="1"/>'
        for n, kind in enumerate(columns.values(), 1)
    )
    header = "".join(f'<c r="{letter}1" s="{HEADING}"{_text(name)}' for letter, name, _ in cells)
    yield f'{XML}<worksheet xmlns="{MAIN}">{FROZEN_HEADER}<cols>{widths}</cols>'
    yield f'<sheetData><row r="1">{header}</row>'
    for number, row in enumerate(rows, 2):
        line = str(number)
        filled = [
            f'<c r="{letter}{line}"{cell(row[name])}' for letter, name, cell in cells if row[name] is not None
        ]
        yield f'<row r="{line}">{"".join(filled)}</row>'
    yield "</sheetData></worksheet>"


def _other_parts(sheets: range) -> dict[str, str]:
    """All but the sheets. These list the sheets, so they are written last."""
    parts = {f"worksheets/sheet{n}.xml": "worksheet" for n in sheets} | {"styles.xml": "styles"}
    types = "".join(
        f'<Override PartName="/xl/{name}" ContentType="{PART_TYPE}.{kind}+xml"/>'
        for name, kind in (parts | {"workbook.xml": "sheet.main"}).items()
    )
    tabs = "".join(f'<sheet name="Sheet{n}" sheetId="{n}" r:id="rId{n}"/>' for n in sheets)
    return {
        "[Content_Types].xml": (
            f'<Types xmlns="{SCHEMAS}/package/2006/content-types">'
            f'<Default Extension="rels" ContentType="{RELATIONS_TYPE}"/>'
            f'<Default Extension="xml" ContentType="application/xml"/>{types}</Types>'
        ),
        "_rels/.rels": _relationships({"xl/workbook.xml": "officeDocument"}),
        "xl/workbook.xml": (
            f'<workbook xmlns="{MAIN}" xmlns:r="{RELATIONS}"><sheets>{tabs}</sheets></workbook>'
        ),
        "xl/_rels/workbook.xml.rels": _relationships(parts),
        "xl/styles.xml": STYLES,
    }


def _relationships(parts: dict[str, str]) -> str:
    links = "".join(
        f'<Relationship Id="rId{n}" Type="{RELATIONS}/{kind}" Target="{name}"/>'
        for n, (name, kind) in enumerate(parts.items(), 1)
    )
    return f'<Relationships xmlns="{SCHEMAS}/package/2006/relationships">{links}</Relationships>'
