import io
import tarfile

import pytest

from rolecall.errors import UsageError
from rolecall_tools.scaffold import charts


def test_an_archive_gives_its_chart_and_nothing_outside_the_folder(tmp_path):
    with tarfile.open(tmp_path / "shop.tgz", "w:gz") as archive:
        link = tarfile.TarInfo("shop/link")
        link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path)
        archive.addfile(link)
        for name in ("shop/Chart.yaml", "shop/link/a", "../b", f"{tmp_path}/c"):
            member = tarfile.TarInfo(name)
            member.size = 2
            archive.addfile(member, io.BytesIO(b"{}"))
    (scratch := tmp_path / "scratch").mkdir()
    chart = charts._fetch(charts.Source(str(tmp_path / "shop.tgz"), "", ""), scratch)
    assert (chart / "Chart.yaml").read_text() == "{}"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["scratch", "shop.tgz"]


def test_another_file_is_refused(tmp_path):
    (tmp_path / "shop.tgz").write_text("text")
    with pytest.raises(UsageError, match="not a chart archive"):
        charts._fetch(charts.Source(str(tmp_path / "shop.tgz"), "", ""), tmp_path)
