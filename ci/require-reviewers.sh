#!/usr/bin/env bash
# ci/require-reviewers.sh ENVIRONMENT
#
# GitHub creates an environment on first use, with no reviewers, and then lets every job through. This fails until
# someone has set them. Needs gh, GH_TOKEN and GITHUB_REPOSITORY.
# shellcheck source=ci/common.sh
source "$(dirname "$0")/common.sh"

reviewers=$(gh api "repos/$GITHUB_REPOSITORY/environments/${1:?}" --jq '[.protection_rules[]? | .reviewers[]?] | length')
((reviewers > 0)) || stop 1 "the environment $1 has no required reviewers, so fork code may not reach a GPU runner; see docs/github.md"
