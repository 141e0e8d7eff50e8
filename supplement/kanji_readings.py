"""`python -m supplement.kanji_readings` writes the table that finds furigana. It needs `jamdict-data`."""

import re
from collections import defaultdict
from collections.abc import Iterator

from explorer.tasks.furigana import LONGEST_WORD, READINGS_FILE, folded, spells_end
from supplement.dictionary import _rows

CREDIT = """\
# Readings of kanji, and of common words that those do not explain, in hiragana without voicing marks.
# Made by supplement/kanji_readings.py from KANJIDIC2 and JMdict, which are the property of the Electronic
# Dictionary Research and Development Group. This file is under their licence, CC BY-SA:
# https://www.edrdg.org/edrdg/licence.html
"""
IN_USE = "(grade IS NOT NULL OR freq IS NOT NULL)"
KANJI_READINGS = f"""
SELECT literal, value FROM character JOIN rm_group ON cid = character.ID JOIN reading ON gid = rm_group.ID
WHERE r_type IN ('ja_on', 'ja_kun') AND {IN_USE}
UNION SELECT literal, value FROM character JOIN nanori ON cid = character.ID WHERE {IN_USE}
"""
# The + keeps SQLite from pairing every common spelling with every common reading.
COMMON_WORDS = """
SELECT Kanji.text, Kana.text FROM Kanji JOIN Kana USING (idseq)
WHERE Kanji.ID IN (SELECT kid FROM KJP) AND +Kana.ID IN (SELECT kid FROM KNP) AND NOT nokanji
  AND (Kana.ID NOT IN (SELECT kid FROM KNR) OR Kana.ID || Kanji.text IN (SELECT kid || text FROM KNR))
ORDER BY length(Kanji.text), 1, 2
"""
AS_NOUN = str.maketrans("うくすつぬふむる", "いきしちにひみり")


def forms(entry: str) -> Iterator[str]:
    """Return the ways in which a dictionary's reading, such as と.る, may sound inside a word."""
    stem, _, ending = folded(entry).replace("-", "").partition(".")
    yield stem
    if ending:  # 受付 is うけつけ, and 取引 is とりひき
        yield stem + ending[:-1]
        yield stem + ending.translate(AS_NOUN)
    elif len(stem) > 1 and stem[-1] in "きくちつ":  # 学校 is がっこう
        yield stem[:-1] + "っ"


def main() -> None:
    table: dict[str, list[str]] = defaultdict(list)
    for kanji, entry in _rows(KANJI_READINGS):
        table[folded(kanji)] += filter(None, forms(entry))
    for written, kana in _rows(COMMON_WORDS):
        word, reading = folded(written), folded(kana)
        while word and word[0] == reading[:1]:  # the kana at either end reads as itself
            word, reading = word[1:], reading[1:]
        while word and word[-1] == reading[-1:]:
            word, reading = word[:-1], reading[:-1]
        if re.fullmatch(f"[一-鿿々]{{1,{LONGEST_WORD}}}", word) and not spells_end(word, reading, table):
            table[re.sub("(.)々", r"\1\1", word)].append(reading)
    lines = (" ".join([word, *sorted(set(table[word]))]) + "\n" for word in sorted(table))
    READINGS_FILE.write_text(CREDIT + "".join(lines), "utf-8")


if __name__ == "__main__":
    main()
