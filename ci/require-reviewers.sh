#!/usr/bin/env bash
# ci/require-reviewers.sh ENVIRONMENT
#
# GitHub creates an environment on first use, with no reviewers, and then lets every job through. This fails until
# someone has set them. Needs gh, GH_TOKEN and GITHUB_REPOSITORY.
# shellcheck source=ci/common.sh
source "$(dirname "$0")/common.sh"

environment=${1:?}

refuse() {
  stop 1 "$1, so fork code may not reach a GPU runner. Add required reviewers under Settings > Environments. A private" \
    "repository has them only with GitHub Enterprise: without it, review the change, push it to a branch of this" \
    "repository and open the pull request from there. See 'Forks' in docs/github.md."
}

reviewers=$(gh api "repos/$GITHUB_REPOSITORY/environments/$environment" --jq '[.protection_rules[]? | .reviewers[]?] | length') ||
  refuse "the environment $environment could not be read"
((reviewers > 0)) || refuse "the environment $environment has no required reviewers"
