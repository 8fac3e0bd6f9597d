"""A soft-margin SVM that learns from a stream."""
