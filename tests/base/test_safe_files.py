import os
import stat

import pytest

from yarps_sim.base.errors import InputError
from yarps_sim.base.safe_files import write_files

pytestmark = pytest.mark.skipif(os.name == "nt", reason="Links and permissions are those of POSIX.")


@pytest.mark.parametrize("mode", [0o600, 0o755, 0o444])
def test_replacing_a_file_keeps_its_links_and_permissions(tmp_path, mode):
    real, link = tmp_path / "site" / "real.csv", tmp_path / "link.csv"
    write_files({real: b"old"})
    real.chmod(mode)
    link.symlink_to(real)
    write_files({link: b"new"}, overwrite=True)
    assert link.is_symlink() and real.read_bytes() == b"new"
    assert stat.S_IMODE(real.stat().st_mode) == mode
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["link.csv", "real.csv", "site"]


def test_a_link_to_nothing_is_not_written_through_unasked(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(InputError, match="already exists"):
        write_files({tmp_path / "link": b"new"})


def test_a_pipe_is_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(InputError, match="not an ordinary file"):
        write_files({tmp_path / "pipe": b"new"}, overwrite=True)
