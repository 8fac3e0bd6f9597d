"""The SVM. Start with step.py, then learner.py."""
