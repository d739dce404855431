"""Update rules: ways to turn a gradient into a step.

Every rule is called once a step for each array of parameters:

    next_w, config = rule(w, dw, config)

`dw` has the shape of `w`. The dictionary `config` holds the rule's settings, and whatever the rule
must remember until the next step. A rule may change `w` in place.
"""

import numpy as np


def sgd(w: np.ndarray, dw: np.ndarray, config: dict | None = None) -> tuple[np.ndarray, dict]:
    """Step straight downhill."""
    if config is None:
        config = {}
    config.setdefault("learning_rate", 1e-2)

    next_w = w - config["learning_rate"] * dw
    return next_w, config


def sgd_momentum(
    w: np.ndarray, dw: np.ndarray, config: dict | None = None
) -> tuple[np.ndarray, dict]:
    """Let the gradient change a velocity, and move by the velocity."""
    if config is None:
        config = {}
    config.setdefault("learning_rate", 1e-2)
    config.setdefault("momentum", 0.9)  # the share of the velocity that outlasts a step
    v = config.get("velocity", np.zeros_like(w))

    # TODO (momentum): Update the velocity `v`, and work out `next_w`.
    # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
    v = config["momentum"] * v - config["learning_rate"] * dw
    next_w = w + v
    # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****

    config["velocity"] = v
    return next_w, config


def rmsprop(w: np.ndarray, dw: np.ndarray, config: dict | None = None) -> tuple[np.ndarray, dict]:
    """Divide each weight's step by the recent size of its gradient."""
    if config is None:
        config = {}
    config.setdefault("learning_rate", 1e-2)
    config.setdefault("decay_rate", 0.99)
    config.setdefault("epsilon", 1e-8)
    config.setdefault("cache", np.zeros_like(w))  # the running mean of the squared gradient

    # TODO (RMSProp): Update `config["cache"]`, and work out `next_w`.
    # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
    rate, decay, epsilon = config["learning_rate"], config["decay_rate"], config["epsilon"]
    cache = decay * config["cache"] + (1 - decay) * dw**2
    next_w = w - rate * dw / (np.sqrt(cache) + epsilon)
    config["cache"] = cache
    # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****

    return next_w, config


def adam(w: np.ndarray, dw: np.ndarray, config: dict | None = None) -> tuple[np.ndarray, dict]:
    """Divide a running mean of the gradient by its recent size, correcting both for their start."""
    if config is None:
        config = {}
    config.setdefault("learning_rate", 1e-3)
    config.setdefault("beta1", 0.9)
    config.setdefault("beta2", 0.999)
    config.setdefault("epsilon", 1e-8)
    config.setdefault("m", np.zeros_like(w))  # the running mean of the gradient
    config.setdefault("v", np.zeros_like(w))  # the running mean of its square
    config.setdefault("t", 0)  # the number of steps taken so far

    # TODO (Adam): Update "t", "m" and "v" in `config`, and work out `next_w`.
    # *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****
    rate, epsilon = config["learning_rate"], config["epsilon"]
    beta1, beta2 = config["beta1"], config["beta2"]
    t = config["t"] + 1
    m = beta1 * config["m"] + (1 - beta1) * dw
    v = beta2 * config["v"] + (1 - beta2) * dw**2
    m_hat = m / (1 - beta1**t)
    v_hat = v / (1 - beta2**t)
    next_w = w - rate * m_hat / (np.sqrt(v_hat) + epsilon)
    config.update(t=t, m=m, v=v)
    # *****END OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****

    return next_w, config


# ---- not handed out ----
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from cs231n.checks import values
from cs231n.checks.compare import alike
from cs231n.checks.driving import Code
from cs231n.checks.exam import Exam
from cs231n.checks.model import Finding
from grader.tasks import Rng, Task, exercise, task


def steps(code: Code, w: Any, gradients: Any, config: dict, slip: str = "") -> Iterator[Any]:
    """Only the steps are compared, so a rule may keep its state in any form."""
    for dw in gradients:
        before = w.copy()
        w, config = code(w, dw, config)
        if w is None:
            yield "the steps", None, "result_not_stored"
            return
        yield "the steps", w - before, slip


def first_step(code: Code, w: Any, dw: Any, config: dict) -> bool:
    """Say whether the rule can start from this config."""
    with suppress(Exception):
        return bool(np.isfinite(code(w.copy(), dw.copy(), dict(config))[0]).all())
    return False


def update_rule(function: Any, driver: Any, **settings: tuple[float, float]) -> Task:
    """Declare a rule, whose settings are drawn from these ranges, and what any rule can get wrong."""
    settings["learning_rate"] = (0.2, 0.6)

    def case(rng: Rng, count: int, *shape: int) -> dict[str, Any]:
        # No gradient is small, so it makes no difference where epsilon is added.
        gradients = rng.uniform(0.5, 3, (count, *shape)) * np.resize([1, -1, 1], (count, *shape))
        config = {name: round(rng.uniform(*ends), 2) for name, ends in settings.items()}
        return {
            "w": rng.uniform(3, 5, shape).round(1),
            "gradients": gradients.round(1),
            "config": config,
        }

    def zero_gradient(rng: Rng) -> dict[str, Any]:
        drawn = case(rng, 2, 2, 2)
        return drawn | {"gradients": drawn["gradients"] * [0, 1]}

    def cases(rng: Rng) -> list[dict[str, Any]]:
        return [case(rng, 3, 2, 2), case(rng, 5, 3, 4), case(rng, 4, 5, 2)]

    rule = task(function, cases, may_change=["w"], kind="gradient", helpers=())(driver)
    # fmt: off
    rule.output("the steps", subject="The step that {function} takes", it="step", hint="Work out the first two steps by hand, and print your own beside them.")
    rule.mistake("result_not_stored", "{function} gives None for next_w.", "Does what you work out reach that name?", edit={"return next_w": "return None"})
    rule.mistake("step_for_weights", "{function} returns the step alone.", "next_w is the weights after the step.", 0.3, edit={"return next_w": "return next_w - w"})
    rule.mistake("changes_input", "{function} changes dw.", "That does no harm here, but the caller may want to use it again.", kind="advice")
    rule.mistake("learning_rate_omitted", "{function} does not use the learning rate.", credit=0.4, edit={'config["learning_rate"]': "1"}, omission=True)
    rule.mistake("setting_typed_in", "{function} uses a fixed number in place of one of its settings.", "Take every setting from config.", 0.6, edit=[{f'config["{name}"]': repr(function(np.ones(1), np.ones(1))[1][name])} for name in settings])
    rule.edge_case("matrices_only", "{function} fails on an array with one axis, such as the biases.", "Every step works entry by entry.", 0.7, case=lambda rng: case(rng, 2, 3))
    # fmt: on
    if function is not sgd_momentum:
        rule.edge_case("eps_outside_fraction", "{function} breaks for a weight whose gradient is 0.", "That makes 0 divided by 0. Is epsilon inside the brackets of the denominator?", 0.6, case=zero_gradient, kind="stability", edit={") + epsilon)": ")) + epsilon"})  # fmt: skip
    return rule


# fmt: off
UPHILL = "{function} steps uphill.", "The gradient points the way in which the loss rises."
STORE = "Whatever the next step needs must be put back in config."
SHARES = "The old mean and the new term have shares that add up to 1, and the old mean's is the setting."
# fmt: on


def momentum_steps(code: Code, w: Any, gradients: Any, config: dict) -> Iterator[Any]:
    started = config | {"velocity": np.zeros_like(w)}
    if not first_step(code, w, gradients[0], config) and first_step(code, w, gradients[0], started):
        return steps(code, w, gradients, started, "velocity_read_before_set")
    return steps(code, w, gradients, config)


momentum = update_rule(sgd_momentum, momentum_steps, momentum=(0.55, 0.8))
# fmt: off
KEPT, PUSH = 'config["momentum"] * v', 'config["learning_rate"] * dw'
momentum.mistake("velocity_read_before_set", 'sgd_momentum looks up config["velocity"], which is not there at the first step.', "The line above the TODO has fetched the velocity for you.", 0.6, kind="error", edit={"* v -": '* config["velocity"] -'})
momentum.mistake("ascends", *UPHILL, 0.4, edit={"w + v": "w - v"})
momentum.mistake("velocity_forgotten", "sgd_momentum starts from a velocity of 0 at every step, so it is plain SGD.", "Does the new velocity reach the name v, which is stored?", 0.3, edit={KEPT: "0"})
momentum.mistake("old_velocity_used", "sgd_momentum moves by the velocity from before this step's gradient.", "Update the velocity first.", 0.5, edit={"w + v": 'w + config.get("velocity", 0)'})
momentum.mistake("momentum_omitted", "sgd_momentum keeps all of the old velocity.", "Only a share of it should outlast a step.", 0.4, edit={KEPT: "v"}, omission=True)
momentum.mistake("velocity_sign", "In sgd_momentum, the old velocity counts with the wrong sign.", "Pushes that point the same way should add up.", 0.4, edit={KEPT: f"-{KEPT}"})
momentum.mistake("velocity_added_twice", "sgd_momentum adds the new velocity to the old one.", "It should replace it.", 0.4, edit={KEPT: f"v + {KEPT}"})
momentum.mistake("rate_applied_twice", "sgd_momentum multiplies by the learning rate twice.", "It is already in the velocity.", 0.5, edit={"w + v": 'w + config["learning_rate"] * v'})
momentum.mistake("gradient_damped", "sgd_momentum scales the gradient by the momentum, or by 1 less the momentum.", "In this rule the momentum applies to the old velocity alone.", 0.5, edit=[{PUSH: f"{share} * {PUSH}"} for share in ('(1 - config["momentum"])', 'config["momentum"]')])
momentum.mistake("looks_ahead", "sgd_momentum applies this step's gradient a second time, as Nesterov's variant does.", "Move by the new velocity alone.", 0.5, edit=[{"w + v": f"w + {KEPT} - {PUSH}"}, {"w + v": f"w + v - {PUSH}"}])
momentum.mistake("weights_for_gradient", "sgd_momentum uses w where the gradient or the velocity belongs.", edit=[{"* dw": "* w"}, {"* v -": "* w -"}])
# fmt: on

rms = update_rule(rmsprop, steps, decay_rate=(0.7, 0.9))
# fmt: off
rms.mistake("ascends", *UPHILL, 0.4, edit={"w - rate": "w + rate"})
rms.mistake("cache_not_stored", "rmsprop starts its running mean from 0 at every step.", STORE, 0.5, edit={'config["cache"] = cache': "pass"}, omission=True)
rms.mistake("old_cache_used", "rmsprop divides by the running mean from before this step's gradient.", "Update the mean first.", 0.5, edit={"np.sqrt(cache)": 'np.sqrt(config["cache"])'})
rms.mistake("no_root", "rmsprop divides by the running mean, not by its root.", credit=0.4, edit={"np.sqrt": ""})
rms.mistake("not_squared", "rmsprop's running mean is not of the gradient's square.", credit=0.3, edit={"dw**2": "abs(dw)"})
rms.mistake("squares_summed", "rmsprop keeps one number for all the weights.", "Each weight has a running mean of its own.", 0.3, edit=[{"dw**2": f"(dw**2).{how}()"} for how in ("sum", "mean")])
rms.mistake("weights_for_gradient", "rmsprop uses w where the gradient belongs.", edit=[{"dw**2": "w**2"}, {"rate * dw": "rate * w"}])
rms.mistake("shares_wrong", "rmsprop's running mean gives the wrong share to the old mean or to the new square.", SHARES, 0.4, edit=[{'decay * config["cache"] + (1 - decay) *': f'{old} * config["cache"] + {new} *'} for old, new in [("(1 - decay)", "decay"), ("decay", "1"), ("1", "(1 - decay)"), ("1", "1"), ("decay", "decay"), ("(1 + decay)", "(1 - decay)"), ("decay", "(1 + decay)")]])
rms.mistake("old_mean_omitted", "rmsprop adds decay_rate itself, not that share of the old mean.", credit=0.3, edit={'decay * config["cache"]': "decay"})
rms.mistake("multiplied_by_root", "rmsprop multiplies by the root, where it should divide.", credit=0.3, edit={"dw / (": "dw * ("})
# fmt: on


def adam_steps(code: Code, w: Any, gradients: Any, config: dict) -> Iterator[Any]:
    """Some starters count from 1. Code written for those may raise t before using it, or after."""
    for start, slip in (({"t": 0}, ""), ({}, ""), ({"t": 1}, "t_is_zero")):
        if first_step(code, w, gradients[0], start | config):
            return steps(code, w, gradients, start | config, slip)
    return steps(code, w, gradients, {"t": 0} | config)


adam_rule = update_rule(adam, adam_steps, beta1=(0.55, 0.7), beta2=(0.78, 0.88))
# fmt: off
M_HAT, V_HAT = "m / (1 - beta1**t)", "v / (1 - beta2**t)"
CORRECTION = "After t steps, what share of a steady gradient has a running mean reached?"
adam_rule.mistake("ascends", *UPHILL, 0.4, edit={"w - rate": "w + rate"})
adam_rule.mistake("no_bias_correction", "adam steps with m and v as they are, without the bias correction.", "Both start at 0, so at first they are too small. If you do correct them, is it the corrected ones that you use?", 0.5, edit={M_HAT: "m", V_HAT: "v"}, omission=True, common=True)
adam_rule.mistake("one_correction_missing", "adam corrects only one of m and v, or uses only one of the corrected means.", credit=0.6, edit=[{M_HAT: "m"}, {V_HAT: "v"}])
adam_rule.mistake("bias_correction_without_power", "adam's bias correction is the same at every step.", CORRECTION, 0.5, edit={"**t": ""}, common=True)
adam_rule.mistake("t_not_advanced", "adam does not count its steps: t is the same at every one.", STORE, 0.5)
adam_rule.mistake("t_is_zero", "At its first step adam's bias correction divides by 0, since t is still 0.", "Raise t before you use it.", 0.6, edit={'config["t"] + 1': 'config["t"]', "t=t": "t=t + 1"})
adam_rule.mistake("t_too_high", "adam's t runs ahead of the number of steps.", "It should be 1 at the first step, and rise once in each.", 0.6, edit=[{"**t": "**(t + 1)"}, {'["t"] + 1': '["t"] + 2'}])
adam_rule.mistake("bias_correction_wrong_base", "adam's bias correction raises the wrong thing to the power t.", CORRECTION, 0.5, edit=[{"(1 - beta1**t)": form.format("beta1"), "(1 - beta2**t)": form.format("beta2")} for form in ("(1 - (1 - {})**t)", "(1 - {})**t", "{}**t")])
adam_rule.mistake("bias_correction_multiplies", "adam's bias correction multiplies, where it should divide.", CORRECTION, 0.5, edit={"/ (1 - beta": "* (1 - beta"})
adam_rule.mistake("betas_mixed_up", "adam uses one beta where the other belongs.", "beta1 goes with m, and beta2 with v, in the means and in their corrections.", 0.6, edit=[{"beta2**t": "beta1**t"}, {"beta1**t": "beta2**t"}, {"(1 - beta2) *": "(1 - beta1) *"}, {"beta2 * c": "beta1 * c"}, {"beta2 * c": "beta1 * c", "(1 - beta2) *": "(1 - beta1) *"}, {'config["beta2"]': 'config["beta1"]'}])
adam_rule.mistake("means_mixed_up", "adam uses m where v belongs, or v where m does.", credit=0.3, edit=[{'beta1 * config["m"]': 'beta1 * config["v"]'}, {"m_hat = m": "m_hat = v"}])
adam_rule.mistake("old_moment_omitted", "adam adds a beta itself, not that share of the old mean.", credit=0.3, edit=[{' * config["m"]': ""}, {' * config["v"]': ""}, {' * config["m"]': "", ' * config["v"]': ""}])
adam_rule.mistake("moments_not_stored", "adam starts m or v from 0 at every step.", STORE, 0.5, edit=[{", m=m, v=v": ""}, {", m=m": ""}, {", v=v": ""}], common=True)
adam_rule.mistake("stores_corrected_moments", "adam stores the corrected means.", "The correction is for this step only. The next one starts from the plain m and v.", 0.5, edit={"m=m, v=v": "m=m_hat, v=v_hat"}, common=True)
adam_rule.mistake("wrong_denominator", "adam divides by the root of a beta, not by that of the mean square.", credit=0.3, edit=[{"np.sqrt(v_hat)": f"np.sqrt({one})"} for one in ("beta2", "beta1", "beta2 / (1 - beta2**t)")])
adam_rule.mistake("no_root", "adam divides by the mean square, not by its root.", credit=0.4, edit={"np.sqrt": ""})
adam_rule.mistake("gradient_for_mean", "adam steps along this step's gradient, not along its running mean.", credit=0.4, edit={"rate * m_hat": "rate * dw"})
adam_rule.mistake("shares_wrong", "One of adam's running means gives the wrong share to the old mean or to the new term.", SHARES, 0.4, edit=[{"(1 - beta1) * dw": "dw"}, {"(1 - beta2) * dw": "dw"}, {"= beta1 *": "= (1 + beta1) *", "= beta2 *": "= (1 + beta2) *"}])
# fmt: on


@adam_rule.rule("the steps")
def with_the_count(exam: Exam) -> Iterator[Finding]:
    """A count that stands still gives the same steps as a correction that ignores it."""
    found = {one.mistake: one for one in values.explain(exam, "the steps")}
    if "bias_correction_without_power" in found:
        args = exam.cases[0].args
        later = exam.observe(args | {"config": args["config"] | {"t": 5}}).values
        if not alike(later.get("the steps"), exam.observed[0].values.get("the steps")):
            found.pop("t_is_zero", None)
            found["bias_correction_without_power"] = exam.say("t_not_advanced")
    yield from found.values()


# fmt: off
exercise("sgd_momentum", "sgd_momentum", momentum.part(1, "the steps"), see="section 5 of deep_nets.ipynb")
exercise("rmsprop", "rmsprop", rms.part(1, "the steps"), see="section 6 of deep_nets.ipynb")
exercise("adam", "adam", adam_rule.part(1, "the steps"), see="section 6 of deep_nets.ipynb")
# fmt: on
