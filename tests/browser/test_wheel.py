import subprocess
import sys
import tarfile
import zipfile

from testbed import ROOT, driver


def test_a_built_wheel_runs_from_another_folder(chromium, workspace, tmp_path, monkeypatch):
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    with tarfile.open(next(tmp_path.glob("*.tar.gz"))) as sdist:
        assert not [name for name in sdist.getnames() if name.endswith((".csv", ".xlsx"))]
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "installed")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "installed"))
    where = [sys.executable, "-c", "from bidscreen.paths import SITE; print(SITE)"]
    assert "installed" in subprocess.check_output(where, cwd=tmp_path, text=True)

    with driver.server(workspace) as address:
        tab = driver.Tab(chromium, address).open().click("Open simulated requests for quotation")
        assert "show signs of bid leakage" in tab.text
        tab.click("Map", "link")
        driver.expect(tab.page.locator(".choroplethlocation").first).to_be_attached()
        assert tab.outside == []
        tab.page.close()
