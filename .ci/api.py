#!/usr/bin/env python3
"""Checks that the public API still has everything that was released.

Each line of .ci/api/CRATE.txt is one fact that a program may rely on, written with public paths
only. A compatible change adds lines; any other loses one.
"""

import argparse
import json
import os
import re
import subprocess
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
# Each after those that it depends on.
CRATES = ["navgrid", "navgrid_parry", "bevy_navgrid"]
# The others are unstable, so no program can name them.
AUTO_TRAITS = {"Send", "Sync", "Unpin", "UnwindSafe", "RefUnwindSafe"}

Json = dict[str, Any]


def variant(value: Json | str) -> tuple[str, Any]:
    """The name and the content of one of rustdoc's enums."""
    return (value, None) if isinstance(value, str) else next(iter(value.items()))


def listed(opener: str, parts: Iterable[str], closer: str = "") -> str:
    text = ", ".join(parts)
    return opener + text + closer if text else ""


class Crate:
    """Turns one crate's rustdoc JSON into lines."""

    def __init__(self, doc: Json, public: dict[str, str]) -> None:
        self.doc = doc
        # From where an item is defined to its shortest public path. All crates share this.
        self.public = public
        # The type whose impl is being written, which is always spelt `Self`.
        self.this = ""

    def item(self, id: int) -> Json:
        item: Json = self.doc["index"][str(id)]
        return item

    def key(self, id: int) -> str:
        summary = self.doc["paths"][str(id)]
        return f"{summary['kind']} {'::'.join(summary['path'])}"

    def name(self, id: int) -> str:
        if str(id) not in self.doc["paths"]:
            # A type that no program can name, such as one that a derive macro wrote.
            return "_"
        if self.key(id) in self.public:
            return self.public[self.key(id)]
        # Other crates move things between private modules too.
        crate, *rest = self.doc["paths"][str(id)]["path"]
        if crate in ("core", "alloc", "std"):
            return "::".join(["std", *rest[:-1][:1], *rest[-1:]])
        return "::".join([crate, *rest[-1:]])

    def exports(self) -> Iterator[tuple[str, int]]:
        """Every public path, the shortest first."""
        modules = deque([(self.item(self.doc["root"])["name"], self.doc["root"])])
        while modules:
            prefix, module = modules.popleft()
            for name, id in sorted(self.members(module)):
                yield f"{prefix}::{name}", id
                if self.is_local(id) and "module" in self.item(id)["inner"]:
                    modules.append((f"{prefix}::{name}", id))

    def is_local(self, id: int) -> bool:
        return str(id) in self.doc["index"] and self.item(id)["crate_id"] == 0

    def members(self, module: int) -> Iterator[tuple[str, int]]:
        for id in self.item(module)["inner"]["module"]["items"]:
            kind, inner = variant(self.item(id)["inner"])
            if kind != "use":
                yield self.item(id)["name"], id
            elif inner["is_glob"]:
                yield from self.members(inner["id"])
            else:
                yield inner["name"], inner["id"]

    def path(self, path: Json) -> str:
        return self.name(path["id"]) + self.arguments(path["args"])

    def arguments(self, arguments: Json | None) -> str:
        if arguments is None:
            return ""
        kind, inner = variant(arguments)
        if kind == "parenthesized":
            return self.call(map(self.type, inner["inputs"]), inner["output"])
        parts = [self.term(argument) for argument in inner["args"]]
        for constraint in inner["constraints"]:
            how, to = variant(constraint["binding"])
            rule = f" = {self.term(to)}" if how == "equality" else f": {self.bounds(to)}"
            parts.append(constraint["name"] + rule)
        return listed("<", (part for part in parts if part != "'_"), ">")

    def term(self, term: Json) -> str:
        kind, inner = variant(term)
        if kind == "type":
            return self.type(inner)
        return str(inner if kind == "lifetime" else inner["expr"])

    def call(self, inputs: Iterable[str], output: Json | None) -> str:
        return f"({', '.join(inputs)})" + (f" -> {self.type(output)}" if output else "")

    def bounds(self, bounds: list[Json]) -> str:
        parts = []
        for kind, inner in map(variant, bounds):
            if kind == "trait_bound":
                parts.append("?" * (inner["modifier"] == "maybe") + self.path(inner["trait"]))
            elif kind == "use":
                parts.append(f"use<{', '.join(variant(each)[1] for each in inner)}>")
            else:
                parts.append(inner)
        return " + ".join(sorted(parts))

    def type(self, type: Json) -> str:
        kind, inner = variant(type)
        match kind:
            case "resolved_path":
                text = self.path(inner)
                return "Self" if text == self.this else text
            case "generic" | "primitive":
                return str(inner)
            case "tuple":
                return f"({', '.join(map(self.type, inner))}{',' * (len(inner) == 1)})"
            case "slice":
                return f"[{self.type(inner)}]"
            case "array":
                return f"[{self.type(inner['type'])}; {inner['len']}]"
            case "borrowed_ref":
                lifetime = f"{inner['lifetime']} " if inner["lifetime"] else ""
                return f"&{lifetime}{'mut ' * inner['is_mutable']}{self.type(inner['type'])}"
            case "raw_pointer":
                return f"*{'mut' if inner['is_mutable'] else 'const'} {self.type(inner['type'])}"
            case "impl_trait":
                return f"impl {self.bounds(inner)}"
            case "dyn_trait":
                traits = sorted(self.path(each["trait"]) for each in inner["traits"])
                return "dyn " + " + ".join(filter(None, [*traits, inner["lifetime"]]))
            case "function_pointer":
                return "fn" + self.signature(inner["sig"])
            case "qualified_path":
                trait = f" as {self.path(inner['trait'])}" if inner["trait"] else ""
                name = inner["name"] + self.arguments(inner["args"])
                return f"<{self.type(inner['self_type'])}{trait}>::{name}"
        raise ValueError(f"cannot write a type of the kind `{kind}`")

    def signature(self, signature: Json) -> str:
        inputs = ("self: " * (name == "self") + self.type(of) for name, of in signature["inputs"])
        return self.call(inputs, signature["output"])

    def generics(self, generics: Json) -> tuple[str, str]:
        """The parameters, and all their bounds as one `where` clause."""
        names, rules = [], []
        for parameter in generics["params"]:
            name, (kind, inner) = parameter["name"], variant(parameter["kind"])
            if kind == "lifetime":
                names.append(name)
                rules += [f"{name}: {longer}" for longer in inner["outlives"]]
            elif kind == "const":
                names.append(f"const {name}: {self.type(inner['type'])}")
            elif not inner["is_synthetic"]:
                default = inner["default"]
                names.append(f"{name} = {self.type(default)}" if default else name)
                rules += [f"{name}: {self.bounds([bound])}" for bound in inner["bounds"]]
        for kind, inner in map(variant, generics["where_predicates"]):
            if kind == "lifetime_predicate":
                rules += [f"{inner['lifetime']}: {longer}" for longer in inner["outlives"]]
            else:
                subject = self.type(inner["type"])
                rules += [f"{subject}: {self.bounds([bound])}" for bound in inner["bounds"]]
        return listed("<", names, ">"), listed(" where ", sorted(rules))

    def fields(self, path: str, item: Json, shape: Json | str) -> Iterator[str]:
        """The fields of a struct or a variant, and whether a program may spell out all of them."""
        kind, inner = variant(shape)
        if kind == "tuple":
            ids, is_whole = [id for id in inner if id is not None], None not in inner
        elif inner is None:
            ids, is_whole = [], True
        else:
            ids, is_whole = inner["fields"], not inner["has_stripped_fields"]
        for id in ids:
            yield from self.describe(f"{path}.{self.item(id)['name']}", self.item(id))
        if is_whole and "non_exhaustive" not in item["attrs"]:
            names = ", ".join(sorted(self.item(id)["name"] for id in ids))
            form = f"({names})" if kind == "tuple" else f"{{{names}}}" if inner else "a unit"
            yield f"{path} is exactly {form}"

    def describe(self, path: str, item: Json) -> Iterator[str]:
        kind, inner = variant(item["inner"])
        has_generics = isinstance(inner, dict) and "generics" in inner
        parameters, where = self.generics(inner["generics"]) if has_generics else ("", "")
        match kind:
            case "module" | "macro":
                yield f"{path}: {kind}"
            case "struct_field":
                yield f"{path}: {self.type(inner)}"
            case "constant" | "assoc_const" | "static":
                yield f"{path}: {kind.removeprefix('assoc_')} {self.type(inner['type'])}"
            case "type_alias" | "assoc_type":
                bounds = listed(": ", [self.bounds(inner.get("bounds", []))])
                value = f" = {self.type(inner['type'])}" if inner["type"] else ""
                yield f"{path}: type{parameters}{bounds}{value}{where}"
            case "function":
                words = [word for word in ("async", "unsafe") if inner["header"][f"is_{word}"]]
                signature = self.signature(inner["sig"])
                yield f"{path}: {' '.join([*words, 'fn'])}{parameters}{signature}{where}"
                if inner["header"]["is_const"]:
                    yield f"{path} is const"
            case "struct":
                yield f"{path}: struct{parameters}{where}"
                yield from self.fields(path, item, inner["kind"])
            case "variant":
                yield f"{path}: {variant(inner['kind'])[0]} variant"
                yield from self.fields(path, item, inner["kind"])
            case "enum":
                yield f"{path}: enum{parameters}{where}"
                variants = [self.item(id) for id in inner["variants"]]
                for each in variants:
                    yield from self.describe(f"{path}::{each['name']}", each)
                if "non_exhaustive" not in item["attrs"] and not inner["has_stripped_variants"]:
                    yield f"{path} is exactly {' | '.join(each['name'] for each in variants)}"
            case "trait":
                bounds = listed(": ", [self.bounds(inner["bounds"])])
                yield f"{path}: trait{parameters}{bounds}{where}"
                required = []
                for each in map(self.item, inner["items"]):
                    yield from self.describe(f"{path}::{each['name']}", each)
                    what, content = variant(each["inner"])
                    default = {"function": "has_body", "assoc_const": "value"}.get(what, "type")
                    if not content[default]:
                        required.append(each["name"])
                yield f"{path} requires exactly {{{', '.join(sorted(required))}}}"
                if inner["is_dyn_compatible"]:
                    yield f"{path} is dyn compatible"
            case _:
                raise ValueError(f"cannot describe {path}, of the kind `{kind}`")

    def describe_impl(self, impl: Json) -> Iterator[str]:
        trait = impl["trait"]
        if impl["blanket_impl"] or impl["is_negative"]:
            return
        if impl["is_synthetic"] and self.name(trait["id"]).split("::")[-1] not in AUTO_TRAITS:
            return
        self.this = self.type(impl["for"])
        # An impl may name its lifetimes or leave them out, and the type is the same.
        subject = re.sub(r"<'(?!static)\w+(, '(?!static)\w+)*>$", "", self.this)
        # With no type parameter, a bound is a derive macro's, and may name private fields' types.
        is_generic = any("type" in each["kind"] for each in impl["generics"]["params"])
        where = self.generics(impl["generics"])[1] if is_generic else ""
        members = [self.item(id) for id in impl["items"]]
        if trait is None:
            for member in members:
                for line in self.describe(f"{subject}::{member['name']}", member):
                    yield line + where
        else:
            head = f"{subject}: impl {self.path(trait)}"
            yield head + where
            for member in members:
                if "assoc_type" in member["inner"]:
                    yield from self.describe(f"{head}::{member['name']}", member)
        self.this = ""

    def lines(self) -> Iterator[str]:
        exports = list(self.exports())
        for path, id in exports:
            if self.is_local(id):
                self.public.setdefault(self.key(id), path)
        for path, id in exports:
            if self.name(id) == path:
                yield from self.describe(path, self.item(id))
            else:
                yield f"{path} = {self.name(id)}"
        exported = {id for _, id in exports}
        for item in self.doc["index"].values():
            if item["crate_id"] == 0 and (impl := item["inner"].get("impl")):
                id = impl["for"].get("resolved_path", {}).get("id")
                if id in exported or not self.is_local(id):
                    yield from self.describe_impl(impl)


def list_api(workspace: Path) -> dict[str, set[str]]:
    metadata = json.loads(
        subprocess.check_output(
            ["cargo", "metadata", "--no-deps", "--format-version", "1"], cwd=workspace
        )
    )
    files = {name: Path(metadata["target_directory"], "doc", f"{name}.json") for name in CRATES}
    for file in files.values():
        file.unlink(missing_ok=True)
    # The packages and features of CI's other `cargo doc`, so that Bevy is not checked again.
    # The flag only keeps Cargo from taking that run's HTML for up to date.
    subprocess.run(
        ["cargo", "doc", "--quiet", "--locked", "--workspace", "--all-features", "--no-deps"],
        cwd=workspace,
        env={**os.environ, "RUSTDOC": str(HERE / "rustdoc-json"), "RUSTDOCFLAGS": "--cfg api"},
        check=True,
    )
    public: dict[str, str] = {}
    api = {}
    for name, file in files.items():
        api[name] = set(Crate(json.loads(file.read_bytes()), public).lines())
        features = next(each for each in metadata["packages"] if each["name"] == name)["features"]
        for feature, implied in features.items():
            api[name].add(f"{name}/{feature}: feature")
            api[name].update(f"{name}/{feature} turns on {it}" for it in implied if it in features)
    return api


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--renew", action="store_true", help="add today's API to the listing")
    parser.add_argument("--workspace", type=Path, default=HERE.parent, help="another checkout")
    options = parser.parse_args()
    api = list_api(options.workspace)
    files = {name: HERE / "api" / f"{name}.txt" for name in CRATES}
    released = {name: set(files[name].read_text(encoding="utf-8").splitlines()) for name in CRATES}
    lost = sorted(line for name in CRATES for line in released[name] - api[name])
    if lost:
        sys.exit("\n  ".join(["This was released, and is now gone or changed:", *lost]))
    for name, lines in api.items():
        kept = len(released[name])
        print(f"{name} keeps all {kept} released lines, and adds {len(lines) - kept}.")
        if options.renew:
            files[name].write_text("".join(f"{line}\n" for line in sorted(lines)), encoding="utf-8")


if __name__ == "__main__":
    main()
