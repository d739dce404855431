"""Simulated authors: honest ones, each with habits of their own, and ones who disguise a copy."""

import ast
import copy
import json
import random
from functools import cache

from grader.rehearsal.simulated import all_specimens

FILLERS = "so|because|I think|which means|and then|therefore|also|in my run|basically|but|since"
PADDING = (
    "unused = np.zeros(({n}, 2)).sum() + {n}",
    "print('step', {n})",
    "assert {n} > 0, 'just checking'",
    "debug = False\nif debug:\n    print({n})",
    "np.seterr(all='ignore')",
    "{name} = {name}",
)


def expression(text, **parts):
    return ast.parse(text.format(**{k: f"({ast.unparse(v)})" for k, v in parts.items()})).body[0]


class Habits(ast.NodeTransformer):
    """Respell code as one author would. Most take the usual way, and none is quite consistent."""

    def __init__(self, rng):
        self.rng, self.habits, self.before = rng, {}, []
        self.splits = rng.choice((0, 0.05, 0.15, 0.3))

    def spell(self, *ways, **parts):
        (way,) = self.rng.choices(ways, [1 / rank for rank in range(1, len(ways) + 1)])
        return expression(
            self.habits.setdefault(ways, way) if self.rng.random() < 0.8 else way, **parts
        )

    def visit(self, node):
        if isinstance(
            node, ast.Lambda | ast.ListComp | ast.GeneratorExp | ast.While | ast.arguments
        ):
            return node
        if isinstance(node, ast.stmt):
            outer, self.before = self.before, []
            node = self.statement(self.generic_visit(node))
            mine, self.before = self.before, outer
            return [*mine, node]
        node = self.generic_visit(node)
        node = getattr(self.respelled(node), "value", node)
        if isinstance(node, ast.BinOp | ast.Call) and self.rng.random() < self.splits:
            name = f"part{self.rng.randrange(10**6)}"
            self.before.append(expression(name + " = {a}", a=node))
            return ast.Name(name, ast.Load())
        return node

    def statement(self, node):
        match node:
            case ast.AugAssign(a, op, b) | ast.Assign([a], ast.BinOp(_, op, b)) if isinstance(
                node, ast.AugAssign
            ) or ast.unparse(a) == ast.unparse(node.value.left):
                if sign := {ast.Add: "+", ast.Sub: "-", ast.Div: "/"}.get(type(op)):
                    return self.spell(
                        f"{{a}} {sign}= {{b}}", f"{{a}} = {{a}} {sign} {{b}}", a=a, b=b
                    )
        return node

    def respelled(self, node):
        match node:
            case ast.BinOp(a, ast.MatMult(), b) | ast.Call(ast.Attribute(a, "dot"), [b]):
                ways = "{a}.dot({b})", "np.dot({a}, {b})", "{a} @ {b}", "np.matmul({a}, {b})"
                return self.spell(*ways, a=a, b=b)
            case ast.BinOp(a, ast.Pow(), ast.Constant(2)):
                return self.spell(
                    "{a} ** 2", "np.square({a})", "{a} * {a}", "np.power({a}, 2)", a=a
                )
            case ast.BinOp(a, ast.Mult(), b):
                return self.spell("{a} * {b}", "{b} * {a}", a=a, b=b)
            case ast.Call(ast.Name("len"), [a]):
                return self.spell("{a}.shape[0]", "len({a})", a=a)
            case ast.Attribute(a, "T"):
                return self.spell("{a}.T", "{a}.transpose()", "np.transpose({a})", a=a)
            case ast.Call(ast.Attribute(a, "sum" | "max" | "mean" | "argmax" as name), args, named):
                a, *rest = args if ast.unparse(a) == "np" else [a, *args]
                more = (
                    ", ".join(map(ast.unparse, rest + named)).replace("{", "{{").replace("}", "}}")
                )
                return self.spell(f"np.{name}({{a}}, {more})", f"{{a}}.{name}({more})", a=a)
        return None


def functions(tree):
    scopes = [tree, *(node for node in tree.body if isinstance(node, ast.ClassDef))]
    return {
        (getattr(scope, "name", ""), node.name): node
        for scope in scopes
        for node in scope.body
        if isinstance(node, ast.FunctionDef)
    }


@cache
def approaches(module, stub, solution):
    """Return each function's known right bodies, and the statements that the handout gives."""
    right = [one.source for one in all_specimens() if one.module == module and not one.mistakes]
    trees = [functions(ast.parse(source)) for source in (solution, *right)]
    given = {ast.unparse(node) for node in ast.walk(ast.parse(stub)) if isinstance(node, ast.stmt)}
    bodies = {
        key: list(dict.fromkeys(ast.unparse(tree[key]) for tree in trees if key in tree))
        for key in trees[0]
    }
    return bodies, given


def honest(rubric, rng):
    """Return one author's modules by path, and written answers by name."""
    habits, catalogue, work = Habits(rng), rubric.catalogue, {}
    for module, path in catalogue.task_modules.items():
        if path in rubric.modules:
            bodies, given = approaches(module, catalogue.stubs[path], catalogue.solutions[path])
            tree = ast.parse(catalogue.stubs[path])
            for key, function in functions(tree).items():
                body = ast.parse(rng.choice(bodies[key])).body[0].body
                function.body = [new for old in body for new in restyled(old, habits, given)]
            work[path] = ast.unparse(tree)
    for notebook in rubric.edition.source.values():
        for cell in notebook.cells:
            if cell.cell_type == "markdown" and cell.metadata.get("nbgrader", {}).get("solution"):
                work[cell.id] = paraphrase(cell.source.partition("Marking:")[0].split()[12:], rng)
    return work


def restyled(statement, habits, given):
    if ast.unparse(statement) in given or isinstance(statement, ast.While):
        return [statement]
    return habits.visit(statement)


def paraphrase(words, rng):
    """String together phrases of the model answer, as people who heard one lecture do."""
    starts = sorted(rng.sample(range(len(words)), min(len(words), rng.randint(6, 18))))
    phrases = [" ".join(words[at : at + rng.randint(2, 6)]) for at in starts]
    return " ".join(f"{phrase} {rng.choice(FILLERS.split('|'))}" for phrase in phrases) + "."


def names(node, context=ast.expr_context):
    found = (one for one in ast.walk(node) if isinstance(one, ast.Name))
    return {one.id for one in found if isinstance(one.ctx, context)}


def disguised(part, text, rng):
    """Rename, reorder, pad, comment and lay out a module afresh; or touch up an answer."""
    if not part.endswith(".py"):
        words = [word if rng.random() > 0.04 else "really" for word in text.split()]
        return "Here is my own view.\n" + " ".join(words).upper().replace(",", ";")
    tree = ast.parse(text)
    for function in functions(tree).values():
        own = names(function, ast.Store) - {one.arg for one in function.args.args}
        renamed = {name: f"v{rng.randrange(10**6)}" for name in sorted(own)}
        for node in list(ast.walk(function)):
            if isinstance(node, ast.Name):
                node.id = renamed.get(node.id, node.id)
        for node in list(ast.walk(function)):
            if isinstance(node, ast.FunctionDef | ast.For | ast.If):
                shuffle_and_pad(node.body, rng)
    lines = ast.unparse(tree).replace("    ", "\t").replace(" = ", "=").split("\n")
    return "".join(line + rng.choice(("\n", "\n\n", "  # as in the lecture\n")) for line in lines)


def shuffle_and_pad(body, rng):
    for at in range(len(body) - 1):
        first, second = body[at : at + 2]
        if isinstance(first, ast.Assign) and isinstance(second, ast.Assign):
            written = names(first.targets[0]) | names(second.targets[0])
            if not written & names(first) & names(second):
                body[at : at + 2] = second, first
    for at in reversed(range(1, len(body))):
        if rng.random() < 0.25:
            name = min(names(body[at - 1], ast.Store), default="spare")
            line = rng.choice(PADDING).format(n=rng.randint(1, 99), name=name)
            body[at:at] = ast.parse(line).body


def with_copies(rubric, size, seed):
    """Return a class by id, and its ten copies: six whole, two of the code, two of the losses."""
    rng = random.Random(seed)
    works = {f"s{number:04}": honest(rubric, rng) for number in range(size)}
    chosen = rng.sample(sorted(works), 20)
    copies = list(zip(chosen[:10], chosen[10:], strict=True))
    for number, (author, copier) in enumerate(copies):
        code = [part for part in works[author] if part.endswith(".py")]
        losses = [part for part in code if part.endswith(("softmax.py", "svm.py"))]
        taken = works[author] if number < 6 else code if number < 8 else losses
        works[copier] |= {part: disguised(part, works[author][part], rng) for part in taken}
    return works, {frozenset(pair) for pair in copies}


def as_files(rubric, work):
    files = {path: text.encode() for path, text in work.items() if path.endswith(".py")}
    for name, notebook in rubric.edition.released.items():
        cells = [copy.copy(cell) for cell in notebook.cells]
        for cell in cells:
            if cell["id"] in work:
                cell["source"] = f"{cell['source'].splitlines()[0]}\n\n{work[cell['id']]}"
        files[f"{name}.ipynb"] = json.dumps({**notebook, "cells": cells}).encode()
    return files
