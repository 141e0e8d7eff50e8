"""Writing trained weights as an ordinary Hugging Face folder."""
