#!/usr/bin/env bash
# ci/propose-update.sh FOLDER BRANCH
#
# Opens a pull request from FOLDER/baselines and FOLDER/report.md, as the update workflow's runner left them.
# Needs gh and GH_TOKEN.
# shellcheck source=ci/common.sh
source "$(dirname "$0")/common.sh"

[[ -d ${1:-}/baselines && -n ${2:-} ]] || stop 2 "usage: ci/propose-update.sh FOLDER BRANCH"
# Timings only: this job can write to the repository, and the runner should not choose what.
while IFS= read -r -d '' file; do
  install -D -m 644 "$1/baselines/$file" "baselines/$file"
done < <(find "$1/baselines" -mindepth 2 -type f -name '*.json' ! -path '*/resources/*' -printf '%P\0')

git add baselines
if git diff --cached --quiet; then
  say "nothing moved, so there is no pull request to open"
  exit
fi
base=$(git branch --show-current)
git switch --create "$2"
git -c user.name='github-actions[bot]' -c user.email='41898282+github-actions[bot]@users.noreply.github.com' \
  commit --quiet --message "Update the baselines"
git -c credential.helper='!gh auth git-credential' push origin "$2"
gh pr create --base "$base" --head "$2" --title "Update the baselines" --body-file "$1/report.md"
