"""The softmax, which turns scores into probabilities."""
