"""Turn a crash into a finding: the student's own line, the shapes in it, and the likely cause."""

import builtins
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from .model import Finding

MISSING_MODULE = "crash_missing_module"
RUNAWAY = "Look for a loop that never ends, an array that is far too large, or a call to exit."

# The first row whose pattern is found in "Type: text" names the cause.
CAUSES = (
    (r"^(Indentation|Tab)Error", "indentation", "The indentation is off.",
     "Lines in one block must start in the same column, with spaces and no tabs."),
    (r"^SyntaxError: Missing parentheses", "old_print", "That is how Python 2 wrote print.",
     "In Python 3 it is a function, and needs brackets. Until then, none of the file can run."),
    (r"^SyntaxError", "syntax", "Python cannot read the file, so none of it can run.",
     "Look at this line and the one before it for a missing bracket, colon or comma."),
    (r"^ModuleNotFoundError|(name '\w+' from|module) 'cs231n\.(?!classifiers|checks)\w+'", "missing_module", "It uses a module, or an addition to a supplied one, that is not here.",
     "numpy is all that you need. Hand in any helper file of your own with the rest."),
    (r"^MemoryError", "memory", "It asked for more memory than it may have.",
     "Look for an array with an axis too many, or a list that never stops growing."),
    (r"^ImportError", "import", "It uses a name that it could not import.", "Check the import line."),
    (r"^PermissionError", "not_allowed", "It tries something that grading does not allow.",
     "Graded code cannot start processes, use the network, or reach files outside its folder."),
    (r"^FileNotFoundError", "missing_file", "It uses a file or folder that is not here.",
     "The tasks need nothing but their arguments."),
    (r"^SystemExit", "exit", "It tells Python to quit.", "Take out the call to exit."),
    (r"^RecursionError", "recursion", "A function calls itself without end.", ""),
    (r"^AttributeError: \S+ does not define", "renamed",
     "Something that the file should define is not there.",
     "Keep the names that the handout gave to its functions and classes."),
    (r"module 'numpy' has no attribute '(float|int|bool)'", "old_numpy",
     "It uses a name that numpy has dropped.", "Use Python's own float, int or bool."),
    (r"was removed (in|from)", "old_numpy", "It uses a name that numpy has dropped.",
     "The error's own text says what replaces it."),
    (r"name 'xrange' is not defined", "xrange", "It uses xrange, which only Python 2 has.",
     "Python 3 calls it range."),
    (r"Generator' object has no attribute '(rand|random_)", "generator_method",
     "It asks a random Generator for a function that only the np.random module has.",
     "A Generator, such as self.rng, has integers, choice, permutation and standard_normal."),
    (r"^(Name|UnboundLocal)Error", "name", "It uses a name that has no value yet.",
     "Check the spelling, and that every path through the code sets the name first."),
    (r"matmul: |not aligned", "product", "The two sides of a matrix product do not fit.",
     "The last axis on the left must match the first on the right. Should one side be "
     "transposed, or the two swapped?"),
    (r"cannot reshape", "reshape", "It reshapes an array to a size that it does not have.",
     "Read every size from the arguments' shapes; the checks use sizes unlike CIFAR-10's."),
    (r"broadcast|shape mismatch|boolean index did not", "broadcast", "Two arrays with shapes that do not fit meet in one operation.",
     "numpy lines shapes up from the right. A sum or a maximum drops its axis unless you ask "
     "to keep it, so check both which axis you reduce and what shape is left."),
    (r"axis -?\d+ is out of bounds for array|too many indices|invalid index to scalar", "axis",
     "It uses an axis that the array does not have.",
     "One example's scores have a single axis, numbered 0; a batch's have two."),
    (r"out of bounds|out of range", "index", "An index runs past the end of an axis.",
     "Check that each index counts along the axis that you mean, and that no size is a "
     "number typed in."),
    (r"valid indices|indices must be|used as indices|interpreted as an integer", "index_type",
     "It uses something other than a whole number as an index or a size.",
     "A division with / never gives a whole number; one with // does."),
    (r"truth value of an array|(length|size)-1 arrays|0-dimensional arrays|with a sequence",
     "array_for_number", "It uses a whole array where one number is needed.",
     "Python's own max, float and math functions take single numbers; numpy's take arrays."),
    (r"bitwise_xor|for \^", "caret", "It uses ^, which in Python is not a power.", "A power is written **."),
    (r"Cannot cast", "integers", "It stores fractions in an array of whole numbers.", ""),
    (r"NoneType", "none", "It uses a value that is None.",
     "Is a variable still unset, or does a function lack its return?"),
    (r"is not callable", "not_callable", "It calls something that is not a function.",
     "Indexing takes square brackets; or a variable may have taken a function's name."),
    (r"^KeyError", "key", "It looks up a key that the dict does not have.",
     "Check the key's spelling, and that it is set before it is read."),
    (r"^AttributeError", "attribute", "It asks an object for something that it does not have.",
     "Check the spelling, and that the object is what you think it is."),
    (r"^TypeError.*argument", "arguments", "A function is called with the wrong arguments.",
     "Compare the call with the function's definition, and keep the handout's signatures."),
    (r"to unpack|cannot unpack", "unpack", "It unpacks the wrong number of values.", ""),
    (r"not iterable", "not_iterable", "It loops over a single number.", "Is a range missing?"),
    (r"encountered in log|math domain|expected a positive input", "log", "It takes the log of a number that is not above 0.",
     "Print what goes into the log. Has it been through exp? Has a later step already changed it?"),
    (r"'range' object does not support", "range_assignment", "It assigns into a range.",
     "In Python 3 a range is not a list."),
    (r"encountered in sqrt", "root", "It takes the square root of a negative number.", ""),
    (r"^OverflowError|overflow encountered", "overflow", "A number grows too large to hold.",
     "Is exp applied more than once, or to a running total?"),
    (r"^ZeroDivisionError|encountered in (scalar )?divide", "zero_division", "It divides by zero.", ""),
    (r"larger sample than population", "sample", "It draws more items than there are to draw from.",
     "Check the range that you draw from, and the order of the arguments."),
)  # fmt: skip


# Errors that another Python, another numpy or the student's own machine might not give.
ENVIRONMENTAL = (
    r"^(SyntaxError(?!: Missing par)|ImportError|ModuleNotFoundError|\w*(OS|Permission|Found)Error)"
    r"|^AttributeError.*(module '|numpy\.ndarray' object has no attribute '(ptp|itemset))"
    r"|was removed|0-dimensional arrays|avoid copy|start new thread"
)


def explain(crash: Any, sizes: Mapping[str, float]) -> Finding:
    """Word what `probes.describe` reported. `sizes` names the lengths of the arguments' axes."""
    match crash:
        case {"stopped": str(reason)}:
            return Finding("error", "stopped", f"Your code {reason}.", RUNAWAY)
        case {"type": str(kind), "text": str(text), "shapes": dict()} if hasattr(builtins, kind):
            said, opening = f"{kind}: {text}", f"Your code raised {kind}."
            finding = Finding("error", "crash", opening, named=False)
            for pattern, name, cause, hint in CAUSES:
                if re.search(pattern, said):
                    finding = Finding("error", f"crash_{name}", f"{opening} {cause}", hint)
                    break
            elsewhere = bool(crash.get("loading") or re.search(ENVIRONMENTAL, said))
            finding = replace(finding, detail=_detail(crash, sizes), environmental=elsewhere)
            return located(finding, crash.get("place"))
    return Finding("error", "tampering", "Your code interfered with the check itself.")


def located(finding: Finding, place: Any) -> Finding:
    """Add the line that a probe reported, if it did."""
    match place:
        case [str(file), int(line), str(source)]:
            return replace(finding, file=file[:200], line=line, source=source[:200])
    return finding


def _detail(crash: dict[str, Any], sizes: Mapping[str, float]) -> str:
    lines = [f"{crash['type']}: {crash['text']}".strip()]
    lines += [
        f"{name} has shape {tuple(shape)}"
        for name, shape in crash["shapes"].items()
        if isinstance(shape, list | tuple)
    ]
    if crash["shapes"] and (axes := [f"{k} = {v}" for k, v in sizes.items() if k.isupper()]):
        lines.append(f"In this check {', '.join(axes)}.")
    return "\n".join(lines)[:2000]
