#include "stored/export_data.h"

#include <optional>
#include <set>
#include <utility>

#include "common/refusals.h"
#include "engine/snapshot.h"
#include "stored/records.h"
#include "stored/saved_state.h"
#include "wire/config.h"

namespace tickwell::stored {
namespace {

// Parsed, an entity's key or instance takes many times its size in the data.
constexpr std::size_t kMaxMemoryForPart = 32 * kMaxExportBytes;

std::set<std::string> WithParents(const v1::WorldConfig& config,
                                  std::span<const std::string> entity_configs) {
  std::set<std::string> names(entity_configs.begin(), entity_configs.end());
  for (std::size_t size = 0; std::exchange(size, names.size()) != names.size();) {
    for (const v1::EntityConfig& entity_config : config.entity_configs()) {
      if (names.contains(entity_config.name())) names.insert(entity_config.parent());
    }
  }
  return names;
}

Status TooLarge() {
  return ResourceExhausted("it is past the limit of {} MiB, so no export gave it",
                           kMaxExportBytes >> 20);
}

class ExportLoader {
 public:
  Status Add(std::string_view payload) {
    const auto admit = [](std::size_t bytes) {
      return bytes <= kMaxMemoryForPart ? Status() : TooLarge();
    };
    TICKWELL_ASSIGN_OR_RETURN(const auto part, decoder_.Decode(payload, admit));
    if (!part) return {};
    size_ += part->ByteSizeLong();
    if (size_ > kMaxExportBytes) return TooLarge();
    if (!restorer_ && part->has_world()) return Begin(part->world());
    if (!restorer_ || !part->has_entities()) return Damage("its parts are out of order");
    TICKWELL_ASSIGN_OR_RETURN(const SavedEntities entities, ToSavedEntities(part->entities()));
    return restorer_->Add(entities);
  }

  Result<World> Finish() {
    TICKWELL_RETURN_IF_ERROR(decoder_.CheckEnd());
    if (!restorer_) return Damage("it holds no world");
    return std::move(*restorer_).Finish();
  }

 private:
  Status Begin(const v1::SavedWorld& head) {
    // Ids count from 1, and each takes a byte at least.
    if (head.next_id() > kMaxExportBytes) return TooLarge();
    Problems problems;
    auto restorer = WorldRestorer::Begin(wire::ToConfigWithoutStart(head.config(), problems),
                                         ToSavedHead(head), problems);
    if (problems.HasErrors())
      return Damage("its config is not usable: {}", restorer.status().message());
    TICKWELL_ASSIGN_OR_RETURN(restorer_, std::move(restorer));
    return {};
  }

  PartDecoder decoder_;
  std::optional<WorldRestorer> restorer_;
  std::size_t size_ = 0;
};

}  // namespace

v1::WorldConfig ConfigForExport(const v1::WorldConfig& config,
                                std::span<const std::string> entity_configs) {
  v1::WorldConfig needed;
  if (config.has_tick_rate()) needed.set_tick_rate(config.tick_rate());
  if (config.has_schemas()) *needed.mutable_schemas() = config.schemas();
  // Even an effect that no entity holds can make an attribute a stat.
  *needed.mutable_effects() = config.effects();
  // No aura acts in an export, and the entity configs that one names may be left out.
  for (v1::Effect& effect : *needed.mutable_effects()) {
    if (effect.has_aura()) effect.mutable_aura()->clear_entity_configs();
  }
  // Dropping what auras have granted may run actions.
  needed.set_seed(config.seed());
  const std::set<std::string> used = WithParents(config, entity_configs);
  std::set<std::string> profiles;
  for (const v1::EntityConfig& entity_config : config.entity_configs()) {
    if (!used.contains(entity_config.name())) continue;
    *needed.add_entity_configs() = entity_config;
    profiles.insert(entity_config.regeneration().profile());
  }
  for (const v1::RegenerationProfile& profile : config.regeneration_profiles()) {
    if (profiles.contains(profile.id())) *needed.add_regeneration_profiles() = profile;
  }
  return needed;
}

ExportData EncodeExport(World& exported, const v1::WorldConfig& config) {
  ExportData data;
  PartEncoder encoder(FileKind::kExport);
  const auto append = [&](const v1::FilePart& part) {
    data.size_before_compression += part.ByteSizeLong();
    encoder.Append(part, data.bytes);
  };
  WorldImage image(exported);
  v1::FilePart part;
  *part.mutable_world()->mutable_config() = config;
  Describe(image.head(), *part.mutable_world());
  append(part);
  while (const std::optional<SavedEntities> entities = image.TakeEntities()) {
    part.Clear();
    Describe(*entities, *part.mutable_entities());
    append(part);
  }
  data.bytes += encoder.Ending();
  return data;
}

Result<World> DecodeExport(std::string_view bytes) {
  // Compression and the headers of records may make it a little larger.
  if (bytes.size() > 2 * kMaxExportBytes) return TooLarge();
  RecordParser records(FileKind::kExport);
  records.Feed(bytes);
  ExportLoader loader;
  while (true) {
    TICKWELL_ASSIGN_OR_RETURN(const auto payload, records.Next());
    if (!payload) break;
    TICKWELL_RETURN_IF_ERROR(loader.Add(*payload));
  }
  TICKWELL_RETURN_IF_ERROR(records.CheckEnd());
  return loader.Finish();
}

}  // namespace tickwell::stored
