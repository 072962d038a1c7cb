"""The skills that come with Midwatch, one in each folder of `bundled/`."""

import functools
import io
import stat
import zipfile
from dataclasses import dataclass
from pathlib import Path

from midwatch.skills.archive import SkillFile, is_litter, manifest_text, runnable
from midwatch.skills.manifest import Manifest, parse_manifest


@dataclass(frozen=True)
class BuiltinSkill:
    manifest: Manifest
    content: str
    """All of SKILL.md."""
    files: list[SkillFile]

    @functools.cached_property
    def archive(self) -> bytes:
        """With no dates in it, so that its checksum changes only with its files."""
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            for file in self.files:
                entry = zipfile.ZipInfo(f"{self.manifest.name}/{file.path}")
                entry.external_attr = (stat.S_IFREG | (0o755 if file.executable else 0o644)) << 16
                archive.writestr(entry, file.content)
        return packed.getvalue()


@functools.cache
def builtin_skills() -> dict[str, BuiltinSkill]:
    skills = [_load(manifest.parent) for manifest in sorted(Path(__file__).parent.glob("bundled/*/SKILL.md"))]
    return {skill.manifest.name: skill for skill in skills}


def _load(folder: Path) -> BuiltinSkill:
    paths = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    files = [runnable(path, (folder / path).read_bytes(), False) for path in paths if not is_litter(path)]
    content = manifest_text(files)
    return BuiltinSkill(parse_manifest(content), content, files)
