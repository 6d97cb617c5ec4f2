#include "explain/suspect.hpp"

#include <algorithm>

namespace kg::gate {

double capacity_of(double cycles, const Suspect& suspect) {
  return cycles / std::max(suspect.before.code.total(&Weighed::cycles), 1.0);
}

double stall_share(const KernelSide& side, const std::string& reason) {
  double all = 0;
  const double own = side.code.total([&](const Weighed& each) {
    for (const auto& [name, samples] : each.counts.stalls) all += samples;
    return each.counts.stalls.contains(reason) ? each.counts.stalls.at(reason) : 0;
  });
  return own / std::max(all, 1.0);
}

void explain_kernel(const Suspect& suspect, Explanation& explanation) {
  std::vector<Lead> leads;
  const auto consider = [&](auto find_leads, auto find_figures) {
    std::ranges::move(find_leads(suspect), std::back_inserter(leads));
    std::ranges::move(find_figures(suspect), std::back_inserter(explanation.figures));
  };
  consider(leads_in_the_launch, figures_of_the_launch);
  if (suspect.is_counted()) consider(leads_in_the_counters, figures_of_the_counters);
  if (!suspect.before.code.empty() && !suspect.after.code.empty())
    consider(leads_in_the_code, figures_of_the_code);
  std::erase_if(explanation.figures, [](const Figure& figure) { return figure.before == figure.after; });

  // Capacities are rough, so half of the loss is enough.
  std::erase_if(leads, [&](const Lead& lead) { return !(lead.capacity >= suspect.loss / 2); });
  const auto best = std::ranges::max_element(leads, {}, [&](const Lead& lead) {
    return std::pair{lead.certainty * std::min(lead.capacity / suspect.loss, 1.0), lead.capacity};
  });
  if (best == leads.end()) return;
  explanation.cause = {best->cause};
  explanation.place = best->line.place;
  explanation.source = best->line.text;
}

}  // namespace kg::gate
