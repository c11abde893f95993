import os
import stat

import pytest

from brisklda.formats.atomic import atomic_write


def test_a_failed_write_leaves_the_earlier_file_and_nothing_else(tmp_path):
    (tmp_path / "a").write_text("earlier")
    with pytest.raises(KeyboardInterrupt), atomic_write(tmp_path / "a") as temporary:
        temporary.write_text("half")
        raise KeyboardInterrupt
    assert os.listdir(tmp_path) == ["a"] and (tmp_path / "a").read_text() == "earlier"


def test_a_replaced_file_keeps_its_permissions_and_its_links(tmp_path):
    (tmp_path / "a").touch(0o600)
    (tmp_path / "link").symlink_to("a")
    with atomic_write(tmp_path / "link") as temporary:
        assert stat.S_IMODE(temporary.stat().st_mode) == 0o600
        temporary.write_text("later")
    assert (tmp_path / "link").is_symlink() and (tmp_path / "a").read_text() == "later"
    assert stat.S_IMODE((tmp_path / "a").stat().st_mode) == 0o600


@pytest.mark.parametrize("name", [".", "nowhere/a"])
def test_a_bad_place_is_named_as_the_caller_named_it(tmp_path, name):
    with pytest.raises(OSError) as caught, atomic_write(tmp_path / name):
        pass
    assert caught.value.filename == str(tmp_path / name)
