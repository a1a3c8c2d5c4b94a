#include "report/wording.hpp"

namespace driftgate::report {

std::string verdict_label(Verdict verdict) {
  return std::array{"PERMIT", "UNKNOWN", "HOLD"}.at(static_cast<size_t>(verdict));
}

std::string release_name(const Subject& subject) {
  return subject.namespace_name + (subject.name.empty() ? "" : "/" + subject.name);
}

std::string release_and_versions(const Subject& subject) {
  if (subject.installed.empty())
    return release_name(subject) + (subject.target.empty() ? "" : " (new) -> " + subject.target);
  return release_name(subject) + " " + subject.installed +
         (subject.target == subject.installed ? "" : " -> " + subject.target);
}

std::string how_it_upgrades(const Subject& subject) {
  if (!subject.helm.is_settled()) return "";
  Strings numbers = split(subject.helm.name.empty() ? "of any version" : subject.helm.name, '.');
  numbers.resize(std::min<size_t>(numbers.size(), 2));
  Strings how = {"Helm " + join(numbers, ".")};
  if (subject.upgrade.is_rollback()) how.emplace_back("rollback");
  if (subject.upgrade.flags.values_mode != ValuesMode::kDefault)
    how.push_back("--" + to_string(subject.upgrade.flags.values_mode));
  if (subject.apply == ApplyMethod::kServerSide) how.emplace_back("server-side");
  if (subject.upgrade.flags.force_conflicts) how.emplace_back("--force-conflicts");
  if (subject.upgrade.flags.force_replace) how.emplace_back("--force");
  if (subject.is_local) how.emplace_back("predicted locally");
  return join(how, ", ");
}

std::string hold_note(const Held& held, Time now) {
  const std::string age = held.since < now
                              ? "Held for " + describe_duration(now - held.since) + ", since " + format_time(held.since)
                              : "Held from now";
  return age + (held.withheld.empty() ? "; no newer version has been seen."
                                      : ", withholding " + join(held.withheld, ", ") + ".");
}

std::string until_note(const Signature& signature) {
  return signature.until ? " until " + format_time(*signature.until) : "";
}

std::string acceptance_note(const Acceptance& acceptance) {
  const Signature& signature = acceptance.signature;
  return "Accepted by " + signature.by + " at " + format_time(signature.at) + until_note(signature) + ": " +
         signature.reason;
}

}  // namespace driftgate::report
