"""Attachments as the API shows them."""

from midwatch.shapes import Reply

MAX_FILES_PER_MESSAGE = 9


class FileInfo(Reply):
    object_key: str
    filename: str
    mime: str
    size: int


class UploadedAttachment(FileInfo):
    attachment_id: str
