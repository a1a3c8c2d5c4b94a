#include "cronjob/script.hpp"

#include <filesystem>

#include "model/object.hpp"

namespace driftgate::cronjob {

std::string known_text(const std::optional<shell::ShellWord>& word) {
  return word && word->is_known() ? word->text : "";
}

Setting annotation_of(const Json& cron_job, const std::string& key) {
  const std::string name = "driftgate/" + key;
  return {trim(text_at(cron_job, {"metadata", "annotations", name})), "annotation " + name};
}

helm::FileLookup Script::files_of(const helm::HelmLine& line) {
  const auto look_up = [this, input = line.run.input, written = line.run.written,
                        directory = line.run.directory](const std::string& path) -> std::optional<std::string> {
    if (is_one_of(path, {"-", "/dev/stdin"}))
      return input && input->is_known() ? std::optional(input->text) : std::nullopt;
    if (!container || (!directory.is_known() && !path.starts_with('/'))) return std::nullopt;
    const std::string full = (std::filesystem::path(directory.text) / path).lexically_normal();
    if (!written.contains(full)) return container->file(full);
    const bool is_certain = written.at(full).is_known() && !container->shares(full) && !container->file(full);
    return is_certain ? std::optional(written.at(full).text) : std::nullopt;
  };
  return [this, look_up](const std::string& path) {
    auto content = look_up(path);
    // An error is about to name it, and it may be a URL with a token that someone has patched in.
    if (!content && container) container->redactor().learn_live({{"path", path}}, nullptr);
    return content;
  };
}

Script read_script(kube::ApiClient& api, const Json& cron_job, redact::Redactor& redactor) {
  Script script;
  for (Json& spec : containers_of(pod_template(cron_job))) {
    if (is_one_of(text_at(spec, {"name"}), {"driftgate-helm", "driftgate-guard"})) continue;  // See deploy/guard.
    const bool names_helm = contains(text_at(spec, {"image"}), "helm");
    Container container(api, cron_job, std::move(spec), redactor);
    std::vector<helm::HelmLine> lines;
    try {
      lines = mapped(container.helm_runs(), helm::parse_helm_line);
    } catch (const Error& error) {
      if (error.kind() != Error::Kind::kOther) throw;
      script.unread = error.cause();
    }
    for (size_t i = 0; i < lines.size(); ++i) lines[i].position = i;
    append(script.lines_of_pod, lines);
    const bool upgrades = std::ranges::any_of(lines, &helm::HelmLine::may_upgrade);
    if (upgrades && !script.upgrades.empty()) script.unread = "more than one of its containers runs `helm upgrade`";
    if (script.upgrades.empty() &&
        (upgrades || names_helm || !script.container || container.variable("RELEASE_NAME"))) {
      script.container = std::make_unique<Container>(std::move(container));
      script.lines = std::move(lines);
      std::ranges::copy_if(script.lines, std::back_inserter(script.upgrades), &helm::HelmLine::may_upgrade);
    }
  }
  return script;
}

helm::HelmLine with_stated_flags(helm::HelmLine line, const std::string& annotation, Script& script) {
  shell::ShellCommand words = shell::split_shell_words(annotation, [&](const std::string& name) {
    return script.container ? script.container->variable(name) : std::nullopt;
  });
  // Helm wants a value here. The annotation, like driftgate's own flag, does without.
  for (size_t i = 0; i < words.size(); ++i) {
    if (words[i].text == "--server-side" && (i + 1 == words.size() || words[i + 1].text.starts_with('-')))
      words[i].text += "=true";
  }
  helm::HelmLine stated = helm::parse_helm_line({shell::ShellCommand{{"upgrade"}, {"RELEASE"}, {"CHART"}} + words});
  std::erase_if(line.flags, [](const helm::HelmLine::Flag& flag) {
    const helm::HelmFlag* known = helm::find_helm_flag(flag.name);
    return known == nullptr || known->use != helm::HelmFlag::Use::kLocates || flag.name == "--dry-run";
  });
  stated.flags = line.flags + stated.flags;
  stated.run = std::move(line.run);
  stated.position = line.position;
  return stated;
}

}  // namespace driftgate::cronjob
