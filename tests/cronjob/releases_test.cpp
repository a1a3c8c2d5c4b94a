#include "cronjob/cron_job.hpp"
#include "support/catch.hpp"

namespace driftgate::cronjob {
namespace {

/// "NAMESPACE/NAME CHART VALUES" of each, or its name and "?" for one with a problem.
std::string releases_in(const Json& cron_job, const source::Request& request = {.namespace_name = "lab"}) {
  return join(mapped(tasks_in(cron_job, request),
                     [](const source::Task& one) {
                       if (one.problem) return one.subject.name + "?";
                       return one.subject.namespace_name + "/" + one.subject.name + " " + one.secrets.chart + " " +
                              to_string(one.subject.upgrade.flags.values_mode);
                     }),
              "; ");
}

std::string upgrading(const std::string& words) { return "helm upgrade " + words + " --repo http://r\n"; }

}  // namespace

TEST_CASE("an upgrader has each release that its lines or its annotation name") {
  const std::string a = upgrading("a x --reuse-values");
  const std::string b = upgrading("b y");
  const std::string computed = upgrading("\"$(pick)\" z");
  CHECK(releases_in(nightly(a + b)) == "lab/a x reuse-values; lab/b y default");
  CHECK(releases_in(nightly(a + b, {{"release", "b"}})) == "lab/a x reuse-values; lab/b y default");
  CHECK(releases_in(nightly(b + upgrading("b y -n lab"))) == "lab/b y default");
  CHECK(releases_in(nightly("for n in p q; do " + upgrading("b y -n $n") + "done")) == "p/b y default; q/b y default");
  CHECK(releases_in(nightly(b + upgrading("b y -n \"$(pick)\""))) == "lab/b y default; b?");
  CHECK(releases_in(nightly(computed, {{"release", "c, d"}})) == "lab/c z default; lab/d z default");
  CHECK(releases_in(nightly("/opt/run", {{"release", "c,d"}, {"repo", "http://r"}, {"upgrade-flags", ""}})) ==
        "lab/c  default; lab/d  default");
  CHECK(releases_in(nightly("/opt/run")) == "?");
}

TEST_CASE("a line whose release is unknown is a problem until the annotation names it") {
  const std::string script = upgrading("a x") + upgrading("\"$(pick)\" x");
  const std::vector<source::Task> all = tasks_in(nightly(script, {{"release", "a"}}, {{"RELEASE_NAME", "a"}}));
  REQUIRE(all.size() == 2);
  CHECK(all[1].subject.name.empty());
  CHECK(all[1].problem.value().cure().ends_with("driftgate/release=a,NAME"));
  CHECK(releases_in(nightly(script, {{"release", "a,c"}})) == "lab/a x default; lab/c x default");
  CHECK(releases_in(nightly(script, {{"release", "a,a"}})) == "lab/a x default");
}

TEST_CASE("annotations about one release fill in only what another's line leaves open") {
  const std::map<std::string, std::string> stated = {
      {"release", "a"}, {"chart", "w"}, {"release-namespace", "p"}, {"upgrade-flags", "--reset-values"}};
  CHECK(releases_in(nightly(upgrading("a x") + upgrading("b y"), stated)) == "p/a w reset-values; lab/b y default");
  CHECK(releases_in(nightly(upgrading("a x") + upgrading("b y -n lab $MORE"), stated)) ==
        "p/a w reset-values; lab/b y reset-values");
}

TEST_CASE("the release that is asked for comes first, and alone gets the request's settings") {
  const std::vector<source::Task> all =
      tasks_in(nightly(upgrading("a x") + "helm upgrade b y --repo http://r || helm rollback b"),
               {.namespace_name = "lab",
                .release = "b",
                .to = "2.0.0",
                .words = {.plan_flags = {"--to", "2.0.0", "--policy", "p"}}});
  REQUIRE(mapped(all, [](const source::Task& one) { return one.subject.name; }) == Strings{"b", "a"});
  CHECK(mapped(all, &source::Task::is_asked) == std::vector{true, false});
  CHECK(mapped(all, [](const source::Task& one) { return one.subject.upgrade.to; }) == Strings{"2.0.0", ""});
  CHECK((all[0].subject.upgrade.flags.rolls_back && !all[1].subject.upgrade.flags.rolls_back));
  CHECK(all[1].subject.words.release_flags + all[1].subject.words.plan_flags ==
        Strings{"-n", "lab", "--release", "a", "--policy", "p"});
}

}  // namespace driftgate::cronjob
