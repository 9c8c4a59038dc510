import pytest

from curator.formats.read import read_file


@pytest.fixture
def write(tmp_path):
    def written(name, content):
        path = tmp_path / "files" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return written


@pytest.fixture
def read(write):
    return lambda content, name="download": read_file(write(name, content))
