"""An embedding with nothing added, for the schemes that tell word order inside attention instead."""

from explorer.model.embedding import Embedding


class BareEmbedding(Embedding):
    def positions(self, first: int, count: int) -> None:
        return None
