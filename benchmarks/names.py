"""How a translator copes with what a class shouts: `python -m benchmarks.names`.

Each line of `names-*.tsv` holds a kind, a sentence and its key words, as patterns that the output must match;
all are model-written. `tune` and `report` are two halves of a hard set, and `class-report` holds ordinary
sentences. Study `tune` only: the others give the reported scores. The page's "Unsure" warning is counted on
the same outputs.
"""

import argparse
import random
import re
from collections import defaultdict
from collections.abc import Iterator

import explorer
from benchmarks import DATA
from benchmarks.reading import share
from explorer.lesson.scene.doubt import unsure_step
from supplement.numbers import in_words

# Neither the corpus nor the pairs that taught copying hold these words.
# Misses on the studied ones guided the supplement.
STUDIED = """
Zephyra Kwabena Xiomara Thandiwe Bixby Qwixel Roblox GitLab QZX Figma Kahoot Quizlet Trello Shazam
Perplexity Midjourney Kubernetes TensorFlow Overleaf Valorant Genshin Pinterest Airbnb Lenovo MATLAB
WebClass Blorptik Vundara Snorgle Yuzzle Mixtral Grammarly Padlet Slido Coldplay
""".split()  # noqa: SIM905
UNSTUDIED = """
Canvasly Peardeck Nearpod Mentimeter Socrative Edmodo Brainly Photomath Symbolab Codecademy Replit Kaggle
Colab RStudio Xcode Docker Heroku Vercel Obsidian Todoist Calendly Zapier CapCut Lightroom DaVinci
GarageBand Ableton SoundCloud Deezer Crunchyroll Webtoon Wattpad Goodreads Letterboxd Strava Venmo Revolut
Alipay Temu Shein Etsy Zalando Bandai Capcom Ubisoft Palworld Hearthstone Stardew Celeste Nirvana Weezer
Gorillaz Rihanna Oladipo Anneliese Bartholomew Krzysztof Tbilisi Zanzibar
""".split()  # noqa: SIM905
ABOUT_A_WORD = {
    "ja→en": ["兄は昨日から{}を試しています。", "{}について友達と話しました。", "この写真は{}で見つけた。"],
    "en→ja": ["My brother tried {} yesterday.", "{} was on the news this morning.", "We talked about {}."],
}
ABOUT_A_NUMBER = {
    "ja→en": ["この町には{}本の木があります。", "兄は{}円を貯めた。", "パスワードは{}ではありません。"],
    "en→ja": ["There are {} trees in this town.", "My brother saved {} yen.", "The password is not {}."],
}


def to_copy(tuning: bool = False) -> Iterator[tuple[str, str, str]]:
    rng = random.Random(0)
    numbers = [str(rng.randrange(10 ** (digits - 1) + 3, 10**digits)) for digits in [2, 3, 4, 5] * 8]
    for sort, things, frames in (
        ("words, studied", STUDIED, ABOUT_A_WORD),
        ("words, not studied", [] if tuning else UNSTUDIED, ABOUT_A_WORD),
        ("numbers", numbers, ABOUT_A_NUMBER),
    ):
        for direction, sentences in frames.items():
            for thing in things:
                yield from ((f"{sort}, {direction}", text.format(thing), thing) for text in sentences)


def holds(text: str, word: str) -> bool:
    return bool(re.search(rf"(?<![a-z0-9]){word}(?![a-z0-9]|-[a-z])", text.replace(",", ""), re.IGNORECASE))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model")
    parser.add_argument("--tuning", action="store_true", help="use the tuning half only, and list its misses")
    options = parser.parse_args()
    model = explorer.load(options.model)

    for part in ["tune"] if options.tuning else ["tune", "report", "class-report"]:
        whole, warned = defaultdict(list), defaultdict(list)
        for line in (DATA / f"names-{part}.tsv").read_text("utf-8").splitlines():
            kind, sentence, *patterns = line.split("\t")
            result = explorer.run(model, sentence)
            kept = all(re.search(pattern, result.text, re.IGNORECASE) for pattern in patterns)
            whole[kind].append(kept)
            warned["keep every key word" if kept else "lose one"].append(unsure_step(result.run) is not None)
            if options.tuning and not kept:
                print("  ", sentence, "→", result.text)
        print(f"names-{part}.tsv keeps every key word in", share(k for kind in whole.values() for k in kind))
        print("   " + "; ".join(f"{kind} {share(kept)}" for kind, kept in whole.items()))
        print("   warned: " + "; ".join(f"of those that {name}, {share(w)}" for name, w in warned.items()))

    survived = defaultdict(list)
    for sort, sentence, thing in to_copy(options.tuning):
        text = explorer.run(model, sentence).text
        survived[sort].append(holds(text, thing))
        if thing.isdigit() and sort.endswith("en"):
            survived[f"{sort}, in digits or in words"].append(
                holds(text, thing) or holds(text, in_words(int(thing)))
            )
        if options.tuning and not survived[sort][-1]:
            print("  ", sentence, "→", text)
    for sort, results in survived.items():
        print(f"Unseen {sort}: {share(results)} survive")


if __name__ == "__main__":
    main()
