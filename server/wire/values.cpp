#include "wire/values.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include <algorithm>

#include "common/refusals.h"
#include "engine/types.h"

namespace tickwell::wire {
namespace {

std::vector<double> ToVector(const google::protobuf::RepeatedField<double>& values) {
  return {values.begin(), values.end()};
}

std::optional<Range> ToRange(bool is_present, const v1::Range& range) {
  return If(is_present, Range{range.min(), range.max()});
}

}  // namespace

Micros ToMicros(const google::protobuf::Duration& duration) {
  constexpr std::int64_t kTooManySeconds = kMaxTime / kSecond + 1;
  const Micros micros =
      std::clamp(duration.seconds(), -kTooManySeconds, kTooManySeconds) * kSecond +
      (std::int64_t{duration.nanos()} + (duration.nanos() < 0 ? -500 : 500)) / 1000;
  const bool is_negative = duration.seconds() < 0 || duration.nanos() < 0;
  return is_negative ? std::min<Micros>(micros, -1) : micros;
}

google::protobuf::Duration ToDuration(Micros time) {
  google::protobuf::Duration duration;
  duration.set_seconds(time / kSecond);
  duration.set_nanos(static_cast<std::int32_t>(time % kSecond * 1000));
  return duration;
}

Result<std::optional<Tier>> ToTier(int lod, std::string_view field) {
  if (!v1::Lod_IsValid(lod)) {
    return InvalidArgument("{}: {} is no tier; use LOD_HIGH, LOD_MEDIUM, LOD_LOW or LOD_OFF", field,
                           lod);
  }
  if (lod == v1::LOD_UNSPECIFIED) return std::optional<Tier>();
  return std::optional(static_cast<Tier>(lod - v1::LOD_HIGH));
}

v1::Lod ToLod(Tier tier) { return static_cast<v1::Lod>(v1::LOD_HIGH + IndexOf(tier)); }

Position ToPosition(const v1::Position& position) {
  return {position.x(), position.y(), position.z()};
}

v1::Position ToMessage(const Position& position) {
  v1::Position message;
  message.set_x(position[0]);
  message.set_y(position[1]);
  message.set_z(position[2]);
  return message;
}

std::vector<EntityId> ToIds(const google::protobuf::RepeatedField<std::uint64_t>& ids) {
  std::vector<EntityId> converted;
  converted.reserve(static_cast<std::size_t>(ids.size()));
  for (const std::uint64_t id : ids) converted.push_back(EntityId{id});
  return converted;
}

std::vector<std::string> ToStrings(const Repeated<std::string>& texts) {
  return {texts.begin(), texts.end()};
}

std::vector<AttributeTest> ToTests(const Repeated<v1::AttributeTest>& tests) {
  return ConvertEach(tests, [](const v1::AttributeTest& test) {
    return AttributeTest{test.attribute(), ToComparison(test), test.of(), test.has_effect(),
                         test.lacks_effect()};
  });
}

PositionColumns ToColumns(const v1::Positions& positions) {
  return {ToVector(positions.x()), ToVector(positions.y()), ToVector(positions.z())};
}

void Describe(const PositionColumns& columns, v1::Positions& positions) {
  positions.mutable_x()->Add(columns[0].begin(), columns[0].end());
  positions.mutable_y()->Add(columns[1].begin(), columns[1].end());
  positions.mutable_z()->Add(columns[2].begin(), columns[2].end());
}

std::vector<AttributeColumn> ToColumns(const Repeated<v1::AttributeColumn>& columns) {
  return ConvertEach(columns, [](const v1::AttributeColumn& column) {
    return AttributeColumn{column.attribute(), ToVector(column.values())};
  });
}

std::vector<Viewer> ToViewers(const Repeated<v1::Viewer>& viewers) {
  return ConvertEach(viewers, [](const v1::Viewer& viewer) {
    return Viewer{viewer.name(), ToPosition(viewer.position()),
                  If(viewer.has_ttl(), ToMicros(viewer.ttl())), EntityId{viewer.follow()},
                  viewer.follow_key()};
  });
}

Scatter ToScatter(const v1::Scatter& scatter) {
  return {.seed = If(scatter.has_seed(), scatter.seed()),
          .position = {ToRange(scatter.has_x(), scatter.x()), ToRange(scatter.has_y(), scatter.y()),
                       ToRange(scatter.has_z(), scatter.z())},
          .attributes = ConvertEach(scatter.attributes(), [](const v1::AttributeRange& range) {
            return AttributeRange{range.attribute(), {range.min(), range.max()}};
          })};
}

void AddColumns(const std::vector<ValueColumn>& columns, const std::vector<std::string>& names,
                Repeated<v1::AttributeColumn>& messages) {
  for (const auto& [slot, values] : columns) {
    v1::AttributeColumn& column = *messages.Add();
    column.set_attribute(names[slot]);
    column.mutable_values()->Add(values.begin(), values.end());
  }
}

std::string SerializeInOrder(const google::protobuf::Message& message) {
  std::string bytes;
  bytes.reserve(message.ByteSizeLong());
  {
    google::protobuf::io::StringOutputStream stream(&bytes);
    google::protobuf::io::CodedOutputStream coded(&stream);
    coded.SetSerializationDeterministic(true);
    message.SerializeWithCachedSizes(&coded);
  }
  return bytes;
}

}  // namespace tickwell::wire
