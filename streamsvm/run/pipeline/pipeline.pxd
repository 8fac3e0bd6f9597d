cimport cython

from streamsvm.run.pipeline.guards cimport Rehearsal
from streamsvm.run.pipeline.steps cimport Chain, Context, Step, Visit

cdef int _check_names(object features) except -1


cdef class _Transforming(Visit):
    cdef list inputs

    cdef object at(self, Step step, object x)


cdef class _Learning(Visit):
    cdef Context context
    cdef bint goes_on

    cdef object at(self, Step step, object x)


@cython.final
cdef class Pipeline:
    cdef readonly object name, source, text_fields
    cdef readonly dict stateful
    cdef readonly bint takes_time
    cdef Chain _tree
    cdef list _steps
    cdef dict _keys
    cdef Rehearsal _rehearsal

    cdef tuple transform(self, object x)

    @cython.locals(step=Step)
    cdef bytes observe(self, list inputs, Context context)

    cdef bint teach(self, bytes packed, Context context) except -1

    @cython.locals(step=Step, is_rehearsed=bint)
    cdef bint _teach(self, list inputs, Context context) except -1

    cdef object learn(self, object x, list inputs, Context context)
