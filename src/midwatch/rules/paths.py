"""Which files a command may read without asking, on the machine where it runs."""

import glob
import os
import re
import stat
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from midwatch.rules.words import Word

MAX_MATCHES = 2000
MAX_FOLDERS = 8

_LOGS = Path("/var/log")
_CREDENTIAL = re.compile(
    r"""
    /(g?shadow-?|opasswd|sudoers(\.d)?|id_\w+|ssh_host_\w+_key|kubeconfig[^/]*|private|\.env[^/]*|\.ssh|\.aws|\.kube
      |\.docker|\.gnupg|\.netrc|\.pgpass|\.npmrc|\.pypirc|\.git-credentials|\.my\.cnf|\.htpasswd|debian\.cnf)(/|$)
    | \.(pem|key|p12|pfx|jks|keystore|keytab|kdbx|env|tfstate|tfvars|ovpn)(\.[^/]*)?$
    | ^/etc/(kubernetes|rancher|wireguard|default|sysconfig)/ | ^/etc/environment$ | ^/var/lib/kubelet/
    | ^/proc/(kcore|kmsg|keys)$ | ^/proc/.*/(environ|mem|fd|map_files|root|cwd)(/|$)
    | ^/dev/(?!(null|stdin)$)
    """,
    re.VERBOSE | re.IGNORECASE,
)
_SOUNDS_SECRET = re.compile(r"/\.|secret|credential|passw(?!d$)|token|vault", re.IGNORECASE)


@dataclass(frozen=True)
class Place:
    """Where a script runs."""

    workspace: Path
    private: tuple[Path, ...] = ()
    """The runner's own files, and other sessions'."""
    visited: tuple[Path, ...] = ()
    """Each folder that a `cd` may have led to."""

    def after_cd(self, word: Word) -> "Place | None":
        """None if there are too many ways to follow."""
        # bash takes `..` off the name by which it came, and not off the folder that a link led to.
        spellings = [each for path in self._joined(word) for each in (path, Path(os.path.normpath(path)))]
        visited = tuple(dict.fromkeys([*self.visited, *spellings]))
        return replace(self, visited=visited) if len(visited) <= MAX_FOLDERS else None

    def may_read(self, word: Word, *, recursively: bool = False) -> bool:
        paths = self.paths(word)
        return paths is not None and all(self._is_harmless(path, recursively) for path in paths)

    def paths(self, word: Word) -> list[Path] | None:
        """All that it may stand for, as written and with links followed. None if that can't be known."""
        if word.is_dynamic or "\0" in word.text or word.may_become_flag or (word.is_glob and "[" in word.text):
            return None
        paths = self._joined(word)
        if word.is_glob:
            pattern = os.path.expanduser(word.text) if word.is_home else word.text  # noqa: PTH111
            for folder in (self.workspace, *self.visited):
                paths += [folder / name for name in islice(glob.iglob(pattern, root_dir=folder), MAX_MATCHES)]  # noqa: PTH207
        if len(paths) > MAX_MATCHES:
            return None
        return [Path(spell(path)) for path in paths for spell in (os.path.normpath, os.path.realpath)]

    def _joined(self, word: Word) -> list[Path]:
        path = Path(word.text).expanduser() if word.is_home else Path(word.text)
        return list(dict.fromkeys(folder / path for folder in (self.workspace, *self.visited)))

    def _is_harmless(self, path: Path, recursively: bool) -> bool:
        if path.is_relative_to(self.workspace):
            return not _CREDENTIAL.search(f"/workspace/{path.relative_to(self.workspace)}")
        if _CREDENTIAL.search(str(path)) or any(path.is_relative_to(private) for private in self.private):
            return False
        if path.is_relative_to(_LOGS):
            return True
        return not recursively and not _SOUNDS_SECRET.search(str(path)) and not _is_kept_from_others(path)


def _is_kept_from_others(path: Path) -> bool:
    """Whoever closed a file to other users has said that it is sensitive."""
    try:
        return not path.stat().st_mode & stat.S_IROTH
    except OSError:
        return False
