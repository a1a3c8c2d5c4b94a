// Feeds the parsers that are written here. The first byte chooses one; an Error is a fine answer, and anything
// else that escapes, crashes or hangs is a fault. Run by scripts/fuzz.

#include "base/encoding.hpp"
#include "chart/ignore.hpp"
#include "chart/ledger.hpp"
#include "checks/values/modes.hpp"
#include "cronjob/cronjob.hpp"
#include "cronjob/newest.hpp"
#include "helm/upgrade_line.hpp"
#include "helm/values_arguments.hpp"
#include "kube/references.hpp"
#include "merge/difference.hpp"
#include "merge/helm_patch.hpp"
#include "merge/loss.hpp"
#include "merge/restore.hpp"
#include "model/version.hpp"
#include "net/proxy.hpp"
#include "netpol/describe.hpp"
#include "plan/checks.hpp"
#include "plan/stored.hpp"
#include "predict/refusal.hpp"

namespace driftgate {
namespace {

void fuzz_yaml(const std::string& text) {
  for (const Json& document : parse_yaml_documents(text, "input")) to_yaml(document);
  parse_json_or_null(text);
}

void fuzz_script(const std::string& text) {
  const auto nothing = [](const std::string& /*name*/) { return std::optional<std::string>(); };
  const auto itself = [&](const std::string& path) { return path == "/script" ? std::optional(text) : std::nullopt; };
  shell::find_helm_runs({"sh", "/script"}, {nothing, itself});
  for (const helm::HelmLine& line :
       mapped(shell::find_helm_runs({"bash", "/script"}, {nothing, itself}), helm::parse_helm_line)) {
    cronjob::query_for_newest(line.flag("--version").value_or(shell::ShellWord()));
    UpgradeFlags flags;
    helm::ValuesSources values;
    helm::apply_upgrade_flags(line, nothing, flags, values);
    helm::why_line_is_refused(line, helm::any_helm());
    helm::values_of(values);
  }
  shell::split_shell_words(text, nothing);
}

void fuzz_policies(const std::string& text) {
  kube::NetworkObjects objects;
  for (const Json& object : kube::objects_in_file(text, "input")) objects.add(object, "lab");
  const auto facts = std::make_shared<netpol::Facts>(objects.facts);
  for (const netpol::Flow& flow : netpol::lost_between({{}, facts}, {objects.policies, facts})) {
    netpol::flow_json(flow, *facts, "lab");
  }
}

void fuzz_index(const std::string& text) {
  std::string bytes = text + "\n";
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(fmemopen(bytes.data(), bytes.size(), "r"), std::fclose);
  const chart::ChartIndex index = chart::read_index(file.get(), "app", "input", Deadline(std::chrono::seconds(10)));
  chart::best_entries(index.entries, "", {});
}

void fuzz_short_texts(const std::string& text) {
  if (const auto range = VersionRange::parse(text)) range->admits(parse_version(text).value_or(Version{}));
  parse_time(text);
  parse_duration(text);
  netpol::parse_port_range(text);
  net::no_proxy_entry(text, "10.0.0.1", "443");
  url_decode(base64_decode(text).value_or(text));
  cronjob::helm_version_of_image(text);
  helm::helm_error_text({.err = text});
  chart::untagged(text);
}

void fuzz_redaction(const std::string& text) {
  redact::Redactor redactor;
  redactor.learn(text.substr(0, 6));
  redactor.learn_overrides({{"a", text.substr(text.size() / 2)}});
  redactor.error_line(text, redact::Reader::kAnyone);
}

void fuzz_edits(const std::string& text) {
  const std::vector<Json> versions = parse_yaml_documents(text, "input");
  if (versions.size() >= 3) merge::losses(versions[0], versions[1], versions[2], {});
}

void fuzz_policy_file(const std::string& text) { parse_policy(text, "input", plan::all_rules()); }

void fuzz_stored(const std::string& text) {
  const Json value = parse_yaml(text, "input");
  if (value.contains("chart")) helm::read_record(value);
  const State state = read_state({{"data", {{kStateKey, to_text(value)}}}});
  as_json(state);
  chart::first_sighting(chart::with_sightings(state.ledger, {{.chart = "app", .version = "1.0.0"}}), "app", "1.0.0");
  plan::pods_policy(state, Time());
}

/// A map of paths to the files of a chart.
void fuzz_chart(const std::string& text) {
  const Json listing = parse_yaml(text, "input");
  chart::ChartFiles files;
  for (const auto& [path, content] : map_at(listing, {})) files.by_path[path] = plain_text(content);
  const chart::IgnoreRules ignored(text_at(listing, {".helmignore"}));
  for (const auto& [path, content] : files.by_path) ignored.ignores(path, false);
  chart::content_of(files).fingerprint();
  const Json overrides = map_at(listing, {"overrides"});
  const helm::Defaults defaults = chart::defaults_of(files);
  helm::hidden_defaults(overrides, Json::object(), defaults);
  checks::values::unknown_overrides(overrides, {}, defaults.all, overrides, chart::values_readers_of(files));
}

/// A live object with its managedFields, and two manifests.
void fuzz_objects(const std::string& text) {
  const std::vector<Json> versions = parse_manifest(text, "input");
  if (versions.size() < 3) return;
  kube::required_references(versions[0]);
  for (const merge::Difference& change : merge::object_differences(versions[1], versions[0], {}))
    merge::owners_of(versions[0], change.path);
  merge::restore(versions[0], as_stored(versions[1]), {}, &merge::Owner::is_outsider);
  merge::strategic_merge_patch(versions[1], versions[2], versions[0], {});
  merge::json_merge_patch(versions[1], versions[2]);
}

/// What the API server sends that is not an object.
void fuzz_answers(const std::string& text) {
  const kube::ApiResponse response = kube::read_response({.status = 422, .body = text}, false, "");
  predict::read_refusal(response, {});
  for (const merge::Conflict& conflict : predict::read_conflicts(response)) merge::tidy_server_field(conflict.field);
  merge::Schema::of_kind(merge::parse_definitions(text), "", "v1", "Pod").field("spec").element().list_keys();
}

constexpr std::array kFuzzers = {fuzz_yaml,        fuzz_script,    fuzz_policies, fuzz_index,
                                 fuzz_short_texts, fuzz_redaction, fuzz_edits,    fuzz_policy_file,
                                 fuzz_stored,      fuzz_chart,     fuzz_objects,  fuzz_answers};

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
