"""What the talkers that write word by word with GRUs share: vocabulary, collector, batching and beam search."""
