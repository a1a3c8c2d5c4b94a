#include "upgrader/settings.hpp"

#include "helm/values_arguments.hpp"
#include "model/version.hpp"
#include "upgrader/access.hpp"
#include "upgrader/container.hpp"

namespace driftgate {
namespace {

std::string known_text(const std::optional<ShellWord>& word) { return word && word->is_known() ? word->text : ""; }

bool names_a_path(const std::string& chart) {
  if (contains(chart, "://")) return false;
  return contains(chart, "/") || chart.starts_with('.') || chart.ends_with(".tgz");
}

/// The repository or registry that a line of helm talks to.
std::string location_in(const HelmLine& line) {
  if (line.starts_with({"repo", "add"})) return known_text(line.argument(3));
  if (line.starts_with({"registry", "login"})) return "oci://" + known_text(line.argument(2));
  return line.starts_with({"upgrade"}) ? known_text(line.flag("--repo") ? line.flag("--repo") : line.argument(2)) : "";
}

class SettingsResolver {
 public:
  SettingsResolver(const Request& request, const Json& cron_job, Settings& settings)
      : request_(request), cron_job_(cron_job), settings_(settings) {}

  void resolve(ApiClient& api) {
    // Set first what needs no reading, so that a failure below still names the release.
    resolve_release();
    find_helm_lines(api);
    resolve_release();
    if (settings_.release.empty()) throw unknown("the release's name", "--release NAME", "release");
    resolve_helm();
    resolve_flags();
    resolve_chart();
    resolve_access();
  }

 private:
  bool has_upgrader() const { return !cron_job_.is_null(); }

  Error unknown(const std::string& setting, const std::string& flag, const std::string& key,
                const std::string& why = "") const {
    return Error("cannot work out " + setting + " from " + reference_to(cron_job_).describe("") +
                     (why.empty() ? "" : ": " + why),
                 "Pass " + flag + ", or annotate the CronJob with driftgate/" + key + ".");
  }

  Setting annotation(const std::string& key) const {
    const std::string name = "driftgate/" + key;
    return {trim(text_at(cron_job_, {"metadata", "annotations", name})), "annotation " + name};
  }

  Setting variable(const std::string& name) {
    return {container_ ? container_->variable(name).value_or("") : "", "env " + name};
  }

  static Setting in_command(const std::string& value) { return {value, "command of the upgrader"}; }

  std::string choose(const std::string& name, const std::vector<Setting>& candidates) {
    const auto first = std::ranges::find_if(candidates, [](const Setting& setting) { return !setting.value.empty(); });
    if (first == candidates.end()) return "";
    settings_.shown[name] = *first;
    return first->value;
  }

  void find_helm_lines(ApiClient& api) {
    for (Json& spec : containers_of(pod_template(cron_job_))) {
      const bool names_helm = contains(text_at(spec, {"image"}), "helm");
      Container container(api, cron_job_, std::move(spec), settings_.redactor);
      std::vector<HelmLine> lines = container.helm_lines();
      const bool upgrades = std::ranges::any_of(lines, is_upgrade);
      if (upgrades || names_helm || !container_ || container.variable("RELEASE_NAME")) {
        container_.emplace(std::move(container));
        lines_ = std::move(lines);
      }
      if (upgrades) break;
    }
    std::ranges::copy_if(lines_, std::back_inserter(upgrades_), is_upgrade);

    // A script that upgrades several releases has a line for each.
    const std::string wanted = choose("release", {{request_.release, "flag --release"}, annotation("release")});
    const auto is_wanted = [&](const HelmLine& line) {
      return !wanted.empty() && known_text(line.argument(1)) == wanted;
    };
    if (std::ranges::any_of(upgrades_, is_wanted)) std::erase_if(upgrades_, std::not_fn(is_wanted));
    if (!upgrades_.empty()) line_ = upgrades_.front();
  }

  static bool is_upgrade(const HelmLine& line) {
    return line.starts_with({"upgrade"}) && !line.flag("--help") &&
           is_one_of(line.flag("--dry-run").value_or(ShellWord{"none"}).text, {"none", "false", ""});
  }

  void resolve_release() {
    settings_.release = choose("release", {{request_.release, "flag --release"},
                                           annotation("release"),
                                           variable("RELEASE_NAME"),
                                           in_command(known_text(line_.argument(1)))});
    settings_.namespace_name =
        choose("namespace", {annotation("release-namespace"),
                             variable("RELEASE_NAMESPACE"),
                             in_command(known_text(line_.flag("--namespace"))),
                             variable("HELM_NAMESPACE"),
                             {text_at(cron_job_, {"metadata", "namespace"}), "default: the upgrader's"},
                             {request_.namespace_name, "flag --namespace"}});
  }

  void resolve_helm() {
    const std::string image = container_ ? container_->image() : "";
    settings_.helm_version =
        choose("helm", {annotation("helm-version"), {helm_version_of_image(image).value_or(""), "image " + image}});
    const auto version = parse_version(settings_.helm_version);
    if (!settings_.helm_version.empty() && (!version || version->major < 3 || version->major > 4)) {
      throw Error("the annotation driftgate/helm-version is not a version of Helm 3 or 4", "Set it to, say, 3.16.4.");
    }
    std::string driver = lowercase(variable("HELM_DRIVER").value);
    if (driver.empty()) driver = lowercase(environment("HELM_DRIVER"));
    settings_.driver = driver.ends_with('s') ? driver.substr(0, driver.size() - 1) : driver;
    if (!is_one_of(settings_.driver, {"", "secret", "configmap"})) {
      throw Error("HELM_DRIVER is " + driver, "driftgate reads releases from Secrets and ConfigMaps only.");
    }
  }

  UpgradeFlags flags_of(const HelmLine& line) {
    UpgradeFlags flags;
    const auto mounted = [&](const std::string& path) { return container_ ? container_->file(path) : std::nullopt; };
    apply_upgrade_flags(line, mounted, flags);
    return flags;
  }

  /// The upgrader's own flags, and where they come from.
  std::string read_upgraders_flags() {
    if (at(cron_job_, {"metadata", "annotations"}).contains("driftgate/upgrade-flags")) {
      const Setting given = annotation("upgrade-flags");
      const auto variables = [&](const std::string& name) {
        return container_ ? container_->variable(name) : std::nullopt;
      };
      const std::string words =
          "upgrade RELEASE CHART " + replace_all(replace_all(given.value, "\\\n", " "), "\n", " ");
      settings_.flags = flags_of(parse_helm_line(read_shell_script(words, variables).front()));
      return given.source;
    }
    if (upgrades_.empty()) throw Error("no `helm upgrade` line is in its command or a mounted script");
    settings_.flags = flags_of(line_);
    for (const HelmLine& other : upgrades_) {
      if (flags_of(other) != settings_.flags || known_text(other.argument(1)) != known_text(line_.argument(1))) {
        throw Error("its script has several `helm upgrade` lines that differ");
      }
    }
    // `helm upgrade || helm rollback` is --atomic by other means.
    const auto after = std::ranges::find_if(lines_, is_upgrade);
    settings_.flags.rolls_back |=
        std::any_of(after, lines_.end(), [](const HelmLine& line) { return line.starts_with({"rollback"}); });
    return in_command("").source;
  }

  void resolve_flags() {
    const HelmLine& given = request_.upgrade_flags;
    const bool mode_given =
        given.flag("--reuse-values") || given.flag("--reset-values") || given.flag("--reset-then-reuse-values");
    std::string source = "default";
    settings_.flags.values_mode = ValuesMode::kReuse;
    try {
      if (has_upgrader()) source = read_upgraders_flags();
    } catch (const Error& error) {
      // A values mode on driftgate's own command line stands in for the line, but not for a post-renderer.
      if (!mode_given || line_.flag("--post-renderer")) {
        throw unknown("the values mode and flags of the upgrade", "them as Helm spells them (such as --reuse-values)",
                      "upgrade-flags", error.cause());
      }
    }
    settings_.upgraders_values = settings_.flags.values;
    apply_upgrade_flags(
        given, [&](const std::string& path) { return request_.values_files.at(path); }, settings_.flags);
    learn_values_sources(settings_.flags.values, settings_.redactor);
    values_of(settings_.flags.values);  // Refuses a malformed key here, where the upgrader can still be paused.
    const std::string mode = to_string(settings_.flags.values_mode);
    settings_.shown["values"] = {mode, mode_given ? "flag --" + mode : source};
  }

  std::string added_repository(const std::string& alias) const {
    for (const HelmLine& line : lines_) {
      if (line.starts_with({"repo", "add", alias})) return known_text(line.argument(3));
    }
    return "";
  }

  void resolve_chart() {
    // On the line, the chart is ALIAS/NAME after `helm repo add`, a NAME with --repo, or a reference.
    std::string chart = known_text(line_.argument(2));
    std::string repository = known_text(line_.flag("--repo"));
    if (const Strings parts = split(chart, '/'); parts.size() == 2 && !chart.starts_with('.') && !parts[0].empty()) {
      repository = added_repository(parts[0]);
      chart = parts[1];
    }
    // A path there is in the upgrader's own file system.
    if (names_a_path(chart)) chart.clear();

    settings_.chart = choose(
        "chart", {{request_.chart, "flag --chart"}, annotation("chart"), variable("CHART_NAME"), in_command(chart)});
    const bool is_local = !request_.chart.empty() && request_.repository.empty() &&
                          (names_a_path(request_.chart) || std::filesystem::exists(request_.chart + "/Chart.yaml"));
    if (is_local || settings_.chart.starts_with("oci://")) {
      if (!is_local) resolve_version();
      return;
    }
    settings_.repository = choose(
        "repo",
        {{request_.repository, "flag --repo"}, annotation("repo"), variable("REPO_URL"), in_command(repository)});
    if (settings_.repository.empty() && has_upgrader()) throw unknown("the chart repository", "--repo URL", "repo");
    resolve_version();
  }

  void resolve_access() {
    const char* name = settings_.repository.empty() ? "chart" : "repo";
    std::string& location = settings_.repository.empty() ? settings_.chart : settings_.repository;
    if (!contains(location, "://")) return;
    Access& access = settings_.access;
    const auto mounted = [&](const std::string& path) { return container_ ? container_->file(path) : std::nullopt; };
    for (const HelmLine& line : lines_) {
      if (origin_of(location_in(line)) == origin_of(location)) add_access_of_line(line, mounted, access);
    }
    take_access_of_url(location, access);
    settings_.shown[name].value = location;
    if (contains(location, "?")) settings_.redactor.learn(location.substr(location.find('?') + 1));
    // Across namespaces, anyone who can make a CronJob could name the repository that gets driftgate's own login.
    const bool is_vouched_for = !request_.namespace_name.empty() || settings_.shown[name].source.starts_with("flag");
    add_access_of_request(request_, is_vouched_for, access);
    settings_.redactor.learn(access.password.empty() ? access.username : access.password);
    if (!access.password.empty()) settings_.redactor.learn(access.username + ":" + access.password);
  }

  void resolve_version() {
    // A --version that the script computes is the newest that its `helm search repo` finds.
    const auto search =
        std::ranges::find_if(lines_, [](const HelmLine& line) { return line.starts_with({"search", "repo"}); });
    const auto version = line_.flag("--version");
    const HelmLine& chooser = version && !version->is_known() && search != lines_.end() ? *search : line_;
    const auto wanted = chooser.flag("--version");
    settings_.to = choose("to", {{request_.to, "flag --to"},
                                 annotation("to"),
                                 in_command(known_text(wanted)),
                                 in_command(chooser.has_switch("--devel") ? ">0.0.0-0" : "")});
    if (settings_.to.empty() && wanted && !wanted->is_known()) {
      settings_.skipped.push_back(
          {"which version the upgrader picks",
           "its script computes it, so the newest stable one is assumed; driftgate/to sets another"});
    }
    if (!request_.to.empty() && settings_.repository.empty() && settings_.chart.empty()) {
      throw Error("--to needs a repository to choose from", "Pass --repo URL.");
    }
  }

  const Request& request_;
  const Json& cron_job_;
  Settings& settings_;
  std::optional<Container> container_;
  std::vector<HelmLine> lines_;
  std::vector<HelmLine> upgrades_;
  HelmLine line_;
};

}  // namespace

Settings resolve_settings(ApiClient& api, const Request& request, const Json& cron_job) {
  Settings settings{.helm_program = request.helm};
  try {
    SettingsResolver(request, cron_job, settings).resolve(api);
    if (!request.intended_values.empty()) {
      settings.intended_values = read_values_file(read_file(request.intended_values), request.intended_values);
    }
  } catch (const Error& error) {
    settings.problem = error;
  }
  for (const char* name : {"repo", "chart"}) {
    if (settings.shown.contains(name)) settings.shown[name].value = settings.redactor.scrub(settings.shown[name].value);
  }
  return settings;
}

std::optional<std::string> helm_version_of_image(const std::string& image) {
  const std::string tagged = image.substr(0, image.find('@'));
  const Strings parts = split(tagged.substr(tagged.rfind('/') + 1), ':');
  if (parts.size() != 2) return std::nullopt;
  const std::string tag = parts[1].substr(parts[1].starts_with('v') ? 1 : 0);
  const std::string number = tag.substr(0, tag.find('-'));
  const auto version = parse_version(number);
  // alpine:3.19 and python:3.12 are not Helm 3.
  const bool names_helm = contains(tagged, "helm");
  return names_helm && version && (version->major == 3 || version->major == 4) ? std::optional(number) : std::nullopt;
}

}  // namespace driftgate
