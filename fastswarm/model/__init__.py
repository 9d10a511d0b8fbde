"""A fitted model: what it is, how it predicts, and its file. Nothing here imports training code."""
