import nbformat
import pytest
from nbclient import NotebookClient

from tests.conftest import ROOT


def read(name):
    return nbformat.read(ROOT / "examples" / f"{name}.ipynb", 4)


def executed(name, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")  # on a busy machine, torch's threads wait for each other
    return NotebookClient(read(name), timeout=180, resources={"metadata": {"path": ROOT}}).execute()


def outputs(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", ())]


def listings(notebook):
    return [one.data["text/markdown"] for one in outputs(notebook) if "text/markdown" in one.get("data", {})]


@pytest.mark.parametrize("name", ["notebook", "annotated"])
def test_the_japanese_notebook_has_the_same_code(name):
    english, japanese = (
        [cell.source.replace(', lang="ja"', "") for cell in read(one).cells if cell.cell_type == "code"]
        for one in (name, f"{name}.ja")
    )
    assert english == japanese


@pytest.mark.slow
def test_the_example_notebook_runs_and_shows_its_figures(cats, monkeypatch):
    shown = [output["data"] for output in outputs(executed("notebook", monkeypatch)) if "data" in output]
    assert cats.text in shown[0]["text/plain"]
    assert {"image/svg+xml", "application/vnd.plotly.v1+json"} <= {kind for data in shown for kind in data}


@pytest.mark.slow
def test_the_annotated_notebook_shows_todays_source_and_learns_to_reverse(monkeypatch):
    fresh = executed("annotated", monkeypatch)
    assert "def attention(" in "".join(listings(fresh))
    # Both are kept with their outputs, to be read without running. `jupyter execute --inplace` renews them.
    assert listings(read("annotated")) == listings(read("annotated.ja")) == listings(fresh)
    last = [cell for cell in fresh.cells if cell.cell_type == "code"][-1]
    accuracy, looks_at = "".join(output.text for output in last.outputs).splitlines()
    assert float(accuracy) > 0.9 and looks_at == "[5, 4, 3, 2, 1, 0]"
