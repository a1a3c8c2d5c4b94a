// A script is understood, or the verdict is unknown and the error has the annotation that settles it.

#include "cronjob/cron_job.hpp"
#include "support/catch.hpp"

namespace driftgate::cronjob {
namespace {

const std::string kAdd = "helm repo add r http://r\n";
const std::string kUpgrade = "helm upgrade web r/app -n lab";

Json& pod_in(Json& cron_job) { return cron_job["spec"]["jobTemplate"]["spec"]["template"]["spec"]; }

/// Under bash, with the ConfigMap `config` at /config.
Json running(const std::string& script) {
  Json cron_job = nightly(kAdd + script);
  Json& pod = pod_in(cron_job);
  pod["containers"][0]["command"][0] = "bash";
  pod["containers"][0]["volumeMounts"] = yaml("[{name: config, mountPath: /config}, {name: tmp, mountPath: /tmp}]");
  pod["volumes"] =
      yaml("[{name: config, configMap: {name: config}}, {name: site, configMap: {name: site}}, {name: tmp}]");
  return cron_job;
}

source::Task resolved(const Json& cron_job) {
  const auto server = std::make_shared<FakeServer>();
  server->put(object_of_kind("ConfigMap", "config", "data: {flags: --reset-values, version: 1.1.0, v.yaml: 'a: 1'}"));
  server->put(object_of_kind("ConfigMap", "site", "data: {v.yaml: 'a: 2'}"));
  kube::ApiClient api({}, Deadline(std::chrono::minutes(1)), server);
  const std::vector<source::Task> all = resolve_tasks(api, {.namespace_name = "lab"}, cron_job);
  REQUIRE(all.size() == 1);
  return all[0];
}

source::Task understood(const Json& cron_job) {
  source::Task task = resolved(cron_job);
  if (task.problem) FAIL(task.problem->sentence());
  return task;
}

/// The annotations that the error prints, once they are seen to settle it.
std::string way_out(Json cron_job) {
  const source::Task task = resolved(cron_job);
  if (!task.problem) return "none is needed";
  const std::map<std::string, std::string> fillings = {
      {"FLAGS", "--reuse-values"}, {"RANGE", "*"}, {"URL", "http://r"}};
  Strings printed;
  for (const std::string& word : split_words(replace_all(task.problem->cure(), "'", ""))) {
    if (!word.starts_with("driftgate/")) continue;
    printed.push_back(word.substr(word.find('/') + 1));
    const Strings parts = split(word, '=');
    cron_job["metadata"]["annotations"][parts[0]] = fillings.contains(parts[1]) ? fillings.at(parts[1]) : parts[1];
  }
  understood(cron_job);
  return join(printed, " ");
}

void check_ways_out(const std::string& expected, const Strings& scripts) {
  for (const std::string& script : scripts) {
    CAPTURE(script);
    CHECK(way_out(running(script)) == expected);
  }
}

std::string with_version_from(const std::string& commands) {
  return "V=$(" + commands + ")\n" + kUpgrade + " --version \"$V\"";
}

}  // namespace

TEST_CASE("flags from a file are known if it is mounted, and else unknown") {
  for (const char* flags : {"$(< /config/flags)", "$(cat /config/flags)", "`cat /config/flags`"}) {
    CAPTURE(flags);
    CHECK(understood(running(kUpgrade + " " + flags)).subject.upgrade.flags.values_mode == ValuesMode::kReset);
  }
  check_ways_out("upgrade-flags=FLAGS",
                 {kUpgrade + " $(< /tmp/flags)", kUpgrade + " `</tmp/flags`", kUpgrade + " $(:; </config/flags)",
                  kUpgrade + " $(cat /tmp/flags)", kUpgrade + " --timeout $(cat /tmp/flags)",
                  "read -r F </config/flags; " + kUpgrade + " $F", "F=; b && F=--debug; " + kUpgrade + " $F",
                  "mapfile F </config/flags; " + kUpgrade + " \"${F[@]}\""});
  Json under_sh = running(kUpgrade + " $(< /config/flags)");
  pod_in(under_sh)["containers"][0]["command"][0] = "sh";
  CHECK(way_out(under_sh) == "upgrade-flags=FLAGS");
  check_ways_out("none is needed", {kUpgrade + " --timeout \"$(cat /tmp/timeout)\""});
}

TEST_CASE("code that is not understood makes the whole script unknown") {
  for (const std::string code : {". /tmp/site.env", "eval \"$(b)\"", "alias b=c", "declare -n R=A", "$(pick) a",
                                 "run 'helm uninstall web'", "echo \"helm uninstall $(b)\" | sh", "export $(b)"}) {
    check_ways_out("upgrade-flags=FLAGS", {code + "\n" + kUpgrade, kUpgrade + "\n" + code});
  }
  check_ways_out("none is needed", {"eval 'A=1'\n" + kUpgrade, kUpgrade + " || log 'try helm upgrade by hand'"});
}

TEST_CASE("a computed version is the newest where a plain idiom asks the repository for it") {
  for (const char* commands :
       {"helm search repo r/app -o json | jq -r '.[0].version'",
        "helm search repo r/app -l -o json | jq -r '.[0].version // empty'",
        R"(helm search repo r/app -l -o json | jq -r 'map(select(.name == "r/app"))[0].version')",
        R"(helm search repo r/app -o json | jq -r '.[] | select(.name == "r/app") | .version')",
        R"(helm search repo r/app -o json | grep -o '"version":"[^"]*"' | head -1 | cut -d'"' -f4)",
        "helm search repo r/app -o yaml | awk '/^[[:space:]]*version:/ {print $2; exit}'",
        "helm -n lab search repo r/app -o yaml | sed -n 's/^  version: //p'",
        "helm search repo app --output yaml 2>/dev/null | yq e '.[0].version' - || true",
        "helm search repo r/app | tail -n 1 | awk '{print $2}'", "helm search repo app | grep r/app | cut -f2 | xargs",
        "helm search repo r/app --versions | awk 'NR==2 {print $2}'",
        "helm search repo r/app --versions | head -2 | tail -1 | awk '{print $2}'",
        "helm search repo r/app --versions | grep -v NAME | awk '{ print $2 }' | sort -V | tail -n 1",
        "helm show chart r/app | grep '^version:' | cut -d' ' -f2",
        "helm show chart app --repo http://r/ | yq .version",
        R"(C=$(helm show chart r/app); printf '%s\n' "$C" | awk '$1 == "version:" {print $2}')",
        R"x(f() { helm repo update >/dev/null; local c="$(helm show chart r/app)"; yq .version <<<"$c"; }; f)x"}) {
    CAPTURE(commands);
    CHECK(understood(running(with_version_from(commands))).subject.upgrade.to.empty());
  }
  for (const auto& [commands, range] : std::map<std::string, std::string>{
           {"helm search repo r/db --version ^5 >&2; helm search repo r/app --version ^1 | awk 'NR==2{print $2}'",
            "^1"},
           {"helm show chart r/app --devel | yq .version", ">0.0.0-0"},
           {"cat /config/version", "1.1.0"}}) {
    CAPTURE(commands);
    CHECK(understood(running(with_version_from(commands))).subject.upgrade.to == range);
  }
  CHECK(understood(running(kUpgrade + " --version=$(helm show chart r/app | yq .version)")).subject.upgrade.to.empty());
  CHECK(understood(running(kUpgrade + " --version '' --devel")).subject.upgrade.to == ">0.0.0-0");
}

TEST_CASE("a search is unknown where the row that it takes may be another chart's") {
  const std::vector<std::tuple<std::string, std::string, bool>> rows = {
      {"r/app | tail -1 | cut -f2", "app-crds", true},
      {"r/app | tail -1 | cut -f2", "my-app", false},
      {"r/app | grep -w r/app | tail -1 | cut -f2", "app-crds", true},
      {"r/app | grep '^r/app\\s' | tail -1 | cut -f2", "app-crds", false},
      {R"(r/app | awk '$1 == "r/app" {print $2}')", "app-crds", false},
      {"r/app -l | sed 1d | cut -f2 | sort -rV | head -1", "app-crds", true},
      {"r/app | awk 'NR==2 {print $2}'", "app-crds", false},
      {"r/app -o json | jq -r '.[0].version'", "app-crds", false},
      {"app -o json | jq -r '.[0].version'", "an-app", true},
      {"app -o json | jq -r '.[0].version'", "my-app", false},
      {"app | tail -1 | cut -f2", "db", true},
      {"app | grep r/app | cut -f2", "db", false}};
  for (const auto& [search, other, is_unknown] : rows) {
    CAPTURE(search, other);
    const auto check = understood(running(with_version_from("helm search repo " + search))).check_other_charts;
    if (is_unknown) {
      CHECK_THROWS_AS(check({other}), Error);
    } else {
      CHECK_NOTHROW(check({other}));
    }
  }
}

TEST_CASE("any other computed version is unknown") {
  const std::string newest = "V=$(helm show chart r/app | yq .version)\n";
  check_ways_out("to=RANGE",
                 mapped(Strings{"tr -d '\\n' </config/version",
                                "curl -s http://r/version",
                                "cat /tmp/version",
                                "curl -s http://r/index.yaml | yq '.entries.app[0].version'",
                                "helm search repo r/app >/dev/null; pick",
                                "helm search repo r/app --versions | grep ' 1\\.' | head -1 | awk '{print $2}'",
                                "helm search repo r/app --versions | tail -1 | awk '{print $2}'",
                                "helm search repo r/app -l | awk 'NR==3 {print $2}'",
                                "helm search repo r/app -l | sed 1d | cut -f2 | sort | tail -1",
                                "helm search repo r/app -l | sed 1d | cut -f2 | sort -V | head -1",
                                "helm search repo r/app -l --devel | sed 1d | cut -f2 | sort -V | tail -1",
                                "helm search repo r/app -l -o json | jq -r '.[1].version'",
                                "helm search repo r/app -o json | jq -r '.[0].app_version'",
                                "helm search repo r/app -o yaml | awk '/version:/ {print $2; exit}'",
                                "helm search repo r/app | awk 'NR==2 {print $3}'",
                                "helm search repo r/db -o json | jq -r '.[0].version'",
                                "helm search repo r/app --version \"$(pick)\" -o json | jq -r '.[0].version'",
                                "helm show chart app --repo http://other | yq .version",
                                "helm show chart r/app | grep version: | head -1 | cut -d: -f2",
                                "helm show chart r/app | yq .version | cut -d. -f1",
                                "helm show chart r/app | yq .version || echo 1.0.0"},
                        with_version_from));
  check_ways_out("to=RANGE", {newest + kUpgrade + " --version \"${V%.*}\"", newest + kUpgrade + " --version \"<$V\"",
                              newest + "b && V=1.0.0\n" + kUpgrade + " --version \"$V\"",
                              newest + "read -r V </config/version\n" + kUpgrade + " --version \"$V\"",
                              "if b; then " + kUpgrade + "; else " + kUpgrade + " --version \"$(pick)\"; fi"});
}

TEST_CASE("a chart in the pod's own files is of an unknown version") {
  const std::string pull = "helm pull r/app --version 1.1.0 --untar";
  check_ways_out("repo=URL to=RANGE",
                 {pull + "; helm upgrade web ./app", pull + "; helm upgrade web app",
                  pull + " -d charts; helm upgrade web charts/app", "git clone x charts; helm upgrade web charts/app",
                  "curl -O http://r/app-1.tgz; helm upgrade web app-1.tgz"});
  check_ways_out("to=RANGE", {pull + "; helm upgrade web app --repo http://r"});
  Json with_variable = running(pull + "; helm upgrade web ./app --version 1.2.0");
  pod_in(with_variable)["containers"][0]["env"] = yaml("[{name: REPO_URL, value: 'http://r'}]");
  CHECK(way_out(with_variable) == "to=RANGE");
  CHECK(understood(running(pull + "; " + kUpgrade + " --version 1.1.0")).subject.upgrade.to == "1.1.0");
}

TEST_CASE("any other helm command that may change the release is unknown") {
  const auto before = [](const std::string& commands) { return commands + "\n" + kUpgrade + " --install"; };
  check_ways_out("ignore-commands=uninstall",
                 mapped(Strings{"helm uninstall web", "helm -n lab uninstall db web || true", "helm uninstall \"$(b)\"",
                                "helm list -q | xargs helm uninstall", "log_and_run helm uninstall web",
                                "trap 'helm uninstall web' ERR", "X=`timeout 9 helm uninstall web`",
                                "helm status web | grep -q pending && helm uninstall web"},
                        before));
  check_ways_out("ignore-commands=delete", {before("helm delete web; helm install web r/app")});
  check_ways_out("ignore-commands=install",
                 {before("helm install web r/app --replace"), before("helm install web r/app $(b)")});
  check_ways_out("ignore-commands=mapkubeapis", {before("helm mapkubeapis web")});
  check_ways_out("ignore-commands=rollback",
                 {before("helm rollback web"), before("b && helm rollback web"), kUpgrade + "; helm rollback web",
                  before("helm status web | grep -q pending || helm rollback web"),
                  before("helm history web | grep -q failed && helm rollback web"),
                  before("helm status web | grep -q pending && helm rollback web 1"),
                  kUpgrade + "; curl -f http://web || helm rollback web"});
  check_ways_out("none is needed",
                 mapped(Strings{"helm uninstall db", "helm uninstall web -n other", "helm uninstall web --dry-run",
                                "helm install db r/db --replace", "helm status web || helm install web r/app",
                                "helm get values web; helm test web", "echo helm uninstall web",
                                "[ \"${RESET:-}\" = yes ] && helm uninstall web"},
                        before));

  Json in_init = running(kUpgrade);
  pod_in(in_init)["initContainers"] = yaml("[{name: clean, image: alpine/helm, args: [uninstall, web]}]");
  CHECK(way_out(in_init) == "ignore-commands=uninstall");
  Json with_flags = running(before("helm uninstall web"));
  with_flags["metadata"]["annotations"]["driftgate/upgrade-flags"] = "--reuse-values";
  CHECK(way_out(with_flags) == "ignore-commands=uninstall");
}

TEST_CASE("the rollback of a stuck release, or after a failed upgrade, needs no annotation") {
  const std::string status = "S=$(helm status web | awk '/^STATUS:/ {print $2}')\n";
  for (const std::string& recovery :
       Strings{status + "case $S in pending-upgrade|pending-r*) helm rollback web;; esac",
               status + "if [[ $S == pending* || $S = failed ]]; then helm rollback web 0 --wait; fi",
               status + "[ \"$S\" = deployed ] || helm rollback web \"$(helm history web | pick)\"",
               "if helm status web 2>&1 | grep -q 'STATUS: pending'; then helm rollback web; fi",
               "[ -z \"$(helm list --pending -q)\" ] || helm rollback web"}) {
    CAPTURE(recovery);
    CHECK_FALSE(understood(running(recovery + "\n" + kUpgrade)).subject.upgrade.flags.rolls_back);
  }
  for (const std::string& script :
       {kUpgrade + " || helm rollback web", "if ! retry " + kUpgrade + "; then helm rollback web; fi",
        kUpgrade + "\nif [ $? -ne 0 ]; then helm rollback web; fi"}) {
    CAPTURE(script);
    CHECK(understood(running(script)).subject.upgrade.flags.rolls_back);
  }
}

TEST_CASE("a values file that a program may have written is unknown") {
  const auto after = [](const std::string& command) {
    return "echo 'a: 1' >/tmp/v\n" + command + "\n" + kUpgrade + " -f /tmp/v";
  };
  check_ways_out(
      "upgrade-flags=FLAGS",
      mapped(Strings{R"(awk 'BEGIN {print "a: 2" > "/tmp/v"}')", R"(awk 'BEGIN {system("b")}')", "awk -f /tmp/program",
                     "sed -i s/1/2/ /tmp/v", "sed -n 'w /tmp/v' /config/v.yaml", "yq -i .a=2 /tmp/v",
                     "yq \"$(b)\" /tmp/v", "b | tee /tmp/v", "curl -so /tmp/v http://r", "curl -D /tmp/v http://r",
                     "wget http://r/v", "cp /config/v.yaml /tmp/v", "sort -o /tmp/v", "X=$(date >/tmp/v)",
                     "helm pull r/app --untar -d /tmp", "kubectl cp p:v /tmp/v",
                     "(sleep 1; echo b >/tmp/v) &\necho 'a: 1' >/tmp/v", "envsubst </config/v.yaml >/tmp/v"},
             after));
  check_ways_out("none is needed",
                 mapped(Strings{"helm list | awk 'NR > 1 {print $2}' | sed s/a/b/ | sort -V", "date >/tmp/w",
                                "curl -fsS http://r", "yq .a /tmp/v", "kubectl get pods"},
                        after));
}

TEST_CASE("a values file on a volume that another container writes is unknown") {
  const Json other = yaml("{name: other, image: busybox, volumeMounts: [{name: tmp, mountPath: /out}]}");
  Json from_init = running(kUpgrade + " -f /tmp/v");
  pod_in(from_init)["initContainers"].push_back(other);
  CHECK(way_out(from_init) == "upgrade-flags=FLAGS");

  Json own = running("echo 'a: 1' >/tmp/v; " + kUpgrade + " -f /tmp/v");
  pod_in(own)["initContainers"].push_back(other);
  CHECK(way_out(own) == "none is needed");
  pod_in(own)["initContainers"][0]["restartPolicy"] = "Always";
  CHECK(way_out(own) == "upgrade-flags=FLAGS");
}

TEST_CASE("a mount covers what a shallower one has there, in whichever order they are listed") {
  for (const bool is_first : {false, true}) {
    const auto covered_by = [&](const std::string& mount) {
      Json cron_job = running(kUpgrade + " -f /config/v.yaml");
      Json& container = pod_in(cron_job)["containers"][0];
      container["env"] = yaml("[{name: FILE, value: v.yaml}]");
      Json& mounts = container["volumeMounts"];
      mounts.insert(is_first ? mounts.begin() : mounts.end(), yaml(mount));
      return cron_job;
    };
    for (const auto& [mount, content] :
         std::map<std::string, std::string>{{"{name: site, mountPath: /config/v.yaml, subPath: v.yaml}", "a: 2"},
                                            {"{name: site, mountPath: /config/v.yaml, subPathExpr: $(FILE)}", "a: 2"},
                                            {"{name: site, mountPath: /config/other.yaml, subPath: v.yaml}", "a: 1"}}) {
      CHECK(understood(covered_by(mount)).secrets.values ==
            helm::ValuesSources{{"--values", content, "/config/v.yaml"}});
    }
    CHECK(way_out(covered_by("{name: tmp, mountPath: /config/v.yaml, subPath: made}")) == "upgrade-flags=FLAGS");
  }
}

TEST_CASE("helm is seen behind any wrapper, whatever its name") {
  for (const std::string wrapper : {"log_and_run", "on_error_retry 3", "/opt/logged", "timeout 60", "debug"}) {
    CAPTURE(wrapper);
    CHECK(understood(running(wrapper + " " + kUpgrade + " --reset-values")).subject.upgrade.flags.values_mode ==
          ValuesMode::kReset);
  }
}

}  // namespace driftgate::cronjob
