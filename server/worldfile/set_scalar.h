#pragma once

#include <google/protobuf/descriptor.h>
#include <google/protobuf/message.h>

#include <string_view>

#include "engine/status.h"

namespace tickwell::worldfile {

// Whether the field is written as one value. A duration is, though it is a message.
bool IsScalar(const google::protobuf::FieldDescriptor& field);

// Reads `text` as the field's type, and sets the field, or adds to it if it is a list.
Status SetScalar(std::string_view text, const google::protobuf::FieldDescriptor& field,
                 google::protobuf::Message& message);

}  // namespace tickwell::worldfile
