import shutil
import weakref

from tests.server.conftest import serving
from tests.servers import wait_until
from wordpin import Generator
from wordpin.generation.service import Service
from wordpin.lineage.manifest import Manifest
from wordpin.server.served import ServedModel
from wordpin.storage import atomically


def test_a_broken_champion_is_loaded_once_and_again_when_it_is_mended(bundle, tmp_path):
    folder, loads = shutil.copytree(bundle, tmp_path / "champion"), []
    served = ServedModel(lambda: str(folder), lambda model: loads.append(model) or Service.load(model))
    old, manifest = weakref.ref(served.service.writer), Manifest.load(folder)
    Manifest(**dict(manifest) | {"writing": manifest.writing | {"temperature": 0.5}}).save(folder)
    (folder / "names.json").rename(tmp_path / "names.json")
    for _ in range(3):
        served.refresh()
    assert (len(loads), served.service.digest) == (2, manifest.digest)
    (tmp_path / "names.json").rename(folder / "names.json")
    served.refresh()
    assert len(loads) == 3 and served.service.digest != manifest.digest
    assert old() is None


def test_a_new_champion_is_taken_up_without_a_failure_and_a_broken_one_is_not(bundle, tmp_path):
    def crown(change):
        with atomically(tmp_path / ".wordpin/champions/tiny") as folder:
            manifest = Manifest.load(shutil.copytree(bundle, folder))
            manifest = Manifest(**dict(manifest) | change(manifest))
            manifest.save(folder)
        return manifest.digest

    def model():
        status, reply = server.generate(words="music")
        assert status == 200
        return reply["results"][0]["sentences"][0]["receipt"]["model"]

    with serving(bundle, tmp_path) as server:
        old = model()
        crown(lambda manifest: {"files": manifest.files | {"names.json": "0" * 64}})
        wait_until(lambda: model() == old and "Still serving" in (tmp_path / "log").read_text(), "the refusal")
        new = crown(lambda manifest: {"writing": manifest.writing | {"temperature": 0.5}})
        wait_until(lambda: model() == new, "the new champion")
        assert server.call("/healthz") == (200, {"model": new})
        expected = Generator.load(tmp_path / ".wordpin/champions/tiny").answer([{"words": "plot"}])
        assert server.generate(words="plot")[1]["results"] == expected
