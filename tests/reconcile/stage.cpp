#include "reconcile/stage.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <iostream>

#include "base/encoding.hpp"
#include "base/log.hpp"

namespace driftgate::histories {

Bench::Bench()
    : output_(open((folder_.path() / "output").c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600)),
      real_out_(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)),
      real_err_(fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0)) {
  write_file_atomically(folder_.path() / "helm", World::helm_program());
  std::filesystem::permissions(folder_.path() / "helm", std::filesystem::perms::owner_all);
  write_file_atomically(folder_.path() / "kubeconfig",
                        "current-context: lab\ncontexts: [{name: lab, context: {cluster: lab, user: lab}}]\n"
                        "users: [{name: lab, user: {}}]\nclusters: [{name: lab, cluster: {server: '" +
                            server.url() + "'}}]\n");
  std::cout.flush();
  dup2(output_.number(), STDOUT_FILENO);
  dup2(output_.number(), STDERR_FILENO);
}

Bench::~Bench() {
  dup2(real_out_.number(), STDOUT_FILENO);
  dup2(real_err_.number(), STDERR_FILENO);
}

cli::Options Bench::options(const Strings& words, size_t seat) {
  const std::string login = "seat-" + std::to_string(seat);
  const Strings line = Strings{"driftgate"} + words + Strings{"-n",           "lab",
                                                              "--kubeconfig", folder_.path() / "kubeconfig",
                                                              "--helm",       folder_.path() / "helm",
                                                              "--as",         login};
  if (!parsed_.contains(line)) {
    const std::vector<const char*> argv = mapped(line, [](const std::string& word) { return word.c_str(); });
    parsed_[line] = std::get<cli::Options>(cli::parse_options(static_cast<int>(argv.size()), argv.data()));
  }
  return parsed_.at(line);
}

std::string Bench::take_output() const {
  std::string text = read_file(folder_.path() / "output");
  std::filesystem::resize_file(folder_.path() / "output", 0);
  return text;
}

Stage::~Stage() {
  while (!actors.empty()) kill(actors.front());
}

Stage::Actor& Stage::launch(Call call, Strings words, const Work& work) {
  size_t seat = 0;
  while (std::ranges::count(actors, seat, &Actor::seat) > 0) ++seat;
  if (call.only) append(words, {"--release", world_.apps[*call.only].name});
  cli::Options options = bench_.options(words, seat);
  options.scope.is_scheduled = call.is_scheduled;

  Actor& actor = actors.emplace_back();
  actor.call = std::move(call);
  actor.seat = seat;
  oracle_.launched(actor.call);
  actor.thread = std::jthread([&actor, &server = bench_.server, options, work] {
    try {
      actor.has_succeeded = work(options);
    } catch (const Error& error) {
      log_error(error.sentence());
    }
    actor.has_ended = true;
    server.wake();
  });
  return actor;
}

std::optional<bool> Stage::advance(Actor& actor, Leash leash) {
  while (!actor.has_ended) {
    if (actor.waiting.empty()) {
      for (Loopback::Request& request : bench_.server.receive()) take_in(std::move(request));
      continue;
    }
    const Loopback::Request& request = actor.waiting.front();
    const bool writes = request.method != "GET" && !contains(request.query, "dryRun");
    if (leash.requests-- == 0 || (writes && leash.writes-- == 0)) {
      log_progress("(waits to " + request.method + " " + request.path + ")");
      return std::nullopt;
    }
    answer(actor.call, request);
    actor.waiting.pop_front();
  }
  const bool has_succeeded = actor.has_succeeded;
  oracle_.ended(actor.call, has_succeeded);
  actors.remove_if([&](const Actor& one) { return &one == &actor; });
  return has_succeeded;
}

void Stage::kill(Actor& actor) {
  actor.call.is_killed = true;
  advance(actor);
}

/// What another thread of a command asks, or asks in parallel, has an answer that does not depend on its moment.
void Stage::take_in(Loopback::Request request) {
  if (const auto constant = ObjectStore::constant_answer(request)) return send(request, *constant);
  const Strings basic = split_words(request.header("authorization"));
  const std::string login =
      basic.empty() ? request.header("impersonate-user") : split(base64_decode(basic.back()).value(), ':').front();
  for (Actor& actor : actors) {
    if (login != "seat-" + std::to_string(actor.seat)) continue;
    if (basic.empty()) return actor.waiting.push_back(std::move(request));
    return send(request, world_.answer_as_repository(request, actor.call.index.value_or(Listed())));
  }
  oracle_.require(false, "the model cannot tell who asks for " + request.path);
  send(request, {401});
}

void Stage::answer(Call& call, const Loopback::Request& request) {
  if (call.is_killed) return send(request, {401});
  oracle_.asks(call, request);
  const bool may_move_switch = request.method != "GET" && request.path == kCronJobPath;
  const Json before = may_move_switch ? world_.store.get(kCronJobPath) : Json();
  Loopback::Answer given = world_.store.answer(request);
  if (may_move_switch && world_.store.get(kCronJobPath) != before) oracle_.wrote_cron_job(call, before);
  for (size_t app = 0; app < world_.apps.size(); ++app) {
    const std::string state = "\"driftgate-" + world_.apps[app].name + '"';
    if (given.status == 200 && contains(request.body, "\"report.json\"") && contains(request.body, state))
      oracle_.wrote_report(call, app);
  }
  // The repository knows the command by the login that it finds in the upgrader's script.
  given.body = replace_all(given.body, "SEAT", request.header("impersonate-user"));
  send(request, std::move(given));
}

void Stage::send(const Loopback::Request& request, Loopback::Answer answer) const {
  const std::time_t seconds = world_.now.time_since_epoch().count();
  std::tm parts{};
  std::string date(64, '\0');
  date.resize(std::strftime(date.data(), date.size(), "Date: %a, %d %b %Y %T GMT", gmtime_r(&seconds, &parts)));
  answer.headers.push_back(date);
  Loopback::send(request, answer);
}

}  // namespace driftgate::histories
