"""The tools that read, write and edit one text file."""

import asyncio
import gzip
import io
import zlib
from dataclasses import dataclass

from pydantic import BaseModel, Field

from midwatch.text import MASK
from midwatch.tools.spec import Tool, ToolContext, ToolError, ToolOutput
from midwatch.triage.decoding import GZIP_SIGNATURE, decode_text
from midwatch.triage.formats import TEXT_COPY, format_of

MAX_FILE_BYTES = 128 * 1024 * 1024
MAX_RESULT_CHARACTERS = 25_000
"""Below the size at which the gate would move a result to a file, which would then need reading."""
MAX_LINE_CHARACTERS = 2_000


@dataclass(frozen=True)
class Document:
    text: str
    encoding: str

    @property
    def newline(self) -> str:
        """How the first line ends."""
        end = self.text.find("\n")
        if end < 0:
            return "\r" if "\r" in self.text else "\n"
        return "\r\n" if self.text.endswith("\r", 0, end) else "\n"

    def with_plain_newlines(self) -> str:
        """A lone CR among other line ends stays, so that line numbers agree with sed and awk."""
        return self.text.replace("\r" if self.newline == "\r" else "\r\n", "\n")


def open_document(path: str, content: bytes) -> Document:
    """Unpacks gzip and decodes. Blocks."""
    if content.startswith(GZIP_SIGNATURE):
        try:
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_FILE_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise ToolError(f"{path} is a damaged gzip file ({error}). zcat may recover its start.") from error
        if len(content) > MAX_FILE_BYTES:
            raise ToolError(f"{path} unpacks to over {MAX_FILE_BYTES:,} bytes. Use zcat in bash.")
    decoded = decode_text(content)
    if decoded is None:
        hint = "" if format_of(path) in (None, "image") else f" An attached document's text is in {path}{TEXT_COPY}."
        raise ToolError(f"{path} is a binary file of {len(content):,} bytes.{hint}")
    return Document(decoded.text, decoded.encoding)


class ReadArguments(BaseModel):
    path: str
    offset: int = Field(1, ge=0, description="First line")
    limit: int = Field(500, ge=1)


async def _read(arguments: ReadArguments, context: ToolContext) -> ToolOutput:
    workspace = await context.files()
    content = await workspace.read_file(arguments.path, max_bytes=MAX_FILE_BYTES)
    return ToolOutput(await asyncio.to_thread(_page, arguments, content))


def _page(arguments: ReadArguments, content: bytes) -> str:
    document = open_document(arguments.path, content)
    text = document.with_plain_newlines().lstrip("\0")
    if not text:
        return f"{arguments.path} is empty."
    total = text.count("\n") + (not text.endswith("\n"))
    first = max(arguments.offset, 1)
    if first > total:
        raise ToolError(f"{arguments.path} ends at line {total}, before offset {first}.")
    width = MAX_RESULT_CHARACTERS if 1 in (arguments.limit, total) else MAX_LINE_CHARACTERS
    lines: list[str] = []
    room = MAX_RESULT_CHARACTERS
    start = _start_of_line(text, first)
    for number in range(first, min(first + arguments.limit, total + 1)):
        end = text.find("\n", start)
        end = len(text) if end < 0 else end
        line = f"{number}\t{text[start : min(end, start + width)]}"
        if end - start > width:
            advice = "limit=1 shows more" if width == MAX_LINE_CHARACTERS else "grep finds text in the rest"
            line += f" [cut: the line has {end - start:,} characters; {advice}]"
        room -= len(line) + 1
        if room < 0 and lines:
            break
        lines.append(line)
        start = end + 1
    last = first + len(lines) - 1
    if last < total:
        lines.append(f"[Lines {first}-{last} of {total}. Continue with offset={last + 1}.]")
    if not document.encoding.startswith("utf"):
        lines.append(f"[Not UTF-8: read as {document.encoding}, which is a guess.]")
    return "\n".join(lines)


def _start_of_line(text: str, number: int) -> int:
    """Skips by blocks, since a step per line takes seconds on millions of lines."""
    block = 65_536
    position, to_skip = 0, number - 1
    while (in_block := text.count("\n", position, position + block)) < to_skip:
        position += block
        to_skip -= in_block
    for _ in range(to_skip):
        position = text.index("\n", position) + 1
    return position


class WriteArguments(BaseModel):
    path: str
    content: str


async def _write(arguments: WriteArguments, context: ToolContext) -> ToolOutput:
    workspace = await context.files()
    content = arguments.content.encode(errors="replace")
    await workspace.write_file(arguments.path, content)
    return ToolOutput(f"Wrote {len(content):,} bytes to {arguments.path}.")


class EditArguments(BaseModel):
    path: str
    old: str = Field(min_length=1)
    new: str


async def _edit(arguments: EditArguments, context: ToolContext) -> ToolOutput:
    workspace = await context.files()
    content = await workspace.read_file(arguments.path, max_bytes=MAX_FILE_BYTES)
    edited, line = await asyncio.to_thread(_replace_once, arguments, content)
    await workspace.write_file(arguments.path, edited)
    return ToolOutput(f"Edited {arguments.path} at line {line}.")


def _replace_once(arguments: EditArguments, content: bytes) -> tuple[bytes, int]:
    """The new content, and the number of the first line that changed."""
    path = arguments.path
    if content.startswith(GZIP_SIGNATURE):
        raise ToolError(f"{path} is compressed. Unpack it first.")
    document = open_document(path, content)
    text = document.text
    # read shows every line end as \n, so that is what the model sends.
    for newline in (document.newline, "\r\n", "\n"):
        old, new = (part.replace("\r\n", "\n").replace("\n", newline) for part in (arguments.old, arguments.new))
        if (start := text.find(old)) >= 0:
            break
    else:
        if MASK in arguments.old:
            raise ToolError(f"The old text is not in {path}. {MASK} stands for a secret: edit around it.")
        raise ToolError(f"The old text is not in {path}. Copy it exactly, with its spaces and without line numbers.")
    line_end = document.newline[-1]
    line = text.count(line_end, 0, start) + 1
    if (again := text.find(old, start + 1)) >= 0:
        raise ToolError(
            f"The old text is in {path} more than once, first at lines {line} and "
            f"{text.count(line_end, 0, again) + 1}. Include more of the text around it."
        )
    codec = document.encoding
    if codec in ("utf_16", "utf_32"):
        codec += "_le" if content.startswith(b"\xff\xfe") else "_be"
    try:
        replacement = new.encode(codec)
    except UnicodeEncodeError as error:
        raise ToolError(f"{path} is in {codec}, which has no {new[error.start]!r}.") from error
    # Spliced into the original bytes, and measured from the end so that a byte order mark stays.
    cut_from = len(content) - len(text[start:].encode(codec))
    cut_to = cut_from + len(old.encode(codec))
    return content[:cut_from] + replacement + content[cut_to:], line


READ = Tool(
    name="read",
    description="Read a text file, gzip too, as numbered lines. Paths are relative to the workspace.",
    arguments=ReadArguments,
    run=_read,
    read_only=True,
)
WRITE = Tool(
    name="write",
    description="Create or overwrite a file.",
    arguments=WriteArguments,
    run=_write,
    read_only=False,
)
EDIT = Tool(
    name="edit",
    description="Replace old with new in a file. old must match exactly once.",
    arguments=EditArguments,
    run=_edit,
    read_only=False,
)
