import gzip
import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from huggingface_hub import constants

from lshape_hf.errors import InputError
from lshape_hf.paradigms.experiments import catalogue, experiment_lexicon, load_experiment, published
from lshape_hf.paradigms.experiments.downloads import SOURCE_VARIABLE, PublishedFile, fetch
from lshape_hf.paradigms.forms import segments

CONTENT = b"a\tb\n"
FILE = PublishedFile("owner/repository/commit/part/deu.dev", hashlib.sha256(CONTENT).hexdigest())


@pytest.mark.parametrize(
    ("name", "candidates", "words"),
    [
        ("albright-hayes", 131, 4253),
        ("sigmorphon-german", 150, 3417),
        ("sigmorphon-english", 158, 5802),
        ("german-plurals", 120, 1700),
    ],
)
def test_nonce_words_are_written_as_their_lexicon_is(shared, name, candidates, words):
    items, lexicon = [row.item for row in load_experiment(name).rows], experiment_lexicon(name)

    def symbols(items):
        return {segment for item in items for form in (item.lemma, *item.targets) for segment in segments(form)}

    assert (len(items), len(lexicon)) == (candidates, words)
    assert symbols(items) <= symbols(lexicon)
    assert {item.target_cell for item in items} <= {item.target_cell for item in lexicon}
    if name == "albright-hayes":
        assert {"glɪtɨd", "mɝnd"} <= {item.targets[0] for item in items}


def test_dutch_is_read_from_files_in_the_tasks_layout(tmp_path, monkeypatch):
    files = {
        "nld_dat_train.tsv": "index\twordform1\twordform2\n0\tl oː p ə n\tl i p ə n\n1\tp ɑ k ə n\tp ɑ k t ə n\n",
        "nld.judgements.dev": "l ɑ p ə n\tl i p ə n\tV;PST;PL\t2\nl ɑ p ə n\tl ɑ p t ə n\tV;PST;PL\t5.5\n",
        "nld.judgements.individual.dev": "pid\tpast_rating\tisreal\tlemma\tform\n1\t6\t0\tlɑpən\tlɑptən\n",
        "nld_wug_dev_predict.tsv": "stem\tmodel_rating\nx\t\nx\t0.9\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    monkeypatch.setattr(published, "fetch", lambda file: tmp_path / file.name)
    experiment = load_experiment("sigmorphon-dutch")
    assert [(row.human, row.group) for row in experiment.rows] == [(2, "irregular"), (5.5, "regular")]
    assert (experiment.responses, experiment.published) == ([("1", 1, 6)], {"published rules": [0, 0.9]})
    assert {item.target_cell for item in experiment_lexicon("sigmorphon-dutch")} == {"V;PST;PL"}


def test_every_file_is_pinned():
    for entry in catalogue().values():
        assert all(len(file.path.split("/")[2]) == 40 and len(file.sha256) == 64 for file in entry.files.values())


def test_a_folder_serves_in_place_of_the_network(tmp_path, monkeypatch):
    monkeypatch.setenv(SOURCE_VARIABLE, str(tmp_path))
    with pytest.raises(InputError, match=r"has no deu\.dev; get it from https://.*/commit/part/deu\.dev"):
        fetch(FILE)
    (tmp_path / "deu.dev").write_bytes(b"another file of that name")
    with pytest.raises(InputError, match="differs from the published file"):
        fetch(FILE)
    (tmp_path / "nouns").mkdir()
    (tmp_path / "nouns/deu.dev.gz").write_bytes(gzip.compress(CONTENT))
    assert fetch(FILE) == tmp_path / "nouns/deu.dev.gz"


def test_a_download_is_checked_and_kept(tmp_path, monkeypatch):
    served = tmp_path / "site" / FILE.path
    served.parent.mkdir(parents=True)
    monkeypatch.setattr(constants, "HF_ASSETS_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv(SOURCE_VARIABLE, f"http://127.0.0.1:{server.server_port}/")
        with pytest.raises(InputError, match=f"cannot be downloaded.*{SOURCE_VARIABLE}"):
            fetch(FILE)
        served.write_bytes(b"changed")
        with pytest.raises(InputError, match="SHA-256 differs"):
            fetch(FILE)
        assert not [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]
        served.write_bytes(CONTENT)
        assert fetch(FILE).read_bytes() == CONTENT
        served.unlink()
        assert fetch(FILE).read_bytes() == CONTENT
        server.shutdown()
