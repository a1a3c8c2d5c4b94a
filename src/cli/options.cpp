#include "cli/options.hpp"

#include <unistd.h>

#include <CLI/CLI.hpp>

#include "base/log.hpp"
#include "cli/commands.hpp"
#include "cli/completion.hpp"
#include "cli/helm_words.hpp"
#include "helm/flags.hpp"

namespace driftgate {
namespace {

constexpr const char* kUpgradeGroup = "Which upgrade (by default the upgrader's)";

constexpr const char* kExamples = R"(Examples:
  driftgate --plan -- helm upgrade web ./chart -n lab
                                              is this upgrade safe? It takes `helm rollback` too
  driftgate upgrade web ./chart -n lab        the same, and run it if so
  driftgate drift -A                          what has been patched in this cluster?
  driftgate --plan -n lab --diff              is the CronJob's next upgrade safe, and what does it change?
  driftgate adopt -n lab > keep.yaml          values that keep the endangered patches
  driftgate reconcile -n lab                  pause or resume the upgrader to match
  driftgate accept 4be1a09c -n lab --reason "no longer needed"
  driftgate keep -n lab | kubectl apply -f -  keep the endangered connections for good
  driftgate netpol diff old/ new/
  driftgate netpol check --from lab:role=worker --to lab/results-proxy --port TCP/8888

Exit codes of --plan and status: 0 permit, 2 hold, 1 unknown or any error.)";

/// Declares the flags, and turns what was given into Options.
class OptionParser {
 public:
  OptionParser() {
    app_.footer(kExamples);
    app_.get_formatter()->column_width(32);
    app_.require_subcommand(0, 1);
    app_.fallthrough();
    CLI::Option* plan = app_.add_flag("--plan", plan_, "Say what the next upgrade would do, and change nothing");
    app_.add_flag("--guard", options_.guard, "In the upgrader's pod: exit 0 on unknown too, under onUnknown: leave")
        ->needs(plan);
    declare_commands();
    declare_where();
    declare_fleet();
    declare_upgrade();
    declare_output();
    declare_announcing();
  }

  std::variant<Options, int> parse(int argc, const char* const* argv) {
    // A pipeline takes the exit code 0 for a permit, so a word that only looks like these must not give it.
    const Words given = split_helm_words({argv + 1, argv + argc}, [&](const std::string& word) {
      const CLI::Option* option = word.starts_with('-') ? app_.get_option_no_throw(word) : nullptr;
      return option != nullptr && option->get_items_expected_min() > 0;
    });
    const Strings& words = given.own;
    if (!given.helm && asks_for_own_version(words)) {
      print("driftgate " DRIFTGATE_VERSION "\n");
      return kExitOk;
    }
    try {
      app_.parse(Strings(words.rbegin(), words.rend()));
    } catch (const CLI::Success& finished) {
      if (!is_listed("-h", words) && !is_listed("--help", words))
        throw Error("an argument reads as -h joined with other letters", "A long flag takes two dashes.");
      return app_.exit(finished);
    } catch (const CLI::ExtrasError&) {
      choose_log_format();
      throw unexpected_word();
    } catch (const CLI::ParseError& error) {
      choose_log_format();
      throw Error(Redactor().scrub(error.what()), "See driftgate --help.");
    }
    choose_log_format();
    const bool has_command = !app_.get_subcommands().empty() && !app_.got_subcommand("plan");
    plan_ |= app_.got_subcommand("plan");
    if (plan_ && is_one(Verb::kHelm, Verb::kUpgrade))
      throw Error("--plan is a command of its own", "A helm line follows two dashes: driftgate --plan -- helm ...");
    if (plan_ == has_command) {
      throw Error(plan_ ? "--plan is a command of its own" : "no command was given",
                  "Try `driftgate --plan -- helm upgrade RELEASE CHART` or `driftgate --plan -n NAMESPACE`, or see "
                  "driftgate --help.");
    }
    if (!plan_ && options_.verb != Verb::kAdopt && app_.count("--version") > 0)
      throw Error("--version goes alone, or with --plan", "Use --to to name the chart's version.");
    if (!shell_.empty()) {
      print(completion_script(app_, shell_));
      return kExitOk;
    }
    if (given.helm) {
      check_helm_line();
      take_helm_line(given, options_);
    } else {
      take_plugin_variables(options_.scope);
    }
    finish();
    return options_;
  }

 private:
  /// With a command or a value, --version is taken for the chart's.
  bool asks_for_own_version(const Strings& words) const {
    const auto flag = std::ranges::find(words, "--version");
    const Strings commands = mapped(app_.get_subcommands({}), [](const CLI::App* one) { return one->get_name(); });
    return flag != words.end() && (flag + 1 == words.end() || flag[1].starts_with('-')) &&
           std::ranges::none_of(
               words, [&](const std::string& word) { return word.starts_with("--plan") || is_listed(word, commands); });
  }

  CLI::App* command(const std::string& name, Verb verb, const std::string& description, CLI::App* parent = nullptr) {
    CLI::App* declared = (parent == nullptr ? app_ : *parent).add_subcommand(name, description)->group("Commands");
    declared->footer("It also takes the flags in driftgate --help, such as -n NAMESPACE.");
    return declared->callback([this, verb] { options_.verb = verb; });
  }

  void declare_helm_commands() {
    const std::string arguments =
        "It takes the arguments of `helm upgrade`: RELEASE CHART [FLAGS]. Among them may stand driftgate's\n"
        "--accept, --diff, --show-values, --verbose, --policy, --predict, --helm and --report-dir.";
    command("upgrade", Verb::kUpgrade, "Plan `helm upgrade` with these arguments, and run it on a permit")
        ->footer(arguments + "\nThe exit code is Helm's; or 2 for a hold and 1 for unknown, and Helm was not run.");
    command("plan", Verb::kPlan, "Short for --plan -- helm upgrade")->footer(arguments);
    command("helm", Verb::kHelm, "Stand in for helm: guard `helm upgrade`, and pass all else on");
    command("drift", Verb::kDrift, "List the patches on every Helm release; exit 0 if none, 2 if some");
    command("adopt", Verb::kAdopt, "Print a values file that keeps the endangered patches; exit 2 if not all")
        ->footer(
            "It takes the flags of --plan, or `-- helm upgrade ...`. -o kustomize prints patches for a post-renderer.");
  }

  void declare_commands() {
    declare_helm_commands();
    command("reconcile", Verb::kReconcile, "Plan, pause or resume the upgrader to match, and store the report")
        ->add_flag("--observe", options_.scope.observes, "A trial: store and announce the verdict, but begin no pause");
    CLI::App* status = command("status", Verb::kStatus, "Show the last stored verdict, its age, and who paused");
    status->add_option("--max-age", max_age_, "Exit 1 if the verdict is older than this, such as 15m");
    status->add_flag("--last-hold", options_.last_hold, "Show the report of the last hold, even after the resume");
    CLI::App* accept = command("accept", Verb::kAccept, "Let the upgrade go ahead despite these findings");
    accept->add_option("ID", options_.findings, "The id of each, as the report shows it")->required();
    accept->add_option("--reason", options_.reason, "Why; it is recorded with your name. Required, but to withdraw");
    accept->add_option("--for", how_long_,
                       "How long, such as 48h; at most until the finding changes or the release is upgraded");
    accept->add_flag("--withdraw", options_.withdraws, "Instead, take their acceptance back")->excludes("--for");
    CLI::App* hold = command("hold", Verb::kHold, "Pause the upgrader until `driftgate resume`");
    hold->add_option("--reason", options_.reason, "Why; it is recorded with your name")->required();
    hold->add_option("--for", how_long_, "How long at most, such as 48h");
    CLI::App* resume = command("resume", Verb::kResume, "Lift a hold by hand; findings still hold");
    resume->add_option("--reason", options_.reason, "Why; it is recorded with your name");
    resume->add_flag("--take-over", options_.takes_over,
                     "Instead, make another's pause driftgate's, to be lifted once nothing holds");
    command("keep", Verb::kKeep, "Print NetworkPolicies that keep the endangered connections");
    declare_netpol();
    declare_chart();
    app_.add_subcommand("completion", "Print the completion script for a shell")
        ->group("Commands")
        ->add_option("SHELL", shell_, "Try: source <(driftgate completion bash)")
        ->check(CLI::IsMember({"bash", "zsh", "fish"}))
        ->required();
  }

  void declare_chart() {
    CLI::App* chart =
        app_.add_subcommand("chart", "Checks for a chart's author")->group("Commands")->require_subcommand(1);
    CLI::App* check = command("check", Verb::kChartCheck,
                              "Catch a version collision before it ships; exit 0 if clear, 2 if not", chart);
    check->add_option("DIR", options_.paths, "The chart's folder")->expected(1)->required();
    check->add_option("--repo", options_.scope.request.repository, "Compare with what this repository has published");
    check->add_option("--against", options_.against, "Compare with the tip of this git branch, such as origin/main");
  }

  void declare_netpol() {
    CLI::App* netpol =
        app_.add_subcommand("netpol", "Ask what NetworkPolicies allow")->group("Commands")->require_subcommand(1);
    command("diff", Verb::kNetpolDiff, "List the connections that differ; exit 0 if none, 2 if some", netpol)
        ->add_option("PATHS", options_.paths, "OLD and NEW: each a file, a folder, or - for standard input")
        ->expected(2)
        ->required();
    CLI::App* check =
        command("check", Verb::kNetpolCheck, "Say if one connection is allowed; exit 0 if so, 2 if not", netpol);
    check->add_option("PATH", options_.paths, "Files, folders, or - for standard input; without any, the live cluster");
    check->add_option("--from", options_.from, "NAMESPACE/NAME, NAMESPACE:key=value,... or an IP address")->required();
    check->add_option("--to", options_.scope.request.to, "The same, for the destination")->required();
    check->add_option("--port", options_.port, "Such as TCP/80")->required();
  }

  CLI::Option* text(const std::string& name, std::string& into, const std::string& type,
                    const std::string& description) {
    return app_.add_option(name, into, description)
        ->type_name(type)
        ->group(group_)
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  }

  void declare_where() {
    Request& request = options_.scope.request;
    group_ = "Which release";
    CLI::Option* in_namespace =
        text("-n,--namespace", request.namespace_name, "NAME", "The upgrader's namespace; by default the context's");
    CLI::Option* cron_job =
        text("--cronjob", request.cron_job, "NAME", "The upgrader, where it has no label or annotation");
    text("--release", request.release, "NAME", "The release; it need not have an upgrader");
    app_.add_flag("-A,--all-namespaces", options_.scope.all_namespaces, "Every upgrader that can be seen")
        ->group(group_)
        ->excludes(in_namespace, cron_job);
    text("--kubeconfig", options_.scope.sign_in.kubeconfig, "FILE",
         "By default $KUBECONFIG, ~/.kube/config, or the pod's account");
    text("--context", options_.scope.sign_in.context, "NAME", "The kubeconfig's context");
    text("--as", options_.scope.sign_in.impersonate, "USER", "Act as this user, such as system:serviceaccount:NS:NAME");
  }

  void declare_fleet() {
    group_ = "Fleets (--plan and reconcile)";
    app_.add_flag("--as-upgrader", options_.scope.as_upgrader, "Act for each release as its upgrader's ServiceAccount")
        ->group(group_);
    app_.add_option("--expect", options_.scope.request.expected,
                    "With -A: this CronJob is an upgrader, and unknown if it cannot be gated")
        ->type_name("NAMESPACE/NAME")
        ->allow_extra_args(false)
        ->group(group_);
    text("--shard", shard_, "INDEX/COUNT", "Only this share of the releases, counted from 0");
    text("--jobs", jobs_, "COUNT", "How many releases at once; by default 2");
  }

  void check_fleet() {
    if (options_.verb != Verb::kPlan && options_.verb != Verb::kReconcile &&
        (options_.scope.as_upgrader || !shard_.empty() || !options_.scope.request.expected.empty())) {
      throw Error("--as-upgrader, --expect and --shard go with --plan and reconcile", "Use --as, with -n.");
    }
    for (const std::string& name : options_.scope.request.expected) {
      const Strings parts = split(name, '/');
      if (parts.size() != 2 || is_listed("", parts)) throw Error("--expect " + name + " is not NAMESPACE/NAME");
      if (!options_.scope.all_namespaces || !options_.scope.request.release.empty())
        throw Error("--expect goes with -A, and without --release");
    }
    if (!shard_.empty()) {
      const Strings parts = split(shard_, '/');
      options_.scope.shard = parse_integer(parts.front()).value_or(-1);
      options_.scope.shards = parts.size() == 2 ? parse_integer(parts.back()).value_or(0) : 0;
      if (options_.scope.shard < 0 || options_.scope.shard >= options_.scope.shards)
        throw Error("--shard " + shard_ + " is no share", "Write it like 0/4, 1/4, 2/4 or 3/4.");
    }
    const int64_t jobs = jobs_.empty() ? 2 : parse_integer(jobs_).value_or(0);
    if (jobs < 1 || jobs > 64) throw Error("--jobs " + jobs_ + " is not a number from 1 to 64");
    options_.scope.jobs = static_cast<size_t>(jobs);
  }

  void declare_upgrade() {
    Request& request = options_.scope.request;
    group_ = kUpgradeGroup;
    text("--repo", request.repository, "URL", "The chart repository");
    text("--chart", request.chart, "NAME|PATH", "A chart in the repository, a local folder or archive, or oci://...");
    text("--username", request.repository_username, "NAME", "For the repository; by default $DRIFTGATE_REPO_USERNAME");
    text("--password-file", request.repository_password_file, "FILE",
         "Its password; by default $DRIFTGATE_REPO_PASSWORD");
    text("--ca-file", request.repository_ca_file, "FILE",
         "The repository's own CA; by default $DRIFTGATE_REPO_CA_FILE");
    app_.add_flag("--plain-http", request.plain_http, "Reach an OCI registry without TLS")->group(group_);
    text("--to", request.to, "VERSION|RANGE", "By default the newest stable version");
    text("--version", request.to, "VERSION|RANGE", "With --plan, as --to. Alone, it prints driftgate's own version")
        ->excludes("--to");
    text("--helm", request.helm, "PATH", "By default helm3 or helm4 on PATH, else helm");
    for (const HelmFlag& flag : helm_flags()) declare_helm_flag(flag);
  }

  /// Those that change nothing are taken, so that the flags of a real line can be pasted, but not listed.
  void declare_helm_flag(const HelmFlag& flag) {
    const std::string name(flag.name);
    const bool is_applied = flag.use == HelmFlag::Use::kApplied;
    const bool has_own_meaning = is_one_of(name, {"--help", "--output", "--timeout", "--v"});
    const bool is_taken = is_applied ||
                          is_one_of(name, {"--devel", "--pass-credentials", "--insecure-skip-tls-verify"}) ||
                          (flag.use == HelmFlag::Use::kHarmless && !has_own_meaning);
    if (!is_taken || find_helm_flag(name) != &flag) return;
    const std::string names = flag.letter == 0 ? name : std::string{'-', flag.letter, ','} + name;
    CLI::Option* option = flag.takes == HelmFlag::Takes::kSwitch ? app_.add_flag(names) : app_.add_option(names);
    option->description("As in helm upgrade")->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    if (flag.takes == HelmFlag::Takes::kOptionalChoice || name == "--server-side")
      option->expected(0, 1)->default_str("true");
    if (flag.needs_value()) option->type_name(name.starts_with("--set") ? "KEY=VALUE" : "VALUE");
    helm_flags_.push_back(option->group(flag.use == HelmFlag::Use::kHarmless ? "" : group_));
  }

  void declare_output() {
    group_ = "Judging and reporting";
    text("--policy", options_.scope.policy_file, "FILE", "A policy to lay over the built-in one");
    text("--intended-values", options_.scope.request.intended_values, "FILE",
         "The values that the release should have");
    text("--predict", predict_, "HOW", "By default with the server's dry-runs; local needs no right to write")
        ->check(CLI::IsMember({"server", "local"}));
    app_.add_option("--accept", options_.scope.request.accepted, "Let this finding through, for this run only")
        ->type_name("ID")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->group(group_);
    text("-o,--output", options_.output, "FORMAT", "By default text; adopt has values and kustomize")
        ->check(CLI::IsMember({"text", "json", "markdown", "html", "metrics", "values", "kustomize"}));
    text("--report-dir", options_.report_dir, "DIR", "Also write report.json, report.md, report.html and metrics.prom");
    text("--log-format", log_format_, "FORMAT", "Of standard error; by default text")
        ->check(CLI::IsMember({"text", "json"}));
    app_.add_flag("-v,--verbose", options_.verbose, "Every finding, with shipped, live and after values")
        ->group(group_);
    app_.add_flag("--diff", options_.diff, "Show what the upgrade changes, as a diff of YAML")->group(group_);
    app_.add_flag("--show-values", options_.shows_values,
                  "Show your values without a terminal or in CI too; never a Secret's data")
        ->group(group_);
    text("--timeout", timeout_, "DURATION", "For the whole run; by default 2m, and 10m for adopt");
  }

  void declare_announcing() {
    group_ = "Announcing (reconcile only)";
    text("--webhook-url-file", options_.audience.webhook_url_file, "FILE",
         "Holds the URL to tell when the verdict changes; by default $DRIFTGATE_WEBHOOK_URL is that URL");
    text("--webhook-format", options_.audience.webhook_format, "FORMAT", "By default json")
        ->check(CLI::IsMember({"json", "slack"}));
    text("--pushgateway", options_.audience.pushgateway, "URL", "Push the metrics to this Prometheus Pushgateway");
  }

  /// From the words as given, so that a mistake in another flag is logged in that format too.
  void choose_log_format() const {
    const Strings& given = app_.get_option("--log-format")->results();
    if (!given.empty() && given.back() == "json") log_as_json();
  }

  template <typename... Verbs>
  bool is_one(Verbs... verbs) const {
    return ((options_.verb == verbs) || ...);
  }

  Strings output_formats() const {
    using enum Verb;
    if (is_one(kAdopt)) return {"values", "kustomize"};
    if (is_one(kStatus)) return {"text", "json", "markdown", "html"};
    return is_one(kPlan, kUpgrade, kReconcile, kDrift) ? Strings{"text", "json", "markdown", "html", "metrics"}
                                                       : Strings{"text", "json"};
  }

  void check_reporting() const {
    using enum Verb;
    if (options_.diff && (options_.output != "text" || !is_one(kPlan, kUpgrade, kReconcile))) {
      throw Error("--diff goes with the text of --plan and reconcile", "The page of -o html always has the diff.");
    }
    if (app_.count("--output") > 0 && !is_listed(options_.output, output_formats()))
      throw Error("-o " + options_.output + " is not for this command",
                  "Use one of: " + join(output_formats(), ", ") + ".");
    if (app_.count("--accept") > 0 && !is_one(kPlan, kUpgrade, kKeep, kAdopt))
      throw Error("--accept is for one run of --plan or upgrade",
                  "For the upgrader, use: driftgate accept ID --reason TEXT");
    if (is_one(kReconcile)) return;
    if (!options_.audience.pushgateway.empty() || !options_.audience.webhook_url_file.empty()) {
      log_warning("only `driftgate reconcile` uses --pushgateway and --webhook-url-file");
    }
    if (!options_.report_dir.empty() && !is_one(kPlan, kUpgrade, kDrift))
      throw Error("--report-dir is only for --plan and reconcile, upgrade and drift", "Use -o here.");
  }

  Error unexpected_word() const {
    const Strings extras = app_.remaining(true);
    const std::string word = extras.empty() ? "" : extras.front().substr(0, extras.front().find('='));
    Strings known;
    for (const CLI::Option* option : app_.get_options()) known.push_back(option->get_name());
    if (is_one_of(word, {"helm", "rollback"}))
      return Error("unexpected argument " + word, "A helm line follows two dashes: driftgate --plan -- helm ...");
    for (const CLI::App* declared : app_.get_subcommands({})) known.push_back(declared->get_name());
    const auto likely = nearest_word(word, known);
    return Error("unexpected argument " + word + (likely ? "; did you mean " + *likely + "?" : ""),
                 "See driftgate --help.");
  }

  static std::chrono::milliseconds duration_of(const std::string& flag, const std::string& given) {
    const auto duration = parse_duration(given);
    if (!duration || duration->count() == 0)
      throw Error(flag + " " + given + " is not a duration", "Try 90s, 5m or 48h.");
    return *duration;
  }

  /// What the line says, driftgate's own flags must not say too.
  void check_helm_line() const {
    if (options_.verb == Verb::kReconcile || options_.guard)
      throw Error("a helm line has no upgrader to gate", "Use: driftgate upgrade RELEASE CHART [FLAGS]");
    for (const CLI::Option* option : app_.get_options()) {
      const std::string name = option->get_name();
      const bool is_about_upgrade =
          std::ranges::count(helm_flags_, option) > 0 || (option->get_group() == kUpgradeGroup && name != "--helm");
      if (option->count() > 0 && (is_about_upgrade || is_one_of(name, {"--release", "--cronjob", "--all-namespaces",
                                                                       "--as-upgrader", "--expect", "--shard"}))) {
        throw Error(name + " does not go with a helm line", "Say it on that line, as Helm spells it.");
      }
    }
  }

  void finish() {
    check_reporting();
    check_fleet();
    // A search renders many times.
    if (is_one(Verb::kAdopt)) options_.scope.timeout = std::chrono::minutes(10);
    if (!timeout_.empty()) options_.scope.timeout = duration_of("--timeout", timeout_);
    if (app_.got_subcommand("status") && app_.get_subcommand("status")->count("--max-age") > 0)
      options_.max_age = duration_of("--max-age", max_age_);
    options_.scope.is_scheduled = isatty(STDIN_FILENO) == 0 && isatty(STDERR_FILENO) == 0;
    const CLI::App* chosen = app_.get_subcommands().empty() ? &app_ : app_.get_subcommands().front();
    if (is_one(Verb::kAccept, Verb::kHold) && chosen->count("--for") > 0)
      options_.how_long = duration_of("--for", how_long_);
    if (is_one(Verb::kAccept, Verb::kHold) && !options_.withdraws && trim(options_.reason).empty()) {
      throw Error(chosen->count("--reason") == 0 ? "--reason is required" : "--reason is empty",
                  "Say why, for whoever finds this later.");
    }
    const auto repeated = [](const std::string& flag, const std::string& value) {
      const bool may_hold_token = is_one_of(flag, {"--repo", "--chart", "--username"});
      return value.empty() ? Strings() : Strings{flag, may_hold_token ? Redactor().scrub(value) : value};
    };
    Request& request = options_.scope.request;
    request.wants_diff = options_.diff || options_.output == "html" || !options_.report_dir.empty();
    request.sign_in_flags = repeated("--kubeconfig", options_.scope.sign_in.kubeconfig) +
                            repeated("--context", options_.scope.sign_in.context);
    // A file in the pod is not on the machine where its suggestions are typed.
    const bool in_pod = !environment("KUBERNETES_SERVICE_HOST").empty();
    const auto repository = parse_url(request.repository);
    request.plan_flags =
        repeated("--repo", repository && !repository->user.empty() ? repository->text : request.repository) +
        repeated("--chart", request.chart) + repeated("--to", request.to) +
        repeated("--helm", request.line ? "" : request.helm) + repeated("--predict", predict_) +
        repeated("--policy", in_pod ? "" : options_.scope.policy_file) +
        repeated("--intended-values", in_pod ? "" : request.intended_values) +
        repeated("--username", request.repository_username) +
        repeated("--password-file", request.repository_password_file) +
        repeated("--ca-file", request.repository_ca_file) + (request.plain_http ? Strings{"--plain-http"} : Strings());
    for (const CLI::Option* flag : helm_flags_) {
      const std::string name = "--" + flag->get_lnames().front();
      for (const std::string& value : flag->results())
        take_helm_flag(name, value.empty() && !name.starts_with("--set") ? "true" : value, request);
    }
    request.upgrade_flags = parse_helm_line(request.upgrade_flags.run);
    request.only_looks = is_one(Verb::kPlan, Verb::kKeep, Verb::kAdopt);
    request.predicts_locally = predict_ == "local";
  }

  CLI::App app_{"driftgate predicts what a Helm upgrade would do, and holds it while it would do harm.", "driftgate"};
  Options options_;
  bool plan_ = false;
  std::string shard_;
  std::string jobs_;
  std::string timeout_;
  std::string how_long_;
  std::string predict_;
  std::string max_age_;
  std::string log_format_;
  std::string shell_;
  std::string group_;
  std::vector<CLI::Option*> helm_flags_;
};

}  // namespace

std::variant<Options, int> parse_options(int argc, const char* const* argv) { return OptionParser().parse(argc, argv); }

}  // namespace driftgate
