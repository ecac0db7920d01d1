"""Every claim, with its controls."""

from setlearn_agents.claims import (
    apple_agnostic,
    apple_deterministic,
    apple_dimensions,
    apple_realizable,
    beyond,
    extensions,
    guards,
    sets_agnostic,
    sets_estimates,
    sets_margin,
    sets_proper,
    sets_realizable,
)
from setlearn_agents.claims import controls as wrong
from setlearn_agents.claims.claim import FAILS_AS_PRINTED, HOLDS, Claim, Control, Experiment
from setlearn_agents.claims.controls import played_by


def _claim(
    experiment: Experiment,
    control: Control,
    *more: Control,
    expected: str = HOLDS,
    of: str = "mean regret",
    against: str = "rounds, T",
) -> Claim:
    return Claim(experiment, expected, (against, of), (control, *more))


_GREEDY = played_by("version-space")
CLAIMS = {
    claim.name: claim
    for claim in (
        _claim(sets_realizable.sets_theorem_1, played_by("any-consistent")),
        _claim(sets_realizable.sets_theorem_2, played_by("any-consistent")),
        _claim(sets_realizable.sets_finite_vc, played_by("probe"), against="items, n"),
        _claim(sets_realizable.sets_theorem_3, wrong.NOT_SHATTERED),
        _claim(sets_proper.sets_theorem_4, wrong.FEW_BLOCKS, against="blocks and rounds, k = T"),
        _claim(sets_agnostic.sets_theorem_5, wrong.NO_REPAIR, expected=FAILS_AS_PRINTED),
        _claim(sets_margin.sets_margin, wrong.MARGIN_AS_G, wrong.ABOVE_THE_MARGIN),
        _claim(sets_realizable.sets_proposition_1, played_by("any-consistent")),
        _claim(sets_estimates.sets_lemma_1, wrong.NO_LABELS),
        _claim(sets_estimates.sets_lemma_2, wrong.DEFAULT_CONSTANT),
        _claim(sets_estimates.sets_lemma_3, wrong.misjudged(0.6), wrong.misjudged(1.7)),
        _claim(
            sets_proper.sets_lemma_4,
            wrong.BLOCKS_STAY,
            of="total variation",
            against="items in a block, n",
        ),
        _claim(sets_proper.sets_lemma_5, wrong.WIDER_LEAD),
        _claim(sets_agnostic.sets_remark_1, wrong.NO_SEARCH, expected=FAILS_AS_PRINTED),
        _claim(sets_realizable.sets_repeat, wrong.NO_REPEAT),
        _claim(sets_realizable.sets_erm, played_by("min-consistent")),
        _claim(sets_realizable.sets_erm_on_all_feedback, wrong.SMALL_STAR),
        _claim(sets_realizable.sets_appendix_c, wrong.TAGS_STAY, against="VC dimension, d"),
        _claim(sets_realizable.sets_exp3, played_by("min-consistent"), against="hypotheses, N"),
        _claim(apple_dimensions.apple_lemma_8, wrong.width_off_by(-1)),
        _claim(apple_realizable.apple_theorem_9, _GREEDY),
        _claim(apple_realizable.apple_corollary_10, _GREEDY, of="mean mistakes"),
        _claim(apple_realizable.apple_lemma_11, _GREEDY),
        _claim(apple_deterministic.apple_lemma_12, played_by("soa")),
        _claim(apple_realizable.apple_lemma_13, _GREEDY),
        _claim(apple_realizable.apple_lemma_14, wrong.NO_ADVERSARY),
        _claim(apple_agnostic.apple_theorem_15, played_by("random")),
        _claim(apple_agnostic.apple_theorem_16, _GREEDY),
        _claim(apple_agnostic.apple_lemma_17, wrong.NO_WEIGHTS),
        _claim(apple_deterministic.apple_theorem_18, played_by("patient")),
        _claim(apple_deterministic.apple_theorem_19, _GREEDY),
        _claim(
            apple_dimensions.apple_proposition_20, wrong.width_off_by(1), expected=FAILS_AS_PRINTED
        ),
        _claim(extensions.sets_hidden_breaks, wrong.NOT_HIDDEN),
        _claim(extensions.sets_hidden_spares, played_by("min-consistent")),
        _claim(extensions.graph_rates, wrong.ALL_SHOWN),
        _claim(beyond.sets_thinned_hedge, played_by("min-consistent")),
        _claim(beyond.sets_root_rate, played_by("april")),
        _claim(beyond.apple_balanced, played_by("exp4at")),
        _claim(guards.guard_shield, wrong.UNGUARDED, wrong.NO_SHIELD),
        _claim(guards.guard_coin_shield, wrong.UNGUARDED, wrong.NO_COINS),
        _claim(guards.guard_mistake_budget, wrong.UNGUARDED),
        _claim(guards.guard_any_stream, wrong.UNGUARDED, wrong.ASSUMES_REALIZABLE),
        _claim(guards.guard_realizable_sets, wrong.UNGUARDED),
        _claim(guards.guard_any_target, wrong.UNGUARDED),
    )
}
