"""gitlab_job.py FILE JOB INPUTS_JSON: prints the shell script that a runner would run for a job of an included file."""

import json
import re
import shlex
import sys
from pathlib import Path

import yaml  # type: ignore[import-untyped]

# Stands for the including project's own, which a job's before_script replaces.
DEFAULT_BEFORE_SCRIPT = "export TOOLKIT_IS_SET_UP=yes"


def main() -> None:
    header, jobs = yaml.safe_load_all(Path(sys.argv[1]).read_text())
    inputs = {name: item.get("default") for name, item in header["spec"]["inputs"].items()} | json.loads(sys.argv[3])

    def value_of(match: re.Match[str]) -> str:
        value = inputs[match[1]]
        return value if isinstance(value, str) else json.dumps(value)

    job = jobs[sys.argv[2]]
    job = jobs.get(job.get("extends"), {}) | job
    lines = [
        "set -eo pipefail",
        *(f"export {name}={shlex.quote(value)}" for name, value in job.get("variables", {}).items()),
        *job.get("before_script", [DEFAULT_BEFORE_SCRIPT]),
        *job["script"],
    ]
    print(re.sub(r"\$\[\[ inputs\.(\w+) \]\]", value_of, "\n".join(lines)))


if __name__ == "__main__":
    main()
