"""The eight peers whose errors `benchmarks.quality` compares ours with."""

import re

import vowpalwabbit
from river import forest, linear_model, multiclass, optim, preprocessing, tree

MOST_TREE_FIELDS = 500  # past this, or on text, the trees take hours and are not the best
WORDS_OF_A_TEXT = 5


def _is_text(samples, field):
    values = [x[field] for x, _ in samples[:200] if isinstance(x.get(field), str)]
    return sum(len(value.split()) for value in values) > WORDS_OF_A_TEXT * len(values)


class Linear:
    """Gives a model indicators for categories and words, and standardises its dense numbers."""

    def __init__(self, model, texts, scales):
        self.model, self.texts, self.scales = model, texts, scales
        self.scaler = preprocessing.StandardScaler()

    def _features(self, x, learning):
        features = {name: value for name, value in x.items() if not isinstance(value, str)}
        if self.scales:
            if learning:
                self.scaler.learn_one(features)
            features = self.scaler.transform_one(features)
        for name, value in x.items():
            if isinstance(value, str):
                words = re.findall(r"\w+", value.lower()) if name in self.texts else [value]
                features |= {f"{name}={word}": 1.0 for word in words}
        return features

    def predict_one(self, x):
        return self.model.predict_one(self._features(x, learning=False))

    def learn_one(self, x, y):
        self.model.learn_one(self._features(x, learning=True), y)


class Vowpal:
    """Vowpal Wabbit, behind river's two methods."""

    def __init__(self, loss, classes):
        self.classes, self.numbers = classes, {}
        self.many = len(classes) > 2
        reduction = f"--oaa {len(classes)}" if self.many else ""
        self.workspace = vowpalwabbit.Workspace(f"--loss_function {loss} -b 22 --quiet {reduction}")

    def _text(self, x):
        numbers = [self.numbers.setdefault(name, len(self.numbers)) for name in x]
        return "| " + " ".join(f"f{n}:{float(v)}" for n, v in zip(numbers, x.values(), strict=True))

    def predict_one(self, x):
        answer = self.workspace.predict(self._text(x))
        return self.classes[answer - 1] if self.many else answer > 0

    def learn_one(self, x, y):
        target = self.classes.index(y) + 1 if self.many else 2 * y - 1
        self.workspace.learn(f"{target} {self._text(x)}")


def peers(samples):
    classes = list(dict.fromkeys(y for _, y in samples))
    fields = {name for x, _ in samples for name in x}
    words = {name for x, _ in samples for name, value in x.items() if isinstance(value, str)}
    texts = {name for name in words if _is_text(samples, name)}
    is_dense = 2 * sum(len(x) for x, _ in samples) > len(fields) * len(samples)
    for name, model in {
        "river hinge": linear_model.LogisticRegression(loss=optim.losses.Hinge()),
        "river logistic": linear_model.LogisticRegression(),
        "river PA": linear_model.PAClassifier(),
        "river ALMA": linear_model.ALMAClassifier(),
    }.items():
        whole = multiclass.OneVsRestClassifier(model) if len(classes) > 2 else model
        yield name, Linear(whole, texts, scales=is_dense)
    for loss in ("hinge", "logistic"):
        yield f"VW {loss}", Linear(Vowpal(loss, classes), texts, scales=False)
    if is_dense and not texts and len(fields) <= MOST_TREE_FIELDS:
        options = {"nominal_attributes": sorted(words) or None, "seed": 0}
        yield "river tree", tree.HoeffdingAdaptiveTreeClassifier(**options)
        yield "river forest", forest.ARFClassifier(**options)


def errors(samples, delays):
    """{delay: {peer: error}}. A peer's learning does not depend on the delay, so one pass does."""
    found = {str(delay): {} for delay in delays}
    for name, model in peers(samples):
        wrong = {d: sum(model.predict_one(x) != y for x, y in samples[:d]) for d in delays}
        for learned, sample in enumerate(samples):
            for delay in delays:
                for x, y in samples[learned + delay : learned + delay + 1]:
                    wrong[delay] += model.predict_one(x) != y
            model.learn_one(*sample)
        for delay in delays:
            found[str(delay)][name] = wrong[delay] / len(samples)
    return found
