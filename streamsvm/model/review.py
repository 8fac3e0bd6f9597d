"""Teaching the blend and calibration how the scores that were served have turned out."""

import cython

if not cython.compiled:
    from streamsvm.model.blend import Blend
    from streamsvm.model.calibration import Calibration
    from streamsvm.model.scores import Scores


class Review:
    """The learner describes the sample at hand in the attributes, and then calls `judge`."""

    def __init__(self, blend: Blend, calibration: Calibration, many: bool) -> None:
        self.blend, self.calibration, self.many = blend, calibration, many
        self.weight = self.given = 1.0
        """The sample's weight in the step, and what that was before a rare class was helped."""
        self.times = 1.0
        """How many samples it stands for."""
        self.is_audited = self.has_rare_class = False
        self.is_recalling = False
        """Whether it was answered earlier, with the following scores."""
        self.latest, self.mean, self.answer = Scores(many), Scores(many), Scores(many)

    def recall(self, served: list[float]) -> None:
        self.latest.assign(served[: len(served) // 2])
        self.mean.assign(served[len(served) // 2 :])
        self.is_recalling = self.latest.size > 0

    def judge(
        self, latest: Scores, mean: Scores, answer: Scores, truth: int, is_wrong_now: bool
    ) -> None:
        """The scores are the sample's fresh ones. Recalled ones are judged in their place."""
        if self.is_recalling:
            self.is_recalling = False
            self.answer.mix(self.latest, self.mean, self.blend.share, self.calibration.offset)
            self._judge(self.latest, self.mean, self.answer, truth, is_wrong_now)
        else:
            self._judge(latest, mean, answer, truth, is_wrong_now)

    def _judge(
        self, latest: Scores, mean: Scores, answer: Scores, truth: int, is_wrong_now: bool
    ) -> None:
        if self.many and (truth >= latest.size or latest.size < 2):
            return
        given, s = self.given * self.times, self.weight * self.times
        margin = answer.margin(truth)
        is_wrong = margin <= (2 * truth - 1) * self.calibration.offset
        self.blend.count(is_wrong, is_wrong_now, s)
        if self.blend.averaged and self.blend.adaptive:
            slope = self.calibration.slope(answer)
            self.blend.judge(
                latest.margin(truth), mean.margin(truth), slope * margin, slope, given, s
            )
        if self.has_rare_class:
            self.calibration.apply(answer)
            self.calibration.update_rare(answer, truth, given, s)
        elif self.is_audited:
            self.calibration.apply(answer)
            self.calibration.update(answer, truth, self.given)
