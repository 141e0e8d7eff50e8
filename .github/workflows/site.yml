# Publishes the static site to GitHub Pages. docs/site.md says how to switch it on in a fork.
name: Publish the site

on:
  workflow_dispatch:
    inputs:
      examples:
        description: Your own example sentences, with | between them (optional)
        type: string

permissions:
  contents: read

concurrency:
  group: pages

jobs:
  export:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - name: Export the site
        env:
          EXAMPLES: ${{ inputs.examples }}
          PIP_NO_CACHE_DIR: "1" # PyTorch would otherwise take the runner's disk twice
        run: |
          IFS='|' read -r -a texts <<< "$EXAMPLES"
          python start.py export --kind site --out site -- "${texts[@]}"
      - uses: actions/upload-pages-artifact@v3
        with:
          path: site

  publish:
    needs: export
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v4
