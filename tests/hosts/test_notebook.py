import nbformat
from nbclient import NotebookClient

from tests.conftest import ROOT


def test_the_japanese_notebook_has_the_same_code():
    english, japanese = (
        [
            cell.source.replace(', lang="ja"', "")
            for cell in nbformat.read(path, 4).cells
            if cell.cell_type == "code"
        ]
        for path in (ROOT / "examples" / "notebook.ipynb", ROOT / "examples" / "notebook.ja.ipynb")
    )
    assert english == japanese


def test_the_example_notebook_runs_and_shows_its_figures(cats, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")  # on a busy machine, torch's threads wait for each other
    notebook = nbformat.read(ROOT / "examples" / "notebook.ipynb", 4)
    NotebookClient(notebook, timeout=180, resources={"metadata": {"path": ROOT}}).execute()
    shown = [
        output["data"] for cell in notebook.cells for output in cell.get("outputs", ()) if "data" in output
    ]
    assert cats.text in shown[0]["text/plain"]
    assert {"image/svg+xml", "application/vnd.plotly.v1+json"} <= {kind for data in shown for kind in data}
