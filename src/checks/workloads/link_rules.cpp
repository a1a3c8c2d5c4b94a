#include "checks/workloads/check.hpp"
#include "checks/workloads/faults.hpp"
#include "rules/commands.hpp"
#include "rules/wording.hpp"
#include "world/services.hpp"

namespace driftgate::checks::workloads {
namespace {

using world::Link;
using world::Relation;

/// A Service that is there with no pods behind it is service-unbacked's business.
bool dangles(const world::World& world, const Link& link) {
  const Json* found = world.find(link.to);
  return found != nullptr &&
         (found->is_null() || (!link.port.is_null() && text_at(*found, {"spec", "type"}) != "ExternalName" &&
                               world::port_named(*found, link.port) == nullptr));
}

/// The objects with such links that the upgrade may bear on: its own, and the neighbours of what it takes away.
world::Objects linking_objects(const world::Worlds& worlds, Relation relation) {
  std::set<std::string> places;
  for (const ReleaseObject& object : worlds.scenario.objects) {
    const bool is_target = relation == Relation::kScales ? !pod_template(object.live).is_null()
                                                         : world::is_linked_to(object.ref, relation);
    const bool changes_ports = relation == Relation::kCalls && !object.live.is_null() &&
                               at(object.live, {"spec", "ports"}) != at(object.expected(), {"spec", "ports"});
    if (is_target && !object.hook && (world::is_gone(object) || changes_ports))
      places.insert(relation == Relation::kCalls ? "" : object.ref.namespace_name);
  }
  world::Objects objects = worlds.after.own();
  for (const std::string& place : places) append(objects, worlds.after.beside(world::kinds_with(relation), place));
  return objects;
}

/// A new object takes over those of the objects of its kind that go.
std::vector<Link> links_today(const Scenario& scenario, const ReleaseObject& user, Relation relation) {
  std::vector<Link> links = world::links_of(user.live, relation);
  if (!user.live.is_null()) return links;
  for (const ReleaseObject& object : scenario.objects) {
    if (object.ref.kind == user.ref.kind && object.is_removed()) append(links, world::links_of(object.live, relation));
  }
  return links;
}

/// Whether that field of the object names something that is there now, and would name nothing.
bool breaks(const Inventory& inventory, const std::vector<Link>& today, const Link& link) {
  const world::Worlds& worlds = inventory.worlds();
  const auto is_same = [&](const Link& old) {
    return old.to.identity() == link.to.identity() && old.port == link.port;
  };
  const bool is_old = std::ranges::any_of(today, is_same);
  const auto resolves = [&](const Link& old) {
    return (is_old ? is_same(old) : old.field == link.field) && !dangles(worlds.now, old);
  };
  if (today.empty() || (is_old && worlds.scenario.find(link.to) == nullptr)) return false;
  return dangles(worlds.after, link) && std::ranges::any_of(today, resolves) &&
         !is_made_by_controller(inventory, link.to);
}

Draft link_finding(const world::Worlds& worlds, const ObjectRef& user, const Link& link, Relation relation) {
  const Scenario& scenario = worlds.scenario;
  Draft finding = rules::target_finding(scenario, kDanglingReference, user, as_own(link.field), link.to.identity());
  const bool exists_now = !dangles(worlds.now, link);
  const Text port = worlds.after.find(link.to)->is_null() ? "" : "port " + as_name(plain_text(link.port)) + " of ";
  finding.effect = scenario.named(user) + " would name " + port + scenario.named(link.to);
  finding.summary =
      finding.effect + (exists_now ? ", which the " + scenario.operation() + " removes" : ", which will not exist");
  finding.detail = "At " + as_own(link.field) + ". " +
                   (relation == Relation::kCalls    ? "The API server's calls to it would fail."
                    : relation == Relation::kScales ? "It would scale nothing."
                                                    : "It needs that to work.");
  finding.facts = {{"kind", as_name(link.to.kind)},
                   {"name", as_name(link.to.name)},
                   {"key", nullptr},
                   {"suggestion", nullptr},
                   {"alreadyThere", false}};
  finding.causes = {change_at(link.to, "spec.ports")};
  if (relation == Relation::kScales) finding.action = Action::kWarn;
  if (scenario.find(user) == nullptr)
    finding.remedy = {rules::way(
        "Change it", "the chart does not own " + scenario.named(user) + "; make it name what will be there")};
  add_chart_remedy(scenario, "keep what is named", finding);
  return finding;
}

}  // namespace

void judge_links(Inventory& inventory, Drafts& findings) {
  const world::Worlds& worlds = inventory.worlds();
  for (const Relation relation : {Relation::kNames, Relation::kCalls, Relation::kScales}) {
    for (const Json* later : linking_objects(worlds, relation)) {
      const std::vector<Link> links = world::links_of(*later, relation);
      if (links.empty()) continue;
      const ObjectRef user = reference_to(*later);
      const ReleaseObject* own = worlds.scenario.find(user);
      const std::vector<Link> today = own == nullptr ? links : links_today(worlds.scenario, *own, relation);
      std::set<std::string> named;
      for (const Link& link : links) named.insert(link.to.identity());
      std::set<std::string> told;
      for (const Link& link : links) {
        // A new name counts only where it takes the place of one that goes.
        std::vector<Link> replaced = today;
        std::erase_if(replaced, [&](const Link& old) {
          return old.to.identity() != link.to.identity() && named.contains(old.to.identity());
        });
        if (breaks(inventory, replaced, link) && told.insert(link.to.identity()).second)
          findings.push_back(link_finding(worlds, user, link, relation));
      }
    }
  }
}

}  // namespace driftgate::checks::workloads
