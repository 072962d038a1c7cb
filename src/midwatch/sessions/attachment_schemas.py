"""Attachments as the API shows them."""

from midwatch.shapes import Reply

MAX_FILES_PER_MESSAGE = 9
"""A folder counts as one."""
MAX_FILES_PER_FOLDER = 50


class FileInfo(Reply):
    object_key: str
    filename: str
    """With its folders, if it came in one."""
    mime: str
    size: int


class UploadedAttachment(FileInfo):
    attachment_id: str
