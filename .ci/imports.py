#!/usr/bin/env python3
"""Checks that imports run one way, and that only the backend names a physics engine.

Comments, a crate's root and code under `#[cfg(test)]` are exempt.
"""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# Each top-level module may import only those before it.
ORDER = {
    "navgrid": "setters error trig prefetch lattice settings plane floors scan graph search path build file query explain"
    " agent crowd",
    "bevy_navgrid": "job clock news graveyard placement warning schedule steps settings turns space grid backend"
    " build overlay requests agent platform lockstep asset debug inspector plugin",
}

ENGINE = re.compile(r'\w*(rapier|parry|avian3d)\w*|"rapier"', re.IGNORECASE)
TOKEN = re.compile(
    r"""//[^\n]* | /\*.*?\*/
    | [bc]?r(\#*)".*?"\1 | "(?:\\.|[^"\\])*" | '(?:\\.[^']*|[^'\\])'
    | \w+ | :: | \S""",
    re.VERBOSE | re.DOTALL,
)
TEST_ONLY = re.compile(r"cfg \( (test|all \( (\w+ (= \S+ )?, )*test( , .*)? \)) \)")
CLOSERS = {"(": ")", "[": "]", "{": "}"}

Route = tuple[str, ...]


@dataclass(frozen=True)
class Token:
    text: str
    line: int


@dataclass(frozen=True)
class Mention:
    """A path in the code. A `use` brings it in under a `name`."""

    route: Route
    line: int
    name: str | None


@dataclass(frozen=True)
class Module:
    file: Path
    tokens: list[Token]
    mentions: list[Mention]

    def imported(self, name: str) -> Route | None:
        return next((use.route for use in self.mentions if use.name == name), None)


def tokens_of(file: Path) -> list[Token]:
    source, line, seen = file.read_text(encoding="utf-8"), 1, 0
    tokens = []
    for match in TOKEN.finditer(source):
        line, seen = line + source.count("\n", seen, match.start()), match.start()
        if not match[0].startswith(("//", "/*")):
            tokens.append(Token(match[0], line))
    return tokens


def texts(tokens: list[Token], at: int, count: int) -> list[str]:
    return [token.text for token in tokens[at : at + count]]


def after(tokens: list[Token], at: int) -> int:
    """The index past the token at `at`, or past the whole group that it opens."""
    closer = CLOSERS.get(tokens[at].text)
    at += 1
    if closer is None:
        return at
    while tokens[at].text != closer:
        at = after(tokens, at)
    return at + 1


def after_item(tokens: list[Token], at: int) -> int:
    """The index past the item, field or statement that starts at `at`."""
    ends = {";", "{", ","}
    while at < len(tokens) and tokens[at].text not in CLOSERS.values():
        text, at = tokens[at].text, after(tokens, at)
        if text in ("fn", "impl", "struct", "enum", "trait", "type", "const", "static", "let"):
            ends.discard(",")
        if text in ends:
            break
    return at


def without_tests(tokens: list[Token]) -> list[Token]:
    kept, at = [], 0
    while at < len(tokens):
        is_inner = texts(tokens, at, 3) == ["#", "!", "["]
        if is_inner or texts(tokens, at, 2) == ["#", "["]:
            start = at + (3 if is_inner else 2)
            end = after(tokens, start - 1)
            if TEST_ONLY.fullmatch(" ".join(texts(tokens, start, end - 1 - start))):
                if at == 0 and is_inner:
                    return []
                at = after_item(tokens, end)
                continue
        kept.append(tokens[at])
        at += 1
    return kept


def read_use(tokens: list[Token], at: int, route: Route, found: list[Mention]) -> int:
    """Adds each leaf of a `use` tree to `found`, and returns the index past the tree."""
    while True:
        token = tokens[at]
        if token.text == "{":
            at += 1
            while tokens[at].text != "}":
                at = read_use(tokens, at, route, found)
                at += tokens[at].text == ","
            return at + 1
        if token.text not in ("::", "$") and not (route and token.text == "self"):
            route += (token.text,)
        at += 1
        if tokens[at].text == "as":
            found.append(Mention(route, token.line, tokens[at + 1].text))
            return at + 2
        if tokens[at].text in (",", ";", "}"):
            found.append(Mention(route, token.line, route[-1]))
            return at


def read_module(route: Route, file: Path, tokens: list[Token], into: dict[Route, Module]) -> None:
    """Adds a module to `into`, with all those that it declares."""
    module = into[route] = Module(file, [], [])
    folder = file.parent if file.name in ("lib.rs", "mod.rs") else file.with_suffix("")
    at = 0
    while at < len(tokens):
        start, text = at, tokens[at].text
        if text == "mod":
            name, at = tokens[at + 1].text, after(tokens, at + 2)
            if tokens[start + 2].text == "{":
                read_module(route + (name,), file, tokens[start + 3 : at - 1], into)
                continue
            child = folder / f"{name}.rs"
            child = child if child.exists() else folder / name / "mod.rs"
            read_module(route + (name,), child, without_tests(tokens_of(child)), into)
        elif text == "use" and tokens[at + 1].text != "<":
            at = read_use(tokens, at + 1, (), module.mentions)
        elif texts(tokens, at, 3) == ["pub", "(", "in"]:
            at = after(tokens, at + 1)
        else:
            at += 1
            while texts(tokens, at, 1) == ["::"] and tokens[at + 1].text.isidentifier():
                at += 2
            if at > start + 1:
                path = tuple(texts(tokens, start, at - start)[::2])
                module.mentions.append(Mention(path, tokens[start].line, None))
        module.tokens.extend(tokens[start:at])


def from_root(modules: dict[Route, Module], here: Route, path: Route) -> Route | None:
    """A path as the crate's root would write it, unless it starts at no module of the crate."""
    if path[0] == "crate":
        return path[1:]
    if path[0] == "self":
        path = path[1:]
    elif path[0] != "super" and here + path[:1] not in modules:
        alias = modules[here].imported(path[0])
        if alias is None or alias[0] == path[0]:
            return None
        start = from_root(modules, here, alias)
        return start + path[1:] if start is not None and start in modules else None
    while path[:1] == ("super",):
        here, path = here[:-1], path[1:]
    return here + path


def fault(modules: dict[Route, Module], order: list[str], here: Route, path: Route) -> str | None:
    if not path or path[0] not in order:
        return "comes through the crate's root; name the module that defines it"
    if order.index(path[0]) > order.index(here[0]):
        return f"is out of order: `{here[0]}` comes before `{path[0]}`"
    depth = max(depth for depth in range(len(path) + 1) if path[:depth] in modules)
    if depth == len(path) or path[:depth] == here:
        return None
    if path[depth] == "*":
        return "hides where its names are defined; list them"
    owner = modules[path[:depth]]
    words = [token.text for token in owner.tokens]
    kinds = ("struct", "enum", "union", "trait", "type", "fn", "const", "static")
    is_defined = any(kind in kinds and name == path[depth] for kind, name in zip(words, words[1:]))
    is_macro = ("macro_rules", "!", path[depth]) in zip(words, words[1:], words[2:])
    if not is_defined and not is_macro:
        return f"is not defined in {owner.file.name} there; name the module that defines it"
    return None


def check(crate: str, order: list[str]) -> Iterator[str]:
    modules: dict[Route, Module] = {}
    root = ROOT / "crates" / crate / "src" / "lib.rs"
    read_module((), root, without_tests(tokens_of(root)), modules)
    for here, module in modules.items():
        file = module.file.relative_to(ROOT)
        if module.file == root or not module.tokens:
            continue
        if here[0] not in order:
            yield f"{file}: `{here[0]}` has no place in the order in .ci/imports.py"
            continue
        for mention in module.mentions:
            path = from_root(modules, here, mention.route)
            if path is not None and (problem := fault(modules, order, here, path)):
                yield f"{file}:{mention.line}: `{'::'.join(('crate', *path))}` {problem}"
        if here[0] != "backend":
            for token in module.tokens:
                if ENGINE.fullmatch(token.text):
                    yield f"{file}:{token.line}: only `backend` may name `{token.text}`"


def main() -> None:
    problems = [problem for crate in ORDER for problem in check(crate, ORDER[crate].split())]
    if problems:
        sys.exit("\n".join(problems))
    print("Imports run one way.")


if __name__ == "__main__":
    main()
