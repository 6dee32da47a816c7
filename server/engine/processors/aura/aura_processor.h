// Gives and takes granted effects at a beat, and looks only at the entities for which that may
// change anything.
//
// Each entity has the time of its next *check*: when its line or a nearby carrier's could take it
// over an edge, or it could leave the space that its last check looked at. A carrier that comes,
// goes, changes or turns *announces* that to the entities in the leaves of the octree around it,
// which brings their checks forward. A walker that comes into a leaf later is checked then.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <map>
#include <set>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include "engine/base/event_list.h"
#include "engine/processors/aura/carrier_grid.h"
#include "engine/processors/checkpoints.h"
#include "engine/processors/notices.h"
#include "engine/rules/archetype.h"
#include "engine/storage/entity_store.h"
#include "engine/storage/octree.h"
#include "engine/types.h"
#include "engine/world.h"

namespace tickwell {

// A world at a beat. Its prompt entities have made their cuts, and its octrees are up to date.
struct Beat {
  EntityStore& entities;
  std::span<const Archetype> archetypes;
  Micros time;
  const Workers& workers;
  std::function<const Octree&(const Archetype&)> octree_of;  // It builds one if need be.
};

class AuraProcessor {
 public:
  // For entities that have come, gone or moved, or whose routes, sides or auras may have changed.
  void NoteChanges(std::span<const EntityId> ids, std::size_t entities_in_world);
  void NoteChangeOfAll();

  // No beat before this changes anything, unless a change is noted or a prompt entity has a cut.
  Micros NextCheck(const EntityStore& entities) const;

  // Finds the entities whose granted effects are not what they should be. Returns how many it
  // looked at.
  std::size_t Decide(const Beat& beat);
  std::vector<EntityId> ThoseThatDiffer() const;
  // Updates each of them to the beat, and writes it. Returns how many they are.
  std::size_t Write(const Beat& beat, const Checkpoints& checkpoints, FrameEvents& events,
                    Notices& notices);

  std::size_t bytes() const;

 private:
  // Threads write to different chunks, so there is a list for each share of the chunks.
  static constexpr std::size_t kShares = 8;

  // What an entity should have: one of these for each effect, or one without a grant for nothing.
  struct Due {
    EntityId id{};
    const Grant* grant = nullptr;
  };

  // The checks of some place tables.
  struct alignas(64) Task {
    DueBuffers due;
    std::vector<const Carrier*> winners;  // Of one entity.
    std::array<std::vector<Due>, kShares> differences;
    std::size_t checks = 0;
  };
  struct Writer;
  using Carriers = std::unordered_multimap<EntityId, Carrier>;

  void ListAllCarriers(const EntityStore& entities);
  void Refresh(const Beat& beat, EntityId id);
  void ReadCarriers(const Beat& beat, Place place);
  CarrierGrid& GridOf(const Effect& effect);
  void Renew(const Beat& beat, Carriers::iterator known, Carrier carrier);
  void Retire(Carriers::iterator known);
  void FindCandidates(const Beat& beat, const Aura& aura, const Motion* before,
                      const Motion* after);
  void Announce(const Beat& beat, const Aura& aura, const Motion* before, const Motion* after);
  void CheckTable(const Beat& beat, PlaceTable& table, Task& task) const;
  void Check(const Beat& beat, Place place, Task& task) const;

  std::vector<EntityId> changed_;
  bool have_all_changed_ = true;

  Carriers carriers_;
  std::map<EffectIndex, CarrierGrid> grids_;  // Of the auras that have carriers.
  std::set<std::pair<Micros, const Carrier*>> ends_of_motions_;

  // Within one beat.
  bool are_all_due_ = false;
  std::size_t announced_ = 0;  // To how many entities.
  std::vector<Carrier> present_;
  std::vector<Carriers::node_type> retired_;
  std::vector<EntityId> candidates_;
  std::vector<PlaceTable*> due_tables_;
  std::vector<Task> tasks_;
  std::size_t last_checks_ = 0;
};

}  // namespace tickwell
