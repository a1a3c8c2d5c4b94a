#include "model/migrations.hpp"

#include "base/text.hpp"
#include "redact/urls.hpp"

namespace driftgate::inline model {
namespace {

/// Up to 0.2.0, the reason for a verdict could quote a whole URL, which may carry a token.
void redact_urls_in_history(Json& record) {
  if (list_at(record, {"history"}).empty()) return;
  for (Json& change : record["history"]) {
    if (at(change, {"why"}).is_string())
      change["why"] = redact::with_urls_redacted(text_at(change, {"why"}), redact::Reader::kAnyone);
  }
}

}  // namespace

Json migrated_state(Json state) {
  // 0.2.0 kept a cache here, of up to 128 KiB.
  erase_at(state, {"seen"});
  // 0.2.0 stored the repository's whole URL.
  if (at(state, {"withheldFrom"}).is_string())
    state["withheldFrom"] = redact::digest_if_url(text_at(state, {"withheldFrom"}));
  redact_urls_in_history(state);
  return state;
}

Json read_stored_report(const Json& config_map, std::string_view key) {
  std::string text = text_at(config_map, {"data", key});
  const Json as_stored = parse_json_or_null(text);
  // Up to 0.2.0, the settings had the repository's whole URL, and errors and commands repeated it.
  for (const Json& release : list_at(as_stored, {"releases"})) {
    for (const char* name : {"repo", "chart"}) {
      const std::string place = text_at(release, {"settings", name, "value"});
      if (contains(place, "://"))
        text = replace_all(text, place, redact::with_urls_redacted(place, redact::Reader::kAnyone));
    }
  }
  Json report = parse_json_or_null(text);
  if (list_at(report, {"releases"}).empty()) return report;
  for (Json& release : report["releases"]) redact_urls_in_history(release);
  return report;
}

}  // namespace driftgate::inline model
