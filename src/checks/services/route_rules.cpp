#include <set>

#include "checks/services/check.hpp"
#include "rules/commands.hpp"
#include "rules/wording.hpp"
#include "world/routes.hpp"
#include "world/workloads.hpp"

namespace driftgate::checks::services {
namespace {

using world::Lack;
using world::Link;
using world::Relation;

/// A host is a name. A path, or a proxy's own expression, may have a token in it.
Text entrance_text(const world::Entrance& entrance) {
  const bool is_name =
      std::ranges::all_of(entrance.host, [](char c) { return is_alphanumeric(c) || contains("*-.", {&c, 1}); });
  const Text path = is_one_of(entrance.path, {"", "/"}) ? "" : as_foreign(entrance.path);
  if (entrance.host.empty()) return path.empty() ? "Requests for any host" : "Requests for " + path;
  return (is_name ? as_name(entrance.host) : as_foreign(entrance.host)) + path;
}

bool answers(const world::World& world, const Link& link) {
  return world::lack_of(world, link.to, link.port) == Lack::kNone;
}

/// The entrances that are lost for one reason.
struct LostRoute {
  ObjectRef object;  ///< The route that drops them or leads them astray; or the Service that does.
  Text why;
  bool is_removal = false;
  Texts entrances;
};

/// Follows each request that a namespace's routes answer now through the World after.
class RouteComparison {
 public:
  RouteComparison(const world::Worlds& worlds, const std::string& place, Outages& outages)
      : worlds_(worlds),
        scenario_(worlds.scenario),
        outages_(outages),
        routes_(worlds.now.with_links(Relation::kRoutes, place)),
        now_(routes_),
        after_(worlds.after.with_links(Relation::kRoutes, place)) {}

  std::map<std::string, LostRoute> lost() && {
    std::set<std::string> told;
    for (const Json* route : routes_) {
      for (const Link& link : world::links_of(*route, Relation::kRoutes)) {
        const std::vector<Link> later = heirs_of(link);
        const auto is_unchanged = [&](const Link& next) {
          return next.to.identity() == link.to.identity() && next.port == link.port &&
                 !outages_.contains(link.to.identity());
        };
        if (std::ranges::any_of(later, is_unchanged) ||
            std::ranges::any_of(later, std::bind_front(answers, std::cref(worlds_.after))) ||
            !answers(worlds_.now, link))
          continue;
        if (told.insert(world::key_of(link.entrance)).second) blame(reference_to(*route), link, later);
      }
    }
    return std::move(lost_);
  }

 private:
  /// A wider path or host that was there already takes the requests too, but does the job only with the same pods.
  std::vector<Link> heirs_of(const Link& link) const {
    std::vector<Link> later = after_.links_for(link.entrance);
    std::erase_if(later, [&](const Link& next) {
      const std::string key = world::key_of(next.entrance);
      const auto is_same = [&](const Link& old) { return world::key_of(old.entrance) == key; };
      return !is_same(link) && std::ranges::any_of(now_.links_for(next.entrance), is_same) &&
             !has_same_pods(link, next);
    });
    return later;
  }

  bool has_same_pods(const Link& link, const Link& next) const {
    if (link.to.identity() == next.to.identity()) return true;
    const Json* old = worlds_.now.find(link.to);
    const Json* later = worlds_.after.find(next.to);
    return old != nullptr && later != nullptr &&
           std::ranges::any_of(world::backers_of(worlds_.now, *old), [&](const Json* backer) {
             const ReleaseObject* own = scenario_.find(reference_to(*backer));
             const ReleaseObject* heir = own == nullptr ? nullptr : world::successor_of(worlds_, *own);
             return world::selects(*later, heir == nullptr ? *backer : heir->expected());
           });
  }

  void blame(const ObjectRef& route, const Link& link, const std::vector<Link>& later) {
    const Text entrance = entrance_text(link.entrance);
    const auto add = [&](const ObjectRef& object, const Text& why, bool is_removal) {
      LostRoute& lost = lost_.try_emplace(object.identity(), object, why, is_removal).first->second;
      lost.is_removal &= is_removal;
      lost.entrances.push_back(entrance);
    };
    if (later.empty()) {
      const Json* next = worlds_.after.find(route);
      world::Entrance of_any_class = link.entrance;
      of_any_class.ingress_class.clear();
      const bool moves = after_.links_for(of_any_class).size() > after_.links_for(link.entrance).size();
      const bool goes = next == nullptr || next->is_null();
      return add(
          route,
          goes ? "The " + scenario_.operation() + " would delete " + scenario_.named(route)
               : scenario_.named(route) + (moves ? " would move to another class" : " would no longer have that rule"),
          true);
    }
    const Link& next = later.front();
    const Lack lack = world::lack_of(worlds_.after, next.to, next.port);
    const auto outage = outages_.find(next.to.identity());
    const bool is_outage = outage != outages_.end() && world::lack_of(worlds_.now, next.to, next.port) == Lack::kNone;
    if (is_outage && outage->second.is_unbacked()) return outage->second.entrances.push_back(entrance);
    const Text port = as_name(plain_text(next.port));
    add(is_outage ? next.to : route,
        scenario_.named(route) + " would send it to " + scenario_.named(next.to) + ", which " +
            (lack == Lack::kService ? (is_outage ? "the " + scenario_.operation() + " deletes" : "does not exist")
             : lack == Lack::kPort  ? "would have no port " + port
                                    : "would have no pod to answer"),
        false);
  }

  const world::Worlds& worlds_;
  const Scenario& scenario_;
  Outages& outages_;
  world::Objects routes_;
  world::Router now_;
  world::Router after_;
  std::map<std::string, LostRoute> lost_;
};

/// The namespaces in which a route may be lost. No others are read.
std::set<std::string> places_at_stake(const Scenario& scenario, const Outages& outages) {
  std::set<std::string> places;
  for (const auto& [identity, outage] : outages) places.insert(reference_to(*outage.service).namespace_name);
  for (const ReleaseObject& object : scenario.objects) {
    const auto ways_in = [](const Json& route) {
      return mapped(world::links_of(route, Relation::kRoutes), [](const Link& link) {
        return Strings{world::key_of(link.entrance), link.entrance.ingress_class, link.to.identity(),
                       to_text(link.port)};
      });
    };
    if (world::has_links(object.ref, Relation::kRoutes) &&
        ways_in(object.live) != ways_in(world::version_after(object)))
      places.insert(object.ref.namespace_name);
  }
  return places;
}

}  // namespace

void judge_routes(const world::Worlds& worlds, Outages& outages, Drafts& findings) {
  const Scenario& scenario = worlds.scenario;
  for (const std::string& place : places_at_stake(scenario, outages)) {
    for (const auto& [identity, lost] : RouteComparison(worlds, place, outages).lost()) {
      const char* path = lost.object.is("", "Service") ? "spec.ports" : "spec";
      Draft finding =
          rules::target_finding(scenario, kRouteLost, lost.object, path, join_texts(lost.entrances, " ").raw());
      finding.is_removal = lost.is_removal;
      finding.causes = {change_at(lost.object, path)};
      finding.effect = leading_nowhere(lost.entrances);
      finding.summary = finding.effect + ". " + lost.why;
      finding.detail = "No other route in the namespace would serve it.";
      finding.facts = {{"entrances", lost.entrances}};
      rules::keep_or_let_go(
          scenario, lost.is_removal ? "serve it by another route" : "make the route and the Service agree", finding);
      findings.push_back(std::move(finding));
    }
  }
}

}  // namespace driftgate::checks::services
