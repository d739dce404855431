"""Specimens of optim.py, with the argument names of older starters."""

from . import Specimen
from .writing import Module, Task, fault, style

# What any rule can get wrong. Each first style has this text.
SHARED = [
    fault("result_not_stored", {"return x,": "return None,"}),
    fault("step_for_weights", {"x = x + move": "x = move"}),
    fault("changes_input", {"return x,": "dx *= 0\nreturn x,"}),
    fault("learning_rate_omitted", {'c["learning_rate"] * ': ""}),
    fault("setting_typed_in", {'c["learning_rate"]': "$usual"}),
    fault("matrices_only", {"x = x + move": "x = x + move[:, :]"}),
    fault("ascends", {"x + move": "x - move"}),
]
MOMENTUM = Task(
    "sgd_momentum",
    "def sgd_momentum(x, dx, c=None):",
    {"usual": "0.01"},
    [
        style("anew", """
            old = c.get("velocity", 0)
            move = old * c["momentum"] - c["learning_rate"] * dx
            c["velocity"] = move
            x = x + move
            return x, c"""),
        style("in place", """
            v = c.setdefault("velocity", np.zeros(x.shape))
            v *= c["momentum"]
            v -= dx * c["learning_rate"]
            x += v
            return x, c"""),
    ],
    [],
    [
        *SHARED,
        fault("velocity_read_before_set", {'c.get("velocity", 0)': 'c["velocity"]'}),
        fault("velocity_forgotten", {'"] = move': '"] = old'}),
        fault("old_velocity_used", {"x + move": "x + old"}),
        fault("momentum_omitted", {'v *= c["momentum"]': "pass"}),
        fault("velocity_sign", {"v *= ": "v *= -"}),
        fault("velocity_added_twice", {"v *= ": "v += v * "}),
        fault("rate_applied_twice", {"x += v": 'x += v * c["learning_rate"]'}),
        fault("gradient_damped", {"v -= dx": 'v -= (1 - c["momentum"]) * dx'}),
        fault("looks_ahead", {"x + move": 'x + move + c["momentum"] * (move - old)'}),
        fault("weights_for_gradient", {"v -= dx": "v -= x"}),
    ],
)  # fmt: skip
RMSPROP = Task(
    "rmsprop",
    "def rmsprop(x, dx, c=None):",
    {"usual": "0.01"},
    [
        style("epsilon inside the root", """
            d, old = c["decay_rate"], c.get("cache", 0)
            c["cache"] = new = d * old + (1 - d) * dx * dx
            move = -c["learning_rate"] * dx / np.sqrt(new + 1e-8)
            x = x + move
            return x, c"""),
        style("in place", """
            mean = c.setdefault("cache", np.zeros_like(x))
            mean += (1 - c["decay_rate"]) * (np.square(dx) - mean)
            x -= dx / (1e-7 + mean**0.5) * c["learning_rate"]
            return x, c"""),
    ],
    [],
    [
        *SHARED,
        fault("eps_outside_fraction", {"new + 1e-8)": "new) + 1e-8"}),
        fault("cache_not_stored", {"setdefault": "get"}),
        fault("old_cache_used", {"(new + 1e-8)": "(old + 1e-16)"}),
        fault("no_root", {"**0.5": ""}),
        fault("not_squared", {"np.square": "np.abs"}),
        fault("squares_summed", {"dx * dx": "np.vdot(dx, dx)"}),
        fault("weights_for_gradient", {"square(dx)": "square(x)"}),
        fault("shares_wrong", {"(1 - d) * ": ""}),
        fault("old_mean_omitted", {"d * old": "d"}),
        fault("multiplied_by_root", {"dx / (": "dx * ("}),
    ],
)  # fmt: skip
MEANS = """
    b1, b2 = c["beta1"], c["beta2"]
    c["m"] = m = b1 * c.get("m", 0) + (1 - b1) * dx
    c["v"] = v = b2 * c.get("v", 0) + (1 - b2) * dx * dx"""
ADAM = Task(
    "adam",
    "def adam(x, dx, c=None):",
    {"usual": "0.001"},
    [
        style("t defaults to 1", MEANS + """
    c["t"] = t = c.get("t", 1) + 1
    mt, vt = m / (1 - b1**t), v / (1 - b2**t)
    move = -c["learning_rate"] * mt / np.sqrt(vt + 1e-8)
    x = x + move
    return x, c"""),
        style("corrections folded into the rate", MEANS + """
    n = c.get("t", 0) + 1
    x -= c["learning_rate"] * np.sqrt(1 - b2**n) / (1 - b1**n) * m / (v**0.5 + 1e-8)
    return x, {**c, "t": n}"""),
        style("t starts at 1 and rises afterwards", MEANS + """
    k = c.setdefault("t", 1)
    x = x - m / (1 - pow(b1, k)) / (np.sqrt(v / (1 - pow(b2, k))) + 1e-8) * c["learning_rate"]
    c["t"] += 1
    return x, c"""),
    ],
    [],
    [
        *SHARED,
        fault("eps_outside_fraction", {"(v**0.5 + 1e-8)": "v**0.5 + 1e-8"}),
        fault("no_bias_correction", {"mt / np.sqrt(vt": "m / np.sqrt(v"}),
        fault("one_correction_missing", {" / (1 - b1**n)": ""}),
        fault("bias_correction_without_power", {"**n": ""}),
        fault("t_not_advanced", {'{**c, "t": n}': "c"}),
        fault("t_not_advanced", {'c["t"] += 1': "pass"}),
        fault("t_not_advanced", {'c["t"] += 1': "pass", '"t", 1': '"t", 0'}),
        fault("t_is_zero", {'setdefault("t", 1)': 'setdefault("t", 0)'}),
        fault("t_too_high", {"**n": "**(n + 1)"}),
        fault("bias_correction_wrong_base", {"pow(b": "pow(1 - b"}),
        fault("bias_correction_multiplies", {"m / (1 - b1**t), v /": "m * (1 - b1**t), v *"}),
        fault("betas_mixed_up", {"pow(b2": "pow(b1"}),
        fault("means_mixed_up", {"mt, vt = m": "mt, vt = v"}),
        fault("old_moment_omitted", {' * c.get("m", 0)': ""}),
        fault("moments_not_stored", {'c["m"] = ': "", 'c["v"] = ': ""}),
        fault("stores_corrected_moments", {"mt, vt =": 'c["m"], c["v"] = mt, vt ='}),
        fault("wrong_denominator", {"sqrt(vt": "sqrt(b2"}),
        fault("no_root", {"np.sqrt(vt": "(vt"}),
        fault("gradient_for_mean", {"* mt /": "* dx /"}),
        fault("shares_wrong", {"(1 - b1) * dx": "dx"}),
    ],
)  # fmt: skip
MODULE = Module("optim", "import numpy as np\n", [MOMENTUM, RMSPROP, ADAM])


def specimens() -> list[Specimen]:
    return list(MODULE.specimens())
