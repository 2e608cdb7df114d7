"""The one folder that the page may read and write."""

import os
from itertools import islice
from pathlib import Path

from yarps_sim.app.drafts.draft import MOST_BYTES
from yarps_sim.base.errors import InputError
from yarps_sim.base.safe_files import write_files

MOST_LISTED = 200


class Folder:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).resolve()
        if not self.path.is_dir():
            raise InputError(f"{path} is not a folder.")

    def _inside(self, name: str) -> Path:
        """Resolve a name within the folder. Links are followed first, so that none leads out."""
        path = Path(os.path.realpath(self.path / name.replace("\0", "")))
        if not path.is_relative_to(self.path):
            raise InputError(f"{name} is outside the folder that the page was started in, so it is left alone.")
        return path

    def has(self, name: str) -> bool:
        return os.path.exists(self._inside(name))

    def read(self, name: str) -> bytes | None:
        """Read a file, stopping just past the size limit."""
        if not os.path.isfile(path := self._inside(name)):
            return None
        try:
            with path.open("rb") as file:
                return file.read(MOST_BYTES + 1)
        except OSError as error:
            raise InputError(f"{name} cannot be read: {error.strerror}.") from None

    def write(self, name: str, text: str) -> None:
        write_files({self._inside(name): text.encode()}, overwrite=True)

    def scenarios(self) -> list[str]:
        """The scenario files in the folder, and in the folders directly under it."""
        found = (path for pattern in ("*.toml", "*/*.toml") for path in islice(self.path.glob(pattern), MOST_LISTED))
        names = (path.relative_to(self.path).as_posix() for path in found)
        others = (".study.toml", "pyproject.toml")
        return sorted(name for name in names if not name.startswith(".") and not name.endswith(others))
