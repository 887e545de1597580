"""Fit the judge, and print its cross-validated figures.

    python -m evaluation.support.train DATA/claims [--model NAME] [--save]

sets.py describes the files. A claim is flagged if any of its sentences is doubted or misquoted.
  false alarms:  supported claims that are flagged
  caught:        unsupported claims that are flagged
  balanced:      the mean of `caught` and 1 - `false alarms`; a coin gives 0.5
  ranked:        how often an unsupported claim has a lower `support` than a supported one (AUC)
  corrected:     supported claims that are told "It says X where the source has Y"

The weights and the threshold that judge a claim are fitted without its group, or without its whole set.
--save writes the weights and each claim's cross-validated score. The weights for an entailment model build on
those for words, so it needs --model. The model's answers are kept in your cache folder.
"""

import argparse
import hashlib
import json
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from evaluation import scores
from evaluation.support import sets
from evaluation.support.cases import cases_of, is_misquoted, model_answers
from evaluation.support.measures import Judged, print_calibration, print_figures
from evaluation.support.sets import Labelled
from webspace.audit.support import Judge, Support
from webspace.audit.support.features import Features, of_meaning
from webspace.audit.support.fitted import WEIGHTS_FILE, Fitted

FOLDS = 5
#: The threshold is set to flag this share of supported claims, as the mean over the sets.
FALSE_ALARMS = 0.138
#: The inverse strength of the penalty on weights, for features of unit variance.
PENALTY = 0.03
#: `support` is calibrated for claims of which this share is supported. The sets have from 22% to 94%.
SUPPORTED_SHARE = 0.55


class Weighed(NamedTuple):
    claim: Labelled
    #: One for each of its sentences.
    supports: list[Support]
    is_misquoted: bool


class Judges(NamedTuple):
    words: Fitted
    meaning: Fitted | None = None

    def applied(self, support: Support) -> Support:
        if support.other_language or not support.evidence:
            return support
        model, features = self.words, support.features
        if self.meaning and support.answer:
            model, features = self.meaning, meaning_features(self.words, support)
        return replace(support, chance=model.chance(features), threshold=model.threshold)

    def judge(self, weighed: Weighed) -> Judged:
        supports = list(map(self.applied, weighed.supports))
        is_corrected = any(figure.instead for support in supports for figure in support.missing)
        if weighed.is_misquoted or not supports:
            return Judged(weighed.claim, 0.0, True, is_corrected)
        is_flagged = not all(support.is_found for support in supports)
        return Judged(weighed.claim, min(support.score for support in supports), is_flagged, is_corrected)


def meaning_features(words: Fitted, support: Support) -> Features:
    return of_meaning(words.log_odds(support.features), support.answer, support.sentences)


def weigh(folder: Path, each: int) -> list[Weighed]:
    claims = [claim for name in sets.names_in(folder) for claim in sets.load(folder, name, each)]
    claims.sort(key=lambda claim: (claim.set, claim.document))
    return [Weighed(claim, Judge().weigh_all(cases_of(claim)), is_misquoted(claim)) for claim in claims]


def with_answers(claims: Sequence[Weighed], model: str) -> list[Weighed]:
    answers = model_answers(model, [s.pair for each in claims for s in each.supports if s.pair])
    return [
        each._replace(supports=[replace(s, answer=answers.get(s.pair)) for s in each.supports])
        for each in claims
    ]


def weights_of(claims: Sequence[Labelled]) -> np.ndarray:
    """Each set counts the same and has the same share of supported claims, so its style tells nothing."""
    counts = Counter((claim.set, claim.is_supported) for claim in claims)
    shares = {True: SUPPORTED_SHARE, False: 1 - SUPPORTED_SHARE}
    weights = np.array([shares[c.is_supported] / counts[c.set, c.is_supported] for c in claims])
    return weights / weights.mean()


def regression(examples: Sequence[tuple[Labelled, Features]]) -> Fitted:
    claims, names = [claim for claim, _ in examples], list(examples[0][1])
    table = np.array([[features[name] for name in names] for _, features in examples], dtype=float)
    spread = np.where(table.std(axis=0) > 0, table.std(axis=0), 1)
    model = LogisticRegression(C=PENALTY, max_iter=1000)
    model.fit(table / spread, [claim.is_supported for claim in claims], sample_weight=weights_of(claims))
    weights = dict(zip(names, (model.coef_[0] / spread).round(4).tolist(), strict=True))
    return Fitted(bias=round(float(model.intercept_[0]), 4), weights=weights, threshold=0.0)


def threshold_for(judges: Judges, claims: Sequence[Weighed]) -> float:
    """The highest that keeps to FALSE_ALARMS, with those that the exact checks raise."""
    judged = [judges.judge(each) for each in claims if each.claim.is_supported]
    supports = [0.0 if each.is_flagged else each.support for each in judged]
    weights = weights_of([each.claim for each in judged])
    return float(np.quantile(supports, FALSE_ALARMS, weights=weights, method="inverted_cdf"))


def fit(claims: Sequence[Weighed], answered: Sequence[Weighed]) -> Judges:
    """`answered` are the claims that an entailment model has read."""
    words = regression([(claim, support.features) for claim, support in single_sentences(claims)])
    words = replace(words, threshold=threshold_for(Judges(words), claims))
    if not answered:
        return Judges(words)
    read = ((claim, support) for claim, support in single_sentences(answered) if support.answer)
    meaning = regression([(claim, meaning_features(words, support)) for claim, support in read])
    return Judges(words, replace(meaning, threshold=threshold_for(Judges(words, meaning), answered)))


def single_sentences(claims: Sequence[Weighed]) -> list[tuple[Labelled, Support]]:
    """A label does not say which of several sentences is unsupported."""
    singles = (each for each in claims if len(each.supports) == 1)
    return [(each.claim, each.supports[0]) for each in singles if each.supports[0].features]


def cross_validated(
    claims: Sequence[Weighed], answered: Sequence[Weighed], fold_of: Callable[[Labelled], object]
) -> list[Judged]:
    """The judgements of `answered` or, if there are none, of `claims` by their words."""
    scored = answered or claims
    judges = {
        fold: fit(*([each for each in part if fold_of(each.claim) != fold] for part in (claims, answered)))
        for fold in {fold_of(each.claim) for each in scored}
    }
    return [judges[fold_of(each.claim)].judge(each) for each in scored]


def fold_of_group(claim: Labelled) -> int:
    return int(hashlib.sha256(claim.group.encode()).hexdigest(), 16) % FOLDS


def report(name: str, claims: Sequence[Weighed], answered: Sequence[Weighed], *, save: bool) -> None:
    judged = cross_validated(claims, answered, fold_of_group)
    print_figures(f"{name}, cross-validated by group", judged)
    print_calibration(judged, weights_of([each.claim for each in judged]))
    print_figures(f"{name}, leaving out each set", cross_validated(claims, answered, lambda claim: claim.set))
    scores.compare(f"support-{name}", map(score_of, judged), save=save)


def score_of(judged: Judged) -> scores.Score:
    """1 if the claim was judged as people judged it."""
    claim = judged.claim
    return scores.Score(
        f"{claim.set}/{claim.number}", claim.group, int(judged.is_flagged != claim.is_supported)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--each", type=int, default=600, help="at most so many claims of each set and label")
    parser.add_argument("--model", help="an entailment model, as audit.model names it")
    parser.add_argument("--model-each", type=int, default=150, help="how many of those it reads")
    parser.add_argument("--save", action="store_true")
    options = parser.parse_args()
    if options.save and not options.model:
        parser.error("--save needs --model")

    claims, answered = weigh(options.folder, options.each), []
    report("words", claims, [], save=options.save)
    if options.model:
        names = sets.names_in(options.folder)
        sample = {claim for name in names for claim in sets.load(options.folder, name, options.model_each)}
        answered = with_answers([each for each in claims if each.claim in sample], options.model)
        report("meaning", claims, answered, save=options.save)
    if options.save:
        fitted = {name: asdict(model) for name, model in fit(claims, answered)._asdict().items()}
        WEIGHTS_FILE.write_text(json.dumps(fitted, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
