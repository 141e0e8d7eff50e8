"""The static site: the app's page, with the lesson's Python in a worker. `hosts/browser/` is what runs there.

index.html, service-worker.js, licences.txt
page/VERSION/    scripts, styles and the example's tour
data/            Pyodide, the lesson, each model and each of the lab's runs, named by their hashes
"""
