#include "helm/record.hpp"

#include "base/encoding.hpp"
#include "base/yaml.hpp"
#include "model/object.hpp"

namespace driftgate::helm {
namespace {

constexpr size_t kLargestRecord = size_t{64} << 20U;
constexpr size_t kLargestManifest = size_t{24} << 20U;
constexpr size_t kMostManifestValues = 500'000;

[[noreturn]] void throw_too_large(const std::string& what) {
  throw TooLarge("the release's manifest has " + what + ", which is more than driftgate can check",
                 "Split the chart into several releases, or upgrade this one by hand.");
}

/// Parses the texts of one manifest and its hooks, which share the limits.
class ManifestParser {
 public:
  explicit ManifestParser(Manifest& whole) : whole_(whole) {}

  std::vector<Json> parse(std::string_view text, const std::string& name, bool* had_lists = nullptr) {
    whole_.bytes += text.size();
    if (whole_.bytes > kLargestManifest) throw_too_large("over 24 MiB");
    try {
      return parse_manifest(text, name, had_lists, &room_);
    } catch (const TooLarge&) {
      throw_too_large("over 500,000 values");
    }
  }

 private:
  Manifest& whole_;
  size_t room_ = kMostManifestValues;
};

std::string_view manifest_text(const Json& holder) {
  const Json& text = at(holder, {"manifest"});
  return text.is_string() ? std::string_view(text.get_ref<const std::string&>()) : "";
}

std::string decoded_or_damaged(const std::string& text) {
  auto bytes = base64_decode(text);
  if (!bytes) throw Error("it is not base64");
  return std::move(*bytes);
}

Strings annotation_list(const Json& object, std::string_view annotation) {
  return split_words(replace_all(lowercase(text_at(object, {"metadata", "annotations", annotation})), ",", " "));
}

}  // namespace

Json parse_release(std::string text, const std::string& what) {
  // Parsing takes several times the size of a string, so a manifest that is surely too large is refused before that.
  constexpr std::string_view kField = R"("manifest":")";
  for (size_t start = text.find(kField); start != std::string::npos; start = text.find(kField, start + 1)) {
    if (past_json_string(text, start + kField.size() - 1) - start > kLargestManifest / 2 * 3)
      throw_too_large("over 24 MiB");
  }
  Json release = parse_json(text, what);
  std::string().swap(text);  // The caller's argument would last until the manifest is parsed too.
  return release;
}

Record read_record(Json release, bool with_manifest) {
  const std::string description = text_at(release, {"info", "description"});
  Record record{
      .revision = integer_at(release, {"version"}),
      .status = text_at(release, {"info", "status"}),
      .namespace_name = text_at(release, {"namespace"}),
      .made_at = parse_time(text_at(release, {"info", "last_deployed"})),
      .installed_at = text_at(release, {"info", "first_deployed"}),
      .is_rollback = description.starts_with("Rollback"),
      // A rollback that fails marks the last revision as superseded, whatever it was.
      .has_succeeded = is_one_of(text_at(release, {"info", "status"}), {"deployed", "superseded"}) &&
                       !contains_any(description, {"\" failed: ", "Preparing upgrade"}),
      .apply = text_at(release, {"apply_method"}) == "ssa" ? ApplyMethod::kServerSide : ApplyMethod::kClientSide,
      .helm_major = release.contains("apply_method") ? 4 : 3,
      .overrides = map_at(release, {"config"})};
  if (record.revision == 0 || record.status.empty() || !at(release, {"chart", "metadata"}).is_object()) {
    throw Error("it lacks a revision, a status or a chart");
  }
  record.chart = std::move(release["chart"]);
  if (!with_manifest) return record;
  Manifest& manifest = record.manifest;
  ManifestParser parser(manifest);
  for (Json& object : parser.parse(manifest_text(release), "its manifest", &manifest.has_lists))
    manifest.objects.emplace_back(std::move(object));
  for (const Json& hook : list_at(release, {"hooks"})) {
    for (Json& object : parser.parse(manifest_text(hook), "its hook " + text_at(hook, {"path"}))) {
      manifest.hooks.push_back({std::move(object), strings_at(hook, {"events"}), strings_at(hook, {"delete_policies"}),
                                !text_at(hook, {"last_run", "phase"}).empty()});
    }
  }
  return record;
}

Record decode_record(const Json& holder, bool with_manifest) {
  const ObjectRef ref = reference_to(holder);
  try {
    std::string bytes = decoded_or_damaged(text_at(holder, {"data", "release"}));
    if (ref.kind == "Secret") bytes = decoded_or_damaged(bytes);
    if (is_gzip(bytes)) bytes = gunzip(bytes, kLargestRecord);
    Record record = read_record(parse_release(std::move(bytes), "its content"), with_manifest);
    record.stamp = text_at(holder, {"metadata", "uid"}) + " " + text_at(holder, {"metadata", "resourceVersion"});
    return record;
  } catch (const TooLarge&) {
    throw;
  } catch (const Error& error) {
    throw Error("the release record in " + ref.describe("") + " is damaged: " + error.cause(),
                "Restore it from a backup, or see `helm history` and roll back to a revision that Helm can read.");
  }
}

Manifest with_hooks_of(const std::string& operation, Manifest manifest) {
  for (Hook& hook : manifest.hooks) {
    std::erase_if(hook.events, [&](const std::string& event) { return !event.ends_with("-" + operation); });
    for (std::string& event : hook.events) event = replace_all(event, operation, "upgrade");
    hook.object["metadata"]["annotations"]["helm.sh/hook"] = join(hook.events, ",");
  }
  return manifest;
}

Manifest read_template_output(std::string_view text) {
  Manifest manifest;
  for (Json& object : ManifestParser(manifest).parse(text, "the rendered manifest", &manifest.has_lists)) {
    Hook hook{.events = annotation_list(object, "helm.sh/hook"),
              .delete_policies = annotation_list(object, "helm.sh/hook-delete-policy")};
    if (hook.events.empty()) {
      manifest.objects.emplace_back(std::move(object));
    } else {
      hook.object = std::move(object);
      manifest.hooks.push_back(std::move(hook));
    }
  }
  return manifest;
}

}  // namespace driftgate::helm
