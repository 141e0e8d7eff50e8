"""Japanese reading questions, made by rule: the training data of `bundled-questions`.

A frame is a fact with slots, in one or more wordings. Frames are written in `frames.txt`, or found in a
corpus. Their slots are filled at random, so that only reading the passage can give the answer.
"""
