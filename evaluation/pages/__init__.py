"""Pages: how much of the labelled content is kept, and the training of the model that chooses it."""
