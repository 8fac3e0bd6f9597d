# The classifiers stay Python classes, as river needs. Compiled, their methods are cheaper to call.
from streamsvm.model.learner cimport Learner
