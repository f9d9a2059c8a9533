"""`walktalk reproduce`: run the rows of a folder of experiment files, and report on them."""
