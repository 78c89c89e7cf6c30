"""The examples in docs/python.md."""

import re
from pathlib import Path

PAGE = Path(__file__).resolve().parent.parent / "docs" / "python.md"


def test_the_examples_run_in_turn(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LIGHTFAST_DEVICE", "cpu")
    names = {}
    for example in re.findall(r"```python\n(.*?)```", PAGE.read_text(), re.DOTALL):
        exec(example, names)
    assert names["result"].field.shape == names["flux"].shape == (60, 60, 30, 1)
    assert (names["done"]["bins"].sum(), names["counts"].sum()) == (1000, 256 * 128)
    assert {path.name for path in tmp_path.iterdir()} == {"slices.png", "map.png"}
