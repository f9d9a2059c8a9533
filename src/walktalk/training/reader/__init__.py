"""Training the reader of questions: on the phrasebook for any graph, and further on one graph's own relations."""
