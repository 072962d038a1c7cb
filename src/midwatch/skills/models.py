"""The table of skills. Their archives are in the file store."""

from sqlalchemy import JSON
from sqlalchemy.orm import Mapped, mapped_column

from midwatch.accounts.scope import Scoped, ScopedRow


class SkillRow(ScopedRow):
    __tablename__ = "skills"
    noun = "skill"

    description: Mapped[str]
    version: Mapped[str]
    author: Mapped[str]
    license: Mapped[str]
    tags: Mapped[list[str]] = mapped_column(JSON)
    tools: Mapped[list[str]] = mapped_column(JSON)
    """`allowed-tools`, as written. Empty is unrestricted."""
    venues: Mapped[list[str]] = mapped_column(JSON)
    """The kinds of environment that it is offered in. Empty is all."""
    object_key: Mapped[str]
    """Of the archive as it was uploaded. A replacement gets a new one."""
    filename: Mapped[str]
    size: Mapped[int]
    checksum: Mapped[str]
    file_count: Mapped[int]
    content: Mapped[str] = mapped_column(deferred=True)
    """All of SKILL.md."""

    @property
    def searched_text(self) -> str:
        return "\n".join([self.name, self.description, *self.tags])


SKILLS = Scoped(SkillRow)
