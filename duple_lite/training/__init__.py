"""Learning: triplets, the optimiser, the training loop, and stopping at the best epoch."""
