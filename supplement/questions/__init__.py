"""Japanese reading questions: the training data of `bundled-questions`.

Some are made by rule, from facts with slots; the others vary passages that were written as prose. Either
way their words are changed at random, so that only reading the passage can give the answer.
"""
