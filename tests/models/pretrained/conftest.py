import pytest

STEMS = {"train": "pat tan kes lum sop mik", "dev": "nut", "test": "pan tes"}


@pytest.fixture(scope="session")
def files(tmp_path_factory):
    """The data options of a tiny language, whose past adds -ɡo."""
    folder = tmp_path_factory.mktemp("items")
    for part, stems in STEMS.items():
        rows = [
            f"{stem}\t{stem}{end}\t{tag}\n" for stem in stems.split() for end, tag in (("ɡo", "V;PST"), ("s", "V;FUT"))
        ]
        (folder / f"{part}.tsv").write_text("".join(rows), encoding="utf-8")
    return {part: str(folder / f"{part}.tsv") for part in STEMS}


@pytest.fixture(scope="session")
def flags(files):
    return [word for part, path in files.items() for word in (f"--{part}", path)]
