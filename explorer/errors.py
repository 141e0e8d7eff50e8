"""The one exception for a user's mistake or a damaged file."""

from explorer.locales import say


class Problem(Exception):
    """Names a message under `[problem]` in the language files, so each reader gets their language."""

    def __init__(self, key: str, **values: object) -> None:
        super().__init__(key)
        self.key = key
        self.values = values

    def message(self, lang: str) -> str:
        return say(lang, f"problem.{self.key}", **self.values)

    def __str__(self) -> str:
        return self.message("en")
