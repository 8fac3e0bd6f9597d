"""The compiled scanners that turn blocks of a file into arrays, without the GIL.

numpy gives up the GIL for any work on a long array, and while the learner is busy each such call
then waits for it to come back. So what is done for every block is done here, in a few long runs.
"""
