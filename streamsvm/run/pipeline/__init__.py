"""A user's river transformers, before the model.

river teaches all of a pipeline's steps in one call, when the label is there. With late labels that
is too late for a count of a card's payments, so `steps.py` takes the pipeline apart.

Most of river is slow to import, so it is imported only once there is a pipeline.
"""
