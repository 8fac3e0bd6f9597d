cimport cython

from streamsvm.run.pipeline.steps cimport Context, Step


@cython.final
cdef class Rehearsal:
    cdef dict _blanks, _understudies
    cdef set _passed
    cdef long long _rehearsals

    cdef int hold(self, list inputs, Context context) except -1

    @cython.locals(parts=list)
    cdef tuple _shape(self, list inputs, Context context)

    cdef Step _understudy(self, Step step)
