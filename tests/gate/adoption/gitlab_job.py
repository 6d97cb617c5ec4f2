"""gitlab_job.py FILE INPUTS_JSON [JOB]

Prints the shell script that a runner would run for a job of an included file. With no job, prints all jobs as JSON.
"""

import json
import re
import shlex
import sys
from pathlib import Path
from typing import Any

import yaml  # type: ignore[import-untyped]

# Stands for the including project's own, which a job's before_script replaces.
DEFAULT_BEFORE_SCRIPT = "export TOOLKIT_IS_SET_UP=yes"
INPUT = re.compile(r"\$\[\[ inputs\.(\w+) \]\]")

Mapping = dict[str, Any]


def interpolated(node: object, inputs: Mapping) -> object:
    def text_of(match: re.Match[str]) -> str:
        value = inputs[match[1]]
        return value if isinstance(value, str) else json.dumps(value)

    if isinstance(node, dict):
        return {interpolated(key, inputs): interpolated(value, inputs) for key, value in node.items()}
    if isinstance(node, list):
        return [interpolated(value, inputs) for value in node]
    if not isinstance(node, str):
        return node
    whole = INPUT.fullmatch(node)
    return inputs[whole[1]] if whole else INPUT.sub(text_of, node)


def merged(under: Mapping, over: Mapping) -> Mapping:
    both = {key: merged(under[key], value) for key, value in over.items() if key in under and isinstance(value, dict)}
    return under | over | both


def holds(condition: str) -> bool:
    if " && " in condition:
        return all(holds(part) for part in condition.split(" && "))
    left, operator, right = shlex.split(condition)
    return (left == right) == (operator == "==")


def read(file: Path, given: Mapping) -> Mapping:
    *header, body = yaml.safe_load_all(file.read_text())
    declared = header[0]["spec"]["inputs"] if header else {}
    assert given.keys() <= declared.keys()
    jobs = interpolated(body, {name: item.get("default") for name, item in declared.items()} | given)
    assert isinstance(jobs, dict)
    included: Mapping = {}
    for include in jobs.pop("include", []):
        if any(holds(rule["if"]) for rule in include["rules"]):
            included = merged(included, read(file.parent.parent / include["local"], include.get("inputs", {})))
    return merged(included, jobs)


def extended(jobs: Mapping, name: str) -> Mapping:
    job: Mapping = jobs[name]
    return merged(extended(jobs, job["extends"]), job) if "extends" in job else job


def export(name: str, value: str | Mapping) -> str:
    if isinstance(value, str):
        return f'export {name}="{value}"'
    assert value["expand"] is False
    return f"export {name}={shlex.quote(value['value'])}"


def main() -> None:
    jobs = read(Path(sys.argv[1]), json.loads(sys.argv[2]))
    if not sys.argv[3:]:
        print(json.dumps({name: extended(jobs, name) for name in jobs if not name.startswith(".")}))
        return
    job = extended(jobs, sys.argv[3])
    lines = [
        "set -eo pipefail",
        'export CI_PROJECT_DIR="$PWD"',
        *(export(name, value) for name, value in job.get("variables", {}).items()),
        '[ "$GIT_SUBMODULE_STRATEGY" != recursive ] || git -c protocol.file.allow=always submodule update --init',
        *job.get("before_script", [DEFAULT_BEFORE_SCRIPT]),
        *job["script"],
    ]
    print("\n".join(lines))


if __name__ == "__main__":
    main()
