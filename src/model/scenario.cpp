#include "model/scenario.hpp"

namespace driftgate::inline model {

void Remarks::cannot_check(const std::string& check, const Error& error, const std::string& shown_cause) {
  if (error.is_fault()) return errors.push_back(error);
  skipped.push_back({check, shown_cause});
}

bool Remarks::attempt(const std::function<void()>& step) {
  try {
    step();
    return true;
  } catch (const Error& error) {
    // Two steps may need the same thing.
    if (std::ranges::count(errors, error.cause(), &Error::cause) == 0) errors.push_back(error);
  } catch (const std::exception& error) {
    errors.emplace_back(std::string("unexpected fault: ") + error.what(), "Please report it as a bug.");
  }
  return false;
}

void Remarks::add(const Remarks& more) {
  notes = notes + more.notes;
  append(skipped, more.skipped);
  append(blind_spots, more.blind_spots);
  // Once the verdict is unknown, a later error is most likely the same trouble met again.
  if (errors.empty() && !more.errors.empty()) errors = {more.errors.front()};
}

const ReleaseObject* Scenario::find(const ObjectRef& ref) const {
  const std::string identity = ref.identity();
  if (indexed != objects.size()) {
    // New objects may stand anywhere.
    places.clear();
    for (indexed = 0; indexed < objects.size(); ++indexed) places.emplace(objects[indexed].ref.identity(), indexed);
  }
  const auto found = places.find(identity);
  if (found == places.end()) return nullptr;
  if (found->second < objects.size() && objects[found->second].ref.identity() == identity)
    return &objects[found->second];
  // The objects were put in order since.
  indexed = 0;
  return find(ref);
}

}  // namespace driftgate::inline model
