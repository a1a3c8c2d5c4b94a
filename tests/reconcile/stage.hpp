#pragma once

#include <atomic>
#include <deque>
#include <thread>

#include "cli/options.hpp"
#include "reconcile/oracle.hpp"

namespace driftgate::histories {

/// What all histories share: the server, the files that lead driftgate to it, and one that takes what it prints.
class Bench {
 public:
  Bench();
  Bench(const Bench&) = delete;
  Bench& operator=(const Bench&) = delete;
  ~Bench();

  /// Commands that run at one time have different seats. The server knows each by its login.
  static constexpr size_t kSeats = 3;
  cli::Options options(const Strings& words, size_t seat);
  /// All that was printed and logged since the last call.
  std::string take_output() const;

  Loopback server;

 private:
  TemporaryFolder folder_;
  Descriptor output_;
  Descriptor real_out_;
  Descriptor real_err_;
  std::map<Strings, cli::Options> parsed_;
};

/// How far a command may go before it has to wait.
struct Leash {
  size_t requests = SIZE_MAX;
  size_t writes = SIZE_MAX;
};

/// Runs each of driftgate's commands in a thread, and answers one command at a time, so that a seed decides the order.
class Stage {
 public:
  struct Actor {
    Call call;
    size_t seat = 0;
    std::deque<Loopback::Request> waiting;
    bool has_succeeded = false;
    std::atomic<bool> has_ended = false;
    std::jthread thread;
  };
  using Work = std::function<bool(const cli::Options&)>;

  Stage(Bench& bench, World& world, Oracle& oracle) : bench_(bench), world_(world), oracle_(oracle) {}
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;
  ~Stage();

  /// `work` does what `words` say, and returns whether that succeeded.
  Actor& launch(Call call, Strings words, const Work& work);
  /// Returns whether it succeeded, or nothing where it has not ended. Once it has ended, `actor` is gone.
  std::optional<bool> advance(Actor& actor, Leash leash = {});
  /// Refuses all its further requests, which to the cluster is the same as its death.
  void kill(Actor& actor);

  std::list<Actor> actors;

 private:
  void take_in(Loopback::Request request);
  void answer(Call& call, const Loopback::Request& request);
  void send(const Loopback::Request& request, Loopback::Answer answer) const;

  Bench& bench_;
  World& world_;
  Oracle& oracle_;
};

}  // namespace driftgate::histories
