import pytest

from bidscreen import intake


@pytest.fixture
def write(tmp_path):
    def write(content, name="bids.csv", encoding="utf-8"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return write


@pytest.fixture
def read(write):
    """Read texts as the files a.csv, b.csv and so on."""

    def read(*texts, **options):
        paths = [write(text, f"{name}.csv") for name, text in zip("abc", texts, strict=False)]
        return intake.read(paths, intake.ReadOptions(**options))

    return read


@pytest.fixture
def asked(read):
    """The options that reading these texts asks about."""

    def asked(*texts, **options):
        with pytest.raises(intake.OpenQuestions) as raised:
            read(*texts, **options)
        return [question.option for question in raised.value.questions]

    return asked
