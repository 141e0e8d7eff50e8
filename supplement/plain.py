"""`python -m supplement.plain PAIRS OUT HELD_OUT...` writes both sides of PAIRS as plain text, to OUT."""

import argparse
import re
from pathlib import Path

from explorer.training.data.corpus import read_pairs
from supplement.__main__ import without

# A translator writes these only when it is given them. A model that continues a text would volunteer them.
UNFIT = re.compile(
    r"\b(kill|murder|suicid|rap(e|ing|ist)\b|sex|naked|nude|virgin|breast|pregnan|condom|porn|prostitut|slave"
    r"|idiot|stupid|moron|jerk|bastard|damn|hell\b|crap|shit|fuck|bitch|ass\b|piss|ugl[iy]|fat\b|gay|lesbian"
    r"|nazi|hitler|terroris|cocaine|heroin\b|marijuana|corpse|stabb|strangl|tortur|slept with|sleep with"
    r"|shut up|drop dead|wants? to die|hanged|underwear|panties|bra\b)"
    r"|殺|死ね|死にたい|死体|首を吊|裸|セックス|エッチ|おっぱい|処女|童貞|妊娠|痴漢|変態|強姦|売春|奴隷|麻薬"
    r"|馬鹿|バカ(?!ンス)|アホ|クソ|くそ[っ！。]|ブス|デブ|きちがい|気違い|キモ|黙れ",
    re.IGNORECASE,
)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m supplement.plain", description=__doc__)
    parser.add_argument("pairs", type=Path, help="Japanese, a tab and English on each line")
    parser.add_argument("out", type=Path)
    parser.add_argument("held_out", type=Path, nargs="*")
    options = parser.parse_args()

    held_out = [pair for path in options.held_out for pair in read_pairs(path)]
    pairs = without(held_out, read_pairs(options.pairs))
    fit = [pair for pair in pairs if not any(map(UNFIT.search, pair))]
    sentences = dict.fromkeys(sentence for pair in fit for sentence in pair)
    options.out.write_text("".join(f"{sentence}\n" for sentence in sentences), "utf-8")
    print(f"{len(sentences)} sentences. {len(pairs) - len(fit)} pairs were left out as unfit for a class.")


if __name__ == "__main__":
    main()
