import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pooch
import pytest

from sentcast.corpus import downloads
from sentcast.corpus.read import read_corpus
from sentcast.errors import SentcastError
from tests.programs import free_port


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A web server on loopback that stands in for both publishers, and an empty download cache."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setattr(pooch, "os_cache", lambda name: tmp_path / "cache")
        monkeypatch.setattr(downloads, "BBC_URL", f"http://127.0.0.1:{server.server_port}/bbc.zip")
        monkeypatch.setattr(downloads, "GLOVE_URL", f"http://127.0.0.1:{server.server_port}/glove.zip")
        yield tmp_path
        server.shutdown()


def publish(site, counts):
    with zipfile.ZipFile(site / "bbc.zip", "w") as archive:
        archive.writestr("bbc/README.TXT", "About the corpus")
        for section, count in counts.items():
            for number in range(count):
                archive.writestr(f"bbc/{section}/{number:03}.txt", f"story {number}")


def test_bbc_is_downloaded_once_with_its_terms(site, capsys):
    publish(site, downloads.BBC_ARTICLES)
    assert len(read_corpus("bbc").sections["tech"]) == 401
    assert "non-commercial" in capsys.readouterr().err
    (site / "bbc.zip").unlink()
    assert len(read_corpus("bbc").sections) == 5


def test_a_wrong_download_is_not_kept(site):
    publish(site, {"tech": 3})
    (site / "glove.zip").write_text("something else")
    with pytest.raises(SentcastError, match="2,225"):
        downloads.fetch_bbc()
    with pytest.raises(SentcastError, match="checksum"):
        downloads.fetch_glove()
    assert not list((site / "cache").iterdir())


def test_offline_says_what_to_do(site, monkeypatch):
    monkeypatch.setattr(downloads, "BBC_URL", f"http://127.0.0.1:{free_port()}/bbc.zip")
    with pytest.raises(SentcastError, match="sentcast run sample"):
        read_corpus("bbc")


def test_a_corpus_at_a_url(site):
    publish(site, {"tech": 2, "sport": 1})
    assert read_corpus(downloads.BBC_URL).sections == {"sport": ["story 0"], "tech": ["story 0", "story 1"]}
