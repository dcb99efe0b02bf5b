"""How far new rows' keywords have moved from the model's."""

from typing import Any

from noisegram.jobs.fit import fit_keywords
from noisegram.jobs.plan import Plan

TERMS_SHOWN = 10


def keyword_drift(plan: Plan, classes: int) -> dict[str, Any]:
    """For each known class: the share of the new keywords' weight on terms that the model lacks."""
    model, settings = plan.model, plan.model.recipe.keywords
    if classes < (2 if settings.ranking == "contrast" else 1) or not model.keywords:
        return {}
    if settings.ranking == "lda":  # The counts are what one topic gives, at a fraction of the cost.
        counted = settings.model_copy(update={"ranking": "frequency", "topics": 1})
        recipe = model.recipe.model_copy(update={"keywords": counted})
        model = model.model_copy(update={"recipe": recipe})
    fresh, drift = fit_keywords(plan.frame, plan.roles, model, lambda stage: None), {}
    for label, ranking in fresh.keywords.items():
        if ranking and label in model.keywords:
            known = {term for term, _ in model.keywords[label]}
            new = {term: weight for term, weight in ranking if term not in known}
            drift[label] = {
                "share": round(sum(new.values()) / sum(weight for _, weight in ranking), 4),
                "rows": fresh.class_rows[label],
                "new_terms": [*new][:TERMS_SHOWN],
            }
    return drift
