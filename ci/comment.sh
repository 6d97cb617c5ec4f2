#!/usr/bin/env bash
# ci/comment.sh REPORT.md HEAD_COMMIT
#
# Puts the report on each open pull request whose head is that commit, in one comment that is updated in place.
# Needs gh, GH_TOKEN and GITHUB_REPOSITORY.
# shellcheck source=ci/common.sh
source "$(dirname "$0")/common.sh"

[[ -s ${1:-} && ${2:-} =~ ^[0-9a-f]{40}$ ]] || stop 2 "usage: ci/comment.sh REPORT.md HEAD_COMMIT"
marker='<!-- kernelgate -->'
body=$(mktemp)
trap 'rm -f "$body"' EXIT
printf '%s\n%s\n\nFor commit %s.\n' "$marker" "$(cat "$1")" "$2" >"$body"

# GitHub does not name a fork's pull request in the event, and an artifact is not to be trusted with it.
pull_requests=$(gh api --paginate "repos/$GITHUB_REPOSITORY/pulls?state=open" --jq ".[] | select(.head.sha == \"$2\") | .number")
for number in $pull_requests; do
  ours=$(gh api --paginate "repos/$GITHUB_REPOSITORY/issues/$number/comments" \
    --jq ".[] | select(.user.login == \"github-actions[bot]\" and (.body | startswith(\"$marker\"))) | .id")
  if [[ -n $ours ]]; then
    gh api --silent --method PATCH "repos/$GITHUB_REPOSITORY/issues/comments/${ours%%$'\n'*}" --field "body=@$body"
  else
    gh api --silent --method POST "repos/$GITHUB_REPOSITORY/issues/$number/comments" --field "body=@$body"
  fi
done
