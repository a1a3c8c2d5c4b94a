// Feeds the parsers that are written here. The first byte chooses one; an Error is a fine answer, and anything
// else that escapes, crashes or hangs is a fault. Run by scripts/fuzz.

#include <array>
#include <cstdio>
#include <memory>

#include "base/error.hpp"
#include "base/proxy.hpp"
#include "base/redact.hpp"
#include "base/yaml.hpp"
#include "chart/index.hpp"
#include "helm/record.hpp"
#include "helm/values_arguments.hpp"
#include "merge/loss.hpp"
#include "model/manifests.hpp"
#include "model/policy.hpp"
#include "model/state.hpp"
#include "model/version.hpp"
#include "netpol/describe.hpp"
#include "observe/helm_line.hpp"

namespace driftgate {
namespace {

void fuzz_yaml(const std::string& text) {
  for (const Json& document : parse_yaml_documents(text, "input")) to_yaml(document);
}

void fuzz_script(const std::string& text) {
  const auto nothing = [](const std::string& /*name*/) { return std::optional<std::string>(); };
  for (const ShellCommand& command : read_shell_script(text, nothing)) {
    UpgradeFlags flags;
    if (const auto line = as_helm_line(command)) apply_upgrade_flags(*line, nothing, flags);
    assignments_of(flags.values);
  }
}

void fuzz_policies(const std::string& text) {
  NetworkObjects objects;
  for (const Json& object : objects_in_file(text, "input")) objects.add(object, "lab");
  const auto facts = std::make_shared<netpol::Facts>(objects.facts);
  for (const netpol::Flow& flow : netpol::lost_between({{}, facts}, {objects.policies, facts})) {
    netpol::flow_json(flow, *facts, "lab");
  }
}

void fuzz_index(const std::string& text) {
  std::string bytes = text + "\n";
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(fmemopen(bytes.data(), bytes.size(), "r"), std::fclose);
  best_entries(read_index(file.get(), "app", "input", Deadline(std::chrono::seconds(10))), "", "3.16.4");
}

void fuzz_short_texts(const std::string& text) {
  if (const auto range = VersionRange::parse(text)) range->admits(parse_version(text).value_or(Version{}));
  parse_time(text);
  parse_duration(text);
  netpol::parse_port_range(text);
  no_proxy_entry(text, "10.0.0.1", "443");
}

void fuzz_redaction(const std::string& text) {
  Redactor redactor;
  redactor.learn(text.substr(0, 6));
  redactor.scrub(text);
}

void fuzz_edits(const std::string& text) {
  const std::vector<Json> versions = parse_yaml_documents(text, "input");
  if (versions.size() >= 3) losses(versions[0], versions[1], versions[2], {});
}

void fuzz_policy_file(const std::string& text) { parse_policy(text, "input"); }

void fuzz_stored(const std::string& text) {
  const Json value = parse_yaml(text, "input");
  if (value.contains("chart")) read_record(value);
  as_json(read_state({{"data", {{kStateKey, to_text(value)}}}}));
}

constexpr std::array kFuzzers = {fuzz_yaml,      fuzz_script, fuzz_policies,    fuzz_index, fuzz_short_texts,
                                 fuzz_redaction, fuzz_edits,  fuzz_policy_file, fuzz_stored};

}  // namespace
}  // namespace driftgate

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size == 0) return 0;
  const size_t chosen = static_cast<uint8_t>(data[0] - 'a') % driftgate::kFuzzers.size();
  try {
    driftgate::kFuzzers.at(chosen)(std::string(data + 1, data + size));
  } catch (const driftgate::Error&) {
    return 0;
  }
  return 0;
}
